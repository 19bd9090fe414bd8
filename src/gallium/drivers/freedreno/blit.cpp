#include "gallium/drivers/freedreno/blit.h"

#include <bit>

#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

constexpr uint32_t max_extent = 1 << 14;
constexpr uint32_t base_alignment = 64;

struct Element {
    DataFormat format;
    BlitPrecision precision;
    BlitNumber number = BlitNumber::uint;
};

Element integers_of(uint32_t size) {
    constexpr Element elements[] = {{DataFormat::uint_8, BlitPrecision::int8},
                                    {DataFormat::uint_16, BlitPrecision::int16},
                                    {DataFormat::uint_32, BlitPrecision::int32},
                                    {DataFormat::uint_32_32, BlitPrecision::int32},
                                    {DataFormat::uint_32_32_32_32, BlitPrecision::int32}};
    return elements[std::countr_zero(size)];
}

void set_up(Writer& out, const Element& element, bool solid, RbA2dPixelCntl parts = {}) {
    const RbA2dBltCntl control{
        .solid_color = solid, .color_format = element.format, .mask = 0xf, .ifmt = element.precision};
    out.emit(CpSetMarker{.mode = Marker::blit_2d});
    out.set(GrasA2dBltCntl::unpack(control.pack()), control, parts,
            SpA2dOutputInfo{.ifmt_type = element.number, .color_format = element.format, .mask = 0xf});
}

void set_source(Writer& out, DataFormat format, const Image& image, const pipe::Box& box, uint32_t layer) {
    const auto fixed = [](uint32_t texels) { return static_cast<int32_t>(texels << 8); };
    out.set(GrasA2dSrcXmin{fixed(box.x)}, GrasA2dSrcXmax{fixed(box.x + box.width - 1)}, GrasA2dSrcYmin{fixed(box.y)},
            GrasA2dSrcYmax{fixed(box.y + box.height - 1)},
            Tpl1A2dSrcTextureInfo{.color_format = format, .tile_mode = image.tile_mode, .unk20 = true, .unk22 = true},
            Tpl1A2dSrcTextureSize{image.width, image.height},
            Tpl1A2dSrcTextureBase{image.address + (box.z + layer) * image.layer_size},
            Tpl1A2dSrcTexturePitch{image.pitch});
}

void blit(Writer& out, const Chip& chip, DataFormat format, const Image& image, const pipe::Box& box, uint32_t layer) {
    out.set(GrasA2dDestTl{box.x, box.y}, GrasA2dDestBr{box.x + box.width - 1, box.y + box.height - 1},
            RbA2dDestBufferInfo{.color_format = format, .tile_mode = image.tile_mode},
            RbA2dDestBufferBase{image.address + (box.z + layer) * image.layer_size}, RbA2dDestBufferPitch{image.pitch});
    const auto retune = [&](uint32_t value) {
        out.begin<CpWaitForIdle>(0);
        if (chip.tuning.rb_in_blits != chip.tuning.rb) out.set(RbDbgEcoCntl{value});
    };
    out.event(Event::label);
    retune(chip.tuning.rb_in_blits);
    out.emit(CpBlit{BlitOp::scale});
    retune(chip.tuning.rb);
}

void fill_layers(Encoder& encoder, DataFormat format, const Image& image, const pipe::Box& box,
                 const TexelBits& color) {
    encoder.main().set_all(RbA2dClearColorDw0::reg, color);
    for (uint32_t layer = 0; layer < box.depth; ++layer) blit(encoder.main(), encoder.chip, format, image, box, layer);
}

}  // namespace

// As rows of the largest elements that the alignment allows.
void copy_bytes(Encoder& encoder, uint64_t to, uint64_t from, uint64_t size) {
    const uint32_t element_size = 1U << std::countr_zero(to | from | size | 16);
    const Element element = integers_of(element_size);
    set_up(encoder.begin_work(), element, false);
    for (uint64_t done = 0; done < size;) {
        const uint32_t count = std::min<uint64_t>((size - done) / element_size, max_extent - base_alignment);
        const auto row_at = [&](uint64_t address) {
            const uint32_t x = address % base_alignment / element_size;
            return std::pair(Image{.address = address - address % base_alignment,
                                   .pitch = align_up((x + count) * element_size, base_alignment),
                                   .width = x + count,
                                   .height = 1},
                             pipe::Box{.x = x, .width = count});
        };
        const auto [source, source_box] = row_at(from + done);
        const auto [target, target_box] = row_at(to + done);
        Writer& out = encoder.main();
        set_source(out, element.format, source, source_box, 0);
        blit(out, encoder.chip, element.format, target, target_box, 0);
        done += uint64_t{count} * element_size;
    }
}

void copy_texels(Encoder& encoder, uint32_t texel_size, const Image& to, const pipe::Box& to_box, const Image& from,
                 const pipe::Box& from_box) {
    const Element element = integers_of(texel_size);
    const pipe::Box target{to_box.x, to_box.y, to_box.z, from_box.width, from_box.height};
    set_up(encoder.begin_work(), element, false);
    for (uint32_t layer = 0; layer < from_box.depth; ++layer) {
        Writer& out = encoder.main();
        set_source(out, element.format, from, from_box, layer);
        blit(out, encoder.chip, element.format, to, target, layer);
    }
}

void fill(Encoder& encoder, const Image& image, const pipe::Box& box, uint32_t texel_size, const TexelBits& bits) {
    const Element element = integers_of(texel_size);
    set_up(encoder.main(), element, true);
    fill_layers(encoder, element.format, image, box, bits);
}

void fill_depth_or_stencil(Encoder& encoder, const Image& image, const pipe::Box& box, uint32_t bits, bool depth) {
    set_up(
        encoder.main(), {DataFormat::z24_unorm_s8_uint, BlitPrecision::unorm8, BlitNumber::real}, true,
        {.masked = true, .keep_stencil = depth, .keep_depth = !depth, .write_stencil = !depth, .write_depth = depth});
    fill_layers(encoder, DataFormat::z24_unorm_s8_uint_as_r8g8b8a8, image, box,
                {bits & 0xff, bits >> 8 & 0xff, bits >> 16 & 0xff, bits >> 24});
}

}  // namespace tepui::freedreno
