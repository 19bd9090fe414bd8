#pragma once

#include "gallium/drivers/radeonsi/binder.h"
#include "gallium/drivers/radeonsi/streamout.h"
#include "gallium/drivers/radeonsi/targets.h"

namespace tepui::radeonsi {

class Context final : public drm::Context {
public:
    explicit Context(Device& device);
    ~Context() override { flush_quietly(); }

    void barrier() override { barriers_.require(Work::all); }

private:
    // What else makes registers stale, beside the bits of pipe::Dirty.
    struct Stale {
        static constexpr uint32_t targets = 1 << 16;
        static constexpr uint32_t counters = 1 << 17;  // a query has started or stopped counting
        static constexpr uint32_t primitive = 1 << 18;
        static constexpr uint32_t shaders = 1 << 19;  // other variants
    };

    pipe::Aspects start_pass(const pipe::RenderPass& pass) override;
    void finish_pass(pipe::Aspects discard) override;
    void emit_draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) override;
    void emit_dispatch(const pipe::Program& program, const pipe::Bindings& bindings,
                       const pipe::Dispatch& dispatch) override;
    void emit_copy(const drm::MemoryRef& to, uint64_t to_offset, const drm::MemoryRef& from, uint64_t from_offset,
                   uint64_t size) override;

    size_t period_size(pipe::QueryType type) const override;
    void start_period(pipe::QueryType type, uint64_t address) override;
    void finish_period(pipe::QueryType type, uint64_t address) override;
    uint64_t read_period(pipe::QueryType type, const std::byte* period) const override;
    void sample_counter(pipe::QueryType type, uint64_t address);

    void emit_mark(uint64_t address, uint32_t value) override;
    bool is_full() const override { return stream_.is_full() || (stream_.is_open() && binder_.borders().is_full()); }
    std::span<const drm::Commands> finish_commands() override;
    // Before any packet.
    void open_stream() {
        if (!stream_.is_open()) start_commands();
    }
    void start_commands();

    // The steps of a draw, in draw.cpp.
    void update_state(const pipe::DrawState& state, uint32_t stale);
    bool choose_variants(const pipe::DrawState& state, uint32_t stale);
    void update_shaders(const pipe::DrawState& state, uint32_t stale);
    void update_fixed_function(const pipe::DrawState& state, uint32_t stale);
    void update_counters(const pipe::DrawState& state, uint32_t stale);
    void update_grouper(const pipe::DrawState& state);
    struct Indices {
        uint64_t address = 0;
        uint32_t count = 0;
    };
    Indices prepare_indices(const pipe::Draw& draw);
    void emit_direct(const pipe::Draw& draw, Indices indices);
    void emit_indirect(const pipe::Draw& draw, Indices indices);

    Device& device_;
    const Gpu& gpu_;
    Stream stream_;
    Barriers barriers_;
    Binder binder_;
    Streamout streamout_;
    drm::Commands commands_{};

    Targets targets_;
    uint8_t draw_work_ = 0;  // what a draw in this pass is to Barriers
    uint32_t stale_ = 0;

    // Of the last draw. The variants may be gone, if the next one has another program.
    const VertexVariant* vertex_ = nullptr;
    const FragmentVariant* fragment_ = nullptr;
    bool plain_attributes_ = false;
    uint32_t vertex_user_data_ = 0;
    ir::Primitive primitive_{};
    bool restart_ = false;
    std::optional<uint32_t> instances_;
};

}  // namespace tepui::radeonsi
