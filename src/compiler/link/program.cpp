#include "compiler/link/program.h"

#include <charconv>

namespace tepui::link {
namespace {

// Splits "a[12]" into "a" and 12. GL allows no sign, no space and no leading zero.
std::optional<uint32_t> take_subscript(std::string_view& name) {
    const size_t open = name.rfind('[');
    if (open == std::string_view::npos || !name.ends_with(']')) return std::nullopt;
    const std::string_view digits = name.substr(open + 1, name.size() - open - 2);
    uint32_t index = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    if (error != std::errc() || end != digits.end() || (digits.size() > 1 && digits[0] == '0')) return std::nullopt;
    name = name.substr(0, open);
    return index;
}

bool is_first_element(std::string_view full, std::string_view array) {
    return full.size() == array.size() + 3 && full.starts_with(array) && full.ends_with("[0]");
}

}  // namespace

std::optional<Element> find_variable(std::span<const Variable> list, std::string_view name) {
    std::string_view array = name;
    const std::optional<uint32_t> element = take_subscript(array);
    for (uint32_t i = 0; i < list.size(); ++i) {
        const Variable& variable = list[i];
        if (variable.name == name || is_first_element(variable.name, name)) return Element{i, 0};
        if (element && *element < variable.array_size && is_first_element(variable.name, array))
            return Element{i, *element};
    }
    return std::nullopt;
}

int32_t uniform_location(const Program& program, std::string_view name) {
    const std::optional<Element> found = find_variable(program.uniforms, name);
    if (!found || program.uniforms[found->variable].location < 0) return -1;
    return program.uniforms[found->variable].location + static_cast<int32_t>(found->element);
}

int32_t interface_location(std::span<const Variable> list, std::string_view name) {
    const std::optional<Element> found = find_variable(list, name);
    if (!found || list[found->variable].location < 0) return -1;
    const Variable& variable = list[found->variable];
    return variable.location + static_cast<int32_t>(found->element * variable.type->columns);
}

std::optional<uint32_t> find_block(std::span<const Block> list, std::string_view name) {
    for (uint32_t i = 0; i < list.size(); ++i) {
        if (list[i].name == name || is_first_element(list[i].name, name)) return i;
    }
    return std::nullopt;
}

}  // namespace tepui::link
