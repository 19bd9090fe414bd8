#include "gallium/auxiliary/blitter.h"

#include <algorithm>
#include <bit>

#include "gallium/auxiliary/blit_shaders.h"
#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

using pipe::Aspects;
using Source = BlitShaderKey::Source;

int32_t width_of(const pipe::Attachment& image) {
    return static_cast<int32_t>(minify(image.texture->desc().width, image.level));
}

int32_t height_of(const pipe::Attachment& image) {
    return static_cast<int32_t>(minify(image.texture->desc().height, image.level));
}

uint32_t layers_of(const pipe::Attachment& image) {
    const pipe::TextureDesc& desc = image.texture->desc();
    return desc.dimension == ir::Dimension::d3 ? minify(desc.depth, image.level) : desc.depth;
}

float slice_center(const pipe::Attachment& image) {
    return static_cast<float>((image.first_layer + 0.5) / layers_of(image));
}

Aspects aspects_of(Format format) {
    const FormatInfo& info = format_info(format);
    return {(info.is_color() ? 1U : 0) | (info.depth ? +Aspects::depth : 0) | (info.stencil ? +Aspects::stencil : 0)};
}

bool is_plain_copy(const Blit& blit) {
    const FormatInfo &to = format_info(blit.to.format), &from = format_info(blit.from.format);
    return blit.x.step == 1 && blit.y.step == 1 && blit.to.texture != blit.from.texture &&
           blit.to.texture->desc().samples == blit.from.texture->desc().samples &&
           blit.aspects.bits == aspects_of(blit.to.format).bits && RowConverter(to, from, blit.swizzle).is_copy();
}

BlitShaderKey key_for(const Blit& blit, bool volume) {
    const FormatInfo& format = format_info(blit.from.format);
    BlitShaderKey key{
        .source = volume ? Source::volume : Source::plane,
        .kind = format.kind() == ChannelKind::uint   ? ir::ScalarKind::unsigned_integer
                : format.kind() == ChannelKind::sint ? ir::ScalarKind::signed_integer
                                                     : ir::ScalarKind::floating,
        .samples = blit.from.texture->desc().samples,
        .colors = static_cast<uint8_t>(blit.aspects.bits & 1),
        .depth = (blit.aspects.bits & Aspects::depth) != 0,
        .stencil = (blit.aspects.bits & Aspects::stencil) != 0,
    };
    if (key.samples > 1) {
        key.source = blit.to.texture->desc().samples > 1  ? Source::same_sample
                     : key.colors && !format.is_integer() ? Source::mean
                                                          : Source::first_sample;
    }
    return key;
}

BlitConstants::Axis axis_constants(const BlitAxis& axis, double unit) {
    return {static_cast<float>(axis.start), static_cast<float>(axis.step / unit),
            static_cast<float>(axis.source / unit)};
}

void write_stencil(pipe::DepthStencil& state, uint8_t value, uint8_t mask) {
    state.stencil_test = mask != 0;
    state.front = state.back = {.pass = pipe::StencilOp::replace, .reference = value, .write_mask = mask};
}

}  // namespace

struct Blitter::State {
    pipe::DrawState draw;
    std::vector<std::pair<BlitShaderKey, std::shared_ptr<pipe::Program>>> programs;
};

Blitter::Blitter(pipe::Device& device, pipe::Context& context) : device_(device), context_(context) {}

Blitter::~Blitter() = default;

pipe::DrawState& Blitter::prepare(const BlitShaderKey& key) {
    if (!state_) state_ = std::make_unique<State>();
    auto& programs = state_->programs;
    auto found = std::find_if(programs.begin(), programs.end(), [&](const auto& entry) { return entry.first == key; });
    if (found == programs.end()) found = programs.emplace(found, key, device_.create_program(make_blit_program(key)));
    pipe::DrawState& state = state_->draw;
    state.program = found->second;
    state.depth_stencil = {.depth_test = key.depth, .depth_write = key.depth, .depth_compare = pipe::Compare::always};
    state.blend = {};
    state.viewport = {};
    state.counted = false;
    return state;
}

void Blitter::draw(const pipe::Framebuffer& framebuffer, const pipe::Rect& rect, std::span<const uint32_t> constants) {
    pipe::DrawState& state = state_->draw;
    pipe::Bindings& bindings = state.bindings[ir::Stage::fragment];
    bindings.constants = constants;
    state.viewport.width = static_cast<float>(framebuffer.width);
    state.viewport.height = static_cast<float>(framebuffer.height);
    state.scissor = rect;
    context_.draw(state, {}, {.count = 3, .instances = framebuffer.layers});
    bindings.textures[0] = bindings.textures[1] = {};  // or the source would outlive its owner's wish
}

