#include "gallium/drivers/cpu/lower/depth_stencil.h"

#include "gallium/drivers/cpu/abi.h"
#include "gallium/drivers/cpu/lower/compare.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

using namespace ir;
using pipe::StencilOp;

UInt update_stencil(StencilOp op, UInt old, UInt reference) {
    switch (op) {
    case StencilOp::zero: return {*old.builder, 0U};
    case StencilOp::replace: return reference;
    case StencilOp::increment: return min(old + 1U, 0xffU);
    case StencilOp::decrement: return max(old, 1U) - 1U;
    case StencilOp::invert: return ~old;
    case StencilOp::increment_wrap: return old + 1U;
    case StencilOp::decrement_wrap: return old - 1U;
    default: return old;
    }
}

// A channel of a surface, and the word that it shares with others.
struct Field {
    Channel channel;
    uint32_t surface;
    UInt word;

    Field(const BlockAddress& block, uint32_t of_surface, Channel of_channel)
        : channel(of_channel), surface(of_surface), word(block.load(surface, channel.offset / 32)) {}

    uint32_t shift() const { return channel.offset % 32U; }
    UInt get() const { return word >> shift() & low_bits(channel.bits); }
    void set(UInt value) { word = (word & ~(low_bits(channel.bits) << shift())) | value << shift(); }
    void store(const BlockAddress& block) const { block.store(surface, channel.offset / 32, word); }
};

UInt depth_bits(Channel channel, Float depth) {
    if (channel.kind == ChannelKind::floating) return depth.as<UInt>();
    return round_to_int(depth * static_cast<float>(low_bits(channel.bits))).as<UInt>();
}

Field depth_field(const DepthStencilTest& test) {
    return {test.block, depth_surface, format_info(test.key.depth_format).depth};
}

Field stencil_field(const DepthStencilTest& test) {
    return {test.block, test.key.stencil_surface, format_info(test.key.stencil_format).stencil};
}

Bool passes_depth(const DepthStencilTest& test) {
    if (test.key.depth_format == Format::none) return {*test.depth.builder, true};
    const Field field = depth_field(test);
    if (field.channel.kind == ChannelKind::floating)
        return compare(test.key.depth_compare, test.depth, field.get().as<Float>());
    return compare(test.key.depth_compare, depth_bits(field.channel, test.depth).as<Int>(), field.get().as<Int>());
}

// Equal faces give the same value twice, and the select folds away.
template <class Compute>
auto by_face(const DepthStencilTest& test, Compute compute) {
    return select(test.back_facing, compute(test.key.faces[1]), compute(test.key.faces[0]));
}

Bool passes_stencil(const DepthStencilTest& test) {
    if (test.key.stencil_format == Format::none) return {*test.depth.builder, true};
    const auto mask = read<UInt>(test.stencil_values, offsetof(StencilValues, compare_mask));
    const Int reference = (test.stencil_reference & mask).as<Int>();
    const Int stored = (stencil_field(test).get() & mask).as<Int>();
    return by_face(test, [&](const StencilKey& face) { return compare(face.compare, reference, stored); });
}

}  // namespace

UInt BlockAddress::load(uint32_t surface, uint32_t word) const {
    const size_t table = may_lag ? offsetof(TileArguments, lagging_surfaces) : offsetof(TileArguments, surfaces);
    const auto base = read<Address>(tile, static_cast<int32_t>(table + surface * sizeof(void*)));
    return load_block<UInt>(advance(base, plane_offset(word, 0, samples)), offset);
}

void BlockAddress::store(uint32_t surface, uint32_t word, UInt value) const {
    const auto base = read<Address>(tile, offsetof(TileArguments, surfaces) + surface * sizeof(void*));
    store_block(advance(base, plane_offset(word, 0, samples)), offset, value);
}

// A write that passed any other comparison than not_equal only makes it harder to pass, so an older depth will do.
Bool DepthStencilTest::predict(Bool live) const {
    DepthStencilTest earlier = *this;
    earlier.block.may_lag = key.depth_compare != pipe::Compare::not_equal && !key.writes_stencil();
    return live & passes_stencil(earlier) & passes_depth(earlier);
}

Bool DepthStencilTest::apply(Bool live) const {
    const Bool stencil_passes = passes_stencil(*this);
    const Bool depth_passes = passes_depth(*this);
    const Bool passes = live & stencil_passes & depth_passes;
    if (key.writes_stencil()) {
        Field field = stencil_field(*this);
        const UInt old = field.get();
        const UInt updated = by_face(*this, [&](const StencilKey& face) {
            const auto after = [&](StencilOp op) { return update_stencil(op, old, stencil_reference); };
            return select(stencil_passes, select(depth_passes, after(face.pass), after(face.depth_fail)),
                          after(face.fail));
        });
        field.set(old ^ ((old ^ updated) & read<UInt>(stencil_values, offsetof(StencilValues, write_mask))));
        when(live, [&] { field.store(block); });
    }
    if (key.depth_write) {
        Field field = depth_field(*this);
        const UInt bits = depth_bits(field.channel, depth);
        if (format_info(key.depth_format).stencil) {
            field.set(bits);
        } else {
            field.word = bits;
        }
        when(passes, [&] { field.store(block); });
    }
    return passes;
}

}  // namespace tepui::cpu
