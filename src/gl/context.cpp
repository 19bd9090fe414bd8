#include "gl/context.h"

#include "gl/buffer.h"
#include "gl/debug.h"
#include "gl/dispatch.h"
#include "gl/draw.h"
#include "gl/extensions.h"
#include "gl/feedback.h"
#include "gl/images.h"
#include "gl/legacy_hooks.h"
#include "gl/program.h"
#include "gl/query.h"
#include "gl/render_state.h"
#include "gl/vertex_array.h"
#include "util/float_mode.h"

namespace tepui::gl {
namespace {

std::string describe_version(const ContextDesc& desc) {
    const unsigned major = desc.version / 10, minor = desc.version % 10;
    if (desc.api == Api::es) return fmt::format("OpenGL ES {}.{} tepui " TEPUI_VERSION, major, minor);
    const char* profile = desc.api == Api::core ? "Core" : "Compatibility";
    return fmt::format("{}.{} ({} Profile) tepui " TEPUI_VERSION, major, minor, profile);
}

std::string describe_language(const ContextDesc& desc) {
    const unsigned version = desc.version == 20 ? 10 : desc.version;
    return fmt::format("{}{}.{}0", desc.api == Api::es ? "OpenGL ES GLSL ES " : "", version / 10, version % 10);
}

// From here on, nearly every call is GL_CONTEXT_LOST. Without the wish to be told, a context carries on as best it can.
void notice_reset(Context& context) {
    if (context.lost || !context.desc.lose_on_reset || !context.pipe->lost()) return;
    context.lost = true;
    context.available = find_available_entry_points(context);
}

// A flush that the application asked for.
pipe::Fence flush_and_show(Context& context) {
    const pipe::Fence fence = context.flush();
    show_front(context);
    return fence;
}

void fit_viewport(Context& context, Drawable& drawable) {
    const DrawableBuffers buffers = drawable.acquire();
    if (!buffers.color) return;
    const pipe::TextureDesc& size = buffers.color->desc();
    context.state->viewport = {0, 0, static_cast<GLint>(size.width), static_cast<GLint>(size.height)};
    context.state->scissor = context.state->viewport;
    context.touch(Dirty::viewport);
    context.has_had_drawable = true;
}

}  // namespace

Context::Context(std::shared_ptr<pipe::Device> owner, const ContextDesc& description, std::shared_ptr<ShareGroup> group)
    : desc(description),
      device(std::move(owner)),
      limits(device->limits()),
      pipe(device->create_context()),
      shared(std::move(group)) {
    extension_list = find_extensions(*device, desc.api);
    for (const Ext extension : extension_list) {
        extensions[static_cast<size_t>(extension)] = true;
        extension_string.append(extension_name(extension)).push_back(' ');
    }
    available = find_available_entry_points(*this);
    renderer_string = device->name();
    version_string = describe_version(desc);
    language_string = describe_language(desc);

    debug = std::make_shared<DebugLog>(desc.debug);
    state = std::make_shared<RenderState>();
    state->framebuffer_srgb = is_es();
    state->seamless_cube = is_es() && version() >= 30;
    buffers = std::make_shared<BufferBindings>();
    vertices = std::make_shared<VertexState>();
    programs = std::make_shared<ProgramState>();
    feedback = std::make_shared<FeedbackState>();
    queries = std::make_shared<QueryState>();
    draws = std::make_shared<DrawPipeline>(*this);
    create_image_state(*this);
    if (is_compatibility()) legacy = create_legacy(*this);
}

Context::~Context() {
    // Letting go of a program can free its name in the share group.
    const ShareLock lock(*shared);
    legacy = nullptr;
    draws = nullptr;
    programs = nullptr;
    feedback = nullptr;
    feedback_names.clear();
    pipeline_names.clear();
}

void Context::record(Error failure, const char* function) {
    if (error == GL_NO_ERROR && (!desc.no_error || failure.code == GL_OUT_OF_MEMORY)) error = failure.code;
    debug->report_error(failure, function);
}

pipe::Fence Context::flush() {
    if (intercepting) legacy->flush();
    end_pass(*this);
    return pipe->flush();
}

std::shared_ptr<Context> create_context(std::shared_ptr<pipe::Device> device, const ContextDesc& desc, Context* share) {
    ContextDesc granted = desc;
    granted.version = max_version(*device, desc.api);
    if (granted.version < desc.version) return nullptr;
    const auto group = share ? share->shared : std::make_shared<ShareGroup>();
    const DefaultFloatMode float_mode;
    const ShareLock lock(*group);
    return std::make_shared<Context>(std::move(device), granted, group);
}

void make_current(Context* context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read) {
    const DefaultFloatMode float_mode;
    if (Context* old = current_context()) {
        const ShareLock lock(*old->shared);
        if (old->intercepting) old->legacy->flush();
        set_drawables(*old, nullptr, nullptr);
        set_current_context(nullptr);
        if (old->desc.flush_on_release) old->flush();
    }
    if (!context) return;
    const ShareLock lock(*context->shared);
    if (draw && !context->has_had_drawable) fit_viewport(*context, *draw);
    set_drawables(*context, std::move(draw), std::move(read));
    set_current_context(context);
}

pipe::Fence flush(Context& context) {
    const DefaultFloatMode float_mode;
    const ShareLock lock(*context.shared);
    return flush_and_show(context);
}

pipe::Fence end_frame(Context& context, bool preserve) {
    const DefaultFloatMode float_mode;
    const ShareLock lock(*context.shared);
    if (context.intercepting) context.legacy->flush();
    finish_drawable(context, preserve);
    return context.flush();
}

pipe::Context& pipe_context(Context& context) { return *context.pipe; }

namespace api {

void flush(Context& context) {
    flush_and_show(context);
    notice_reset(context);
}

void finish(Context& context) {
    context.device->wait(flush_and_show(context), UINT64_MAX);
    notice_reset(context);
}

GLenum get_graphics_reset_status(Context& context) {
    notice_reset(context);
    return context.lost && !std::exchange(context.reset_reported, true) ? GL_GUILTY_CONTEXT_RESET : GL_NO_ERROR;
}

}  // namespace api
}  // namespace tepui::gl
