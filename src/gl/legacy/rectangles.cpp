// glBitmap, glDrawPixels and glCopyPixels, and the polygon stipple, which is a bitmap too.
#include "gl/legacy/rectangles.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/render_mode.h"
#include "gl/legacy/shading.h"
#include "gl/pixel/transfer.h"

namespace tepui::gl {
namespace legacy {
namespace {

constexpr Extent stipple_size{32, 32, 1};

// Along one axis: the texels that show, and the pixels whose centres they cover.
struct Span {
    int32_t first_texel = 0, texels = 0;
    double first_pixel = 0, end_pixel = 0;
};

std::optional<Span> find_span(double origin, double zoom, int32_t size, uint32_t bound) {
    const auto pixel_at = [&](double edge) { return std::clamp<double>(std::ceil(edge - 0.5), 0, bound); };
    const auto texel_at = [&](double center) {
        return static_cast<int32_t>(std::clamp<double>((center - origin) / zoom, 0, size - 1));
    };
    const double far = origin + zoom * size, first = pixel_at(std::min(origin, far)),
                 end = pixel_at(std::max(origin, far));
    if (!std::isfinite(far) || first >= end) return std::nullopt;
    const auto [least, greatest] = std::minmax({texel_at(first + 0.5), texel_at(end - 0.5)});
    return Span{least, greatest - least + 1, first, end};
}

// Shaders find depth in red and stencil in green, as floats.
void read_depth_stencil(const PixelSource& source, const Region& part, Format format, const pipe::Pixels& to) {
    const FormatInfo& info = format_info(format);
    const size_t width = part.size[0], stride = width * info.bytes;
    std::vector<std::byte> texels(stride * part.size[1]);
    source.read(part, info, {texels.data(), static_cast<ptrdiff_t>(stride)});
    std::vector<double> depths(width);
    std::vector<uint32_t> stencils(width);
    for (int32_t y = 0; y < part.size[1]; ++y) {
        unpack_depths(info, &texels[y * stride], depths);
        unpack_stencils(info, &texels[y * stride], stencils);
        auto* row = reinterpret_cast<std::array<float, 2>*>(row_of(to, y));
        for (size_t x = 0; x < width; ++x)
            row[x] = {saturated({static_cast<float>(depths[x])})[0], static_cast<float>(stencils[x])};
    }
}

pipe::TextureView make_texture(Context& context, Format format, const Region& part, const PixelSource& source) {
    const FormatInfo& info = format_info(format);
    const Format stored = info.is_color() ? format : info.depth ? Format::rg32_float : Format::r8_unorm;
    const pipe::Box box{.width = static_cast<uint32_t>(part.size[0]), .height = static_cast<uint32_t>(part.size[1])};
    const Image image{
        .size = part.size,
        .stored = stored,
        .storage = context.device->create_texture({.format = stored, .width = box.width, .height = box.height})};
    const MappedImage mapped(context, image, image.whole(), pipe::Access::write | pipe::Access::discard_all);
    if (info.depth) {
        read_depth_stencil(source, part, format, mapped.pixels());
    } else {
        source.read(part, info, mapped.pixels());
    }
    return {.texture = image.storage, .format = stored};
}

// Its other attributes are those of the raster position.
Vertices make_corners(const RasterPosition& raster, const std::array<Span, 2>& spans, const DrawTarget& target) {
    Vertices vertices{.count = 4};
    for (uint32_t i = 0; i < 4; ++i) {
        const double x = i % 2 ? spans[0].end_pixel : spans[0].first_pixel,
                     y = i / 2 ? spans[1].end_pixel : spans[1].first_pixel;
        vertices.values.push_back(std::bit_cast<pipe::Color>(Vec4{static_cast<float>(2 * x / target.width - 1),
                                                                  static_cast<float>(2 * y / target.height - 1),
                                                                  2 * raster.window[2] - 1, 1}));
    }
    const auto add = [&](uint32_t slot, const Vec4& value) {
        vertices.add_slot(slot, std::bit_cast<pipe::Color>(value));
    };
    add(attribute::color, raster.color);
    add(attribute::secondary_color, raster.secondary_color);
    add(attribute::fog_coord, {raster.distance});
    for (uint32_t unit = 0; unit < unit_count; ++unit) add(attribute::tex_coord + unit, raster.tex_coords[unit]);
    return vertices;
}

class ClientSource final : public PixelSource {
public:
    ClientSource(Context& context, const ClientImage& image, const TexelFilter* filter)
        : context_(context), image_(image), filter_(filter) {}

    void read(const Region& part, const FormatInfo& format, const pipe::Pixels& to) const override {
        unpack_pixels(context_, image_, part, format, to, filter_);
    }

private:
    Context& context_;
    const ClientImage& image_;
    const TexelFilter* filter_;
};

class FramebufferSource final : public PixelSource {
public:
    FramebufferSource(Context& context, std::vector<Image> images, const Offset& origin)
        : context_(context), images_(std::move(images)), origin_(origin) {}

