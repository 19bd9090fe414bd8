// Reads one line of assembly in the way that hw/adreno/syntax.h directs.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "hw/adreno/syntax.h"

namespace tepui::ir3 {

// A run of registers or constants that `@array` has named.
struct NamedArray {
    hw::adreno::Operand first;
    int size;
};
using NamedArrays = std::unordered_map<std::string_view, NamedArray>;

// Spaces may stand between any two tokens. After the first mismatch nothing more is read.
class LineReader : public hw::adreno::Notation {
public:
    LineReader(std::string_view line, const NamedArrays& arrays) : rest_(line), arrays_(arrays) {}

    void text(std::string_view text) override;
    bool optional(std::string_view text, bool present) override;
    void flags(std::initializer_list<Flag> flags) override;
    unsigned choice(std::string_view what, std::span<const std::string_view> names, unsigned index) override;
    bool before(std::string_view text, bool present) override;
    bool before_number(bool present) override;
    int64_t integer(std::string_view what, int64_t value, Range range, bool hexadecimal) override;
    float real(float value, bool half) override;
    int32_t target(int32_t offset) override;
    bool array_element(hw::adreno::Operand& operand) override;

    std::string_view name();  // empty if none follows
    uint64_t magnitude(std::string_view what);
    void finish();

    std::string_view rest() const { return rest_; }
    std::string_view label() const { return label_; }  // that a branch named
    bool failed() const { return !error_.empty(); }
    const std::string& error() const { return error_; }

private:
    std::optional<std::string_view> after(std::string_view text) const;
    void expected(std::string_view what);

    std::string_view rest_;
    const NamedArrays& arrays_;
    std::string_view label_;
    std::string error_;
};

}  // namespace tepui::ir3
