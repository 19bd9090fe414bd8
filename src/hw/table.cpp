#include "hw/table.h"

#include <fmt/core.h>

#include <bit>
#include <vector>

namespace tepui::hw {
namespace {

std::string describe(const Field& field, const uint32_t* words) {
    const uint64_t value = get_bits(words, field.low, field.bits) << field.shift;
    for (const Enumerator& each : field.names)
        if (each.value == value) return fmt::format("{}={}", field.name, each.name);
    if (value == 0) return {};
    if (field.kind == Field::float_number)
        return fmt::format("{}={}", field.name, std::bit_cast<float>(static_cast<uint32_t>(value)));
    if (field.kind == Field::signed_number)
        return fmt::format("{}={}", field.name, get_signed_bits(words, field.low, field.bits) << field.shift);
    if (field.bits + field.shift == 1) return field.name;
    return value <= 0x4000 ? fmt::format("{}={}", field.name, value) : fmt::format("{}={:#x}", field.name, value);
}

}  // namespace

std::optional<RegisterWord> Table::find_register(uint32_t address) const {
    for (const Layout& layout : registers) {
        if (layout.number > address) break;
        const uint32_t index = (address - layout.number) / layout.stride;
        const uint32_t dword = (address - layout.number) % layout.stride;
        if (index < layout.count && dword < layout.dwords) return RegisterWord{&layout, index, dword};
    }
    return std::nullopt;
}

const Layout* Table::find_packet(uint32_t opcode) const {
    for (const Layout& layout : packets)
        if (layout.number == opcode) return &layout;
    return nullptr;
}

const Layout* Table::find_layout(std::string_view name) const {
    for (const Layout& layout : layouts)
        if (layout.name == name) return &layout;
    return nullptr;
}

std::string Table::register_name(uint32_t address) const {
    const auto word = find_register(address);
    if (!word) return fmt::format("{:#x}", address);
    std::string name = word->layout->name;
    if (word->layout->count > 1) name += fmt::format("[{}]", word->index);
    if (word->dword > 0) name += fmt::format("+{}", word->dword);
    return name;
}

std::string describe(const Layout& layout, std::span<const uint32_t> words) {
    std::vector<uint32_t> whole(words.begin(), words.end()), known(layout.dwords);
    whole.resize(layout.dwords);
    std::string text;
    const auto append = [&](const std::string& part) { text += text.empty() || part.empty() ? part : " " + part; };
    for (const Field& field : layout.fields) {
        append(describe(field, whole.data()));
        put_bits(known.data(), field.low, field.bits, ~uint64_t{0});
    }
    for (uint32_t i = 0; i < layout.dwords; ++i)
        if (const uint32_t rest = whole[i] & ~known[i]) append(fmt::format("unknown[{}]={:#x}", i, rest));
    return text.empty() ? "0" : text;
}

}  // namespace tepui::hw
