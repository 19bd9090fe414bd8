// Joins separately linked stages. Each output keeps its slot, and the inputs of the next program move to meet them.
#include <algorithm>
#include <numeric>

#include "compiler/ir/rewrite.h"
#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

using SlotMap = std::array<uint32_t, ir::slot::count>;

uint32_t columns_of(const Port& port) { return std::max(port.array_size, 1U) * port.type->columns; }

// GL leaves an input undefined that no output matches. Programs count on it to meet the output in the same position, as
// it does with other drivers.
const Port* output_in_position(const Program& producer, const Program& consumer, const Port& input) {
    const size_t position = &input - consumer.input_ports.data();
    if (position >= producer.output_ports.size()) return nullptr;
    const Port& output = producer.output_ports[position];
    const bool taken = std::ranges::count(consumer.input_ports, output.name, &Port::name) != 0;
    return !taken && output.location < 0 && input.location < 0 && output.declaration == input.declaration ? &output
                                                                                                          : nullptr;
}

// The slot of one column or element of an input, and how many scalars it has there.
std::pair<uint32_t, uint32_t> find_column(const Program& producer, const Program& consumer, const Port& input,
                                          uint32_t column) {
    for (const Port& output : producer.output_ports) {
        const bool by_location = input.location >= 0 && output.location >= 0;
        const uint32_t within = by_location ? input.location + column - output.location : column;
        if ((by_location || output.name == input.name) && within < columns_of(output))
            return {output.slot + within * output.type->rows, output.type->rows};
    }
    const Port* output = output_in_position(producer, consumer, input);
    if (!output || column >= columns_of(*output)) return {unassigned, 0};
    return {output->slot + column * output->type->rows, output->type->rows};
}

SlotMap map_inputs(const Program& producer, const Program& consumer) {
    SlotMap map{};
    std::iota(map.begin(), map.end(), 0);
    for (const Port& input : consumer.input_ports) {
        for (uint32_t column = 0; column < columns_of(input); ++column) {
            const auto [slot, rows] = find_column(producer, consumer, input, column);
            for (uint32_t row = 0; row < input.type->rows; ++row)
                map[input.slot + column * input.type->rows + row] = row < rows ? slot + row : unassigned;
        }
    }
    return map;
}

void move_inputs(ir::Shader& shader, const SlotMap& map) {
    const auto varyings = shader.inputs;
    ir::rewrite(shader.function, [&](ir::Builder& builder, ir::Rewriter& rewriter, const ir::Instr& instr) {
        if (!reads_input(instr.op)) return;
        const uint32_t slot = map[instr.immediate];
        if (slot == unassigned) return rewriter.replace({builder.constant(0)});
        shader.inputs[slot] = varyings[instr.immediate];
        rewriter.replace(builder.emit(instr.op, rewriter.operands(), slot));
    });
}

// Calls visit(stage, program, the program before it or null) for each stage of drawing that has a shader.
template <class Visit>
void for_each_stage(const PerStage<const Program*>& programs, Visit visit) {
    const Program* before = nullptr;
    for (const Stage stage : all<Stage>) {
        const Program* program = programs[stage];
        if (stage == Stage::compute || !program || !program->has(stage)) continue;
        visit(stage, *program, before != program ? before : nullptr);
        before = program;
    }
}

Result<void> check_ports(const Program& producer, const Program& consumer) {
    for (const Port& input : consumer.input_ports) {
        const auto output = std::ranges::find_if(producer.output_ports, [&](const Port& of) {
            return of.location == input.location && (of.location >= 0 || of.name == input.name);
        });
        if (output == producer.output_ports.end()) return error("input `{}` has no matching output", input.name);
        if (output->declaration != input.declaration)
            return error("output `{}` and input `{}` differ in type, precision or interpolation", output->name,
                         input.name);
    }
    if (producer.output_ports.size() != consumer.input_ports.size()) return error("an output has no matching input");
    return {};
}

}  // namespace

ir::Program combine(const PerStage<const Program*>& programs) {
    ir::Program code;
    for_each_stage(programs, [&](Stage stage, const Program& program, const Program* producer) {
        code.shaders[stage] = program.code.shaders[stage];
        if (producer && !program.input_ports.empty()) move_inputs(*code.shaders[stage], map_inputs(*producer, program));
        if (stage == Stage::fragment) return;
        code.feedback = program.code.feedback;
        code.feedback_strides = program.code.feedback_strides;
    });
    return code;
}

Result<void> check_interfaces(const PerStage<const Program*>& programs) {
    Result<void> result;
    for_each_stage(programs, [&](Stage, const Program& program, const Program* producer) {
        if (producer && result) result = check_ports(*producer, program);
    });
    return result;
}

}  // namespace tepui::link
