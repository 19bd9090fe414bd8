// Reads vertex attributes.
#pragma once

#include "gallium/auxiliary/texel_code.h"
#include "pipe/state.h"

namespace tepui::cpu {

// Elements `first` to `first + count - 1` lie in the buffer, at base + offset + stride * element, modulo 2^32.
struct VertexDescriptor {
    const std::byte* base;
    uint32_t offset, stride;
    uint32_t first, count;
};

VertexDescriptor describe_attribute(const pipe::VertexAttribute& attribute);

// The four components of any element. The divisor is the caller's to apply.
aux::Channels fetch_vertex(ir::Address descriptor, pipe::VertexFormat format, ir::UInt element);

}  // namespace tepui::cpu
