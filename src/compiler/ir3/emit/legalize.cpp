// The hardware checks no dependencies. An ALU's result must be left alone for its delay slots, and the other units
// are waited for by a flag: (ss) for special functions and local memory, (sy) for textures and other memory. They also
// read their sources late, so that overwriting one needs a flag too.
//
// What is outstanding at the start of a block is the union over its predecessors. That only grows, so redoing the
// blocks whose start has changed comes to an end.
#include <bitset>

#include "compiler/ir3/emit/emit.h"
#include "hw/adreno/statistics.h"

namespace tepui::ir3 {
namespace {

using isa::Category;
using isa::Form;
using isa::Instruction;
using isa::Opcode;

// A half register is one cell, and a full one two.
using Cells = std::bitset<2 * isa::no_register>;

struct Span {
    int first = 0, end = 0;

    Span() = default;
    Span(const isa::Operand& operand, unsigned extent, unsigned skipped = 0) {
        if (operand.file != isa::File::gpr) return;
        const int width = operand.half ? 1 : 2;
        first = (operand.value + static_cast<int>(skipped)) * width;
        end = first + static_cast<int>(extent) * width;
    }

    bool operator==(const Span&) const = default;
    bool overlaps(const Span& other) const { return first < other.end && other.first < end; }
    bool is_in(const Cells& cells) const {
        for (int cell = first; cell < end; ++cell) {
            if (cells[cell]) return true;
        }
        return false;
    }
    void add_to(Cells& cells) const {
        for (int cell = first; cell < end; ++cell) cells[cell] = true;
    }
};

struct AluResult {
    Span cells;
    int age;  // slots since the one that wrote it

    bool operator==(const AluResult&) const = default;
};

struct Outstanding {
    Cells written_until_ss, written_until_sy, read_until_ss, read_until_either;
    std::vector<AluResult> results;
    bool waits_for_all = false;  // the next instruction does

    bool operator==(const Outstanding&) const = default;

    // Returns whether that changed anything.
    bool merge(const Outstanding& other) {
        const Outstanding before = *this;
        written_until_ss |= other.written_until_ss;
        written_until_sy |= other.written_until_sy;
        read_until_ss |= other.read_until_ss;
        read_until_either |= other.read_until_either;
        waits_for_all |= other.waits_for_all;
        for (const AluResult& result : other.results) {
            const auto same = std::ranges::find(results, result.cells, &AluResult::cells);
            if (same == results.end()) {
                results.push_back(result);
            } else {
                same->age = std::min(same->age, result.age);
            }
        }
        return before != *this;
    }
};

// Calls visit(span) for what the instruction writes.
template <class Visit>
void for_each_written(const Instruction& instruction, const Visit& visit) {
    if (instruction.opcode == Opcode::atomic_b) return visit(Span(instruction.src[2], 1));
    if (info(instruction.opcode).category == Category::texture) {
        for (unsigned i = 0; i < 4; ++i) visit(Span(instruction.dst, instruction.write_mask >> i & 1, i));
        return;
    }
    visit(Span(instruction.dst, dst_extent(instruction)));
    if (instruction.other_dst[0]) visit(Span(instruction.other_dst[0], 1));
}

class BlockLegalizer {
public:
    BlockLegalizer(Outstanding entry, std::vector<Instruction>& out) : state_(std::move(entry)), out_(out) {}

    const Outstanding& state() const { return state_; }

    void add(Instruction instruction) {
        const isa::OpcodeInfo& row = info(instruction.opcode);
        for (unsigned n = 0; n < sources_.size(); ++n)
            sources_[n] = instruction.src[n] ? Span(instruction.src[n], src_extent(instruction, n)) : Span();
        set_flags(instruction);
        synchronize(instruction);
        if (instruction.ss && (row.category == Category::texture || row.category == Category::memory)) {
            // These have no bit for it. An ALU instruction just before has, and comes after whatever is awaited.
            if (out_.empty() || info(out_.back().opcode).category > Category::alu3) add_nops(1, false);
            out_.back().ss = std::exchange(instruction.ss, false);
        }
        add_nops(delay(instruction), true);
        out_.push_back(instruction);
        record(instruction, row);
    }

private:
    void set_flags(Instruction& instruction) const {
        if (state_.waits_for_all || instruction.opcode == Opcode::shpe || instruction.opcode == Opcode::bar) {
            instruction.ss = instruction.sy = true;
            return;
        }
        if (instruction.opcode == Opcode::end || instruction.opcode == Opcode::chmask) {
            instruction.ss = state_.written_until_ss.any();
            instruction.sy = state_.written_until_sy.any();
            return;
        }
        const auto await = [&](const Span& cells) {
            instruction.ss |= cells.is_in(state_.written_until_ss);
            instruction.sy |= cells.is_in(state_.written_until_sy);
        };
        std::ranges::for_each(sources_, await);
        for_each_written(instruction, await);
        for_each_written(instruction, [&](const Span& cells) {
            instruction.ss |=
                cells.is_in(state_.read_until_ss) || (!instruction.sy && cells.is_in(state_.read_until_either));
        });
    }

