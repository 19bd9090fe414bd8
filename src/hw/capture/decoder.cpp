#include "hw/capture/decoder.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui::hw {

std::string indented(unsigned depth, std::string_view text) {
    std::string lines;
    while (!text.empty()) {
        const size_t end = std::min(text.find('\n'), text.size());
        lines.append(2 * depth + 2, ' ').append(text.substr(0, end)) += '\n';
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

std::set<uint32_t> written_registers(const Table& table, const RegisterState& state) {
    std::set<uint32_t> addresses;
    for (const auto& [address, value] : state) {
        const auto word = table.find_register(address);
        addresses.insert(address - (word ? word->dword : 0));
    }
    return addresses;
}

std::string describe_register(const Table& table, const RegisterState& state, uint32_t address) {
    const auto word = table.find_register(address);
    std::vector<uint32_t> words(word ? word->layout->dwords : 1);
    const auto first = state.lower_bound(address);
    if (first == state.end() || first->first - address >= words.size()) return "never written";
    for (auto each = first; each != state.end() && each->first - address < words.size(); ++each)
        words[each->first - address] = each->second;
    return word ? describe(*word->layout, words) : fmt::format("{:#x}", words[0]);
}

std::string describe_state(const Table& table, const RegisterState& state) {
    std::string text;
    for (const uint32_t address : written_registers(table, state))
        text += fmt::format("  {}: {}\n", table.register_name(address), describe_register(table, state, address));
    return text;
}

}  // namespace tepui::hw
