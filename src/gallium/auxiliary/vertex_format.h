// Vertex formats as channels of bits, and the code that converts those which a fetch unit cannot.
#pragma once

#include <functional>

#include "gallium/auxiliary/texel_code.h"
#include "pipe/state.h"

namespace tepui::aux {

uint32_t element_size(pipe::VertexFormat format);

// Gives `count` words of an element, from byte `first` on.
using LoadWords = std::function<Words(uint32_t first, uint32_t count)>;

Channels unpack_vertex(ir::Builder& builder, pipe::VertexFormat format, const LoadWords& load);

// Whether no fetch unit converts the format: doubles, fixed point, and 32-bit integers that become floats.
bool needs_unpacking(pipe::VertexFormat format);

// Makes a vertex shader unpack the attributes in `mask` itself. Each must then be fetched as unsigned words, and the
// words of a double from the fifth on as attribute `upper_attributes` + its own number.
void unpack_attributes(ir::Function& function, uint32_t mask,
                       std::span<const pipe::VertexFormat, ir::max_attributes> formats, uint32_t upper_attributes);

}  // namespace tepui::aux
