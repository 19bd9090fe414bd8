#pragma once

#include <bit>
#include <cstdint>

// The headers of Adreno 5xx and 6xx packets. Type 4 writes consecutive registers, and type 7 holds an opcode of
// packets.table. Each field is followed by a bit that makes its parity odd (Mesa's freedreno_pm4.h).
namespace tepui::hw::adreno {

constexpr uint32_t max_type4_dwords = 0x7f;
constexpr uint32_t max_type7_dwords = 0x3fff;

// In a field that names a shader register or a location among the varyings.
constexpr uint32_t unused_register = 0xfc;
constexpr uint32_t unused_location = 0xff;

constexpr uint32_t odd_parity(uint32_t value) { return ~std::popcount(value) & 1; }

constexpr uint32_t type4_header(uint32_t reg, uint32_t dwords) {
    return 4U << 28 | odd_parity(reg) << 27 | reg << 8 | odd_parity(dwords) << 7 | dwords;
}

constexpr uint32_t type7_header(uint32_t opcode, uint32_t dwords) {
    return 7U << 28 | odd_parity(opcode) << 23 | opcode << 16 | odd_parity(dwords) << 15 | dwords;
}

struct PacketHeader {
    enum Kind : uint8_t { invalid, registers, command };

    Kind kind = invalid;
    uint32_t number = 0;  // the first register, or the opcode
    uint32_t dwords = 0;  // that follow

    static constexpr PacketHeader unpack(uint32_t word) {
        if (const uint32_t reg = word >> 8 & 0x3ffff; word == type4_header(reg, word & max_type4_dwords))
            return {registers, reg, word & max_type4_dwords};
        if (const uint32_t opcode = word >> 16 & 0x7f; word == type7_header(opcode, word & max_type7_dwords))
            return {command, opcode, word & max_type7_dwords};
        return {};
    }
};

}  // namespace tepui::hw::adreno
