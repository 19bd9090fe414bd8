// A spilled value is put away where it is defined and fetched before each use. Its home is a slot of local memory or,
// for a file that cannot be stored, a value of another; a constant needs none.
//
// The parts of a compound value share one slot, so that one instruction stores them, and one loads them if they are
// wanted side by side again:
//
//     %2, %3 = split %1            spill %1, 8
//     ...                    =>    ...
//     %4 = collect %2, %3          %4 = reload 8
#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"
#include "compiler/nv50/allocate/steps.h"

namespace tepui::nv50 {
namespace {

namespace pseudo = machine::pseudo;

class Spiller {
public:
    Spiller(AllocationState& state, std::span<const uint32_t> victims)
        : state_(state), program_(state.program), homes_(program_.value_count()) {
        state.brief.resize(program_.value_count());
        for (const uint32_t id : victims) homes_[id].spilled = true;
    }

    void run() {
        for (Block& block : program_.blocks) dissolve_phis(block);
        for (Block& block : program_.blocks) rewrite(block, &Spiller::put_results_away);
        for (Block& block : program_.blocks) fetch_for_phis(block);
        for (Block& block : program_.blocks) rewrite(block, &Spiller::fetch_operands);
        for (uint32_t id = 0; id < homes_.size(); ++id) state_.brief[id] = state_.brief[id] || homes_[id].spilled;
        machine::remove_dead_code(program_);
    }

private:
    struct Home {
        bool spilled = false;
        bool in_memory = false;
        Operand source;  // of the reload, or of the copy
    };

    bool is_spilled(uint32_t id) const { return id < homes_.size() && homes_[id].spilled; }
    bool is_spilled(const Operand& operand) const { return operand.is_value() && is_spilled(operand.id); }
    uint8_t refuge_of(Type type) const { return state_.rules.files[program_.file_of(type)].spills_to; }
    bool goes_to_memory(Type type) const { return refuge_of(type) == FileRules::local_memory; }

    Operand new_slot(Type type) {
        const uint32_t alignment = program_.target->alignment(type);
        const uint32_t offset = (state_.result.spill_bytes + alignment - 1) / alignment * alignment;
        state_.result.spill_bytes = offset + type.bytes;
        return Operand::constant(offset);
    }

    Instr* copy(Value to, const Operand& from) { return program_.create(pseudo::parallel_copy, {to}, {from}); }
    Instr* store(const Operand& value, const Operand& slot) {
        return program_.create(pseudo::spill, {}, {value, slot});
    }
    Instr* fetch(Value to, const Home& home) {
        return program_.create(home.in_memory ? pseudo::reload : pseudo::parallel_copy, {to}, {home.source});
    }

    // An operand that an earlier round fetched for the phi is passed on at once, or all such would be live together.
    void add_on_edge(uint32_t from, Instr* instr) {
        std::vector<Instr*>& instrs = program_.blocks[from].instrs;
        auto place = instrs.begin() + static_cast<ptrdiff_t>(program_.end_of(program_.blocks[from], false));
        const Operand& source = instr->operands[0];
        if (source.is_value() && state_.is_brief(source.id)) {
            const auto defines = [&](const Instr* it) { return !it->defs.empty() && it->defs[0].id == source.id; };
            place = std::find_if(std::reverse_iterator(place), instrs.rend(), defines).base();
        }
        instrs.insert(place, instr);
    }

    // The operands meet in a slot that is not the result's own, which another phi of the block may have yet to read.
    Instr* pass_through_memory(const Instr& phi, std::span<const uint32_t> predecessors) {
        const Value result = phi.defs[0].value();
        const Operand slot = new_slot(result.type);
        for (size_t i = 0; i < predecessors.size(); ++i) {
            Operand operand = phi.operands[i];
            if (operand.is_undefined()) continue;
            if (!operand.is_value()) {
                operand = state_.new_brief_value(result.type);
                add_on_edge(predecessors[i], copy(operand.value(), phi.operands[i]));
            }
            add_on_edge(predecessors[i], store(operand, slot));
        }
        return program_.create(pseudo::reload, {result}, {slot});
    }

    void move_to_refuge(Instr& phi, std::span<const uint32_t> predecessors) {
        const Type type{refuge_of(phi.defs[0].type), phi.defs[0].type.bytes};
        for (size_t i = 0; i < predecessors.size(); ++i) {
            if (!phi.operands[i].is_value()) continue;
            const Value moved = program_.new_value(type);
            add_on_edge(predecessors[i], copy(moved, std::exchange(phi.operands[i], moved)));
        }
        const Value holder = program_.new_value(type);
        homes_[std::exchange(phi.defs[0], holder).id].source = holder;
    }

