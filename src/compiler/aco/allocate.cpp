#include "compiler/aco/allocate.h"

#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"

namespace tepui::aco {
namespace {

using machine::Pressure;

// Of one SIMD, and the units in which they are handed out. Four SIMDs share the LDS.
constexpr unsigned max_waves = 10, all_sgprs = 800, all_vgprs = 256, all_lds_bytes = 65536, simds = 4;
constexpr unsigned sgpr_granule = 16, vgpr_granule = 4, lds_granule = 512;
constexpr unsigned pair = 2;

unsigned round_up(unsigned number, unsigned granule) {
    return (std::max(number, 1U) + granule - 1) / granule * granule;
}

unsigned waves_for(unsigned sgprs, unsigned vgprs) {
    return std::min({max_waves, all_sgprs / round_up(sgprs, sgpr_granule), all_vgprs / round_up(vgprs, vgpr_granule)});
}

Pressure registers(unsigned sgprs, unsigned vgprs) {
    return {{static_cast<int>(4 * sgprs), static_cast<int>(4 * vgprs)}};
}

// A comparison, a selection or a carry is four bytes shorter with VCC. A mask wishes for it if no other must have it
// meanwhile.
void wish_for_vcc(Program& program) {
    std::vector<uint32_t> uses_left = machine::count_uses(program), last_used_in(program.value_count());
    uint32_t stretch = 0;
    const auto is_in_vcc = [](const auto& place) {
        return place.fixed && place.type.kind == scalar_file && place.reg == special::vcc;
    };
    for (Block& block : program.blocks) {
        ++stretch;
        for (auto at = block.instrs.rbegin(); at != block.instrs.rend(); ++at) {
            Instr& instr = **at;
            for (Def& def : instr.defs) {
                if (def.type != s2 || !def.is_value()) continue;
                const bool is_local =
                    uses_left[def.id] == 0 && (last_used_in[def.id] == 0 || last_used_in[def.id] == stretch);
                stretch += is_in_vcc(def);
                if (is_local && !def.fixed && is_hardware(op_of(instr)) &&
                    row_of(op_of(instr)).encoding != amd::Encoding::smem)
                    def.reg = special::vcc;
            }
            for (const Operand& operand : instr.operands) {
                if (!operand.is_value() || operand.type != s2) continue;
                --uses_left[operand.id];
                if (last_used_in[operand.id] == 0) last_used_in[operand.id] = stretch;
            }
        }
    }
}

}  // namespace

Result<Allocation> allocate(Compilation& compilation, const Options& options, bool checks) {
    Program& program = compilation.program;
    // The live mask and the temporary come on top.
    const unsigned above = hidden_sgprs(compilation.scratch_bytes != 0) + (compilation.has_live_mask ? pair : 0) + pair;
    const auto budget = [&](unsigned waves) {
        return registers(all_sgprs / waves / sgpr_granule * sgpr_granule - above,
                         all_vgprs / waves / vgpr_granule * vgpr_granule);
    };
    // All waves of a workgroup must fit at once.
    const unsigned least_waves = std::max((compilation.workgroup_lanes + 64 * simds - 1) / (64 * simds), 1U);
    Pressure limit = registers(options.sgprs / pair * pair - 2 * pair, options.vgprs);
    limit[vector_file] = std::min(limit[vector_file], budget(least_waves)[vector_file]);

    const Pressure needed = machine::schedule_for_pressure(program, budget(max_waves));
    Pressure goal = budget(std::max(waves_for(needed[scalar_file] / 4 + above, needed[vector_file] / 4), 1U));
    // What alignment wastes must not become a spill.
    const Pressure unspilled = limit - registers(6, 0);
    for (const unsigned file : {scalar_file, vector_file}) goal[file] = std::min(goal[file], unspilled[file]);
    if (options.optimize) {
        // Vectors must be contiguous, so the last few registers would cost more copies than they hide latency.
        machine::schedule_for_latency(program, goal - registers(16, 4));
        machine::reuse_collected(program, goal);
    }

    Allocation result;
    if (needed.exceeds(unspilled)) {
        result.scalar_spill_bytes = machine::spill(program, scalar_file, limit[scalar_file]);
        result.lane_vgprs = std::min((result.scalar_spill_bytes / 4 + 63) / 64, limit[vector_file] / 4U / 16);
        limit -= registers(0, result.spill_vgprs());
        result.vector_spill_bytes = machine::spill(program, vector_file, limit[vector_file]);
    }
    wish_for_vcc(program);
    if (options.listing != nullptr) *options.listing += machine::to_string(program);
    if (checks) TRY(machine::validate(program));

    const Pressure used = TRY(machine::allocate_registers(program, goal, limit));
    if (checks) TRY(machine::check_allocation(program, limit));
    machine::eliminate_phis(program);
    machine::lower_copies(program);
    result.sgprs = (used[scalar_file] + 3) / 4;
    result.vgprs = (used[vector_file] + 3) / 4;
    return result;
}

// A pixel wave keeps three vertices' inputs in LDS.
uint32_t waves_per_simd(const Compilation& compilation) {
    const Binary& binary = compilation.binary;
    const unsigned lds = binary.lds_bytes + 3 * 16 * static_cast<unsigned>(binary.fragment.inputs.size());
    const unsigned by_lds = all_lds_bytes / round_up(lds, lds_granule) * ((compilation.workgroup_lanes + 63) / 64);
    return std::min(waves_for(binary.sgprs, binary.vgprs), std::max(by_lds / simds, 1U));
}

}  // namespace tepui::aco
