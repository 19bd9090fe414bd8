// Texture and image functions. A name says what a function takes, as in texture|Proj|Lod|Offset or shadow|2D|Proj, and
// a table says which shapes have which.
#include <fmt/core.h>

#include "compiler/glsl/builtins/library.h"

namespace tepui::glsl::builtins {
namespace {

using enum Extension;
using ir::Stage;

// clang-format off
enum Feature : uint16_t {
    plain = 1, bias = 2, proj = 4, lod = 8, grad = 16, offset = 32, fetch = 64, gather = 128, levels = 256,
    sampled = plain | bias | lod | grad | levels,
};

struct Shape {
    std::string_view name;  // after "sampler" or "image"
    int axes;
    bool arrayed, shadow;
    uint16_t features;

    int coordinates() const { return axes + arrayed; }
    bool is_cube() const { return name.starts_with("Cube"); }
    bool is_multisample() const { return name.starts_with("2DMS"); }
    bool has(uint16_t all) const { return (features & all) == all; }
};

constexpr Shape shapes[] = {
    {"1D",              1, false, false, sampled | proj | offset | fetch},
    {"2D",              2, false, false, sampled | proj | offset | fetch | gather},
    {"3D",              3, false, false, sampled | proj | offset | fetch},
    {"Cube",            3, false, false, sampled | gather},
    {"1DArray",         1, true,  false, sampled | offset | fetch},
    {"2DArray",         2, true,  false, sampled | offset | fetch | gather},
    {"CubeArray",       3, true,  false, sampled | gather},
    {"2DRect",          2, false, false, plain | grad | proj | offset | fetch},
    {"Buffer",          1, false, false, fetch},
    {"2DMS",            2, false, false, fetch},
    {"2DMSArray",       2, true,  false, fetch},
    {"1DShadow",        1, false, true,  sampled | proj | offset},
    {"2DShadow",        2, false, true,  sampled | proj | offset | gather},
    {"CubeShadow",      3, false, true,  plain | bias | grad | levels | gather},
    {"1DArrayShadow",   1, true,  true,  sampled | offset},
    {"2DArrayShadow",   2, true,  true,  plain | grad | offset | levels | gather},
    {"CubeArrayShadow", 3, true,  true,  plain | levels | gather},
    {"2DRectShadow",    2, false, true,  plain | grad | proj | offset},
};
constexpr Shape external{"ExternalOES", 2, false, false, plain | bias | proj | fetch | levels};
// clang-format on

constexpr Condition v130{{130, 300}};
constexpr Condition external_essl3{{0, 0, OES_EGL_image_external_essl3}};

bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

bool has(const Language* language, const Since& since) { return !language || language->has(since); }

std::string floats(int count) { return count == 1 ? "float" : fmt::format("vec{}", count); }
std::string ints(int count) { return count == 1 ? "int" : fmt::format("ivec{}", count); }

// One overload, which grows by a parameter and its operand at a time.
class Overload {
public:
    Overload(const Shape& shape, bool generic)
        : generic_(generic && !shape.shadow && &shape != &external),
          parameters_(fmt::format("{}sampler{} s", generic_ ? "g" : "", shape.name)) {}

