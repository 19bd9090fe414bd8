// Register allocation on SSA, in one sweep over the blocks.
//
// A value gets its register where it is defined. When something does not fit, live values are moved by a parallel copy
// ahead of the instruction, which splits their ranges. So the number of registers follows pressure, not the shape of an
// interference graph. A block starts with the registers that its first predecessor left, and where another predecessor
// left a value elsewhere, a phi of that value with itself says so.
#include <tuple>

#include "compiler/machine/passes.h"
#include "compiler/machine/registers.h"
#include "compiler/machine/text.h"

namespace tepui::machine {

namespace {

using Request = Registers::Request;

bool overlap(Reg a, unsigned a_bytes, Reg b, unsigned b_bytes) { return a < b + b_bytes && b < a + a_bytes; }

class Allocator {
public:
    Allocator(Program& program, const Pressure& goal, const Pressure& limit)
        : program_(program),
          target_(*program.target),
          liveness_(analyze_liveness(program)),
          registers_(program, liveness_, goal, limit),
          at_entry_(program.blocks.size()),
          at_exit_(program.blocks.size()) {}

    Result<void> run() {
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) TRY(allocate_block(b));
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) join_edges(b);
        return {};
    }

private:
    struct Copy {
        uint32_t id;
        Operand source;
    };

    Result<void> allocate_block(uint32_t b) {
        Block& block = program_.blocks[b];
        const size_t phi_count = phis_of(block).size();
        uint32_t now = registers_.timeline().block_start[b];
        registers_.begin(now);
        if (!enter(b)) return Failure{"no registers for the phis of b" + std::to_string(b)};
        out_.assign(block.instrs.begin(), block.instrs.begin() + static_cast<ptrdiff_t>(phi_count));
        for (size_t i = phi_count; i < block.instrs.size(); ++i) {
            Instr& instr = *block.instrs[i];
            registers_.begin(now + static_cast<uint32_t>(i));
            prepare(instr);
            if (!place(instr, false) && !place(instr, true))
                return Failure{"no registers for " + to_string(program_, instr)};
            commit(instr);
        }
        block.instrs.swap(out_);
        for (const uint32_t id : liveness_.live_out[b]) at_exit_[b].push_back(registers_.reg(id));
        return {};
    }

    Reg reg_at_exit(uint32_t b, uint32_t id) const {
        const std::vector<uint32_t>& live = liveness_.live_out[b];
        return at_exit_[b][std::lower_bound(live.begin(), live.end(), id) - live.begin()];
    }

    const std::vector<uint32_t>& predecessors(uint32_t b, Type type) const {
        return program_.blocks[b].edges(program_.is_linear(type)).predecessors;
    }

    // Where paths join, any value may change its register: the predecessors make the copies.
    bool enter(uint32_t b) {
        registers_.clear();
        homeless_.clear();
        for (const uint32_t id : liveness_.live_in[b]) {
            const Type type = program_.types[id];
            const std::vector<uint32_t>& from = predecessors(b, type);
            const Reg reg = reg_at_exit(from.front(), id);
            registers_.put(id, reg);
            // A loop is likely to need a special register for something else.
            if (from.back() >= b && registers_.is_special(program_.file_of(type), reg)) lift(id);
        }
        const std::span<Instr* const> phis = phis_of(program_.blocks[b]);
        for (const Instr* phi : phis) {
            const Reg reg = place_of_operand(b, *phi);
            if (reg != no_reg) {
                registers_.put(phi->defs[0].id, reg);
            } else {
                homeless_.push_back(phi->defs[0].id);
            }
        }
        if (!house(false)) {
            registers_.lift_all(homeless_);
            if (!house(true)) return false;
        }
        registers_.take_moves();
        for (const uint32_t id : liveness_.live_in[b]) at_entry_[b].push_back(registers_.reg(id));
        for (Instr* phi : phis) {
            Def& def = phi->defs[0];
            def.reg = registers_.reg(def.id);
            const uint32_t last = predecessors(b, def.type).back();
            registers_.settle(def.id, last >= b ? registers_.timeline().block_end(last) : 0);
            if (def.unused) registers_.release(def.id);
        }
        return true;
    }

    Reg place_of_operand(uint32_t b, const Instr& phi) const {
        const Def& def = phi.defs[0];
        const Request request = registers_.request_for_result(def, access(phi, true, 0));
        const Reg wanted = registers_.place_in_group(request);
        Reg found = no_reg;
        for (size_t i = 0; i < phi.operands.size(); ++i) {
            const uint32_t from = predecessors(b, def.type)[i];
            if (from >= b || !phi.operands[i].is_value()) continue;
            const Reg reg = reg_at_exit(from, phi.operands[i].id);
            if ((found == no_reg || reg == wanted) && registers_.fits_in_goal(request, reg)) found = reg;
        }
        return found != no_reg ? found : wanted;
    }

