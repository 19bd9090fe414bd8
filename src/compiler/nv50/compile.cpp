// The phases in order. README.md says what each is for.
#include <fmt/core.h>

#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"
#include "compiler/nv50/allocate/allocate.h"
#include "compiler/nv50/emit/emit.h"
#include "compiler/nv50/header.h"
#include "compiler/nv50/optimize/optimize.h"
#include "compiler/nv50/select/stages.h"
#include "hw/nvidia/encoding.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::nv50 {
namespace {

// A multiprocessor has four quarters, and hands a warp its registers in eights.
constexpr uint32_t quarters = 4, registers_per_quarter = 512, register_granule = 8, most_warps = 64;

uint32_t warps_for(uint32_t registers) {
    return std::min(registers_per_quarter / align_up(registers, register_granule) * quarters, most_warps);
}

// All warps of a workgroup must fit at once, and on GM20B in half of the registers.
Pressure limit_of(const Compilation& compilation) {
    const Options& options = compilation.options;
    const uint32_t warps =
        align_up(compilation.workgroup_warps, quarters) / quarters * (options.chip == Chip::gm20b ? 2 : 1);
    const uint32_t registers =
        std::min<uint32_t>(options.registers, registers_per_quarter / warps / register_granule * register_granule);
    return {{static_cast<int>(4 * registers), 4 * options.predicates, flags.bytes}};
}

// A few registers more than the least are spent on sharing constants and hiding latency.
void schedule(Program& program, const Pressure& limit) {
    constexpr int spare = 2 * word.bytes;
    Pressure goal = limit;
    goal[gpr_file] = 0;
    const int needed = machine::schedule_for_pressure(program, goal)[gpr_file];
    goal[gpr_file] = std::min(needed + spare, limit[gpr_file]);
    share_constants(program, goal[gpr_file]);
    machine::schedule_for_latency(program, goal);
}

// The chip holds 16 entries of a warp's stack, and more go to local memory. The sizes are those of Mesa's NAK.
uint32_t stack_bytes(uint32_t depth) { return depth <= 16 ? 0 : align_up((depth + 32) * 16, 512); }

Result<void> encode(Code& code, Binary& binary) {
    isa::CodeWriter writer;
    for (uint32_t at = 0; at < code.lines.size(); ++at) {
        isa::Instruction& instr = code.lines[at].instr;
        if (instr.opcode >= isa::Opcode::bra && instr.opcode <= isa::Opcode::pbk) {
            const uint32_t to = isa::address_of(code.line_of_label[code.lines[at].label]);
            instr.src[0] = {.file = isa::File::target, .value = to - isa::address_of(at) - 8};
        }
        const std::optional<uint64_t> bits = isa::encode(instr);
        if (!bits) return Failure{fmt::format("no form of {} fits", isa::info(instr.opcode).name)};
        writer.add(*bits, instr.control);
        binary.statistics.cycles += instr.control.stall;
    }
    binary.code = writer.finish();
    binary.statistics.instructions = static_cast<uint32_t>(code.lines.size());
    binary.statistics.code_bytes = static_cast<uint32_t>(8 * binary.code.size());
    return {};
}

Result<Allocation> allocate(Compilation& compilation) {
    const Options& options = compilation.options;
    const bool checks = debug_enabled("validate");
    Program& program = compilation.program;
    if (checks) TRY(machine::validate(program));
    if (options.optimize) {
        machine::number_values(program);
        machine::remove_dead_code(program);
        combine(program, compilation.fuses_exact);
        machine::number_values(program);
        predicate_selections(program);
    }
    machine::remove_dead_code(program);
    legalize(program);
    const Pressure limit = limit_of(compilation);
    if (options.optimize) schedule(program, limit);
    if (options.listing != nullptr) *options.listing += machine::to_string(program);
    if (checks) TRY(machine::validate(program));

    const Allocation allocation = TRY(color_registers(program, register_rules(), limit));
    fold_long_immediates(program);
    if (checks) TRY(machine::check_allocation(program, limit));
    machine::eliminate_phis(program);
    machine::lower_copies(program);
    if (options.optimize) machine::schedule_allocated(program);
    return allocation;
}

Result<void> run_phases(Compilation& compilation, bool has_header) {
    const Allocation allocation = TRY(allocate(compilation));
    Binary& binary = compilation.binary;
    Code code = lay_out(compilation.program, binary.local_bytes);
    set_controls(code);
    binary.registers =
        static_cast<uint8_t>(std::max<uint32_t>(allocation.used[gpr_file] / 4, compilation.least_registers));
    binary.local_bytes += align_up(allocation.spill_bytes, 16);
    binary.stack_bytes = stack_bytes(code.stack_depth);
    binary.statistics.warps = warps_for(binary.registers);
    binary.statistics.spills = allocation.spill_bytes / 4;
    binary.statistics.spilled_parts = allocation.spilled_parts;
    if (has_header) {
        Header(binary).finish(binary.writes_memory || std::ranges::any_of(code.lines, [](const Code::Line& line) {
                                  return line.instr.opcode == isa::Opcode::ldg ||
                                         line.instr.opcode == isa::Opcode::suld;
                              }));
    }
    return encode(code, binary);
}

Binary finish(Compilation& compilation, bool has_header) {
    if (const Result<void> done = run_phases(compilation, has_header); !done)
        log("nv50 cannot compile a shader: {}", done.error().message);
    return std::move(compilation.binary);
}

}  // namespace

Binary compile_vertex(const ir::Shader& vertex_or_geometry, const VertexKey& key,
                      std::span<const ir::FeedbackWord> feedback, const Options& options) {
    Compilation compilation(options);
    select_vertex(compilation, vertex_or_geometry, key, feedback);
    return finish(compilation, true);
}

Binary compile_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options) {
    Compilation compilation(options);
    select_fragment(compilation, fragment, key);
    return finish(compilation, true);
}

Binary compile_compute(const ir::Shader& compute, const ComputeKey& key, const Options& options) {
    Compilation compilation(options);
    select_compute(compilation, compute, key);
    return finish(compilation, false);
}

}  // namespace tepui::nv50
