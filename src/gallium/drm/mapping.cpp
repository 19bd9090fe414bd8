// The CPU's access to buffers and textures, with as little waiting for the GPU as can be.
#include <algorithm>
#include <cstring>

#include "gallium/drm/context_parts.h"

namespace tepui::drm {
namespace {

using pipe::Access;

// Up to this, copying a buffer on the CPU costs less than stalling the GPU for a copy of its own.
constexpr size_t max_copy_on_write = 16 << 10;
constexpr size_t map_alignment = 64;

// Reading has to wait for the GPU's writes, and writing for its reads too.
bool conflicts(Use pending, Use intent) { return pending != Use::none && std::max(pending, intent) == Use::write; }
uint64_t point_to_await(const Memory& memory, Use intent) {
    return intent == Use::write ? memory.last_use : memory.last_write;
}

}  // namespace

bool Context::is_busy(const Memory& memory, Use intent) {
    return conflicts(batch_.use_of(memory), intent) || !device_.timeline().wait(point_to_await(memory, intent), 0);
}

void Context::wait_for(const Memory& memory, Use intent) {
    if (conflicts(batch_.use_of(memory), intent)) flush();
    device_.timeline().wait(point_to_await(memory, intent));
}

void Context::rename(Buffer& buffer, size_t kept) {
    MemoryRef fresh = device_.allocator().allocate(buffer.size(), Heap::host, kept ? Contents::zeros : Contents::any);
    std::memcpy(fresh->data, buffer.memory->data, kept);
    buffer.memory = std::move(fresh);
    buffer.defined_end = kept;
    transient_bytes_ += buffer.size();
    ++device_.renames;
}

// Returns the staging memory to write, or null once the buffer's own can be written.
std::byte* Context::prepare_to_write(Buffer& buffer, size_t offset, size_t size, Access access) {
    const bool discards_all = !buffer.pinned && (access.any(Access::discard_all) ||
                                                 (access.any(Access::discard_range) && size == buffer.size()));
    if (!discards_all && (offset >= buffer.defined_end || access.any(Access::unsynchronized))) return nullptr;
    if (!is_busy(*buffer.memory, Use::write)) return nullptr;

    if (discards_all) {
        rename(buffer, 0);
    } else if (!buffer.pinned && buffer.size() <= max_copy_on_write && !is_busy(*buffer.memory, Use::read)) {
        rename(buffer, buffer.defined_end);
    } else if (access.any(Access::discard_range | Access::discard_all) && !access.any(Access::persistent)) {
        buffer.staged = {device_.allocator().allocate(offset % map_alignment + size, Heap::host), offset, size};
        return buffer.staged.memory->data + offset % map_alignment;
    } else {
        wait_for(*buffer.memory, Use::write);
    }
    return nullptr;
}

void Context::count_feedback(Buffer& counter) {
    const FeedbackPosition& position = counter.feedback;
    wait_for(*position.offsets, Use::read);
    uint32_t offset = 0;
    std::memcpy(&offset, position.offsets->data + sizeof offset * position.word, sizeof offset);
    const uint32_t vertices = (std::max(offset, position.start) - position.start) / position.stride;
    std::memcpy(counter.memory->data, &vertices, sizeof vertices);
}

std::byte* Context::map(pipe::Buffer& buffer, size_t offset, size_t size, Access access) {
    Buffer& mapped = own(buffer);
    if (mapped.feedback.stride) count_feedback(mapped);
    if (access.any(Access::read) && !access.any(Access::unsynchronized)) wait_for(*mapped.memory, Use::read);
    std::byte* staging = nullptr;
    if (access.any(Access::write)) {
        if (transient_bytes_) make_room();
        staging = prepare_to_write(mapped, offset, size, access);
        mapped.defined_end = std::max(mapped.defined_end, offset + size);
    }
    if (access.any(Access::persistent)) {
        mapped.pinned = true;
        mapped.defined_end = mapped.size();
    }
    return staging ? staging : mapped.memory->data + offset;
}

pipe::Pixels Context::map(pipe::Texture& texture, uint32_t level, const pipe::Box& box, Access access) {
    const pipe::Box whole{.width = box.width, .height = box.height, .depth = box.depth};
    const std::shared_ptr<Texture> staging =
        device_.create_staging_texture({.format = aux::bits_format(texture.desc().format),
                                        .width = std::max(box.width, 1U),
                                        .height = std::max(box.height, 1U),
                                        .depth = std::max(box.depth, 1U)});
    if (access.any(Access::read) || !access.any(Access::discard_range | Access::discard_all)) {
        copy(*staging, 0, whole, texture, level, box);
        wait_for(*staging->memory, Use::read);
    }
    transfers_.push_back(
        {.texture = &texture, .texels = staging, .level = level, .box = box, .written = access.any(Access::write)});
    return {staging->memory->data, staging->row_stride, staging->layer_stride};
}

// Front ends unmap in destructors, so neither of these throws.
void Context::unmap(pipe::Buffer& buffer) {
    if (!own(buffer).staged.memory) return;
    const auto [staging, offset, size] = std::exchange(own(buffer).staged, {});
    try {
        make_room();
        emit_copy(own(buffer).memory, offset, staging, offset % map_alignment, size);
        transient_bytes_ += staging->size;
    } catch (const std::bad_alloc&) {
        lose_work("an upload");
    }
}

void Context::unmap(pipe::Texture& texture) {
    const auto found = std::ranges::find(transfers_, &texture, &Transfer::texture);
    if (found == transfers_.end()) return;
    const Transfer transfer = std::move(*found);
    transfers_.erase(found);
    if (!transfer.written) return;
    try {
        const pipe::Box& box = transfer.box;
        copy(texture, transfer.level, box, *transfer.texels, 0,
             {.width = box.width, .height = box.height, .depth = box.depth});
        transient_bytes_ += transfer.texels->memory->size;
    } catch (const std::bad_alloc&) {
        lose_work("an upload");
    }
}

}  // namespace tepui::drm
