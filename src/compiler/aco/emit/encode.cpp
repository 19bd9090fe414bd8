// A branch reaches 2^15 words either way. One that has further to go lands on an island on its way, which needs no
// register and keeps SCC:
//
//         s_branch past
//     island:
//         s_branch target
//     past:
#include <map>

#include "compiler/aco/emit/emit.h"

namespace tepui::aco {
namespace {

constexpr int64_t reach = INT16_MAX;
constexpr int64_t stride = 24000;  // leaves room for the islands of other branches

struct Addresses {
    std::vector<int64_t> of_line;
    std::map<uint32_t, int64_t> of_label;

    explicit Addresses(std::span<const CodeLine> code) {
        int64_t address = 0;
        for (const CodeLine& line : code) {
            of_line.push_back(address);
            if (line.is_label) of_label[line.label] = address;
            address += line.is_label ? 0 : size_in_dwords(line.instr);
        }
    }

    int64_t distance(std::span<const CodeLine> code, size_t branch) const {
        return of_label.at(code[branch].label) - of_line[branch] - 1;
    }
};

CodeLine jump(uint32_t label) { return {{.opcode = amd::Opcode::s_branch}, label}; }

// Branches to one label share the islands, which stand on a grid.
bool add_islands(std::vector<CodeLine>& code, const Addresses& addresses) {
    std::map<std::pair<int64_t, uint32_t>, uint32_t> islands;  // their labels, by address and target
    uint32_t next_label = addresses.of_label.empty() ? 0 : addresses.of_label.rbegin()->first + 1;
    for (size_t i = 0; i < code.size(); ++i) {
        const int64_t distance = code[i].is_branch() ? addresses.distance(code, i) : 0;
        if (distance >= -reach && distance <= reach) continue;
        constexpr int64_t grid = 4000;
        const int64_t address = (addresses.of_line[i] + (distance > 0 ? stride : -stride)) / grid * grid;
        const auto [island, is_new] = islands.try_emplace({address, code[i].label}, next_label);
        next_label += is_new;
        code[i].label = island->second;
    }
    if (islands.empty()) return false;

    std::vector<CodeLine> out;
    auto island = islands.begin();
    for (size_t i = 0; i < code.size(); ++i) {
        for (; island != islands.end() && island->first.first <= addresses.of_line[i]; ++island, ++next_label) {
            out.insert(out.end(), {jump(next_label),
                                   {.label = island->second, .is_label = true},
                                   jump(island->first.second),
                                   {.label = next_label, .is_label = true}});
        }
        out.push_back(code[i]);
    }
    code = std::move(out);
    return true;
}

}  // namespace

void encode(std::vector<CodeLine>& code, Binary& binary) {
    Addresses addresses(code);
    while (add_islands(code, addresses)) addresses = Addresses(code);
    for (size_t i = 0; i < code.size(); ++i) {
        if (code[i].is_label) continue;
        if (code[i].is_branch()) code[i].instr.mods.offset = static_cast<uint16_t>(addresses.distance(code, i));
        amd::encode(code[i].instr, binary.code);
        ++binary.statistics.instructions;
        binary.statistics.valu += amd::is_valu(info(code[i].instr.opcode).encoding);
    }
    binary.statistics.code_bytes = static_cast<uint32_t>(4 * binary.code.size());
}

}  // namespace tepui::aco
