// The contents of buffers: storing, copying and mapping them.
#include "gl/buffer.h"

#include <cstring>

#include "gl/get.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

using pipe::Access;

constexpr GLbitfield read_write = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield persistence = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
constexpr GLbitfield write_hints =
    GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT | GL_MAP_UNSYNCHRONIZED_BIT;

bool is_usage(const Context& context, GLenum usage) {
    if (usage < GL_STREAM_DRAW || usage > GL_DYNAMIC_COPY) return false;
    // They come in fours: draw, read, copy and a gap.
    const GLenum purpose = (usage - GL_STREAM_DRAW) % 4;
    return purpose == 0 || (purpose < 3 && context.has(need::es3));
}

void write(Context& context, Buffer& buffer, ByteRange range, const void* data) {
    if (range.size == 0 || !data) return;
    uint8_t access = Access::write;
    // A driver may answer a discard with fresh memory, which a persistent mapping would not follow.
    if (!buffer.is_mapped()) access |= range.size == buffer.size() ? Access::discard_all : Access::discard_range;
    std::memcpy(MappedRange(context, *buffer.storage, range, access).data(), data, range.size);
}

void discard(Context& context, Buffer& buffer) {
    if (!buffer.storage || buffer.is_mapped()) return;
    const MappedRange orphan(context, *buffer.storage, {0, buffer.size()}, Access::write | Access::discard_all);
}

Status allocate(Context& context, Buffer& buffer, size_t size, const void* data) {
    if (buffer.immutable) return invalid_operation("buffer {} has immutable storage", buffer.name());
    if (size > context.limits.buffer_size)
        return out_of_memory("{} bytes are more than a buffer can hold ({})", size, context.limits.buffer_size);
    buffer.unmap(context);
    if (size != buffer.size()) {
        buffer.storage = size ? context.device->create_buffer(size) : nullptr;
        context.touch_shared(Dirty::attributes | Dirty::buffers | Dirty::textures | Dirty::feedback);
    } else if (!data) {
        discard(context, buffer);
    }
    write(context, buffer, {0, size}, data);
    return {};
}

Status check_access(const Buffer& buffer, GLbitfield access) {
    if (buffer.is_mapped()) return invalid_operation("buffer {} is mapped already", buffer.name());
    if (!(access & read_write)) return invalid_operation("the access is neither reading nor writing");
    if ((access & GL_MAP_READ_BIT) && (access & write_hints))
        return invalid_operation("a mapping for reading can be neither invalidating nor unsynchronized");
    if ((access & GL_MAP_FLUSH_EXPLICIT_BIT) && !(access & GL_MAP_WRITE_BIT))
        return invalid_operation("only a mapping for writing can be flushed");
    if (const GLbitfield excess = access & (read_write | persistence) & ~buffer.storage_flags)
        return invalid_operation("the storage of buffer {} does not allow the access {:#x}", buffer.name(), excess);
    return {};
}

uint8_t to_access(GLbitfield access) {
    constexpr std::pair<GLbitfield, uint8_t> bits[] = {
        {GL_MAP_READ_BIT, Access::read},
        {GL_MAP_WRITE_BIT, Access::write},
        {GL_MAP_INVALIDATE_RANGE_BIT, Access::discard_range},
        {GL_MAP_INVALIDATE_BUFFER_BIT, Access::discard_all},
        {GL_MAP_UNSYNCHRONIZED_BIT, Access::unsynchronized},
        {GL_MAP_PERSISTENT_BIT, Access::persistent},
    };
    uint8_t result = 0;
    for (const auto& [from, to] : bits) result |= access & from ? to : 0;
    return result;
}

Result<void*> map(Context& context, Buffer& buffer, ByteRange range, GLbitfield access) {
    TRY(check_access(buffer, access));
    if (range.size == 0) return invalid_operation("there are no bytes to map");
    buffer.mapping = {context.pipe->map(*buffer.storage, range.offset, range.size, {to_access(access)}), range, access};
    // Draws look for mapped arrays only while this is set.
    context.touch(Dirty::attributes);
    return buffer.mapping.pointer;
}

Result<Buffer&> named_buffer(Context& context, GLuint name) {
    if (Buffer* buffer = context.shared->buffers.find(name)) return *buffer;
    return invalid_value("{} is not a buffer", name);
}

