#include "gallium/auxiliary/vertex_format.h"

#include "compiler/ir/rewrite.h"
#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

using namespace ir;
using pipe::VertexConversion;
using pipe::VertexType;

struct TypeInfo {
    ChannelKind kind;
    std::array<uint8_t, 4> bits;
    bool packed = false;  // all components share one word
};

constexpr TypeInfo type_info(VertexType type) {
    constexpr auto each = [](ChannelKind kind, uint8_t bits) { return TypeInfo{kind, {bits, bits, bits, bits}}; };
    switch (type) {
    case VertexType::i8: return each(ChannelKind::sint, 8);
    case VertexType::u8: return each(ChannelKind::uint, 8);
    case VertexType::i16: return each(ChannelKind::sint, 16);
    case VertexType::u16: return each(ChannelKind::uint, 16);
    case VertexType::i32:
    case VertexType::fixed16_16: return each(ChannelKind::sint, 32);
    case VertexType::u32: return each(ChannelKind::uint, 32);
    case VertexType::f16: return each(ChannelKind::floating, 16);
    case VertexType::f64: return each(ChannelKind::floating, 64);
    case VertexType::i2_10_10_10: return {ChannelKind::sint, {10, 10, 10, 2}, true};
    case VertexType::u2_10_10_10: return {ChannelKind::uint, {10, 10, 10, 2}, true};
    case VertexType::f10_11_11: return {ChannelKind::floating, {11, 11, 10, 0}, true};
    default: return each(ChannelKind::floating, 32);
    }
}

// Rounds halves away from zero, and flushes what would be a denormal.
UInt narrow_double(UInt low, UInt high) {
    constexpr uint32_t rebias = (1023U - 127) << 20, infinity = 0x7f800000;
    const UInt magnitude = high & 0x7fffffffU;
    const UInt normal = ((magnitude - rebias) << 3U | low >> 29U) + (low >> 28U & 1U);
    const UInt huge = select(magnitude > 0x7ff00000U, UInt(*low.builder, 0x7fc00000U), infinity);
    const UInt result = select(magnitude >= rebias + (infinity >> 3), huge, normal);
    return select(magnitude < rebias + (1U << 20), 0U, result) | (high & 0x80000000U);
}

UInt convert(pipe::VertexFormat format, Channel channel, const Words& words) {
    const bool is_signed = channel.kind == ChannelKind::sint;
    if (format.type == VertexType::fixed16_16)
        return (to_float(unpack_channel(channel, words).as<Int>()) * 0x1p-16F).as<UInt>();
    if (channel.kind == ChannelKind::floating || format.conversion == VertexConversion::integer)
        return unpack_channel(channel, words);
    if (format.conversion == VertexConversion::normalized) {
        channel.kind = is_signed ? ChannelKind::snorm : ChannelKind::unorm;
        return unpack_channel(channel, words);
    }
    const UInt value = unpack_channel(channel, words);
    return (is_signed || channel.bits < 32 ? to_float(value.as<Int>()) : to_float(value)).as<UInt>();
}

}  // namespace

uint32_t element_size(pipe::VertexFormat format) {
    const TypeInfo type = type_info(format.type);
    return type.packed ? 4 : format.components * type.bits[0] / 8;
}

Channels unpack_vertex(Builder& builder, pipe::VertexFormat format, const LoadWords& load) {
    const TypeInfo type = type_info(format.type);
    const UInt zero(builder, 0U);
    const UInt one(builder, format.conversion == VertexConversion::integer ? 1 : std::bit_cast<uint32_t>(1.0F));
    Channels result{zero, zero, zero, one};
    uint8_t bit = 0;
    for (uint32_t i = 0; i < format.components && type.bits[i] != 0; bit += type.bits[i++]) {
        if (format.type == VertexType::f64) {
            const Words words = load(8 * i, 2);
            result[i] = narrow_double(words[0], words[1]);
        } else {
            result[i] = convert(format, {type.kind, bit, type.bits[i]}, load(0, divide_up(element_size(format), 4)));
        }
    }
    if (format.bgra) std::swap(result[0], result[2]);
    return result;
}

bool needs_unpacking(pipe::VertexFormat format) {
    const TypeInfo type = type_info(format.type);
    return format.type != VertexType::f32 && type.bits[0] >= 32 && format.conversion != VertexConversion::integer;
}

void unpack_attributes(Function& function, uint32_t mask, std::span<const pipe::VertexFormat, max_attributes> formats,
                       uint32_t upper_attributes) {
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        const uint64_t attribute = instr.immediate / 4;
        if (instr.op != Op::load_input || !(mask >> attribute & 1)) return;
        const auto load = [&](uint32_t first, uint32_t count) {
            Words words;
            for (uint32_t i = 0, word = first / 4; i < count; ++i, ++word) {
                const uint64_t source = attribute + (word < 4 ? 0 : upper_attributes);
                words[i] = UInt(builder, builder.emit(Op::load_input, {}, 4 * source + word % 4)[0]);
            }
            return words;
        };
        rewriter.replace({unpack_vertex(builder, formats[attribute], load)[instr.immediate % 4]});
    });
}

}  // namespace tepui::aux
