#include "gl/legacy/variant.h"

#include "compiler/ir/print.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/texture.h"
#include "compiler/passes/fixed_function.h"
#include "compiler/passes/passes.h"
#include "gl/legacy/shading.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::gl::legacy {
namespace {

namespace slot = link::legacy_slot;
using ir::Float;
using ir::Op;

Slots range(uint32_t first, uint32_t count) { return Slots(low_bits(count)) << first; }

Vec4 image_mapping(const Profile& profile, uint32_t) { return profile.shaders->special()->image_mapping; }

// The texel of a pixel rectangle's image that a fragment shows.
ir::Results fetch_pixel(ir::Builder& builder, uint32_t entry, ir::ScalarKind kind, uint32_t mapping) {
    const ir::TextureAccess access{.entry = static_cast<uint8_t>(entry), .kind = kind};
    const ir::Results numbers = builder.emit(Op::load_constant, {builder.constant(mapping)}, 0, 4);
    const ir::Results size = builder.emit(Op::texture_size, {builder.constant(0)}, access.pack(), 3);
    ir::TextureOperands operands{.level = builder.constant(0)};
    for (uint32_t axis = 0; axis < 2; ++axis) {
        const Float window(builder,
                           builder.emit(Op::load_system, {}, static_cast<uint64_t>(ir::SystemValue::frag_x) + axis)[0]);
        const Float texel = (window - Float(builder, numbers[axis])) * Float(builder, numbers[2 + axis]);
        operands.coordinates[axis] = clamp(truncate_to_int(texel), 0, ir::Int(builder, size[axis]) - 1);
    }
    return builder.emit(Op::fetch, pack_operands(Op::fetch, access, operands), access.pack(), 4);
}

// The image decides which fragments there are, or stands for their colour, depth or stencil value.
void add_image(ir::Function& function, Purpose purpose, uint32_t entry, uint32_t mapping) {
    const bool colors = purpose == Purpose::colors || purpose == Purpose::raw_colors;
    const bool depths = purpose == Purpose::depths || purpose == Purpose::depths_and_stencils;
    const ir::Function source = std::exchange(function, {});
    ir::Builder builder(function);
    const ir::Results pixel = fetch_pixel(builder, entry, ir::ScalarKind::floating, mapping);
    if (purpose == Purpose::bitmap) builder.emit(Op::discard_if, {Float(builder, pixel[0]) == 0.0F});

    bool has_depth = false;
    ir::Rewriter rewriter(source, builder);
    while (const ir::Instr* instr = rewriter.next()) {
        const uint64_t component = instr->immediate - slot::front_color;
        if (colors && instr->op == Op::load_input && component < 4) rewriter.replace({pixel[component]});
        if (depths && instr->op == Op::load_system &&
            instr->immediate == static_cast<uint64_t>(ir::SystemValue::frag_z))
            rewriter.replace({pixel[0]});
        has_depth |= instr->op == Op::store_output && instr->immediate == ir::target::depth;
    }
    if (depths && !has_depth) builder.emit(Op::store_output, {pixel[0]}, ir::target::depth);
    if (purpose == Purpose::stencils || purpose == Purpose::depths_and_stencils)
        builder.emit(Op::store_output, {round_to_int(Float(builder, pixel[1]))}, ir::target::stencil);
}

void finish_fragment_stage(ir::Shader& shader, const link::Program* user, const Key& key, Variant& variant) {
    ir::Function& function = shader.function;
    Constants& constants = variant.constants[Stage::fragment];
    if (key.purpose >= Purpose::bitmap) {
        variant.image_entry =
            user ? std::min<size_t>(user->tables[Stage::fragment].textures.size(), ir::max_textures - 1) : unit_count;
        add_image(function, key.purpose, variant.image_entry, constants.place<image_mapping>());
    }
    for (uint32_t i = 0; key.flat && i < 8; ++i)
        if (!user || user->color_follows_shade_model[i / 4])
            shader.inputs[slot::front_color + i].interpolation = ir::Interpolation::flat;
    if (key.two_sided) passes::choose_inputs_by_facing(shader, slot::front_color, slot::back_color, 8);
    for (const unsigned unit : SetBits(key.coord_replace))
        passes::use_point_coordinate(function, slot::tex_coord + 4 * unit);
    if (key.cut_mode) passes::divide_primitive_id(function, key.cut_mode == GL_POLYGON ? 0 : 2);
    if (key.polygon_stipple) passes::add_polygon_stipple(function, constants.place<uniform::polygon_stipple>());
    for (uint32_t i = 0; key.clamp_fragment_colors && i < ir::max_color_targets; ++i)
        if (!user || user->color_kinds[i] == ir::ScalarKind::floating)
            passes::clamp_outputs(function, ir::target::color + 4 * i, 4);
    if (key.smooth_points) passes::smooth_points(function);
    if (key.alpha_func)
        passes::add_alpha_test(function, key.alpha_func - GL_NEVER, key.clamp_alpha,
                               constants.place<uniform::alpha_reference>());
}

// A shader without gl_ClipVertex is clipped by its position, as GLSL 1.30 says.
void add_clip_planes(ir::Shader& shader, uint8_t planes, bool has_clip_vertex, Constants& constants) {
    if (!planes) return;
    const uint32_t first = constants.place<uniform::clip_plane>(*SetBits(planes));
    for (const unsigned i : SetBits(planes)) constants.place<uniform::clip_plane>(i);
    passes::add_clip_planes(shader, has_clip_vertex ? slot::clip_vertex : ir::slot::position, planes, first);
}

struct CapturedRange {
    uint32_t slot, count, offset;
};

constexpr CapturedRange captured_ranges[] = {
    {ir::slot::position, 4, offsetof(CapturedVertex, position)},
    {ir::slot::clip_distance, plane_count, offsetof(CapturedVertex, clip_distances)},
    {slot::front_color, 16, offsetof(CapturedVertex, colors)},
    {slot::tex_coord, 4 * unit_count, offsetof(CapturedVertex, tex_coords)},
    {slot::fog_coord, 1, offsetof(CapturedVertex, fog_coord)},
    {ir::slot::edge_flag, 1, offsetof(CapturedVertex, edge_flag)},
};

void capture_outputs(ir::Program& code, const ir::Shader& last) {
    const Slots written = passes::gather_usage(last.function).outputs;
    code.feedback.clear();
    code.feedback_strides = {sizeof(CapturedVertex)};
    for (const CapturedRange& captured : captured_ranges)
        for (uint32_t i = 0; i < captured.count; ++i)
            if (written[captured.slot + i])
                code.feedback.push_back({static_cast<uint16_t>(captured.slot + i), 0, captured.offset + 4 * i});
}

// Of the last stage before the rasteriser.
Slots needed_outputs(const ir::Program& code, Purpose purpose) {
    Slots needed = range(0, ir::slot::generic);
    if (purpose == Purpose::capture) {
        for (const CapturedRange& captured : captured_ranges) needed |= range(captured.slot, captured.count);
        return needed;
    }
    for (const ir::FeedbackWord& word : code.feedback) needed.set(word.slot);
    return needed | passes::gather_usage(code.shaders[Stage::fragment]->function).inputs;
}

}  // namespace

