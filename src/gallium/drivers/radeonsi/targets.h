// The registers of a framebuffer.
#pragma once

#include "gallium/drivers/radeonsi/formats.h"
#include "gallium/drivers/radeonsi/stream.h"

namespace tepui::radeonsi {

// What other state needs to know of a framebuffer.
struct Targets {
    Targets() = default;
    explicit Targets(const pipe::Framebuffer& framebuffer);

    std::array<Format, ir::max_color_targets> formats{};
    // Masks of colour targets.
    uint8_t colors = 0, integers = 0;
    uint8_t logical = 0;  // those that logic operations apply to
    amd::DepthFormat depth = amd::DepthFormat::invalid;
    bool stencil = false, linear = false, layered = false;
    uint8_t samples_log2 = 0;
};

void emit_framebuffer(Stream& stream, drm::Batch& batch, const pipe::Framebuffer& framebuffer, const Targets& targets);

}  // namespace tepui::radeonsi