void Blitter::render(const Blit& blit, std::optional<float> source_z) {
    const BlitShaderKey key = key_for(blit, source_z.has_value());
    pipe::DrawState& state = prepare(key);
    write_stencil(state.depth_stencil, 0, key.stencil ? 0xff : 0);
    pipe::Bindings& bindings = state.bindings[ir::Stage::fragment];
    for (const bool stencil : {false, true}) {
        bindings.textures[stencil] = {.texture = blit.from.texture,
                                      .format = blit.from.format,
                                      .read_stencil = stencil,
                                      .swizzle = blit.swizzle,
                                      .first_level = blit.from.level,
                                      .first_layer = source_z ? 0 : blit.from.first_layer,
                                      .layers = source_z ? layers_of(blit.from) : 1};
        bindings.samplers[stencil] = {.min_filter = blit.filter, .mag_filter = blit.filter, .seamless_cube = false};
    }
    const bool fetches = key.samples > 1;
    const BlitConstants constants{axis_constants(blit.x, fetches ? 1 : width_of(blit.from)),
                                  axis_constants(blit.y, fetches ? 1 : height_of(blit.from)), source_z.value_or(0)};

    const pipe::Rect rect{blit.x.start, blit.y.start, blit.x.length, blit.y.length};
    const pipe::Rect whole{0, 0, width_of(blit.to), height_of(blit.to)};
    pipe::RenderPass pass;
    pipe::Framebuffer& framebuffer = pass.framebuffer;
    if (key.colors) framebuffer.colors[0] = blit.to;
    if (key.depth) framebuffer.depth = blit.to;
    if (key.stencil) framebuffer.stencil = blit.to;
    framebuffer.width = whole.width;
    framebuffer.height = whole.height;
    framebuffer.samples = blit.to.texture->desc().samples;
    if (rect == whole && blit.to != blit.from) pass.discard = blit.aspects;
    draw_pass(context_, pass,
              [&] { draw(framebuffer, rect, std::bit_cast<std::array<uint32_t, sizeof constants / 4>>(constants)); });
}

void Blitter::blit(const Blit& blit) {
    if (!is_plain_copy(blit)) {
        Blit drawn = blit;
        // Unscaled, each pixel lies on one texel.
        if (std::abs(blit.x.step) == 1 && std::abs(blit.y.step) == 1) drawn.filter = pipe::Filter::nearest;
        // Hardware cannot view a slice of a volume as a plane.
        const bool volume = blit.from.texture->desc().dimension == ir::Dimension::d3;
        return render(drawn, volume ? std::optional(slice_center(blit.from)) : std::nullopt);
    }
    const auto box = [&](double x, double y, uint32_t layer) {
        return pipe::Box{static_cast<uint32_t>(x), static_cast<uint32_t>(y), layer,
                         static_cast<uint32_t>(blit.x.length), static_cast<uint32_t>(blit.y.length)};
    };
    context_.copy(*blit.to.texture, blit.to.level, box(blit.x.start, blit.y.start, blit.to.first_layer),
                  *blit.from.texture, blit.from.level, box(blit.x.source, blit.y.source, blit.from.first_layer));
}

void Blitter::resolve(const std::shared_ptr<pipe::Texture>& to, const std::shared_ptr<pipe::Texture>& from) {
    const pipe::Attachment target{to, to->desc().format};
    const pipe::Attachment source{from, from->desc().format};
    blit({.to = target,
          .from = source,
          .aspects = aspects_of(target.format),
          .x = {.length = width_of(target)},
          .y = {.length = height_of(target)}});
}

void Blitter::generate_mipmaps(const pipe::Attachment& base, uint32_t count) {
    const bool volume = base.texture->desc().dimension == ir::Dimension::d3;
    Blit step{
        .to = base, .aspects = {format_info(base.format).depth ? +Aspects::depth : 1U}, .filter = pipe::Filter::linear};
    for (uint32_t i = 0; i < count; ++i) {
        step.from = step.to;
        ++step.to.level;
        step.x = {.length = width_of(step.to), .step = 1.0 * width_of(step.from) / width_of(step.to)};
        step.y = {.length = height_of(step.to), .step = 1.0 * height_of(step.from) / height_of(step.to)};
        const uint32_t layers = layers_of(step.to);
        for (uint32_t layer = 0; layer < layers; ++layer) {
            step.to.first_layer = step.from.first_layer = layer;
            render(step, volume ? std::optional(slice_center(step.to)) : std::nullopt);
        }
    }
}

void Blitter::clear(const pipe::Framebuffer& framebuffer, const ClearMasks& masks, const pipe::ClearValues& values,
                    const pipe::Rect& rect) {
    BlitShaderKey key{.layered = framebuffer.layers > 1};
    for (size_t i = 0; i < masks.colors.size(); ++i) key.colors |= (masks.colors[i] != 0) << i;
    pipe::DrawState& state = prepare(key);
    for (size_t i = 0; i < masks.colors.size(); ++i) state.blend.targets[i].write_mask = masks.colors[i];
    write_stencil(state.depth_stencil, values.stencil, masks.stencil);
    state.depth_stencil.depth_test = state.depth_stencil.depth_write = masks.depth;
    if (masks.depth) state.viewport.near = state.viewport.far = values.depth;
    draw(framebuffer, rect, std::bit_cast<std::array<uint32_t, sizeof values.colors / 4>>(values.colors));
}

}  // namespace tepui::aux
