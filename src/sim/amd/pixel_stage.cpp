#include "sim/amd/pixel_stage.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "hw/amd/instruction.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

bool is_packed(ExportFormat format) { return format >= ExportFormat::fp16_abgr && format <= ExportFormat::sint16_abgr; }

// A bit a channel.
unsigned channels_of(ExportFormat format) {
    switch (format) {
    case ExportFormat::r32: return 0b0001;
    case ExportFormat::gr32: return 0b0011;
    case ExportFormat::ar32: return 0b1001;
    default: return 0b1111;
    }
}

uint32_t widen_half(uint32_t half) {
    const uint32_t magnitude = (half & 0x7fff) << 13, sign = (half & 0x8000) << 16;
    return sign | (magnitude >= 0x7c00 << 13 ? magnitude | 0x7f800000 : as_bits(as_float(magnitude) * 0x1p112F));
}

void unpack_export(ExportFormat format, const Export& data, std::array<Components, wave_size>& colors) {
    constexpr Number numbers[] = {Number::floating, Number::unorm, Number::snorm, Number::uint, Number::sint};
    for (unsigned channel = 0; channel < 4; ++channel) {
        const Lanes* values = data.data[data.compressed ? channel / 2 : channel];
        const auto fill = [&](auto value) {
            for (unsigned lane = 0; lane < wave_size; ++lane) colors[lane][channel] = value(lane);
        };
        const auto half = [&](unsigned lane) { return (*values)[lane] >> channel % 2 * 16 & 0xffff; };
        if (!values || !(channels_of(format) >> channel & 1)) {
            fill([&](unsigned) { return as_bits(channel == 3); });
        } else if (!data.compressed) {
            fill([&](unsigned lane) { return (*values)[lane]; });
        } else if (format == ExportFormat::fp16_abgr) {
            fill([&](unsigned lane) { return widen_half(half(lane)); });
        } else {
            const Number number =
                numbers[static_cast<unsigned>(format) - static_cast<unsigned>(ExportFormat::fp16_abgr)];
            fill([&](unsigned lane) { return decode_channel(number, 16, half(lane)); });
        }
    }
}

}  // namespace

PixelStage::PixelStage(Machine& machine, const RasterState& raster)
    : machine_(machine),
      raster_(raster),
      control_(machine.registers.get<DbShaderControl>()),
      depth_(machine, raster.samples),
      sample_masks_{machine.registers.read(PaScAaMask::reg), machine.registers.read(PaScAaMask::reg + 1)},
      rectangle_rule_(machine.registers.get<PaScCliprectRule>().clip_rule) {
    const RegisterFile& registers = machine.registers;
    bind_targets();
    alpha_to_mask_ = registers.get<DbAlphaToMask>().alpha_to_mask_enable;
    if (registers.get<PaScModeCntl1>().ps_iter_sample)
        iterations_ = std::min(1U << registers.get<DbEqaa>().ps_iter_samples, raster.samples);

    const bool shader_decides = control_.kill_enable || control_.z_export_enable || control_.mask_export_enable ||
                                control_.stencil_test_val_export_enable || alpha_to_mask_;
    const bool has_side_effects = control_.exec_on_noop || control_.exec_on_hier_fail;
    const bool needs_shader =
        !resolves_ && (!outputs_.empty() || has_side_effects || (shader_decides && depth_.has_effect()));
    const bool may_test_early =
        control_.z_order == ZOrder::early_z_then_late_z || control_.z_order == ZOrder::early_z_then_re_z;
    tests_early_ = !needs_shader || control_.depth_before_shader || (may_test_early && !shader_decides);
    if (!needs_shader) return;
    program_.emplace(machine, Stage::pixel);
    inputs_.emplace(registers, raster);
}