    void synchronize(const Instruction& instruction) {
        if (instruction.ss) state_.written_until_ss = state_.read_until_ss = {};
        if (instruction.sy) state_.written_until_sy = {};
        if (instruction.ss || instruction.sy) state_.read_until_either = {};
    }

    int delay(const Instruction& instruction) const {
        const bool in_alu = is_alu(info(instruction.opcode).category);
        int slots = 0;
        for (unsigned n = 0; n < sources_.size(); ++n) {
            const int width = instruction.src[n].half ? 1 : 2;
            const int late = n == 2 && is_multiply_add(instruction.opcode) ? addend_delay : 0;
            for (const auto& [cells, age] : state_.results) {
                if (!cells.overlaps(sources_[n])) continue;
                const int latency = in_alu && cells.end - cells.first == width ? alu_latency : long_latency;
                slots = std::max(slots, latency - late - age);
            }
        }
        return slots;
    }

    // Categories 2 and 3 can carry three in their own word.
    void add_nops(int slots, bool may_be_carried) {
        constexpr int most_carried = 3, most_repeats = 5;
        if (slots == 0) return;
        pass(slots);
        if (may_be_carried && !out_.empty()) {
            Instruction& last = out_.back();
            const Category category = info(last.opcode).category;
            const bool carries = category == Category::alu2 || category == Category::alu3;
            uint8_t& count = carries ? last.nops : last.repeat;
            const int room = carries ? most_carried - count : last.opcode == Opcode::nop ? most_repeats - count : 0;
            count += std::min(slots, room);
            slots -= room;
        }
        if (slots > 0) out_.push_back({.repeat = static_cast<uint8_t>(slots - 1)});
    }

    void pass(int slots) {
        std::erase_if(state_.results, [&](AluResult& result) { return (result.age += slots) >= int{long_latency}; });
    }

    void record(const Instruction& instruction, const isa::OpcodeInfo& row) {
        state_.waits_for_all = row.category == Category::barrier;
        if (is_alu(row.category)) {
            pass(static_cast<int>(issue_slots(instruction)));
            for_each_written(instruction, [&](const Span& cells) { state_.results.push_back({cells, 1}); });
        } else if (row.category == Category::flow) {
            // Mesa does not count on a branch to fill a slot.
            if (row.form == Form::kill) pass(1);
        } else {
            const bool by_sy = completes_by_sy(row.form);
            for_each_written(instruction, [&](const Span& cells) {
                cells.add_to(by_sy ? state_.written_until_sy : state_.written_until_ss);
            });
            for (const Span& cells : sources_) cells.add_to(by_sy ? state_.read_until_either : state_.read_until_ss);
        }
    }

    Outstanding state_;
    std::vector<Instruction>& out_;
    std::array<Span, 3> sources_;  // of the present instruction
};

}  // namespace

void legalize(Code& code, const Compilation& compilation) {
    std::vector<Outstanding> entries(code.size());
    // The vertex shader before it may have left anything under way.
    entries[0].waits_for_all = compilation.stage == ir::Stage::geometry;
    for (const Prefetch& prefetch : compilation.binary.fragment.prefetches) {
        const Instruction sample{
            .opcode = Opcode::sam, .dst = isa::gpr(prefetch.reg, prefetch.half), .write_mask = prefetch.mask};
        for_each_written(sample, [&](const Span& cells) { cells.add_to(entries[0].written_until_sy); });
    }

    std::vector<std::vector<Instruction>> legal(code.size());
    std::vector<bool> is_done(code.size());
    for (bool again = true; std::exchange(again, false);) {
        for (uint32_t b = 0; b < code.size(); ++b) {
            if (is_done[b]) continue;
            is_done[b] = true;
            legal[b].clear();
            BlockLegalizer legalizer(entries[b], legal[b]);
            for (const Instruction& instruction : code[b].code) legalizer.add(instruction);
            for (const uint32_t next : {code[b].target, code[b].falls_through ? b + 1 : CodeBlock::nowhere}) {
                if (next == CodeBlock::nowhere || !entries[next].merge(legalizer.state())) continue;
                is_done[next] = false;
                again |= next <= b;
            }
        }
    }
    for (size_t b = 0; b < code.size(); ++b) code[b].code = std::move(legal[b]);
}

}  // namespace tepui::ir3
