// Most blocks that selection made for the copies of phis are empty by now. Branches go past them:
//
//     br !p0.x, #stay
//     jump #leave             =>     br p0.x, #leave
//     stay:
//
// A jump backwards is never passed, so that lanes still meet before each turn of a loop.
#include "compiler/ir3/emit/emit.h"

namespace tepui::ir3 {
namespace {

using isa::Opcode;

void invert(isa::Instruction& branch) {
    if (branch.opcode != Opcode::br) branch.opcode = branch.opcode == Opcode::braa ? Opcode::brao : Opcode::braa;
    for (unsigned i = 0; i < info(branch.opcode).sources; ++i) branch.src[i].negate ^= true;
}

}  // namespace

Code lay_out(const Compilation& compilation) {
    const std::vector<Block>& blocks = compilation.program.blocks;
    const auto count = static_cast<uint32_t>(blocks.size());
    std::vector<uint32_t> leads_to(count), kept;
    for (uint32_t b = count; b-- > 0;) {
        const std::vector<uint32_t>& next = blocks[b].logical.successors;
        leads_to[b] = blocks[b].instrs.empty() && next.size() == 1 && next[0] > b ? leads_to[next[0]] : b;
    }
    for (uint32_t b = 0; b < count; ++b) {
        if (leads_to[b] == b) kept.push_back(b);
    }

    Code code;
    std::vector<uint32_t> place(count);
    for (size_t i = 0; i < kept.size(); ++i) {
        const Block& block = blocks[kept[i]];
        const uint32_t following = i + 1 < kept.size() ? kept[i + 1] : CodeBlock::nowhere;
        place[kept[i]] = static_cast<uint32_t>(code.size());
        CodeBlock& out = code.emplace_back();
        for (const Instr* instr : block.instrs) translate(*instr, compilation.stage, out.code);

        const std::vector<uint32_t>& successors = block.logical.successors;
        out.falls_through = !successors.empty();
        if (successors.empty()) continue;
        uint32_t next = leads_to[successors[0]];
        if (successors.size() == 2) {
            const uint32_t target = out.target = leads_to[successors[1]];
            if (out.code.back().opcode == Opcode::shps) {
                code.push_back({{{.opcode = Opcode::getone}}, target});
            } else if (target == following) {
                invert(out.code.back());
                std::swap(out.target, next);
            }
        }
        if (next != following) code.push_back({{{.opcode = Opcode::jump}}, next, false});
    }
    for (CodeBlock& block : code) {
        if (block.target != CodeBlock::nowhere) block.target = place[block.target];
    }
    return code;
}

}  // namespace tepui::ir3