// The exports are numbered without gaps: each target that CB_SHADER_MASK names takes the next.
void PixelStage::bind_targets() {
    const RegisterFile& registers = machine_.registers;
    const auto bind = [&](unsigned index, unsigned mask, unsigned source) {
        locate([&] { outputs_.push_back({ColorTarget(machine_, index, mask, raster_.samples), source}); },
               [&] { return fmt::format("colour target {}", index); });
    };
    const uint32_t written = registers.get<CbTargetMask>().channels, shaded = registers.get<CbShaderMask>().channels;
    switch (const ColorMode mode = registers.get<CbColorControl>().mode) {
    case ColorMode::disable: return;
    case ColorMode::normal: break;
    case ColorMode::eliminate_fast_clear:  // which binding the target does
        bind(0, 0, 0);
        return outputs_.clear();
    case ColorMode::resolve:
        resolves_ = true;
        bind(0, 0, 0);
        return bind(1, written & 15, 0);
    default: fault("mode {} of CB_COLOR_CONTROL is not simulated", static_cast<unsigned>(mode));
    }
    for (unsigned index = 0, source = 0; index < color_exports; ++index) {
        if (!(shaded >> 4 * index & 15)) continue;
        const unsigned mask = written >> 4 * index & 15;
        if (mask && registers.get<CbColorInfo>(index).format != DataFormat::invalid) bind(index, mask, source);
        ++source;
    }
}

// By the sample mask and the clip rectangles.
uint32_t PixelStage::allowed_samples(const Pixel& pixel) const {
    unsigned inside = 0;
    for (unsigned i = 0; i < PaScCliprectTl::reg_count && rectangle_rule_ != 0xffff; ++i) {
        const auto first = machine_.registers.get<PaScCliprectTl>(i);
        const auto end = machine_.registers.get<PaScCliprectBr>(i);
        inside |= (pixel.x >= first.x && pixel.x < end.x && pixel.y >= first.y && pixel.y < end.y) << i;
    }
    return rectangle_rule_ >> inside & 1 ? sample_masks_[pixel.y % 2] >> pixel.x % 2 * 16 : 0;
}

void PixelStage::find_depths(const Interpolants& planes, Lane& lane) const {
    for (unsigned sample = 0; sample < raster_.samples; ++sample) {
        const auto [x, y] = raster_.sample_positions[sample];
        lane.depths[sample] = lane.depth_range.clamp(
            static_cast<float>(planes.depth(lane.pixel.x + double{x}, lane.pixel.y + double{y})));
    }
}

void PixelStage::shade(const Interpolants& planes, std::span<const Quad> quads) {
    if (inputs_) inputs_->forget_primitive();
    // With fewer iterations than samples, each takes every so many samples.
    uint32_t first_iteration = 0;
    for (unsigned sample = 0; sample < raster_.samples; sample += iterations_) first_iteration |= 1U << sample;

    for (Quad quad : quads) {
        for (unsigned i = 0; i < 4; ++i)
            quad.coverage[i] &= allowed_samples({quad.x + i % 2, quad.y + i / 2, source_.layer});
        for (unsigned iteration = 0; iteration < iterations_; ++iteration) {
            uint32_t any = 0;
            for (unsigned i = 0; i < 4; ++i) {
                Lane& lane = lanes_[4 * quads_ + i];
                lane.pixel = {quad.x + i % 2, quad.y + i / 2, source_.layer};
                lane.coverage = quad.coverage[i] & first_iteration << iteration;
                if (!lane.coverage) continue;
                lane.front_facing = planes.front_facing;
                lane.depth_range = source_.depth_range;
                if (depth_.needs_depths()) find_depths(planes, lane);
                if (tests_early_ && depth_.has_effect())
                    lane.coverage = depth_.test({lane.pixel, lane.front_facing, {}, lane.depths.data()}, lane.coverage);
                if (resolves_ && lane.coverage)
                    outputs_[1].target.write(lane.pixel, 1, outputs_[0].target.resolve(lane.pixel), {});
                any |= lane.coverage;
            }
            if (!any || !program_) continue;
            inputs_->add(quads_, source_, planes, quad, iterations_ > 1 ? std::optional(iteration) : std::nullopt);
            if (++quads_ == PixelInputs::quads_per_wave) flush();
        }
    }
}

