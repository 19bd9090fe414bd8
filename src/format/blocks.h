// Compressed formats. An image's blocks lie row by row without gaps, and those at its edges reach beyond it.
#pragma once

#include <cstddef>

#include "format/format.h"

namespace tepui {

// The uncompressed format that holds a compressed one's texels without loss.
Format decoded_format(Format format);

uint64_t compressed_size(Format format, uint32_t width, uint32_t height);

// `texels` are of the decoded format.
void decode_blocks(Format format, const std::byte* blocks, std::byte* texels, ptrdiff_t row_stride, uint32_t width,
                   uint32_t height);

// For the S3TC and RGTC formats.
bool can_encode(Format format);
void encode_blocks(Format format, const std::byte* texels, ptrdiff_t row_stride, uint32_t width, uint32_t height,
                   std::byte* blocks);

}  // namespace tepui
