// Renders a pass bin by bin: load or clear GMEM, replay the draws, store. A binning pass may first run the draws'
// positions alone, to note which primitives reach which bins; the command processor then skips the others.
#include "gallium/drivers/freedreno/pass.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using pipe::Aspects;
using Runs = std::span<const drm::Commands>;

constexpr size_t dwords_per_bin = 72;  // besides the calls of the draws

// Each pipe has a stream of each kind, and a word for the length of its draw stream.
struct Visibility {
    // The hardware writes whole lines, and so up to this much past the length that it is given.
    static constexpr uint32_t slack = 64;

    Visibility(Encoder& encoder, const Bins& bins, const VisibilitySize& size)
        : draw_stride(stride_for(size.draw_bits)), primitive_stride(stride_for(size.primitive_bits)) {
        const uint64_t draw_size = uint64_t{draw_stride} * bins.pipe_count();
        const uint64_t primitive_size = uint64_t{primitive_stride} * bins.pipe_count();
        const drm::MemoryRef memory = encoder.device.allocator().allocate(
            draw_size + primitive_size + max_pipes * sizeof(uint32_t), drm::Heap::device);
        draws = encoder.batch.use(memory, drm::Use::write);
        primitives = draws + draw_size;
        lengths = primitives + primitive_size;
    }

    // With room for the mark at a stream's end.
    static uint32_t stride_for(uint64_t bits) { return align_up(bits / 8 + 2 * slack, 1024); }

    uint32_t draw_stride, primitive_stride;
    uint64_t draws = 0, primitives = 0, lengths = 0;
};

void call_all(Writer& out, Runs runs) {
    for (const drm::Commands& run : runs) out.call({run.address, run.dwords});
}

void move_plane(Writer& out, const Plane& plane, uint32_t samples, ResolveType direction) {
    const HardwareFormat& format = hardware_format(plane.format);
    const Image& image = plane.image;
    const bool exact = format_info(plane.format).is_integer() || (!plane.is_color() && direction == ResolveType::store);
    out.set(RbResolveGmemBufferBase{plane.gmem_offset},
            RbResolveSystemBufferInfo{.tile_mode = image.tile_mode,
                                      .samples = sample_code(samples),
                                      .color_swap = format.swap,
                                      .color_format = format.target},
            RbResolveSystemBufferBase{image.address}, RbResolveSystemBufferPitch{image.pitch},
            RbResolveSystemBufferArrayPitch{image.layer_size},
            RbResolveOperation{.type = direction, .sample_0 = exact, .depth = (plane.aspects & Aspects::depth) != 0});
    out.event(Event::ccu_resolve);
}

void clear_plane(Writer& out, const Plane& plane, uint32_t aspects, const pipe::ClearValues& values) {
    // Depth and stencil count as channels of the plane, in that order.
    const uint32_t channels = plane.is_color() ? 0xf : aspects >> std::countr_zero(plane.aspects);
    out.set(RbResolveCntl0{}, RbResolveGmemBufferBase{plane.gmem_offset},
            RbResolveSystemBufferInfo{.color_format = hardware_format(plane.format).target},
            RbResolveOperation{.type = ResolveType::clear, .depth = !plane.is_color(), .clear_mask = channels});
    out.set_all(RbResolveClearColorDw0::reg, plane.clear_bits(values, true));
    out.event(Event::ccu_resolve);
}

void emit_binning_pass(Writer& out, const Encoder& encoder, const Targets& targets, const Bins& bins,
                       const Visibility& streams, Runs runs) {
    emit_render_mode(out, RenderMode::binning, bins.width, bins.height);
    emit_window(out, 0, 0, targets.width, targets.height);
    out.emit(CpSetMarker{.mode = Marker::bin_visibility});
    out.emit(CpSetVisibilityOverride{.all_visible = true});
    out.emit(CpSetMode{.immediate_state = true});
    out.begin<CpWaitForIdle>(0);

    std::array<uint32_t, max_pipes> pipes{};
    for (uint32_t i = 0; i < bins.pipe_count(); ++i) pipes[i] = bins.pipe(i).pack();
    out.set_all(VscPipeConfigReg::reg, pipes);
    out.set(VscBinSize{bins.width, bins.height}, VscSizeBase{streams.lengths},
            VscExpandedBinCntl{bins.columns, bins.rows}, VscPipeDataPrimBase{streams.primitives},
            VscPipeDataPrimStride{streams.primitive_stride},
            VscPipeDataPrimLength{streams.primitive_stride - Visibility::slack}, VscPipeDataDrawBase{streams.draws},
            VscPipeDataDrawStride{streams.draw_stride}, VscPipeDataDrawLength{streams.draw_stride - Visibility::slack});

    out.event(Event::binning_start);
    call_all(out, runs);
    forget_draw_state(out);
    out.event(Event::binning_end);
    // The streams are written through a cache that the command processor does not see.
    encoder.stamped_event(out, Event::cache_flush_ts);
    out.begin<CpWaitForIdle>(0);
    out.begin<CpWaitForMe>(0);
    out.emit(CpSetMode{});
}

}  // namespace

