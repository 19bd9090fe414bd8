// Turns draws and clears into a scene's calls. It keeps the last call, and derives anew only what the dirty state
// feeds.
#pragma once

#include "gallium/drivers/cpu/scene.h"

namespace tepui::cpu {

class Recorder {
public:
    Recorder(Scene& scene, uint32_t& endless) : scene_(scene), endless_(endless) {}

    // Only while the scene is empty.
    void set_framebuffer(const pipe::Framebuffer& framebuffer);
    // The mask of a tile's surfaces that hold nothing but these aspects.
    uint32_t surfaces_of(pipe::Aspects aspects) const;
    // The scene was emptied, or a buffer's memory replaced: nothing that was derived holds.
    void invalidate() { stale_ = pipe::Dirty::all; }

    // Never an indirect one.
    void draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw, Counters* counters,
              bool counts_samples);
    void clear(pipe::Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect);

    // Snapshots what a stage reads into the scene.
    void bind(const passes::Usage& usage, const pipe::Bindings& bindings, pipe::Dirty dirty, BindingKey& key,
              StageArguments& arguments);

private:
    void retain(const pipe::BufferRange& range, bool for_writing);
    void retain(const pipe::TextureView& view, bool for_writing);
    void update(const pipe::DrawState& state, pipe::Dirty dirty);
    void update_attributes(const pipe::DrawState& state);
    void update_raster(const pipe::DrawState& state);
    void update_fragment(const pipe::DrawState& state);
    void update_surface_masks(const FragmentKey& key);
    void update_feedback(const pipe::Feedback& feedback);
    bool find_elements(const pipe::Draw& draw);

    Scene& scene_;
    uint32_t& endless_;
    pipe::Framebuffer framebuffer_;
    const pipe::DrawState* last_state_ = nullptr;
    uint32_t stale_ = pipe::Dirty::all;
    bool counts_samples_ = false;
    Call call_{};
    VertexKey vertex_key_;
    BindingKey geometry_key_;
    FragmentKey fragment_key_;
    std::vector<Segment> segments_;
};

}  // namespace tepui::cpu
