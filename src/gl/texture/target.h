// The kinds of texture, and the enums that name them and their images.
#pragma once

#include "gl/pixel/image.h"

namespace tepui::gl {

enum class Target : uint8_t {
    d2,
    cube,
    d3,
    d2_array,
    d1,
    d1_array,
    rectangle,
    external,
    multisample,
    multisample_array,
    buffer,
    count
};

struct TargetInfo {
    GLenum name, proxy, binding;
    ir::Dimension dimension;
    uint8_t axes;  // of space; an array has one more
    bool array, mipmapped;
    Need need;

    uint32_t faces() const { return dimension == ir::Dimension::cube ? 6 : 1; }
    bool is_multisample() const { return dimension == ir::Dimension::multisample; }
    // The N of the glTexImageND that specifies it, or 0.
    unsigned command_axes() const;
};

const TargetInfo& target_info(Target target);
std::optional<Target> find_target(const Context& context, GLenum name);
Result<Target> check_target(const Context& context, GLenum name);

struct ImageTarget {
    Target target;
    uint8_t face = 0;
    bool proxy = false;
    Texture* named = nullptr;  // by direct state access, where a cube is always whole

    const TargetInfo& info() const { return target_info(target); }
};

// A target or its proxy. A cube is named by one of its faces, unless `whole_cube` is set.
std::optional<ImageTarget> find_image_target(const Context& context, GLenum name, bool whole_cube = false);
Result<ImageTarget> check_image_target(const Context& context, Subject target, bool whole_cube = false);
// The error for a texture that is not of the kind that a command takes.
Error unsuitable(Subject target);
// For the commands that read or write an existing image of that many axes. A named cube has its faces along z.
Result<ImageTarget> check_sub_image_target(const Context& context, Subject target, unsigned axes);

// Of level 0, along each axis.
Extent max_size(const Context& context, Target target);
uint32_t max_levels(const Context& context, Target target);
Status check_level(const Context& context, Target target, GLint level);

// The size of a later level, and how many levels there are down to one texel.
Extent minified(Extent size, unsigned axes, uint32_t levels);
uint32_t chain_length(const Extent& size, unsigned axes);

}  // namespace tepui::gl
