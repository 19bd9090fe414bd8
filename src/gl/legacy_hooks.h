// Where the compatibility profile joins the core. Nothing else in the core knows that it exists.
#pragma once

#include "gl/dispatch.h"

namespace tepui::gl {

struct CurrentValue;
struct DrawCall;
struct Shading;

class Legacy {
public:
    virtual ~Legacy() = default;

    // These two take the place of entry.invoke and of set_current_value while Context::intercepting is set: in a
    // display list, and from glBegin until its vertices have been drawn.
    virtual Status intercept(const EntryPoint& entry, Word* words) = 0;
    virtual void set_current(uint32_t attribute, const CurrentValue& value) = 0;
    // Draws the vertices that wait. For what uses the context without passing through `dispatch`.
    virtual void flush() = 0;

    // Takes the place of execute_draw, once the call's arguments are known to be valid.
    virtual Status draw(const DrawCall& call) = 0;
    // Does the profile's part of glClear, and says whether the core is to do its own.
    virtual Result<bool> clear(GLbitfield mask) = 0;

    // Before each draw's update: touches Dirty::program if the draw needs other code than the last.
    virtual void revise_shading(GLenum mode) = 0;
    // Follows Dirty::program. It gives Shading::code, unless the user's shaders will do as they are.
    virtual void complete_shading(Shading& shading) = 0;
    virtual void fill_uniform(std::string_view name, std::span<uint32_t> words) = 0;
    // After the core has updated what `dirty` names.
    virtual void complete_state(uint32_t dirty, pipe::DrawState& state) = 0;

    // These are asked about the names that the core does not know, and give nothing if they do not know them either.
    virtual std::optional<Result<Value>> get(GLenum name) = 0;
    virtual std::optional<const void*> get_pointer(GLenum name) = 0;
    virtual std::optional<Result<bool>> is_enabled(GLenum capability) = 0;
    virtual std::optional<Status> set_enabled(GLenum capability, bool enabled) = 0;
    virtual GLenum* find_hint(GLenum target) = 0;

    virtual Result<Object&> find_list(GLuint name) = 0;
    virtual Status set_point_parameter(GLenum name, Input value) = 0;
};

// Once the rest of the context stands.
std::shared_ptr<Legacy> create_legacy(Context& context);

}  // namespace tepui::gl