Status invalidate(Context& context, Buffer& buffer, ByteRange range) {
    const ByteRange mapped = buffer.mapping.range;
    if (range.offset < mapped.offset + mapped.size && mapped.offset < range.offset + range.size)
        TRY(buffer.check_usable());
    if (range.size == buffer.size()) discard(context, buffer);
    return {};
}

GLenum access_enum(const Context& context, GLbitfield access) {
    if (context.is_es() || (access & read_write) == GL_MAP_WRITE_BIT) return GL_WRITE_ONLY;
    return (access & read_write) == GL_MAP_READ_BIT ? GL_READ_ONLY : GL_READ_WRITE;
}

}  // namespace

Status Buffer::check_usable() const {
    if (is_mapped() && !(mapping.access & GL_MAP_PERSISTENT_BIT))
        return invalid_operation("buffer {} is mapped", name());
    return {};
}

Result<ByteRange> Buffer::checked_range(GLintptr offset, GLsizeiptr length) const {
    if (offset < 0 || length < 0 || !range_fits(offset, length, size()))
        return invalid_value("{} bytes at offset {} do not lie within the {} of buffer {}", length, offset, size(),
                             name());
    return ByteRange{static_cast<size_t>(offset), static_cast<size_t>(length)};
}

void Buffer::unmap(Context& context) {
    if (!is_mapped()) return;
    context.pipe->unmap(*storage);
    mapping = {};
}

