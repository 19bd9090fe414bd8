// Spilling, in two sweeps.
//
// The first finds where pressure is too high, and there chooses the values whose next use is furthest away. Such a
// value is stored once, where it is defined, and between blocks it is only in memory. The second reloads it where it is
// used, and keeps the copy for later uses in the block as long as there is room. A constant is computed again instead.
//
// A phi that is chosen takes no register at all. Its operands are stored to a second slot, from which the block copies
// them, so that the phis of one block still change all at once.
#include <queue>

#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

// What alignment may waste when the allocator packs a file: once below the operands and once below the results.
int headroom(const Target& target, unsigned file) {
    int least = 4, most = 4;
    for (const Kind& kind : target.kinds) {
        if (kind.file != file) continue;
        least = std::min<int>(least, kind.sub_dword ? 4 : kind.min_alignment);
        most = std::max<int>(most, kind.max_alignment);
    }
    return 2 * (most - least);
}

class Spiller {
public:
    Spiller(Program& program, unsigned file, int limit)
        : program_(program),
          file_(file),
          limit_(limit),
          linear_(is_linear_file(*program.target, file)),
          liveness_(analyze_liveness(program)),
          timeline_(program, liveness_),
          values_(program.value_count()) {}

    uint32_t run() {
        survey();
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) choose(b);
        const uint32_t bytes = assign_slots();
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) rewrite(b);
        for (Block& block : program_.blocks) {
            std::erase_if(block.instrs, [&](const Instr* instr) {
                return instr->op == pseudo::phi && is_spilled(instr->defs[0].id);
            });
        }
        remove_dead_code(program_);
        return bytes;
    }

