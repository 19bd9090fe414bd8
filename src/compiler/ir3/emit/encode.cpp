#include "compiler/ir3/emit/emit.h"
#include "hw/adreno/encoding.h"
#include "hw/adreno/statistics.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {
namespace {

using isa::Instruction;

constexpr isa::Generation generation = isa::Generation::a6xx;

// Makes `run` repeat once more, if that does what `next` does. It takes the same slots, in fewer words.
bool extend(Instruction& run, const Instruction& next) {
    constexpr int most_repeats = 3;
    const isa::OpcodeInfo& row = info(run.opcode);
    const int step = run.repeat + 1;
    if (next.opcode != run.opcode || !is_alu(row.category) || step > most_repeats || run.nops != 0 || run.ei ||
        run.dst.value >= isa::first_shared || run.opcode == isa::Opcode::swz || run.opcode == isa::Opcode::flat_b)
        return false;

    Instruction longer = run, expected = run;
    expected.repeat = 0;
    expected.ss = expected.sy = false;
    expected.ei = longer.ei = next.ei;
    expected.dst.value += step;
    for (unsigned n = 0; n < row.sources; ++n) {
        isa::Operand& source = longer.src[n];
        const bool can_advance = source.file == isa::File::gpr || source.file == isa::File::constant;
        // Of bary.f it is the location that advances, and never i and j.
        if (step == 1 && (row.form == isa::Form::varying ? n == 0 : can_advance))
            source.advances = next.src[n].value == source.value + 1;
        expected.src[n].advances = false;
        if (source.advances) expected.src[n].value += step;
    }
    if (next != expected) return false;
    run = longer;
    ++run.repeat;
    return true;
}

void join_repeats(std::vector<Instruction>& code) {
    size_t kept = 0;
    for (const Instruction& instruction : code) {
        if (kept == 0 || !extend(code[kept - 1], instruction)) code[kept++] = instruction;
    }
    code.resize(kept);
}

}  // namespace

Result<void> encode(Code& code, Binary& binary) {
    std::vector<int32_t> starts{0};
    for (CodeBlock& block : code) {
        join_repeats(block.code);
        starts.push_back(starts.back() + static_cast<int32_t>(block.code.size()));
    }
    std::vector<uint64_t> words;
    for (size_t b = 0; b < code.size(); ++b) {
        if (code[b].target == CodeBlock::nowhere) continue;
        code[b].code.back().offset = starts[code[b].target] - (starts[b + 1] - 1);
        // Lanes wait at the target, or after a branch backwards. A block that is empty falls into the next.
        for (size_t join :
             {size_t{code[b].target}, code[b].target <= b && code[b].falls_through ? b + 1 : code[b].target}) {
            while (code[join].code.empty()) ++join;
            code[join].code.front().jp = true;
        }
    }
    for (const CodeBlock& block : code) {
        for (const Instruction& instruction : block.code) words.push_back(TRY(isa::encode(instruction, generation)));
    }

    const isa::Statistics counts = isa::statistics(words, generation);
    binary.statistics.instructions = counts.instructions;
    binary.statistics.nops = counts.nops;
    binary.statistics.ss = counts.ss;
    binary.statistics.sy = counts.sy;
    words.resize(align_up(words.size(), isa::program_alignment(generation)));
    binary.code = std::move(words);

    Constants& constants = binary.constants;
    constants.immediates.resize(align_up(constants.immediates.size(), 4));
    constants.length = align_up(first_immediate(constants) + constants.immediates.size() / 4, 4);
    return {};
}

}  // namespace tepui::ir3
