#pragma once

#include "gallium/drivers/nouveau/binder.h"
#include "gallium/drivers/nouveau/feedback.h"

namespace tepui::nouveau {

class Context final : public drm::Context {
public:
    explicit Context(Device& device);
    ~Context() override { flush_quietly(); }

    using drm::Context::copy;
    void barrier() override { needs_barrier_ = true; }
    void clear(pipe::Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) override;
    void copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from, uint32_t from_level,
              const pipe::Box& from_box) override;

private:
    // What else makes state stale, beside the bits of pipe::Dirty.
    struct Stale {
        static constexpr uint32_t targets = 1 << 16;
        static constexpr uint32_t counters = 1 << 17;  // a query has started or stopped counting
        static constexpr uint32_t variant = 1 << 18;
    };

    pipe::Aspects start_pass(const pipe::RenderPass& pass) override;
    void finish_pass(pipe::Aspects /*discard*/) override { needs_barrier_ = true; }
    void emit_draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) override;
    void emit_dispatch(const pipe::Program& program, const pipe::Bindings& bindings,
                       const pipe::Dispatch& dispatch) override;
    void emit_copy(const drm::MemoryRef& to, uint64_t to_offset, const drm::MemoryRef& from, uint64_t from_offset,
                   uint64_t size) override;

    size_t period_size(pipe::QueryType type) const override;
    void start_period(pipe::QueryType type, uint64_t address) override;
    void finish_period(pipe::QueryType type, uint64_t address) override;
    uint64_t read_period(pipe::QueryType type, const std::byte* period) const override;

    void emit_mark(uint64_t address, uint32_t value) override;
    bool is_full() const override;
    std::span<const drm::Commands> finish_commands() override;

    // Before any method.
    void open_stream() {
        if (!is_open_) start_commands();
    }
    void start_commands();
    // Before a draw, a clear or a dispatch.
    void emit_barrier();
    void stop_feedback();

    // The steps of a draw, in draw.cpp.
    void update_state(const pipe::DrawState& state, uint32_t stale, uint16_t stencil_pass = 0);
    void bind_indices(const pipe::Draw& draw);
    void emit_vertices(const pipe::Draw& draw, std::span<const uint8_t> edge_flags);
    void emit_stencil_passes(const pipe::DrawState& state, const pipe::Draw& draw);
    std::vector<uint8_t> read_edge_flags(const pipe::VertexAttribute& attribute, const pipe::Draw& draw);

    Device& device_;
    Stream stream_;
    Binder binder_;
    Feedback feedback_;
    bool is_open_ = false, needs_barrier_ = false;
    uint32_t stale_ = 0;
    const Variant* variant_ = nullptr;  // of the last draw; it may be gone, if the next one has another program
};

}  // namespace tepui::nouveau