// All memory is taken first, so that the main stream never holds half a pass.
void Pass::render_in_bins(const Actions& actions) {
    const Bins& bins = *bins_;
    const std::span<const Plane> planes = targets_.planes();
    const Snippet loads = encoder_.snippets.record(0, [&](Writer& out) {
        for (size_t i = 0; i < planes.size(); ++i) {
            if (actions[i].load) move_plane(out, planes[i], targets_.samples, ResolveType::load);
            if (actions[i].clear) clear_plane(out, planes[i], actions[i].clear, clear_values_);
        }
    });
    const Snippet stores = encoder_.snippets.record(0, [&](Writer& out) {
        for (size_t i = 0; i < planes.size(); ++i)
            if (actions[i].store) move_plane(out, planes[i], targets_.samples, ResolveType::store);
    });
    const Runs runs = encoder_.draws.runs();
    std::optional<Visibility> streams;
    if (may_bin_ && has_draws()) streams.emplace(encoder_, bins, visibility_);
    Writer& out = encoder_.begin_work((bins.count() + 1) * (dwords_per_bin + 4 * runs.size()));

    out.emit(CpSkipIb2EnableGlobal{false});
    out.emit(CpSkipIb2EnableLocal{true});
    encoder_.place_ccu(out, true);
    emit_targets(out, targets_);
    out.set(RbResolveCntl1{}, RbResolveCntl2{align_up(targets_.width, 16) - 1, align_up(targets_.height, 4) - 1},
            VpcSoOverride{.disable = true});
    if (streams) emit_binning_pass(out, encoder_, targets_, bins, *streams, runs);
    emit_render_mode(out, RenderMode::rendering, bins.width, bins.height);
    out.emit(CpSkipIb2EnableGlobal{streams.has_value()});

    for (uint32_t index = 0; index < bins.pipe_count(); ++index) {
        const VscPipeConfigReg pipe = bins.pipe(index);
        for (uint32_t bin = 0; bin < pipe.w * pipe.h; ++bin) {
            const uint32_t x = (pipe.x + bin % pipe.w) * bins.width, y = (pipe.y + bin / pipe.w) * bins.height;
            out.emit(CpSetMarker{.mode = Marker::bin_render_start, .uses_gmem = true});
            emit_window(out, x, y, std::min(bins.width, targets_.width - x),
                        std::min(bins.height, targets_.height - y));
            if (streams) {
                out.begin<CpWaitForMe>(0);
                out.emit(CpSetBinData5{
                    .bin_count = pipe.w * pipe.h,
                    .bin = bin,
                    .draw_stream = streams->draws + uint64_t{index} * streams->draw_stride,
                    .size_address = streams->lengths + index * sizeof(uint32_t),
                    .primitive_stream = streams->primitives + uint64_t{index} * streams->primitive_stride});
            }
            out.emit(CpSetVisibilityOverride{.all_visible = !streams});
            out.emit(CpSetMode{});
            if (rewind_) out.emit(*rewind_);
            out.call(loads);
            call_all(out, runs);
            if (streams) out.emit(CpSetMarker{.mode = Marker::bin_end_of_draws, .uses_gmem = true});
            forget_draw_state(out);
            out.emit(CpSkipIb2EnableLocal{false});
            out.emit(CpSetMarker{.mode = Marker::bin_resolve, .uses_gmem = true});
            out.call(stores);
            out.emit(CpSetMarker{.mode = Marker::bin_render_end});
        }
    }
    encoder_.stamped_event(out, Event::ccu_resolve_ts);
    out.emit(CpSkipIb2EnableGlobal{false});
    encoder_.place_ccu(out, false);
}

}  // namespace tepui::freedreno
