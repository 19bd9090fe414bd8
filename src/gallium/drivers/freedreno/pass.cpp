#include "gallium/drivers/freedreno/pass.h"

#include <algorithm>

namespace tepui::freedreno {
namespace {

using pipe::Aspects;

// With no more bins than this, a binning pass costs as much vertex work as it can save.
constexpr uint32_t max_unbinned = 2;
constexpr uint32_t small_bin_extent = 96;

}  // namespace

// A plane that starts without a load, or ends without a store, is a trip to memory that direct rendering would make:
// for the clear, and for the draws' own writes. A load is a trip that it would not.
bool pays_to_tile(std::span<const Plane> planes, std::span<const PlaneActions> actions) {
    uint32_t saved = 0, spent = 0;
    for (size_t i = 0; i < planes.size(); ++i) {
        const auto [load, clear, store] = actions[i];
        saved += planes[i].sample_size() * ((clear != 0) + ((load || clear) && !store));
        spent += planes[i].sample_size() * load;
    }
    return saved > spent;
}

Aspects Pass::begin(const pipe::RenderPass& pass) {
    const PassOptions& options = encoder_.device.pass_options();
    targets_ = Targets(pass.framebuffer);
    bins_ = options.direct       ? std::nullopt
            : options.small_bins ? plan_bins(targets_, encoder_.chip, encoder_.gmem_for_bins(), small_bin_extent)
                                 : plan_bins(targets_, encoder_.chip, encoder_.gmem_for_bins());
    restart();
    clear_values_ = pass.clear_values;
    cleared_ = pass.clear.bits & targets_.attached;
    undefined_ = (pass.discard.bits | cleared_) & targets_.attached;
    // The 2D engine cannot clear samples.
    return {targets_.samples > 1 ? cleared_ : 0};
}

bool Pass::renders_to(const drm::Memory& memory) const {
    return std::ranges::any_of(targets_.planes(), [&](const Plane& plane) { return plane.memory.get() == &memory; });
}

void Pass::mark(const CpEventWrite& packet) {
    (has_draws() ? encoder_.draws.writer() : encoder_.main()).emit(packet);
    if (has_draws() && !rewind_) --(rewind_ = packet)->value;
}

void Pass::restart() {
    rewind_.reset();
    encoder_.draws.clear();
    cleared_ = undefined_ = 0;
    drawn_ = Aspects::colors;
    visibility_ = {};
    may_tile_ = bins_.has_value();
    may_bin_ = may_tile_ && bins_->count() > max_unbinned;
}

Pass::Actions Pass::actions(Aspects discard) const {
    Actions all{};
    for (size_t i = 0; i < targets_.plane_count; ++i) {
        const uint32_t aspects = targets_.storage[i].aspects;
        if (!(aspects & (cleared_ | drawn_))) continue;
        all[i] = {.load = (aspects & ~undefined_) != 0,
                  .clear = aspects & cleared_,
                  .store = (aspects & ~(discard.bits & targets_.attached)) != 0};
    }
    return all;
}

bool Pass::should_tile(const Actions& actions) const {
    if (!may_tile_) return false;
    if (encoder_.device.pass_options().tiled) return true;
    return has_draws() && (may_bin_ || bins_->count() <= max_unbinned) && pays_to_tile(targets_.planes(), actions);
}

void Pass::render(Aspects discard) {
    if (!has_draws() && (!cleared_ || targets_.samples > 1)) return restart();
    for (const Plane& plane : targets_.planes()) encoder_.batch.use(plane.memory, drm::Use::write);
    Actions chosen = actions(discard);
    const bool tiled = should_tile(chosen);
    if (targets_.samples > 1)
        for (PlaneActions& action : chosen) action.clear = 0;
    if (targets_.width && targets_.height) tiled ? render_in_bins(chosen) : render_directly(chosen);
    restart();
}

void Pass::end(Aspects discard) {
    const auto close = [&] {
        bins_.reset();
        targets_ = {};
        restart();
    };
    try {
        render(discard);
    } catch (...) {
        close();
        throw;
    }
    close();
}

void Pass::render_directly(const Actions& actions) {
    const pipe::Box box{.width = targets_.width, .height = targets_.height, .depth = targets_.layers};
    if (std::ranges::any_of(actions, &PlaneActions::clear)) encoder_.begin_work();
    for (size_t i = 0; i < targets_.plane_count; ++i) {
        const Plane& plane = targets_.storage[i];
        if (!actions[i].clear) continue;
        const TexelBits bits = plane.clear_bits(clear_values_, false);
        if (actions[i].load) {
            fill_depth_or_stencil(encoder_, plane.image, box, bits[0], actions[i].clear == Aspects::depth);
        } else {
            fill(encoder_, plane.image, box, plane.sample_size(), bits);
        }
    }
    if (!has_draws()) return;

    const std::span<const drm::Commands> runs = encoder_.draws.runs();
    Writer& out = encoder_.begin_work(4 * runs.size());
    out.emit(CpSetMarker{.mode = Marker::direct_render});
    out.emit(CpSkipIb2EnableGlobal{false});
    out.emit(CpSkipIb2EnableLocal{true});
    out.emit(CpSetVisibilityOverride{.all_visible = true});
    emit_render_mode(out, RenderMode::rendering);
    emit_window(out, 0, 0, targets_.width, targets_.height);
    emit_targets(out, targets_);
    out.set(VpcSoOverride{.disable = false});
    for (const drm::Commands& run : runs) out.call({run.address, run.dwords});
    out.set(VpcSoCntl{});
    forget_draw_state(out);
}

}  // namespace tepui::freedreno
