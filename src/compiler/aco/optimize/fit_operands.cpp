// Small integers and a few floats are inline constants, which any ALU source can be. Beyond those, a scalar instruction
// has room for one literal. A vector instruction reads one SGPR or literal (the constant bus), and a literal only as
// the first source of a 32-bit encoding, or in v_madak_f32 and v_madmk_f32:
//
//     %3 = v_mad_f32 %0:s1, %1:s1, %2     =>     %4:v1 = parallel_copy %1
//                                                %3 = v_mad_f32 %0, %4, %2
#include <unordered_map>

#include "compiler/aco/optimize/labels.h"
#include "compiler/machine/passes.h"

namespace tepui::aco {
namespace {

using enum Op;

constexpr uint32_t sign_bit = 0x80000000;
constexpr uint32_t copy_lifetime = 40;  // instructions; a copy is not used again after that, to spare registers

bool same_source(const Operand& a, const Operand& b) { return a.tag == b.tag && a.id == b.id; }

// The sources of a vector instruction, with as few modifiers as will do.
struct Sources {
    Op op;
    std::array<Operand, 3> operands;
    size_t count;

    Sources(Op opcode, std::span<const Operand> given) : op(opcode), count(std::min<size_t>(given.size(), 3)) {
        std::copy_n(given.begin(), count, operands.begin());
        if (row_of(op).encoding == amd::Encoding::vintrp) count = op != v_interp_mov_f32;
        Operand &a = operands[0], &b = operands[1];
        const auto is_negated = [](const Operand& operand) { return operand.get(modifier::neg) != 0; };
        if ((op == v_mul_f32 || op == v_mad_f32) &&
            ((is_negated(a) && (is_negated(b) || b.is_constant())) || (is_negated(b) && a.is_constant())))
            a = negated(a), b = negated(b);
        for (Operand& operand : operands) {
            if (!operand.is_constant()) continue;
            if (operand.get(modifier::abs) != 0) operand.id &= ~sign_bit;
            if (is_negated(operand)) operand.id ^= sign_bit;
            operand.modifiers = 0;
        }
        if (op == v_add_f32 && is_negated(b)) {
            op = v_sub_f32, b = negated(b);
        } else if (op == v_add_f32 && is_negated(a)) {
            op = v_subrev_f32, a = negated(a);
        }
    }

    bool uses_bus(size_t i) const {
        return operands[i].is_register() ? !is_vector(operands[i]) : is_literal(op, i, operands[i]);
    }
    bool has_mask() const { return row_of(op).src[2] == amd::Type::mask; }

    // If the other sources are inline constants or VGPRs.
    bool has_room_for_literal(size_t index, bool long_form) const {
        if (long_form || has_mask()) return false;
        for (size_t i = 0; i < count; ++i) {
            if (operands[i].modifiers != 0 || (i != index && same_source(operands[i], operands[index]))) return false;
        }
        const auto is_inline = [&](size_t i) { return i < count && operands[i].is_constant() && !uses_bus(i); };
        if (op == v_mad_f32) return index == 2 ? !is_inline(0) || !is_inline(1) : !is_inline(2);
        return has_short_form(op) && !is_inline(1 - index) && (index == 0 || amd::swapped(to_amd(op)));
    }

    // The copies that are needed if this source has the bus. `has_copy` says which exist already.
    template <class HasCopy>
    unsigned cost_of_keeping(size_t kept, bool long_form, const HasCopy& has_copy) const {
        const Operand& chosen = operands[kept];
        unsigned cost =
            chosen.is_constant() && !has_room_for_literal(kept, long_form) && !has_copy(chosen, scalar_file);
        for (size_t i = 0; i < count; ++i) {
            const bool repeats = std::any_of(operands.begin(), operands.begin() + i,
                                             [&](const Operand& other) { return same_source(other, operands[i]); });
            cost += uses_bus(i) && !repeats && !same_source(operands[i], chosen) && !has_copy(operands[i], vector_file);
        }
        return cost;
    }
};

bool is_long_form(const Instr& instr) {
    return has_output_modifiers(instr) || instr.get(field::dpp) != 0 || instr.defs[0].type == v2b;
}

class Fitter {
public:
    explicit Fitter(Program& program) : program_(program), uses_(machine::count_uses(program)) {}

    void run(Block& block) {
        copies_.clear();
        for (Instr* instr : block.instrs) {
            const Op op = op_of(*instr);
            if (is_hardware(op)) fit_registers(*instr);
            if (is_valu(op)) fit_bus(*instr);
            if (is_salu(op)) fit_literals(*instr);
            out_.push_back(instr);
        }
        block.instrs = std::exchange(out_, {});
    }

private:
    struct Copy {
        Value value;
        size_t last_use = 0;
    };

    static uint64_t key_of(const Operand& operand, uint8_t file) {
        return uint64_t{operand.id} << 32 | operand.is_constant() << 16 | operand.type.bytes << 8 | file;
    }

