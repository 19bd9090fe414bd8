#include "gallium/drivers/cpu/context.h"

#include <algorithm>

#include "gallium/drivers/cpu/gutters.h"
#include "util/arithmetic.h"
#include "util/float_mode.h"

namespace tepui::cpu {
namespace {

using pipe::Access;
using pipe::QueryType;

// A scene runs early past either, so that an application which never flushes does not fill the memory.
constexpr size_t max_calls = 8192;
constexpr size_t max_held_bytes = 64 << 20;

// Up to this, copying a buffer costs less than splitting a pass.
constexpr size_t max_copy_on_write = 256 << 10;

// Zeros, if they do not all lie in the buffer.
template <size_t count>
std::array<uint32_t, count> read_words(pipe::Buffer& buffer, size_t offset) {
    std::array<uint32_t, count> words{};
    if (range_fits(offset, sizeof(words), buffer.size()))
        std::memcpy(&words, own(buffer).memory->data() + offset, sizeof(words));
    return words;
}

pipe::Draw resolve_indirect(pipe::Draw draw) {
    if (!draw.indirect) return draw;
    const auto [count, instances, first, fourth] = read_words<4>(*draw.indirect, draw.indirect_offset);
    draw.count = count;
    draw.instances = instances;
    draw.first = first;
    draw.base_vertex = draw.indices ? static_cast<int32_t>(fourth) : 0;
    draw.first_instance = draw.indices ? read_words<5>(*draw.indirect, draw.indirect_offset)[4] : fourth;
    return draw;
}

bool is_timer(QueryType type) { return type == QueryType::time_elapsed || type == QueryType::timestamp; }

}  // namespace

struct Context::Query final : pipe::Query {
    explicit Query(QueryType of_type) : type(of_type) {}

