#pragma once

#include "gl/context.h"

namespace tepui::gl {

struct ByteRange {
    size_t offset = 0, size = 0;
};

class Buffer : public Object {
public:
    using Object::Object;

    struct Mapping {
        std::byte* pointer = nullptr;
        ByteRange range;
        GLbitfield access = 0;
    };

    size_t size() const { return storage ? storage->size() : 0; }
    bool is_mapped() const { return mapping.pointer != nullptr; }
    // GL_INVALID_OPERATION while it has a mapping that is not persistent.
    Status check_usable() const;
    // GL_INVALID_VALUE unless the range lies inside.
    Result<ByteRange> checked_range(GLintptr offset, GLsizeiptr length) const;
    // Does nothing unless it is mapped.
    void unmap(Context& context);

    // Null while the size is 0. Replacing it touches Dirty::attributes, buffers, textures and feedback.
    std::shared_ptr<pipe::Buffer> storage;
    GLenum usage = GL_STATIC_DRAW;
    GLbitfield storage_flags = 0;
    bool immutable = false;
    Mapping mapping;
};

// A range of a buffer's storage, in the host's memory for as long as this lives.
class MappedRange {
public:
    MappedRange(Context& context, pipe::Buffer& storage, ByteRange range, uint8_t access)
        : pipe_(*context.pipe), storage_(storage), data_(pipe_.map(storage, range.offset, range.size, {access})) {}
    MappedRange(const MappedRange&) = delete;
    MappedRange& operator=(const MappedRange&) = delete;
    ~MappedRange() { pipe_.unmap(storage_); }

    std::byte* data() const { return data_; }

private:
    pipe::Context& pipe_;
    pipe::Buffer& storage_;
    std::byte* data_;
};

struct IndexedBinding {
    std::shared_ptr<Buffer> buffer;
    ByteRange range;  // a size of 0 stands for the whole buffer, however it grows

    pipe::BufferRange resolve() const;
};

// As many as one program can use, which is also what the compiler allows in layout(binding).
constexpr uint32_t uniform_binding_count = ir::generous_limits().combined_uniform_buffers;
constexpr uint32_t storage_binding_count = ir::generous_limits().combined_storage_buffers;
constexpr uint32_t atomic_binding_count = ir::generous_limits().combined_atomic_buffers;

// The element array buffer belongs to the vertex array, and indexed feedback buffers to the feedback object.
struct BufferBindings {
    std::shared_ptr<Buffer> array, copy_read, copy_write, pixel_pack, pixel_unpack, texture, draw_indirect,
        dispatch_indirect, uniform, storage, atomic, feedback;
    std::array<IndexedBinding, uniform_binding_count> uniforms;
    std::array<IndexedBinding, storage_binding_count> storages;
    std::array<IndexedBinding, atomic_binding_count> atomics;
};

// The object that glBindBuffer would bind: null for 0, made on first use.
Result<std::shared_ptr<Buffer>> buffer_to_bind(Context& context, GLuint name);
Result<Buffer&> subject_buffer(Context& context, Subject target);

// Nothing for a name that is not a buffer binding.
std::optional<Value> get_buffer_binding(Context& context, GLenum name);
std::optional<Result<Value>> get_indexed_buffer_binding(Context& context, GLenum name, GLuint index);

}  // namespace tepui::gl
