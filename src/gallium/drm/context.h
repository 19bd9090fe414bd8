// The part of pipe::Context that is the same for every GPU. A driver supplies the packets.
#pragma once

#include "gallium/auxiliary/blitter.h"
#include "gallium/auxiliary/copier.h"
#include "gallium/drm/batch.h"
#include "gallium/drm/device.h"

namespace tepui::drm {

// A driver's destructor must call flush_quietly().
class Context : public pipe::Context {
public:
    explicit Context(Device& device);
    ~Context() override;

    void begin_pass(const pipe::RenderPass& pass) final;
    void draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) final;
    // By a draw.
    void clear(pipe::Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) override;
    void end_pass(pipe::Aspects discard) final;
    void dispatch(const pipe::Program& program, const pipe::Bindings& bindings, const pipe::Dispatch& dispatch) final;

    std::byte* map(pipe::Buffer& buffer, size_t offset, size_t size, pipe::Access access) final;
    void unmap(pipe::Buffer& buffer) final;
    pipe::Pixels map(pipe::Texture& texture, uint32_t level, const pipe::Box& box, pipe::Access access) final;
    void unmap(pipe::Texture& texture) final;
    void copy(pipe::Buffer& to, size_t to_offset, pipe::Buffer& from, size_t from_offset, size_t size) final;
    // By a draw.
    void copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from, uint32_t from_level,
              const pipe::Box& from_box) override;

    std::shared_ptr<pipe::Query> begin_query(pipe::QueryType type) final;
    void end_query(const std::shared_ptr<pipe::Query>& query) final;
    std::optional<uint64_t> query_result(pipe::Query& query, bool wait) final;

    void push_group(std::string_view name) final;
    void pop_group() final;

    pipe::Fence flush() final;
    bool lost() const final;

    // For the driver.
    Batch& batch() { return batch_; }
    const Batch& batch() const { return batch_; }
    // As Batch::use.
    uint64_t use(pipe::Buffer& buffer, Use how = Use::read);
    // Whether the draw that is being emitted counts for a query of this type.
    bool is_counting(pipe::QueryType type) const { return counting_ >> static_cast<unsigned>(type) & 1; }

protected:
    // Depth and stencil have one size, level and first layer, even if they are two textures.
    // Returns the aspects of `pass.clear` that are left to clear(). Any flush may come between this and finish_pass().
    virtual pipe::Aspects start_pass(const pipe::RenderPass& pass) = 0;
    // Later commands must see what the pass rendered.
    virtual void finish_pass(pipe::Aspects discard) = 0;
    // `dirty` also has what a flush, another DrawState, a dispatch, a renamed buffer or an exception made stale. A new
    // pass dirties nothing. No count is zero, unless the draw is indirect, and no vertex stride is over 4,095.
    virtual void emit_draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) = 0;
    virtual void emit_dispatch(const pipe::Program& program, const pipe::Bindings& bindings,
                               const pipe::Dispatch& dispatch) = 0;
    // At any alignment, in order with all other commands. The memory is not in the batch yet.
    virtual void emit_copy(const MemoryRef& to, uint64_t to_offset, const MemoryRef& from, uint64_t from_offset,
                           uint64_t size) = 0;

    // A query is a sum over periods, each in zeroed memory of this size, aligned to 32. A counter's period lies within
    // one submission and has only counted draws. A timer has one period, and a timestamp's has no start.
    virtual size_t period_size(pipe::QueryType type) const = 0;
    virtual void start_period(pipe::QueryType type, uint64_t address) = 0;
    virtual void finish_period(pipe::QueryType type, uint64_t address) = 0;
    virtual uint64_t read_period(pipe::QueryType type, const std::byte* period) const = 0;

    // Stores a word once all earlier work has finished, and holds no later work up. See trail.h.
    virtual void emit_mark(uint64_t address, uint32_t value) = 0;

    // Whether it is time to submit. Asked before each command.
    virtual bool is_full() const = 0;
    // Ends the command stream, and has put its memory in the batch. Empty if there is nothing to submit.
    virtual std::span<const Commands> finish_commands() = 0;

    // Submits if it is time to. A command that the driver overrides starts with this.
    void make_room();
    // For where no exception may escape.
    void flush_quietly() noexcept;
    // Of the open pass.
    const pipe::Framebuffer& framebuffer() const { return framebuffer_; }

private:
    struct Query;
    struct Transfer;

    void begin_pass_with_stand_ins(const pipe::RenderPass& real);
    void lose_work(const char* what) noexcept;

    bool is_busy(const Memory& memory, Use intent);
    void wait_for(const Memory& memory, Use intent);
    void rename(Buffer& buffer, size_t kept);
    std::byte* prepare_to_write(Buffer& buffer, size_t offset, size_t size, pipe::Access access);
    void count_feedback(Buffer& counter);

    static uint32_t find_sparse_arrays(const pipe::DrawState& state);
    void draw_packed(const pipe::DrawState& state, uint32_t sparse, const pipe::Draw& draw);
    void pack(pipe::VertexAttribute& attribute);

    // After each draw or dispatch. The driver's own draws have no number.
    void count_command(bool numbered, const pipe::Draw* draw, const pipe::Dispatch* dispatch) {
        draws_ += numbered;
        if (--until_mark_ == 0) [[unlikely]]
            mark_command(numbered ? draw : nullptr, dispatch);
    }
    void mark_command(const pipe::Draw* draw, const pipe::Dispatch* dispatch);
    void leave_mark(const pipe::Draw* draw = nullptr, const pipe::Dispatch* dispatch = nullptr);
    void end_step();

    void start(Query& query);
    void finish(Query& query);
    void set_counting(bool counting);

    Device& device_;
    Batch batch_;
    aux::Blitter blitter_;
    aux::Copier copier_;

    pipe::Framebuffer framebuffer_;
    std::optional<pipe::Framebuffer> real_framebuffer_;  // while framebuffer_ has stand-ins
    bool in_pass_ = false;
    const pipe::DrawState* last_state_ = nullptr;
    pipe::Dirty dirty_;
    uint64_t renames_seen_ = 0;

    std::vector<Transfer> transfers_;
    uint64_t transient_bytes_ = 0;  // of memory that only the batch keeps alive

    Ring periods_;
    std::vector<std::shared_ptr<Query>> counters_;  // the active ones
    uint32_t counting_ = 0;                         // a bit for each type that has a period open
    bool counters_changed_ = false;

    Ring progress_words_;
    Trail trail_;  // of the next submission
    std::shared_ptr<const Group> group_;
    uint64_t draws_ = 0, marked_draws_ = 0;
    uint32_t until_mark_ = 1;
    bool waits_after_draws_;

    uint64_t last_point_ = 0;
    uint32_t losses_at_start_;
    bool lost_ = false;
};

}  // namespace tepui::drm
