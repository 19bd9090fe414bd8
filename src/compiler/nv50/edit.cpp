#include "compiler/nv50/edit.h"

#include <algorithm>

#include "compiler/nv50/assembler.h"
#include "hw/nvidia/disassemble.h"
#include "hw/nvidia/encoding.h"
#include "hw/nvidia/operands.h"

namespace tepui::nv50 {

std::string assembly_of(const Binary& binary) { return hw::nvidia::disassemble(binary.code); }

Result<void> replace_code(Binary& binary, std::string_view text) {
    namespace isa = hw::nvidia;
    std::vector<uint64_t> code = TRY(assemble(text));
    if (code.empty()) return Failure{"1: there is no instruction"};
    for (size_t i = 0; i < code.size(); ++i) {
        const bool is_control = i * sizeof(uint64_t) % isa::group_bytes == 0;
        const std::optional<isa::Decoded> decoded = is_control ? std::nullopt : isa::decode(code[i]);
        if (!decoded) continue;
        const auto counts = register_counts(decoded->instruction);
        for (unsigned slot = 0; slot < counts.size(); ++slot) {
            const unsigned first = decoded->instruction.slot(slot).reg;
            if (counts[slot] && first != isa::rz)
                binary.registers = std::clamp<unsigned>(first + counts[slot], binary.registers, isa::rz);
        }
    }
    binary.code = std::move(code);
    return {};
}

}  // namespace tepui::nv50
