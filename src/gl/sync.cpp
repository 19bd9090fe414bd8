#include "gl/sync.h"

namespace tepui::gl {
namespace {

// Lets the share group's other threads go on, one of which may be about to do what this one waits for.
bool wait_unlocked(Context& context, pipe::Fence fence, uint64_t timeout) {
    const auto relock = [](pthread_mutex_t* mutex) { pthread_mutex_lock(mutex); };
    pthread_mutex_unlock(&context.shared->mutex);
    const std::unique_ptr<pthread_mutex_t, decltype(relock)> guard(&context.shared->mutex, relock);
    return context.device->wait(fence, timeout);
}

Result<GLint> sync_parameter(Context& context, const void* handle, GLenum name) {
    // A lost context must not leave a polling loop spinning.
    if (context.lost && name == GL_SYNC_STATUS) return GL_SIGNALED;
    const Sync& sync = TRY(find_sync(context, handle));
    switch (name) {
    case GL_OBJECT_TYPE: return GL_SYNC_FENCE;
    case GL_SYNC_CONDITION: return GL_SYNC_GPU_COMMANDS_COMPLETE;
    case GL_SYNC_FLAGS: return 0;
    case GL_SYNC_STATUS: return context.device->wait(sync.fence, 0) ? GL_SIGNALED : GL_UNSIGNALED;
    default: return bad_enum("parameter of a sync", name);
    }
}

}  // namespace

Result<Sync&> find_sync(Context& context, const void* handle) {
    const auto name = reinterpret_cast<uintptr_t>(handle);
    Sync* sync = name <= UINT32_MAX ? context.shared->syncs.find(name) : nullptr;
    if (!sync) return invalid_value("{} is not a sync object", handle);
    return *sync;
}

namespace api {

Result<GLsync> fence_sync(Context& context, GLenum condition, GLbitfield flags) {
    if (condition != GL_SYNC_GPU_COMMANDS_COMPLETE) return bad_enum("condition", condition);
    if (flags != 0) return invalid_value("the flags must be 0");
    const pipe::Fence fence = context.flush();
    const uintptr_t name = context.shared->syncs.reserve();
    context.shared->syncs.find_or_create(name, fence);
    return reinterpret_cast<GLsync>(name);
}

GLboolean is_sync(Context& context, GLsync sync) { return static_cast<bool>(find_sync(context, sync)); }

Status delete_sync(Context& context, GLsync sync) {
    if (sync) context.shared->syncs.erase(TRY(find_sync(context, sync)).name());
    return {};
}

Result<GLenum> client_wait_sync(Context& context, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    const pipe::Fence fence = TRY(find_sync(context, sync)).fence;
    if (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) return invalid_value("the flags {:#x} have unknown bits", flags);
    if (context.device->wait(fence, 0)) return GL_ALREADY_SIGNALED;
    return timeout && wait_unlocked(context, fence, timeout) ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

// A device has one timeline, and the fence is on it already: whatever is submitted later comes after it.
Status wait_sync(Context& context, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    TRY(find_sync(context, sync));
    if (flags != 0) return invalid_value("the flags must be 0");
    if (timeout != GL_TIMEOUT_IGNORED) return invalid_value("the timeout must be GL_TIMEOUT_IGNORED");
    return {};
}

Status get_synciv(Context& context, GLsync sync, GLenum name, GLsizei capacity, GLsizei* length, GLint* values) {
    TRY(check_not_negative("the buffer's size", capacity));
    const GLint value = TRY(sync_parameter(context, sync, name));
    const bool fits = values && capacity > 0;
    if (fits) *values = value;
    if (length) *length = fits;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