    // With two images, the first gives depth and the second stencil.
    void read(const Region& part, const FormatInfo& format, const pipe::Pixels& to) const override {
        for (const Image& image : images_) {
            FormatInfo wanted = format;
            if (images_.size() == 2) (&image == images_.data() ? wanted.stencil : wanted.depth) = {};
            const Region region{{origin_[0] + part.offset[0], origin_[1] + part.offset[1], 0}, part.size};
            const MappedImage mapped(context_, image, region, pipe::Access::read);
            const RowConverter convert(wanted, image.texel_info(), image.format->sampling_swizzle(),
                                       context_.pixels->transfer);
            for (int32_t y = 0; y < part.size[1]; ++y) convert(row_of(to, y), row_of(mapped.pixels(), y), part.size[0]);
        }
    }

private:
    Context& context_;
    std::vector<Image> images_;
    Offset origin_;
};

Result<ClientImage> bitmap_image(Context& context, Direction direction, const Extent& size, const void* bits) {
    return client_image(context, direction, TRY(client_format(context, GL_STENCIL_INDEX, GL_BITMAP)), size, 2, bits);
}

Purpose purpose_of(bool depth, bool stencil) {
    if (stencil) return depth ? Purpose::depths_and_stencils : Purpose::stencils;
    return depth ? Purpose::depths : Purpose::colors;
}

Format format_for(const Context& context, Purpose purpose, const FormatInfo& source) {
    if (purpose != Purpose::colors) return Format::d32_float_s8x24_uint;
    const bool fits_bytes = !context.pixels->transfer && source.is_color() && source.kind() == ChannelKind::unorm &&
                            std::ranges::all_of(source.channels, [](const Channel& channel) {
                                return channel.bits % 8 == 0 && channel.bits <= 8;
                            });
    return fits_bytes ? Format::rgba8_unorm : Format::rgba32_float;
}

// The checks that all three commands share. It says whether there is anything to draw.
Result<bool> begin_rectangle(Profile& profile, Purpose purpose, GLenum token) {
    const pipe::Framebuffer& target = TRY(complete_draw_framebuffer(profile.context)).target;
    if (purpose >= Purpose::stencils && !target.stencil.texture) return invalid_operation("there is no stencil buffer");
    if ((purpose == Purpose::depths || purpose == Purpose::depths_and_stencils) && !target.depth.texture)
        return invalid_operation("there is no depth buffer");
    if (!profile.state.raster.valid) return false;
    if (!is_intercepting_primitives(profile)) return true;
    report_pixels(profile, token);
    return false;
}

Placement at_raster_position(const State& state) {
    return {{state.raster.window[0], state.raster.window[1]}, state.pixel_mode.zoom};
}

}  // namespace

Status draw_image(Profile& profile, Purpose purpose, Format format, const Extent& size, const Placement& placement,
                  const PixelSource& source) {
    Context& context = profile.context;
    const DrawTarget target = TRY(check_draw_target(context));
    const auto& [origin, zoom] = placement;
    const auto x = find_span(origin[0], zoom[0], size[0], target.width),
               y = find_span(origin[1], zoom[1], size[1], target.height);
    if (!x || !y) return {};
    if (static_cast<uint32_t>(std::max(x->texels, y->texels)) > context.limits.texture_2d_size)
        return out_of_memory("{} by {} pixels would show", x->texels, y->texels);

    const Region part{{x->first_texel, y->first_texel, 0}, {x->texels, y->texels, 1}};
    const SpecialDraw special{
        .purpose = purpose,
        .image = make_texture(context, format, part, source),
        .image_mapping = {origin[0] + zoom[0] * static_cast<float>(x->first_texel),
                          origin[1] + zoom[1] * static_cast<float>(y->first_texel), 1 / zoom[0], 1 / zoom[1]}};
    const Vertices corners = make_corners(profile.state.raster, {*x, *y}, target);
    const VertexSource vertices(profile, corners);
    return profile.shaders->draw_special(special, GL_TRIANGLE_STRIP, make_call(GL_TRIANGLE_STRIP, 4));
}

}  // namespace legacy

namespace api {

using namespace legacy;

Status bitmap(Context& context, GLsizei width, GLsizei height, GLfloat x_origin, GLfloat y_origin, GLfloat x_move,
              GLfloat y_move, const GLubyte* bits) {
    // A position that should be whole often falls just short of it, after its way through the matrices.
    constexpr float slack = 1.0F / 8192;
    Profile& profile = profile_of(context);
    RasterPosition& raster = profile.state.raster;
    TRY(check_not_negative("the size", std::min(width, height)));
    const Extent size{width, height, 1};
    const ClientImage image = TRY(bitmap_image(context, Direction::unpack, size, bits));
    if (TRY(begin_rectangle(profile, Purpose::bitmap, GL_BITMAP_TOKEN)) && !image.memory.is_null()) {
        const Placement placement{
            {std::floor(raster.window[0] - x_origin + slack), std::floor(raster.window[1] - y_origin + slack)}};
        TRY(draw_image(profile, Purpose::bitmap, Format::s8_uint, size, placement,
                       ClientSource(context, image, nullptr)));
    }
    if (!raster.valid) return {};
    raster.window[0] += x_move;
    raster.window[1] += y_move;
    return {};
}

Status draw_pixels(Context& context, GLsizei width, GLsizei height, GLenum format, GLenum type, const void* pixels) {
    Profile& profile = profile_of(context);
    TRY(check_not_negative("the size", std::min(width, height)));
    // This error comes before that of a type that does not suit the format.
    if (const Result<ClientFormat> any = client_format(context, format, GL_INT);
        any && any->is_color() && any->info.is_integer())
        return invalid_operation("integers cannot be drawn");
    const ClientFormat client = TRY(client_format(context, format, type));
    const Extent size{width, height, 1};
    const ClientImage image = TRY(client_image(context, Direction::unpack, client, size, 2, pixels));
    const Purpose purpose =
        client.is_color() ? Purpose::colors : purpose_of(!!client.info.depth, !!client.info.stencil);
    if (!TRY(begin_rectangle(profile, purpose, GL_DRAW_PIXEL_TOKEN)) || image.memory.is_null()) return {};
    return draw_image(profile, purpose, format_for(context, purpose, client.info), size,
                      at_raster_position(profile.state), ClientSource(context, image, context.pixels->transfer));
}

Status copy_pixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum type) {
    Profile& profile = profile_of(context);
    TRY(check_not_negative("the size", std::min(width, height)));
    TRY(one_of("kind of pixels", type, {GL_COLOR, GL_DEPTH, GL_STENCIL, GL_DEPTH_STENCIL}));
    const bool depth = type == GL_DEPTH || type == GL_DEPTH_STENCIL,
               stencil = type == GL_STENCIL || type == GL_DEPTH_STENCIL;
    std::vector<Image> images;
    if (type != GL_STENCIL) images.push_back(TRY(readable_image(context, depth ? Aspect::depth : Aspect::color)));
    if (stencil) images.push_back(TRY(readable_image(context, Aspect::stencil)));
    const FormatInfo& source = images[0].texel_info();
    if (source.is_color() && source.is_integer()) return invalid_operation("integers cannot be drawn");
    const Purpose purpose = purpose_of(depth, stencil);
    if (!TRY(begin_rectangle(profile, purpose, GL_COPY_PIXEL_TOKEN))) return {};

    std::optional<Clipped> clipped =
        clip({{x, y, 0}, {width, height, 1}}, {std::min(images.front().size[0], images.back().size[0]),
                                               std::min(images.front().size[1], images.back().size[1]), 1});
    if (!clipped) return {};
    Placement placement = at_raster_position(profile.state);
    for (size_t i = 0; i < 2; ++i) placement.origin[i] += placement.zoom[i] * static_cast<float>(clipped->skipped[i]);
    return draw_image(profile, purpose, format_for(context, purpose, source), clipped->inside.size, placement,
                      FramebufferSource(context, std::move(images), clipped->inside.offset));
}

Status polygon_stipple(Context& context, const GLubyte* bits) {
    const ClientImage image = TRY(bitmap_image(context, Direction::unpack, stipple_size, bits));
    if (image.memory.is_null()) return {};
    std::array<std::byte, size_t{32} * 32> pixels{};
    unpack_pixels(context, image, {{}, stipple_size}, format_info(Format::s8_uint), {pixels.data(), 32}, nullptr);
    PolygonStipple& rows = profile_of(context).change().polygon_stipple;
    for (size_t i = 0; i < pixels.size(); ++i) rows[i / 32] = rows[i / 32] << 1 | std::to_integer<uint32_t>(pixels[i]);
    return {};
}

Status get_polygon_stipple(Context& context, GLubyte* bits) {
    const ClientImage image = TRY(bitmap_image(context, Direction::pack, stipple_size, bits));
    if (image.memory.is_null()) return {};
    const PolygonStipple& rows = profile_of(context).state.polygon_stipple;
    std::array<std::byte, size_t{32} * 32> pixels{};
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::byte>(rows[i / 32] >> (31 - i % 32) & 1);
    pack_pixels(context, image, {{}, stipple_size}, format_info(Format::s8_uint), identity_swizzle, {pixels.data(), 32},
                nullptr);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
