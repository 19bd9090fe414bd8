// Which values had better share registers. Phis, vectors, ties and copies join values into groups, in which each has an
// offset. If all members of a group sit at one base plus their offsets, none of those instructions needs a copy:
//
//     %3:v2 = collect %1, %2          %1 at 0, %2 at 4, %3 at 0
//     %4:v2 = phi %3, %5              %4 and %5 at 0
//
// These are wishes only. Members may turn out to interfere, and then one of them is copied.
#pragma once

#include "compiler/machine/graph.h"

namespace tepui::machine {

struct Affinities {
    static constexpr uint32_t no_group = ~0U;

    Affinities(const Program& program, const Liveness& liveness);

    struct Member {
        uint32_t group = no_group;
        uint32_t place = 0;  // in `members`
        int offset = 0;
        Reg wish = no_reg;  // where a later instruction has it fixed
    };

    std::vector<Member> of;           // by value
    std::vector<uint32_t> members;    // group by group, each in the order of definition
    std::vector<uint32_t> group_end;  // in `members`
};

}  // namespace tepui::machine
