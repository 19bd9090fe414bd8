#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tepui::ir {

enum class Op : uint8_t {
#define ALU(name, ...) name,
#define OP(name, ...) name,
#include "compiler/ir/opcodes.inc"
#undef ALU
#undef OP
    count
};

// Values are bits of some width; opcodes give them meaning.
enum class Width : uint8_t { b1, b8, b16, b32, b64 };

enum class AluType : uint8_t { F, I, U, X, B, F32, I32, U32, U64 };

struct OpInfo {
    enum Property : uint16_t {
        none = 0,
        alu = 1 << 0,
        pure = 1 << 1,         // depends on its operands and immediate alone: it may be shared, moved or dropped
        commutative = 1 << 2,  // in its first two operands
        compound = 1 << 3,
        control = 1 << 4,
        reads = 1 << 5,        // keeps its order with writes, and may be dropped
        writes = 1 << 6,       // is never dropped
        varying = 1 << 7,      // differs between lanes whatever its operands
        per_block = 1 << 8,    // is the same in a block's lanes, and differs between blocks
        quad = 1 << 9,         // reads the operands of neighbouring lanes: it must not sink into control flow
        convergent = 1 << 10,  // depends on which lanes are active: it may be dropped, but not moved or shared
    };
    static constexpr uint8_t many = 0xff;

    std::string_view name;
    uint8_t operands;
    uint8_t results;
    uint16_t properties;
    std::array<AluType, 5> types;  // of an ALU opcode: the result, then the operands

    bool is(uint16_t any_of) const { return (properties & any_of) != 0; }
};

extern const std::array<OpInfo, static_cast<size_t>(Op::count)> op_table;
inline const OpInfo& info(Op op) { return op_table[static_cast<size_t>(op)]; }

// The bits of an ALU opcode's result. `width` is that of its F, I, U or X operands.
uint64_t evaluate(Op op, Width width, std::span<const uint64_t> operands);

// Booleans are marked; the rest are 32 bits.
enum class SystemValue : uint8_t {
    vertex_id,     // with the first or base vertex
    instance_id,   // without the first instance
    primitive_id,  // of a geometry shader's input; a fragment shader reads slot::primitive_id
    frag_x,        // pixel centres are at halves
    frag_y,
    frag_z,
    frag_inverse_w,
    front_facing,  // boolean
    point_s,
    point_t,
    helper_invocation,  // boolean
    sample_id,
    sample_x,
    sample_y,
    sample_mask_in,
    local_id_x,
    local_id_y,
    local_id_z,
    workgroup_id_x,
    workgroup_id_y,
    workgroup_id_z,
    workgroup_count_x,
    workgroup_count_y,
    workgroup_count_z,
    count
};

enum class AtomicOp : uint8_t { add, imin, imax, umin, umax, iand, ior, ixor, exchange, compare_exchange, count };

struct AtomicAccess {
    uint8_t entry = 0;  // of the storage buffers
    AtomicOp op = AtomicOp::add;

    constexpr uint64_t pack() const { return entry | static_cast<uint64_t>(op) << 8; }
    static constexpr AtomicAccess unpack(uint64_t bits) {
        return {static_cast<uint8_t>(bits), static_cast<AtomicOp>(bits >> 8)};
    }
};

}  // namespace tepui::ir
