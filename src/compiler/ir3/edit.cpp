#include "compiler/ir3/edit.h"

#include <algorithm>

#include "compiler/ir3/assembler.h"
#include "hw/adreno/disassemble.h"

namespace tepui::ir3 {

using hw::adreno::Generation;

std::string assembly_of(const Binary& binary) { return hw::adreno::listing(binary.code, Generation::a6xx); }

Result<void> replace_code(Binary& binary, std::string_view text) {
    constexpr int most_for_double_waves = 8;  // on the chip with the fewest registers
    constexpr uint8_t ample_branch_stack = 8;
    Assembly assembly = TRY(assemble(text, Generation::a6xx));
    if (assembly.words.empty()) return Failure{"1: there is no instruction"};
    // Two half registers share a full one.
    const int registers = std::max(assembly.statistics.highest_full, assembly.statistics.highest_half / 2) + 1;
    if (registers > binary.full_registers) {
        binary.full_registers = registers;
        binary.double_wave &= registers <= most_for_double_waves;
    }
    binary.branch_stack = std::max(binary.branch_stack, ample_branch_stack);
    binary.code = std::move(assembly.words);
    return {};
}

}  // namespace tepui::ir3
