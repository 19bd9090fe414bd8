// Mark i is 0 at the ends of edge i if its flag is set, and else 1. So it is 0 along all of a visible edge, and a
// fragment stays if any of its marks is 0.
#include "gallium/auxiliary/edge_flags.h"

#include <utility>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

namespace tepui::aux {
namespace {

using namespace ir;
using Marks = std::array<uint32_t, edge_marks>;  // slots

// Less than a pixel of the longest edge, and more than interpolation rounds by.
constexpr float nearly_zero = 0x1p-16F;

Shader make_marker(const passes::Usage& vertex, bool passes_primitive_id, const Marks& marks, bool corners) {
    Shader shader{.stage = Stage::geometry,
                  .input_primitive = Primitive::triangles,
                  .output_primitive = Primitive::triangle_strip,
                  .max_vertices = 3};
    {
        Builder builder(shader.function);
        const auto input = [&](uint32_t corner, uint32_t slot) {
            return Float(builder, builder.emit(Op::load_vertex_input, {builder.constant(corner)}, slot)[0]);
        };
        for (uint32_t corner = 0; corner < 3; ++corner) {
            for (uint32_t i = 0; i < slot::count; ++i)
                if (vertex.outputs[i] && i != slot::edge_flag) builder.emit(Op::store_output, {input(corner, i)}, i);
            if (passes_primitive_id)
                builder.emit(Op::store_output,
                             {builder.emit(Op::load_system, {}, static_cast<uint64_t>(SystemValue::primitive_id))[0]},
                             slot::primitive_id);
            for (uint32_t edge = 0; edge < 3; ++edge) {
                const bool is_on = corner == edge || (!corners && corner == (edge + 1) % 3);
                const Float one(builder, 1.0F), zero(builder, 0.0F);
                builder.emit(Op::store_output, {is_on ? select(input(edge, slot::edge_flag) == 0.0F, one, zero) : one},
                             marks[edge]);
            }
            builder.emit(Op::emit_vertex);
        }
    }
    return shader;
}

}  // namespace

void hide_unflagged(Program& program, bool corners) {
    Shader& fragment = *program.shaders[Stage::fragment];
    const passes::Usage vertex = passes::gather_usage(program.shaders[Stage::vertex]->function);
    const passes::Usage read = passes::gather_usage(fragment.function);
    Marks marks;
    for (uint32_t free = slot::generic; uint32_t& mark : marks) {
        while (vertex.outputs[free] || read.inputs[free]) ++free;
        fragment.inputs[mark = free++] = {Interpolation::noperspective};
    }
    program.shaders[Stage::geometry] = make_marker(vertex, read.inputs[slot::primitive_id], marks, corners);

    const Function source = std::exchange(fragment.function, {});
    Builder builder(fragment.function);
    const auto mark = [&](size_t i) { return abs(Float(builder, builder.emit(Op::load_input, {}, marks[i])[0])); };
    builder.emit(Op::discard_if, {min(min(mark(0), mark(1)), mark(2)) > nearly_zero});
    for (Rewriter rewriter(source, builder); rewriter.next();) continue;
}

}  // namespace tepui::aux
