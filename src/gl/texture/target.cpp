#include "gl/texture/target.h"

#include <algorithm>
#include <bit>

#include "gl/texture/texture.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

using enum ir::Dimension;

// clang-format off
constexpr EnumArray<Target, TargetInfo> targets{{{
    {GL_TEXTURE_2D, GL_PROXY_TEXTURE_2D, GL_TEXTURE_BINDING_2D,
     d2, 2, false, true, need::always},
    {GL_TEXTURE_CUBE_MAP, GL_PROXY_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP,
     cube, 2, false, true, need::always},
    {GL_TEXTURE_3D, GL_PROXY_TEXTURE_3D, GL_TEXTURE_BINDING_3D,
     d3, 3, false, true, {12, 30, Ext::OES_texture_3D}},
    {GL_TEXTURE_2D_ARRAY, GL_PROXY_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY,
     d2, 2, true, true, {30, 30}},
    {GL_TEXTURE_1D, GL_PROXY_TEXTURE_1D, GL_TEXTURE_BINDING_1D,
     d1, 1, false, true, need::desktop},
    {GL_TEXTURE_1D_ARRAY, GL_PROXY_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY,
     d1, 1, true, true, {30}},
    {GL_TEXTURE_RECTANGLE, GL_PROXY_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE,
     d2, 2, false, false, need::desktop},
    {GL_TEXTURE_EXTERNAL_OES, GL_NONE, GL_TEXTURE_BINDING_EXTERNAL_OES,
     d2, 2, false, false, {.extension = Ext::OES_EGL_image_external}},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_PROXY_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE,
     multisample, 2, false, false, {32, 31}},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
     multisample, 2, true, false, {32, 32, Ext::OES_texture_storage_multisample_2d_array}},
    {GL_TEXTURE_BUFFER, GL_NONE, GL_TEXTURE_BINDING_BUFFER,
     buffer, 1, false, false, {31, 32, Ext::OES_texture_buffer}},
}}};
// clang-format on

}  // namespace

unsigned TargetInfo::command_axes() const { return proxy == GL_NONE || is_multisample() ? 0 : axes + array; }

const TargetInfo& target_info(Target target) { return targets[target]; }

std::optional<Target> find_target(const Context& context, GLenum name) {
    for (const Target target : all<Target>)
        if (targets[target].name == name && context.has(targets[target].need)) return target;
    return std::nullopt;
}

Result<Target> check_target(const Context& context, GLenum name) {
    if (const std::optional<Target> target = find_target(context, name)) return *target;
    return bad_enum("texture target", name);
}

std::optional<ImageTarget> find_image_target(const Context& context, GLenum name, bool whole_cube) {
    if (const GLenum face = name - GL_TEXTURE_CUBE_MAP_POSITIVE_X; face < 6 && !whole_cube)
        return ImageTarget{Target::cube, static_cast<uint8_t>(face)};
    if (const std::optional<Target> target = find_target(context, name);
        target && (whole_cube || target != Target::cube))
        return ImageTarget{*target};
    if (context.is_es() || name == GL_NONE) return std::nullopt;
    for (const Target target : all<Target>)
        if (targets[target].proxy == name && context.has(targets[target].need)) return ImageTarget{target, 0, true};
    return std::nullopt;
}

Result<ImageTarget> check_image_target(const Context& context, Subject target, bool whole_cube) {
    if (target.named) {
        Texture& texture = TRY(context.shared->textures.existing("texture", target.value));
        return ImageTarget{.target = texture.target, .named = &texture};
    }
    if (const std::optional<ImageTarget> where = find_image_target(context, target.value, whole_cube)) return *where;
    return unsuitable(target);
}

Error unsuitable(Subject target) {
    if (target.named) return invalid_operation("texture {} is of another kind than this takes", target.value);
    return bad_enum("texture target", target.value);
}

Result<ImageTarget> check_sub_image_target(const Context& context, Subject target, unsigned axes) {
    const ImageTarget where = TRY(check_image_target(context, target));
    const bool faces = where.named && where.target == Target::cube;
    if (where.proxy || where.info().command_axes() + faces != axes) return unsuitable(target);
    return where;
}

Extent max_size(const Context& context, Target target) {
    const pipe::Limits& limits = context.limits;
    const TargetInfo& info = targets[target];
    const uint32_t side = target == Target::cube ? limits.texture_cube_size
                          : target == Target::d3 ? limits.texture_3d_size
                                                 : limits.texture_2d_size;
    Extent size{1, 1, 1};
    std::fill_n(size.begin(), info.axes, side);
    if (info.array) size[info.axes] = static_cast<int32_t>(limits.texture_layers);
    return size;
}

uint32_t max_levels(const Context& context, Target target) {
    return targets[target].mipmapped ? chain_length(max_size(context, target), 1) : 1;
}

Status check_level(const Context& context, Target target, GLint level) {
    if (static_cast<uint32_t>(level) < max_levels(context, target)) return {};
    return invalid_value("{} has no level {}", enum_name(targets[target].name), level);
}

Extent minified(Extent size, unsigned axes, uint32_t levels) {
    for (unsigned axis = 0; axis < axes; ++axis) size[axis] = static_cast<int32_t>(minify(size[axis], levels));
    return size;
}

uint32_t chain_length(const Extent& size, unsigned axes) {
    return std::bit_width(static_cast<uint32_t>(*std::max_element(size.begin(), size.begin() + axes)));
}

}  // namespace tepui::gl
