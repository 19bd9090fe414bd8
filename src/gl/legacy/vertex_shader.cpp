// Transformation, lighting and texture coordinates: sections 2.12 and 2.13 of the OpenGL 3.3 compatibility profile.
#include <algorithm>

#include "gl/legacy/generate.h"
#include "gl/legacy/lighting.h"
#include "gl/legacy/vertices.h"
#include "util/arithmetic.h"

namespace tepui::gl::legacy {
namespace {

namespace slot = link::legacy_slot;
using link::AttributeSource;

class VertexWriter : StageWriter {
public:
    VertexWriter(ir::Function& function, const VertexKey& key, const Slots& wanted, Constants& constants,
                 AttributeSources& attributes)
        : StageWriter(function, constants), key_(key), wanted_(wanted), attributes_(attributes) {}

    void write(bool is_rectangle, bool signed_depth) {
        // Exact, so that every variant puts a vertex in the same place.
        builder_.exact = true;
        const Vector position = read(attribute::position);
        const Vector clip =
            is_rectangle ? position : transform(constants_.place<uniform::modelview_projection>(), position);
        builder_.exact = false;
        store(ir::slot::position, clip);

        if (wants(slot::clip_vertex)) store(slot::clip_vertex, eye());
        if (key_.attenuate_points) store(ir::slot::point_size, point_size());
        if (wants(slot::fog_coord, 1)) {
            const bool from_attribute = key_.fog_from_attribute || is_rectangle;
            store(slot::fog_coord, from_attribute ? read(attribute::fog_coord)[0]
                                   : signed_depth ? eye()[2]
                                                  : abs(eye()[2]));
        }
        for (uint32_t unit = 0; unit < unit_count; ++unit)
            if (wants(slot::tex_coord + 4 * unit)) store(slot::tex_coord + 4 * unit, tex_coord(unit));
        if (key_.lighting) return store_lit_colors();
        if (wants(slot::front_color)) store(slot::front_color, read(attribute::color));
        if (wants(slot::front_secondary_color)) store(slot::front_secondary_color, read(attribute::secondary_color));
    }

private:
    // One light, as a vertex sees it.
    struct Incidence {
        uint32_t parameters;  // the offset of its Light
        Vector direction, half;
        Float strength;
    };

    bool wants(uint32_t first, uint32_t count = 4) const { return has_any(wanted_, first, count); }

    void store(uint32_t to, Float value) {
        if (wanted_[to]) builder_.emit(ir::Op::store_output, {value}, to);
    }
    void store(uint32_t first, const Vector& value) {
        for (uint32_t i = 0; i < 4; ++i) store(first + i, value[i]);
    }

    Vector read(uint32_t attribute) {
        const std::optional<uint32_t> entry = place_attribute(attributes_, attribute);
        return entry ? input(4 * *entry) : vector({0, 0, 0, 1});
    }

    Vector transform(uint32_t matrix, const Vector& v) {
        return each([&](size_t row) {
            Float sum = load(matrix + 4 * row) * v[0];
            for (size_t column = 1; column < 4; ++column) sum = sum + load(matrix + 16 * column + 4 * row) * v[column];
            return sum;
        });
    }

    static Vector scaled(const Vector& v, Float factor) {
        return each([&](size_t i) { return v[i] * factor; });
    }
    static Float inverse_length(const Vector& v) { return max(dot3(v, v), 1e-30F).apply(ir::Op::frsq); }
    static Vector unit_vector(const Vector& v) { return scaled(v, inverse_length(v)); }
    // With 0 to the power of 0 as 1, and 0 for any base below.
    Float power(Float base, Float exponent) {
        return select(base > 0.0F, base.apply(ir::Op::fpow, exponent), select(exponent == 0.0F, number(1), 0.0F));
    }

    // The builder shares what these repeat.
    Vector eye() { return transform(constants_.place<uniform::modelview>(), read(attribute::position)); }

    Vector normal() {
        const uint32_t matrix = constants_.place<uniform::normal_matrix>();
        const Vector given = read(attribute::normal);
        const Vector n = each([&](size_t i) {
            const size_t row = matrix + 4 * (i % 3);
            return dot3({load(row), load(row + 12), load(row + 24)}, given);
        });
        return key_.normalize ? unit_vector(n)
               : key_.rescale ? scaled(n, load(constants_.place<uniform::normal_scale>()))
                              : n;
    }

    Float polynomial(size_t coefficients, Float x) {
        return load(coefficients) + x * (load(coefficients + 4) + x * load(coefficients + 8));
    }

    Float point_size() {
        const uint32_t point = constants_.place<uniform::point>();
        const Float falloff = polynomial(point + offsetof(PointParameters, attenuation), abs(eye()[2]));
        return clamp(load(point + offsetof(PointParameters, size)) * falloff.apply(ir::Op::frsq),
                     load(point + offsetof(PointParameters, min_size)),
                     load(point + offsetof(PointParameters, max_size)));
    }

    Vector reflection() {
        const Vector u = unit_vector(eye()), n = normal();
        return each([&](size_t i) { return u[i] - n[i] * (2.0F * dot3(n, u)); });
    }

    Float generate(uint32_t unit, size_t i) {
        const auto distance = [&](uint32_t planes, const Vector& point) {
            const Vector plane = load_vector(planes + 16 * i);
            return dot3(plane, point) + plane[3] * point[3];
        };
        switch (key_.generation[unit][i]) {
        case GL_OBJECT_LINEAR:
            return distance(constants_.place<uniform::object_planes>(unit), read(attribute::position));
        case GL_EYE_LINEAR: return distance(constants_.place<uniform::eye_planes>(unit), eye());
        case GL_NORMAL_MAP: return normal()[i];
        case GL_REFLECTION_MAP: return reflection()[i];
        case GL_SPHERE_MAP: {
            Vector r = reflection();
            r[2] = r[2] + 1.0F;
            return r[i] * inverse_length(r) * 0.5F + 0.5F;
        }
        default: return read(attribute::tex_coord + unit)[i];
        }
    }

