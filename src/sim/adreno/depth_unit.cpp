#include <bit>
#include <cmath>

#include "sim/adreno/back_end.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

using HardwareOp = hw::adreno::StencilOp;

// The reference has the hardware's order of comparisons and operations.
StencilFace make_face(hw::adreno::Compare compare, HardwareOp fail, HardwareOp depth_fail, HardwareOp pass,
                      uint32_t reference, uint32_t compare_mask, uint32_t write_mask) {
    return {static_cast<Compare>(compare),   static_cast<StencilOp>(fail),    static_cast<StencilOp>(depth_fail),
            static_cast<StencilOp>(pass),    static_cast<uint8_t>(reference), static_cast<uint8_t>(compare_mask),
            static_cast<uint8_t>(write_mask)};
}

bool may_write(const StencilFace& face) {
    return face.write_mask &&
           (face.fail != StencilOp::keep || face.depth_fail != StencilOp::keep || face.pass != StencilOp::keep);
}

}  // namespace

DepthUnit::DepthUnit(Machine& machine, const RasterState& raster)
    : machine_(machine),
      raster_(raster),
      control_(machine.registers.get<RbDepthCntl>()),
      format_(machine.registers.get<RbDepthBufferInfo>().depth_format) {
    const StateRegisters& registers = machine.registers;
    const auto stencil = registers.get<RbStencilCntl>();
    tests_depth_ = control_.z_test_enable && format_ != DepthFormat::none;
    tests_stencil_ = stencil.stencil_enable && (format_ == DepthFormat::unorm24_stencil8 ||
                                                registers.get<RbStencilBufferInfo>().separate_stencil);
    if (control_.z_bounds_enable) fault("the depth bounds test is not simulated");
    if (tests_depth_ && control_.z_clamp_enable) {
        least_ = registers.get<RbViewportZclampMin>().value;
        greatest_ = registers.get<RbViewportZclampMax>().value;
    }
    if (tests_stencil_) {
        const auto reference = registers.get<RbStencilRefCntl>();
        const auto compared = registers.get<RbStencilMask>();
        const auto written = registers.get<RbStencilWriteMask>();
        faces_.fill(make_face(stencil.func, stencil.fail, stencil.zfail, stencil.zpass, reference.ref, compared.mask,
                              written.wrmask));
        if (stencil.stencil_enable_bf)
            faces_[0] = make_face(stencil.func_bf, stencil.fail_bf, stencil.zfail_bf, stencil.zpass_bf, reference.bfref,
                                  compared.bfmask, written.bfwrmask);
    }
    if (tests_depth_ || tests_stencil_) open_planes();
}

// In memory both are always tiled.
void DepthUnit::open_planes() {
    const StateRegisters& registers = machine_.registers;
    const bool is_separate = registers.get<RbStencilBufferInfo>().separate_stencil;
    const bool writes_stencil = tests_stencil_ && (may_write(faces_[0]) || may_write(faces_[1]));
    const auto open = [&](bool writes, DataFormat format, uint64_t address, uint32_t pitch, uint64_t layer_size,
                          uint32_t gmem_offset) {
        const SurfaceShape shape{.address = address,
                                 .tile_mode = TileMode::tiled,
                                 .pitch = pitch,
                                 .samples = raster_.samples,
                                 .layer_size = layer_size};
        return open_target(machine_, Unit::depth, static_cast<Plane::Access>(writes), shape, ElementFormat(format),
                           gmem_offset);
    };
    if (tests_depth_ || !is_separate) {
        const DataFormat format = format_ == DepthFormat::unorm16   ? DataFormat::unorm_16
                                  : format_ == DepthFormat::float32 ? DataFormat::float_32
                                                                    : DataFormat::z24_unorm_s8_uint;
        depth_.emplace(open((tests_depth_ && control_.z_write_enable) || (writes_stencil && !is_separate), format,
                            registers.get<RbDepthBufferBase>().address, registers.get<RbDepthBufferPitch>().value,
                            registers.get<RbDepthBufferArrayPitch>().value, RbDepthGmemBase::reg));
    }
    if (tests_stencil_ && is_separate)
        stencil_.emplace(open(writes_stencil, DataFormat::uint_8, registers.get<RbStencilBufferBase>().address,
                              registers.get<RbStencilBufferPitch>().value,
                              registers.get<RbStencilBufferArrayPitch>().value, RbStencilGmemBase::reg));
}

float DepthUnit::depth_at(const WaveQuad& quad, unsigned pixel, unsigned sample) const {
    const unsigned x = quad.x + pixel % 2, y = quad.y + pixel / 2;
    const auto [within_x, within_y] = raster_.sample_positions[sample];
    return static_cast<float>(quad.piece->planes.depth(x + double{within_x}, y + double{within_y}));
}

bool DepthUnit::test_sample(std::byte* depth, std::byte* stencil, float incoming, const StencilFace& face) const {
    const auto compare = static_cast<Compare>(control_.zfunc);
    const unsigned bits = format_ == DepthFormat::unorm16 ? 16 : format_ == DepthFormat::float32 ? 32 : 24;
    uint32_t value = 0, stored = 0;
    bool passed = true;
    if (tests_depth_) {
        const float clamped = std::min(std::max(least_, incoming), greatest_);
        bits == 16 ? std::memcpy(&stored, depth, 2) : std::memcpy(&stored, depth, 4);
        value = bits == 32 ? as_bits(clamped) : std::llrint(std::clamp<double>(clamped, 0, 1) * low_bits(bits));
        passed =
            bits == 32 ? passes(compare, clamped, as_float(stored)) : passes(compare, value, stored & low_bits(bits));
        value |= stored & ~low_bits(bits);
    }
    auto mark = static_cast<uint8_t>(tests_stencil_ ? *stencil : std::byte{});
    if (tests_stencil_) passed = face.test(mark, passed);
    if (tests_depth_ && passed && control_.z_write_enable)
        bits == 16 ? std::memcpy(depth, &value, 2) : std::memcpy(depth, &value, 4);
    if (tests_stencil_ && *stencil != std::byte{mark}) *stencil = std::byte{mark};
    return passed;
}

void DepthUnit::test(WaveQuad& quad, const uint32_t* depths, const uint32_t* references) {
    if (tests_depth_ || tests_stencil_) {
        std::byte* const first_depth = depth_ ? depth_->pixel(quad.x, quad.y, quad.piece->layer) : nullptr;
        std::byte* const first_stencil = stencil_ ? stencil_->pixel(quad.x, quad.y, quad.piece->layer) : nullptr;
        StencilFace face = faces_[quad.piece->planes.front_facing];
        for (unsigned pixel = 0; pixel < 4; ++pixel) {
            if (references) face.reference = references[pixel];
            for (const unsigned sample : SetBits(quad.coverage[pixel])) {
                std::byte* const depth =
                    depth_ ? first_depth + depth_->within_quad(pixel) + size_t{sample} * depth_->format().bytes()
                           : nullptr;
                std::byte* const stencil = stencil_ ? first_stencil + stencil_->within_quad(pixel) + sample : depth + 3;
                if (!test_sample(depth, stencil, depths ? as_float(depths[pixel]) : depth_at(quad, pixel, sample),
                                 face))
                    quad.coverage[pixel] &= ~(1U << sample);
            }
        }
    }
    machine_.counters.samples_passed += std::popcount(std::bit_cast<uint64_t>(quad.coverage));
}

}  // namespace tepui::sim::adreno
