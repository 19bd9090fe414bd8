#include "gl/images.h"

#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/units.h"

namespace tepui::gl {

void create_image_state(Context& context) {
    context.pixels = std::make_shared<PixelState>();
    context.textures = std::make_shared<TextureState>(context);
    context.framebuffers = std::make_shared<FramebufferState>(context);
}

std::optional<Result<Value>> get_image_state(Context& context, GLenum name) {
    if (const std::optional<Value> value = get_texture_state(context, name)) return *value;
    if (const std::optional<Value> value = get_pixel_store(context, name)) return *value;
    return get_framebuffer_state(context, name);
}

}  // namespace tepui::gl