    Vector tex_coord(uint32_t unit) {
        const Vector given = each([&](size_t i) { return generate(unit, i); });
        return key_.texture_matrices >> unit & 1 ? transform(constants_.place<uniform::texture_matrix>(unit), given)
                                                 : given;
    }

    Vector property(uint32_t side, Property which) {
        const uint32_t bit = property_bit(side, which), entry = material_attribute(bit);
        if (key_.tracked >> bit & 1) return read(attribute::color);
        const bool has_entry =
            attributes_[entry] == AttributeSource::unused || attributes_[entry] == AttributeSource::generic;
        if (!(key_.per_vertex >> bit & 1) || !has_entry)
            return load_vector(constants_.place<material>(side) + sizeof(Vec4) * static_cast<size_t>(which));
        attributes_[entry] = AttributeSource::generic;
        return input(4 * entry);
    }

    Incidence incidence(uint32_t index) {
        const LightKey& key = key_.lights[index];
        const uint32_t light = constants_.place<uniform::light>(index);
        Vector toward = load_vector(light + offsetof(Light, position));
        if (key.positional) {
            const Vector vertex = eye(), place = toward;
            toward = each([&](size_t i) { return place[i] / place[3] - vertex[i] / vertex[3]; });
        }
        const Vector direction = unit_vector(toward);
        Float strength = number(1);
        if (key.attenuated)
            strength =
                1.0F / polynomial(light + offsetof(Light, attenuation), dot3(toward, toward) * inverse_length(toward));
        if (key.spot) {
            const Float cosine = -dot3(direction, unit_vector(load_vector(light + offsetof(Light, spot_direction))));
            strength = strength * select(cosine >= load(light + offsetof(Light, spot_cosine)),
                                         power(cosine, load(light + offsetof(Light, spot_exponent))), 0.0F);
        }
        const Vector from_viewer = key_.local_viewer ? unit_vector(eye()) : vector({0, 0, -1, 0});
        return {light, direction, unit_vector(each([&](size_t i) { return direction[i] - from_viewer[i]; })), strength};
    }

    void store_side(uint32_t side, std::span<const Incidence> lights) {
        const Vector n = scaled(normal(), number(side == 0 ? 1 : -1));
        const auto add = [&](Vector& sum, size_t color, Float weight) {
            sum = each([&](size_t i) { return sum[i] + load(color + 4 * i) * weight; });
        };
        Vector ambient = load_vector(constants_.place<uniform::scene_ambient>()), diffuse = vector({}),
               specular = diffuse;
        for (const Incidence& light : lights) {
            const Float facing = max(dot3(n, light.direction), 0.0F);
            add(ambient, light.parameters + offsetof(Light, ambient), light.strength);
            add(diffuse, light.parameters + offsetof(Light, diffuse), light.strength * facing);
            if (!key_.specular) continue;
            const Float highlight = power(dot3(n, light.half), property(side, Property::shininess)[0]);
            add(specular, light.parameters + offsetof(Light, specular),
                select(facing > 0.0F, light.strength * highlight, 0.0F));
        }
        const auto reflected = [&](Property which, const Vector& light, size_t i) {
            return property(side, which)[i] * light[i];
        };
        const Vector shine =
            each([&](size_t i) { return i < 3 ? reflected(Property::specular, specular, i) : number(1); });
        const Vector primary = each([&](size_t i) {
            if (i == 3) return property(side, Property::diffuse)[3];
            const Float matte = property(side, Property::emission)[i] + reflected(Property::ambient, ambient, i) +
                                reflected(Property::diffuse, diffuse, i);
            return key_.separate_specular ? matte : matte + shine[i];
        });
        store(side == 0 ? slot::front_color : slot::back_color, primary);
        store(side == 0 ? slot::front_secondary_color : slot::back_secondary_color,
              key_.separate_specular ? shine : vector({0, 0, 0, 1}));
    }

    void store_lit_colors() {
        if (!wants(slot::front_color, 16)) return;
        std::vector<Incidence> lights;
        for (uint32_t i = 0; i < light_count; ++i)
            if (key_.lights[i].enabled) lights.push_back(incidence(i));
        store_side(0, lights);
        if (key_.two_side) store_side(1, lights);
    }

    const VertexKey& key_;
    const Slots& wanted_;
    AttributeSources& attributes_;
};

}  // namespace

std::optional<uint32_t> place_attribute(AttributeSources& sources, uint32_t attribute) {
    const auto source =
        static_cast<AttributeSource>(attribute - attribute::position + static_cast<uint32_t>(AttributeSource::vertex));
    auto* entry = std::ranges::find(sources, source);
    if (entry == sources.end()) entry = std::ranges::find(sources, AttributeSource::unused);
    if (entry == sources.end()) return std::nullopt;
    *entry = source;
    return entry - sources.begin();
}

ir::Shader generate_vertex_shader(const Key& key, const Slots& wanted, bool signed_depth, Constants& constants,
                                  AttributeSources& attributes) {
    ir::Shader shader{.stage = Stage::vertex};
    VertexWriter(shader.function, key.vertex, wanted, constants, attributes)
        .write(key.purpose >= Purpose::bitmap, signed_depth);
    return shader;
}

}  // namespace tepui::gl::legacy
