#include "gallium/drivers/radeonsi/targets.h"

#include <bit>

#include "gallium/drivers/radeonsi/device.h"
#include "gallium/drivers/radeonsi/surface.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;

template <class Low, class High>
void set_address(Stream& stream, uint64_t address, uint32_t index = 0) {
    stream.set(Low{address}, index);
    stream.set(High{static_cast<uint8_t>(address >> 40)}, index);
}

void emit_color(Stream& stream, drm::Batch& batch, uint32_t index, const pipe::Attachment& attachment,
                uint32_t layers) {
    const Texture& texture = own(*attachment.texture);
    const pipe::TextureDesc& desc = texture.desc();
    const uint64_t address = batch.use(texture.memory, drm::Use::write) + texture.surface.main.offset;
    const uint32_t samples_log2 = std::countr_zero(desc.samples);
    const SwizzleMode mode = texture.surface.main.mode;
    set_address<CbColorBase, CbColorBaseExt>(stream, address, index);
    stream.set(CbColorAttrib2{desc.height - 1, desc.width - 1, desc.levels - 1U}, index);
    stream.set(CbColorView{attachment.first_layer, attachment.first_layer + layers - 1, attachment.level}, index);
    stream.set(color_info(attachment.format), index);
    stream.set(CbColorAttrib{.mip0_depth = desc.depth - 1,
                             .num_samples = samples_log2,
                             .num_fragments = samples_log2,
                             .force_dst_alpha_1 = !format_info(attachment.format).channels[3],
                             .color_sw_mode = mode,
                             .fmask_sw_mode = static_cast<uint32_t>(mode),
                             .resource_type = desc.dimension == ir::Dimension::d3 ? ResourceType::texture_3d
                                                                                  : ResourceType::texture_2d,
                             .rb_aligned = true,
                             .pipe_aligned = true},
               index);
    // A target without FMASK names itself as one.
    set_address<CbColorFmask, CbColorFmaskBaseExt>(stream, address, index);
    stream.set(CbMrtEpitch{texture.surface.main.epitch}, index);
}

// The planes share a size and a view, which drm::Context has seen to. One that is missing borrows the other's memory.
void emit_depth_stencil(Stream& stream, drm::Batch& batch, const pipe::Framebuffer& framebuffer,
                        const Targets& targets) {
    const pipe::Attachment& view = framebuffer.depth.texture ? framebuffer.depth : framebuffer.stencil;
    if (!view.texture) {
        stream.set(DbZInfo{});
        stream.set(DbStencilInfo{});
        return;
    }
    const Texture& depth = own(*view.texture);
    const Texture& stencil = targets.stencil ? own(*framebuffer.stencil.texture) : depth;
    const uint64_t depth_address = batch.use(depth.memory, drm::Use::write);
    const uint64_t stencil_address = batch.use(stencil.memory, drm::Use::write) + stencil.surface.stencil.offset;
    const pipe::TextureDesc& desc = depth.desc();
    stream.set(DbDepthView{
        .slice_start = view.first_layer, .slice_max = view.first_layer + framebuffer.layers - 1, .mipid = view.level});
    stream.set(DbDepthSize{desc.width - 1, desc.height - 1});
    stream.set(DbZInfo{.format = targets.depth,
                       .num_samples = targets.samples_log2,
                       .sw_mode = depth.surface.main.mode,
                       .maxmip = desc.levels - 1U});
    stream.set(DbStencilInfo{.format = targets.stencil, .sw_mode = stencil.surface.stencil.mode});
    set_address<DbZReadBase, DbZReadBaseHi>(stream, depth_address);
    set_address<DbStencilReadBase, DbStencilReadBaseHi>(stream, stencil_address);
    set_address<DbZWriteBase, DbZWriteBaseHi>(stream, depth_address);
    set_address<DbStencilWriteBase, DbStencilWriteBaseHi>(stream, stencil_address);
    stream.set(DbZInfo2{depth.surface.main.epitch});
    stream.set(DbStencilInfo2{stencil.surface.stencil.epitch});
}

// Each pixel of a quad has four registers, of four samples each.
void emit_sample_locations(Stream& stream, bool multisampled) {
    constexpr const auto& at = sample_locations;
    constexpr PaScAaSampleLocs locations{at[0][0], at[0][1], at[1][0], at[1][1],
                                         at[2][0], at[2][1], at[3][0], at[3][1]};
    for (uint32_t i = 0; i < PaScCentroidPriority::reg_count; ++i)
        stream.set(PaScCentroidPriority{multisampled ? 0x32103210U : 0}, i);
    for (uint32_t pixel = 0; pixel < 4; ++pixel) stream.set(multisampled ? locations : PaScAaSampleLocs{}, 4 * pixel);
}

}  // namespace

Targets::Targets(const pipe::Framebuffer& framebuffer)
    : stencil(framebuffer.stencil.texture != nullptr),
      layered(framebuffer.layers > 1),
      samples_log2(std::countr_zero(framebuffer.samples)) {
    for (uint32_t i = 0; i < formats.size(); ++i) {
        const pipe::Attachment& color = framebuffer.colors[i];
        if (!color.texture) continue;
        const FormatInfo& info = format_info(formats[i] = color.format);
        colors |= 1 << i;
        integers |= info.is_integer() << i;
        logical |= (!info.srgb && info.kind() != ChannelKind::floating) << i;
        linear |= own(*color.texture).surface.main.mode == SwizzleMode::linear;
    }
    if (framebuffer.depth.texture) {
        const uint32_t bits = format_info(framebuffer.depth.format).depth.bits;
        depth = bits == 16 ? DepthFormat::z16 : bits == 24 ? DepthFormat::z24 : DepthFormat::z32_float;
    }
}

void emit_framebuffer(Stream& stream, drm::Batch& batch, const pipe::Framebuffer& framebuffer, const Targets& targets) {
    for (uint32_t i = 0; i < framebuffer.colors.size(); ++i) {
        if (framebuffer.colors[i].texture) {
            emit_color(stream, batch, i, framebuffer.colors[i], framebuffer.layers);
        } else {
            stream.set(CbColorInfo{}, i);
        }
    }
    emit_depth_stencil(stream, batch, framebuffer, targets);
    emit_sample_locations(stream, targets.samples_log2 != 0);
    stream.set(PaScWindowScissorBr{framebuffer.width, framebuffer.height});
}

}  // namespace tepui::radeonsi