    void dissolve_phis(Block& block) {
        const std::span<Instr* const> span = machine::phis_of(block);
        const std::vector<Instr*> phis(span.begin(), span.end());
        std::vector<Instr*> head, reloads;
        for (Instr* phi : phis) {
            const Def& def = phi->defs[0];
            if (is_spilled(def.id) && goes_to_memory(def.type)) {
                reloads.push_back(pass_through_memory(*phi, block.logical.predecessors));
                continue;
            }
            if (is_spilled(def.id)) move_to_refuge(*phi, block.logical.predecessors);
            head.push_back(phi);
        }
        head.insert(head.end(), reloads.begin(), reloads.end());
        std::ranges::copy(head, block.instrs.begin());
    }

    void rewrite(Block& block, void (Spiller::*visit)(Instr*)) {
        out_.clear();
        for (Instr* instr : block.instrs) (this->*visit)(instr);
        block.instrs.swap(out_);
    }

    void put_parts_away(const Instr& split) {
        const Operand& whole = split.operands[0];
        Operand slot = new_slot(whole.type);
        out_.push_back(store(whole, slot));
        for (const Def& def : split.defs) {
            if (is_spilled(def.id)) homes_[def.id] = {true, true, slot};
            slot.id += def.type.bytes;
        }
    }

    void put_results_away(Instr* instr) {
        const auto is_wanted = [&](const Def& def) { return is_spilled(def.id) && !def.unused; };
        if (instr->op == pseudo::split) {
            const auto count = static_cast<uint32_t>(std::ranges::count_if(instr->defs, is_wanted));
            state_.result.spilled_parts += count;
            if (count > 1) {
                put_parts_away(*instr);
                return out_.push_back(instr);
            }
        }
        out_.push_back(instr);
        for (const Def& def : instr->defs) {
            if (!is_wanted(def)) continue;
            Home& home = homes_[def.id];
            if (is_loaded_constant(*instr)) {
                home.source = instr->operands[0];
                continue;
            }
            home.in_memory = goes_to_memory(def.type);
            home.source =
                home.in_memory ? new_slot(def.type) : program_.new_value({refuge_of(def.type), def.type.bytes});
            out_.push_back(home.in_memory ? store(def.value(), home.source) : copy(home.source.value(), def.value()));
            out_.back()->mark = putting_away;
        }
    }

    void fetch_for_phis(const Block& block) {
        for (size_t at = 0; at < block.instrs.size() && block.instrs[at]->op == pseudo::phi; ++at) {
            const std::span<Operand> operands = block.instrs[at]->operands;
            for (size_t i = 0; i < operands.size(); ++i) {
                if (!is_spilled(operands[i])) continue;
                const Value fetched = state_.new_brief_value(operands[i].type);
                add_on_edge(block.logical.predecessors[i], fetch(fetched, homes_[operands[i].id]));
                operands[i] = fetched;
            }
        }
    }

    bool is_whole_slot(const Instr& collect) const {
        if (!is_spilled(collect.operands[0])) return false;
        uint32_t offset = homes_[collect.operands[0].id].source.id;
        return offset % program_.target->alignment(collect.defs[0].type) == 0 &&
               std::ranges::all_of(collect.operands, [&](const Operand& part) {
                   return is_spilled(part) && homes_[part.id].in_memory &&
                          homes_[part.id].source.id == std::exchange(offset, offset + part.type.bytes);
               });
    }

    void fetch_operands(Instr* instr) {
        if (instr->op == pseudo::collect && is_whole_slot(*instr))
            return out_.push_back(fetch(instr->defs[0].value(), homes_[instr->operands[0].id]));
        for (const Operand& operand : instr->operands) {
            if (!is_spilled(operand) || instr->mark == putting_away) continue;
            const uint32_t id = operand.id;
            const Value fetched = state_.new_brief_value(operand.type);
            out_.push_back(fetch(fetched, homes_[id]));
            for (Operand& same : instr->operands) {
                if (same.is_value() && same.id == id) same.id = fetched.id;
            }
        }
        instr->mark = 0;
        out_.push_back(instr);
    }

    static constexpr uint32_t putting_away = ~0U;  // marks the one instruction that reads a spilled value itself

    AllocationState& state_;
    Program& program_;
    std::vector<Home> homes_;  // by value
    std::vector<Instr*> out_;
};

}  // namespace

void spill_values(AllocationState& state, std::span<const uint32_t> victims) { Spiller(state, victims).run(); }

}  // namespace tepui::nv50
