// Instruction selection: one walk over the IR. What is particular to a stage is that stage's (stages.h).
#pragma once

#include "compiler/aco/select/scalar_cache.h"
#include "compiler/ir/scopes.h"
#include "compiler/passes/passes.h"

namespace tepui::aco {

// A shader on its way through the compiler.
struct Compilation {
    Program program{target()};
    Binary binary;

    // What the hardware loads into the first registers.
    uint8_t input_sgprs = 0, input_vgprs = 0;
    // Where the address of the scratch ring, and the wave's offset into it, arrive if they are needed.
    uint8_t scratch_address_sgpr = user_data::scratch, scratch_offset_sgpr = 0;
    uint32_t scratch_bytes = 0;  // for each lane
    uint32_t workgroup_lanes = 64;
    bool has_live_mask = false;
};

class Selector;

// Selects what passes between a stage and the hardware.
class StageIo {
public:
    // Inputs, outputs, system values, discards and emitted vertices.
    virtual void select(const ir::Instr& instr) = 0;
    // Tells the cache of the descriptors that this instruction will need.
    virtual void expect(const ir::Instr& /*instr*/, uint32_t /*time*/) {}
    // Before each instruction that is outside all control flow.
    virtual void reach(uint32_t /*time*/) {}

protected:
    ~StageIo() = default;
};

class Selector {
public:
    Selector(Compilation& compilation, const Options& options);

    Compilation& out;
    Builder b;
    Flow flow;
    ScalarCache scalars;
    bool has_helpers = false;  // EXEC may hold lanes that must not write memory

    // A value that the hardware has loaded.
    Value input(Type type, unsigned first_register);
    // `function` has been through prepare().
    void run(ir::Stage stage, const ir::Function& function, StageIo& io, Value table_address, Value constants);
    void finish();

    // Of the function that is being run.
    ir::Stage stage() const { return stage_; }
    const ir::Function& function() const { return *function_; }
    bool writes_memory() const { return writes_memory_; }
    bool is_uniform(ir::Value value) const { return divergence_[index(value)] == passes::Divergence::uniform; }
    bool is_used(ir::Value value) const { return used_[index(value)]; }
    unsigned used_results(const ir::Instr& instr) const;  // as a mask

    Operand operator[](ir::Value value);
    Operand operand(const ir::Instr& instr, size_t i) { return (*this)[function_->operands(instr)[i]]; }
    Operand mask(ir::Value boolean);
    void define(ir::Value value, const Operand& as) { values_[index(value)] = as; }
    // Hands out the words of a vector to the results in `which`.
    void define(const ir::Instr& instr, Value vector, unsigned which = ~0U, uint32_t first_result = 0);

    // Makes a write to memory leave out the helpers.
    void exclude_helpers(Instr& write);

private:
    // An `if` or a loop of the IR.
    struct Construct {
        bool divergent = false;
        bool holds_break = false;                      // a divergent one, of the loop around this `if`
        std::vector<std::vector<Operand>> arrivals{};  // the results, from each branch or break
        std::vector<Instr*> phis{};                    // of a loop's first block
    };

    void survey(StageIo& io);
    void survey_breaks(uint32_t at);
    std::optional<std::pair<uint32_t, uint32_t>> cached_word(ir::Value value) const;
    void select(uint32_t at, StageIo& io);
    void select_alu(const ir::Instr& instr);
    Operand select_logic(const ir::Instr& instr);
    Operand fresh_boolean(ir::Value boolean);
    Branch branch_on(ir::Value boolean);

    void select_control(uint32_t at);
    void begin_if(uint32_t at);
    void begin_loop(uint32_t at);
    void select_break(uint32_t at);
    void end_loop(uint32_t at);
    void arrive(Construct& at, std::span<const ir::Value> values);
    void merge(const Construct& from, const ir::Instr& instr);
    void skip_if_idle(uint32_t after);

    std::vector<Def> inputs_;

    ir::Stage stage_{};
    const ir::Function* function_ = nullptr;
    std::optional<ir::Scopes> scopes_;
    std::vector<passes::Divergence> divergence_;
    bool writes_memory_ = false;
    std::vector<bool> used_;
    std::vector<bool> likely_vector_;  // it will be in a VGPR, as far as one look from the top can tell
    std::vector<Operand> values_;
    std::vector<Scoped> masks_;
    std::map<uint32_t, Construct> constructs_;  // by their first instruction
    std::vector<uint32_t> local_offsets_;
};

// memory.cpp: buffers, shared memory, scratch and barriers.
void select_memory(Selector& s, const ir::Instr& instr);
void select_local(Selector& s, const ir::Instr& instr, uint32_t offset);
void wait_for_memory(Builder& b);

struct BufferAddress {
    Operand descriptor{};
    Operand index{}, offset{};  // either may be absent
    Operand scalar_offset = constant(0);
    uint32_t immediate = 0;
};

Instr& access_buffer(Builder& b, Op op, BufferAddress address, const Operand& data = {});
// The opcode for several words, given that for one.
inline Op widened(Op op, size_t words) { return static_cast<Op>(static_cast<size_t>(op) + words - 1); }
void select_atomic(Selector& s, const ir::Instr& instr, Instr& atomic);
Op buffer_atomic(ir::AtomicOp op);
Op image_atomic(ir::AtomicOp op);

// texture.cpp: textures and images.
void expect_texture(ScalarCache& scalars, const ir::Instr& instr, uint32_t time);
void select_texture(Selector& s, const ir::Instr& instr);

}  // namespace tepui::aco
