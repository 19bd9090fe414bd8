// The machine IR: SSA over a target's own opcodes, in blocks.
//
// Blocks have two sets of edges. Logical edges are the paths of one lane, and linear edges those of the whole wave. A
// value of a `linear` kind lives along linear edges and any other along logical ones, and a phi has an operand for
// each predecessor in its result's graph. In both graphs:
//   - an edge leads to a later block, unless it closes a loop, and a definition dominates its uses;
//   - no edge is critical: the predecessors of a block that has several have one successor each.
//
// A block is its phis, then other instructions, then its terminators, if any. Where a block changes the mask of active
// lanes at its start or end, `logical_start` and `logical_end` fence the part that may touch values that are not
// linear.
#pragma once

#include <initializer_list>
#include <vector>

#include "compiler/machine/target.h"
#include "util/arena.h"

namespace tepui::machine {

struct Value {
    uint32_t id = 0;  // 0 is no value
    Type type;

    explicit operator bool() const { return id != 0; }
    bool operator==(const Value& other) const { return id == other.id; }
};

struct Operand {
    enum class Tag : uint8_t {
        undefined,
        value,
        constant,  // `id` is its bits, sign-extended where the type is wider
        physical,  // a register that the allocator does not hand out, such as exec
        external,  // `id` numbers something read-only that the target can copy from, such as a constant register
        after,     // a false dependency, listed last: the value is not read, but its definition stays ahead
    };

    uint32_t id = 0;
    Type type;
    Reg reg = no_reg;        // if fixed, physical or allocated
    uint16_t modifiers = 0;  // Target::modifiers
    Tag tag = Tag::undefined;
    bool fixed : 1 = false;  // the value must be in `reg`
    bool kill : 1 = false;   // from liveness: no later instruction reads it. Set on each mention in the instruction.

    Operand() = default;
    Operand(Value value) : id(value.id), type(value.type), tag(Tag::value) {}
    Operand(Value value, Reg at) : id(value.id), type(value.type), reg(at), tag(Tag::value), fixed(true) {}
    Operand(Tag what, uint32_t number, Type of, Reg at = no_reg) : id(number), type(of), reg(at), tag(what) {}

    static Operand undefined(Type type) { return {Tag::undefined, 0, type}; }
    static Operand constant(uint32_t bits, uint8_t bytes = 4) { return {Tag::constant, bits, {0, bytes}}; }
    static Operand physical(Type type, Reg reg) { return {Tag::physical, 0, type, reg}; }
    static Operand external(uint32_t number, uint8_t bytes = 4) { return {Tag::external, number, {0, bytes}}; }
    static Operand after(Value value) { return {Tag::after, value.id, value.type}; }

    bool is_value() const { return tag == Tag::value; }
    bool is_constant() const { return tag == Tag::constant; }
    bool is_undefined() const { return tag == Tag::undefined; }
    bool is_physical() const { return tag == Tag::physical; }
    bool is_external() const { return tag == Tag::external; }
    bool is_register() const { return is_value() || is_physical(); }
    Value value() const { return {id, type}; }

    uint32_t get(const Field& field) const { return field.get(modifiers); }
    void set(const Field& field, uint32_t to) { modifiers = static_cast<uint16_t>(field.with(modifiers, to)); }
};

struct Def {
    static constexpr uint8_t none = 0xff;

    uint32_t id = 0;  // 0 for a physical register, which the allocator does not hand out
    Type type;
    Reg reg = no_reg;         // if fixed, physical or allocated. Otherwise a wish, which may be a special register.
    uint16_t modifiers = 0;   // Target::modifiers
    uint8_t tied = none;      // the operand whose register it must take; the allocator copies that if it lives on
    uint8_t prefers = none;   // the operand whose register it had better take
    bool fixed : 1 = false;   // it is written to `reg`. The allocator moves it away if another needs the place.
    bool early : 1 = false;   // written before the operands are read, so it overlaps none of them
    bool unused : 1 = false;  // from liveness

    Def() = default;
    Def(Value value) : id(value.id), type(value.type) {}
    Def(Value value, Reg at) : id(value.id), type(value.type), reg(at), fixed(true) {}
    static Def physical(Type type, Reg reg) { return {Value{0, type}, reg}; }

    bool is_value() const { return id != 0; }
    Value value() const { return {id, type}; }

    uint32_t get(const Field& field) const { return field.get(modifiers); }
    void set(const Field& field, uint32_t to) { modifiers = static_cast<uint16_t>(field.with(modifiers, to)); }
};

struct Instr {
    Opcode op = 0;
    // Classes of memory, as bits that Target::memory_classes names. Two instructions keep their order if one writes a
    // class that the other reads or writes. One that writes is never dead, and one that reads is never shared.
    uint8_t reads = 0, writes = 0;
    uint32_t mark = 0;  // any pass's to use
    std::span<Def> defs;
    std::span<Operand> operands;
    uint64_t fields[2] = {};  // Target::fields

    bool is_pseudo() const { return op < pseudo::count; }
    uint32_t get(const Field& field) const { return field.get(fields[field.shift / 64]); }
    void set(const Field& field, uint32_t to) { fields[field.shift / 64] = field.with(fields[field.shift / 64], to); }
};

struct Edges {
    std::vector<uint32_t> predecessors, successors;
};

struct Block {
    std::vector<Instr*> instrs;
    Edges logical, linear;
    uint32_t loop_depth = 0;
    uint32_t flags = 0;  // Target::block_flags

    const Edges& edges(bool of_linear) const { return of_linear ? linear : logical; }
};

struct Program {
    explicit Program(const Target& machine) : target(&machine) {}

    const Target* target;
    Arena arena;
    std::vector<Block> blocks;
    std::vector<Type> types{Type{}};  // by value

    Value new_value(Type type) {
        types.push_back(type);
        return {static_cast<uint32_t>(types.size() - 1), type};
    }
    uint32_t value_count() const { return static_cast<uint32_t>(types.size()); }  // one more than the highest id

    // An instruction that is in no block yet, with its opcode's memory classes.
    Instr* create(Opcode op, size_t def_count, size_t operand_count);
    Instr* create(Opcode op, std::span<const Def> defs, std::span<const Operand> operands);
    Instr* create(Opcode op, std::initializer_list<Def> defs, std::initializer_list<Operand> operands) {
        return create(op, std::span(defs.begin(), defs.size()), std::span(operands.begin(), operands.size()));
    }

    uint32_t add_block(uint32_t loop_depth = 0);
    void add_logical_edge(uint32_t from, uint32_t to);
    void add_linear_edge(uint32_t from, uint32_t to);
    void add_edge(uint32_t from, uint32_t to);  // of both graphs

    const OpInfo& info(const Instr& instr) const { return target->info(instr.op); }
    bool has(const Instr& instr, uint16_t property) const { return (info(instr).properties & property) != 0; }
    bool is_linear(Type type) const { return target->kinds[type.kind].linear; }
    unsigned file_of(Type type) const { return target->kinds[type.kind].file; }

    // Where code for linear values, or for the others, goes to be first or last in a block.
    size_t start_of(const Block& block, bool linear) const;
    size_t end_of(const Block& block, bool linear) const;
};

}  // namespace tepui::machine
