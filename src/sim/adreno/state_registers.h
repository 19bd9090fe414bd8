// The registers that packets set, and which of them have been.
#pragma once

#include <array>
#include <bitset>

#include "hw/adreno/registers.h"

namespace tepui::sim::adreno {

class StateRegisters {
public:
    StateRegisters();

    // Faults on a register or a bit that the tables lack: its effect is unknown.
    void write(uint32_t address, uint32_t value);
    template <class Register>
    void set(const Register& value, unsigned index = 0) {
        const uint32_t address = Register::reg + index * Register::reg_stride;
        if constexpr (Register::dwords == 1) {
            write(address, value.pack());
        } else {
            for (uint32_t i = 0; const uint32_t word : value.pack()) write(address + i++, word);
        }
    }

    // These fault if it was never written.
    uint32_t read(uint32_t address) const {
        if (!is_written(address)) never_written(address);
        return values_[address];
    }
    // The stages have registers with the same fields at different addresses.
    template <class Register>
    Register get_at(uint32_t address) const {
        for (uint32_t i = 0; i < Register::dwords; ++i) read(address + i);
        return Register::from(&values_[address]);
    }
    template <class Register>
    Register get(unsigned index = 0) const {
        return get_at<Register>(Register::reg + index * Register::reg_stride);
    }

    bool is_written(uint32_t address) const { return address < count && written_[address]; }
    // For tables that a shader may never look into. One that does meets address 0, or a size of 0.
    template <class Register>
    Register get_or_zero(uint32_t address = Register::reg) const {
        return is_written(address) ? get_at<Register>(address) : Register{};
    }

    // Between submissions, where another process may have set any of them.
    void forget() { written_.reset(); }

private:
    static constexpr uint32_t count = 0xc000;

    [[noreturn]] static void never_written(uint32_t address);

    std::array<uint32_t, count> values_{}, known_bits_{};
    std::bitset<count> written_;
};

}  // namespace tepui::sim::adreno
