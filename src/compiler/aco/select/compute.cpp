#include "compiler/aco/select/prepare.h"
#include "compiler/aco/select/stages.h"

namespace tepui::aco {
namespace {

using ir::SystemValue;

constexpr unsigned user_sgprs = user_data::workgroup_count + 3;  // the workgroup's id follows

class ComputeIo final : public StageIo {
public:
    ComputeIo(Selector& selector, const ir::Shader& shader) : s_(selector), shader_(shader) {}

private:
    void select(const ir::Instr& instr) override {
        const auto from = [&](SystemValue first) {
            return static_cast<unsigned>(instr.immediate) - static_cast<unsigned>(first);
        };
        if (from(SystemValue::workgroup_count_x) < 3)
            return s_.define(instr.result(),
                             s_.input(s1, user_data::workgroup_count + from(SystemValue::workgroup_count_x)));
        if (from(SystemValue::workgroup_id_x) < 3)
            return s_.define(instr.result(), s_.input(s1, user_sgprs + from(SystemValue::workgroup_id_x)));
        const unsigned axis = from(SystemValue::local_id_x);
        if (shader_.workgroup_size[axis] == 1) return s_.define(instr.result(), constant(0));
        s_.out.binary.vgpr_components = std::max<uint8_t>(s_.out.binary.vgpr_components, axis);
        s_.define(instr.result(), s_.input(v1, axis));
    }

    Selector& s_;
    const ir::Shader& shader_;
};

}  // namespace

Compilation select_compute(const ir::Shader& compute, const Options& options) {
    Compilation out;
    out.binary.user_sgprs = user_sgprs;
    out.binary.lds_bytes = compute.shared_size;
    out.input_sgprs = out.scratch_offset_sgpr = user_sgprs + 3;
    out.workgroup_lanes = compute.workgroup_size[0] * compute.workgroup_size[1] * compute.workgroup_size[2];
    Selector s(out, options);
    const ir::Function function = prepare(compute, {});
    ComputeIo io(s, compute);
    s.run(ir::Stage::compute, function, io, s.input(s2, user_data::table), s.input(s4, user_data::constants));
    s.finish();
    out.input_vgprs = out.binary.vgpr_components + 1;
    return out;
}

}  // namespace tepui::aco
