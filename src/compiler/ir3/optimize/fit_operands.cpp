// What may stand in the place of a register, as far as Mesa relies on it:
//
//     category 1     anything
//     category 2     one word of the constant file, and one small integer or float of a table
//     category 3     the constant file, but not as the second source
//     category 6     the number of a descriptor, and the index of ldc
//
// A constant that is none of these goes to the constant file while there is room, and else through a register.
#include <bit>
#include <unordered_map>

#include "compiler/ir3/optimize/optimize.h"

namespace tepui::ir3 {
namespace {

using isa::Category;

void load(Program& program, Operand& operand, std::vector<Instr*>& out) {
    if (!operand.is_constant() && !operand.is_external()) return;
    const uint16_t modifiers = std::exchange(operand.modifiers, 0);
    const Value value = program.new_value(is_half(operand) ? half : full);
    out.push_back(create_move(program, value, operand));
    operand = value;
    operand.modifiers = modifiers;
}

// Calls visit(instr, out), which may add to `out` what must come before the instruction.
template <class Visit>
void expand(Program& program, const Visit& visit) {
    std::vector<Instr*> out;
    for (Block& block : program.blocks) {
        out.clear();
        for (Instr* instr : block.instrs) {
            visit(*instr, out);
            out.push_back(instr);
        }
        block.instrs.swap(out);
    }
}

class Fitter {
public:
    explicit Fitter(Compilation& compilation)
        : program_(compilation.program),
          immediates_(compilation.binary.constants.immediates),
          first_word_(4 * first_immediate(compilation.binary.constants)),
          room_(4 * compilation.constant_vec4s - first_word_) {}

    void fit(Instr& instr, std::vector<Instr*>& out) {
        if (!is_hardware(op_of(instr))) return;
        const isa::OpcodeInfo& row = row_of(op_of(instr));
        const std::span<Operand> operands = instr.operands;
        if (row.category == Category::move || row.form == isa::Form::varying) return;
        if (row.category == Category::alu2) return fit_two(row, operands, out);
        if (row.category == Category::alu3) return fit_three(instr, row, out);
        const bool has_descriptor = row.form >= isa::Form::load_uniform && row.category == Category::memory;
        for (size_t i = has_descriptor ? 1 : 0; i < operands.size(); ++i) {
            if (row.form != isa::Form::load_uniform || !operands[i].is_constant() || operands[i].id > UINT8_MAX)
                load(program_, operands[i], out);
        }
    }

private:
    static bool is_immediate(const isa::OpcodeInfo& row, const Operand& constant) {
        if (row.kind == isa::Kind::floating) return isa::table_float(number_of(constant)).has_value();
        return constant.id + 511 <= 2 * 511;
    }

    // The hardware converts a word to a half only for a float instruction.
    void store_in_file(const isa::OpcodeInfo& row, Operand& operand, std::vector<Instr*>& out) {
        const bool floats = row.kind == isa::Kind::floating;
        if (is_half(operand) && !floats) return load(program_, operand, out);
        if (!operand.is_constant()) return;
        const uint32_t bits = floats ? std::bit_cast<uint32_t>(number_of(operand)) : operand.id;
        auto place = places_.find(bits);
        if (place == places_.end()) {
            if (immediates_.size() == room_) return load(program_, operand, out);
            place = places_.emplace(bits, first_word_ + immediates_.size()).first;
            immediates_.push_back(bits);
        }
        operand.tag = Operand::Tag::external;
        operand.id = place->second;
    }

    void fit_two(const isa::OpcodeInfo& row, std::span<Operand> operands, std::vector<Instr*>& out) {
        for (Operand& operand : operands) {
            if (!operand.is_constant() || is_immediate(row, operand)) continue;
            if (std::ranges::any_of(operands, &Operand::is_external)) load(program_, operand, out);
            store_in_file(row, operand, out);
        }
        if (operands.size() == 2 && operands[0].tag == operands[1].tag) load(program_, operands[0], out);
    }

    void fit_three(Instr& instr, const isa::OpcodeInfo& row, std::vector<Instr*>& out) {
        const std::span<Operand> operands = instr.operands;
        if (!operands[1].is_value() && program_.has(instr, machine::property::commutative))
            std::swap(operands[0], operands[1]);
        load(program_, operands[1], out);
        store_in_file(row, operands[0], out);
        store_in_file(row, operands[2], out);
    }

    Program& program_;
    std::vector<uint32_t>& immediates_;
    const uint32_t first_word_, room_;
    std::unordered_map<uint32_t, uint32_t> places_;  // by bits
};

}  // namespace

void fit_operands(Compilation& compilation) {
    Fitter fitter(compilation);
    expand(compilation.program, [&](Instr& instr, std::vector<Instr*>& out) { fitter.fit(instr, out); });
}

void load_constant_parts(Program& program) {
    expand(program, [&](Instr& instr, std::vector<Instr*>& out) {
        if (op_of(instr) != Op::collect) return;
        for (Operand& part : instr.operands) load(program, part, out);
    });
}

}  // namespace tepui::ir3