std::unique_ptr<Variant> make_variant(pipe::Device& device, const Stages& stages, const UserShaders& user,
                                      const Key& key) {
    auto variant = std::make_unique<Variant>();
    const PerStage<const link::Program*> programs = linked_programs(stages);
    ir::Program code = link::combine(programs);
    for (const Stage stage : all<Stage>)
        if (programs[stage]) variant->constants[stage] = Constants(programs[stage]->tables[stage].word_count);

    // From the last stage to the first, so that each knows what the next one reads.
    std::optional<ir::Shader>&fragment = code.shaders[Stage::fragment], &vertex = code.shaders[Stage::vertex];
    if (key.purpose != Purpose::capture) {
        if (!fragment) fragment = generate_fragment_shader(key.fragment, variant->constants[Stage::fragment]);
        finish_fragment_stage(*fragment, programs[Stage::fragment], key, *variant);
        passes::optimize(fragment->function);
    }
    const Slots needed = needed_outputs(code, key.purpose);
    if (vertex) {
        variant->attributes = programs[Stage::vertex]->attributes;
    } else {
        const Slots wanted =
            user.geometry ? user.vertex_reads : needed | range(slot::clip_vertex, key.clip_planes ? 4 : 0);
        vertex = generate_vertex_shader(key, wanted, key.fragment.fog_is_depth && !user.geometry,
                                        variant->constants[Stage::vertex], variant->attributes);
    }
    if (const auto entry = key.edge_flags ? place_attribute(variant->attributes, attribute::edge_flag) : std::nullopt)
        passes::add_edge_flag(vertex->function, *entry);

    const Stage last_stage = user.geometry ? Stage::geometry : Stage::vertex;
    ir::Shader& last = *code.shaders[last_stage];
    add_clip_planes(last, key.clip_planes, !programs[last_stage] || user.outputs[slot::clip_vertex],
                    variant->constants[last_stage]);
    if (key.clamp_vertex_colors) passes::clamp_outputs(last.function, slot::front_color, 16);
    passes::keep_outputs(last.function, needed);
    passes::optimize(last.function);
    if (key.purpose == Purpose::capture) capture_outputs(code, last);

    if (debug_enabled("ir")) log("made a program for fixed-function state:\n{}", ir::to_string(code));
    variant->code = device.create_program(std::move(code));
    return variant;
}

}  // namespace tepui::gl::legacy
