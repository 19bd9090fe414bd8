// Chooses the levels and the filter. Every lane has its own level of detail, and a branch that a whole block takes only
// ever skips work that would have no weight: a lane's result does not depend on the others.
#include "gallium/drivers/cpu/lower/sample.h"

#include "gallium/drivers/cpu/lower/branch.h"
#include "gallium/drivers/cpu/lower/filter.h"

namespace tepui::cpu {
namespace {

using namespace ir;
using pipe::Filter;
using pipe::MipFilter;

// The bit of a lane's index that tells it from its neighbour along an axis.
constexpr uint32_t neighbour_bit(uint32_t axis) { return axis == 0 ? 1 : 4; }

// The derivative, but for its sign.
Float difference(Float value, uint32_t axis) {
    Builder& builder = *value.builder;
    return Float(builder, builder.emit(Op::swap_lanes, {value}, neighbour_bit(axis))[0]) - value;
}

// Of a positive number; within 0.008, and exact at powers of two.
Float rough_log2(Float value) {
    const auto bits = value.as<Int>();
    const Float mantissa = ((bits & 0x7fffff) | 0x3f800000).as<Float>() - 1.0F;
    return fma(mantissa, fma(mantissa, -0.34375F, 1.34375F), to_float((bits >> 23) - 127));
}

class Sampling {
public:
    Sampling(const View& view, Stage stage, Op op, const TextureOperands& operands);

    aux::Channels sample() const;
    aux::Channels gather() const;
    aux::Channels query_lod() const;

private:
    // How the coordinates change along x and y, and the squares of those distances in texels.
    struct Gradients {
        std::array<Vector, 2> change;
        std::array<Float, 2> square;
    };

    Float real(Value value) const { return {view_.builder(), value}; }
    Float setting(size_t field) const { return view_.field<Float>(field); }
    bool has_gradients() const {
        return op_ == Op::sample_gradient || (op_ != Op::sample_level && stage_ == Stage::fragment);
    }
    Gradients gradients() const;
    Float biased(Float lod, float scale = 1) const;
    Float clamped(Float lod) const;
    Float within_levels(Float lod) const;
    Int nearest_level(Float lod) const { return truncate_to_int((within_levels(lod) - 0.5F).apply(Op::fceil)); }
    aux::Channels sample_at(SamplePoint point, Float lod) const;
    aux::Channels sample_anisotropic() const;

