// The last value of each method of a channel, and which of them have one.
#pragma once

#include <array>
#include <bitset>

#include "hw/nvidia/push.h"
#include "sim/nvidia/chip.h"

namespace tepui::sim::nvidia {

namespace nv = hw::nvidia::classes;

class MethodState {
public:
    // With the defaults of a new context.
    explicit MethodState(const Chip& chip);

    // Faults on a method or a bit that the tables lack: its effect is unknown.
    void write(uint32_t address, uint32_t value);
    // What a macro reads: zero until it is written.
    uint32_t shadow(uint32_t address) const { return values_[slot(address)]; }

    // Faults unless all of it has been written.
    template <class Register>
    Register get(unsigned index = 0) const {
        const uint32_t address = Register::reg + index * Register::reg_stride;
        for (uint32_t i = 0; i < Register::dwords; ++i)
            if (!written_[slot(address) + i]) never_written(address + i);
        return Register::from(&values_[slot(address)]);
    }
    template <class Register>
    bool enabled(unsigned index = 0) const {
        return get<Register>(index).enable;
    }

private:
    static constexpr uint32_t class_size = nv::method_mask + 1, slots = 5 * class_size;
    static constexpr uint32_t slot(uint32_t address) {
        return (address >> nv::subchannel_shift) * class_size + (address & nv::method_mask);
    }
    [[noreturn]] static void never_written(uint32_t address);

    std::array<uint32_t, slots> values_{}, known_bits_{};
    std::bitset<slots> written_;
};

}  // namespace tepui::sim::nvidia