    std::string_view texel() const { return generic_ ? "gvec4" : "vec4"; }
    void parameter(std::string_view type, std::string_view name) { parameters_ += fmt::format(", {} {}", type, name); }
    void operand(std::string_view name, std::string_view value) { operands_ += fmt::format(", __{}({})", name, value); }
    Overload& pass(std::string_view type, std::string_view name, std::string_view as) {
        parameter(type, name);
        operand(as, name);
        return *this;
    }
    void write(std::string& text, std::string_view result, std::string_view name, std::string_view operation) const {
        text += fmt::format("{} {}({}) {{ return __tex_{}(s{}){}; }}\n", result, name, parameters_, operation,
                            operands_, result == "float" ? ".x" : "");
    }

private:
    bool generic_;
    std::string parameters_, operands_;
};

struct Lookup {
    std::string_view name;
    uint16_t features;
    bool legacy;  // of floats only, and a comparison gives a vec4
    bool with_bias;
    bool scalar_shadow = !legacy;
};

void write_lookup(std::string& text, const Lookup& lookup, const Shape& shape, int size) {
    constexpr std::string_view components = "xyzw";
    Overload overload(shape, !lookup.legacy);
    overload.parameter(floats(size), "p");
    const int count = shape.coordinates();
    overload.operand("coordinate", size == count ? "p" : fmt::format("p.{}", components.substr(0, count)));
    if (lookup.features & proj) overload.operand("projector", fmt::format("p.{}", components[size - 1]));
    if (shape.shadow && count == 4) overload.pass("float", "r", "comparator");
    if (shape.shadow && count < 4) overload.operand("comparator", count == 3 ? "p.w" : "p.z");
    if (lookup.features & lod) overload.pass("float", "l", "level");
    if (lookup.features & grad) overload.pass(floats(shape.axes), "x", "ddx").pass(floats(shape.axes), "y", "ddy");
    if (lookup.features & offset) overload.pass("__texel_offset " + ints(shape.axes), "o", "offset");

    const std::string_view result = shape.shadow && lookup.scalar_shadow ? "float" : overload.texel();
    const bool implicit = (lookup.features & (lod | grad)) == 0;
    const std::string_view operation = implicit ? "sample" : lookup.features & lod ? "sample_level" : "sample_gradient";
    overload.write(text, result, lookup.name, operation);
    if (implicit && lookup.with_bias && shape.has(bias))
        overload.pass("float", "b", "bias").write(text, result, lookup.name, "sample_bias");
}

void write_lookups(std::string& text, const Lookup& lookup, const Shape& shape) {
    if (!shape.has(lookup.features)) return;
    const int count = shape.coordinates();
    if (lookup.features & proj) {
        if (!shape.shadow && count < 3) write_lookup(text, lookup, shape, count + 1);
        write_lookup(text, lookup, shape, 4);
    } else {
        write_lookup(text, lookup, shape, !shape.shadow ? count : count < 3 ? 3 : 4);
    }
}

uint16_t take_features(std::string_view& rest) {
    uint16_t features = take(rest, "Proj") ? plain | proj : plain;
    if (take(rest, "Lod")) return features | lod;
    return take(rest, "Grad") ? features | grad : features;
}

bool in_fragment_shader(const Language* language) { return !language || language->stage == Stage::fragment; }

void write_modern(std::string& text, std::string_view name, std::string_view rest, const Language* language) {
    uint16_t features = take_features(rest);
    if (take(rest, "Offset")) features |= offset;
    if (!rest.empty() || !v130.holds(language)) return;
    const Lookup lookup{name, features, false, in_fragment_shader(language)};
    for (const Shape& shape : shapes) {
        // ES has no textureOffset of an array of shadows.
        if (features == (plain | offset) && shape.name == "2DArrayShadow" && !has(language, {130, 0})) continue;
        write_lookups(text, lookup, shape);
    }
    if (external_essl3.holds(language)) write_lookups(text, lookup, external);
}

bool legacy_exists(const Language& language, const Shape& shape, uint16_t features, std::string_view suffix) {
    const bool explicit_level = (features & (lod | grad)) != 0;
    if (language.es) {
        if (language.version != 100 || (shape.name == "3D" && !language.has(OES_texture_3D))) return false;
        if (shape.name != "2D" && shape.name != "3D" && shape.name != "Cube" && shape.name != "2DShadow") return false;
        if (shape.shadow) return suffix == "EXT" && !explicit_level && language.has(EXT_shadow_samplers);
        if (suffix == "EXT")
            return explicit_level && shape.name != "3D" && language.has(EXT_shader_texture_lod) &&
                   ((features & grad) != 0 || language.stage == Stage::fragment);
        return suffix.empty() && !(features & grad) && (!explicit_level || language.stage == Stage::vertex);
    }
    if (shape.is_cube() && (shape.arrayed || shape.shadow)) return false;
    if (shape.arrayed && !language.has(EXT_texture_array)) return false;
    if (features & grad) return suffix == "ARB" && !shape.arrayed && language.has(ARB_shader_texture_lod);
    return suffix.empty() &&
           (!explicit_level || language.stage == Stage::vertex || language.has(Since{130, 0, ARB_shader_texture_lod}));
}

// The functions from before GLSL 1.30, which have the shape in their name.
void write_legacy(std::string& text, std::string_view name, std::string_view after_prefix, const Language* language) {
    if (!language) return;
    const bool shadow = name.starts_with("shadow");
    for (const Shape& shape : shapes) {
        std::string_view rest = after_prefix;
        if (shape.shadow != shadow || !take(rest, shape.name.substr(0, shape.name.find("Shadow")))) continue;
        const uint16_t features = take_features(rest);
        if (!legacy_exists(*language, shape, features, rest)) continue;
        const bool with_bias = in_fragment_shader(language) && !(shadow && language->es);
        write_lookups(text, {name, features, true, with_bias, language->es}, shape);
        if (shape.name == "2D" && language->has(OES_EGL_image_external))
            write_lookups(text, {name, features, true, false}, external);
    }
}

void write_size(std::string& text, const Shape& shape) {
    Overload overload(shape, true);
    if (shape.has(levels)) overload.pass("int", "l", "level");
    overload.write(text, ints(shape.coordinates() - shape.is_cube()), "textureSize", "size");
}

void write_fetch(std::string& text, std::string_view name, const Shape& shape) {
    const bool with_offset = name.ends_with("Offset");
    if (!shape.has(with_offset ? fetch | offset : fetch)) return;
    Overload overload(shape, true);
    overload.pass(ints(shape.coordinates()), "p", "coordinate");
    if (shape.has(levels)) overload.pass("int", "l", "level");
    if (shape.is_multisample()) overload.pass("int", "i", "sample");
    if (with_offset) overload.pass("__texel_offset " + ints(shape.axes), "o", "offset");
    overload.write(text, overload.texel(), name, shape.is_multisample() ? "fetch_multisample" : "fetch");
}

// ARB_texture_gather reads only the first component, and does not compare.
void write_gather(std::string& text, std::string_view name, const Shape& shape, bool complete) {
    const bool with_offset = name.ends_with("Offset");
    if (!shape.has(with_offset ? gather | offset : gather) || (shape.shadow && !complete)) return;
    Overload overload(shape, true);
    overload.pass(floats(shape.coordinates()), "p", "coordinate");
    if (shape.shadow) overload.pass("float", "r", "comparator");
    if (with_offset) overload.pass("__gather_offset ivec2", "o", "offset");
    overload.write(text, overload.texel(), name, "gather");
    if (complete && !shape.shadow)
        overload.pass("__component int", "c", "component").write(text, overload.texel(), name, "gather");
}

void write_special(std::string& text, std::string_view name, const Shape& shape, const Language* language) {
    if (name == "textureSize") {
        if (v130.holds(language)) write_size(text, shape);
    } else if (name == "texelFetch" || name == "texelFetchOffset") {
        if (v130.holds(language)) write_fetch(text, name, shape);
    } else if (name == "textureGather" || name == "textureGatherOffset") {
        if (has(language, {400, 310, ARB_texture_gather})) write_gather(text, name, shape, has(language, {400, 310}));
    } else if (name == "textureQueryLevels") {
        if (shape.has(levels) && has(language, {430, 0, ARB_texture_query_levels}))
            Overload(shape, true).write(text, "int", name, "level_count");
    } else if (name == "textureQueryLOD" || name == "textureQueryLod") {
        if (shape.has(levels) && Condition{{400, 0, ARB_texture_query_lod}, Stage::fragment}.holds(language))
            Overload(shape, true).pass(floats(shape.axes), "p", "coordinate").write(text, "vec2", name, "query_level");
    }
}

void write_image_atomic(std::string& text, std::string_view name, std::string_view parameters,
                        std::string_view arguments, const Language* language) {
    constexpr std::pair<std::string_view, std::string_view> operations[] = {
        {"Add", "add"}, {"Min", "min"}, {"Max", "max"},           {"And", "and"},
        {"Or", "or"},   {"Xor", "xor"}, {"Exchange", "exchange"}, {"CompSwap", "compare_swap"},
    };
    if (!has(language, {420, 320, ARB_shader_image_load_store | OES_shader_image_atomic})) return;
    for (const auto& [suffix, operation] : operations) {
        if (name.substr(std::string_view("imageAtomic").size()) != suffix) continue;
        const bool swap = suffix == "CompSwap";
        for (const std::string_view type : {"int", "uint", "float"}) {
            const bool is_float = type == "float";
            if (is_float &&
                (suffix != "Exchange" || !has(language, {450, 320, ARB_ES3_1_compatibility | OES_shader_image_atomic})))
                continue;
            text += fmt::format("{0} {1}({2}{3}, {4}{0} x) {{ return __image_atomic_{5}({6}, {7}x); }}\n", type, name,
                                type.substr(0, !is_float), parameters, swap ? fmt::format("{} old, ", type) : "",
                                operation, arguments, swap ? "old, " : "");
        }
    }
}

}  // namespace

void write_texture_functions(std::string& text, std::string_view name, const Language* language) {
    std::string_view rest = name;
    if (take(rest, "shadow")) return write_legacy(text, name, rest, language);
    if (take(rest, "texture")) {
        write_modern(text, name, rest, language);
        write_legacy(text, name, rest, language);
    }
    if (!name.starts_with("tex") || !text.empty()) return;
    for (const Shape& shape : shapes) write_special(text, name, shape, language);
    if (external_essl3.holds(language)) write_special(text, name, external, language);
}

void write_image_functions(std::string& text, std::string_view name, const Language* language) {
    if (!name.starts_with("image") || !has(language, {420, 310, ARB_shader_image_load_store})) return;
    for (const Shape& shape : shapes) {
        if (shape.shadow) continue;
        // The third coordinate of a cube array's image counts faces and layers together.
        const std::string parameters =
            fmt::format("image{} m, {} p{}", shape.name, ints(shape.is_cube() ? 3 : shape.coordinates()),
                        shape.is_multisample() ? ", int i" : "");
        const std::string_view arguments = shape.is_multisample() ? "m, p, i" : "m, p";
        if (name == "imageLoad") {
            text +=
                fmt::format("gvec4 imageLoad(readonly g{}) {{ return __image_load({}); }}\n", parameters, arguments);
        } else if (name == "imageStore") {
            text += fmt::format("void imageStore(writeonly g{}, gvec4 x) {{ __image_store({}, x); }}\n", parameters,
                                arguments);
        } else if (name == "imageSize" && has(language, {430, 310, ARB_shader_image_size})) {
            text += fmt::format("{} imageSize(readonly writeonly gimage{} m) {{ return __image_size(m); }}\n",
                                ints(shape.coordinates() - shape.is_cube()), shape.name);
        } else if (name.starts_with("imageAtomic")) {
            write_image_atomic(text, name, parameters, arguments, language);
        }
    }
}

}  // namespace tepui::glsl::builtins
