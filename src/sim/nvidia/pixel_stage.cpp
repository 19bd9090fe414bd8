#include "sim/nvidia/pixel_stage.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tepui::sim::nvidia {
namespace {

// Each colour that the header lists has four registers. The sample mask and the depth follow the last.
unsigned register_of(const Header& header, unsigned color) {
    unsigned reg = 0;
    for (unsigned i = 0; i < color; ++i) reg += header.colors >> 4 * i & 15 ? 4 : 0;
    return reg;
}

}  // namespace

PixelStage::PixelStage(Machine& machine, const RasterState& raster, const Vertices& vertices)
    : machine_(machine),
      methods_(machine.methods),
      raster_(raster),
      samples_(SampleGrid(methods_.get<nv::AntiAlias>().samples).count()),
      stippled_(methods_.enabled<nv::PolygonStipple>()),
      window_clipped_(methods_.enabled<nv::WindowClipEnable>()),
      round_points_(!methods_.enabled<nv::PointSprite>() &&
                    (methods_.enabled<nv::AntiAliasedPoint>() || methods_.enabled<nv::AntiAliasEnable>())),
      counts_(methods_.enabled<nv::ZpassPixelCount>()) {
    for (unsigned i = 0; i < 4; ++i) sample_masks_[i] = methods_.get<nv::SampleMask>(i).mask & low_bits(samples_);
    if (DepthTarget::is_used(methods_)) depth_.emplace(machine);
    if (!Program::is_enabled(machine, nv::ShaderType::pixel)) return;

    const Header& header = program_.emplace(machine, nv::ShaderType::pixel).header;
    const bool multisampled = methods_.enabled<nv::AntiAliasEnable>();
    if (multisampled)
        passes_ = std::clamp(std::bit_floor(methods_.get<nv::HybridAntiAliasControl>().passes), 1U, samples_);
    inputs_.emplace(methods_, header, raster, vertices, passes_);
    bind_outputs();

    // Without a colour target, even a disabled one, nothing looks at alpha.
    if (methods_.get<nv::CtSelect>().count > 0 && header.colors & 15) {
        if (methods_.enabled<nv::AlphaTest>()) alpha_test_ = methods_.get<nv::AlphaFunc>();
        if (multisampled) alpha_control_ = methods_.get<nv::AntiAliasAlphaControl>();
    }
    const auto usage = methods_.get<nv::PsOutputSampleMaskUsage>();
    takes_sample_mask_ = header.writes_sample_mask && usage.enable && (multisampled || !usage.only_with_anti_alias);
    const bool shader_decides = header.kills || header.stores || header.writes_depth || takes_sample_mask_ ||
                                alpha_test_ || alpha_control_.alpha_to_coverage;
    tests_early_ = !shader_decides || methods_.enabled<nv::ApiMandatedEarlyZ>();
    if (!shader_decides && outputs_.empty()) program_.reset();
}

void PixelStage::bind_outputs() {
    const Header& header = program_->header;
    const auto select = methods_.get<nv::CtSelect>();
    const bool separate = header.separate_colors && methods_.enabled<nv::CtMrtEnable>();
    for (unsigned i = 0; i < std::min(select.count, 8U); ++i) {
        const unsigned index = select.targets >> 3 * i & 7, color = separate ? i : 0;
        const unsigned channels = ColorTarget::write_mask(methods_, index) & header.colors >> 4 * color;
        if (!channels) continue;
        locate([&] { outputs_.push_back({ColorTarget(machine_, index, channels), color}); },
               [&] { return fmt::format("colour target {}", index); });
    }
}

bool PixelStage::begin_primitive(const PrimitiveSource& source) {
    source_ = source;
    // A layer that a target lacks becomes its first.
    const auto select = [&](auto& target) { return target.select(source.layer) || target.select(0); };
    return (!depth_ || select(*depth_)) &&
           std::ranges::all_of(outputs_, [&](Output& output) { return select(output.target.surface); });
}

uint32_t PixelStage::allowed_samples(const Interpolants& planes, uint32_t x, uint32_t y) const {
    if (stippled_ && planes.shape == FillMode::fill &&
        !(methods_.get<nv::PolygonStipplePattern>(y % 32).value >> (x % 32 ^ 7) & 1))
        return 0;
    if (window_clipped_) {
        bool inside = false;
        for (unsigned i = 0; i < nv::WindowClip::reg_count; ++i) {
            const auto window = methods_.get<nv::WindowClip>(i);
            inside |= x >= window.left && x < window.right && y >= window.top && y < window.bottom;
        }
        if (inside == methods_.get<nv::WindowClipType>().exclusive) return 0;
    }
    uint32_t allowed = sample_masks_[y % 2 * 2 + x % 2];
    for (unsigned i = 0; i < samples_ && round_points_ && planes.shape == FillMode::point; ++i) {
        const auto [within_x, within_y] = raster_.sample_positions[i % raster_.samples];
        const double s = planes.point_coordinate[0](x + double{within_x}, 0) - 0.5;
        const double t = planes.point_coordinate[1](0, y + double{within_y}) - 0.5;
        // One that is not multisampled has every pixel that its disc would touch.
        const double radius = raster_.samples > 1 ? 0.5 : 0.5 + planes.point_coordinate[0].per_x / 2;
        if (s * s + t * t > radius * radius) allowed &= ~(1U << i);
    }
    return allowed;
}

