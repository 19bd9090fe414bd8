// Images from dma-bufs, and dma-bufs from images.
#include <algorithm>
#include <bit>
#include <map>

#include "egl/context.h"
#include "egl/entry_point.h"
#include "egl/image.h"
#include "gallium/auxiliary/yuv.h"
#include "pipe/sharing.h"
#include "util/arithmetic.h"
#include "wsi/fourcc.h"

namespace tepui::egl {
namespace {

using pipe::Modifier;

Outcome<pipe::Sharing&> sharing_of(const Screen& screen) {
    if (pipe::Sharing* sharing = screen.device->sharing()) return *sharing;
    return error(EGL_BAD_PARAMETER, "the {} driver has no dma-bufs", screen.driver.name);
}

template <class T>
Outcome<T> translate(pipe::Shared<T> result) {
    constexpr EGLint codes[] = {EGL_BAD_MATCH, EGL_BAD_ACCESS, EGL_BAD_ACCESS, EGL_BAD_ALLOC};  // by ShareError
    if (!result) return Error{codes[static_cast<size_t>(result.error().kind)], std::move(result.error().message)};
    return result.take();
}

struct PlaneNames {
    EGLint file, offset, pitch, modifier_low, modifier_high;
};

#define PLANE(n)                                                                                            \
    PlaneNames {                                                                                            \
        EGL_DMA_BUF_PLANE##n##_FD_EXT, EGL_DMA_BUF_PLANE##n##_OFFSET_EXT, EGL_DMA_BUF_PLANE##n##_PITCH_EXT, \
            EGL_DMA_BUF_PLANE##n##_MODIFIER_LO_EXT, EGL_DMA_BUF_PLANE##n##_MODIFIER_HI_EXT                  \
    }
constexpr PlaneNames plane_names[] = {PLANE(0), PLANE(1), PLANE(2), PLANE(3)};
#undef PLANE

// The attributes of an import.
class Request {
public:
    struct Plane {
        int file;
        pipe::BufferLayout layout;
    };

    Status set(const Attribute& attribute) {
        switch (attribute.name) {
        case EGL_IMAGE_PRESERVED: TRY(attribute.one_of({EGL_FALSE, EGL_TRUE}, EGL_BAD_PARAMETER)); break;
        case EGL_YUV_COLOR_SPACE_HINT_EXT:
            TRY(attribute.one_of({EGL_ITU_REC601_EXT, EGL_ITU_REC709_EXT, EGL_ITU_REC2020_EXT}));
            encoding.space = static_cast<aux::YuvSpace>(attribute.value - EGL_ITU_REC601_EXT);
            break;
        case EGL_SAMPLE_RANGE_HINT_EXT:
            encoding.full_range =
                TRY(attribute.one_of({EGL_YUV_FULL_RANGE_EXT, EGL_YUV_NARROW_RANGE_EXT})) == EGL_YUV_FULL_RANGE_EXT;
            break;
        case EGL_YUV_CHROMA_HORIZONTAL_SITING_HINT_EXT:
        case EGL_YUV_CHROMA_VERTICAL_SITING_HINT_EXT:
            TRY(attribute.one_of({EGL_YUV_CHROMA_SITING_0_EXT, EGL_YUV_CHROMA_SITING_0_5_EXT}));
            break;
        case EGL_WIDTH:
        case EGL_HEIGHT:
        case EGL_LINUX_DRM_FOURCC_EXT: break;
        default: TRY(note_plane(attribute));
        }
        values_[attribute.name] = attribute.value;
        return {};
    }

    Outcome<EGLAttrib> value(EGLint name) const {
        const auto found = values_.find(name);
        if (found == values_.end()) return error(EGL_BAD_PARAMETER, "attribute {:#x} is missing", name);
        return found->second;
    }

    Outcome<uint32_t> number(EGLint name, EGLint least, EGLint code = EGL_BAD_PARAMETER) const {
        const Attribute attribute{name, TRY(value(name))};
        if (attribute.value < least || attribute.value > INT32_MAX) return attribute.bad_value(code);
        return attribute.value;
    }

    Outcome<std::vector<Plane>> planes(size_t count) const {
        if (named_planes_ > count) return error(EGL_BAD_ATTRIBUTE, "the format has no plane {}", named_planes_ - 1);
        std::vector<Plane> all;
        for (const PlaneNames& names : std::span(plane_names, count)) {
            Plane& plane = all.emplace_back();
            plane.file = static_cast<int>(TRY(number(names.file, 0)));
            plane.layout.offset = TRY(number(names.offset, 0, EGL_BAD_ACCESS));
            plane.layout.stride = TRY(number(names.pitch, 1, EGL_BAD_ACCESS));
            plane.layout.modifier = TRY(modifier(names));
            if (plane.layout.modifier != all[0].layout.modifier)
                return error(EGL_BAD_PARAMETER, "the planes' modifiers differ");
        }
        return all;
    }