    void join_edges(uint32_t b) {
        Block& block = program_.blocks[b];
        if (block.logical.predecessors.size() < 2 && block.linear.predecessors.size() < 2) return;
        std::vector<Instr*> added;
        for (size_t i = 0; i < liveness_.live_in[b].size(); ++i) {
            const uint32_t id = liveness_.live_in[b][i];
            const Value value{id, program_.types[id]};
            const std::vector<uint32_t>& from = predecessors(b, value.type);
            if (std::all_of(from.begin(), from.end(),
                            [&](uint32_t p) { return reg_at_exit(p, id) == at_entry_[b][i]; }))
                continue;
            Instr* phi = added.emplace_back(program_.create(pseudo::phi, 1, from.size()));
            phi->defs[0] = value;
            phi->defs[0].reg = at_entry_[b][i];
            std::fill(phi->operands.begin(), phi->operands.end(), value);
        }
        block.instrs.insert(block.instrs.begin(), added.begin(), added.end());
        for (Instr* phi : phis_of(block)) {
            for (size_t i = 0; i < phi->operands.size(); ++i) {
                Operand& operand = phi->operands[i];
                if (operand.is_value()) operand.reg = reg_at_exit(predecessors(b, phi->defs[0].type)[i], operand.id);
            }
        }
    }

    Access access(const Instr& instr, bool is_def, size_t index) const {
        return access_of(target_, instr, is_def, static_cast<unsigned>(index));
    }

    void lift(uint32_t id) {
        if (registers_.reg(id) == no_reg) return;
        registers_.lift(id);
        homeless_.push_back(id);
    }

    // Makes the operand read a copy, which dies here.
    void copy(Operand& operand, Type type) {
        Operand source = operand;
        source.modifiers = 0;
        source.fixed = source.kill = false;
        if (source.is_value()) source.reg = registers_.reg(source.id);
        operand.id = registers_.add_copy(type);
        operand.type = type;
        operand.tag = Operand::Tag::value;
        operand.kill = true;
        copies_.push_back({operand.id, source});
        homeless_.push_back(operand.id);
    }

    // A value that lives on stays out of a register that is about to be overwritten, and out of special ones.
    bool must_copy_fixed(const Instr& instr, const Operand& operand) const {
        const unsigned file = program_.file_of(operand.type);
        if (is_fixed_elsewhere(instr, operand)) return true;
        if (registers_.is_special(file, operand.reg) && registers_.reg(operand.id) != operand.reg) {
            const auto mentions = std::count_if(instr.operands.begin(), instr.operands.end(),
                                                [&](const Operand& o) { return o.is_value() && o.id == operand.id; });
            if (!operand.kill || mentions > 1) return true;
        }
        return !operand.kill && std::any_of(instr.defs.begin(), instr.defs.end(), [&](const Def& def) {
            return def.fixed && program_.file_of(def.type) == file &&
                   overlap(def.reg, def.type.bytes, operand.reg, operand.type.bytes);
        });
    }

    bool must_copy_tied(const Instr& instr, const Def& def) const {
        const Operand& operand = instr.operands[def.tied];
        if (!operand.is_value()) return !operand.is_undefined();
        const auto shares = [&](const Def& other) {
            return other.tied != Def::none && instr.operands[other.tied].id == operand.id;
        };
        const unsigned alignment = access(instr, true, &def - instr.defs.data()).alignment;
        return !operand.kill || operand.type.kind != def.type.kind || registers_.reg(operand.id) % alignment != 0 ||
               registers_.is_special(program_.file_of(def.type), registers_.reg(operand.id)) ||
               std::any_of(static_cast<const Def*>(instr.defs.data()), &def, shares);
    }

    // Afterwards, each value has at most one constraint, and one that is overwritten dies.
    void prepare(Instr& instr) {
        homeless_.clear();
        copies_.clear();
        abandoned_.clear();
        const auto replace = [&](Operand& operand, Type type) {
            if (operand.kill) abandoned_.push_back(operand.id);
            copy(operand, type);
        };
        for (const Operand& operand : instr.operands) {
            if (operand.kill) registers_.set_dying(operand.id);
        }
        for (Operand& operand : instr.operands) {
            if (operand.is_value() && operand.fixed && must_copy_fixed(instr, operand)) replace(operand, operand.type);
        }
        for (const Def& def : instr.defs) {
            if (def.tied != Def::none && must_copy_tied(instr, def)) replace(instr.operands[def.tied], def.type);
        }
        for (size_t i = 0; i < instr.operands.size(); ++i) {
            const Operand& operand = instr.operands[i];
            const Reg reg = operand.is_value() ? registers_.reg(operand.id) : no_reg;
            if (reg != no_reg &&
                (operand.fixed ? reg != operand.reg : reg % 4 != 0 && reg % access(instr, false, i).alignment != 0)) {
                lift(operand.id);
            }
        }
    }

