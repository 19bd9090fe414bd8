// What the optimiser knows of each value, and the rules that use it.
//
// A rule looks at one instruction, and rewrites it in terms of what its operands were made from. The instruction that
// made them goes once it has no user left.
#pragma once

#include "compiler/aco/optimize/optimize.h"
#include "compiler/aco/select/builder.h"

namespace tepui::aco {

struct Label {
    Instr* definition = nullptr;
    uint32_t block = 0;
    uint32_t stretch = 0;  // counts blocks and writes of EXEC
    uint32_t uses = 0;
    uint32_t sums = 0;       // the uses by v_add_f32
    uint8_t bits = 32;       // all above these are zero
    uint8_t bytes_read = 0;  // a mask; only of loads from LDS
};

class Labels {
public:
    explicit Labels(Program& owner);

    Program& program;

    Label& operator[](uint32_t id) { return labels_[id]; }
    unsigned bits_of(const Operand& operand) const;
    bool is_unused(const Def& def) const { return def.is_value() && labels_[def.id].uses == 0; }

    // Calls `visit` with each instruction that is still needed, in order.
    template <class Visit>
    void sweep(const Visit& visit) {
        for (block_ = 0; block_ < program.blocks.size(); ++block_) {
            for (Instr* instr : program.blocks[block_].instrs) {
                if (instr->mark != dead) visit(*instr);
            }
        }
    }

    // The instruction whose first result this is, if its operands still hold the same here.
    Instr* producer(const Operand& operand) const;
    Instr* producer(const Operand& operand, Op op) const;
    // The same, if it is in this block and nothing else needs it.
    Instr* sole_producer(const Operand& operand) const;
    Instr* sole_producer(const Operand& operand, Op op) const;
    bool is_in_this_block(const Operand& operand) const { return labels_[operand.id].block == block_; }

    void set_operand(Instr& instr, size_t index, const Operand& operand);
    // Keeps the first result and the fields.
    void replace(Instr& instr, Op op, Operands operands);
    // The same, unless that takes more copies than `instr` and `inner` do together.
    bool combine(Instr& instr, const Instr& inner, Op op, Operands operands);
    // Gives `instr` a new first result of this type.
    Value redefine(Instr& instr, Type type);
    // `to` computes the first result of `from` in place of its own, and `from` goes.
    void hand_over(Instr& from, Instr& to);

private:
    static constexpr uint32_t dead = 2;

    void release(std::vector<Operand> operands);

    std::vector<Label> labels_;
    uint32_t block_ = 0;
};

inline bool has_output_modifiers(const Instr& instr) {
    return instr.get(field::clamp) != 0 || instr.get(field::omod) != 0;
}

// Tries a rule on both orders of an instruction's first two operands.
template <class Rule>
bool either_way(const Instr& instr, const Rule& rule) {
    const Operand a = instr.operands[0], b = instr.operands[1];
    return rule(a, b) || rule(b, a);
}

// Each returns whether it changed the instruction.

// floats.cpp
bool fold_input_modifiers(Labels& labels, Instr& instr);
bool fold_output_modifier(Labels& labels, Instr& instr);
bool fuse_multiply_add(Labels& labels, Instr& instr);
bool fold_dpp(Labels& labels, Instr& instr);

// integers.cpp
void label_bits(Labels& labels, const Instr& instr);
bool narrow_multiply(Labels& labels, Instr& instr);
bool fold_boolean_word(Labels& labels, Instr& instr);
bool combine_median(Labels& labels, Instr& instr);
bool combine_three_operands(Labels& labels, Instr& instr);

// scalars.cpp
bool combine_scalars(Labels& labels, Instr& instr);

// subwords.cpp
bool find_bit_field(Labels& labels, Instr& instr);
bool pack_halves(Labels& labels, Instr& instr);
bool fold_sdwa(Labels& labels, Instr& instr);

// loads.cpp
bool fold_address_offset(Labels& labels, Instr& instr);
void narrow_loads(Labels& labels);
bool fold_extract_into_load(Labels& labels, Instr& extract);

// The operands of a p_extract.
struct Extract {
    Operand source;
    uint32_t first_bit, bits;
    bool is_signed;

    static Extract of(const Instr& instr) {
        const std::span<const Operand> operands = instr.operands;
        return {operands[0], operands[1].id * operands[2].id, operands[2].id, operands[3].id != 0};
    }
    std::array<Operand, 4> operands() const {
        return {source, constant(first_bit / bits), constant(bits), constant(is_signed)};
    }
};

}  // namespace tepui::aco
