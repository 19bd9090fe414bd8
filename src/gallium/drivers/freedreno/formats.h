// Pixel and vertex formats as the hardware names them.
#pragma once

#include "hw/adreno/registers.h"
#include "pipe/device.h"

namespace tepui::freedreno {

namespace a6xx = hw::adreno;
using namespace hw::adreno;

struct HardwareFormat {
    DataFormat texture = DataFormat::none;
    DataFormat target = DataFormat::none;  // to render to, and to move in and out of GMEM
    Swap swap = Swap::wzyx;
};

// Of a format whose stencil lies apart, that of the depth.
const HardwareFormat& hardware_format(Format format);
bool is_supported(Format format, pipe::Usage usage);

// Not for doubles.
DataFormat fetch_format(pipe::VertexFormat format);

constexpr bool has_separate_stencil(Format format) { return format == Format::d32_float_s8x24_uint; }
constexpr Samples sample_code(uint32_t samples) { return static_cast<Samples>(__builtin_ctz(samples)); }

}  // namespace tepui::freedreno
