// Joins the nodes that a phi, a collect, a split, a copy, a tie or a preference relates, the most often run first.
//
// A node is a row of units, each with an interval of its own, so two nodes can join wherever the units that come to lie
// on each other are never taken at once by different contents. That is how the parts of a compound value live and die
// separately. A value that is fixed joins the node of its file, whose units are the registers themselves.
#include <algorithm>
#include <tuple>

#include "compiler/machine/graph.h"
#include "compiler/nv50/allocate/steps.h"

namespace tepui::nv50 {
namespace {

namespace pseudo = machine::pseudo;

bool interfere(const Interval& a, const Interval& b) {
    if (a.size() > b.size()) return interfere(b, a);
    auto other = b.begin();
    for (const Span& span : a) {
        other = std::partition_point(other, b.end(), [&](const Span& past) { return past.end <= span.start; });
        for (auto at = other; at != b.end() && at->start < span.end; ++at) {
            if (at->content != span.content) return true;
        }
    }
    return false;
}

// Spans that overlap have one content, and become one.
void unite(Interval& into, const Interval& from) {
    if (from.empty()) return;
    const auto untouched =
        std::ranges::partition_point(into, [&](const Span& span) { return span.end <= from.front().start; }) -
        into.begin();
    const auto middle = into.insert(into.end(), from.begin(), from.end());
    auto last = into.begin() + untouched;
    std::ranges::inplace_merge(last, middle, into.end(), {}, &Span::start);
    for (auto next = last + 1; next != into.end(); ++next) {
        if (next->start < last->end) {
            last->end = std::max(last->end, next->end);
        } else {
            *++last = *next;
        }
    }
    into.erase(last + 1, into.end());
}

class Coalescer {
public:
    Coalescer(const AllocationState& state, Web& web, bool scarce)
        : state_(state), program_(state.program), web_(web), scarce_(scarce) {}

    void run() {
        const Definitions definitions = find_definitions(program_);
        for (const Block& block : program_.blocks) {
            for (Instr* instr : block.instrs) survey(block, *instr, definitions);
        }
        std::ranges::stable_sort(copies_, std::greater(), &Affinity::weight);
        std::ranges::stable_sort(preferences_, std::greater(), &Affinity::weight);
        for (const Affinity& copy : copies_) {
            if (!join(copy)) web_.hints.push_back(copy);
        }
        for (const Affinity& preference : preferences_) {
            if (scarce_ || !join(preference)) web_.hints.push_back(preference);
        }
    }

private:
    // An operand that is tied or fixed is brief and as yet alone in its node, so it cannot fail to join.
    void survey(const Block& block, Instr& instr, const Definitions& definitions) {
        for (const Def& def : instr.defs) {
            if (!def.is_value()) continue;
            if (def.tied != Def::none) join({def.id, instr.operands[def.tied].id, 0, 0});
            if (def.fixed)
                absorb(program_.file_of(def.type), web_.places[def.id].node,
                       static_cast<int>(def.reg / state_.unit_of(def.type)));
        }
        if (instr.op == pseudo::phi) {
            for (size_t i = 0; i < instr.operands.size(); ++i)
                relate(copies_, instr.defs[0], instr.operands[i], 0, program_.blocks[block.logical.predecessors[i]]);
        }
        machine::for_each_copied(instr, [&](const machine::Copied& part) {
            relate(copies_, part.def, part.operand, static_cast<int>(part.def_byte - part.operand_byte), block);
        });
        if (instr.is_pseudo() || instr.defs.empty() || state_.rules.preferred_operand == nullptr) return;
        Def& result = instr.defs[0];
        result.prefers = state_.rules.preferred_operand(instr, definitions);
        if (result.prefers != Def::none) relate(preferences_, result, instr.operands[result.prefers], 0, block);
    }

    void relate(std::vector<Affinity>& list, const Def& def, const Operand& operand, int bytes, const Block& where) {
        if (!operand.is_value() || program_.file_of(operand.type) != program_.file_of(def.type)) return;
        list.push_back({def.id, operand.id, bytes / static_cast<int>(state_.unit_of(def.type)), weight_of(where)});
    }

    bool join(const Affinity& affinity) {
        const Place base = web_.places[affinity.base], value = web_.places[affinity.value];
        uint32_t outer = base.node, inner = value.node;
        int offset = base.offset + affinity.offset - value.offset;
        if (outer == inner) return offset == 0;
        const auto size = [&](uint32_t n) {
            return std::tuple(Web::is_file(n), web_.nodes[n].alignment, web_.nodes[n].values.size());
        };
        if (size(inner) > size(outer)) {
            std::swap(inner, outer);
            offset = -offset;
        }
        if (!fits(outer, inner, offset)) return false;
        absorb(outer, inner, offset);
        return true;
    }

    bool fits(uint32_t outer, uint32_t inner, int offset) const {
        const Node &host = web_.nodes[outer], &guest = web_.nodes[inner];
        if (offset < 0 || offset % guest.alignment != 0 || offset > guest.last) return false;
        if (!Web::is_file(outer)) {
            if (offset >= host.alignment) return false;
        } else if (scarce_ && !std::ranges::all_of(guest.values, [&](uint32_t id) { return state_.is_brief(id); })) {
            return false;
        }
        for (size_t i = 0; i < guest.units.size() && offset + i < host.units.size(); ++i) {
            if (interfere(host.units[offset + i], guest.units[i])) return false;
        }
        return true;
    }

    void absorb(uint32_t outer, uint32_t inner, int offset) {
        Node& host = web_.nodes[outer];
        const Node guest = std::exchange(web_.nodes[inner], {});
        host.last = std::min(host.last, guest.last - offset);
        host.units.resize(std::max(host.units.size(), offset + guest.units.size()));
        for (size_t i = 0; i < guest.units.size(); ++i) unite(host.units[offset + i], guest.units[i]);
        for (const uint32_t id : guest.values) {
            web_.places[id] = {outer, web_.places[id].offset + offset};
            host.values.push_back(id);
        }
    }

    const AllocationState& state_;
    const Program& program_;
    Web& web_;
    const bool scarce_;
    std::vector<Affinity> copies_, preferences_;
};

}  // namespace

void coalesce(const AllocationState& state, Web& web, bool scarce) { Coalescer(state, web, scarce).run(); }

}  // namespace tepui::nv50
