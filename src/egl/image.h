#pragma once

#include "egl/display.h"
#include "gl/frontend.h"

namespace tepui::egl {

struct Image final : Object {
    static constexpr ObjectType type{EGL_OBJECT_IMAGE_KHR, "image", EGL_BAD_PARAMETER};

    explicit Image(gl::SharedImage shared) : Object(type), shared(std::move(shared)) {}

    const gl::SharedImage shared;
};

// For gl::ContextDesc::find_image.
std::optional<gl::SharedImage> find_image(void* display, void* handle);

// From the attributes of EGL_LINUX_DMA_BUF_EXT.
Outcome<gl::SharedImage> import_dma_buf(Screen& screen, const Attributes& attributes);

}  // namespace tepui::egl
