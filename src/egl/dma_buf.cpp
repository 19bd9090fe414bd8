// Images from dma-bufs, and dma-bufs from images.
#include <algorithm>
#include <map>

#include "egl/context.h"
#include "egl/entry_point.h"
#include "egl/image.h"
#include "pipe/sharing.h"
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

// The attributes of an import.
class Request {
public:
    Status set(const Attribute& attribute) {
        const auto hint = [&](std::initializer_list<EGLint> choices, EGLint code = EGL_BAD_ATTRIBUTE) {
            return attribute.one_of(choices, code) ? Status() : attribute.bad_value(code);
        };
        switch (attribute.name) {
        case EGL_IMAGE_PRESERVED: return hint({EGL_FALSE, EGL_TRUE}, EGL_BAD_PARAMETER);
        case EGL_YUV_COLOR_SPACE_HINT_EXT: return hint({EGL_ITU_REC601_EXT, EGL_ITU_REC709_EXT, EGL_ITU_REC2020_EXT});
        case EGL_SAMPLE_RANGE_HINT_EXT: return hint({EGL_YUV_FULL_RANGE_EXT, EGL_YUV_NARROW_RANGE_EXT});
        case EGL_YUV_CHROMA_HORIZONTAL_SITING_HINT_EXT:
        case EGL_YUV_CHROMA_VERTICAL_SITING_HINT_EXT:
            return hint({EGL_YUV_CHROMA_SITING_0_EXT, EGL_YUV_CHROMA_SITING_0_5_EXT});
        case EGL_WIDTH:
        case EGL_HEIGHT:
        case EGL_LINUX_DRM_FOURCC_EXT:
        case EGL_DMA_BUF_PLANE0_FD_EXT ... EGL_DMA_BUF_PLANE0_PITCH_EXT:
        case EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT:
        case EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT: values_[attribute.name] = attribute.value; return {};
        case EGL_DMA_BUF_PLANE1_FD_EXT ... EGL_DMA_BUF_PLANE2_PITCH_EXT:
        case EGL_DMA_BUF_PLANE3_FD_EXT ... EGL_DMA_BUF_PLANE3_PITCH_EXT:
        case EGL_DMA_BUF_PLANE1_MODIFIER_LO_EXT ... EGL_DMA_BUF_PLANE3_MODIFIER_HI_EXT:
            has_more_planes_ = true;
            return {};
        default: return Error{EGL_BAD_PARAMETER, attribute.unknown().message};
        }
    }

    Outcome<std::shared_ptr<pipe::Texture>> import(pipe::Sharing& sharing) const {
        const uint32_t width = TRY(number(EGL_WIDTH, 1, EGL_BAD_PARAMETER));
        const uint32_t height = TRY(number(EGL_HEIGHT, 1, EGL_BAD_PARAMETER));
        const uint32_t fourcc = TRY(value(EGL_LINUX_DRM_FOURCC_EXT));
        const int file = TRY(number(EGL_DMA_BUF_PLANE0_FD_EXT, 0, EGL_BAD_PARAMETER));
        pipe::BufferLayout layout;
        layout.offset = TRY(number(EGL_DMA_BUF_PLANE0_OFFSET_EXT, 0, EGL_BAD_ACCESS));
        layout.stride = TRY(number(EGL_DMA_BUF_PLANE0_PITCH_EXT, 1, EGL_BAD_ACCESS));
        layout.modifier = TRY(modifier());

        const Format format = wsi::format_of(fourcc);
        if (format == Format::none) return error(EGL_BAD_MATCH, "format {:#x} is not supported", fourcc);
        if (has_more_planes_) return error(EGL_BAD_ATTRIBUTE, "format {:#x} has one plane", fourcc);
        return translate(sharing.import_texture({.format = format, .width = width, .height = height}, file, layout));
    }

private:
    Outcome<EGLAttrib> value(EGLint name) const {
        const auto found = values_.find(name);
        if (found == values_.end()) return error(EGL_BAD_PARAMETER, "attribute {:#x} is missing", name);
        return found->second;
    }

    Outcome<EGLint> number(EGLint name, EGLint least, EGLint code) const {
        const Attribute attribute{name, TRY(value(name))};
        if (attribute.value < least || attribute.value > INT32_MAX) return attribute.bad_value(code);
        return attribute.value;
    }

    Outcome<Modifier> modifier() const {
        if (!values_.contains(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT) &&
            !values_.contains(EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT))
            return Modifier::implicit;
        const uint32_t low = TRY(value(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT));
        const uint32_t high = TRY(value(EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT));
        return Modifier{uint64_t{high} << 32 | low};
    }

    std::map<EGLAttrib, EGLAttrib> values_;
    bool has_more_planes_ = false;
};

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
    for (const wsi::Fourcc& each : wsi::fourccs())
        if (!sharing.modifiers(each.format).empty()) codes.push_back(each.code);
    return store_some(codes, room, formats, count);
}

Status query_modifiers(EGLDisplay display, EGLint fourcc, EGLint room, EGLuint64KHR* modifiers,
                       EGLBoolean* external_only, EGLint* count) {
    const auto screen = TRY(find_screen(display));
    const std::vector<Modifier> all = TRY(sharing_of(*screen)).modifiers(wsi::format_of(fourcc));
    if (all.empty()) return error(EGL_BAD_PARAMETER, "format {:#x} is not supported", fourcc);
    TRY(store_some(all, room, modifiers, count));
    if (external_only) std::fill_n(external_only, std::min(room, *count), EGL_FALSE);
    return {};
}

struct Export {
    uint32_t fourcc;
    pipe::DmaBuf dma_buf;
};

Outcome<Export> export_image(EGLDisplay display, EGLImage handle) {
    const auto screen = TRY(find_screen(display));
    pipe::Sharing& sharing = TRY(sharing_of(*screen));
    const auto image = TRY(screen->find<Image>(handle));
    pipe::Texture& texture = *image->shared.texture;
    const std::optional<uint32_t> fourcc = wsi::fourcc_of(texture.desc().format);
    if (!fourcc) return error(EGL_BAD_MATCH, "no dma-buf has the format {}", format_name(texture.desc().format));
    if (current_context()) gl::flush(*current_context()->gl);
    pipe::DmaBuf dma_buf = TRY(translate(sharing.export_texture(texture)));
    return Export{*fourcc, std::move(dma_buf)};
}

Status query_export(EGLDisplay display, EGLImage image, int* fourcc, int* planes, EGLuint64KHR* modifiers) {
    const Export exported = TRY(export_image(display, image));
    if (fourcc) *fourcc = static_cast<int>(exported.fourcc);
    if (planes) *planes = 1;
    if (modifiers) *modifiers = static_cast<uint64_t>(exported.dma_buf.layout.modifier);
    return {};
}

Status export_dma_buf(EGLDisplay display, EGLImage image, int* files, EGLint* strides, EGLint* offsets) {
    const pipe::DmaBuf dma_buf = TRY(export_image(display, image)).dma_buf;
    if (files) *files = TRY(duplicate(dma_buf.file.get())).number;
    if (strides) *strides = static_cast<EGLint>(dma_buf.layout.stride);
    if (offsets) *offsets = static_cast<EGLint>(dma_buf.layout.offset);
    return {};
}

}  // namespace

Outcome<gl::SharedImage> import_dma_buf(const Screen& screen, const Attributes& attributes) {
    pipe::Sharing& sharing = TRY(sharing_of(screen));
    Request request;
    for (const Attribute& attribute : attributes) TRY(request.set(attribute));
    auto texture = TRY(request.import(sharing));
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
