#include "compiler/ir3/select/prepare.h"
#include "compiler/ir3/select/selector.h"
#include "compiler/ir3/select/stages.h"

namespace tepui::ir3 {
namespace {

class ComputeSelector : public Selector {
public:
    ComputeSelector(const ir::Function& function, const ir::Shader& shader, const Options& options)
        : Selector(function, ir::Stage::compute, compute_constants, options) {
        const auto [x, y, z] = shader.workgroup_size;
        compilation_.workgroup_lanes = x * y * z;
        binary_.compute.shared_bytes = shader.shared_size;
    }

private:
    Operand read_input(const ir::Instr& instr) override {
        const auto number = static_cast<uint32_t>(instr.immediate) - static_cast<uint32_t>(ir::SystemValue::local_id_x);
        const uint32_t axis = number % 3;
        if (number < 3) return input_word(binary_.compute.local_id, 3, axis);
        if (number >= 6) return Operand::external(4 * binary_.constants.first + axis);
        // It is the same for a wave, and comes in shared registers.
        binary_.compute.workgroup_id = isa::first_shared;
        return convert(isa::Type::u32, isa::Type::u32, Operand::physical(full, 4 * (isa::first_shared + axis)));
    }

    void finish() override { add_end(Op::end); }
};

}  // namespace

Compilation select_compute(const ir::Shader& compute, const Options& options) {
    const ir::Function function = prepare(compute, {});
    return ComputeSelector(function, compute, options).run();
}

}  // namespace tepui::ir3
