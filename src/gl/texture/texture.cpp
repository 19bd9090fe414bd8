#include "gl/texture/texture.h"

#include <algorithm>

#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

// What a change to a texture may concern.
constexpr uint32_t users = uint32_t{Dirty::textures} | Dirty::framebuffer;

bool has_room(const pipe::TextureDesc& desc, int64_t level, const Image& image, uint32_t faces) {
    if (level < 0 || level >= desc.levels) return false;
    const pipe::Box box = image.box(image.whole());
    const uint32_t depth = image.axes == 3 ? minify(desc.depth, level) : desc.depth;
    return desc.format == image.stored && desc.samples == std::max<uint8_t>(image.samples, 1) &&
           minify(desc.width, level) == box.width && minify(desc.height, level) == box.height &&
           depth == box.depth * faces;
}

// The image of a later level, or another face, in the same allocation.
TextureImage relative(const TextureImage& first, uint32_t face, uint32_t levels) {
    TextureImage image{static_cast<const Image&>(first), first.border, first.fixed_sample_locations};
    image.size = minified(first.size, first.axes, levels);
    image.level += levels;
    image.first_layer += face;
    return image;
}

}  // namespace

Extent TextureImage::outer_size() const {
    Extent outer = size;
    for (unsigned axis = 0; axis < axes; ++axis) outer[axis] += 2 * border;
    return outer;
}

Region TextureImage::outer() const {
    Region region{{}, outer_size()};
    std::fill_n(region.offset.begin(), axes, -border);
    return region;
}

Texture::Texture(GLuint name, const Context& context, Target kind, bool proxy)
    : Object(name),
      target(kind),
      is_proxy(proxy),
      buffer_format(&internal_format(context.is_compatibility() ? GL_LUMINANCE8 : GL_R8)) {
    if (context.is_compatibility()) parameters.depth_mode = GL_LUMINANCE;
    if (target == Target::rectangle || target == Target::external) {
        parameters.sampler.min_filter = GL_LINEAR;
        parameters.sampler.wrap.fill(GL_CLAMP_TO_EDGE);
    }
    if (info().is_multisample()) parameters.sampler.min_filter = parameters.sampler.mag_filter = GL_NEAREST;
    if (info().is_multisample() && context.is_desktop()) parameters.sampler.wrap.fill(GL_CLAMP_TO_EDGE);
}

TextureImage* Texture::image(uint32_t face, uint32_t level) {
    const size_t index = size_t{level} * info().faces() + face;
    return index < images_.size() && images_[index].format ? &images_[index] : nullptr;
}

bool Texture::is_cube_complete(uint32_t level) {
    const TextureImage* const first = image(0, level);
    if (!first || is_empty(first->size)) return false;
    for (uint32_t face = 1; face < info().faces(); ++face) {
        const TextureImage* const other = image(face, level);
        if (!other || other->size != first->size || other->format != first->format || other->border != first->border)
            return false;
    }
    return true;
}

Texture::Levels Texture::find_levels() {
    auto base = static_cast<uint32_t>(parameters.base_level), top = static_cast<uint32_t>(parameters.max_level);
    if (immutable_levels) {
        base = std::min(base, immutable_levels - 1U);
        top = std::clamp(top, base, immutable_levels - 1U);
    }
    Levels found{base, base, is_cube_complete(base)};
    if (!found.base_complete || top < base) return found;

    const TextureImage& first = *image(0, base);
    if (info().mipmapped) found.last = std::min(top, base + chain_length(first.size, first.axes) - 1);
    for (uint32_t level = base + 1; level <= found.last; ++level) {
        const TextureImage* const next = image(0, level);
        if (!is_cube_complete(level) || next->format != first.format || next->border != first.border ||
            next->size != minified(first.size, first.axes, level - base))
            return found;
    }
    found.mipmap_complete = true;
    return found;
}

const Texture::Levels& Texture::levels() {
    if (!levels_) levels_ = find_levels();
    return *levels_;
}

bool Texture::samples_stencil() {
    const FormatInfo& format = base_image()->format->info();
    return format.stencil && (!format.depth || parameters.depth_stencil_mode == GL_STENCIL_INDEX);
}

bool Texture::is_complete(const Context& context, const SamplerParameters& sampler) {
    if (!levels().base_complete) return false;
    if (info().is_multisample()) return true;
    if (sampler.is_mipmapped() && !(info().mipmapped && levels().mipmap_complete)) return false;
    if (sampler.is_nearest()) return true;

    const TextureImage& base = *base_image();
    const FormatInfo& format = base.format->info();
    if (format.is_integer() || samples_stencil()) return false;
    // ES filters a sized depth format only by comparing.
    return !(context.is_es() && format.depth && base.requested == base.format->name && sampler.compare_mode == GL_NONE);
}

void Texture::changed(Context& context) {
    levels_.reset();
    gathered_ = false;
    context.touch_shared(users);
}

