#pragma once

#include "gallium/drivers/freedreno/bindings.h"
#include "gallium/drivers/freedreno/pass.h"
#include "gallium/drivers/freedreno/state.h"

namespace tepui::freedreno {

class Context final : public drm::Context {
public:
    explicit Context(Device& device);
    ~Context() override;

    void barrier() override;
    using drm::Context::copy;
    void copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from, uint32_t from_level,
              const pipe::Box& from_box) override;

private:
    class Groups;

    // context.cpp
    pipe::Aspects start_pass(const pipe::RenderPass& pass) override { return pass_.begin(pass); }
    void finish_pass(pipe::Aspects discard) override { pass_.end(discard); }
    void emit_dispatch(const pipe::Program& program, const pipe::Bindings& bindings,
                       const pipe::Dispatch& dispatch) override;
    void emit_copy(const drm::MemoryRef& to, uint64_t to_offset, const drm::MemoryRef& from, uint64_t from_offset,
                   uint64_t size) override;
    void emit_mark(uint64_t address, uint32_t value) override;
    bool is_full() const override { return encoder_.is_full(); }
    std::span<const drm::Commands> finish_commands() override;
    void prepare_copy(const drm::MemoryRef& to, const drm::MemoryRef& from);
    const Pipeline& use_pipeline(const Pipeline& pipeline);

    // queries.cpp
    size_t period_size(pipe::QueryType type) const override;
    void start_period(pipe::QueryType type, uint64_t address) override;
    void finish_period(pipe::QueryType type, uint64_t address) override;
    uint64_t read_period(pipe::QueryType type, const std::byte* period) const override;
    void take_reading(pipe::QueryType type, uint64_t address);

    // draw.cpp
    void emit_draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) override;
    bool choose_pipeline(const pipe::DrawState& state, pipe::Dirty dirty);
    void update_resources(Groups& groups, const pipe::DrawState& state, pipe::Dirty dirty);
    void update_fixed_function(Groups& groups, const pipe::DrawState& state, pipe::Dirty dirty);
    void update_feedback(const pipe::DrawState& state);
    void emit_primitives(const pipe::DrawState& state, const pipe::Draw& draw);
    void emit_one_mode(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw);
    void emit_unfilled(pipe::DrawState state, const pipe::Draw& draw);

    Device& device_;
    Encoder encoder_;
    Pass pass_;
    Binder binder_;

    // What the draws that the pass has recorded leave behind.
    PipelineKey key_;
    const Pipeline *pipeline_ = nullptr, *binning_pipeline_ = nullptr;
    uint32_t stale_ = 0;                                         // bits of pipe::Dirty
    uint32_t capturing_ = 0;                                     // a mask of feedback buffers
    std::optional<std::array<uint32_t, 2>> offsets_, assembly_;  // registers that change with the draw's arguments
};

}  // namespace tepui::freedreno
