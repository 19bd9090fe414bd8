// The stages that stand in for the shaders that the user has not given.
#pragma once

#include "compiler/ir/expression.h"
#include "gl/attributes.h"
#include "gl/legacy/key.h"
#include "gl/legacy/uniforms.h"

namespace tepui::gl::legacy {

// Gives a conventional attribute the first free entry, if it has none and there is one.
std::optional<uint32_t> place_attribute(AttributeSources& sources, uint32_t attribute);

// It writes the `wanted` outputs. With `signed_depth` the fog coordinate is left for fragments to make positive, which
// is right even for a primitive that reaches behind the eye.
ir::Shader generate_vertex_shader(const Key& key, const Slots& wanted, bool signed_depth, Constants& constants,
                                  AttributeSources& attributes);
// A unit's texture is the entry of the same number.
ir::Shader generate_fragment_shader(const FragmentKey& key, Constants& constants);

// What both are written with. Components that nothing uses cost nothing once the code is optimised.
class StageWriter {
protected:
    using Float = ir::Float;
    using Vector = std::array<Float, 4>;

    StageWriter(ir::Function& function, Constants& constants) : builder_(function), constants_(constants) {}

    template <class Component>
    static Vector each(Component component) {
        return {component(0), component(1), component(2), component(3)};
    }
    static Float dot3(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

    Float number(float value) { return {builder_, value}; }
    Vector vector(const Vec4& values) {
        return each([&](size_t i) { return number(values[i]); });
    }
    Float load(size_t offset) {
        return {builder_, builder_.emit(ir::Op::load_constant, {builder_.constant(offset)})[0]};
    }
    Vector load_vector(size_t offset) {
        return each([&](size_t i) { return load(offset + 4 * i); });
    }
    Vector input(uint32_t first) {
        return each([&](size_t i) { return Float(builder_, builder_.emit(ir::Op::load_input, {}, first + i)[0]); });
    }

    ir::Builder builder_;
    Constants& constants_;
};

}  // namespace tepui::gl::legacy