    const View& view_;
    const TextureKey& key_;
    Stage stage_;
    Op op_;
    const TextureOperands& operands_;
    TexelFilter filter_;
    SamplePoint point_;
    std::optional<CubePoint> cube_;
};

Sampling::Sampling(const View& view, Stage stage, Op op, const TextureOperands& operands)
    : view_(view), key_(view.key), stage_(stage), op_(op), operands_(operands), filter_(view, stage) {
    for (uint32_t i = 0; i < view.access.axes(); ++i) {
        point_.coordinates[i] = real(operands.coordinates[i]);
        if (operands.offset[i] != Value::none) point_.offset[i] = Int(view.builder(), operands.offset[i]);
    }
    if (view.access.dimension == Dimension::cube) {
        cube_.emplace(point_.coordinates);
        point_.coordinates = cube_->coordinates;
        point_.layer = cube_->face;
    } else if (operands.layer != Value::none) {
        const Float last = to_float(view.top_level().size[2] - 1);
        point_.layer = truncate_to_int(clamp(real(operands.layer) + 0.5F, 0.0F, last));
    }
    if (operands.reference != Value::none) {
        const Float reference = real(operands.reference);
        point_.reference = view.format.depth.kind == ChannelKind::unorm ? saturate(reference) : reference;
    }
}

Sampling::Gradients Sampling::gradients() const {
    Gradients result;
    const ViewLevel top = view_.top_level();
    for (uint32_t axis = 0; axis < 2; ++axis) {
        Vector& change = result.change[axis];
        for (uint32_t i = 0; i < view_.access.axes(); ++i) {
            change[i] = op_ == Op::sample_gradient ? real((axis == 0 ? operands_.ddx : operands_.ddy)[i])
                                                   : difference(real(operands_.coordinates[i]), axis);
        }
        if (cube_) change = cube_->derivative(change);
        for (uint32_t i = 0; i < filter_.axes(); ++i) {
            const Float texels = key_.normalized ? change[i] * to_float(top.size[i]) : change[i];
            result.square[axis] = i == 0 ? texels * texels : fma(texels, texels, result.square[axis]);
        }
    }
    return result;
}

Float Sampling::biased(Float lod, float scale) const {
    const Float sum = fma(lod, scale, setting(offsetof(ViewDescriptor, lod_bias)));
    return op_ == Op::sample_bias ? sum + real(operands_.level) : sum;
}

Float Sampling::clamped(Float lod) const {
    return clamp(lod, setting(offsetof(ViewDescriptor, min_lod)), setting(offsetof(ViewDescriptor, max_lod)));
}

// Also clamped.
Float Sampling::within_levels(Float lod) const {
    const auto bound = [&](size_t field) { return clamp(setting(field), 0.0F, to_float(view_.last_level())); };
    return clamp(lod, bound(offsetof(ViewDescriptor, min_lod)), bound(offsetof(ViewDescriptor, max_lod)));
}

aux::Channels Sampling::sample_at(SamplePoint point, Float lod) const {
    const bool linear = key_.min_filter == Filter::linear || key_.mag_filter == Filter::linear;
    if (key_.min_filter != key_.mag_filter)
        point.nearest = key_.min_filter == Filter::nearest ? clamped(lod) > 0.0F : clamped(lod) <= 0.0F;
    const auto filter = [&](const ViewLevel& level) {
        return linear ? filter_.linear(point, level) : filter_.nearest(point, level);
    };
    if (key_.mip_filter == MipFilter::none) return filter_.finish(filter(view_.top_level()));
    if (key_.mip_filter == MipFilter::nearest) return filter_.finish(filter(view_.level(nearest_level(lod))));

    const auto position = round_to_int(within_levels(lod) * (weight_mask + 1.0F)).as<UInt>();
    TexelFilter::Sum sum = filter(view_.level(position.as<Int>() >> weight_bits));
    change_if(any((position & weight_mask) != 0U), sum, [&] {
        sum = filter_.mix(sum, filter(view_.level((position + weight_mask).as<Int>() >> weight_bits)), position);
    });
    return filter_.finish(sum);
}

// The mean of samples along the footprint's longer side, as EXT_texture_filter_anisotropic describes.
aux::Channels Sampling::sample_anisotropic() const {
    Builder& builder = view_.builder();
    const Gradients both = gradients();
    const Float longer = max(both.square[0], both.square[1]), shorter = min(both.square[0], both.square[1]);
    // Steps shorter than a texel would only blur, and a side that is longer by rounding errors needs no second sample.
    const Float ratio = (sqrt(longer / max(shorter, 1.0F)) - 0.03125F).apply(Op::fceil);
    const Float count = clamp(ratio, 1.0F, setting(offsetof(ViewDescriptor, max_anisotropy)));
    const Float share = 1.0F / count;
    const Float lod = biased(rough_log2(longer * share * share), 0.5F);

    const Variable<Float> taken(Float(builder, 0.0F));
    const std::array sums{Variable(taken.get()), Variable(taken.get()), Variable(taken.get()), Variable(taken.get())};
    builder.begin_loop();
    SamplePoint point = point_;
    for (uint32_t i = 0; i < 2; ++i) {
        const Float side = select(both.square[0] > both.square[1], both.change[0][i], both.change[1][i]);
        point.coordinates[i] = fma(side, fma(taken.get() + 0.5F, share, -0.5F), point.coordinates[i]);
    }
    aux::Channels color = sample_at(point, lod);
    for (size_t i = 0; i < 4; ++i) sums[i].set(sums[i].get() + color[i].as<Float>());
    taken.set(taken.get() + 1.0F);
    builder.break_if(!(taken.get() < count));
    builder.end_loop();
    for (size_t i = 0; i < 4; ++i) color[i] = (sums[i].get() / count).as<UInt>();
    return color;
}

aux::Channels Sampling::sample() const {
    if (key_.anisotropic && has_gradients()) return view_.swizzle(sample_anisotropic());
    Float lod = op_ == Op::sample_level ? real(operands_.level) : Float(view_.builder(), 0.0F);
    if (key_.mip_filter != MipFilter::none || key_.min_filter != key_.mag_filter) {
        if (has_gradients()) {
            const auto square = gradients().square;
            lod = rough_log2(max(square[0], square[1]));
        }
        lod = biased(lod, has_gradients() ? 0.5F : 1);
    }
    return view_.swizzle(sample_at(point_, lod));
}

aux::Channels Sampling::gather() const {
    const auto texels = filter_.gather(point_, view_.top_level());
    const auto pick = [&](size_t i) {
        return view_.access.shadow ? texels[i][0] : view_.swizzle(texels[i])[view_.access.component];
    };
    return {pick(2), pick(3), pick(1), pick(0)};
}

aux::Channels Sampling::query_lod() const {
    if (!has_gradients()) return view_.zeros();
    const auto square = gradients().square;
    const Float lod = biased(max(square[0], square[1]).apply(Op::flog2), 0.5F);
    Float level(view_.builder(), 0.0F);
    if (key_.mip_filter == MipFilter::nearest) level = to_float(nearest_level(lod));
    if (key_.mip_filter == MipFilter::linear) level = within_levels(lod);
    return {level.as<UInt>(), lod.as<UInt>()};
}

}  // namespace

Float derivative(Stage stage, Float value, uint32_t axis) {
    Builder& builder = *value.builder;
    if (stage != Stage::fragment) return {builder, 0.0F};
    const UInt lane(builder, builder.emit(Op::lane_index)[0]);
    const UInt sign = (lane & neighbour_bit(axis)) * (0x80000000U / neighbour_bit(axis));
    return (difference(value, axis).as<UInt>() ^ sign).as<Float>();
}

aux::Channels sample_texture(const View& view, Stage stage, Op op, const TextureOperands& operands) {
    if (!view.is_bound()) return op == Op::gather || op == Op::query_lod ? view.zeros() : view.swizzle(view.zeros());
    const Sampling sampling(view, stage, op, operands);
    return op == Op::gather ? sampling.gather() : op == Op::query_lod ? sampling.query_lod() : sampling.sample();
}

}  // namespace tepui::cpu
