// Copies that scale, convert or resolve, masked clears, and mipmaps: all as draws, so that every driver has them.
#pragma once

#include <vector>

#include "format/convert.h"
#include "pipe/device.h"

namespace tepui::aux {

// Pixels [start, start + length) of the destination. The low edge of the first lies at `source`, and each moves on by
// `step` texels.
struct BlitAxis {
    int32_t start = 0, length = 0;
    double source = 0, step = 1;
};

// A multisampled source is not scaled. If the destination has one sample, it gets the mean of the source's, or sample 0
// of integers, depth and stencil.
struct Blit {
    pipe::Attachment to, from;
    pipe::Aspects aspects;  // colour target 0, or depth, stencil or both
    BlitAxis x, y;
    Swizzles swizzle = identity_swizzle;
    pipe::Filter filter = pipe::Filter::nearest;
};

// The channels and bits to write.
struct ClearMasks {
    std::array<uint8_t, ir::max_color_targets> colors{};
    uint8_t stencil = 0;
    bool depth = false;

    bool operator==(const ClearMasks&) const = default;
};

struct BlitShaderKey;

// Runs draws() in a pass, which ends even if that throws.
template <class Draws>
void draw_pass(pipe::Context& context, const pipe::RenderPass& pass, Draws draws) {
    context.begin_pass(pass);
    try {
        draws();
    } catch (...) {
        context.end_pass({});
        throw;
    }
    context.end_pass({});
}

// All but clear() make their own render passes, so none may be open.
class Blitter {
public:
    Blitter(pipe::Device& device, pipe::Context& context);
    ~Blitter();

    void blit(const Blit& blit);
    void resolve(const std::shared_ptr<pipe::Texture>& to, const std::shared_ptr<pipe::Texture>& from);
    // Fills the `count` levels after `base`, in all layers.
    void generate_mipmaps(const pipe::Attachment& base, uint32_t count);
    // Draws into the open pass.
    void clear(const pipe::Framebuffer& framebuffer, const ClearMasks& masks, const pipe::ClearValues& values,
               const pipe::Rect& rect);

private:
    struct State;

    void render(const Blit& blit, std::optional<float> source_z);
    pipe::DrawState& prepare(const BlitShaderKey& key);
    void draw(const pipe::Framebuffer& framebuffer, const pipe::Rect& rect, std::span<const uint32_t> constants);

    pipe::Device& device_;
    pipe::Context& context_;
    std::unique_ptr<State> state_;  // made on first use, as many contexts never blit
};

}  // namespace tepui::aux