void PixelStage::flush() {
    if (quads_ == 0) return;
    uint64_t covered = 0;
    for (unsigned i = 0; i < 4 * quads_; ++i) covered |= uint64_t{lanes_[i].coverage != 0} << i;
    machine_.launcher.begin(*program_, 1, *this);
    WaveSetup wave = machine_.launcher.wave(0);
    const unsigned sgpr = program_->load_user_data(wave);
    inputs_->load(wave, std::exchange(quads_, 0), sgpr);
    program_->load_scratch_offset(wave, sgpr + 1, 0);
    wave.set_exec(covered);
    std::vector<Trace> traces = trace_pixels(wave_size, [&](unsigned i) {
        return covered >> i & 1 ? std::optional(std::array{lanes_[i].pixel.x, lanes_[i].pixel.y, 0U}) : std::nullopt;
    });
    wave.set_traces(traces);
    exported_ = 0;
    alive_.reset();
    done_ = false;
    machine_.launcher.run();
    if (!done_ || !alive_) hang("the pixel shader must end with an export that has done and vm");
    machine_.statistics.pixel_invocations += std::popcount(covered);
    for (const unsigned lane : SetBits(covered & *alive_)) retire(lane);
}

void PixelStage::on_export(unsigned wave, const Export& data) {
    if (data.target > export_target::null) return WaveListener::on_export(wave, data);
    if (std::exchange(done_, data.done)) hang("an export follows the one with done");
    if (data.valid_mask) alive_ = data.exec;
    if (data.target == export_target::null || !data.enabled) return;

    const bool is_depth = data.target == export_target::mrtz;
    const char* const name = is_depth ? SpiShaderZFormat::layout_name : SpiShaderColFormat::layout_name;
    const auto format =
        is_depth
            ? machine_.registers.get<SpiShaderZFormat>().z_export_format
            : static_cast<ExportFormat>(machine_.registers.get<SpiShaderColFormat>().formats >> 4 * data.target & 15);
    if (format == ExportFormat::zero || format > ExportFormat::abgr32) fault("{} has no room for this export", name);
    if (data.compressed != is_packed(format)) fault("compr contradicts the format in {}", name);
    unpack_export(format, data, exports_[data.target]);
    exported_ |= 1U << data.target;
}

const Components& PixelStage::exported(unsigned slot, unsigned lane) const {
    if (!(exported_ >> slot & 1))
        fault("the result depends on {}, which the pixel shader did not export",
              slot == depth_export ? "mrtz" : fmt::format("mrt{}", slot));
    return exports_[slot][lane];
}

// The depth export holds the depth, the stencil reference, the sample mask and an alpha.
void PixelStage::retire(unsigned index) {
    Lane& lane = lanes_[index];
    if (control_.mask_export_enable) lane.coverage &= exported(depth_export, index)[2];
    if (alpha_to_mask_ && (control_.coverage_to_mask_enable || exported_ & 1))
        lane.coverage &= alpha_to_coverage(
            as_float(exported(control_.coverage_to_mask_enable ? depth_export : 0, index)[3]), raster_.samples);
    if (!tests_early_ && depth_.has_effect()) {
        DepthBlock::Fragment fragment{lane.pixel, lane.front_facing, {}, lane.depths.data()};
        if (control_.z_export_enable)
            lane.depths.fill(lane.depth_range.clamp(as_float(exported(depth_export, index)[0])));
        if (control_.stencil_test_val_export_enable) fragment.stencil_reference = exported(depth_export, index)[1];
        lane.coverage = depth_.test(fragment, lane.coverage);
    }
    if (!lane.coverage) return;
    for (auto& [target, source] : outputs_)
        target.write(lane.pixel, lane.coverage, exported(source, index),
                     exported(target.has_second_source() ? 1 : source, index));
}

}  // namespace tepui::sim::amd
