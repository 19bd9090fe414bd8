// A context and its share group. The state itself lives behind pointers, each part with a header of its own.
#pragma once

#include <pthread.h>

#include <array>

#include "gl/frontend.h"
#include "gl/object.h"
#include "gl/values.h"

namespace tepui::gl {

class Buffer;
class Framebuffer;
class Legacy;
class ProgramPipeline;
class Query;
class Renderbuffer;
class Sampler;
class ShaderObject;
class Sync;
class Texture;
class TransformFeedback;
class VertexArray;
class DebugLog;
class DrawPipeline;
struct BufferBindings;
struct FeedbackState;
struct FramebufferState;
struct PixelState;
struct ProgramState;
struct QueryState;
struct RenderState;
struct SharedLegacyState;
struct TextureState;
struct VertexState;

// When something exists: from a version of desktop GL or of ES on (33 is 3.3), or with one of two extensions.
struct Need {
    static constexpr uint8_t never = 0xff;
    uint8_t gl = never, es = never;
    Ext extension = Ext::none, or_extension = Ext::none;
    bool compatibility = false;  // `gl` does not count in the core profile
};

namespace need {
constexpr Need always{10, 20};
constexpr Need desktop{10};
constexpr Need compatibility{.gl = 10, .compatibility = true};
constexpr Need es3{10, 30};  // and any desktop context
}  // namespace need

// What has changed since the last draw or dispatch. The low bits are those of pipe::Dirty.
struct Dirty : pipe::Dirty {
    enum : uint32_t {
        framebuffer = 1 << 16,  // the draw framebuffer's binding, attachments or draw buffers
        everything = pipe::Dirty::all | framebuffer,
    };
};

struct ShareGroup {
    void note_change(uint32_t dirty_bits) {
        ++epoch;
        attachment_epoch += (dirty_bits & Dirty::framebuffer) != 0;
    }

    // Held during every call. It is recursive because debug callbacks do call GL.
    pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    uint64_t epoch = 0;             // counts changes to objects that another context may have bound
    uint64_t attachment_epoch = 0;  // counts those of them that may matter to a framebuffer

    NameTable<ShaderObject> shader_objects;
    NameTable<Buffer> buffers;
    NameTable<Texture> textures;
    NameTable<Sampler> samplers;
    NameTable<Renderbuffer> renderbuffers;
    NameTable<Sync> syncs;
    std::shared_ptr<SharedLegacyState> legacy;
};

class Context {
public:
    Context(std::shared_ptr<pipe::Device> owner, const ContextDesc& description, std::shared_ptr<ShareGroup> group);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    bool is_es() const { return desc.api == Api::es; }
    bool is_desktop() const { return desc.api != Api::es; }
    bool is_core() const { return desc.api == Api::core; }
    bool is_compatibility() const { return desc.api == Api::compatibility; }
    unsigned version() const { return desc.version; }
    bool has(Ext extension) const { return extensions[static_cast<size_t>(extension)]; }
    bool has(const Need& need) const {
        const bool by_version = version() >= (is_es() ? need.es : need.gl) && !(need.compatibility && is_core());
        return by_version || has(need.extension) || has(need.or_extension);
    }

    void touch(uint32_t bits) { dirty |= bits; }
    // After a change to a shared object that draws must notice, here and in the group's other contexts.
    void touch_shared(uint32_t bits) {
        dirty |= bits;
        seen_epoch += seen_epoch == shared->epoch;
        shared->note_change(bits);
    }

    // Sets the error flag and tells KHR_debug. Only for callers that go on after an error, as display lists do.
    void record(Error error, const char* function);
    // Ends the render pass and submits all work.
    pipe::Fence flush();

    ContextDesc desc;
    std::array<bool, static_cast<size_t>(Ext::count)> extensions{};
    const std::shared_ptr<pipe::Device> device;
    const pipe::Limits& limits;
    const std::unique_ptr<pipe::Context> pipe;
    const std::shared_ptr<ShareGroup> shared;

    uint32_t dirty = Dirty::everything;
    uint64_t seen_epoch = 0;
    GLenum error = GL_NO_ERROR;
    bool lost = false, reset_reported = false;
    bool has_had_drawable = false;
    bool intercepting = false;          // calls go to Legacy::intercept
    std::unique_ptr<bool[]> available;  // by EntryPoint::index
    std::vector<Ext> extension_list;
    std::string extension_string, renderer_string, version_string, language_string;

    NameTable<Framebuffer> framebuffer_names;
    NameTable<VertexArray> vertex_array_names;
    NameTable<Query> query_names;
    NameTable<TransformFeedback> feedback_names;
    NameTable<ProgramPipeline> pipeline_names;

    std::shared_ptr<DebugLog> debug;
    std::shared_ptr<RenderState> state;
    std::shared_ptr<BufferBindings> buffers;
    std::shared_ptr<VertexState> vertices;
    std::shared_ptr<ProgramState> programs;
    std::shared_ptr<FeedbackState> feedback;
    std::shared_ptr<QueryState> queries;
    std::shared_ptr<PixelState> pixels;
    std::shared_ptr<TextureState> textures;
    std::shared_ptr<FramebufferState> framebuffers;
    std::shared_ptr<DrawPipeline> draws;
    std::shared_ptr<Legacy> legacy;  // only in the compatibility profile
};

}  // namespace tepui::gl