    QueryType type;
    uint64_t value = 0;
    bool pending = false;  // the scene has draws that it counts
};

void Context::begin_pass(const pipe::RenderPass& pass) {
    execute();
    recorder_.set_framebuffer(pass.framebuffer);
    clear(pass.clear, pass.clear_values, {0, 0, INT32_MAX, INT32_MAX});
}

void Context::draw(const pipe::DrawState& state, pipe::Dirty dirty, const pipe::Draw& draw) {
    // A draw that writes memory is a scene of its own, so that no write is ever pending.
    const bool alone = state.feedback.counter || static_cast<const Program&>(*state.program).writes_memory;
    if (alone) execute();
    const uint64_t changes = *changes_;
    if (std::exchange(changes_seen_, changes) != changes)
        dirty.bits |= pipe::Dirty::buffers | pipe::Dirty::attributes | pipe::Dirty::feedback;
    recorder_.draw(state, dirty, resolve_indirect(draw), state.counted ? counters() : nullptr,
                   state.counted && counts_samples_);
    if (alone || scene_.calls.size() >= max_calls || scene_.held_bytes > max_held_bytes) execute();
}

void Context::clear(pipe::Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) {
    recorder_.clear(aspects, values, rect);
    if (scene_.calls.size() >= max_calls) execute();
}

void Context::end_pass(pipe::Aspects discard) {
    execute(recorder_.surfaces_of(discard));
    recorder_.set_framebuffer({});
}

void Context::execute(uint32_t discard) {
    if (!scene_.calls.empty()) {
        const DefaultFloatMode float_mode;
        for (const Surface& surface : scene_.target.surfaces)
            if (surface.texture && !surface.deferred_clear) surface.texture->settle(true);
        try {
            executor_.run(scene_, discard);
        } catch (...) {
            reset_scene();
            throw;
        }
    }
    reset_scene();
}

// Another context may have bound the texture for draws that it has yet to record.
void Context::note(const TextureWrite& write) {
    if (!write.texture) return;
    if (Gutters* const gutters = write.texture->gutters())
        gutters->note_write(write.level, write.first_layer, write.layers);
    ++*changes_;
}

void Context::reset_scene() {
    for (const auto& [query, counters] : shares_) {
        query->value += query->type == QueryType::samples_passed         ? counters->samples_passed
                        : query->type == QueryType::primitives_generated ? counters->primitives_generated
                                                                         : counters->primitives_written;
        query->pending = false;
    }
    shares_.clear();
    for (const Surface& surface : scene_.target.surfaces)
        note({surface.texture, surface.level, surface.first_layer, scene_.target.layers});
    for (const TextureWrite& image : scene_.images) note(image);
    scene_.images.clear();
    counters_ = nullptr;
    recorder_.invalidate();
    scene_.calls.clear();
    scene_.ordered = false;
    scene_.retained.clear();
    scene_.held_bytes = 0;
    scene_.arena.reset();
}

void Context::dispatch(const pipe::Program& program, const pipe::Bindings& bindings, const pipe::Dispatch& dispatch) {
    execute();
    const auto& compute = static_cast<const Program&>(program);
    const auto groups =
        dispatch.indirect ? read_words<3>(*dispatch.indirect, dispatch.indirect_offset) : dispatch.groups;
    for (size_t axis = 0; axis < groups.size(); ++axis)
        if (groups[axis] > ir::generous_limits().workgroup_count[axis]) return;

    BindingKey key;
    StageArguments stage{};
    recorder_.bind(compute.usage[ir::Stage::compute], bindings, {}, key, stage);
    const auto [x, y, z] = compute.shader(ir::Stage::compute).workgroup_size;
    const DefaultFloatMode float_mode;
    executor_.run(compute.compute_kernel(key),
                  {stage.table, stage.constants, stage.endless, stage.constants_size, groups}, x * y * z);
    reset_scene();
}

std::byte* Context::map(pipe::Buffer& buffer, size_t offset, size_t size, Access access) {
    Buffer& mapped = own(buffer);
    if (access.any(Access::write)) prepare_to_write(mapped, offset, size, access);
    if (access.any(Access::persistent)) {
        mapped.pinned = true;
        mapped.defined_end = mapped.size();
    }
    return mapped.memory->data() + offset;
}

void Context::prepare_to_write(Buffer& buffer, size_t offset, size_t size, Access access) {
    const bool discards =
        !buffer.pinned && (access.any(Access::discard_all) ||
                           (access.any(Access::discard_range) && offset == 0 && size >= buffer.defined_end));
    const bool needed = buffer.memory.use_count() > 1 && (offset < buffer.defined_end || discards) &&
                        (!access.any(Access::unsynchronized) || access.any(Access::discard_all));
    if (discards && (needed || buffer.memory.use_count() == 1)) buffer.defined_end = 0;
    if (needed && !buffer.pinned && buffer.defined_end <= max_copy_on_write) {
        auto fresh = std::make_shared<Memory>(buffer.size());
        std::memcpy(fresh->data(), buffer.memory->data(), buffer.defined_end);
        buffer.memory = std::move(fresh);
        scene_.held_bytes += buffer.size();
        ++*changes_;
    } else if (needed) {
        execute();
    }
    buffer.defined_end = std::max(buffer.defined_end, offset + size);
}

void Context::prepare(Texture& texture, bool for_writing) {
    const bool attached = std::ranges::count(scene_.target.surfaces, &texture, &Surface::texture) != 0;
    if (attached || (for_writing && scene_.retained.contains(static_cast<pipe::Texture*>(&texture)))) execute();
    texture.settle(for_writing);
}

pipe::Pixels Context::map(pipe::Texture& texture, uint32_t level, const pipe::Box& box, Access access) {
    Texture& mapped = own(texture);
    prepare(mapped, access.any(Access::write));
    if (access.any(Access::write)) mapped_.push_back({&mapped, level, box.z, box.depth});
    return {mapped.texel(level, box.x, box.y, box.z), mapped.level(level).row_stride, mapped.level(level).layer_stride};
}

void Context::unmap(pipe::Texture& texture) {
    const auto is_ended = [&](const TextureWrite& write) { return write.texture == &texture; };
    for (const TextureWrite& write : mapped_)
        if (is_ended(write)) note(write);
    std::erase_if(mapped_, is_ended);
}

void Context::copy(pipe::Buffer& to, size_t to_offset, pipe::Buffer& from, size_t from_offset, size_t size) {
    std::byte* const destination = map(to, to_offset, size, {Access::write});
    std::memmove(destination, own(from).memory->data() + from_offset, size);
}

void Context::copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from,
                   uint32_t from_level, const pipe::Box& from_box) {
    prepare(own(from), false);
    prepare(own(to), true);
    const size_t row_size = size_t{from_box.width} * format_info(from.desc().format).bytes;
    for (uint32_t z = 0; z < from_box.depth; ++z) {
        for (uint32_t sample = 0; sample < from.desc().samples; ++sample) {
            for (uint32_t y = 0; y < from_box.height; ++y) {
                std::memmove(own(to).texel(to_level, to_box.x, to_box.y + y, to_box.z + z, sample),
                             own(from).texel(from_level, from_box.x, from_box.y + y, from_box.z + z, sample), row_size);
            }
        }
    }
    note({&own(to), to_level, to_box.z, from_box.depth});
}

Counters* Context::counters() {
    if (counters_ || active_queries_.empty()) return counters_;
    Counters* const fresh = scene_.arena.make<Counters>();
    for (const std::shared_ptr<Query>& query : active_queries_) {
        shares_.push_back({query, fresh});
        query->pending = true;
    }
    return counters_ = fresh;
}

std::shared_ptr<pipe::Query> Context::begin_query(QueryType type) {
    auto query = std::make_shared<Query>(type);
    if (type == QueryType::time_elapsed) {
        execute();
        query->value = monotonic_time();
    } else if (!is_timer(type)) {
        active_queries_.push_back(query);
        counts_samples_ |= type == QueryType::samples_passed;
        counters_ = nullptr;
    }
    return query;
}

void Context::end_query(const std::shared_ptr<pipe::Query>& query) {
    auto& ended = static_cast<Query&>(*query);
    if (is_timer(ended.type)) {
        execute();
        ended.value = monotonic_time() - ended.value;
        return;
    }
    std::erase(active_queries_, query);
    counts_samples_ = std::ranges::count(active_queries_, QueryType::samples_passed, &Query::type) != 0;
    counters_ = nullptr;
}

std::optional<uint64_t> Context::query_result(pipe::Query& query, bool /*wait*/) {
    const auto& wanted = static_cast<const Query&>(query);
    if (wanted.pending) execute();
    return wanted.value;
}

pipe::Fence Context::flush() {
    execute();
    executor_.end_frame();
    return {};
}

}  // namespace tepui::cpu
