// The texels of a linear filter are numbered by their taps: bit i of the number says which one on axis i.
#include "gallium/drivers/cpu/lower/filter.h"

#include <algorithm>

#include "gallium/drivers/cpu/lower/branch.h"
#include "gallium/drivers/cpu/lower/compare.h"

namespace tepui::cpu {
namespace {

using namespace ir;

bool filters_packed(const View& view) {
    const TextureKey& key = view.key;
    const bool filters = key.min_filter == pipe::Filter::linear || key.mag_filter == pipe::Filter::linear ||
                         key.mip_filter == pipe::MipFilter::linear;
    return filters && !view.access.shadow && !view.format.srgb && view.format.kind() == ChannelKind::unorm &&
           std::ranges::all_of(view.format.channels, [](Channel channel) { return !channel || channel.bits == 8; });
}

// Whether any bits are a number, so that a texel without weight has no effect.
bool always_finite(const FormatInfo& format) {
    return format.kind() != ChannelKind::floating && format.depth.kind != ChannelKind::floating;
}

std::optional<Bool> either(std::optional<Bool> a, std::optional<Bool> b) { return a && b ? *a | *b : a ? a : b; }

Int layer_offset(const SamplePoint& point, const ViewLevel& level) {
    return point.layer ? level.offset + *point.layer * level.stride[2] : level.offset;
}

// Where a tap is off the face, on the face next to it.
Int seamless_offset(const std::array<TapPair, 3>& footprint, uint32_t number, Int face, const ViewLevel& level) {
    const std::array taps{footprint[0].taps[number & 1], footprint[1].taps[number >> 1]};
    const auto offset_of = [&](const CubeTexel& texel) {
        return level.offset + texel.face * level.stride[2] + texel.y * level.stride[1] + texel.x * level.stride[0];
    };
    Int offset = offset_of({face, taps[0].index, taps[1].index});
    for (uint32_t axis = 0; axis < 2; ++axis) {
        const Bool high = !*footprint[axis].taps[0].outside;
        const CubeTexel neighbour = cross_edge(face, axis, high, taps[1 - axis].index, level.size[0]);
        offset = select(*taps[axis].outside, offset_of(neighbour), offset);
    }
    return offset;
}

Bool leaves_face(const TapPair& pair) { return *pair.taps[0].outside | *pair.taps[1].outside; }

// `count` texels, made from their numbers.
template <class Make>
Texels each_texel(uint32_t count, Make make) {
    Texels texels;
    for (uint32_t number = 0; number < count; ++number) texels.push_back(make(number));
    return texels;
}

}  // namespace

TexelFilter::TexelFilter(const View& view, Stage stage)
    : view_(view),
      axes_(view.access.dimension == Dimension::cube ? 2 : view.access.axes()),
      seamless_(view.key.seamless_cube && view.access.dimension == Dimension::cube),
      packed_(filters_packed(view)),
      windowed_(stage == Stage::fragment && axes_ == 2 && TexelWindow::pays(view.format)),
      in_rows_(stage == Stage::fragment && view.access.dimension == Dimension::d2 && TexelRows::holds(view.format) &&
               view.key.mip_filter == pipe::MipFilter::none) {}

Axis TexelFilter::axis(const SamplePoint& point, const ViewLevel& level, uint32_t index) const {
    return {view_.key.wrap[index], point.coordinates[index], view_.key.normalized,
            level.size[index],     point.offset[index],      view_.key.gutters && index < 2};
}

// A tap that leaves the face of a seamless cube, by one texel at most, is marked as one in a border would be.
Axis TexelFilter::linear_axis(const SamplePoint& point, const ViewLevel& level, uint32_t index) const {
    Axis result = axis(point, level, index);
    if (seamless_) result.wrap = pipe::Wrap::clamp;
    return result;
}

aux::Words TexelFilter::border_if(std::optional<Bool> outside, aux::Words texel) const {
    for (size_t i = 0; outside && i < aux::word_count(view_.format); ++i)
        texel[i] = select(*outside, view_.field<UInt>(offsetof(ViewDescriptor, border) + 4 * i), texel[i]);
    return texel;
}

TexelFilter::Sum TexelFilter::start(const aux::Words& texel, const SamplePoint& point) const {
    if (packed_) return {texel[0].apply(Op::permute_4x8, 0x02800080U), texel[0] & 0xff00ff00U};
    aux::Channels color = view_.unpack(texel);
    if (point.reference) {
        const Bool passes = compare(view_.key.compare, *point.reference, color[0].as<Float>());
        color[0] = select(passes, Float(view_.builder(), 1.0F), 0.0F).as<UInt>();
    }
    return color;
}

TexelFilter::Sum TexelFilter::mix(const Sum& a, const Sum& b, UInt weight) const {
    Sum sum = a;
    if (packed_) {
        const UInt both = weight.apply(Op::permute_4x8, 0x00800080U);
        const auto share = [&](UInt value) { return value.apply(Op::umul_high_2x16, both); };
        for (size_t i = 0; i < 2; ++i) sum[i] = a[i].apply(Op::sub_2x16, share(a[i])).apply(Op::add_2x16, share(b[i]));
        return sum;
    }
    const Float t = to_float((weight & weight_mask).as<Int>()) / (weight_mask + 1.0F);
    for (size_t i = 0; i < 4; ++i) {
        if (a[i].value == b[i].value) continue;
        const auto from = a[i].as<Float>();
        Float mixed = fma(b[i].as<Float>() - from, t, from);
        if (!always_finite(view_.format) && !view_.access.shadow) mixed = select(t == 0.0F, from, mixed);
        sum[i] = mixed.as<UInt>();
    }
    return sum;
}

aux::Channels TexelFilter::finish(const Sum& sum) const {
    if (!packed_) return sum;
    aux::Channels color;
    for (size_t i = 0; i < 4; ++i) {
        const Channel channel = view_.format.channels[i];
        Float value(view_.builder(), i == 3 ? 1.0F : 0.0F);
        if (channel) {
            const UInt word = sum[channel.offset / 8 % 2];
            value = to_float((channel.offset < 16 ? word & 0xffffU : word >> 16U).as<Int>()) * (1.0F / (255 << 8));
        }
        color[i] = value.as<UInt>();
    }
    return color;
}

TexelFilter::Sum TexelFilter::nearest(const SamplePoint& point, const ViewLevel& level) const {
    const Int layer = layer_offset(point, level);
    std::array<Int, 3> indices;
    std::optional<Bool> outside;
    for (uint32_t i = 0; i < axes_; ++i) {
        const Tap tap = nearest_tap(axis(point, level, i));
        indices[i] = tap.index;
        outside = either(outside, tap.outside);
    }
    Int offset = layer;
    for (uint32_t i = 0; i < axes_; ++i) offset = offset + indices[i] * level.stride[i];

    const auto gathered = [&] { return Texels{view_.load(offset)}; };
    const auto scattered = [&] {
        if (!windowed_) return gathered();
        const TexelWindow window(view_, level, layer, {&indices[0], 1}, {&indices[1], 1});
        return choose(any(window.misses()), gathered, [&] { return window.load(); });
    };
    if (!in_rows_) return start(border_if(outside, scattered()[0]), point);
    const TexelRows rows(view_, indices[0], layer + indices[1] * level.stride[1]);
    const Texels texels =
        choose(any(rows.misses()), scattered, [&] { return Texels{rows.load(Int(view_.builder(), 0))}; });
    return start(border_if(outside, texels[0]), point);
}

Int TexelFilter::offset_of(const Footprint& footprint, uint32_t number, const SamplePoint& point,
                           const ViewLevel& level) const {
    if (number & 2 && footprint[1].adjacent) return offset_of(footprint, number ^ 2, point, level) + level.stride[1];
    Int offset = layer_offset(point, level);
    for (uint32_t i = axes_; i-- > 0;) offset = offset + footprint[i].taps[number >> i & 1].index * level.stride[i];
    return offset;
}

TexelRows TexelFilter::rows_of(const Footprint& footprint, const SamplePoint& point, const ViewLevel& level) const {
    return {view_, footprint[0].taps[0].index,
            layer_offset(point, level) + footprint[1].taps[0].index * level.stride[1]};
}

// From a window if the block's texels are close, or else with each two neighbours in a row loaded together.
Texels TexelFilter::load(const Footprint& footprint, const SamplePoint& point, const ViewLevel& level) const {
    const TapPair &across = footprint[0], &down = footprint[1];
    const Bool off_face = seamless_ ? leaves_face(across) | leaves_face(down) : Bool(view_.builder(), false);
    const auto gathered = [&] {
        const uint32_t count = 1U << axes_;
        Texels pairs = each_texel(
            count, [&](uint32_t i) { return view_.load_pair(offset_of(footprint, i & ~1U, point, level))[i & 1]; });
        if (across.adjacent) return pairs;
        const auto again = [&](uint32_t i) {
            if (seamless_) return view_.load(seamless_offset(footprint, i, *point.layer, level));
            return i % 2 ? view_.load(offset_of(footprint, i, point, level)) : pairs[i];
        };
        const Bool apart = seamless_ ? off_face : across.taps[1].index != across.taps[0].index + 1;
        const auto mended = [&] { return each_texel(count, again); };
        return choose(any(apart), mended, [&] { return pairs; });
    };
    if (in_rows_ && !windowed_ && across.adjacent && down.adjacent) {
        const TexelRows rows = rows_of(footprint, point, level);
        const auto in_rows = [&](int32_t i) { return rows.load(i % 2 * level.stride[0] + i / 2 * level.stride[1]); };
        return choose(any(rows.misses()), gathered, [&] { return each_texel(4, in_rows); });
    }
    if (!windowed_) return gathered();
    const TexelWindow window(view_, level, layer_offset(point, level),
                             std::array{across.taps[0].index, across.taps[1].index},
                             std::array{down.taps[0].index, down.taps[1].index});
    return choose(any(window.misses() | off_face), gathered, [&] { return window.load(); });
}

// Three faces meet at a corner of the cube, so one of four texels is missing. It is the mean of the others.
Texels TexelFilter::fill_cube_corner(const Footprint& footprint, const Texels& texels) const {
    const UInt half(view_.builder(), (weight_mask + 1) / 2), third(view_.builder(), (weight_mask + 1) / 3);
    const auto fill = [&](uint32_t i) {
        const Bool missing = *footprint[0].taps[i & 1].outside & *footprint[1].taps[i >> 1].outside;
        Sum texel = mix(mix(texels[i ^ 1], texels[i ^ 2], half), texels[i ^ 3], third);
        for (size_t word = 0; word < 4 && texel[word].builder; ++word)
            texel[word] = select(missing, texel[word], texels[i][word]);
        return texel;
    };
    return choose(
        any(leaves_face(footprint[0]) & leaves_face(footprint[1])), [&] { return each_texel(4, fill); },
        [&] { return texels; });
}

std::vector<TexelFilter::Sum> TexelFilter::texels(const Footprint& footprint, const SamplePoint& point,
                                                  const ViewLevel& level) const {
    std::vector<Sum> texels = load(footprint, point, level);
    for (uint32_t number = 0; number < texels.size(); ++number) {
        std::optional<Bool> outside;
        for (uint32_t i = 0; i < axes_ && !seamless_; ++i)
            outside = either(outside, footprint[i].taps[number >> i & 1].outside);
        texels[number] = start(border_if(outside, texels[number]), point);
    }
    if (seamless_ && view_.access.kind == ScalarKind::floating) return fill_cube_corner(footprint, texels);
    return texels;
}

TexelFilter::Sum TexelFilter::weigh(const Footprint& footprint, const SamplePoint& point,
                                    const ViewLevel& level) const {
    std::vector<Sum> sums = texels(footprint, point, level);
    for (uint32_t i = 0; i < axes_; ++i) {
        for (size_t j = 0; j < sums.size() >> (i + 1); ++j)
            sums[j] = mix(sums[2 * j], sums[2 * j + 1], footprint[i].weight);
    }
    return sums[0];
}

TexelFilter::Sum TexelFilter::linear(const SamplePoint& point, const ViewLevel& level) const {
    Footprint footprint;
    for (uint32_t i = 0; i < axes_; ++i) footprint[i] = linear_taps(linear_axis(point, level, i), point.nearest);
    if (!in_rows_) return weigh(footprint, point, level);

    // Where pixels and texels coincide, there is nothing to filter.
    const TexelRows rows = rows_of(footprint, point, level);
    const Bool between = ((footprint[0].weight | footprint[1].weight) & weight_mask) != 0U;
    const auto in_rows = [&] {
        const std::optional<Bool> outside = either(footprint[0].taps[0].outside, footprint[1].taps[0].outside);
        return Texels{start(border_if(outside, rows.load(Int(view_.builder(), 0))), point)};
    };
    const auto weighed = [&] { return Texels{weigh(footprint, point, level)}; };
    return choose(any(rows.misses() | between), weighed, in_rows)[0];
}

std::array<aux::Channels, 4> TexelFilter::gather(const SamplePoint& point, const ViewLevel& level) const {
    Footprint footprint;
    for (uint32_t i = 0; i < 2; ++i) footprint[i] = gather_taps(linear_axis(point, level, i));
    const std::vector<Sum> sums = texels(footprint, point, level);
    return {finish(sums[0]), finish(sums[1]), finish(sums[2]), finish(sums[3])};
}

}  // namespace tepui::cpu
