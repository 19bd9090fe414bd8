// Turns a prepared function into the machine IR, in one walk. A stage derives from it to supply inputs and outputs.
//
// Copies, constants and signs make no code: a value of the source maps to an operand, which may be a constant, a word
// of the constant file, or another's result with (neg) or (abs). Where another form of a value is needed, it is made at
// the use. Value numbering then shares those, and what nothing reads is removed.
#pragma once

#include "compiler/ir/texture.h"
#include "compiler/ir3/compilation.h"
#include "compiler/ir3/select/uniforms.h"
#include "compiler/passes/passes.h"

namespace tepui::ir3 {

using machine::Operands;

class Selector {
public:
    Selector(const ir::Function& function, ir::Stage stage, uint32_t constant_vec4s, const Options& options);
    virtual ~Selector() = default;

    uint32_t first_uav = 0;

    Compilation run();

protected:
    // What comes first after the preamble, outside all control flow.
    virtual void begin() {}
    // The result of load_input, load_system or an interpolation.
    virtual Operand read_input(const ir::Instr& instr) = 0;
    // Adds the last instruction.
    virtual void finish() = 0;

    // A result of `start`, made on first use. `port` is the Binary's register for it.
    Value hardware_input(uint8_t& port, Type type, Reg fixed = machine::no_reg);
    Operand input_word(uint8_t& port, uint32_t count, uint32_t index);
    // An operand of `end`. Returns its port.
    uint8_t add_output(Operands words);
    void add_end(Op op);

    Setter add(Op op, Operands operands = {});  // without a result
    Setter emit(Op op, Type type, Operands operands);
    Setter alu(Op op, Operands operands);  // as wide as its first operand
    Setter compare(Op op, isa::Condition condition, Type type, const Operand& a, const Operand& b);
    Setter convert(isa::Type from, isa::Type to, const Operand& source, isa::Rounding rounding = {});
    Operand collect(Operands parts);
    std::span<const Def> split(Value vector);
    Operand derivative(Op op, const Operand& word);

    std::span<const ir::Value> sources(const ir::Instr& instr) const { return function_.operands(instr); }
    Operand float_at(ir::Value value, bool as_half = false);  // it may have modifiers
    Operand word(ir::Value value) { return plain(float_at(value)); }
    Operand plain(const Operand& operand);
    void define(const ir::Instr& instr, std::span<const Def> results);
    uint8_t used_results(const ir::Instr& instr) const;
    bool runs_in_half(const ir::Instr& instr) const;
    bool is_read_as_half(const ir::Instr& instr) const;  // all that it defines

    const ir::Function& function_;
    const passes::Usage usage_;
    const Options& options_;
    Compilation compilation_;
    Binary& binary_ = compilation_.binary;
    Program& program_ = compilation_.program;
    std::vector<Operand> values_;  // by value of the source. One that begin() defines is not selected again
    std::array<Operand, ir::slot::count> outputs_;
    std::vector<Operand> end_operands_;

private:
    // A way into a block that is not there yet, with the operands of its phis.
    struct Arrival {
        uint32_t block;
        std::vector<Operand> values;
    };
    struct Construct {
        uint32_t block;  // the one that branches, or a loop's header
        std::vector<Arrival> exits;
    };
    // An offset in bytes.
    struct Address {
        ir::Value base = ir::Value::none;
        int32_t offset = 0;
    };

    // selector.cpp
    void select(const ir::Instr& instr);
    void select_preamble();
    const ir::Instr* computation_of(ir::Value value) const;

    // control.cpp
    size_t select_control(size_t at);
    size_t end_of_scope(size_t at) const;
    void open_block(std::optional<uint32_t> predecessor);
    Arrival leave(std::span<const ir::Value> values);
    void join(std::span<const Arrival> arrivals, const ir::Instr& instr);
    void branch_unless(ir::Value condition);
    void select_break(const ir::Instr& instr);
    void select_loop(const ir::Instr& instr);
    void select_end_loop(const ir::Instr& instr);

    // alu.cpp
    Operand select_alu(const ir::Instr& instr);
    Operand select_float(const ir::Instr& instr);
    Operand select_integer(const ir::Instr& instr);
    Operand select_choice(const ir::Instr& instr);
    Operand select_comparison(const ir::Instr& instr, Type type);
    Operand condition(ir::Value value, Type type);
    Operand periodic(Op op, const Operand& angle);
    Operand multiply(const Operand& a, unsigned a_bits, const Operand& b, unsigned b_bits);
    unsigned significant_bits(ir::Value value, unsigned depth = 4) const;

    // texture.cpp
    void select_sample(const ir::Instr& instr);
    void select_texture_query(const ir::Instr& instr);
    void select_image(const ir::Instr& instr);
    Setter access_texture(Op op, const ir::TextureAccess& access, isa::Type type, uint8_t mask, Operands operands);

    // memory.cpp
    void select_uniform_load(const ir::Instr& instr);
    void select_storage(const ir::Instr& instr);
    void select_on_chip(const ir::Instr& instr);
    void select_barrier(const ir::Instr& instr);
    Operand uav(Resource::Kind kind, uint32_t index);
    Setter image_atomic(const Operand& image, Operands coordinates, ir::AtomicOp op, std::span<const ir::Value> data);
    Address address_of(ir::Value offset) const;
    Operand scaled_down(ir::Value value, unsigned shift);
    Operand element_at(const Address& address, unsigned shift);
    std::vector<Operand> words_of(std::span<const ir::Value> values);

    UniformPlan uniforms_;
    std::vector<uint32_t> uses_;           // by value of the source
    std::vector<bool> read_as_full_;       // likewise
    std::vector<bool> near_floor_;         // likewise
    std::vector<uint32_t> local_offsets_;  // in private memory
    std::vector<Def> inputs_;
    std::vector<std::span<const Def>> input_parts_;
    std::vector<Construct> ifs_, loops_;
    uint32_t block_ = 0;
    bool reachable_ = true, in_preamble_ = false;
};

}  // namespace tepui::ir3
