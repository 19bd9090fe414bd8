#include "gallium/auxiliary/yuv.h"

#include <bit>

#include "gallium/auxiliary/blit_shaders.h"
#include "gallium/auxiliary/blitter.h"
#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

// Of red and of blue in luma, by YuvSpace.
constexpr std::pair<float, float> luma_weights[] = {{0.299F, 0.114F}, {0.2126F, 0.0722F}, {0.2627F, 0.0593F}};

// The narrow range has luma from 16 to 235 and chroma from 16 to 240, in the highest eight bits of a channel.
std::array<std::array<float, 4>, 3> matrix_for(const YuvImage& image) {
    const uint32_t bits = format_info(image.components[0].texture->desc().format).channels[0].bits;
    const float unit = static_cast<float>(1U << (bits - 8)) / static_cast<float>(low_bits(bits));
    const float black = image.full_range ? 0 : 16 * unit, grey = 128 * unit;
    const float luma = image.full_range ? 1 : 1 / (219 * unit), chroma = image.full_range ? 1 : 1 / (224 * unit);
    const auto row = [&](float u, float v) {
        return std::array{luma, u * chroma, v * chroma, -luma * black - (u + v) * chroma * grey};
    };
    const auto [red, blue] = luma_weights[static_cast<size_t>(image.space)];
    const float green = 1 - red - blue, v_in_red = 2 * (1 - red), u_in_blue = 2 * (1 - blue);
    return {row(0, v_in_red), row(-u_in_blue * blue / green, -v_in_red * red / green), row(u_in_blue, 0)};
}

}  // namespace

YuvConverter::YuvConverter(pipe::Device& device) : program_(device.create_program(make_yuv_program())) {}

void YuvConverter::convert(pipe::Context& context, const std::shared_ptr<pipe::Texture>& to,
                           const YuvImage& from) const {
    const pipe::TextureDesc& desc = to->desc();
    const auto state = std::make_unique<pipe::DrawState>();
    pipe::Bindings& bindings = state->bindings[ir::Stage::fragment];
    YuvConstants constants{.matrix = matrix_for(from)};
    for (size_t i = 0; i < from.components.size(); ++i) {
        const auto& [texture, channel, x_shift, y_shift] = from.components[i];
        bindings.textures[i] = {.texture = texture, .format = texture->desc().format, .swizzle = {channel}};
        constants.scales[i] = {1 / static_cast<float>(texture->desc().width << x_shift),
                               1 / static_cast<float>(texture->desc().height << y_shift)};
    }
    const auto words = std::bit_cast<std::array<uint32_t, sizeof constants / 4>>(constants);
    bindings.constants = words;
    state->program = program_;
    state->viewport = {.width = static_cast<float>(desc.width), .height = static_cast<float>(desc.height)};
    state->scissor = {0, 0, static_cast<int32_t>(desc.width), static_cast<int32_t>(desc.height)};
    state->counted = false;

    pipe::RenderPass pass{.framebuffer = {.colors = {{{to, desc.format}}}, .width = desc.width, .height = desc.height}};
    pass.discard = {1};
    draw_pass(context, pass, [&] { context.draw(*state, {}, {.count = 3}); });
}

}  // namespace tepui::aux
