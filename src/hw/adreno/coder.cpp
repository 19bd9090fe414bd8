#include "hw/adreno/coder.h"

#include <fmt/core.h>

namespace tepui::hw::adreno {

void Coder::signed_number(std::string_view name, Bits bits, int32_t& value, unsigned significant) {
    if (!significant) significant = bits.width();
    const int64_t limit = int64_t{1} << (significant - 1);
    if (writing_) check_range(name, value, -limit, limit - 1);
    const unsigned spare = 64 - significant;
    value = static_cast<int32_t>(static_cast<int64_t>(exchange(bits, value) << spare) >> spare);
}

int64_t Coder::ranged(std::string_view name, Bits bits, int64_t value, int64_t least) {
    if (writing_) check_range(name, value, least, least + (int64_t{1} << bits.width()) - 1);
    return static_cast<int64_t>(exchange(bits, value - least)) + least;
}

void Coder::check_range(std::string_view name, int64_t value, int64_t least, int64_t most) {
    if (value < least || value > most)
        fail(name, fmt::format("is {}, and its field holds {} to {}", value, least, most));
}

void Coder::fail(std::string_view name, std::string_view reason) {
    if (writing_ && !failed_) complaint_ = fmt::format("{} {}", name, reason);
    failed_ = true;
}

}  // namespace tepui::hw::adreno
