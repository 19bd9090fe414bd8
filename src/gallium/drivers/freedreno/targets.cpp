#include "gallium/drivers/freedreno/targets.h"

#include <algorithm>

#include "format/pack.h"

namespace tepui::freedreno {
namespace {

using pipe::Aspects;

DepthFormat depth_format(Format format) {
    const Channel depth = format_info(format).depth;
    return depth.bits == 16   ? DepthFormat::unorm16
           : depth.bits == 24 ? DepthFormat::unorm24_stencil8
                              : DepthFormat::float32;
}

void emit_color(Writer& out, const Plane& plane) {
    const HardwareFormat& format = hardware_format(plane.format);
    const ChannelKind kind = format_info(plane.format).kind();
    const Image& image = plane.image;
    out.set_at(std::countr_zero(plane.aspects), RbMrtBufInfo{format.target, image.tile_mode, format.swap},
               RbMrtPitch{image.pitch}, RbMrtArrayPitch{image.layer_size}, RbMrtBase{image.address},
               RbMrtBaseGmem{plane.gmem_offset},
               SpPsMrtReg{format.target, kind == ChannelKind::sint, kind == ChannelKind::uint});
}

// An empty plane is none.
void emit_depth(Writer& out, const Plane& plane) {
    const DepthFormat format = plane.memory ? depth_format(plane.format) : DepthFormat::none;
    const Image& image = plane.image;
    out.set(GrasSuDepthBufferInfo{format}, RbDepthBufferInfo{format}, RbDepthBufferPitch{image.pitch},
            RbDepthBufferArrayPitch{image.layer_size}, RbDepthBufferBase{image.address},
            RbDepthGmemBase{plane.gmem_offset}, RbStencilBufferInfo{});
}

void emit_stencil(Writer& out, const Plane& plane) {
    const Image& image = plane.image;
    out.set(RbStencilBufferInfo{.separate_stencil = true}, RbStencilBufferPitch{image.pitch},
            RbStencilBufferArrayPitch{static_cast<uint32_t>(image.layer_size)}, RbStencilBufferBase{image.address},
            RbStencilGmemBase{plane.gmem_offset});
}

}  // namespace

TexelBits Plane::clear_bits(const pipe::ClearValues& values, bool in_gmem) const {
    TexelBits bits{};
    auto* const texel = reinterpret_cast<std::byte*>(bits.data());
    if (!is_color()) {
        pack_depth_stencil(format_info(format), values.depth, values.stencil, texel);
        return bits;
    }
    Rgba color = values.colors[std::countr_zero(aspects)];
    const Swap swap = in_gmem ? hardware_format(format).swap : Swap::wzyx;
    if (swap == Swap::wxyz) std::swap(color[0], color[2]);
    if (swap == Swap::xyzw) std::ranges::reverse(color);
    pack_color(format_info(format), color, texel);
    return bits;
}

Targets::Targets(const pipe::Framebuffer& framebuffer)
    : width(framebuffer.width), height(framebuffer.height), layers(framebuffer.layers), samples(framebuffer.samples) {
    const auto add = [&](const pipe::Attachment& attachment, Format format, uint32_t aspects) {
        const Texture& texture = own(*attachment.texture);
        const Image image = texture.image(attachment.level, attachment.first_layer, aspects == Aspects::stencil);
        storage[plane_count++] = {texture.memory, image, format, aspects};
    };
    for (uint32_t i = 0; i < framebuffer.colors.size(); ++i) {
        const pipe::Attachment& color = framebuffer.colors[i];
        if (!color.texture) continue;
        add(color, color_formats[i] = color.format, 1U << i);
        attached |= 1U << i;
    }

    // If both are there, they are the same image.
    if (framebuffer.depth.texture) attached |= Aspects::depth;
    if (framebuffer.stencil.texture) attached |= Aspects::stencil;
    const pipe::Attachment& either = framebuffer.depth.texture ? framebuffer.depth : framebuffer.stencil;
    if (!either.texture) return;
    const Format format = either.texture->desc().format;
    if (has_separate_stencil(format)) {
        add(either, Format::d32_float, Aspects::depth);
        add(either, Format::s8_uint, Aspects::stencil);
    } else {
        add(either, format, Aspects::depth | (format_info(format).stencil ? +Aspects::stencil : 0));
    }
}

void emit_targets(Writer& out, const Targets& targets) {
    if (!(targets.attached & (Aspects::depth | Aspects::stencil))) emit_depth(out, {});
    uint32_t srgb = 0;
    for (const Plane& plane : targets.planes()) {
        (plane.is_color() ? emit_color : plane.aspects & Aspects::depth ? emit_depth : emit_stencil)(out, plane);
        if (format_info(plane.format).srgb) srgb |= plane.aspects;
    }
    const Samples samples = sample_code(targets.samples);
    out.set(GrasClArraySize{targets.layers - 1}, GrasScRasMsaaCntl{samples}, RbRasMsaaCntl{samples}, RbSrgbCntl{srgb},
            RbResolveGmemBufferInfo{samples}, SpSrgbCntl{srgb}, Tpl1RasMsaaCntl{samples});
}

void emit_window(Writer& out, uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    out.set(GrasScWindowScissorTl{x, y}, GrasScWindowScissorBr{x + width - 1, y + height - 1}, RbWindowOffset{x, y},
            RbResolveWindowOffset{x, y}, Tpl1WindowOffset{x, y}, SpWindowOffset{x, y});
}

void emit_render_mode(Writer& out, RenderMode mode, uint32_t bin_width, uint32_t bin_height) {
    const RbCntl control{.binw = bin_width,
                         .binh = bin_height,
                         .render_mode = mode,
                         .buffers_location = bin_width ? BuffersLocation::gmem : BuffersLocation::sysmem};
    out.set(GrasScBinCntl::unpack(control.pack()), control, RbResolveCntl3{bin_width, bin_height}, VfdRenderMode{mode});
    // The firmware keeps track of this register.
    constexpr uint32_t track_render_control = 2;
    const RbRenderCntl render{.ccusinglecachelinesize = 2, .fs_disable = mode == RenderMode::binning};
    out.emit(CpRegWrite{track_render_control, RbRenderCntl::reg, render.pack()});
}

}  // namespace tepui::freedreno
