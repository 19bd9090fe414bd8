#include "sim/amd/depth_block.h"

#include <algorithm>
#include <bit>

#include "sim/reference/merge.h"
#include "sim/reference/texel.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

template <class T>
bool holds(hw::amd::Compare compare, T incoming, T stored) {
    return passes(static_cast<sim::Compare>(compare), incoming, stored);
}

unsigned apply(hw::amd::StencilOp op, unsigned stored, unsigned reference, unsigned operand) {
    using enum hw::amd::StencilOp;
    switch (op) {
    case keep: return stored;
    case zero: return 0;
    case ones: return 255;
    case replace_test: return reference;
    case replace_op: return operand;
    case add_clamp: return std::min(stored + operand, 255U);
    case sub_clamp: return stored - std::min(stored, operand);
    case invert: return ~stored;
    case add_wrap: return stored + operand;
    case sub_wrap: return stored - operand;
    }
    fault("stencil operation {} is not simulated", static_cast<unsigned>(op));
}

uint32_t quantize(float depth, uint32_t scale) {
    if (scale == 0) return as_bits(depth);
    return std::bit_cast<uint64_t>((depth > 0 ? std::min(depth, 1.0F) : 0) * static_cast<double>(scale) + 0x1p52);
}

// A number that orders depths as the test does.
double value_of(uint32_t stored, uint32_t scale) { return scale ? double(stored & scale) : as_float(stored); }

template <class Read, class ReadHigh, class Write, class WriteHigh>
uint64_t surface_address(const RegisterFile& registers) {
    const uint64_t address = registers.address<Read, ReadHigh>();
    if (address != registers.address<Write, WriteHigh>())
        fault("{} and {} differ, which is not simulated", Read::layout_name, Write::layout_name);
    return address;
}

void expect_depth_order(SwizzleMode mode) {
    if (mode == SwizzleMode::linear || static_cast<unsigned>(mode) % 4 != 0)
        fault("the depth block needs a swizzle mode of the z order, not {}", static_cast<unsigned>(mode));
}

}  // namespace

DepthBlock::DepthBlock(Machine& machine, uint32_t raster_samples)
    : machine_(machine), raster_samples_(raster_samples), control_(machine.registers.get<DbDepthControl>()) {
    const RegisterFile& registers = machine.registers;
    const auto counting = registers.get<DbCountControl>();
    counts_ = counting.zpass_enable && !counting.zpass_increment_disable && counting.slice_even_enable &&
              counting.slice_odd_enable;
    samples_counted_ = 1U << counting.sample_rate;

    const auto render = registers.get<DbRenderControl>();
    const auto info = registers.get<DbZInfo>();
    if (render.depth_copy || render.stencil_copy) fault("a copy from depth to colour is not simulated");
    if (info.tile_surface_enable || render.depth_clear_enable || render.stencil_clear_enable)
        fault("HTILE is compression, which is not simulated");
    if (info.format == DepthFormat::invalid) control_.z_enable = control_.depth_bounds_enable = false;
    const bool has_depth = control_.z_enable || control_.depth_bounds_enable;
    const bool has_stencil = control_.stencil_enable && registers.get<DbStencilInfo>().format;
    if (!has_depth && !has_stencil) return;

    const auto size = registers.get<DbDepthSize>();
    const auto slices = registers.get<DbDepthView>();
    const SurfaceShape shape{.samples = 1U << info.num_samples,
                             .width = size.x_max + 1,
                             .height = size.y_max + 1,
                             .levels = info.maxmip + 1};
    const RenderSurface::View view{slices.mipid, slices.slice_start, slices.slice_max};
    control_.z_write_enable &= control_.z_enable && !slices.z_read_only;
    if (has_depth) locate([&] { bind_depth(shape, view); }, [] { return std::string("the depth surface"); });
    if (has_stencil) locate([&] { bind_stencil(shape, view); }, [] { return std::string("the stencil surface"); });
}

void DepthBlock::bind_depth(SurfaceShape shape, const RenderSurface::View& view) {
    const RegisterFile& registers = machine_.registers;
    const auto info = registers.get<DbZInfo>();
    expect_depth_order(info.sw_mode);
    depth_scale_ = info.format == DepthFormat::z16 ? 0xffff : info.format == DepthFormat::z24 ? 0xffffff : 0;
    shape.address = surface_address<DbZReadBase, DbZReadBaseHi, DbZWriteBase, DbZWriteBaseHi>(registers);
    shape.mode = info.sw_mode;
    shape.element_bytes = info.format == DepthFormat::z16 ? 2 : 4;
    shape.epitch = registers.get<DbZInfo2>().epitch;
    depth_.emplace(machine_, shape, view, Unit::depth,
                   shape.samples > 1 ? Unit::depth_multisampled_or_stencil : Unit::depth);
    depth_->expect_samples(raster_samples_);
    if (control_.depth_bounds_enable)
        bounds_ = {value_of(quantize(registers.get<DbDepthBoundsMin>().value, depth_scale_), depth_scale_),
                   value_of(quantize(registers.get<DbDepthBoundsMax>().value, depth_scale_), depth_scale_)};
}