void Texture::forget(const pipe::Texture& storage) {
    for (TextureImage& each : images_)
        if (each.storage.get() == &storage) each = {};
    levels_.reset();
}

void Texture::allocate(Context& context, Image& image, uint32_t levels) const {
    const pipe::Box box = image.box(image.whole());
    image.storage = context.device->create_texture({
        .dimension = info().dimension,
        .format = image.stored,
        .width = box.width,
        .height = box.height,
        .depth = box.depth * info().faces(),
        .levels = static_cast<uint8_t>(levels),
        .samples = std::max<uint8_t>(image.samples, 1),
    });
    image.level = 0;
}

void Texture::place(Context& context, const Images& others, size_t index, Image& image) const {
    const uint32_t faces = info().faces();
    const auto level = static_cast<int64_t>(index / faces);
    image.first_layer = index % faces;
    // The search starts at the image's own level, so that faces that agree are always together.
    for (size_t i = 0; i < others.size(); ++i) {
        const size_t other = (level * faces + i) % others.size();
        const int64_t storage_level = others[other].level + level - static_cast<int64_t>(other / faces);
        if (others[other].storage && has_room(others[other].storage->desc(), storage_level, image, faces)) {
            image.storage = others[other].storage;
            image.level = static_cast<uint8_t>(storage_level);
            return;
        }
    }
    const bool expect_mipmaps = info().mipmapped && level == parameters.base_level && level < parameters.max_level &&
                                (parameters.sampler.is_mipmapped() || parameters.generate_mipmap);
    allocate(context, image, expect_mipmaps ? chain_length(image.size, image.axes) : 1);
}

void Texture::orphan(Context& context) {
    Images own(images_.size());
    for (size_t i = 0; i < images_.size(); ++i) {
        TextureImage copy = images_[i];
        if (copy.storage) {
            place(context, own, i, copy);
            copy_texels(context, copy, {}, images_[i], copy.whole());
        }
        own[i] = std::move(copy);
    }
    images_ = std::move(own);
    is_egl_sibling = false;
    changed(context);
}

void Texture::define(Context& context, uint32_t face, uint32_t level, TextureImage defined) {
    if (is_egl_sibling) orphan(context);
    const uint32_t faces = info().faces();
    images_.resize(std::max<size_t>(images_.size(), size_t{level + 1} * faces));
    const size_t index = size_t{level} * faces + face;
    if (!is_proxy && !is_empty(defined.size)) place(context, images_, index, defined);
    images_[index] = std::move(defined);
    changed(context);
}

void Texture::define_chain(Context& context, TextureImage first, uint32_t count) {
    is_egl_sibling = first.storage != nullptr;
    if (!is_proxy && !first.storage && count) allocate(context, first, count);
    Images chain;
    for (uint32_t level = 0; level < count; ++level)
        for (uint32_t face = 0; face < info().faces(); ++face) chain.push_back(relative(first, face, level));
    images_ = std::move(chain);
    changed(context);
}

void Texture::move_level(Context& context, uint32_t level, const Image& home, uint32_t home_level) {
    for (uint32_t face = 0; face < info().faces(); ++face) {
        Image& old = *image(face, level);
        if (old.storage == home.storage) return;
        Image moved = old;
        moved.storage = home.storage;
        moved.level = home.level + level - home_level;
        copy_texels(context, moved, {}, old, old.whole());
        old = std::move(moved);
        context.touch_shared(users);
    }
}

void Texture::make_room_for_mipmaps(Context& context) {
    const Levels range = levels();
    const Image& base = *base_image();
    if (base.level + range.last - range.base < base.storage->desc().levels) return;
    Image home = base;
    allocate(context, home, chain_length(home.size, home.axes));
    move_level(context, range.base, home, range.base);
}

void Texture::gather(Context& context) {
    if (gathered_) return;
    make_room_for_mipmaps(context);
    const Levels range = levels();
    for (uint32_t level = range.base + 1; level <= range.last; ++level)
        move_level(context, level, *base_image(), range.base);
    gathered_ = true;
}

void Texture::trim(Context& context) {
    if (images_.size() != 1 || is_egl_sibling || images_[0].storage->desc().levels == 1) return;
    Image home = images_[0];
    allocate(context, home, 1);
    move_level(context, 0, home, 0);
}

void Texture::define_mipmaps(Context& context) {
    if (is_egl_sibling && !levels().mipmap_complete) orphan(context);
    make_room_for_mipmaps(context);
    const Levels range = levels();
    const uint32_t faces = info().faces();
    images_.resize(std::max<size_t>(images_.size(), size_t{range.last + 1} * faces));
    for (uint32_t level = range.base + 1; level <= range.last; ++level)
        for (uint32_t face = 0; face < faces; ++face)
            images_[level * faces + face] = relative(*image(0, range.base), face, level - range.base);
    changed(context);
}

}  // namespace tepui::gl
