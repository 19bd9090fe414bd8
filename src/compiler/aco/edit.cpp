#include "compiler/aco/edit.h"

#include <algorithm>

#include "compiler/aco/assemble/assembler.h"
#include "hw/amd/disassemble.h"

namespace tepui::aco {

std::string assembly_of(const Binary& binary) { return hw::amd::listing(binary.code); }

// How many registers an image instruction reads is not encoded, so there are some to spare.
Result<void> replace_code(Binary& binary, std::string_view text) {
    namespace isa = hw::amd;
    constexpr unsigned all_sgprs = 108, all_vgprs = 256, longest_address = 12;
    std::vector<uint32_t> code = TRY(assemble(text));
    if (code.empty()) return Failure{"1: there is no instruction"};
    unsigned vgprs = binary.vgprs;
    const auto include = [&](isa::Reg first, unsigned count) {
        if (const unsigned index = first - isa::reg::vgpr0; index < all_vgprs) vgprs = std::max(vgprs, index + count);
    };
    for (std::span<const uint32_t> rest = code; !rest.empty();) {
        const std::optional<isa::Instruction> instruction = isa::decode(rest);
        rest = rest.subspan(instruction ? size_in_dwords(*instruction) : 1);
        if (!instruction) continue;
        const unsigned spare = info(instruction->opcode).encoding == isa::Encoding::mimg ? longest_address : 0;
        for (unsigned i = 0; i < std::size(instruction->dst); ++i)
            include(instruction->dst[i], dst_dwords(*instruction, i));
        for (unsigned i = 0; i < std::size(instruction->src); ++i)
            include(instruction->src[i], std::max(src_dwords(*instruction, i), spare));
    }
    binary.code = std::move(code);
    binary.sgprs = all_sgprs;
    binary.vgprs = std::min(vgprs, all_vgprs);
    return {};
}

}  // namespace tepui::aco
