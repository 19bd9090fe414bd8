// Records a render pass, and runs it to its end when something needs its results or would change what it reads. So the
// recorded scene is the only work that is ever pending, and every fence has been reached by the time it exists.
#pragma once

#include "gallium/drivers/cpu/executor.h"
#include "gallium/drivers/cpu/recorder.h"

namespace tepui::cpu {

class Context final : public pipe::Context {
public:
    // `changes` counts how often any context of the device has given a buffer new memory, or written a texture.
    explicit Context(std::shared_ptr<std::atomic<uint64_t>> changes) : changes_(std::move(changes)) {}

    void begin_pass(const pipe::RenderPass& pass) override;
    void draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) override;
    void clear(pipe::Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) override;
    void end_pass(pipe::Aspects discard) override;

    void dispatch(const pipe::Program& program, const pipe::Bindings& bindings,
                  const pipe::Dispatch& dispatch) override;
    void barrier() override { execute(); }

    std::byte* map(pipe::Buffer& buffer, size_t offset, size_t size, pipe::Access access) override;
    void unmap(pipe::Buffer& /*buffer*/) override {}
    pipe::Pixels map(pipe::Texture& texture, uint32_t level, const pipe::Box& box, pipe::Access access) override;
    void unmap(pipe::Texture& texture) override;
    void copy(pipe::Buffer& to, size_t to_offset, pipe::Buffer& from, size_t from_offset, size_t size) override;
    void copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from, uint32_t from_level,
              const pipe::Box& from_box) override;

    std::shared_ptr<pipe::Query> begin_query(pipe::QueryType type) override;
    void end_query(const std::shared_ptr<pipe::Query>& query) override;
    std::optional<uint64_t> query_result(pipe::Query& query, bool wait) override;

    pipe::Fence flush() override;
    bool lost() const override { return endless_ != 0; }

private:
    struct Query;
    struct Share {
        std::shared_ptr<Query> query;
        const Counters* counters;
    };

    void execute(uint32_t discard = 0);
    void reset_scene();
    void note(const TextureWrite& write);
    void prepare_to_write(Buffer& buffer, size_t offset, size_t size, pipe::Access access);
    void prepare(Texture& texture, bool for_writing);
    Counters* counters();

    std::shared_ptr<std::atomic<uint64_t>> changes_;
    uint64_t changes_seen_ = 0;
    uint32_t endless_ = 0;
    Scene scene_;
    Recorder recorder_{scene_, endless_};
    Executor executor_;
    std::vector<TextureWrite> mapped_;

    std::vector<std::shared_ptr<Query>> active_queries_;
    bool counts_samples_ = false;
    Counters* counters_ = nullptr;  // of the draws since the active queries last changed
    std::vector<Share> shares_;     // what to add to which query, once the scene has run
};

}  // namespace tepui::cpu
