// Both flags act on the whole wave, so they stand only where no lane has branched away. A wave that ends without them
// frees the same things then.
#include "compiler/ir3/emit/emit.h"

namespace tepui::ir3 {
namespace {

using isa::Instruction;
using isa::Opcode;

struct Place {
    size_t block = 0, index = 0;
};

// By block: whether a branch can skip or repeat it.
std::vector<bool> find_nested(const Code& code) {
    std::vector<int> change(code.size() + 1);
    for (uint32_t b = 0; b < code.size(); ++b) {
        const uint32_t target = code[b].target;
        if (target == CodeBlock::nowhere) continue;
        ++change[std::min(target, b + 1)];
        --change[std::max(target, b + 1)];
    }
    std::vector<bool> nested(code.size());
    int depth = 0;
    for (size_t b = 0; b < code.size(); ++b) nested[b] = (depth += change[b]) != 0;
    return nested;
}

template <class Test>
std::optional<Place> find_last(const Code& code, const Test& test) {
    for (size_t b = code.size(); b-- > 0;) {
        for (size_t i = code[b].code.size(); i-- > 0;) {
            if (test(code[b].code[i].opcode)) return Place{b, i};
        }
    }
    return std::nullopt;
}

bool reads_quad(Opcode opcode) {
    return opcode == Opcode::sam || opcode == Opcode::samb || opcode == Opcode::getlod || opcode == Opcode::dsx ||
           opcode == Opcode::dsy;
}

void insert(CodeBlock& block, size_t index, const Instruction& instruction) {
    block.code.insert(block.code.begin() + static_cast<ptrdiff_t>(index), instruction);
}

// (eq) needs a nop. One is added only ahead of a branch or an access, whose cost helper lanes add to.
void end_helpers(Code& code, const std::vector<bool>& nested, Place from) {
    for (size_t b = from.block; b < code.size(); ++b) {
        for (size_t i = b == from.block ? from.index : 0; !nested[b] && i < code[b].code.size(); ++i) {
            Instruction& instruction = code[b].code[i];
            if (instruction.opcode == Opcode::nop) {
                instruction.eq = true;
                return;
            }
            const isa::OpcodeInfo& row = info(instruction.opcode);
            if (row.category >= isa::Category::texture || row.form == isa::Form::branch)
                return insert(code[b], i, {.eq = true});
        }
    }
}

}  // namespace

void mark_last_uses(Code& code, FragmentInfo& fragment) {
    const std::vector<bool> nested = find_nested(code);
    const std::optional<Place> preamble = find_last(code, [](Opcode opcode) { return opcode == Opcode::shpe; });
    size_t body = preamble ? preamble->block + 1 : 0;
    while (preamble && nested[body]) ++body;

    const auto varying = find_last(code, [](Opcode opcode) { return info(opcode).form == isa::Form::varying; });
    if (varying) {
        code[varying->block].code[varying->index].ei = !nested[varying->block];
    } else if (!fragment.prefetches.empty()) {
        // Only (ei) frees the varyings that a prefetch has read.
        insert(code[body], 0,
               {.opcode = Opcode::bary_f,
                .ei = true,
                .dst = isa::gpr(isa::no_register),
                .src = {isa::immediate(0), isa::gpr(0)}});
    }

    const std::optional<Place> quad = find_last(code, reads_quad);
    fragment.needs_helpers = quad || !fragment.prefetches.empty();
    if (fragment.needs_helpers) end_helpers(code, nested, quad ? Place{quad->block, quad->index + 1} : Place{body, 0});
}

}  // namespace tepui::ir3
