#include "compiler/glsl/builtins/variables.h"

#include <algorithm>

#include "compiler/glsl/builtins/constants.h"
#include "compiler/glsl/check/features.h"

namespace tepui::glsl {
namespace {

using enum Extension;
using ir::Precision;
using ir::Stage;

constexpr uint8_t bit(Stage stage) { return 1 << static_cast<int>(stage); }
constexpr uint8_t vs = bit(Stage::vertex), gs = bit(Stage::geometry), fs = bit(Stage::fragment);
constexpr uint8_t cs = bit(Stage::compute);

enum class Length : uint8_t { none, unsized, one, draw_buffers, dual_source, lights, units, coords, planes };

// Where it exists, beyond its `since`.
enum Era : uint8_t { any, fixed_function, es100, before_user_outputs };

constexpr Since always{110, 100};
constexpr Since sample_shading{400, 320, ARB_sample_shading | OES_sample_variables};

struct Row {
    std::string_view name;
    Builtin builtin;
    std::string_view type;
    uint8_t inputs, outputs;  // the stages in which it is one; neither for a uniform
    Since since = always;
    Era era = any;
    Length length = Length::none;
    Precision precision = Precision::high;
};

constexpr Row legacy(std::string_view name, Builtin builtin, std::string_view type, uint8_t inputs, uint8_t outputs,
                     Length length = Length::none) {
    return {name, builtin, type, inputs, outputs, always, fixed_function, length};
}
constexpr Row state(std::string_view name, std::string_view type, Length length = Length::none) {
    return legacy(name, Builtin::state, type, 0, 0, length);
}
#define MATRIX_STATE(name, length)                                                      \
    state(name, "mat4", Length::length), state(name "Inverse", "mat4", Length::length), \
        state(name "Transpose", "mat4", Length::length), state(name "InverseTranspose", "mat4", Length::length)

// The outputs of a vertex shader are the members of gl_PerVertex, in this order.
constexpr Row variables[] = {
    {"gl_Position", Builtin::position, "vec4", 0, vs | gs},
    {"gl_PointSize", Builtin::point_size, "float", 0, vs | gs},
    {"gl_ClipDistance", Builtin::clip_distance, "float", fs, vs | gs, {130}, any, Length::unsized},
    {"gl_VertexID", Builtin::vertex_id, "int", vs, 0, {130, 300}},
    {"gl_InstanceID", Builtin::instance_id, "int", vs, 0, {140, 300, ARB_draw_instanced}},
    {"gl_InstanceIDARB", Builtin::instance_id, "int", vs, 0, {0, 0, ARB_draw_instanced}},
    {"gl_in", Builtin::per_vertex, "", gs, 0},
    {"gl_PrimitiveIDIn", Builtin::primitive_id_in, "int", gs, 0},
    {"gl_PrimitiveID", Builtin::primitive_id, "int", fs, gs, feature::geometry},
    {"gl_Layer", Builtin::layer, "int", 0, gs},

    {"gl_FragCoord", Builtin::frag_coord, "vec4", fs, 0},
    {"gl_FrontFacing", Builtin::front_facing, "bool", fs, 0},
    {"gl_PointCoord", Builtin::point_coord, "vec2", fs, 0, always, any, Length::none, Precision::medium},
    {"gl_HelperInvocation", Builtin::helper_invocation, "bool", fs, 0, {450, 310, ARB_ES3_1_compatibility}},
    {"gl_SampleID", Builtin::sample_id, "int", fs, 0, sample_shading},
    {"gl_SamplePosition", Builtin::sample_position, "vec2", fs, 0, sample_shading},
    {"gl_SampleMaskIn", Builtin::sample_mask_in, "int", fs, 0, {400, 320, OES_sample_variables}, any, Length::one},
    {"gl_SampleMask", Builtin::sample_mask, "int", 0, fs, sample_shading, any, Length::one},
    {"gl_FragColor", Builtin::frag_color, "vec4", 0, fs, always, before_user_outputs, Length::none, Precision::medium},
    {"gl_FragData", Builtin::frag_data, "vec4", 0, fs, always, before_user_outputs, Length::draw_buffers,
     Precision::medium},
    {"gl_SecondaryFragColorEXT", Builtin::secondary_frag_color, "vec4", 0, fs, {0, 0, EXT_blend_func_extended}, es100},
    {"gl_SecondaryFragDataEXT",
     Builtin::secondary_frag_data,
     "vec4",
     0,
     fs,
     {0, 0, EXT_blend_func_extended},
     es100,
     Length::dual_source},
    {"gl_FragDepth", Builtin::frag_depth, "float", 0, fs, {110, 300}},
    {"gl_FragDepthEXT", Builtin::frag_depth, "float", 0, fs, {0, 0, EXT_frag_depth}},

    {"gl_NumWorkGroups", Builtin::num_workgroups, "uvec3", cs, 0},
    {"gl_WorkGroupID", Builtin::workgroup_id, "uvec3", cs, 0},
    {"gl_LocalInvocationID", Builtin::local_invocation_id, "uvec3", cs, 0},
    {"gl_GlobalInvocationID", Builtin::global_invocation_id, "uvec3", cs, 0},
    {"gl_LocalInvocationIndex", Builtin::local_invocation_index, "uint", cs, 0},

    {"gl_DepthRange", Builtin::state, "gl_DepthRangeParameters", 0, 0},
    {"gl_NumSamples", Builtin::state, "int", 0, 0, sample_shading, any, Length::none, Precision::low},

    legacy("gl_Vertex", Builtin::vertex, "vec4", vs, 0),
    legacy("gl_Normal", Builtin::normal, "vec3", vs, 0),
    legacy("gl_Color", Builtin::color, "vec4", vs | fs, 0),
    legacy("gl_SecondaryColor", Builtin::secondary_color, "vec4", vs | fs, 0),
    legacy("gl_FogCoord", Builtin::fog_coord, "float", vs, 0),
    legacy("gl_MultiTexCoord0", Builtin::multi_tex_coord0, "vec4", vs, 0),
    legacy("gl_MultiTexCoord1", Builtin::multi_tex_coord1, "vec4", vs, 0),
    legacy("gl_MultiTexCoord2", Builtin::multi_tex_coord2, "vec4", vs, 0),
    legacy("gl_MultiTexCoord3", Builtin::multi_tex_coord3, "vec4", vs, 0),
    legacy("gl_MultiTexCoord4", Builtin::multi_tex_coord4, "vec4", vs, 0),
    legacy("gl_MultiTexCoord5", Builtin::multi_tex_coord5, "vec4", vs, 0),
    legacy("gl_MultiTexCoord6", Builtin::multi_tex_coord6, "vec4", vs, 0),
    legacy("gl_MultiTexCoord7", Builtin::multi_tex_coord7, "vec4", vs, 0),
    legacy("gl_ClipVertex", Builtin::clip_vertex, "vec4", 0, vs | gs),
    legacy("gl_FrontColor", Builtin::front_color, "vec4", 0, vs | gs),
    legacy("gl_BackColor", Builtin::back_color, "vec4", 0, vs | gs),
    legacy("gl_FrontSecondaryColor", Builtin::front_secondary_color, "vec4", 0, vs | gs),
    legacy("gl_BackSecondaryColor", Builtin::back_secondary_color, "vec4", 0, vs | gs),
    legacy("gl_TexCoord", Builtin::tex_coord, "vec4", fs, vs | gs, Length::unsized),
    legacy("gl_FogFragCoord", Builtin::fog_frag_coord, "float", fs, vs | gs),

    MATRIX_STATE("gl_ModelViewMatrix", none),
    MATRIX_STATE("gl_ProjectionMatrix", none),
    MATRIX_STATE("gl_ModelViewProjectionMatrix", none),
    MATRIX_STATE("gl_TextureMatrix", coords),
    state("gl_NormalMatrix", "mat3"),
    state("gl_NormalScale", "float"),
    state("gl_ClipPlane", "vec4", Length::planes),
    state("gl_Point", "gl_PointParameters"),
    state("gl_FrontMaterial", "gl_MaterialParameters"),
    state("gl_BackMaterial", "gl_MaterialParameters"),
    state("gl_LightSource", "gl_LightSourceParameters", Length::lights),
    state("gl_LightModel", "gl_LightModelParameters"),
    state("gl_FrontLightModelProduct", "gl_LightModelProducts"),
    state("gl_BackLightModelProduct", "gl_LightModelProducts"),
    state("gl_FrontLightProduct", "gl_LightProducts", Length::lights),
    state("gl_BackLightProduct", "gl_LightProducts", Length::lights),
    state("gl_TextureEnvColor", "vec4", Length::units),
    state("gl_EyePlaneS", "vec4", Length::coords),
    state("gl_EyePlaneT", "vec4", Length::coords),
    state("gl_EyePlaneR", "vec4", Length::coords),
    state("gl_EyePlaneQ", "vec4", Length::coords),
    state("gl_ObjectPlaneS", "vec4", Length::coords),
    state("gl_ObjectPlaneT", "vec4", Length::coords),
    state("gl_ObjectPlaneR", "vec4", Length::coords),
    state("gl_ObjectPlaneQ", "vec4", Length::coords),
    state("gl_Fog", "gl_FogParameters"),
};

struct StructRow {
    std::string_view name;
    std::string_view members;  // each is its number of floats, its name and a space
    Era era = fixed_function;
};

constexpr StructRow structs[] = {
    {"gl_DepthRangeParameters", "1near 1far 1diff ", any},
    {"gl_PointParameters",
     "1size 1sizeMin 1sizeMax 1fadeThresholdSize 1distanceConstantAttenuation 1distanceLinearAttenuation "
     "1distanceQuadraticAttenuation "},
    {"gl_MaterialParameters", "4emission 4ambient 4diffuse 4specular 1shininess "},
    {"gl_LightSourceParameters",
     "4ambient 4diffuse 4specular 4position 4halfVector 3spotDirection 1spotExponent 1spotCutoff 1spotCosCutoff "
     "1constantAttenuation 1linearAttenuation 1quadraticAttenuation "},
    {"gl_LightModelParameters", "4ambient "},
    {"gl_LightModelProducts", "4sceneColor "},
    {"gl_LightProducts", "4ambient 4diffuse 4specular "},
    {"gl_FogParameters", "4color 1density 1start 1end 1scale "},
};

const Row* find_row(std::string_view name) {
    const Row* row = std::ranges::find(variables, name, &Row::name);
    return row == std::end(variables) ? nullptr : row;
}

bool in_era(const Language& language, Era era) {
    switch (era) {
    case fixed_function: return language.compatibility;
    case es100: return language.is_es100();
    case before_user_outputs: return !language.es || language.is_es100();
    default: return true;
    }
}

bool in_dialect(const Context& context, const Row& row) {
    return context.language.has(row.since) && in_era(context.language, row.era);
}

std::optional<Mode> mode_here(const Context& context, const Row& row) {
    if (!in_dialect(context, row)) return std::nullopt;
    if (row.inputs & bit(context.stage())) return Mode::input;
    if (row.builtin == Builtin::state) return Mode::uniform;
    const bool left_out = (row.outputs & vs) && context.unit.redeclares_per_vertex_out;
    return (row.outputs & bit(context.stage())) && !left_out ? std::optional(Mode::output) : std::nullopt;
}

uint32_t length_of(const Context& context, Length length) {
    const ir::Limits& limits = context.options.limits;
    switch (length) {
    case Length::one: return 1;
    case Length::draw_buffers: return limits.color_targets;
    case Length::dual_source: return limits.dual_source_targets;
    case Length::lights: return max_lights;
    case Length::units: return max_texture_units;
    case Length::coords: return max_texture_coords;
    case Length::planes: return limits.clip_distances;
    default: return 0;
    }
}

const Type* type_of(Context& context, const Row& row) {
    if (row.builtin == Builtin::per_vertex) {
        const Type* block = ir::block_type(context.arena, "gl_PerVertex", per_vertex_members(context), {});
        return ir::array_type(context.arena, block, context.unit.layout.input_primitive ? context.input_vertices : 0);
    }
    const Type* type = nullptr;
    if (row.type.starts_with("gl_")) {
        Name* name = context.names.intern(row.type);
        type = (name->symbol ? name->symbol : create_builtin_symbol(context, name))->type;
    } else {
        type = &*std::ranges::find(ir::predefined_types(), row.type, &Type::name);
    }
    return row.length == Length::none ? type : ir::array_type(context.arena, type, length_of(context, row.length));
}

Variable* create_variable(Context& context, const Row& row, Mode mode) {
    Variable* variable = context.build.variable(row.name, type_of(context, row), mode);
    variable->builtin = row.builtin;
    if (context.language.es && variable->type->without_arrays()->is_numeric())
        variable->qualifiers.precision = row.precision;
    context.unit.globals.push_back(variable);
    return variable;
}

const Type* create_struct(Context& context, const StructRow& row) {
    std::vector<ir::Member> members;
    for (std::string_view rest = row.members; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
        members.push_back({rest.substr(1, rest.find(' ') - 1), ir::basic_type(ir::BaseType::float32, rest[0] - '0')});
        if (context.language.es) members.back().qualifiers.precision = Precision::high;
    }
    return ir::struct_type(context.arena, row.name, members);
}

Variable* create_constant(Context& context, std::string_view name, ir::BaseType base, std::span<const uint32_t> words) {
    Variable* variable = context.build.variable(name, ir::basic_type(base, words.size()), Mode::global);
    variable->read_only = true;
    variable->value = context.build.constant(variable->type, context.arena.copy(words));
    return variable;
}

std::optional<Symbol> builtin_symbol(Context& context, std::string_view name) {
    if (const Row* row = find_row(name)) {
        const std::optional<Mode> mode = mode_here(context, *row);
        if (!mode) return std::nullopt;
        return Symbol{.variable = create_variable(context, *row, *mode)};
    }
    for (const StructRow& row : structs)
        if (row.name == name && in_era(context.language, row.era))
            return Symbol{.kind = Symbol::Kind::type, .type = create_struct(context, row)};
    if (const auto& size = context.unit.layout.workgroup_size; size && name == "gl_WorkGroupSize")
        return Symbol{.variable = create_constant(context, name, ir::BaseType::uint32, *size)};
    for (const BuiltinConstant& constant : builtin_constants(context.language, context.options)) {
        if (constant.name != name) continue;
        const auto words = std::span(constant.value).first(constant.components);
        return Symbol{.variable = create_constant(context, name, ir::BaseType::int32, words)};
    }
    return std::nullopt;
}

}  // namespace

Builtin builtin_named(std::string_view name) {
    const Row* row = find_row(name);
    return row ? row->builtin : Builtin::none;
}

Symbol* create_builtin_symbol(Context& context, Name* name) {
    const std::optional<Symbol> symbol = builtin_symbol(context, name->text);
    return symbol ? context.scopes.add_builtin(name, *symbol) : nullptr;
}

std::vector<ir::Member> per_vertex_members(Context& context) {
    std::vector<ir::Member> members;
    for (const Row& row : variables)
        if ((row.outputs & vs) && in_dialect(context, row)) members.push_back({row.name, type_of(context, row)});
    return members;
}

uint32_t builtin_array_limit(const Context& context, std::string_view name) {
    if (name == "gl_ClipDistance") return context.options.limits.clip_distances;
    return name == "gl_TexCoord" ? max_texture_coords : 0;
}

std::optional<Since> builtin_variable_since(std::string_view name) {
    const Row* row = find_row(name);
    return row ? std::optional(row->since) : std::nullopt;
}

void suggest_builtin_variables(const Context& context, Suggestion& suggestion) {
    for (const Row& row : variables)
        if (mode_here(context, row)) suggestion.consider(row.name);
    for (const BuiltinConstant& constant : builtin_constants(context.language, context.options))
        suggestion.consider(constant.name);
}

}  // namespace tepui::glsl