uint32_t PixelStage::test(const Interpolants& planes, const PixelLane& lane, std::optional<float> depth) {
    uint32_t passed = lane.coverage;
    for (const unsigned sample : SetBits(depth_ ? lane.coverage : 0)) {
        const auto [x, y] = raster_.sample_positions[sample & (raster_.samples - 1)];
        const float z = depth ? *depth : static_cast<float>(planes.depth(lane.x + double{x}, lane.y + double{y}));
        const float clamped = std::min(std::max(source_.depth_range[0], z), source_.depth_range[1]);
        if (!depth_->test(lane.x, lane.y, sample, clamped, planes.front_facing)) passed &= ~(1U << sample);
    }
    if (counts_) machine_.counters.samples_passed += std::popcount(passed);
    return passed;
}

void PixelStage::shade(const Interpolants& planes, std::span<const Quad> quads) {
    // With fewer passes than samples, each takes every so many samples.
    uint32_t first_pass = 0;
    for (unsigned sample = 0; sample < samples_; sample += passes_) first_pass |= 1U << sample;
    for (const Quad& quad : quads) {
        for (uint32_t pass = 0; pass < passes_; ++pass) {
            uint32_t any = 0;
            for (unsigned i = 0; i < 4; ++i) {
                PixelLane& lane = lanes_[count_ + i];
                lane = {quad.x + i % 2, quad.y + i / 2, quad.coverage[i], 0, pass};
                if (!lane.covered) continue;
                lane.coverage = (raster_.samples > 1 ? lane.covered : ~0U) & first_pass << pass &
                                allowed_samples(planes, lane.x, lane.y);
                if (tests_early_) lane.coverage = test(planes, lane, {});
                any |= lane.coverage;
            }
            if (any && program_) count_ += 4;
            if (count_ == warp_lanes) flush(planes);
        }
    }
    if (count_ > 0) flush(planes);
}

void PixelStage::read_color(const Warp& warp, unsigned color, bool is_integer, Colors& colors) const {
    const unsigned first = register_of(program_->header, color);
    const bool saturates = !is_integer && methods_.get<nv::PsSaturate>().outputs >> 4 * color & 1;
    for (unsigned channel = 0; channel < 4; ++channel) {
        const Lanes& values = warp.get(first + channel);
        for (unsigned lane = 0; lane < warp_lanes; ++lane) colors[lane][channel] = values[lane];
        for (unsigned lane = 0; lane < warp_lanes && saturates; ++lane)
            colors[lane][channel] = as_float(values[lane]) > 0 ? as_bits(std::min(as_float(values[lane]), 1.0F)) : 0;
    }
}

void PixelStage::test_late(const Interpolants& planes, const Warp& warp, LaneMask alive) {
    const Header& header = program_->header;
    const bool is_integer = !outputs_.empty() && outputs_[0].color == 0 && outputs_[0].target.is_integer();
    const bool tests_alpha = alpha_test_ && !is_integer, covers = alpha_control_.alpha_to_coverage && !is_integer;
    Colors colors;
    if (tests_alpha || covers) read_color(warp, 0, false, colors);
    const unsigned after_colors = register_of(header, 8);
    for (const unsigned index : SetBits(alive)) {
        PixelLane& lane = lanes_[index];
        if (takes_sample_mask_) lane.coverage &= warp.get(after_colors)[index];
        if (covers) lane.coverage &= alpha_to_coverage(as_float(colors[index][3]), samples_);
        if (tests_alpha &&
            !passes(compare_of(alpha_test_->func), alpha_control_.alpha_to_one ? 1 : as_float(colors[index][3]),
                    alpha_test_->reference))
            lane.coverage = 0;
        if (tests_early_) continue;
        lane.coverage =
            test(planes, lane,
                 header.writes_depth ? std::optional(as_float(warp.get(after_colors + 1)[index])) : std::nullopt);
    }
}

void PixelStage::flush(const Interpolants& planes) {
    const auto lanes = std::span(lanes_).first(std::exchange(count_, 0));
    LaneMask helpers = 0;
    for (size_t i = 0; i < lanes.size(); ++i) helpers |= static_cast<LaneMask>(lanes[i].coverage == 0) << i;
    inputs_->begin_warp(source_, planes, lanes);
    std::vector<Trace> traces = trace_pixels(lanes.size(), [&](unsigned i) {
        return lanes[i].coverage ? std::optional(std::array{lanes[i].x, lanes[i].y, 0U}) : std::nullopt;
    });
    const Warp& warp =
        program_->run({.lanes = low_bits(lanes.size()), .helpers = helpers, .attributes = &*inputs_, .traces = traces});
    machine_.counters.pixel_invocations += lanes.size() - std::popcount(helpers);

    const LaneMask alive = warp.survivors();
    if (!tests_early_ || takes_sample_mask_ || alpha_test_ || alpha_control_.alpha_to_coverage)
        test_late(planes, warp, alive);
    Colors colors, second_colors;
    for (const auto& [target, color] : outputs_) {
        read_color(warp, color, target.is_integer(), colors);
        if (target.takes_second_source()) read_color(warp, 1, false, second_colors);
        Colors& second = target.takes_second_source() ? second_colors : colors;
        for (const unsigned i : SetBits(alive)) {
            if (alpha_control_.alpha_to_one && !target.is_integer()) colors[i][3] = second[i][3] = as_bits(1);
            target.write(lanes[i].x, lanes[i].y, lanes[i].coverage, colors[i], second[i]);
        }
    }
}

}  // namespace tepui::sim::nvidia
