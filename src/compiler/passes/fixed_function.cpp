#include "compiler/passes/fixed_function.h"

#include <utility>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "util/arithmetic.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint32_t alpha_target = target::color + 3;

// As ir::rewrite, with code after the last instruction.
template <class Visit, class Finish>
void rewrite_and_append(Function& function, Visit visit, Finish finish) {
    const Function source = std::exchange(function, {});
    Builder builder(function);
    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next()) visit(builder, rewriter, *instr);
    builder.exact = false;
    finish(builder);
}

template <class Finish>
void append(Function& function, Finish finish) {
    rewrite_and_append(function, [](Builder&, Rewriter&, const Instr&) {}, finish);
}

bool is_within(const Instr& instr, uint32_t first, uint32_t count) { return instr.immediate - first < count; }
bool stores(const Instr& instr, uint32_t first, uint32_t count = 1) {
    return instr.op == Op::store_output && is_within(instr, first, count);
}

bool reads_input(const Instr& instr, uint32_t first, uint32_t count) {
    const bool interpolates = instr.op == Op::interpolate_at_centroid || instr.op == Op::interpolate_at_sample ||
                              instr.op == Op::interpolate_at_offset;
    return (instr.op == Op::load_input || interpolates) && is_within(instr, first, count);
}

template <class E = Float>
E system_value(Builder& builder, SystemValue value) {
    return E(builder, builder.emit(Op::load_system, {}, static_cast<uint64_t>(value))[0]);
}

Float load_constant(Builder& builder, uint32_t offset) {
    return {builder, builder.emit(Op::load_constant, {builder.constant(offset)})[0]};
}

Bool compare(uint8_t passes, Float a, Float b) {
    const Bool results[] = {Bool(*a.builder, false), a < b, a == b, a <= b, a > b, a != b, a >= b,
                            Bool(*a.builder, true)};
    return results[passes];
}

}  // namespace

void clamp_outputs(Function& function, uint32_t first, uint32_t count) {
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (!stores(instr, first, count)) return;
        builder.emit(Op::store_output, {saturate(Float(builder, rewriter.operands()[0]))}, instr.immediate);
        rewriter.replace();
    });
}

void keep_outputs(Function& function, const std::bitset<slot::count>& kept) {
    rewrite(function, [&](Builder&, Rewriter& rewriter, const Instr& instr) {
        if (instr.op == Op::store_output && !kept[instr.immediate]) rewriter.replace();
    });
}

void add_clip_planes(Shader& shader, uint32_t vertex, uint8_t planes, uint32_t offset) {
    std::optional<uint64_t> local;
    const auto position = [&](Builder& builder) {
        if (!local) local = static_cast<uint64_t>(builder.add_local(Width::b32, 4));
        return *local;
    };
    const auto store_distances = [&](Builder& builder) {
        uint32_t next = offset;
        for (const unsigned plane : SetBits(planes)) {
            Float distance(builder, 0.0F);
            for (uint32_t i = 0; i < 4; ++i, next += 4) {
                const Float component(builder,
                                      builder.emit(Op::load_local, {builder.constant(i)}, position(builder))[0]);
                distance = distance + component * load_constant(builder, next);
            }
            builder.emit(Op::store_output, {distance}, slot::clip_distance + plane);
        }
    };
    rewrite_and_append(
        shader.function,
        [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
            if (instr.op == Op::emit_vertex) store_distances(builder);
            if (!stores(instr, vertex, 4)) return;
            builder.emit(Op::store_local, {builder.constant(instr.immediate - vertex), rewriter.operands()[0]},
                         position(builder));
        },
        [&](Builder& builder) {
            if (shader.stage != Stage::geometry) store_distances(builder);
        });
}

void add_edge_flag(Function& function, uint32_t attribute) {
    append(function, [&](Builder& builder) {
        builder.emit(Op::store_output, {builder.emit(Op::load_input, {}, uint64_t{4} * attribute)[0]}, slot::edge_flag);
    });
}

void choose_inputs_by_facing(Shader& shader, uint32_t front, uint32_t back, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) shader.inputs[back + i] = shader.inputs[front + i];
    rewrite(shader.function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (!reads_input(instr, front, count)) return;
        const auto read = [&](uint64_t slot) {
            return Float(builder, builder.emit(instr.op, rewriter.operands(), slot)[0]);
        };
        const Float of_front = read(instr.immediate), of_back = read(instr.immediate - front + back);
        rewriter.replace({select(system_value<Bool>(builder, SystemValue::front_facing), of_front, of_back)});
    });
}

void use_point_coordinate(Function& function, uint32_t first) {
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (!reads_input(instr, first, 4)) return;
        const Float coordinate[] = {system_value(builder, SystemValue::point_s),
                                    system_value(builder, SystemValue::point_t), Float(builder, 0.0F),
                                    Float(builder, 1.0F)};
        rewriter.replace({coordinate[instr.immediate - first]});
    });
}

void divide_primitive_id(Function& function, uint32_t triangles) {
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (!reads_input(instr, slot::primitive_id, 1)) return;
        const UInt id(builder, builder.emit(Op::load_input, {}, slot::primitive_id)[0]);
        rewriter.replace({triangles ? id / triangles : UInt(builder, 0U)});
    });
}

void smooth_points(Function& function) {
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (!stores(instr, target::color, 4 * max_color_targets) || instr.immediate % 4 != 3) return;
        const Float s = system_value(builder, SystemValue::point_s) - 0.5F;
        const Float t = system_value(builder, SystemValue::point_t) - 0.5F;
        const Float pixel(builder, builder.emit(Op::ddx, {s})[0]);
        const Float coverage = saturate((0.5F - sqrt(s * s + t * t)) / pixel + 0.5F);
        builder.emit(Op::discard_if, {coverage == 0.0F});
        builder.emit(Op::store_output, {Float(builder, rewriter.operands()[0]) * coverage}, instr.immediate);
        rewriter.replace();
    });
}

void add_alpha_test(Function& function, uint8_t passes, bool clamp_alpha, uint32_t offset) {
    std::optional<Float> written;
    rewrite_and_append(
        function,
        [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
            if (stores(instr, alpha_target)) written = Float(builder, rewriter.operands()[0]);
        },
        [&](Builder& builder) {
            const Float alpha = written.value_or(Float(builder, 1.0F));
            const Bool passed = compare(passes, clamp_alpha ? saturate(alpha) : alpha, load_constant(builder, offset));
            builder.emit(Op::discard_if, {!passed});
        });
}

// It comes before the shader, which may have side effects.
void add_polygon_stipple(Function& function, uint32_t offset) {
    const Function source = std::exchange(function, {});
    Builder builder(function);
    const auto wrapped = [&](SystemValue axis) {
        return truncate_to_int(system_value(builder, axis)).as<UInt>() & 31U;
    };
    const UInt row(builder, builder.emit(Op::load_constant, {wrapped(SystemValue::frag_y) * 4U + offset})[0]);
    builder.emit(Op::discard_if, {(row << wrapped(SystemValue::frag_x)).as<Int>() >= 0});
    for (Rewriter rewriter(source, builder); rewriter.next();) {
    }
}

}  // namespace tepui::passes