    // The second attempt, `packed`, empties the files and fills them from the bottom, largest first.
    bool place(Instr& instr, bool packed) {
        if (packed) {
            registers_.drop_claims();
            registers_.lift_all(homeless_);
        }
        place_fixed(instr);
        if (!house(packed)) return false;
        chosen_.assign(instr.defs.size(), no_reg);
        for (size_t i = 0; i < instr.defs.size(); ++i) {
            if (instr.defs[i].fixed) chosen_[i] = instr.defs[i].reg;
            if (instr.defs[i].tied != Def::none && !place_tied(instr, i, packed)) return false;
        }
        if (instr.op == pseudo::split) keep_parts(instr);
        for (size_t i = 0; i < instr.defs.size(); ++i) {
            if (chosen_[i] != no_reg || (instr.op == pseudo::split && instr.defs[i].unused)) continue;
            const Request request = registers_.request_for_result(instr.defs[i], access(instr, true, i));
            Reg reg = packed ? registers_.first_fit(request) : preferred(instr, i, request);
            if (reg == no_reg && !packed) reg = registers_.find_room(request);
            if (reg == no_reg) return false;
            choose(instr, i, reg);
        }
        return true;
    }

    // A result that is part of a dword may overwrite more than its operand.
    bool place_tied(const Instr& instr, size_t index, bool packed) {
        const Operand& operand = instr.operands[instr.defs[index].tied];
        if (!operand.is_value()) return true;
        Request request = registers_.request_for_result(instr.defs[index], access(instr, true, index));
        request.early = false;
        registers_.pin(operand.id);
        registers_.evict(request, registers_.reg(operand.id), homeless_);
        choose(instr, index, registers_.reg(operand.id));
        return house(packed);
    }

    void choose(const Instr& instr, size_t index, Reg reg) {
        chosen_[index] = reg;
        registers_.claim(registers_.request_for_result(instr.defs[index], access(instr, true, index)), reg);
    }

    void place_fixed(const Instr& instr) {
        for (const Operand& operand : instr.operands) {
            if (!operand.is_value() || !operand.fixed) continue;
            if (registers_.reg(operand.id) == no_reg) {
                registers_.evict(registers_.request_to_move(operand.id), operand.reg, homeless_);
                registers_.put(operand.id, operand.reg);
            }
            registers_.pin(operand.id);
        }
        for (size_t i = 0; i < instr.defs.size(); ++i) {
            const Def& def = instr.defs[i];
            if (!def.fixed) continue;
            const Request request = registers_.request_for_result(def, access(instr, true, i));
            registers_.evict(request, def.reg, homeless_);
            registers_.claim(request, def.reg);
        }
    }