    aux::YuvImage encoding;  // without components

private:
    Status note_plane(const Attribute& attribute) {
        for (size_t i = 0; i < std::size(plane_names); ++i) {
            if (!std::ranges::count(std::bit_cast<std::array<EGLint, 5>>(plane_names[i]), attribute.name)) continue;
            named_planes_ = std::max(named_planes_, i + 1);
            return {};
        }
        return Error{EGL_BAD_PARAMETER, attribute.unknown().message};
    }

    Outcome<Modifier> modifier(const PlaneNames& names) const {
        if (!values_.contains(names.modifier_low) && !values_.contains(names.modifier_high)) return Modifier::implicit;
        const uint32_t low = TRY(value(names.modifier_low)), high = TRY(value(names.modifier_high));
        return Modifier{uint64_t{high} << 32 | low};
    }

    std::map<EGLAttrib, EGLAttrib> values_;
    size_t named_planes_ = 0;
};

// Those of video are the ones that all its components have. A plane that is read as two formats can only be linear.
std::vector<Modifier> modifiers_of(const pipe::Sharing& sharing, uint32_t fourcc) {
    const wsi::YuvFourcc* const video = wsi::find_yuv(fourcc);
    if (!video) return sharing.modifiers(wsi::format_of(fourcc));
    const wsi::YuvFourcc::Component &luma = video->components[0], &u = video->components[1];
    std::vector<Modifier> common = sharing.modifiers(luma.format);
    const std::vector<Modifier> of_chroma =
        luma.plane == u.plane && luma.format != u.format ? std::vector{Modifier::linear} : sharing.modifiers(u.format);
    std::erase_if(common, [&](Modifier each) { return !std::ranges::count(of_chroma, each); });
    return common;
}

struct VideoFrame final : gl::ImageOriginal {
    void update_copy(pipe::Context& context) const override { converter->convert(context, rgb, yuv); }

