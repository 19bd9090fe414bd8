// Moves fields between an Instruction and its word, in either direction, so that one description serves both.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tepui::hw::adreno {

// Bits `low` to `high` of the word, and optionally a second run that holds the value's upper bits.
struct Bits {
    uint8_t low, high = low;
    uint8_t upper_low = 1, upper_high = 0;

    constexpr unsigned lower_width() const { return high + 1 - low; }
    constexpr unsigned width() const { return lower_width() + upper_high + 1 - upper_low; }

    constexpr uint64_t place(uint64_t value) const {
        value &= (uint64_t{1} << width()) - 1;
        return (value & ((uint64_t{1} << lower_width()) - 1)) << low | (value >> lower_width()) << upper_low;
    }
    constexpr uint64_t take(uint64_t word) const {
        const uint64_t lower = word >> low & ((uint64_t{1} << lower_width()) - 1);
        return (lower | (word >> upper_low) << lower_width()) & ((uint64_t{1} << width()) - 1);
    }
};

class Coder {
public:
    static Coder writing(uint64_t opcode_bits) { return {opcode_bits, true}; }
    static Coder reading(uint64_t word) { return {word, false}; }

    bool is_writing() const { return writing_; }
    uint64_t word() const { return word_; }
    bool failed() const { return failed_; }
    const std::string& complaint() const { return complaint_; }

    void flag(uint8_t bit, bool& value) { value = exchange({bit}, value); }

    // A value that the word implies and that is derived from others when writing: returns what the word holds.
    uint64_t exchange(Bits bits, uint64_t value) {
        if (!writing_) return bits.take(word_);
        word_ |= bits.place(value);
        return value;
    }

    // Holds value - least.
    template <class T>
    void number(std::string_view name, Bits bits, T& value, int64_t least = 0) {
        value = static_cast<T>(ranged(name, bits, static_cast<int64_t>(value), least));
    }

    // Two's complement. `significant` of the bits count, and the others repeat the sign.
    void signed_number(std::string_view name, Bits bits, int32_t& value, unsigned significant = 0);

    template <class T>
    void choice(std::string_view name, Bits bits, T& value, T last) {
        number(name, bits, value);
        require(value <= last, name, "is not one of its values");
    }

    // Bits that the hardware ignores, and that other assemblers set.
    void customary(Bits bits, uint64_t value) { exchange(bits, value); }

    void require(bool holds, std::string_view name, std::string_view otherwise) {
        if (!holds) fail(name, otherwise);
    }

private:
    Coder(uint64_t word, bool writing) : word_(word), writing_(writing) {}

    int64_t ranged(std::string_view name, Bits bits, int64_t value, int64_t least);
    void check_range(std::string_view name, int64_t value, int64_t least, int64_t most);
    void fail(std::string_view name, std::string_view reason);

    uint64_t word_;
    bool writing_;
    bool failed_ = false;
    std::string complaint_;
};

}  // namespace tepui::hw::adreno
