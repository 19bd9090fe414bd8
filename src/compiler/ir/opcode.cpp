#include "compiler/ir/opcode.h"

#include <cassert>
#include <tuple>

#include "compiler/ir/eval.h"

namespace tepui::ir {
namespace {

constexpr OpInfo alu_info(std::string_view name, std::initializer_list<AluType> types, unsigned properties) {
    OpInfo row{name, static_cast<uint8_t>(types.size() - 1), 1,
               static_cast<uint16_t>(properties | OpInfo::alu | OpInfo::pure)};
    for (size_t i = 0; i < types.size(); ++i) row.types[i] = types.begin()[i];
    return row;
}

constexpr auto make_table() {
    using enum AluType;
    using enum OpInfo::Property;
    constexpr uint8_t many = OpInfo::many;
#define LIST(...) {__VA_ARGS__}
#define ALU(name, types, properties, ...) alu_info(#name, LIST types, properties),
#define OP(name, operands, results, properties) OpInfo{#name, operands, results, properties},
    std::array<OpInfo, static_cast<size_t>(Op::count)> table{{
#include "compiler/ir/opcodes.inc"
    }};
#undef LIST
#undef ALU
#undef OP
    for (OpInfo& row : table) {
        if (row.name.ends_with('_')) row.name.remove_suffix(1);  // `if` and `else` are keywords only in C++
    }
    return table;
}

template <class T>
T from_bits(uint64_t bits) {
    if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(static_cast<uint32_t>(bits));
    } else if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>(bits);
    } else {
        return static_cast<T>(bits);
    }
}

template <class T>
uint64_t to_bits(T value) {
    if constexpr (sizeof(T) == 8) {
        return std::bit_cast<uint64_t>(value);
    } else if constexpr (sizeof(T) == 4) {
        return std::bit_cast<uint32_t>(value);
    } else {
        return static_cast<uint64_t>(value) & ((1U << 8 * sizeof(T)) - 1);
    }
}

// The Nth of a row's types, which the function type void(F, F, F) carries; past their end, any type.
template <size_t N, class Signature>
struct Nth;
template <size_t N, class... Types>
struct Nth<N, void(Types...)> : std::tuple_element<N, std::tuple<Types..., bool, bool, bool>> {};

template <class F, class I, class U, class X = U>
uint64_t evaluate_as(Op op, const std::array<uint64_t, 4>& bits) {
    using B = bool;
    using F32 = float;
    using I32 = int32_t;
    using U32 = uint32_t;
    using U64 = uint64_t;
    switch (op) {
#define OP(...)
#define ALU(name, types, properties, ...)                                                      \
    case Op::name: {                                                                           \
        [[maybe_unused]] const auto a = from_bits<typename Nth<1, void types>::type>(bits[0]); \
        [[maybe_unused]] const auto b = from_bits<typename Nth<2, void types>::type>(bits[1]); \
        [[maybe_unused]] const auto c = from_bits<typename Nth<3, void types>::type>(bits[2]); \
        [[maybe_unused]] const auto d = from_bits<typename Nth<4, void types>::type>(bits[3]); \
        return to_bits(static_cast<typename Nth<0, void types>::type>(__VA_ARGS__));           \
    }
#include "compiler/ir/opcodes.inc"
#undef ALU
#undef OP
    default: assert(!"not an ALU opcode"); return 0;
    }
}

}  // namespace

constinit const std::array<OpInfo, static_cast<size_t>(Op::count)> op_table = make_table();

uint64_t evaluate(Op op, Width width, std::span<const uint64_t> operands) {
    std::array<uint64_t, 4> bits{};
    for (size_t i = 0; i < operands.size(); ++i) bits[i] = operands[i];
    switch (width) {
    case Width::b1: return evaluate_as<float, int8_t, uint8_t, bool>(op, bits);
    case Width::b8: return evaluate_as<float, int8_t, uint8_t>(op, bits);
    case Width::b16:
        // C++ would multiply these as ints, which overflow.
        if (op == Op::imul) return bits[0] * bits[1] & 0xffff;
        return evaluate_as<float, int16_t, uint16_t>(op, bits);
    case Width::b32: return evaluate_as<float, int32_t, uint32_t>(op, bits);
    case Width::b64: break;
    }
    return evaluate_as<double, int64_t, uint64_t>(op, bits);
}

}  // namespace tepui::ir
