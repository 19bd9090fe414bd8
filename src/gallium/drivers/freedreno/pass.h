// A render pass. Its draws are recorded first, in a form that serves both ways of rendering, and the choice between
// those falls when it ends and its store actions are known.
#pragma once

#include "gallium/drivers/freedreno/bins.h"

namespace tepui::freedreno {

// What happens to a plane before and after the draws.
struct PlaneActions {
    bool load = false;
    uint32_t clear = 0;  // aspects, after the load
    bool store = false;
};

// Whether bins save more traffic to memory than they cause.
bool pays_to_tile(std::span<const Plane> planes, std::span<const PlaneActions> actions);

class Pass {
public:
    explicit Pass(Encoder& encoder) : encoder_(encoder) {}

    // Returns the aspects that draws have to clear.
    pipe::Aspects begin(const pipe::RenderPass& pass);
    // Hands all that was recorded to the main stream. The pass goes on from what that leaves in memory.
    void render(pipe::Aspects discard = {});
    void end(pipe::Aspects discard);

    const Targets& targets() const { return targets_; }
    bool renders_to(const drm::Memory& memory) const;
    bool has_draws() const { return !encoder_.draws.is_empty(); }
    // Whether draws need state for the binning pass.
    bool may_bin() const { return may_bin_; }

    // After the last draw, or in the main stream if there is none.
    void mark(const CpEventWrite& packet);

    // Depth and stencil stay in memory unless a draw tests them.
    void note_tests(uint32_t aspects) { drawn_ |= aspects; }
    void note_draw(uint32_t primitives, uint32_t instances) {
        visibility_.add(*bins_, primitives, instances);
        may_bin_ = !visibility_.is_too_large();
    }
    // For a draw with an unknown number of primitives.
    void forbid_binning() { may_bin_ = false; }
    // For packets that must run exactly once.
    void forbid_tiling() { may_bin_ = may_tile_ = false; }

private:
    using Actions = std::array<PlaneActions, std::tuple_size_v<decltype(Targets::storage)>>;

    void restart();
    Actions actions(pipe::Aspects discard) const;
    bool should_tile(const Actions& actions) const;
    void render_directly(const Actions& actions);
    // In tiled.cpp.
    void render_in_bins(const Actions& actions);

    Encoder& encoder_;
    Targets targets_;
    std::optional<Bins> bins_;
    pipe::ClearValues clear_values_;
    uint32_t cleared_ = 0, undefined_ = 0, drawn_ = 0;  // aspects
    bool may_tile_ = false, may_bin_ = false;
    VisibilitySize visibility_;
    std::optional<CpEventWrite> rewind_;  // the mark before its own, with which each bin starts again
};

}  // namespace tepui::freedreno
