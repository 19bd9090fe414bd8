#include "hw/adreno/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hw/adreno/encoding.h"

namespace tepui::hw::adreno {
namespace {

unsigned texture_src_extent(const Instruction& i, unsigned n) {
    const OpcodeInfo& opcode = info(i.opcode);
    if (n == 2) return 2;
    if (i.opcode == Opcode::dsx || i.opcode == Opcode::dsy || opcode.form == Form::quad_untyped)
        return std::bit_width(i.write_mask);
    if (opcode.form != Form::sample && opcode.form != Form::fetch) return 1;
    const unsigned axes = i.is_3d ? 3 : i.is_vector && i.is_1d ? 1 : 2;
    if (n == 1) return (i.has_offsets ? axes : 0) + (opcode.sources > 1);
    if (i.opcode == Opcode::getlod) return axes;
    const unsigned coordinates = axes + i.is_shadow + i.is_array + i.projected + (i.opcode == Opcode::isamm);
    const bool gradients = i.opcode == Opcode::samgq || (i.opcode >= Opcode::samgp0 && i.opcode <= Opcode::samgp3);
    return gradients ? std::max(coordinates, 4U) + 2 * axes : coordinates;
}

unsigned memory_src_extent(const Instruction& i, unsigned n) {
    const unsigned operands = i.atomic == Atomic::cmpxchg ? 2 : 1;
    const auto pick = [n](std::array<unsigned, 4> extents) { return extents[n]; };
    switch (info(i.opcode).form) {
    case Form::load_global:
    case Form::load_indexed:
    case Form::load_global_constants: return pick({2, 1});
    case Form::store_global:
    case Form::store_indexed: return pick({2, i.count, 1});
    case Form::store_local:
    case Form::store_private: return pick({1, i.count});
    case Form::store_constants: return i.count;
    case Form::load_buffer: return pick({1, i.typed ? i.dimensions : 2U, i.typed ? 2U : 1U});
    case Form::store_buffer: return pick({1, i.count, i.typed ? i.dimensions : 1U, 2});
    case Form::atomic_local: return pick({1, operands});
    case Form::atomic_global: return pick({2, operands});
    case Form::atomic_buffer: return pick({1, operands, i.typed ? i.dimensions : 1U, 2});
    case Form::load_image:
    case Form::store_image: return pick({1, i.dimensions, i.count});
    case Form::atomic_image: return pick({1, i.dimensions, 1 + operands});
    default: return 1;
    }
}

void count_slots(const Instruction& instruction, Statistics& result) {
    result.instructions += issue_slots(instruction) + instruction.nops;
    result.nops += instruction.opcode == Opcode::nop ? issue_slots(instruction) : instruction.nops;
    result.ss += instruction.ss;
    result.sy += instruction.sy;
}

}  // namespace

unsigned dst_extent(const Instruction& instruction) {
    const OpcodeInfo& opcode = info(instruction.opcode);
    if (opcode.form == Form::resource_info || opcode.form == Form::image_info) return 3;
    if (opcode.category == Category::texture) return std::bit_width(instruction.write_mask);
    if (opcode.category == Category::memory) return instruction.count;
    return opcode.form == Form::swizzle || opcode.form == Form::scatter ? 1 : issue_slots(instruction);
}

unsigned src_extent(const Instruction& instruction, unsigned n) {
    switch (info(instruction.opcode).category) {
    case Category::texture: return texture_src_extent(instruction, n);
    case Category::memory: return memory_src_extent(instruction, n);
    default:
        if (instruction.opcode == Opcode::bary_f && n == 1) return 2;
        return instruction.src[n].advances ? instruction.repeat + 1 : 1;
    }
}

unsigned issue_slots(const Instruction& instruction) {
    switch (instruction.opcode) {
    case Opcode::swz: return 2;
    case Opcode::gat:
    case Opcode::sct: return 4;
    case Opcode::movmsk: return instruction.count / 32;
    default: return instruction.repeat + 1;
    }
}

void Statistics::include(const Operand& operand, unsigned extent) {
    const auto last = static_cast<int>((int64_t{operand.value} + extent - 1) >> 2);  // it may be an immediate
    if (operand.file == File::constant || operand.file == File::relative_constant) {
        highest_constant = std::max(highest_constant, last);
    } else if ((operand.file == File::gpr || operand.file == File::relative_gpr) && operand.value < first_shared) {
        int& highest = operand.half ? highest_half : highest_full;
        highest = std::max(highest, last);
    }
}

Statistics statistics(std::span<const uint64_t> program, Generation generation) {
    while (!program.empty() && program.back() == 0) program = program.first(program.size() - 1);
    Statistics result;
    bool in_preamble = false;
    for (const uint64_t word : program) {
        const std::optional<Instruction> instruction = decode(word, generation);
        if (!instruction) continue;
        result.include(instruction->dst, dst_extent(*instruction));
        for (const Operand& dst : instruction->other_dst) result.include(dst, 1);
        for (unsigned n = 0; n < instruction->src.size(); ++n)
            if (instruction->src[n]) result.include(instruction->src[n], src_extent(*instruction, n));

        in_preamble |= instruction->opcode == Opcode::shps;
        if (in_preamble)
            result.preamble_instructions += issue_slots(*instruction) + instruction->nops;
        else
            count_slots(*instruction, result);
        in_preamble &= instruction->opcode != Opcode::shpe;
    }
    return result;
}

std::string to_text(const Statistics& statistics) {
    const auto highest = [](std::string_view file, int index) {
        return index < 0 ? std::string("none") : fmt::format("{}{}", file, index);
    };
    return fmt::format(
        "{} instructions, {} nops, {} (ss), {} (sy), {} in the preamble; highest full {}, half {}, constant {}",
        statistics.instructions, statistics.nops, statistics.ss, statistics.sy, statistics.preamble_instructions,
        highest("r", statistics.highest_full), highest("hr", statistics.highest_half),
        highest("c", statistics.highest_constant));
}

}  // namespace tepui::hw::adreno
