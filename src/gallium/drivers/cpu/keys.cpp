#include "gallium/drivers/cpu/keys.h"

#include "gallium/drivers/cpu/lower/color_output.h"
#include "gallium/drivers/cpu/program.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

bool any_of_four(const std::bitset<ir::slot::count>& slots, uint32_t first) {
    return slots[first] || slots[first + 1] || slots[first + 2] || slots[first + 3];
}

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

uint32_t used_attributes(const passes::Usage& usage) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < ir::max_attributes; ++i)
        if (any_of_four(usage.inputs, 4 * i)) mask |= 1U << i;
    return mask;
}

uint8_t stencil_surface_of(const pipe::Framebuffer& framebuffer) {
    return framebuffer.stencil == framebuffer.depth ? depth_surface : stencil_surface;
}

VertexKey vertex_key(const Program& program, const pipe::DrawState& state, const BindingKey& bindings) {
    VertexKey key{.bindings = bindings};
    for (const unsigned i : SetBits(used_attributes(program.usage[ir::Stage::vertex]))) {
        const pipe::VertexAttribute& attribute = state.attributes[i];
        key.formats[i] = attribute.format;
        if (attribute.divisor != 0) key.steps[i] = attribute.divisor == 1 ? Step::instance : Step::divided_instance;
    }
    return key;
}

FragmentKey fragment_key(const Program& program, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer,
                         const BindingKey& bindings, bool counts_samples) {
    FragmentKey key{.depth_stencil = depth_stencil_key(state.depth_stencil, framebuffer),
                    .samples = framebuffer.samples,
                    .multisample = framebuffer.samples > 1 && state.rasterizer.multisample,
                    .counts_samples = counts_samples,
                    .bindings = bindings};
    const passes::Usage& usage = program.usage[ir::Stage::fragment];
    for (uint32_t i = 0; i < ir::max_color_targets; ++i) {
        const pipe::Attachment& target = framebuffer.colors[i];
        if (!target.texture || !any_of_four(usage.outputs, ir::target::color + 4 * i)) continue;
        const pipe::TargetBlend blend = simplify_blend(target.format, state.blend.targets[i]);
        if (blend.write_mask == 0) continue;
        key.formats[i] = target.format;
        key.blends[i] = blend;
    }
    if (key.multisample) {
        const pipe::Attachment& first = framebuffer.colors[0];
        const bool has_alpha = !first.texture || !format_info(first.format).is_integer();
        key.per_sample = program.per_sample || state.blend.sample_shading;
        key.alpha_to_coverage = has_alpha && state.blend.alpha_to_coverage;
        key.alpha_to_one = state.blend.alpha_to_one;
        key.masks_samples = (~state.blend.sample_mask & low_bits(key.samples)) != 0;
    }
    return key;
}

}  // namespace tepui::cpu