namespace api {

Status buffer_data(Context& context, Subject target, GLsizeiptr size, const void* data, GLenum usage) {
    if (!is_usage(context, usage)) return bad_enum("usage", usage);
    TRY(check_not_negative("the size", size));
    Buffer& buffer = TRY(subject_buffer(context, target));
    TRY(allocate(context, buffer, size, data));
    buffer.usage = usage;
    buffer.storage_flags = read_write | GL_DYNAMIC_STORAGE_BIT;
    return {};
}

Status buffer_storage(Context& context, Subject target, GLsizeiptr size, const void* data, GLbitfield flags) {
    Buffer& buffer = TRY(subject_buffer(context, target));
    if (size <= 0) return invalid_value("the size {} is not positive", size);
    if (flags & ~(read_write | persistence | GL_DYNAMIC_STORAGE_BIT | GL_CLIENT_STORAGE_BIT))
        return invalid_value("the flags {:#x} have unknown bits", flags);
    if ((flags & GL_MAP_PERSISTENT_BIT) && !(flags & read_write))
        return invalid_value("persistent storage must be readable or writable");
    if ((flags & persistence) == GL_MAP_COHERENT_BIT) return invalid_value("coherent storage must be persistent");
    TRY(allocate(context, buffer, size, data));
    buffer.usage = GL_DYNAMIC_DRAW;
    buffer.storage_flags = flags;
    buffer.immutable = true;
    return {};
}

Status buffer_sub_data(Context& context, Subject target, GLintptr offset, GLsizeiptr size, const void* data) {
    Buffer& buffer = TRY(subject_buffer(context, target));
    const ByteRange range = TRY(buffer.checked_range(offset, size));
    TRY(buffer.check_usable());
    if (buffer.immutable && !(buffer.storage_flags & GL_DYNAMIC_STORAGE_BIT))
        return invalid_operation("the storage of buffer {} is not dynamic", buffer.name());
    write(context, buffer, range, data);
    return {};
}

Status get_buffer_sub_data(Context& context, Subject target, GLintptr offset, GLsizeiptr size, void* data) {
    const Buffer& buffer = TRY(subject_buffer(context, target));
    const ByteRange range = TRY(buffer.checked_range(offset, size));
    TRY(buffer.check_usable());
    if (range.size && data)
        std::memcpy(data, MappedRange(context, *buffer.storage, range, Access::read).data(), range.size);
    return {};
}

Status copy_buffer_sub_data(Context& context, Subject read_target, Subject write_target, GLintptr read_offset,
                            GLintptr write_offset, GLsizeiptr size) {
    const Buffer& from = TRY(subject_buffer(context, read_target));
    const Buffer& to = TRY(subject_buffer(context, write_target));
    TRY(from.check_usable());
    TRY(to.check_usable());
    TRY(from.checked_range(read_offset, size));
    TRY(to.checked_range(write_offset, size));
    if (&from == &to && std::abs(read_offset - write_offset) < size) return invalid_value("the two ranges overlap");
    if (size) context.pipe->copy(*to.storage, write_offset, *from.storage, read_offset, size);
    return {};
}

Status invalidate_buffer_sub_data(Context& context, GLuint name, GLintptr offset, GLsizeiptr size) {
    Buffer& buffer = TRY(named_buffer(context, name));
    return invalidate(context, buffer, TRY(buffer.checked_range(offset, size)));
}

Status invalidate_buffer_data(Context& context, GLuint name) {
    Buffer& buffer = TRY(named_buffer(context, name));
    return invalidate(context, buffer, {0, buffer.size()});
}

Result<void*> map_buffer_range(Context& context, Subject target, GLintptr offset, GLsizeiptr size, GLbitfield access) {
    Buffer& buffer = TRY(subject_buffer(context, target));
    const ByteRange range = TRY(buffer.checked_range(offset, size));
    const GLbitfield known =
        read_write | write_hints | GL_MAP_FLUSH_EXPLICIT_BIT | (context.has(need::buffer_storage) ? persistence : 0);
    if (access & ~known) return invalid_value("the access {:#x} has unknown bits", access);
    return map(context, buffer, range, access);
}

Result<void*> map_buffer(Context& context, Subject target, GLenum access) {
    if (access != GL_WRITE_ONLY && (context.is_es() || (access != GL_READ_ONLY && access != GL_READ_WRITE)))
        return bad_enum("access", access);
    Buffer& buffer = TRY(subject_buffer(context, target));
    const GLbitfield bits =
        (access != GL_WRITE_ONLY ? GL_MAP_READ_BIT : 0) | (access != GL_READ_ONLY ? GL_MAP_WRITE_BIT : 0);
    return map(context, buffer, {0, buffer.size()}, bits);
}

// Every mapping is coherent.
Status flush_mapped_buffer_range(Context& context, Subject target, GLintptr offset, GLsizeiptr size) {
    const Buffer& buffer = TRY(subject_buffer(context, target));
    TRY(check_not_negative("the offset", offset));
    TRY(check_not_negative("the size", size));
    if (!(buffer.mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT))
        return invalid_operation("buffer {} is not mapped with GL_MAP_FLUSH_EXPLICIT_BIT", buffer.name());
    if (!range_fits(offset, size, buffer.mapping.range.size))
        return invalid_value("{} bytes at offset {} reach beyond the mapping", size, offset);
    return {};
}

Result<bool> unmap_buffer(Context& context, Subject target) {
    Buffer& buffer = TRY(subject_buffer(context, target));
    if (!buffer.is_mapped()) return invalid_operation("buffer {} is not mapped", buffer.name());
    buffer.unmap(context);
    return true;
}

Status get_buffer_parameter(Context& context, Subject target, GLenum name, Output out) {
    const Buffer& buffer = TRY(subject_buffer(context, target));
    switch (name) {
    case GL_BUFFER_SIZE: return out.put(buffer.size());
    case GL_BUFFER_USAGE: return out.put(buffer.usage);
    case GL_BUFFER_ACCESS: return out.put(access_enum(context, buffer.mapping.access));
    case GL_BUFFER_ACCESS_FLAGS: return out.put(buffer.mapping.access);
    case GL_BUFFER_MAPPED: return out.put(buffer.is_mapped());
    case GL_BUFFER_MAP_OFFSET: return out.put(buffer.mapping.range.offset);
    case GL_BUFFER_MAP_LENGTH: return out.put(buffer.mapping.range.size);
    case GL_BUFFER_IMMUTABLE_STORAGE: return out.put(buffer.immutable);
    case GL_BUFFER_STORAGE_FLAGS: return out.put(buffer.storage_flags);
    default: return bad_enum("buffer parameter", name);
    }
}

Status get_buffer_pointerv(Context& context, Subject target, GLenum name, void** pointer) {
    if (name != GL_BUFFER_MAP_POINTER) return bad_enum("buffer pointer", name);
    const Buffer& buffer = TRY(subject_buffer(context, target));
    if (pointer) *pointer = buffer.mapping.pointer;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