    // Finds registers for the values that have none.
    bool house(bool packed) {
        if (homeless_.empty()) return true;
        const auto rank = [&](uint32_t id) {
            const Request request = registers_.request_to_move(id);
            return std::tuple(registers_.is_dying(id), request.reach, ~request.alignment, ~request.bytes, id);
        };
        std::sort(homeless_.begin(), homeless_.end(), [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
        return std::all_of(homeless_.begin(), homeless_.end(), [&](uint32_t id) {
            if (registers_.reg(id) != no_reg) return true;
            const Request request = registers_.request_to_move(id);
            const Reg reg = packed ? registers_.first_fit(request) : registers_.find_room(request);
            if (reg != no_reg) registers_.put(id, reg);
            return reg != no_reg;
        });
    }

    void keep_parts(const Instr& split) {
        if (!split.operands[0].kill) return;
        int reg = registers_.reg(split.operands[0].id);
        for (size_t i = 0; i < split.defs.size(); ++i) {
            const Def& def = split.defs[i];
            if (!def.fixed && !def.unused && def.type.kind == split.operands[0].type.kind &&
                registers_.fits(registers_.request_for_result(def, access(split, true, i)), reg)) {
                choose(split, i, static_cast<Reg>(reg));
            }
            reg += def.type.bytes;
        }
    }

    Reg preferred(const Instr& instr, size_t index, const Request& request) {
        const Def& def = instr.defs[index];
        if (def.reg != no_reg && registers_.fits(request, def.reg)) return def.reg;
        if (instr.op == pseudo::collect) {
            if (const Reg reg = around_parts(instr, request); reg != no_reg) return reg;
        }
        const bool is_copy = instr.op == pseudo::parallel_copy;
        // Not every instruction can write a special register, but a copy can.
        const Reg wish = registers_.wish(def.id);
        if (wish != no_reg && (is_copy || !registers_.is_special(request.file, wish)) &&
            registers_.fits(request, wish)) {
            return wish;
        }
        const size_t source = is_copy ? index : def.prefers;
        Reg reused = no_reg;
        if (source != Def::none && instr.operands[source].kill &&
            program_.file_of(instr.operands[source].type) == request.file) {
            reused = registers_.reg(instr.operands[source].id);
            if (!registers_.fits_in_goal(request, reused)) reused = no_reg;
        }
        const Reg grouped = registers_.place_in_group(request);
        return reused != no_reg && (is_copy || grouped == no_reg) ? reused : grouped;
    }

    // The place for a vector that takes the fewest copies, if it leaves any part where it is.
    Reg around_parts(const Instr& collect, const Request& request) {
        const auto for_each_part = [&](const auto& visit) {
            int offset = 0;
            for (const Operand& part : collect.operands) {
                if (part.kill && program_.file_of(part.type) == request.file)
                    visit(registers_.reg(part.id) - offset, part.type.bytes);
                offset += part.type.bytes;
            }
        };
        int best = no_reg, best_gain = 0;
        for_each_part([&](int base, int) {
            const int cost = base == best ? -1 : registers_.cost_of_clearing(request, base);
            if (cost < 0) return;
            int gain = -cost;
            for_each_part([&](int other, int bytes) { gain += other == base ? bytes : 0; });
            if (gain > best_gain) best = base, best_gain = gain;
        });
        if (best == no_reg) return no_reg;
        const auto reg = static_cast<Reg>(best);
        return registers_.fits(request, reg) || registers_.clear_for(request, reg) ? reg : no_reg;
    }

    void emit_copies() {
        std::vector<Registers::Move> moves = registers_.take_moves();
        std::erase_if(moves,
                      [&](const Registers::Move& move) { return !copies_.empty() && move.id >= copies_.front().id; });
        for (const auto& [id, from] : moves) {
            Operand source = Value{id, program_.types[id]};
            source.reg = from;
            copies_.push_back({id, source});
        }
        if (copies_.empty()) return;
        Instr* instr = out_.emplace_back(program_.create(pseudo::parallel_copy, copies_.size(), copies_.size()));
        for (size_t i = 0; i < copies_.size(); ++i) {
            const uint32_t id = copies_[i].id;
            instr->defs[i] = Value{id, program_.types[id]};
            instr->defs[i].reg = registers_.reg(id);
            instr->operands[i] = copies_[i].source;
        }
    }

    void commit(Instr& instr) {
        emit_copies();
        out_.push_back(&instr);
        registers_.drop_claims();
        for (Operand& operand : instr.operands) {
            if (operand.is_value()) operand.reg = registers_.reg(operand.id);
        }
        for (const Operand& operand : instr.operands) {
            if (operand.kill) {
                registers_.release(operand.id);
            } else if (operand.is_value()) {
                registers_.unpin(operand.id);
            }
        }
        for (const uint32_t id : abandoned_) registers_.release(id);
        for (size_t i = 0; i < instr.defs.size(); ++i) {
            Def& def = instr.defs[i];
            def.reg = chosen_[i];
            if (def.tied != Def::none) instr.operands[def.tied].reg = def.reg;
            if (!def.is_value() || def.unused) continue;
            registers_.put(def.id, def.reg);
            registers_.settle(def.id);
        }
    }

    Program& program_;
    const Target& target_;
    const Liveness liveness_;
    Registers registers_;
    std::vector<std::vector<Reg>> at_entry_, at_exit_;  // in the order of the live sets
    std::vector<Instr*> out_;

    // Of the present instruction.
    std::vector<uint32_t> homeless_;
    std::vector<uint32_t> abandoned_;  // they die here, though only copies of them may be left among the operands
    std::vector<Copy> copies_;
    std::vector<Reg> chosen_;
};

Pressure registers_used(const Program& program) {
    Pressure used;
    for (const Block& block : program.blocks) {
        for (const Instr* instr : block.instrs) {
            for (const Def& def : instr->defs) {
                const unsigned file = program.file_of(def.type);
                if (def.is_value() && def.reg < program.target->files[file].first_special) {
                    used[file] = std::max(used[file], def.reg + def.type.bytes);
                }
            }
        }
    }
    return used;
}

}  // namespace

Result<Pressure> allocate_registers(Program& program, const Pressure& goal, const Pressure& limit) {
    normalize_phis(program);
    TRY(Allocator(program, goal, limit).run());
    return registers_used(program);
}

}  // namespace tepui::machine
