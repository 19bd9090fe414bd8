// The layout of a capture file, which docs/captures.md describes.
#pragma once

#include <bit>
#include <cstdint>

namespace tepui::hw::capture_format {

static_assert(std::endian::native == std::endian::little, "captures are little-endian");

struct FileHeader {
    uint32_t version;
    char magic[12];
};
constexpr FileHeader current_header{2, "tepui-capt\n"};

struct RecordHeader {
    uint32_t type, packed_size;
};
enum RecordType : uint32_t { chip_record = 1, chunk_record = 2, submission_record = 3 };

constexpr uint64_t chunk_size = 64 << 10, max_record_size = 64 << 20;

}  // namespace tepui::hw::capture_format
