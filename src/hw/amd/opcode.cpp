#include "hw/amd/opcode.h"

#include <array>

namespace tepui::hw::amd {

using enum Type;
using namespace property;

#define LIST(...) {__VA_ARGS__}
#define OP(name, encoding, number, results, sources, properties) \
    {#name, Encoding::encoding, number, LIST results, LIST sources, properties},
constexpr OpcodeInfo opcode_table[opcode_count] = {
#include "hw/amd/opcodes.inc"
};
#undef OP
#undef LIST

namespace {

// Open addressing. A slot holds an opcode plus one.
constexpr size_t index_size = 4096;
using Index = std::array<uint16_t, index_size>;

constexpr size_t hash(std::string_view name) {
    size_t sum = 0;
    for (const char letter : name) sum = sum * 131 + static_cast<uint8_t>(letter);
    return sum;
}

constexpr size_t hash(Encoding encoding, unsigned number) { return static_cast<size_t>(encoding) * 197 + number; }

constexpr Index make_index(auto hash_of) {
    Index index{};
    for (size_t row = 0; row < opcode_count; ++row) {
        size_t slot = hash_of(opcode_table[row]);
        while (index[slot % index_size]) ++slot;
        index[slot % index_size] = row + 1;
    }
    return index;
}

constexpr Index by_name = make_index([](const OpcodeInfo& row) { return hash(row.name); });
constexpr Index by_number = make_index([](const OpcodeInfo& row) { return hash(row.encoding, row.number); });

std::optional<Opcode> search(const Index& index, size_t slot, auto matches) {
    for (; index[slot % index_size]; ++slot) {
        const auto opcode = static_cast<Opcode>(index[slot % index_size] - 1);
        if (matches(info(opcode))) return opcode;
    }
    return std::nullopt;
}

bool is_vector_relation(const OpcodeInfo& row) {
    return row.encoding == Encoding::vopc && row.number >= info(Opcode::v_cmp_f_f16).number;
}

// Scalar comparisons come in runs of eq, lg, gt, ge, lt, le. `order` says which of them each becomes.
std::optional<Opcode> reorder_scalar(Opcode opcode, Opcode first, const std::array<int, 6>& order) {
    const int place = static_cast<int>(opcode) - static_cast<int>(first);
    if (place < 0 || place >= 12) return std::nullopt;
    return static_cast<Opcode>(static_cast<int>(first) + place / 6 * 6 + order[place % 6]);
}

std::optional<Opcode> partner(Opcode opcode, std::initializer_list<std::array<Opcode, 2>> pairs) {
    for (const auto& [first, second] : pairs) {
        if (opcode == first) return second;
        if (opcode == second) return first;
    }
    return std::nullopt;
}

}  // namespace

unsigned dwords_of(Type type) {
    switch (type) {
    case none: return 0;
    case s64:
    case mask:
    case b64:
    case f64:
    case v64: return 2;
    case v96: return 3;
    case s128:
    case v128: return 4;
    case s256: return 8;
    case s512: return 16;
    default: return 1;
    }
}

std::optional<Opcode> find_opcode(std::string_view name) {
    return search(by_name, hash(name), [&](const OpcodeInfo& row) { return name == row.name; });
}

std::optional<Opcode> find_opcode(Encoding encoding, unsigned number) {
    return search(by_number, hash(encoding, number),
                  [&](const OpcodeInfo& row) { return row.encoding == encoding && row.number == number; });
}

std::optional<Opcode> swapped(Opcode opcode) {
    using enum Opcode;
    const OpcodeInfo& row = info(opcode);
    if (row.has(commutes)) return opcode;
    if (is_vector_relation(row)) {
        const unsigned less = row.number & 1, greater = row.number >> 2 & 1;
        return find_opcode(Encoding::vopc, (row.number & ~5u) | less << 2 | greater);
    }
    if (row.encoding == Encoding::sopc) return reorder_scalar(opcode, s_cmp_eq_i32, {0, 1, 4, 5, 2, 3});
    return partner(opcode, {{v_sub_f32, v_subrev_f32},
                            {v_sub_f16, v_subrev_f16},
                            {v_sub_u32, v_subrev_u32},
                            {v_sub_u16, v_subrev_u16},
                            {v_sub_co_u32, v_subrev_co_u32},
                            {v_subb_co_u32, v_subbrev_co_u32}});
}

std::optional<Opcode> inverted(Opcode opcode) {
    using enum Opcode;
    const OpcodeInfo& row = info(opcode);
    if (is_vector_relation(row)) return find_opcode(Encoding::vopc, row.number ^ (is_float(row.src[0]) ? 15 : 7));
    const Opcode first = row.encoding == Encoding::sopk ? s_cmpk_eq_i32 : s_cmp_eq_i32;
    if (const auto other = reorder_scalar(opcode, first, {1, 0, 5, 4, 3, 2})) return other;
    return partner(opcode,
                   {{s_bitcmp0_b32, s_bitcmp1_b32}, {s_bitcmp0_b64, s_bitcmp1_b64}, {s_cmp_eq_u64, s_cmp_lg_u64}});
}

}  // namespace tepui::hw::amd