private:
    struct State {
        std::vector<uint32_t> uses;     // times, in order
        const Instr* recipe = nullptr;  // how to compute it again
        bool spilled = false;
        uint32_t slot = 0, incoming_slot = 0;
        uint32_t copy = 0;  // the value that holds it now
    };

    bool is_ours(uint32_t id) const { return id != 0 && program_.file_of(program_.types[id]) == file_; }
    bool is_spilled(uint32_t id) const { return id < values_.size() && values_[id].spilled; }
    int size(uint32_t id) const { return program_.target->footprint(program_.types[id]); }
    const Edges& edges(uint32_t b) const { return program_.blocks[b].edges(linear_); }

    void survey() {
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
            uint32_t now = timeline_.block_start[b];
            for (const Instr* instr : program_.blocks[b].instrs) {
                bool constant = instr->defs.size() == 1 && !instr->defs[0].fixed &&
                                program_.has(*instr, property::rematerializable);
                for (const Operand& operand : instr->operands) {
                    constant &= !operand.is_register();
                    if (operand.is_value() && is_ours(operand.id) && instr->op != pseudo::phi)
                        values_[operand.id].uses.push_back(now);
                }
                if (constant) values_[instr->defs[0].id].recipe = instr;
                ++now;
            }
        }
    }

    // One with no use ahead waits for a phi or for the next turn of a loop.
    uint64_t distance(uint32_t id, uint32_t now) const {
        const State& value = values_[id];
        const auto next = std::lower_bound(value.uses.begin(), value.uses.end(), now);
        const uint64_t steps = (next != value.uses.end() ? *next : std::max(timeline_.spans[id].end, now)) - now + 1;
        return value.recipe != nullptr ? 8 * steps : steps;
    }

    // Takes from a list the value that is needed last, if any is not the instruction's own.
    uint32_t take_furthest(std::vector<uint32_t>& list, uint32_t now, const Instr* instr) const {
        uint32_t best = 0;
        uint64_t furthest = 0;
        for (const uint32_t id : list) {
            if (distance(id, now) > furthest && (instr == nullptr || !reads(*instr, id)))
                best = id, furthest = distance(id, now);
        }
        std::erase(list, best);
        return best;
    }

    static bool reads(const Instr& instr, uint32_t id) {
        return std::any_of(instr.operands.begin(), instr.operands.end(),
                           [&](const Operand& operand) { return operand.is_value() && operand.id == id; });
    }

    int total(const std::vector<uint32_t>& list) const { return pressure_of(program_, list)[file_]; }

    // The spilled values that an instruction reads, once each.
    std::vector<uint32_t> spilled_operands(const Instr& instr) const {
        std::vector<uint32_t> ids;
        for (const Operand& operand : instr.operands) {
            if (operand.is_value() && is_spilled(operand.id) &&
                std::find(ids.begin(), ids.end(), operand.id) == ids.end()) {
                ids.push_back(operand.id);
            }
        }
        return ids;
    }

    void enter(uint32_t b) {
        resident_.clear();
        for (const uint32_t id : liveness_.live_in[b]) add_resident(id);
        for (const Instr* phi : phis_of(program_.blocks[b])) add_resident(phi->defs[0].id);
    }

    void add_resident(uint32_t id) {
        if (is_ours(id) && !is_spilled(id)) resident_.push_back(id);
    }

    void step(const Instr& instr) {
        for (const Operand& operand : instr.operands) {
            if (operand.kill) std::erase(resident_, operand.id);
        }
        for (const Def& def : instr.defs) {
            if (!def.unused) add_resident(def.id);
        }
    }

    void make_room(int extra, uint32_t now, const Instr* instr) {
        for (int excess = total(resident_) + extra - limit_; excess > 0;) {
            const uint32_t victim = take_furthest(resident_, now, instr);
            if (victim == 0) return;
            values_[victim].spilled = true;
            excess -= size(victim);
        }
    }

    // The register through which a block's phis are copied in memory.
    int passage(uint32_t b) const {
        int bytes = 0;
        for (const Instr* phi : phis_of(program_.blocks[b])) {
            if (is_ours(phi->defs[0].id)) bytes = std::max(bytes, size(phi->defs[0].id));
        }
        return bytes;
    }

    void choose(uint32_t b) {
        enter(b);
        uint32_t now = timeline_.block_start[b];
        make_room(passage(b), now, nullptr);
        for (const Instr* instr : program_.blocks[b].instrs) {
            if (instr->op != pseudo::phi) {
                make_room(total(spilled_operands(*instr)) + demand_of(program_, *instr).peak[file_], now, instr);
                step(*instr);
            }
            ++now;
        }
        for (const uint32_t next : edges(b).successors) make_room(passage(next), now, nullptr);
    }

    // Slots of one size are used again, once their value's span is over.
    uint32_t assign_slots() {
        struct Need {
            Timeline::Span span;
            uint32_t bytes;
            uint32_t* slot;
        };
        std::vector<Need> needs;
        const auto bytes_of = [&](uint32_t id) { return (program_.types[id].bytes + 3U) & ~3U; };
        for (uint32_t id = 1; id < values_.size(); ++id) {
            if (is_spilled(id) && values_[id].recipe == nullptr)
                needs.push_back({timeline_.spans[id], bytes_of(id), &values_[id].slot});
        }
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
            for (const Instr* phi : phis_of(program_.blocks[b])) {
                const uint32_t id = phi->defs[0].id;
                if (!is_spilled(id)) continue;
                const auto [first, last] =
                    std::minmax_element(edges(b).predecessors.begin(), edges(b).predecessors.end());
                const uint32_t end = std::max(timeline_.block_end(*last), timeline_.block_start[b]);
                needs.push_back({{timeline_.block_end(*first), end}, bytes_of(id), &values_[id].incoming_slot});
            }
        }
        std::stable_sort(needs.begin(), needs.end(),
                         [](const Need& a, const Need& b) { return a.span.start < b.span.start; });

        using Taken = std::pair<uint32_t, uint32_t>;  // until when, and which
        std::vector<std::priority_queue<Taken, std::vector<Taken>, std::greater<>>> slots(256 / 4 + 1);
        uint32_t area = 0;
        for (const Need& need : needs) {
            auto& taken = slots[need.bytes / 4];
            if (!taken.empty() && taken.top().first < need.span.start) {
                *need.slot = taken.top().second;
                taken.pop();
            } else {
                *need.slot = std::exchange(area, area + need.bytes);
            }
            taken.emplace(need.span.end, *need.slot);
        }
        return area;
    }

    Value load(Type type, uint32_t slot) {
        const Value value = program_.new_value(type);
        out_.push_back(program_.create(pseudo::reload, {value}, {Operand::constant(slot)}));
        return value;
    }

    void store(Value value, uint32_t slot) {
        out_.push_back(program_.create(pseudo::spill, {}, {value, Operand::constant(slot)}));
    }

    Value reload(uint32_t id) {
        const Instr* recipe = values_[id].recipe;
        if (recipe == nullptr) return load(program_.types[id], values_[id].slot);
        Instr* again = out_.emplace_back(program_.create(recipe->op, recipe->defs, recipe->operands));
        std::copy_n(recipe->fields, std::size(recipe->fields), again->fields);
        again->defs[0].id = program_.new_value(program_.types[id]).id;
        return again->defs[0].value();
    }

    void forget_copies() {
        for (const uint32_t id : copied_) values_[id].copy = 0;
        copied_.clear();
    }

    void rewrite(Instr& instr, uint32_t now) {
        const std::vector<uint32_t> needed = spilled_operands(instr);
        for (const uint32_t id : needed) {
            if (values_[id].copy == 0) copied_.push_back(id);
        }
        for (int excess = total(resident_) + total(copied_) + demand_of(program_, instr).peak[file_] - limit_;
             excess > 0;) {
            const uint32_t victim = take_furthest(copied_, now, &instr);
            if (victim == 0) break;
            values_[victim].copy = 0;
            excess -= size(victim);
        }
        step(instr);
        for (const uint32_t id : needed) {
            if (values_[id].copy == 0) values_[id].copy = reload(id).id;
        }
        for (Operand& operand : instr.operands) {
            if (!operand.is_value() || !is_spilled(operand.id)) continue;
            if (operand.kill) std::erase(copied_, operand.id);
            operand.id = values_[operand.id].copy;
        }
        for (const uint32_t id : needed) {
            if (std::find(copied_.begin(), copied_.end(), id) == copied_.end()) values_[id].copy = 0;
        }
        out_.push_back(&instr);
        for (const Def& def : instr.defs) {
            if (!is_spilled(def.id) || def.unused || values_[def.id].recipe != nullptr) continue;
            unsaved_.push_back(def.value());
            values_[def.id].copy = def.id;
            copied_.push_back(def.id);
        }
    }

    void receive_phis(uint32_t b) {
        for (const Instr* phi : phis_of(program_.blocks[b])) {
            const Def& def = phi->defs[0];
            if (is_spilled(def.id) && !def.unused)
                store(load(def.type, values_[def.id].incoming_slot), values_[def.id].slot);
        }
    }

    // The stores come first, since what they read may then die.
    void send_phis(uint32_t from, uint32_t to) {
        const std::vector<uint32_t>& predecessors = edges(to).predecessors;
        const size_t index = std::find(predecessors.begin(), predecessors.end(), from) - predecessors.begin();
        for (const bool in_memory : {true, false}) {
            for (Instr* phi : phis_of(program_.blocks[to])) {
                const Def& def = phi->defs[0];
                if (!is_ours(def.id) || is_spilled(def.id) != in_memory) continue;
                Operand& operand = phi->operands[index];
                if (operand.is_value() && is_spilled(operand.id)) operand = reload(operand.id);
                if (!in_memory || operand.is_undefined()) continue;
                Value value = operand.value();
                if (!operand.is_value()) {
                    value = program_.new_value(def.type);
                    out_.push_back(program_.create(pseudo::parallel_copy, {value}, {operand}));
                }
                store(value, values_[def.id].incoming_slot);
            }
        }
    }

    void rewrite(uint32_t b) {
        Block& block = program_.blocks[b];
        const size_t start = program_.start_of(block, linear_), end = program_.end_of(block, linear_);
        enter(b);
        out_.clear();
        for (size_t i = 0; i <= block.instrs.size(); ++i) {
            if (i >= start) {
                for (const Value value : std::exchange(unsaved_, {})) store(value, values_[value.id].slot);
            }
            if (i == start) receive_phis(b);
            if (i == end) {
                for (const uint32_t next : edges(b).successors) send_phis(b, next);
            }
            if (i == block.instrs.size()) break;
            if (block.instrs[i]->op == pseudo::phi) {
                out_.push_back(block.instrs[i]);
            } else {
                rewrite(*block.instrs[i], timeline_.block_start[b] + static_cast<uint32_t>(i));
            }
        }
        forget_copies();
        block.instrs.swap(out_);
    }

    Program& program_;
    const unsigned file_;
    const int limit_;
    const bool linear_;
    const Liveness liveness_;
    const Timeline timeline_;
    std::vector<State> values_;
    std::vector<uint32_t> resident_;  // live, and never spilled
    std::vector<uint32_t> copied_;    // spilled, with a copy in registers
    std::vector<Value> unsaved_;
    std::vector<Instr*> out_;
};

}  // namespace

uint32_t spill(Program& program, unsigned file, int limit) {
    normalize_phis(program);
    limit -= headroom(*program.target, file);
    if (analyze_liveness(program).pressure[file] <= limit) return 0;
    return Spiller(program, file, limit).run();
}

}  // namespace tepui::machine
