// Texture environments, the colour sum and fog: sections 3.9.15 to 3.11 of the OpenGL 3.3 compatibility profile.
#include <algorithm>
#include <numbers>

#include "compiler/ir/texture.h"
#include "gl/legacy/generate.h"

namespace tepui::gl::legacy {
namespace {

namespace slot = link::legacy_slot;

class FragmentWriter : StageWriter {
public:
    FragmentWriter(ir::Function& function, const FragmentKey& key, Constants& constants)
        : StageWriter(function, constants), key_(key) {}

    void write() {
        color_ = input(slot::front_color);
        for (uint32_t unit = 0; unit < unit_count; ++unit)
            if (key_.units[unit].enabled && has_its_textures(key_.units[unit])) apply_unit(unit);
        if (key_.color_sum)
            for (size_t i = 0; i < 3; ++i) color_[i] = limit(color_[i] + input(slot::front_secondary_color)[i]);
        if (key_.fog) apply_fog();
        for (uint32_t i = 0; i < 4 * ir::max_color_targets; ++i)
            builder_.emit(ir::Op::store_output, {color_[i % 4]}, ir::target::color + i);
    }

private:
    // An environment that names a disabled unit is itself disabled.
    bool has_its_textures(const UnitKey& unit) const {
        for (const Combiner& combiner : {unit.rgb, unit.alpha})
            for (const GLenum source : std::span(combiner.sources).first(combiner.arguments()))
                if (source - GL_TEXTURE0 < unit_count && !key_.units[source - GL_TEXTURE0].enabled) return false;
        return true;
    }

    Vector sample(uint32_t unit) {
        const UnitKey& key = key_.units[unit];
        const ir::TextureAccess access{
            .entry = static_cast<uint8_t>(unit), .dimension = target_info(key.target).dimension, .shadow = key.shadow};
        const Vector given = input(slot::tex_coord + 4 * unit);
        const Vector at = key.projective ? each([&](size_t i) { return given[i] * (1.0F / given[3]); }) : given;
        const ir::TextureOperands operands{.coordinates = {at[0], at[1], at[2]},
                                           .reference = at[key.target == Target::cube ? 3 : 2]};
        const ir::Results texel =
            builder_.emit(ir::Op::sample, pack_operands(ir::Op::sample, access, operands), access.pack(), 4);
        return each([&](size_t i) { return Float(builder_, texel[i]); });
    }

    Vector source(uint32_t unit, GLenum name) {
        switch (name) {
        case GL_PREVIOUS: return color_;
        case GL_PRIMARY_COLOR: return input(slot::front_color);
        case GL_CONSTANT: return load_vector(constants_.place<uniform::environment_color>(unit));
        default: return sample(name == GL_TEXTURE ? unit : name - GL_TEXTURE0);
        }
    }

    Vector argument(uint32_t unit, const Combiner& combiner, size_t which) {
        const Vector value = source(unit, combiner.sources[which]);
        const GLenum operand = combiner.operands[which];
        const bool alpha = operand == GL_SRC_ALPHA || operand == GL_ONE_MINUS_SRC_ALPHA;
        const bool inverted = operand == GL_ONE_MINUS_SRC_COLOR || operand == GL_ONE_MINUS_SRC_ALPHA;
        return each([&](size_t i) { return inverted ? 1.0F - value[alpha ? 3 : i] : value[alpha ? 3 : i]; });
    }

    static Float evaluate(GLenum function, const std::array<Vector, 3>& arguments, size_t i) {
        const auto& [a, b, c] = arguments;
        const auto centered = [](const Vector& v) { return each([&](size_t k) { return v[k] - 0.5F; }); };
        switch (function) {
        case GL_REPLACE: return a[i];
        case GL_MODULATE: return a[i] * b[i];
        case GL_ADD: return a[i] + b[i];
        case GL_ADD_SIGNED: return a[i] + b[i] - 0.5F;
        case GL_SUBTRACT: return a[i] - b[i];
        case GL_INTERPOLATE: return b[i] + (a[i] - b[i]) * c[i];
        default: return 4.0F * dot3(centered(a), centered(b));
        }
    }

    Vector combine(uint32_t unit, const Combiner& combiner) {
        std::array<Vector, 3> arguments;
        for (size_t i = 0; i < combiner.arguments(); ++i) arguments[i] = argument(unit, combiner, i);
        const GLenum function = combiner.function;
        const float scale = function == GL_DOT3_RGB_EXT || function == GL_DOT3_RGBA_EXT ? 1 : combiner.scale;
        const bool stays_in_range =
            scale == 1 && (function == GL_REPLACE || function == GL_MODULATE || function == GL_INTERPOLATE);
        return each([&](size_t i) {
            const Float value = evaluate(function, arguments, i);
            return stays_in_range ? value : limit(value * scale);
        });
    }

    void apply_unit(uint32_t unit) {
        const UnitKey& key = key_.units[unit];
        Vector result = combine(unit, key.rgb);
        if (key.rgb.function != GL_DOT3_RGBA && key.rgb.function != GL_DOT3_RGBA_EXT)
            result[3] = combine(unit, key.alpha)[3];
        color_ = result;
    }

    void apply_fog() {
        const uint32_t fog = constants_.place<uniform::fog>();
        const Float given(builder_, builder_.emit(ir::Op::load_input, {}, slot::fog_coord)[0]);
        const Float distance = key_.fog_is_depth ? abs(given) : given;
        const Float thickness = distance * load(fog + offsetof(FogParameters, density));
        const Float clear = saturate(
            key_.fog == GL_LINEAR
                ? (load(fog + offsetof(FogParameters, end)) - distance) * load(fog + offsetof(FogParameters, scale))
                : ((key_.fog == GL_EXP ? thickness : thickness * thickness) * -std::numbers::log2e_v<float>)
                      .apply(ir::Op::fexp2));
        const Vector color = load_vector(fog + offsetof(FogParameters, color));
        for (size_t i = 0; i < 3; ++i) color_[i] = color[i] + (color_[i] - color[i]) * clear;
    }

    Float limit(Float value) const { return key_.clamp ? saturate(value) : value; }

    const FragmentKey& key_;
    Vector color_;
};

}  // namespace

ir::Shader generate_fragment_shader(const FragmentKey& key, Constants& constants) {
    ir::Shader shader{.stage = Stage::fragment};
    FragmentWriter(shader.function, key, constants).write();
    return shader;
}

}  // namespace tepui::gl::legacy
