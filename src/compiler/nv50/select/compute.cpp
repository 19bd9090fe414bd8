#include "compiler/nv50/select/prepare.h"
#include "compiler/nv50/select/selector.h"
#include "compiler/nv50/select/stages.h"

namespace tepui::nv50 {
namespace {

using ir::SystemValue;

class ComputeIo final : public StageIo {
public:
    explicit ComputeIo(Selector& selector) : s_(selector) {}

private:
    Operand special(isa::Special first, uint32_t axis) {
        return s_.b(Op::s2r, {constant(static_cast<uint32_t>(first) + axis)});
    }

    void select(const ir::Instr& instr) override {
        const auto number = static_cast<uint32_t>(instr.immediate) - static_cast<uint32_t>(SystemValue::local_id_x);
        const uint32_t axis = number % 3;
        s_.define(instr.result(), number < 3   ? special(isa::Special::thread_x, axis)
                                  : number < 6 ? special(isa::Special::workgroup_x, axis)
                                               : s_.table(offsetof(Table, workgroup_count) + size_t{4} * axis));
    }

    Selector& s_;
};

}  // namespace

void select_compute(Compilation& out, const ir::Shader& shader, const ComputeKey& key) {
    Selector s(out, ir::Stage::compute, prepare(shader, {}, key.resources), key.resources);
    out.workgroup_warps = (shader.workgroup_size[0] * shader.workgroup_size[1] * shader.workgroup_size[2] + 31) / 32;
    out.binary.shared_bytes = shader.shared_size;
    out.binary.barriers = s.usage.has_barrier;
    ComputeIo io(s);
    s.run(io);
    s.finish();
}

}  // namespace tepui::nv50
