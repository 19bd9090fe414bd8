// What waits and wait states have in common: events that concern some registers and grow older, along every path.
#pragma once

#include <map>

#include "compiler/aco/emit/emit.h"

namespace tepui::aco {

struct Range {
    amd::Reg first = 0;
    uint16_t count = 0;

    bool operator==(const Range&) const = default;
    bool overlaps(const Range& other) const { return first < other.first + other.count && other.first < first + count; }
};

// The registers that an instruction names.
struct Footprint {
    std::array<Range, 2> results;
    std::array<Range, 4> sources;

    explicit Footprint(const CodeLine& line) {
        const amd::Instruction& instr = line.instr;
        const auto range = [](amd::Reg reg, unsigned dwords) {
            return amd::is_sgpr(reg) || amd::is_vgpr(reg) ? Range{reg, static_cast<uint16_t>(dwords)} : Range{};
        };
        for (unsigned i = 0; i < 2 && instr.dst[i] != amd::reg::none; ++i)
            results[i] = range(instr.dst[i], dst_dwords(instr, i));
        for (unsigned i = 0; i < 4; ++i) {
            if (instr.src[i] != amd::reg::none) sources[i] = range(instr.src[i], src_dwords(instr, i));
        }
        if (line.address_dwords != 0) sources[1].count = line.address_dwords;
        if (instr.opcode == amd::Opcode::v_swap_b32) results[1] = sources[0];
    }

    bool writes(const Range& range) const { return results[0].overlaps(range) || results[1].overlaps(range); }
    bool reads(const Range& range) const {
        return std::ranges::any_of(sources, [&](const Range& source) { return source.overlaps(range); });
    }
};

template <class Kind>
struct Event {
    Kind kind;
    Range registers;
    uint8_t age = 0;  // the younger, the more it demands
};

// Returns whether that made the list demand more.
template <class Kind>
bool add_event(std::vector<Event<Kind>>& events, const Event<Kind>& event) {
    const auto same = std::ranges::find_if(events, [&](const Event<Kind>& other) {
        return other.kind == event.kind && other.registers == event.registers;
    });
    if (same == events.end()) return events.push_back(event), true;
    return event.age < same->age && (same->age = event.age, true);
}

// step(events, lines, out) copies the first of the lines that are left, after whatever the events demand, and updates
// them. Where there are loops, the code is gone through until their back edges bring nothing new.
template <class Kind, class Step>
void follow_events(std::vector<CodeLine>& code, const Step& step) {
    struct Label {
        std::vector<Event<Kind>> events;
        bool passed = false;
    };
    std::map<uint32_t, Label> labels;
    std::vector<CodeLine> out;
    out.reserve(code.size() + code.size() / 4);
    for (bool again = true; std::exchange(again, false);) {
        out.clear();
        for (auto& [number, label] : labels) label.passed = false;
        std::vector<Event<Kind>> events;
        for (const CodeLine& line : code) {
            line.is_label ? out.push_back(line) : step(events, std::span(code).subspan(&line - code.data()), out);
            if (line.label != CodeLine::no_label) {
                Label& label = labels[line.label];
                for (const Event<Kind>& event : events) again |= add_event(label.events, event) && label.passed;
                if (line.is_label) events = label.events, label.passed = true;
            }
            if (line.instr.opcode == amd::Opcode::s_branch || line.instr.opcode == amd::Opcode::s_endpgm)
                events.clear();
        }
    }
    code = std::move(out);
}

}  // namespace tepui::aco
