// Pixel and vertex formats as the hardware names them. All follows from their channels.
#pragma once

#include "compiler/aco/aco.h"
#include "hw/amd/registers.h"
#include "pipe/state.h"

namespace tepui::radeonsi {

namespace amd = hw::amd;

// Of a texel, or of the depth plane of a format that has two.
struct TexelFormat {
    amd::DataFormat data = amd::DataFormat::invalid;
    amd::NumberFormat number = amd::NumberFormat::unorm;
    std::array<amd::Select, 4> selects{};  // where R, G, B and A come from
};

const TexelFormat& texel_format(Format format);
bool supports(Format format, pipe::Usage usage);

amd::CbColorInfo color_info(Format format);
// The narrowest export that feeds the target. `needs_alpha` even if the format has none.
aco::ExportFormat export_format(Format format, bool blended, bool needs_alpha);

// For a format that the fetch unit converts: see aux::needs_unpacking.
TexelFormat vertex_format(pipe::VertexFormat format);

}  // namespace tepui::radeonsi