    bool has_copy(const Operand& operand, uint8_t file) const {
        const auto known = copies_.find(key_of(operand, file));
        return known != copies_.end() && out_.size() - known->second.last_use <= copy_lifetime;
    }

    void copy(Operand& operand, uint8_t file) {
        const uint16_t modifiers = std::exchange(operand.modifiers, 0);
        const bool exists = has_copy(operand, file);
        Copy& known = copies_[key_of(operand, file)];
        if (!exists) {
            known.value = program_.new_value({file, operand.type.bytes});
            out_.push_back(program_.create(machine::pseudo::parallel_copy, {known.value}, {operand}));
        }
        known.last_use = out_.size();
        operand = known.value;
        operand.modifiers = modifiers;
    }

    // The sources that can only be registers of one file.
    void fit_registers(Instr& instr) {
        const amd::OpcodeInfo& row = row_of(op_of(instr));
        for (size_t i = 0; i < std::min(instr.operands.size(), std::size(row.src)); ++i) {
            Operand& operand = instr.operands[i];
            const amd::Type type = row.src[i];
            if (operand.is_undefined()) continue;
            if (type >= amd::Type::v32 && type <= amd::Type::vn && !is_vector(operand)) copy(operand, vector_file);
            const bool is_address = row.encoding == amd::Encoding::smem || row.encoding == amd::Encoding::scratch;
            if (operand.is_constant() && (type == amd::Type::mask || is_address)) copy(operand, scalar_file);
        }
    }

    void fit_literals(Instr& instr) {
        const std::span<Operand> x = instr.operands;
        if (row_of(op_of(instr)).src[1] != amd::Type::none && is_literal(op_of(instr), 0, x[0]) &&
            is_literal(op_of(instr), 1, x[1]) && x[0].id != x[1].id) {
            copy(x[0], scalar_file);
        }
    }

    // Of equal choices, the source with more uses is copied: that copy is likelier to serve again.
    std::optional<size_t> choose_for_bus(const Sources& sources, bool long_form) const {
        if (sources.has_mask()) return 2;
        std::optional<size_t> best;
        std::pair<unsigned, uint32_t> least;
        for (size_t i = 0; i < sources.count; ++i) {
            if (!sources.uses_bus(i)) continue;
            const Operand& operand = sources.operands[i];
            const auto known = [&](const Operand& other, uint8_t file) { return has_copy(other, file); };
            const std::pair cost(sources.cost_of_keeping(i, long_form, known),
                                 operand.is_value() && operand.id < uses_.size() ? uses_[operand.id] : 1);
            if (!best || cost < least) best = i, least = cost;
        }
        return best;
    }

    void fit_bus(Instr& instr) {
        Sources sources(op_of(instr), instr.operands);
        const bool long_form = is_long_form(instr);
        if (const std::optional<size_t> kept = choose_for_bus(sources, long_form)) {
            const Operand chosen = sources.operands[*kept];
            const bool needs_register = chosen.is_constant() && !sources.has_room_for_literal(*kept, long_form);
            const uint8_t file = needs_register && has_copy(chosen, vector_file) ? vector_file : scalar_file;
            for (size_t i = 0; i < sources.count; ++i) {
                Operand& operand = sources.operands[i];
                if (!sources.uses_bus(i)) continue;
                if (!same_source(operand, chosen)) {
                    copy(operand, vector_file);
                } else if (needs_register) {
                    copy(operand, file);
                }
            }
            if (chosen.is_constant() && !needs_register && row_of(sources.op).encoding == amd::Encoding::vopc)
                instr.defs[0] = {instr.defs[0].value(), special::vcc};
        }
        std::copy_n(sources.operands.begin(), sources.count, instr.operands.begin());
        set_op(instr, sources.op);
        if (sources.op == v_mad_f32 && is_vector(instr.operands[2])) instr.defs[0].prefers = 2;  // as v_mac_f32
    }

    Program& program_;
    const std::vector<uint32_t> uses_;
    std::unordered_map<uint64_t, Copy> copies_;
    std::vector<Instr*> out_;
};

}  // namespace

bool is_literal(Op op, size_t index, const Operand& operand) {
    const amd::Type type = row_of(op).src[index];
    return operand.is_constant() && operand.type.bytes == 4 && !amd::inline_constant(operand.id, type);
}

unsigned copies_needed(Op op, std::span<const Operand> operands, bool long_form) {
    const Sources sources(op, operands);
    const auto none = [](const Operand&, uint8_t) { return false; };
    if (sources.has_mask()) return sources.cost_of_keeping(2, long_form, none);
    std::optional<unsigned> least;
    for (size_t i = 0; i < sources.count; ++i) {
        if (sources.uses_bus(i)) least = std::min(least.value_or(~0U), sources.cost_of_keeping(i, long_form, none));
    }
    return least.value_or(0);
}

unsigned copies_needed(const Instr& instr) { return copies_needed(op_of(instr), instr.operands, is_long_form(instr)); }

void fit_operands(Program& program) {
    Fitter fitter(program);
    for (Block& block : program.blocks) fitter.run(block);
}

}  // namespace tepui::aco
