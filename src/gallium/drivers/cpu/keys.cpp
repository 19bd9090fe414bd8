#include "gallium/drivers/cpu/keys.h"

#include "gallium/drivers/cpu/lower/color_output.h"
#include "gallium/drivers/cpu/program.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

StencilKey stencil_key(const pipe::StencilFace& face) {
    if (face.write_mask == 0) return {.compare = face.compare};
    return {face.compare, face.fail, face.depth_fail, face.pass};
}

DepthStencilKey depth_stencil_key(const pipe::DepthStencil& state, const pipe::Framebuffer& framebuffer) {
    DepthStencilKey key;
    if (framebuffer.depth.texture && state.depth_test &&
        (state.depth_write || state.depth_compare != pipe::Compare::always)) {
        key.depth_format = framebuffer.depth.format;
        key.depth_compare = state.depth_compare;
        key.depth_write = state.depth_write;
    }
    if (framebuffer.stencil.texture && state.stencil_test) {
        key.stencil_format = framebuffer.stencil.format;
        key.stencil_surface = stencil_surface_of(framebuffer);
        key.faces = {stencil_key(state.front), stencil_key(state.back)};
    }
    return key;
}

}  // namespace

uint8_t stencil_surface_of(const pipe::Framebuffer& framebuffer) {
    return framebuffer.stencil == framebuffer.depth ? depth_surface : stencil_surface;
}

void update_key(VertexKey& key, const Program& program, const pipe::DrawState& state) {
    key.formats = {};
    key.steps = {};
    for (const unsigned i : SetBits(program.attributes)) {
        const pipe::VertexAttribute& attribute = state.attributes[i];
        key.formats[i] = attribute.format;
        if (attribute.divisor != 0) key.steps[i] = attribute.divisor == 1 ? Step::instance : Step::divided_instance;
    }
}

void update_key(FragmentKey& key, const Program& program, const pipe::DrawState& state,
                const pipe::Framebuffer& framebuffer, bool counts_samples) {
    key.depth_stencil = depth_stencil_key(state.depth_stencil, framebuffer);
    key.samples = framebuffer.samples;
    key.multisample = framebuffer.samples > 1 && state.rasterizer.multisample;
    key.counts_samples = counts_samples;
    key.formats = {};
    static constexpr decltype(key.blends) no_blending{};
    key.blends = no_blending;
    for (const unsigned i : SetBits(program.color_outputs)) {
        const pipe::Attachment& target = framebuffer.colors[i];
        if (!target.texture) continue;
        const pipe::TargetBlend blend = simplify_blend(target.format, state.blend.targets[i]);
        if (blend.write_mask == 0) continue;
        key.formats[i] = target.format;
        key.blends[i] = blend;
    }
    const pipe::Attachment& first = framebuffer.colors[0];
    key.per_sample = key.multisample && (program.per_sample || state.blend.sample_shading);
    key.alpha_to_coverage =
        key.multisample && state.blend.alpha_to_coverage && !(first.texture && format_info(first.format).is_integer());
    key.alpha_to_one = key.multisample && state.blend.alpha_to_one;
    key.masks_samples = key.multisample && (~state.blend.sample_mask & low_bits(key.samples)) != 0;
}

}  // namespace tepui::cpu
