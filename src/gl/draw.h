// From GL's state to a driver's draw or dispatch.
#pragma once

#include "gl/attributes.h"
#include "gl/images.h"
#include "gl/program.h"

namespace tepui::gl {

// A draw whose arguments are valid. `primitive` is not set yet, as `mode` may be one that drivers do not have.
struct DrawCall : pipe::Draw {
    GLenum mode = GL_POINTS;
    const void* client_indices = nullptr;  // instead of `indices`
};

struct Shading {
    Stages stages;
    std::shared_ptr<pipe::Program> code;  // null without a vertex shader
    const AttributeSources* attributes = nullptr;
};

// Keeps one pipe::DrawState up to date, redoing only the parts that Context::dirty names.
class DrawPipeline {
public:
    explicit DrawPipeline(Context& context) : context_(context), uploader_(*context.device, *context.pipe) {}

    // Brings the state up to date, and finds the errors that it holds for a draw of that mode.
    Status prepare(GLenum mode);
    // After prepare(), with no change of state between. It takes no quads or polygons.
    void draw(DrawCall call);
    Status dispatch(const pipe::Dispatch& dispatch);

private:
    Status update();
    Status update_shading();
    std::shared_ptr<pipe::Program> find_code(const Stages& stages);
    void update_bindings(uint32_t dirty, Executable& executable, Stage stage, pipe::Bindings& bindings);
    void update_fixed_state(uint32_t dirty);
    Status check_blending() const;
    Status check_primitive(GLenum mode) const;

    Context& context_;
    aux::Uploader uploader_;
    pipe::DrawState state_;
    uint32_t unsent_ = pipe::Dirty::all;  // updated, but not yet seen by the driver
    DrawTarget target_;
    Shading shading_;
    std::vector<Shading> combinations_;  // of separate programs, the most recently made last
    ClientArrays client_arrays_;
};

// prepare() and draw().
Status execute_draw(Context& context, const DrawCall& call);

}  // namespace tepui::gl