    const wsi::YuvFourcc* layout = nullptr;
    aux::YuvImage yuv;
    std::shared_ptr<pipe::Texture> rgb;
    std::shared_ptr<const aux::YuvConverter> converter;
};

Outcome<gl::SharedImage> import_video(Screen& screen, const Request& request, const wsi::YuvFourcc& layout,
                                      uint32_t width, uint32_t height) {
    const std::vector<Request::Plane> planes = TRY(request.planes(layout.planes()));
    pipe::Sharing& sharing = *screen.device->sharing();
    const std::vector<Modifier> allowed = modifiers_of(sharing, layout.code);
    const auto frame = std::make_shared<VideoFrame>();
    frame->layout = &layout;
    frame->yuv = request.encoding;
    for (size_t i = 0; i < layout.components.size(); ++i) {
        const auto [plane, format, channel] = layout.components[i];
        const uint8_t x_shift = i ? layout.x_shift : 0, y_shift = i ? layout.y_shift : 0;
        const pipe::TextureDesc desc{
            .format = format, .width = divide_up(width, 1U << x_shift), .height = divide_up(height, 1U << y_shift)};
        auto texture = TRY(translate(sharing.import_texture(desc, planes[plane].file, planes[plane].layout)));
        // The request may have left the modifier to the kernel.
        const Modifier found = TRY(translate(sharing.export_texture(*texture))).layout.modifier;
        if (!std::ranges::count(allowed, found))
            return error(EGL_BAD_MATCH, "format {:#x} has no modifier {:#x}", layout.code,
                         static_cast<uint64_t>(found));
        frame->yuv.components[i] = {std::move(texture), channel, x_shift, y_shift};
    }
    frame->yuv.components[3] = {frame->yuv.components[0].texture, layout.alpha};
    const bool is_deep = format_info(layout.components[0].format).channels[0].bits > 8;
    frame->rgb = screen.device->create_texture(
        {.format = is_deep ? Format::rgba16_float : Format::rgba8_unorm, .width = width, .height = height});
    frame->converter = screen.yuv_converter();
    return gl::SharedImage{.texture = frame->rgb, .original = frame};
}

// Without room, only the count is handed over.
template <class To, class From>
Status store_some(const std::vector<From>& all, EGLint room, To* destination, EGLint* count) {
    if (room < 0 || (room > 0 && !destination)) return error(EGL_BAD_PARAMETER, "there is no room for {} values", room);
    const auto length = static_cast<EGLint>(all.size());
    TRY(store(count, room ? std::min(room, length) : length));
    for (EGLint i = 0; i < std::min(room, length); ++i) destination[i] = static_cast<To>(all[i]);
    return {};
}

Status query_formats(EGLDisplay display, EGLint room, EGLint* formats, EGLint* count) {
    const auto screen = TRY(find_screen(display));
    const pipe::Sharing& sharing = TRY(sharing_of(*screen));
    std::vector<uint32_t> codes;
    for (const wsi::Fourcc& each : wsi::fourccs()) codes.push_back(each.code);
    for (const wsi::YuvFourcc& each : wsi::yuv_fourccs()) codes.push_back(each.code);
    std::erase_if(codes, [&](uint32_t fourcc) { return modifiers_of(sharing, fourcc).empty(); });
    return store_some(codes, room, formats, count);
}

Status query_modifiers(EGLDisplay display, EGLint fourcc, EGLint room, EGLuint64KHR* modifiers,
                       EGLBoolean* external_only, EGLint* count) {
    const auto screen = TRY(find_screen(display));
    const std::vector<Modifier> all = modifiers_of(TRY(sharing_of(*screen)), fourcc);
    if (all.empty()) return error(EGL_BAD_PARAMETER, "format {:#x} is not supported", fourcc);
    TRY(store_some(all, room, modifiers, count));
    if (external_only) std::fill_n(external_only, std::min(room, *count), wsi::find_yuv(fourcc) != nullptr);
    return {};
}

struct Export {
    uint32_t fourcc = 0;
    std::vector<pipe::DmaBuf> planes;
};

Outcome<Export> export_image(EGLDisplay display, EGLImage handle) {
    const auto screen = TRY(find_screen(display));
    pipe::Sharing& sharing = TRY(sharing_of(*screen));
    const gl::SharedImage image = TRY(screen->find<Image>(handle))->shared;
    std::vector<pipe::Texture*> planes{image.texture.get()};
    std::optional<uint32_t> fourcc = wsi::fourcc_of(image.texture->desc().format);
    if (const auto* video = static_cast<const VideoFrame*>(image.original.get())) {
        fourcc = video->layout->code;
        planes.resize(video->layout->planes());
        for (size_t i = 0; i < video->layout->components.size(); ++i)
            planes[video->layout->components[i].plane] = video->yuv.components[i].texture.get();
    }
    if (!fourcc) return error(EGL_BAD_MATCH, "no dma-buf has the format {}", format_name(image.texture->desc().format));

    if (current_context()) gl::flush(*current_context()->gl);
    Export exported{*fourcc};
    for (pipe::Texture* plane : planes) exported.planes.push_back(TRY(translate(sharing.export_texture(*plane))));
    return exported;
}

Status query_export(EGLDisplay display, EGLImage image, int* fourcc, int* planes, EGLuint64KHR* modifiers) {
    const Export exported = TRY(export_image(display, image));
    if (fourcc) *fourcc = static_cast<int>(exported.fourcc);
    if (planes) *planes = static_cast<int>(exported.planes.size());
    for (const pipe::DmaBuf& plane : exported.planes)
        if (modifiers) *modifiers++ = static_cast<uint64_t>(plane.layout.modifier);
    return {};
}

Status export_dma_buf(EGLDisplay display, EGLImage image, int* files, EGLint* strides, EGLint* offsets) {
    for (Export exported = TRY(export_image(display, image)); pipe::DmaBuf & plane : exported.planes) {
        // Closing the plane's own descriptor makes room for the next copy.
        if (files) *files++ = TRY(duplicate(Descriptor(std::move(plane.file)).get()));
        if (strides) *strides++ = static_cast<EGLint>(plane.layout.stride);
        if (offsets) *offsets++ = static_cast<EGLint>(plane.layout.offset);
    }
    return {};
}

}  // namespace

Outcome<gl::SharedImage> import_dma_buf(Screen& screen, const Attributes& attributes) {
    pipe::Sharing& sharing = TRY(sharing_of(screen));
    Request request;
    for (const Attribute& attribute : attributes) TRY(request.set(attribute));
    const uint32_t width = TRY(request.number(EGL_WIDTH, 1)), height = TRY(request.number(EGL_HEIGHT, 1));
    const uint32_t fourcc = TRY(request.value(EGL_LINUX_DRM_FOURCC_EXT));
    if (const wsi::YuvFourcc* video = wsi::find_yuv(fourcc))
        return import_video(screen, request, *video, width, height);

    const pipe::TextureDesc desc{.format = wsi::format_of(fourcc), .width = width, .height = height};
    if (desc.format == Format::none) return error(EGL_BAD_MATCH, "format {:#x} is not supported", fourcc);
    const Request::Plane plane = TRY(request.planes(1)).front();
    auto texture = TRY(translate(sharing.import_texture(desc, plane.file, plane.layout)));
    return gl::SharedImage{std::move(texture)};
}

EntryPoints dma_buf_entry_points() {
    static const EntryPoint entries[] = {
        EXTENSION_ENTRY(eglExportDMABUFImageMESA, export_dma_buf, by_display),
        EXTENSION_ENTRY(eglExportDMABUFImageQueryMESA, query_export, by_display),
        EXTENSION_ENTRY(eglQueryDmaBufFormatsEXT, query_formats, by_display),
        EXTENSION_ENTRY(eglQueryDmaBufModifiersEXT, query_modifiers, by_display),
    };
    return entries;
}

}  // namespace tepui::egl
