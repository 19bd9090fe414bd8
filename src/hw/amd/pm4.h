// How PM4 packets follow each other, and where their register offsets count from.
#pragma once

#include <optional>

#include "hw/amd/registers.h"

namespace tepui::hw::amd {

// Each space has this many dwords.
constexpr uint32_t register_space_size = 0x400;
constexpr uint32_t sh_registers = 0x2c00, context_registers = 0xa000, uconfig_registers = 0xc000;

// Of a packet that sets registers.
constexpr std::optional<uint32_t> register_space(uint32_t opcode) {
    switch (opcode) {
    case SetShReg::packet_opcode: return sh_registers;
    case SetContextReg::packet_opcode: return context_registers;
    case SetUconfigReg::packet_opcode:
    case SetUconfigRegIndex::packet_opcode: return uconfig_registers;
    default: return std::nullopt;
    }
}

// The dwords behind a header of type 3.
constexpr uint32_t body_dwords(const PacketHeader& header) {
    return header.opcode == Nop::packet_opcode && header.count == 0x3fff ? 0 : header.count + 1;
}

// Shaders, surfaces and packets see only the low bits of an address.
constexpr uint64_t gpu_address(uint64_t address) { return address & bit_mask(48); }

}  // namespace tepui::hw::amd
