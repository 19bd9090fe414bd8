// The checks and steps that the commands that define and fill texture images share.
#pragma once

#include <utility>

#include "gl/texture/units.h"

namespace tepui::gl {

// An image that a command names.
struct ImageSlot {
    Texture& texture;
    uint32_t face, level;
    bool whole_cube = false;  // a region's z counts faces

    TextureImage* image() const { return texture.image(face, level); }
};

// For a command that defines an image, for one that changes an existing image, and for one that reads any.
Result<ImageSlot> slot_to_define(Context& context, GLenum target, unsigned axes, GLint level);
Result<ImageSlot> slot_to_change(Context& context, Subject target, unsigned axes, GLint level);
Result<ImageSlot> slot_to_read(Context& context, GLenum target, GLint level);

// All of a named texture's level, with a cube's faces along z.
Result<Region> named_level_bounds(Context& context, GLuint name, GLint level);
// That level, once the region is known to lie inside.
Result<ImageSlot> named_slot_to_read(Context& context, GLuint name, GLint level, const Region& region);

Status check_mutable(const Texture& texture);

// The image that a command asks for, without storage. `size` counts the border. It is undefined if the texture is a
// proxy and the image too large.
Result<TextureImage> plan_image(const Context& context, const ImageSlot& slot, const InternalFormat& format,
                                Extent size, GLint border, uint32_t samples = 0);

Status check_inside(const Region& bounds, const Region& region);
// The region must lie within the image and its border, and on the blocks of a compressed one.
Status check_region(const ImageSlot& slot, const Region& region);
// Calls visit(slot, region, index) for each face of the region, or once if it lies in one image.
template <class Visit>
void for_each_face(const ImageSlot& slot, Region region, Visit visit) {
    if (!slot.whole_cube) return visit(slot, region, 0);
    const uint32_t first = std::exchange(region.offset[2], 0), count = std::exchange(region.size[2], 1);
    for (uint32_t i = 0; i < count; ++i) visit(ImageSlot{slot.texture, first + i, slot.level}, region, i);
}
// Fails for the formats that can be filled only with blocks.
Status check_encodable(const InternalFormat& format);

// After a change to an image's texels: the first also forgets the blocks that they were decoded from.
void texels_changed(Context& context, const ImageSlot& slot, const Region& region);
void update_automatic_mipmaps(Context& context, const ImageSlot& slot);

}  // namespace tepui::gl
