// Reads the tokens of one line of assembly. Spaces may stand before each.
#pragma once

#include <cstdint>
#include <string_view>

#include "util/result.h"

namespace tepui::aco {

class Scanner {
public:
    explicit Scanner(std::string_view line) : rest_(line) {}

    std::string_view rest();
    bool at_end() { return rest().empty(); }
    bool at_number();
    bool at_real();  // one with a fraction or an exponent

    // Text that ends in a letter does not match the start of a longer word.
    bool accept(std::string_view text);
    bool accept_prefix(std::string_view text);
    Result<void> expect(std::string_view text);
    Failure expected(std::string_view what);

    std::string_view name();  // empty if none follows
    Result<int64_t> integer(std::string_view what, int64_t least, int64_t most);
    Result<double> real();

private:
    std::string_view rest_;
};

}  // namespace tepui::aco
