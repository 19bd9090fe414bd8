// Runs the allocated program on symbols: each byte of each file holds a byte of some value, or nothing that is known.
// Where paths join, only what they agree on is left. A copy has the symbols of its source, so the two may share a
// register.
#include <fmt/core.h>

#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"

namespace tepui::machine {

namespace {

class Checker {
public:
    Checker(const Program& program, const Pressure& limit)
        : program_(program), target_(*program.target), limit_(limit), at_exit_(program.blocks.size()) {
        for (size_t f = 0; f < target_.files.size(); ++f) start_[f + 1] = start_[f] + target_.files[f].bytes;
    }

    Result<void> run() {
        name_bytes();
        TRY(for_each_instr([&](uint32_t, const Instr& instr) { return check_constraints(instr); }));
        for (bool changed = true; std::exchange(changed, false);) {
            for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
                enter(b);
                for (const Instr* instr : program_.blocks[b].instrs) write(*instr);
                changed |= state_ != at_exit_[b];
                at_exit_[b] = state_;
            }
        }
        uint32_t present = ~0U;
        return for_each_instr([&](uint32_t b, const Instr& instr) {
            if (std::exchange(present, b) != b) enter(b);
            const char* fault = check_operands(b, instr);
            write(instr);
            return fault;
        });
    }

private:
    using State = std::vector<uint32_t>;

    uint32_t symbol(uint32_t id, unsigned byte) const { return id == 0 ? 0 : symbols_[first_symbol_[id] + byte]; }

    void name_bytes() {
        for (const Type type : program_.types) {
            first_symbol_.push_back(symbols_.size());
            for (unsigned byte = 0; byte < type.bytes; ++byte)
                symbols_.push_back(static_cast<uint32_t>(symbols_.size() + 1));
        }
        const auto inherit = [&](const Copied& part) {
            if (!part.def.is_value() || !part.operand.is_value() || part.def.id == part.operand.id ||
                program_.file_of(part.def.type) != program_.file_of(part.operand.type))
                return;
            std::copy_n(&symbols_[first_symbol_[part.operand.id] + part.operand_byte], part.bytes,
                        &symbols_[first_symbol_[part.def.id] + part.def_byte]);
        };
        for (const Block& block : program_.blocks) {
            for (const Instr* instr : block.instrs) for_each_copied(*instr, inherit);
        }
    }

    size_t place(Type type, Reg reg) const { return start_[program_.file_of(type)] + reg; }

    template <class Check>
    Result<void> for_each_instr(const Check& check) {
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
            for (const Instr* instr : program_.blocks[b].instrs) {
                if (const char* fault = check(b, *instr))
                    return Failure{fmt::format("b{}: {}: {}", b, to_string(program_, *instr), fault)};
            }
        }
        return {};
    }

    static bool is_dropped(const Instr& instr, const Def& def) { return instr.op == pseudo::split && def.unused; }

    // Two copies of one value, in one place.
    bool are_twins(const Def& a, const Def& b) const {
        return a.type == b.type && a.reg == b.reg && a.type.bytes <= 4 && symbol(a.id, 0) == symbol(b.id, 0);
    }

    unsigned bytes_written(const Instr& instr, unsigned index) const {
        return std::max(instr.defs[index].type.bytes, access_of(target_, instr, true, index).bytes);
    }

    const char* check_register(Type type, Reg reg, bool fixed, unsigned alignment) const {
        const unsigned f = program_.file_of(type);
        const File& file = target_.files[f];
        if (reg + type.bytes > file.bytes) return "a value has no register";
        if (reg >= file.first_special) return nullptr;
        if (!fixed && reg % alignment != 0) return "a register is not aligned";
        if (reg + type.bytes > std::min<int>(limit_[f], target_.kinds[type.kind].reach))
            return "a register is beyond the limit";
        return nullptr;
    }

    const char* check_constraints(const Instr& instr) const {
        for (unsigned i = 0; i < instr.operands.size(); ++i) {
            const Operand& operand = instr.operands[i];
            if (!operand.is_value()) continue;
            const unsigned alignment = operand.reg % 4 == 0 ? 4 : access_of(target_, instr, false, i).alignment;
            if (const char* fault = check_register(operand.type, operand.reg, operand.fixed, alignment)) return fault;
        }
        for (unsigned i = 0; i < instr.defs.size(); ++i) {
            const Def& def = instr.defs[i];
            if (!def.is_value() || is_dropped(instr, def)) continue;
            const unsigned alignment = access_of(target_, instr, true, i).alignment;
            if (const char* fault = check_register(def.type, def.reg, def.fixed, alignment)) return fault;
            if (def.tied != Def::none && instr.operands[def.tied].reg != def.reg)
                return "a result is not where its tied operand is";
            const auto overlaps = [&](Type type, Reg reg) {
                return place(type, reg) < place(def.type, def.reg) + bytes_written(instr, i) &&
                       place(def.type, def.reg) < place(type, reg) + type.bytes;
            };
            for (const Def& other : instr.defs) {
                if (&other != &def && !is_dropped(instr, other) && overlaps(other.type, other.reg) &&
                    !are_twins(def, other))
                    return "two results overlap";
            }
            for (const Operand& operand : instr.operands) {
                const bool is_tied = def.tied != Def::none && operand.id == instr.operands[def.tied].id;
                if (def.early && operand.is_value() && !is_tied && overlaps(operand.type, operand.reg)) {
                    return "an early result overlaps an operand";
                }
            }
        }
        return nullptr;
    }

    void enter(uint32_t b) {
        state_.assign(start_[target_.files.size()], 0);
        for (unsigned f = 0; f < target_.files.size(); ++f) {
            bool first = true;
            for (const uint32_t from : program_.blocks[b].edges(is_linear_file(target_, f)).predecessors) {
                if (at_exit_[from].empty()) continue;
                for (size_t byte = start_[f]; byte < start_[f + 1]; ++byte) {
                    state_[byte] = first || state_[byte] == at_exit_[from][byte] ? at_exit_[from][byte] : 0;
                }
                first = false;
            }
        }
    }

    void write(const Instr& instr) {
        for (unsigned i = 0; i < instr.defs.size(); ++i) {
            const Def& def = instr.defs[i];
            if (is_dropped(instr, def)) continue;
            for (unsigned byte = 0; byte < bytes_written(instr, i); ++byte) {
                state_[place(def.type, def.reg) + byte] = byte < def.type.bytes ? symbol(def.id, byte) : 0;
            }
        }
    }

    const char* check_operands(uint32_t b, const Instr& instr) const {
        for (size_t i = 0; i < instr.operands.size(); ++i) {
            const Operand& operand = instr.operands[i];
            if (!operand.is_value()) continue;
            const State& state =
                instr.op != pseudo::phi
                    ? state_
                    : at_exit_[program_.blocks[b].edges(program_.is_linear(operand.type)).predecessors[i]];
            for (unsigned byte = 0; byte < operand.type.bytes; ++byte) {
                if (state[place(operand.type, operand.reg) + byte] != symbol(operand.id, byte)) {
                    return "an operand's register does not hold its value";
                }
            }
        }
        return nullptr;
    }

    const Program& program_;
    const Target& target_;
    const Pressure limit_;
    std::array<size_t, max_files + 1> start_{};  // of each file in a state
    std::vector<size_t> first_symbol_;           // by value
    std::vector<uint32_t> symbols_;
    State state_;
    std::vector<State> at_exit_;  // empty until the block has been run
};

}  // namespace

Result<void> check_allocation(const Program& program, const Pressure& limit) { return Checker(program, limit).run(); }

}  // namespace tepui::machine
