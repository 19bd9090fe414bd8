// Category 1: moves and conversions.
#include <bit>

#include "sim/adreno/shader/issue.h"
#include "sim/adreno/shader/numbers.h"

namespace tepui::sim::adreno {
namespace {

using namespace hw::adreno;

Lanes converted_source(Issue& issue, unsigned n, unsigned component, unsigned late = 0) {
    const Instruction& i = issue.instruction;
    const Operand& source = i.src[n];
    Lanes scratch;
    Lanes values = issue.read(source, source.file == File::immediate ? 0 : component, scratch, late);
    if (source.half && source.file != File::gpr && source.file != File::relative_gpr) {
        // A half constant is the whole word, converted.
        const bool demoted = i.source_type == Type::f16 && source.file != File::immediate;
        for (const unsigned lane : SetBits(issue.lanes))
            values[lane] = demoted ? narrow_to_half(values[lane], Rounding::even) : values[lane] & 0xffff;
    }
    if (i.type != i.source_type)
        for (const unsigned lane : SetBits(issue.lanes))
            values[lane] = convert(values[lane], i.source_type, i.type, i.rounding);
    if (i.saturate) {
        if (i.type > Type::f32) fault("the simulator saturates only moves to floats");
        for (const unsigned lane : SetBits(issue.lanes)) {
            const uint32_t bits = as_bits(saturate(as_float(convert(values[lane], i.type, Type::f32, i.rounding))));
            values[lane] = convert(bits, Type::f32, i.type, i.rounding);
        }
    }
    return values;
}

void move(Issue& issue) {
    const Instruction& i = issue.instruction;
    for (unsigned step = 0; step <= i.repeat; ++step, ++issue.wave.slot) {
        issue.begin();
        issue.write(i.dst, step, converted_source(issue, 0, i.src[0].advances ? step : 0));
    }
}

void move_from_lane(Issue& issue) {
    const Instruction& i = issue.instruction;
    issue.begin();
    const unsigned from = issue.read_uniform(i.src[1], "the lane") % wave_lanes;
    const LaneMask lanes = std::exchange(issue.lanes, LaneMask{1} << from);
    Lanes values = converted_source(issue, 0, 0);
    values.fill(uint32_t{values[from]});
    issue.set_defined(issue.defined() >> from & 1 ? ~LaneMask{0} : 0);
    issue.lanes = lanes;
    issue.write(i.dst, 0, values);
}

// All sources are read before anything is written, each a slot after the one before.
void move_several(Issue& issue) {
    const Instruction& i = issue.instruction;
    const unsigned sources = info(i.opcode).sources;
    std::array<Lanes, 4> values;
    std::array<LaneMask, 4> defined{};
    const unsigned count = i.opcode == Opcode::swz ? 2 : 4;
    for (unsigned n = 0; n < count; ++n) {
        issue.begin();
        values[n] = sources == 1 ? converted_source(issue, 0, n, n) : converted_source(issue, n, 0, n);
        defined[n] = issue.defined();
    }
    for (unsigned n = 0; n < count; ++n) {
        issue.set_defined(defined[n]);
        if (i.opcode == Opcode::gat)
            issue.write(i.dst, n, values[n], n);
        else
            issue.write(n == 0 ? i.dst : i.other_dst[n - 1], 0, values[n], n);
    }
}

void move_mask(Issue& issue) {
    issue.begin();
    for (unsigned word = 0; word < issue.instruction.count / 32U; ++word) {
        Lanes values;
        values.fill(word < wave_lanes / 32 ? static_cast<uint32_t>(issue.lanes >> word * 32) : 0);
        issue.write(issue.instruction.dst, word, values, word);
    }
}

}  // namespace

void run_move(Issue& issue) {
    switch (issue.instruction.opcode) {
    case Opcode::mov: return move(issue);
    case Opcode::movs: return move_from_lane(issue);
    case Opcode::movmsk: return move_mask(issue);
    default: return move_several(issue);
    }
}

}  // namespace tepui::sim::adreno
