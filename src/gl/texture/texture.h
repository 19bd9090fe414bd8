// A texture object. GL lets its images be defined one by one, in any order and at sizes that do not agree, while a
// device wants one allocation. So each image remembers where it lies: a new one joins an allocation that has room for
// it, and those that ended up apart are gathered when the texture is first sampled.
#pragma once

#include <vector>

#include "gl/buffer.h"
#include "gl/texture/sampler.h"
#include "gl/texture/target.h"

namespace tepui::gl {

struct TextureImage : Image {
    uint8_t border = 0;  // its texels are dropped, and `size` does not count them
    bool fixed_sample_locations = true;
    // A compressed image's storage holds decoded texels. These are the user's blocks, until the texels change.
    std::vector<std::byte> blocks;

    Extent outer_size() const;
    // A region in the user's coordinates, border and all.
    Region outer() const;
};

// Plain data, so that glPushAttrib can copy it. Call Texture::changed after setting it.
struct TextureParameters {
    SamplerParameters sampler;
    GLint base_level = 0, max_level = 1000;
    Swizzles swizzle = identity_swizzle;
    GLenum depth_mode = GL_RED, depth_stencil_mode = GL_DEPTH_COMPONENT;
    bool generate_mipmap = false;
    float priority = 1;

    bool operator==(const TextureParameters&) const = default;
};

class Texture : public Object {
public:
    Texture(GLuint name, const Context& context, Target kind, bool proxy = false);

    struct Levels {
        uint32_t base = 0, last = 0;  // those that a full chain would have
        bool base_complete = false, mipmap_complete = false;
    };

    const TargetInfo& info() const { return target_info(target); }
    // Null unless it is defined.
    TextureImage* image(uint32_t face, uint32_t level);
    const Levels& levels();
    TextureImage* base_image() { return image(0, levels().base); }
    bool is_cube_complete(uint32_t level);
    bool is_complete(const Context& context, const SamplerParameters& sampler);
    bool samples_stencil();

    // Gives an image storage, with undefined texels.
    void define(Context& context, uint32_t face, uint32_t level, TextureImage defined);
    // Replaces all images by a chain that starts with `first`, in that image's storage if it has one.
    void define_chain(Context& context, TextureImage first, uint32_t count);
    // Defines the levels after a complete base level, in one allocation with it.
    void define_mipmaps(Context& context);
    // Moves the levels of a mipmap complete texture into one allocation.
    void gather(Context& context);
    // Moves a lone image that has room for mipmaps into an allocation of its own size.
    void trim(Context& context);
    // Undefines the images that lie in `storage`.
    void forget(const pipe::Texture& storage);
    void changed(Context& context);
    // From `original`, if it has one.
    void update(Context& context) const;

    const Target target;
    const bool is_proxy;
    TextureParameters parameters;
    uint8_t immutable_levels = 0;
    bool is_egl_sibling = false;  // its storage is shared, until an image is next defined
    std::shared_ptr<const ImageOriginal> original;

    IndexedBinding buffer;
    const InternalFormat* buffer_format;

private:
    using Images = std::vector<TextureImage>;  // by level, then face

    Levels find_levels();
    void allocate(Context& context, Image& image, uint32_t levels) const;
    void place(Context& context, const Images& others, size_t index, Image& image) const;
    void move_level(Context& context, uint32_t level, const Image& home, uint32_t home_level);
    void make_room_for_mipmaps(Context& context);
    void orphan(Context& context);

    Images images_;
    std::optional<Levels> levels_;
    bool gathered_ = false;
};

}  // namespace tepui::gl
