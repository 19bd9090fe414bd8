// How a texture is filtered: the state that texture objects and sampler objects both have.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

struct SamplerParameters {
    GLenum min_filter = GL_NEAREST_MIPMAP_LINEAR, mag_filter = GL_LINEAR;
    std::array<GLenum, 3> wrap{GL_REPEAT, GL_REPEAT, GL_REPEAT};
    GLenum compare_mode = GL_NONE, compare_func = GL_LEQUAL, srgb_decode = GL_DECODE_EXT;
    float min_lod = -1000, max_lod = 1000, lod_bias = 0, max_anisotropy = 1;
    pipe::Color border{};

    bool is_mipmapped() const { return min_filter != GL_NEAREST && min_filter != GL_LINEAR; }
    bool is_nearest() const {
        return mag_filter == GL_NEAREST && (min_filter == GL_NEAREST || min_filter == GL_NEAREST_MIPMAP_NEAREST);
    }

    Status set(const Context& context, GLenum name, const Input& input);
    Status get(const Context& context, GLenum name, const Output& out) const;
    pipe::Sampler translate(const Context& context, float unit_lod_bias) const;

    bool operator==(const SamplerParameters&) const = default;
};

class Sampler : public Object {
public:
    using Object::Object;

    SamplerParameters parameters;
};

}  // namespace tepui::gl
