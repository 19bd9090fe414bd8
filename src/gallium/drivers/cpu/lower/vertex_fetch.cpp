#include "gallium/drivers/cpu/lower/vertex_fetch.h"

#include <algorithm>

#include "gallium/drivers/cpu/descriptors.h"
#include "gallium/drivers/cpu/resource.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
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

uint32_t element_size(pipe::VertexFormat format) {
    const TypeInfo type = type_info(format.type);
    return type.packed ? 4 : format.components * type.bits[0] / 8;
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

UInt convert(pipe::VertexFormat format, Channel channel, const aux::Words& words) {
    const bool is_signed = channel.kind == ChannelKind::sint;
    if (format.type == VertexType::fixed16_16)
        return (to_float(aux::unpack_channel(channel, words).as<Int>()) * 0x1p-16F).as<UInt>();
    if (channel.kind == ChannelKind::floating || format.conversion == VertexConversion::integer)
        return aux::unpack_channel(channel, words);
    if (format.conversion == VertexConversion::normalized) {
        channel.kind = is_signed ? ChannelKind::snorm : ChannelKind::unorm;
        return aux::unpack_channel(channel, words);
    }
    const UInt value = aux::unpack_channel(channel, words);
    return (is_signed || channel.bits < 32 ? to_float(value.as<Int>()) : to_float(value)).as<UInt>();
}

}  // namespace

VertexDescriptor describe_attribute(const pipe::VertexAttribute& attribute) {
    const VertexDescriptor nothing{.base = no_memory()};
    if (!attribute.buffer) return nothing;
    const int64_t offset = attribute.offset, stride = attribute.stride;
    const int64_t last_start = static_cast<int64_t>(attribute.buffer->size()) - element_size(attribute.format);
    if (offset > last_start || (stride == 0 && offset < 0)) return nothing;

    const int64_t first = offset < 0 ? divide_up(-offset, stride) : 0;
    const int64_t end = std::min<int64_t>(stride ? (last_start - offset) / stride + 1 : INT64_MAX, int64_t{1} << 32);
    if (first >= end) return nothing;
    return {own(*attribute.buffer).memory->data(), static_cast<uint32_t>(offset), attribute.stride,
            static_cast<uint32_t>(first), static_cast<uint32_t>(std::min<int64_t>(end - first, UINT32_MAX))};
}

aux::Channels fetch_vertex(Address descriptor, pipe::VertexFormat format, UInt element) {
    Builder& builder = *descriptor.builder;
    const auto field = [&](int32_t offset) { return read<UInt>(descriptor, offset); };
    const Bool inside = element - field(offsetof(VertexDescriptor, first)) < field(offsetof(VertexDescriptor, count));
    const UInt start = field(offsetof(VertexDescriptor, offset)) + element * field(offsetof(VertexDescriptor, stride));
    const UInt offset = select(inside, start, static_cast<uint32_t>(zeros_offset));
    const auto load = [&](uint32_t skip, uint32_t count) {
        const auto base = read<Address>(descriptor, offsetof(VertexDescriptor, base));
        const Results results = builder.emit(Op::read, {base, offset + skip}, 4, count);
        aux::Words words;
        for (uint32_t i = 0; i < count; ++i) words[i] = UInt(builder, results[i]);
        return words;
    };

    const TypeInfo type = type_info(format.type);
    const UInt zero(builder, 0U);
    const UInt one(builder, format.conversion == VertexConversion::integer ? 1 : std::bit_cast<uint32_t>(1.0F));
    aux::Channels result{zero, zero, zero, one};
    uint8_t bit = 0;
    for (uint32_t i = 0; i < format.components && type.bits[i] != 0; bit += type.bits[i++]) {
        if (format.type == VertexType::f64) {
            const aux::Words words = load(8 * i, 2);
            result[i] = narrow_double(words[0], words[1]);
        } else {
            result[i] = convert(format, {type.kind, bit, type.bits[i]}, load(0, divide_up(element_size(format), 4)));
        }
    }
    if (format.bgra) std::swap(result[0], result[2]);
    return result;
}

}  // namespace tepui::cpu
