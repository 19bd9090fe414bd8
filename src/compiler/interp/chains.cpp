// Storing each result costs more than computing it. So consecutive arithmetic on wide registers runs as one chain, and
// a result that the next step takes stays in the CPU's registers:
//
//     %1 = fmul %x, %x               take %x; fmul %x
//     %2 = ffma %y, %y, %1     =>    add_product %y, %y
//     %3 = fsqrt %2                  fsqrt; store %3
#include <utility>

#include "compiler/interp/encode.h"

namespace tepui::interp {
namespace {

bool is_wide_arithmetic(const Listing& listing, const Step& step) {
    return step.arithmetic && listing.registers[step.registers[result]].wide;
}

// Makes `held` the step's first operand, if it can be.
bool take_first(Step& step, uint32_t held) {
    uint32_t(&in)[slot_count] = step.registers;
    if (in[b] == held && info(static_cast<ir::Op>(step.code)).is(ir::OpInfo::commutative)) {
        std::swap(in[a], in[b]);
    } else if (in[c] == held && step.code == code_of(ir::Op::ffma)) {
        std::swap(in[a], in[c]);
        step.code = code_of(Code::add_product);
    }
    return in[a] == held;
}

}  // namespace

void link_chains(Listing& listing) {
    std::vector<uint32_t> uses(listing.registers.size());
    for (const Step& step : listing.steps)
        for (const Slot slot : {a, b, c, mask}) ++uses[step.registers[slot]];

    for (size_t i = 1; i < listing.steps.size(); ++i) {
        Step &before = listing.steps[i - 1], &step = listing.steps[i];
        if (!is_wide_arithmetic(listing, before) || !is_wide_arithmetic(listing, step)) continue;
        before.ends_chain = false;
        if (!take_first(step, before.registers[result])) continue;
        step.loads = false;
        before.stores = uses[before.registers[result]] > 1;
    }
}

}  // namespace tepui::interp
