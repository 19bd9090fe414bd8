// Where the compatibility profile joins the core. Nothing else in the core knows that it exists.
#pragma once

#include "gl/dispatch.h"

namespace tepui::gl {

struct DrawCall;
struct Shading;

class Legacy {
public:
    virtual ~Legacy() = default;

    // Takes the place of entry.invoke while Context::intercepting is set: in a display list, or after glBegin.
    virtual Status intercept(const EntryPoint& entry, Word* words) = 0;
    // Takes the place of execute_draw, once the call's arguments are known to be valid.
    virtual Status draw(const DrawCall& call) = 0;

    // These three follow Dirty::program, constants and rasterizer. The first supplies the stages that are missing.
    virtual void complete_shading(Shading& shading) = 0;
    virtual void fill_uniform(std::string_view name, std::span<uint32_t> words) = 0;
    virtual void complete_rasterizer(pipe::Rasterizer& rasterizer) = 0;

    // These are asked about the names that the core does not know, and give nothing if they do not know them either.
    virtual std::optional<Value> get(GLenum name) = 0;
    virtual std::optional<const void*> get_pointer(GLenum name) = 0;
    virtual std::optional<Result<bool>> is_enabled(GLenum capability) = 0;
    virtual std::optional<Status> set_enabled(GLenum capability, bool enabled) = 0;
    virtual GLenum* find_hint(GLenum target) = 0;

    virtual Result<Object&> find_list(GLuint name) = 0;
    virtual Status set_point_parameter(GLenum name, Input value) = 0;
};

}  // namespace tepui::gl
