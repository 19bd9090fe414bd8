// A framebuffer as the render back end sees it.
#pragma once

#include "gallium/drivers/freedreno/blit.h"

namespace tepui::freedreno {

// A surface that a pass renders to: a colour target, depth with or without stencil, or a separate stencil.
struct Plane {
    drm::MemoryRef memory;
    Image image;
    Format format{};
    uint32_t aspects = 0;  // that it holds, whether or not they are attached
    uint32_t gmem_offset = 0;

    bool is_color() const { return (aspects & pipe::Aspects::colors) != 0; }
    uint32_t sample_size() const { return format_info(format).bytes; }
    // GMEM has a colour's channels in their natural order, whatever the format's.
    TexelBits clear_bits(const pipe::ClearValues& values, bool in_gmem) const;
};

struct Targets {
    Targets() = default;
    explicit Targets(const pipe::Framebuffer& framebuffer);

    std::span<Plane> planes() { return std::span(storage).first(plane_count); }
    std::span<const Plane> planes() const { return std::span(storage).first(plane_count); }
    uint8_t colors() const { return attached & pipe::Aspects::colors; }

    std::array<Plane, ir::max_color_targets + 2> storage;
    size_t plane_count = 0;
    std::array<Format, ir::max_color_targets> color_formats{};
    uint32_t attached = 0;  // aspects
    uint32_t width = 0, height = 0, layers = 1, samples = 1;
};

// Both in memory and in GMEM.
void emit_targets(Writer& out, const Targets& targets);
// Where draws go: the rectangle is a bin, or all of the framebuffer.
void emit_window(Writer& out, uint32_t x, uint32_t y, uint32_t width, uint32_t height);
// Bins without a size mean memory.
void emit_render_mode(Writer& out, RenderMode mode, uint32_t bin_width = 0, uint32_t bin_height = 0);

}  // namespace tepui::freedreno
