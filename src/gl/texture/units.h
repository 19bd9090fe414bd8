// A context's texture units and image units.
#pragma once

#include "gl/images.h"
#include "gl/texture/texture.h"

namespace tepui::gl {

using TexturePerTarget = EnumArray<Target, std::shared_ptr<Texture>>;

struct TextureUnit {
    TexturePerTarget textures;  // null stands for the default texture
    std::shared_ptr<Sampler> sampler;
    float lod_bias = 0;  // of glTexEnv
};

struct ImageUnit {
    std::shared_ptr<Texture> texture;
    GLint level = 0, layer = 0;
    bool layered = false;
    GLenum access = GL_READ_ONLY;
    const InternalFormat* format = nullptr;
};

struct TextureState {
    explicit TextureState(const Context& context);

    const std::shared_ptr<Texture>& binding(unsigned unit, Target target) const {
        const std::shared_ptr<Texture>& named = units[unit].textures[target];
        return named ? named : defaults[target];
    }
    // On the active unit.
    Texture& bound(Target target) const { return *binding(active, target); }
    Texture& bound(const ImageTarget& where) const {
        if (where.named) return *where.named;
        return where.proxy ? *proxies[where.target] : bound(where.target);
    }
    const SamplerParameters& sampler(unsigned unit, const Texture& texture) const {
        return units[unit].sampler ? units[unit].sampler->parameters : texture.parameters.sampler;
    }

    unsigned active = 0;
    std::vector<TextureUnit> units;
    std::array<ImageUnit, image_unit_count> images;
    TexturePerTarget defaults, proxies;
    // One texel of each shape, made on demand, which stands in for an incomplete texture.
    EnumArray<ir::Dimension, std::shared_ptr<pipe::Texture>> stand_ins;
};

// For the commands that take a whole texture, and no proxy.
Result<Texture&> subject_texture(Context& context, Subject target);

ImageUnit unbound_image_unit(const Context& context);
// How a shader sees a buffer texture.
pipe::TextureView buffer_view(const Context& context, const Texture& texture);

std::optional<Value> get_texture_state(Context& context, GLenum name);

}  // namespace tepui::gl
