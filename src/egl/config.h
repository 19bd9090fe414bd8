#pragma once

#include <vector>

#include "egl/error.h"
#include "wsi/window.h"

namespace tepui::egl {

struct Config {
    EGLint id;  // counted from 1, and also the handle
    Format color, depth_stencil;
    uint8_t samples;
    EGLint surface_types, apis;
    EGLint max_size;
    wsi::NativeVisual visual;

    // Nothing for a name that is not an attribute of configs.
    std::optional<EGLint> attribute(EGLAttrib name) const;
    bool has_same_buffers(const Config& other) const {
        return color == other.color && depth_stencil == other.depth_stencil && samples == other.samples;
    }
};

// Without a connection there are only pbuffers.
std::vector<Config> list_configs(const pipe::Device& device, const wsi::Connection* connection);

}  // namespace tepui::egl