void DepthBlock::bind_stencil(SurfaceShape shape, const RenderSurface::View& view) {
    const RegisterFile& registers = machine_.registers;
    shape.address =
        surface_address<DbStencilReadBase, DbStencilReadBaseHi, DbStencilWriteBase, DbStencilWriteBaseHi>(registers);
    shape.mode = registers.get<DbStencilInfo>().sw_mode;
    shape.element_bytes = 1;
    shape.epitch = registers.get<DbStencilInfo2>().epitch;
    expect_depth_order(shape.mode);
    stencil_.emplace(machine_, shape, view, Unit::depth, Unit::depth_multisampled_or_stencil);
    stencil_->expect_samples(raster_samples_);

    const auto ops = registers.get<DbStencilControl>();
    faces_.fill({control_.stencilfunc, ops.stencilfail, ops.stencilzfail, ops.stencilzpass,
                 registers.get<DbStencilrefmask>(0)});
    if (control_.backface_enable)
        faces_[0] = {control_.stencilfunc_bf, ops.stencilfail_bf, ops.stencilzfail_bf, ops.stencilzpass_bf,
                     registers.get<DbStencilrefmask>(1)};
    if (registers.get<DbDepthView>().stencil_read_only) faces_[0].values.write_mask = faces_[1].values.write_mask = 0;
}

bool DepthBlock::test_stencil(const Fragment& fragment, uint32_t sample, bool depth_passes) {
    const StencilFace& face = faces_[fragment.front_facing];
    const DbStencilrefmask& values = face.values;
    const auto stored = static_cast<unsigned>(*stencil_->element(fragment.pixel, sample, false));
    const unsigned reference = fragment.stencil_reference.value_or(values.test_value);
    const bool stencil_passes = holds(face.compare, reference & values.mask, stored & values.mask);
    const auto op = !stencil_passes ? face.fail : depth_passes ? face.pass : face.depth_fail;
    if (op != hw::amd::StencilOp::keep && values.write_mask)
        *stencil_->element(fragment.pixel, sample, true) = static_cast<std::byte>(
            (apply(op, stored, reference, values.op_value) & values.write_mask) | (stored & ~values.write_mask));
    return stencil_passes;
}

bool DepthBlock::test_sample(const Fragment& fragment, uint32_t sample, float depth) {
    const bool narrow = depth_scale_ == 0xffff;
    const uint32_t incoming = quantize(depth, depth_scale_);
    bool depth_passes = true;
    if (depth_ && (control_.depth_bounds_enable || control_.zfunc != hw::amd::Compare::always)) {
        uint32_t bits = 0;
        const std::byte* element = depth_->element(fragment.pixel, sample, false);
        narrow ? std::memcpy(&bits, element, 2) : std::memcpy(&bits, element, 4);
        const double stored = value_of(bits, depth_scale_);
        if (control_.depth_bounds_enable && (stored < bounds_[0] || stored > bounds_[1])) return false;
        depth_passes = !control_.z_enable || holds(control_.zfunc, value_of(incoming, depth_scale_), stored);
    }
    if ((stencil_ && !test_stencil(fragment, sample, depth_passes)) || !depth_passes) return false;
    if (control_.z_write_enable) {
        std::byte* element = depth_->element(fragment.pixel, sample, true);
        narrow ? std::memcpy(element, &incoming, 2) : std::memcpy(element, &incoming, 4);
    }
    return true;
}

uint32_t DepthBlock::test(const Fragment& fragment, uint32_t coverage) {
    if (depth_ || stencil_) {
        const RenderSurface& surface = depth_ ? *depth_ : *stencil_;
        const bool same_samples = surface.samples() == raster_samples_;
        uint32_t passed = 0;
        for (const unsigned sample : SetBits(surface.samples_of(coverage, raster_samples_)))
            passed |= test_sample(fragment, sample, needs_depths() ? fragment.depths[same_samples ? sample : 0] : 0)
                      << sample;
        coverage = same_samples ? passed : passed ? coverage : 0;
    }
    if (counts_ && coverage) {
        // The back ends share the screen in tiles, so a driver must add up their counters.
        const uint32_t backend = (fragment.pixel.x / 8 + fragment.pixel.y / 8) % machine_.chip.render_backends;
        machine_.samples_passed[backend] +=
            samples_counted_ == raster_samples_ ? std::popcount(coverage) : samples_counted_;
    }
    return coverage;
}

}  // namespace tepui::sim::amd
