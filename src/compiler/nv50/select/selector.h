// Instruction selection: one walk over the IR. What is particular to a stage is that stage's (stages.h).
#pragma once

#include <optional>

#include "compiler/ir/scopes.h"
#include "compiler/nv50/compilation.h"
#include "compiler/nv50/select/builder.h"
#include "compiler/passes/passes.h"

namespace tepui::nv50 {

// Selects what passes between a stage and the hardware: inputs, outputs, system values, discards and emitted vertices.
class StageIo {
public:
    virtual void select(const ir::Instr& instr) = 0;

protected:
    ~StageIo() = default;
};

class Selector {
public:
    // `prepared` has been through prepare().
    Selector(Compilation& compilation, ir::Stage of_stage, ir::Function prepared, const ResourceKey& bound);

    Compilation& out;
    Builder b;
    const ir::Stage stage;
    const ir::Function function;
    const passes::Usage usage;
    const ResourceKey resources;
    // A word of the stage's own, which control flow carries along with the IR's values.
    std::optional<Operand> carried;

    void run(StageIo& io);
    // The operands are fixed where the hardware expects them.
    void finish(Operands results = {}) { b.emit(Op::exit, 0, results); }

    // Signs and complements are not instructions, but modifiers of what their results stand for.
    const Operand& modified(ir::Value value) const { return values_[index(value)]; }
    // Without modifiers.
    Operand operator[](ir::Value value);
    Operand operand(const ir::Instr& instr, size_t i) { return (*this)[function.operands(instr)[i]]; }
    void define(ir::Value value, const Operand& as) { values_[index(value)] = as; }
    // Hands out the results of `from` to those of `instr` that are in the mask.
    void define(const ir::Instr& instr, const Instr& from, unsigned mask);
    bool is_used(ir::Value value) const { return used_[index(value)]; }
    unsigned used_results(const ir::Instr& instr) const;  // as a mask

    // Notes that the code reads these bytes of the Table, and gives their first word.
    Operand table(size_t offset, uint32_t bytes = 4);
    uint32_t local_offset(uint64_t local) const { return local_offsets_[local]; }

private:
    // An `if` or a loop of the IR.
    struct Construct {
        Instr* opener = nullptr;
        uint32_t head = 0;  // the block that branches, or that starts the loop's body
        std::optional<Operand> carried_in{};
        std::vector<uint32_t> ends{};   // the blocks that lead to the join
        std::vector<Words> arrivals{};  // and the results from each
        std::vector<Instr*> phis{};     // of a loop's first block
    };

    void select(const ir::Instr& instr, StageIo& io);

    // control.cpp
    void select_control(const ir::Instr& instr);
    bool is_divergent(ir::Value value) const { return divergence_[index(value)] != passes::Divergence::uniform; }
    uint32_t present_block() const { return static_cast<uint32_t>(out.program.blocks.size() - 1); }
    void begin_block(std::span<const uint32_t> predecessors);
    Words passed(std::span<const ir::Value> values);
    void arrive(Construct& at, std::span<const ir::Value> values);
    std::vector<Instr*> add_phis(const ir::Instr& instr, std::span<const Words> arrivals);
    void begin_loop(const ir::Instr& instr);
    void break_if(const Operand& condition, bool divergent, std::span<const ir::Value> values);
    void end_loop(const ir::Instr& instr);
    void join(const ir::Instr& instr);

    std::vector<passes::Divergence> divergence_;
    std::vector<bool> used_;
    Words values_;
    std::vector<uint32_t> local_offsets_;
    std::vector<Construct> open_;
    uint32_t loop_depth_ = 0;
};

// alu.cpp
Operand select_alu(Selector& s, const ir::Instr& instr);
// memory.cpp: buffers, shared and local memory, and barriers.
void select_memory(Selector& s, const ir::Instr& instr);
isa::Modifiers atomic_modifiers(ir::AtomicOp op);
// texture.cpp: textures and images.
void select_texture(Selector& s, const ir::Instr& instr);

}  // namespace tepui::nv50
