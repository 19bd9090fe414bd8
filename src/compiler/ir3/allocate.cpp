#include "compiler/ir3/allocate.h"

#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {
namespace {

using machine::Pressure;

// Of one shader processor. Waves come in pairs.
constexpr unsigned max_waves = 16, wave_lanes = 64, branch_stack_entries = 256, shared_bytes = 32768;
constexpr unsigned private_granule = 512, shared_granule = 1024;

struct Occupancy {
    unsigned waves;
    bool double_wave;

    bool operator==(const Occupancy&) const = default;
};

// Waves of 128 lanes pay while eight of them fit, which is Mesa's rule too.
Occupancy occupancy(const Compilation& compilation, const Options& options, unsigned vec4s) {
    const Binary& binary = compilation.binary;
    const bool doubled = compilation.stage >= ir::Stage::fragment && 8 * vec4s <= options.register_file;
    const unsigned width = doubled ? 2 : 1;
    unsigned waves = std::min(max_waves, options.register_file / (std::max(vec4s, 1U) * width) * 2);
    if (binary.branch_stack != 0) waves = std::min(waves, branch_stack_entries / binary.branch_stack);
    if (binary.compute.shared_bytes != 0) {
        const unsigned per_group = align_up(divide_up(compilation.workgroup_lanes, wave_lanes * width), 2);
        waves = std::min(waves, per_group * (shared_bytes / align_up(binary.compute.shared_bytes, shared_granule)));
    }
    return {waves, doubled};
}

Pressure registers(int bytes) { return {{bytes, predicate_bytes}}; }

int register_limit(const Compilation& compilation, const Options& options) {
    // All waves of a workgroup must fit at once.
    const unsigned pairs = std::max(divide_up(compilation.workgroup_lanes, 2 * wave_lanes), 1U);
    const auto bytes =
        static_cast<int>(vec4_bytes * std::min<unsigned>(options.registers, options.register_file / pairs));
    return compilation.has_half_arithmetic ? std::min(bytes, half_reach) : bytes;
}

// The most bytes that cost no more waves than `needed` does.
int affordable(const Compilation& compilation, const Options& options, int needed, int limit) {
    unsigned vec4s = divide_up(needed, vec4_bytes);
    const Occupancy kept = occupancy(compilation, options, vec4s);
    while (static_cast<int>(vec4s) * vec4_bytes < limit && occupancy(compilation, options, vec4s + 1) == kept) ++vec4s;
    return std::min(static_cast<int>(vec4s) * vec4_bytes, limit);
}

void resolve_interface(Compilation& compilation) {
    Binary& binary = compilation.binary;
    const Instr &start = *compilation.program.blocks.front().instrs.front(),
                &end = *compilation.program.blocks.back().instrs.back();
    const auto resolve = [](const auto& places, auto&... ports) {
        for (uint8_t* port : {&ports...}) {
            if (*port != no_register) *port = places[*port].reg / (places[*port].type.kind == half_kind ? 2 : 4);
        }
    };
    VertexInputs& inputs = binary.inputs;
    for (Attribute& attribute : inputs.attributes) resolve(start.defs, attribute.reg);
    resolve(start.defs, inputs.vertex_id, inputs.instance_id, inputs.geometry_header, inputs.primitive_id,
            binary.compute.local_id);
    for (Output& output : binary.outputs.outputs) resolve(end.operands, output.reg);
    resolve(end.operands, binary.outputs.vertex_flags);

    FragmentInfo& fragment = binary.fragment;
    for (uint8_t& port : fragment.barycentrics) resolve(start.defs, port);
    for (Prefetch& prefetch : fragment.prefetches) resolve(start.defs, prefetch.reg);
    resolve(start.defs, fragment.center_rhw, fragment.frag_xy, fragment.frag_zw, fragment.face, fragment.sample_id,
            fragment.sample_mask_in);
    for (uint8_t& port : fragment.colors) resolve(end.operands, port);
    resolve(end.operands, fragment.depth, fragment.stencil, fragment.sample_mask);
}

}  // namespace

Result<Reg> allocate(Compilation& compilation, const Options& options, bool checks) {
    Program& program = compilation.program;
    Binary& binary = compilation.binary;
    int limit = register_limit(compilation, options);
    const int unspilled = limit - 4;  // what the alignment of halves wastes
    const int plenty = affordable(compilation, options, 0, unspilled);
    const int needed = machine::schedule_for_pressure(program, registers(plenty))[general_file];
    // Without some room, vectors fit only by moving other values about.
    constexpr int spare = vec4_bytes;
    int goal = affordable(compilation, options, needed + spare, unspilled);
    if (options.optimize) {
        machine::schedule_for_latency(program, registers(std::max(needed, goal - spare)));
        machine::reuse_collected(program, registers(goal));
    }

    Reg spill_base = machine::no_reg;
    if (needed > unspilled) {
        limit -= 4;
        spill_base = static_cast<Reg>(limit);
        binary.statistics.spilled_bytes = machine::spill(program, general_file, limit);
    }
    // More than are live, so that few results have to wait for an old source to be read.
    goal = std::min(goal, align_up(machine::analyze_liveness(program).pressure[general_file] + 2 * spare, vec4_bytes));
    if (options.listing != nullptr) *options.listing += machine::to_string(program);
    if (checks) TRY(machine::validate(program));

    const int used = TRY(machine::allocate_registers(program, registers(goal), registers(limit)))[general_file];
    if (checks) TRY(machine::check_allocation(program, registers(limit)));
    resolve_interface(compilation);
    machine::eliminate_phis(program);
    machine::lower_copies(program);

    binary.full_registers = divide_up(spill_base != machine::no_reg ? spill_base + 4 : used, vec4_bytes);
    binary.private_bytes = align_up(compilation.local_bytes + binary.statistics.spilled_bytes, private_granule);
    const auto [waves, double_wave] = occupancy(compilation, options, binary.full_registers);
    binary.statistics.waves = waves;
    binary.double_wave = double_wave;
    return spill_base;
}

}  // namespace tepui::ir3
