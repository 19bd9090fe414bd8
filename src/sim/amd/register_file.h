// The registers that packets set, and which of them have been.
#pragma once

#include <array>
#include <bitset>

#include "hw/amd/pm4.h"

namespace tepui::sim::amd {

class RegisterFile {
public:
    RegisterFile();

    // Faults on a register or a bit that the tables lack: its effect is unknown.
    void write(uint32_t address, uint32_t value);
    template <class Register>
    void set(const Register& value, unsigned index = 0) {
        write(Register::reg + index * Register::reg_stride, value.pack());
    }

    bool is_written(uint32_t address) const { return written_[slot(address)]; }
    // Faults if it was never written.
    uint32_t read(uint32_t address) const {
        if (!is_written(address)) never_written(address);
        return values_[slot(address)];
    }
    template <class Register>
    Register get(unsigned index = 0) const {
        return Register::unpack(read(Register::reg + index * Register::reg_stride));
    }
    // From a register of the middle bits and one of the highest.
    template <class Low, class High>
    uint64_t address(unsigned index = 0) const {
        return get<Low>(index).base | uint64_t{get<High>(index).base} << 40;
    }

    // Between submissions, where another process may have set any of them.
    void forget() { written_.reset(); }
    // CLEAR_STATE: the context registers take their defaults.
    void clear_context();

private:
    static constexpr uint32_t space_size = hw::amd::register_space_size, nowhere = 3 * space_size;

    static constexpr uint32_t slot(uint32_t address) {
        const uint32_t offset = address % space_size;
        switch (address - offset) {
        case hw::amd::context_registers: return offset;
        case hw::amd::sh_registers: return space_size + offset;
        case hw::amd::uconfig_registers: return 2 * space_size + offset;
        default: return nowhere;
        }
    }
    [[noreturn]] static void never_written(uint32_t address);

    std::array<uint32_t, nowhere + 1> values_{}, known_bits_{};
    std::bitset<nowhere + 1> written_;
};

}  // namespace tepui::sim::amd
