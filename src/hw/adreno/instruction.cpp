#include "hw/adreno/instruction.h"

#include <cmath>

namespace tepui::hw::adreno {

constexpr std::array<OpcodeInfo, opcode_count> opcode_table = {{
#define OP(name, mnemonic, form, code, sources, kind, first, last) \
    {mnemonic, Form::form, category_of(Form::form), code, sources, Kind::kind, Generation{first}, Generation{last}},
#include "hw/adreno/opcodes.inc"
#undef OP
}};

constexpr std::array<TableFloat, 12> float_table = {{
    {"(0.0)", 0.0F},
    {"(0.5)", 0.5F},
    {"(1.0)", 1.0F},
    {"(2.0)", 2.0F},
    {"(e)", 2.71828183F},
    {"(pi)", 3.14159265F},
    {"(1/pi)", 0.318309886F},
    {"(1/log2(e))", 0.693147181F},
    {"(log2(e))", 1.44269504F},
    {"(1/log2(10))", 0.301029996F},
    {"(log2(10))", 3.32192809F},
    {"(4.0)", 4.0F},
}};

std::optional<Operand> table_float(float value, bool half) {
    for (int32_t index = 0; const TableFloat& entry : float_table) {
        if (entry.value == std::fabs(value))
            return Operand{.file = File::float_table, .half = half, .negate = std::signbit(value), .value = index};
        ++index;
    }
    return std::nullopt;
}

}  // namespace tepui::hw::adreno
