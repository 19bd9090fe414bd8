#include "gl/texture/sampler.h"

#include <algorithm>
#include <bit>

#include "gl/render_state.h"
#include "gl/texture/units.h"

namespace tepui::gl {
namespace {

constexpr Need border_clamp{10, 32, Ext::OES_texture_border_clamp};

struct WrapMode {
    GLenum name;
    pipe::Wrap wrap;
    Need need;
};

constexpr WrapMode wrap_modes[] = {
    {GL_REPEAT, pipe::Wrap::repeat, need::always},
    {GL_CLAMP_TO_EDGE, pipe::Wrap::clamp_to_edge, need::always},
    {GL_MIRRORED_REPEAT, pipe::Wrap::mirrored_repeat, need::always},
    {GL_CLAMP_TO_BORDER, pipe::Wrap::clamp_to_border, border_clamp},
    {GL_CLAMP, pipe::Wrap::clamp, need::compatibility},
    {GL_MIRROR_CLAMP_TO_EDGE,
     pipe::Wrap::mirror_clamp_to_edge,
     {44, Need::never, Ext::ARB_texture_mirror_clamp_to_edge, Ext::EXT_texture_mirror_clamp_to_edge}},
};

const WrapMode* find_wrap_mode(GLenum name) {
    for (const WrapMode& mode : wrap_modes)
        if (mode.name == name) return &mode;
    return nullptr;
}

bool has_parameter(const Context& context, GLenum name) {
    switch (name) {
    case GL_TEXTURE_MIN_FILTER:
    case GL_TEXTURE_MAG_FILTER:
    case GL_TEXTURE_WRAP_S:
    case GL_TEXTURE_WRAP_T: return true;
    case GL_TEXTURE_WRAP_R: return context.has(target_info(Target::d3).need);
    case GL_TEXTURE_MIN_LOD:
    case GL_TEXTURE_MAX_LOD:
    case GL_TEXTURE_COMPARE_MODE:
    case GL_TEXTURE_COMPARE_FUNC: return context.has(need::es3);
    case GL_TEXTURE_LOD_BIAS: return context.is_desktop();
    case GL_TEXTURE_BORDER_COLOR: return context.has(border_clamp);
    case GL_TEXTURE_MAX_ANISOTROPY: return context.has(Ext::EXT_texture_filter_anisotropic);
    case GL_TEXTURE_SRGB_DECODE_EXT: return context.has(Ext::EXT_texture_sRGB_decode);
    default: return false;
    }
}

// The fields of all parameters but the border colour; each is one or the other.
template <class Parameters>
auto* float_field(Parameters& parameters, GLenum name) {
    return name == GL_TEXTURE_MIN_LOD          ? &parameters.min_lod
           : name == GL_TEXTURE_MAX_LOD        ? &parameters.max_lod
           : name == GL_TEXTURE_LOD_BIAS       ? &parameters.lod_bias
           : name == GL_TEXTURE_MAX_ANISOTROPY ? &parameters.max_anisotropy
                                               : nullptr;
}

template <class Parameters>
auto& enum_field(Parameters& parameters, GLenum name) {
    switch (name) {
    case GL_TEXTURE_MIN_FILTER: return parameters.min_filter;
    case GL_TEXTURE_MAG_FILTER: return parameters.mag_filter;
    case GL_TEXTURE_COMPARE_MODE: return parameters.compare_mode;
    case GL_TEXTURE_COMPARE_FUNC: return parameters.compare_func;
    case GL_TEXTURE_SRGB_DECODE_EXT: return parameters.srgb_decode;
    default: return parameters.wrap[name == GL_TEXTURE_WRAP_R ? 2 : name - GL_TEXTURE_WRAP_S];
    }
}

bool accepts(const Context& context, GLenum name, GLenum value) {
    switch (name) {
    case GL_TEXTURE_MIN_FILTER:
        if (value >= GL_NEAREST_MIPMAP_NEAREST && value <= GL_LINEAR_MIPMAP_LINEAR) return true;
        [[fallthrough]];
    case GL_TEXTURE_MAG_FILTER: return value == GL_NEAREST || value == GL_LINEAR;
    case GL_TEXTURE_COMPARE_MODE: return value == GL_NONE || value == GL_COMPARE_REF_TO_TEXTURE;
    case GL_TEXTURE_COMPARE_FUNC: return value >= GL_NEVER && value <= GL_ALWAYS;
    case GL_TEXTURE_SRGB_DECODE_EXT: return value == GL_DECODE_EXT || value == GL_SKIP_DECODE_EXT;
    default: const WrapMode* const mode = find_wrap_mode(value); return mode && context.has(mode->need);
    }
}

Result<Sampler&> find_sampler(Context& context, GLuint name) {
    return context.shared->samplers.existing("sampler", name);
}

}  // namespace

Status SamplerParameters::set(const Context& context, GLenum name, const Input& input) {
    if (!has_parameter(context, name)) return bad_enum("parameter", name);
    if (name == GL_TEXTURE_BORDER_COLOR) {
        if (input.size == 1) return invalid_enum("GL_TEXTURE_BORDER_COLOR has four values");
        for (size_t c = 0; c < 4; ++c)
            border[c] = input.pure ? static_cast<const uint32_t*>(input.data)[c]
                                   : std::bit_cast<uint32_t>(input.as_normalized(c));
    } else if (float* const field = float_field(*this, name)) {
        if (name == GL_TEXTURE_MAX_ANISOTROPY && !(input.as_float() >= 1))
            return invalid_value("an anisotropy of {} is less than 1", input.as_float());
        *field = input.as_float();
    } else {
        if (!accepts(context, name, input.as_enum())) return bad_enum(enum_name(name), input.as_enum());
        enum_field(*this, name) = input.as_enum();
    }
    return {};
}

Status SamplerParameters::get(const Context& context, GLenum name, const Output& out) const {
    if (!has_parameter(context, name)) return bad_enum("parameter", name);
    if (name == GL_TEXTURE_BORDER_COLOR) {
        if (!out.pure) return out.put(Value(std::bit_cast<std::array<float, 4>>(border)).normalized());
        return out.type == Scalar::u32 ? out.put(border) : out.put(std::bit_cast<std::array<int32_t, 4>>(border));
    }
    if (const float* const field = float_field(*this, name)) return out.put(*field);
    return out.put(enum_field(*this, name));
}

pipe::Sampler SamplerParameters::translate(const Context& context, float unit_lod_bias) const {
    // In GL's filters, bit 0 is set for linear within a level, and bit 1 for linear between levels.
    const auto within = [](GLenum filter) { return filter & 1 ? pipe::Filter::linear : pipe::Filter::nearest; };
    const pipe::MipFilter between = min_filter & 2 ? pipe::MipFilter::linear : pipe::MipFilter::nearest;
    return {
        .min_filter = within(min_filter),
        .mag_filter = within(mag_filter),
        .mip_filter = is_mipmapped() ? between : pipe::MipFilter::none,
        .wrap = {find_wrap_mode(wrap[0])->wrap, find_wrap_mode(wrap[1])->wrap, find_wrap_mode(wrap[2])->wrap},
        .compare = static_cast<pipe::Compare>(compare_func - GL_NEVER),
        .seamless_cube = context.state->seamless_cube,
        .max_anisotropy = static_cast<uint8_t>(std::min(max_anisotropy, context.limits.anisotropy)),
        .min_lod = min_lod,
        .max_lod = max_lod,
        .lod_bias = std::clamp(lod_bias + unit_lod_bias, -context.limits.lod_bias, context.limits.lod_bias),
        .border = border,
    };
}

namespace api {

Status gen_samplers(Context& context, GLsizei count, GLuint* names) {
    return context.shared->samplers.create(count, names);
}

Status create_samplers(Context& context, GLsizei count, GLuint* names) { return gen_samplers(context, count, names); }

Status delete_samplers(Context& context, GLsizei count, const GLuint* names) {
    return context.shared->samplers.remove(count, names, [&](const Sampler& sampler) {
        for (TextureUnit& unit : context.textures->units)
            if (unit.sampler.get() == &sampler) unit.sampler = nullptr;
        context.touch(Dirty::textures);
    });
}

GLboolean is_sampler(Context& context, GLuint name) { return context.shared->samplers.find(name) != nullptr; }

Status bind_sampler(Context& context, GLuint unit, GLuint name) {
    TRY(check_index("texture unit", unit, context.textures->units.size()));
    if (name) TRY(find_sampler(context, name));
    std::shared_ptr<Sampler>& binding = context.textures->units[unit].sampler;
    if (binding.get() == context.shared->samplers.find(name)) return {};
    binding = context.shared->samplers.share(name);
    context.touch(Dirty::textures);
    return {};
}

Status sampler_parameter(Context& context, GLuint sampler, GLenum name, Input input) {
    TRY(TRY(find_sampler(context, sampler)).parameters.set(context, name, input));
    context.touch_shared(Dirty::textures);
    return {};
}

Status get_sampler_parameter(Context& context, GLuint sampler, GLenum name, Output out) {
    return TRY(find_sampler(context, sampler)).parameters.get(context, name, out);
}

}  // namespace api
}  // namespace tepui::gl
