// The fragment kernel: coverage, interpolation, the shader, the depth and stencil tests, and colour output.
//
// The tests run before the shader unless it could change their outcome. If all it can do is kill fragments, they are
// also tried first without their writes, so that hidden blocks are never shaded.
#include "gallium/drivers/cpu/lower/color_output.h"
#include "gallium/drivers/cpu/lower/depth_stencil.h"
#include "gallium/drivers/cpu/lower/stages.h"

namespace tepui::cpu {
namespace {

using namespace ir;

struct Point {
    Float x, y;

    Point operator+(const Point& other) const { return {x + other.x, y + other.y}; }
};

class FragmentKernel : KernelBuilder {
public:
    FragmentKernel(const Program& program, const FragmentKey& key) : program_(program), key_(key) {}

    Function build() {
        for (uint32_t i = 0; i < samples_; ++i) live_.push_back(coverage(i));
        if (key_.masks_samples) keep_samples(argument<UInt>(offsetof(FragmentArguments, sample_mask)));
        covered_ = live_;

        const DepthStencilKey& tests = key_.depth_stencil;
        const bool decides_outcome =
            usage_.writes_memory || usage_.outputs[target::depth] || usage_.outputs[target::stencil];
        const bool kills = usage_.discards || key_.alpha_to_coverage || usage_.outputs[target::sample_mask];
        const bool early = shader_.early_fragment_tests || (!decides_outcome && !kills);
        const bool predicted = !early && !decides_outcome && !tests.writes_on_failure();
        if (early) apply_tests();
        for (uint32_t i = 0; predicted && i < samples_; ++i) live_[i] = test(i).predict(live_[i]);

        const bool may_skip = tests.tests() && (early || predicted);
        when(may_skip ? any(any_of(live_)) : Bool(builder, true), [&] {
            run_shader();
            apply_shader_masks();
            if (!early) apply_tests();
            for (uint32_t i = 0; i < samples_; ++i) write_colors(i);
        });
        if (key_.counts_samples)
            builder.emit(Op::store_global, {item, builder.constant(offsetof(FragmentItem, passed)), passed_.get()}, 4);
        return std::move(function);
    }

private:
    static Bool any_of(const std::vector<Bool>& masks) {
        Bool result = masks[0];
        for (const Bool mask : masks) result = result | mask;
        return result;
    }

    // The kernel handles samples_ samples; this is the framebuffer's number for one of them.
    Int sample(uint32_t i) { return key_.per_sample ? item_key_ & 3 : Int(builder, static_cast<int32_t>(i)); }

    Bool coverage(uint32_t i) {
        const Int offset = sample(i) * 2 + int32_t{offsetof(FragmentItem, coverage)};
        return {builder, builder.emit(Op::lane_mask, {builder.emit(Op::read, {item, offset}, 2)[0]})[0]};
    }

    void keep_samples(UInt mask) {
        for (uint32_t i = 0; i < samples_; ++i) live_[i] = live_[i] & ((mask >> sample(i).as<UInt>() & 1U) != 0U);
    }

    // From the pixel's centre.
    Point sample_offset(Int number) {
        Point offset{Float(builder, 0.0F), Float(builder, 0.0F)};
        for (int32_t i = 0; key_.multisample && i < key_.samples; ++i) {
            const auto centered = [&](int axis) {
                return static_cast<float>(sample_positions[i][axis]) / subpixels - 0.5F;
            };
            offset = {select(number == i, centered(0), offset.x), select(number == i, centered(1), offset.y)};
        }
        return offset;
    }

    // Points are relative to the primitive's origin.
    Point at_sample(Int number) { return key_.multisample ? center_ + sample_offset(number) : center_; }
    Point shading_point() { return key_.per_sample ? at_sample(sample(0)) : center_; }

    // The centre of a covered pixel, else its first covered sample.
    Point centroid() {
        if (!key_.multisample || key_.per_sample) return shading_point();
        Point point = center_;
        Bool whole(builder, true);
        for (uint32_t i = samples_; i-- > 0;) {
            const Point candidate = at_sample(sample(i));
            point = {select(covered_[i], candidate.x, point.x), select(covered_[i], candidate.y, point.y)};
            whole = whole & covered_[i];
        }
        return {select(whole, center_.x, point.x), select(whole, center_.y, point.y)};
    }

    Float field(size_t offset) const { return read<Float>(primitive_, static_cast<int32_t>(offset)); }

    Float evaluate(size_t plane, const Point& at) const {
        return fma(at.x, field(plane + offsetof(Plane, dx)),
                   fma(at.y, field(plane + offsetof(Plane, dy)), field(plane + offsetof(Plane, value))));
    }

    Float weight(size_t i, const Point& at) const {
        return evaluate(offsetof(cpu::Primitive, weight) + i * sizeof(Plane), at);
    }

    Float clamp_depth(Float depth) const {
        return clamp(depth, argument<Float>(offsetof(FragmentArguments, min_depth)),
                     argument<Float>(offsetof(FragmentArguments, max_depth)));
    }

    Float depth_at(const Point& at) const { return evaluate(offsetof(cpu::Primitive, depth), at); }

    // Written as v0 plus differences, so that a value which all vertices share arrives unchanged.
    Value interpolate(uint64_t slot, const Point& at) {
        const uint16_t offset = program_.varying_offset[slot];
        if (offset == Program::not_supplied) return builder.constant(0);
        Float value = field(offset);
        if (is_flat(shader_, slot)) return value;
        const bool perspective = shader_.inputs[slot].interpolation == Interpolation::smooth;
        for (size_t i = 0; i < 2; ++i) {
            const Float w = perspective ? 1.0F / evaluate(offsetof(cpu::Primitive, inverse_w), at)
                                        : field(sizeof(cpu::Primitive) + 4 * i);
            value = fma(weight(i, at) * w, field(offset + 4 * (i + 1)), value);
        }
        return value;
    }

    Value system_value(SystemValue value) {
        switch (value) {
        case SystemValue::frag_x: return key_.per_sample ? pixel_.x + sample_offset(sample(0)).x : pixel_.x;
        case SystemValue::frag_y: return key_.per_sample ? pixel_.y + sample_offset(sample(0)).y : pixel_.y;
        case SystemValue::frag_z: return depth_at(shading_point());
        case SystemValue::frag_inverse_w: return evaluate(offsetof(cpu::Primitive, inverse_w), shading_point());
        case SystemValue::front_facing: return !back_facing_;
        case SystemValue::point_s: return weight(0, shading_point());
        case SystemValue::point_t: return weight(1, shading_point());
        case SystemValue::helper_invocation: return !any_of(covered_);
        case SystemValue::sample_id: return sample(0);
        case SystemValue::sample_x: return sample_offset(sample(0)).x + 0.5F;
        case SystemValue::sample_y: return sample_offset(sample(0)).y + 0.5F;
        default: break;
        }
        Int mask(builder, 0);
        for (uint32_t i = 0; i < (key_.multisample ? samples_ : 1); ++i)
            mask = select(covered_[i], mask | 1 << sample(i), mask);
        return mask;
    }

    Point point_of(const Instr& instr, std::span<const Value> operands) {
        if (instr.op == Op::interpolate_at_sample) return at_sample(Int(builder, operands[0]));
        if (instr.op == Op::interpolate_at_offset)
            return center_ + Point{Float(builder, operands[0]), Float(builder, operands[1])};
        const bool at_centroid =
            instr.op == Op::interpolate_at_centroid || shader_.inputs[instr.immediate].sampling == Sampling::centroid;
        return at_centroid ? centroid() : shading_point();
    }

    void run_shader() {
        const ResourceLowering bindings = resources(key_.bindings, Stage::fragment);
        const Bool shaded = any_of(live_);
        const Variable<Bool> kept(Bool(builder, true));
        Rewriter shader(shader_.function, builder);
        while (const Instr* instr = shader.next()) {
            switch (instr->op) {
            case Op::load_input:
            case Op::interpolate_at_centroid:
            case Op::interpolate_at_sample:
            case Op::interpolate_at_offset:
                builder.exact = false;
                shader.replace({interpolate(instr->immediate, point_of(*instr, shader.operands()))});
                break;
            case Op::load_system: shader.replace({system_value(static_cast<SystemValue>(instr->immediate))}); break;
            case Op::store_output:
                outputs_[instr->immediate] = UInt(builder, shader.operands()[0]);
                shader.replace();
                break;
            case Op::discard_if:
                kept.set(kept.get() & !Bool(builder, shader.operands()[0]));
                shader.replace();
                break;
            default: bindings.lower(shader, *instr, info(instr->op).is(OpInfo::writes) ? shaded & kept.get() : shaded);
            }
        }
        builder.exact = false;
        for (Bool& live : live_) live = live & kept.get();
    }

    bool has_output(uint32_t index) const { return outputs_[index].builder != nullptr; }

    void apply_shader_masks() {
        if (key_.multisample && has_output(target::sample_mask)) keep_samples(outputs_[target::sample_mask]);
        if (!key_.alpha_to_coverage || !has_output(target::color + 3)) return;
        const Float alpha = outputs_[target::color + 3].as<Float>() * static_cast<float>(key_.samples);
        for (uint32_t i = 0; i < samples_; ++i) live_[i] = live_[i] & (alpha > to_float(sample(i)) + 0.5F);
    }

    BlockAddress block(uint32_t i) { return {tile_, block_offset_ + sample(i) * int32_t{plane_bytes}, key_.samples}; }

    DepthStencilTest test(uint32_t i) {
        const Float depth =
            has_output(target::depth) ? outputs_[target::depth].as<Float>() : depth_at(at_sample(sample(i)));
        const Address face = advance(advance(arguments, offsetof(FragmentArguments, stencil)),
                                     select(back_facing_, Int(builder, int32_t{sizeof(StencilValues)}), 0));
        const UInt reference = has_output(target::stencil) ? outputs_[target::stencil] & 0xffU
                                                           : read<UInt>(face, offsetof(StencilValues, reference));
        return {key_.depth_stencil, block(i), clamp_depth(depth), back_facing_, face, reference};
    }

    // Depth must come out the same from every program, or drawing a surface twice would flicker.
    void apply_tests() {
        builder.exact = true;
        for (uint32_t i = 0; i < samples_; ++i) {
            live_[i] = test(i).apply(live_[i]);
            if (key_.counts_samples) passed_.set(passed_.get() + ballot(live_[i]).apply(Op::bit_count));
        }
        builder.exact = false;
    }

    aux::Channels color(uint32_t first, const FormatInfo& format) {
        const UInt one = format.is_integer() ? UInt(builder, 1U) : Float(builder, 1.0F).as<UInt>();
        aux::Channels channels{UInt(builder, 0U), UInt(builder, 0U), UInt(builder, 0U), one};
        const uint32_t from_shader = key_.alpha_to_one && !format.is_integer() ? 3 : 4;
        for (uint32_t i = 0; i < from_shader; ++i)
            if (has_output(first + i)) channels[i] = outputs_[first + i];
        return channels;
    }

    void write_colors(uint32_t i) {
        const BlockAddress address = block(i);
        for (uint32_t surface = 0; surface < max_color_targets; ++surface) {
            if (key_.formats[surface] == Format::none) continue;
            const FormatInfo& format = format_info(key_.formats[surface]);
            const ColorOutput output{key_.formats[surface], key_.blends[surface],
                                     color(target::color + 4 * surface, format), color(target::second_color, format),
                                     advance(arguments, offsetof(FragmentArguments, blend_constant))};
            const aux::Words words = output_color(output, [&] {
                aux::Words destination;
                for (uint32_t word = 0; word < aux::word_count(format); ++word)
                    destination[word] = address.load(surface, word);
                return destination;
            });
            when(live_[i], [&] {
                for (uint32_t word = 0; word < aux::word_count(format); ++word)
                    address.store(surface, word, words[word]);
            });
        }
    }

    const Program& program_;
    const FragmentKey& key_;
    const Shader& shader_ = program_.shader(Stage::fragment);
    const passes::Usage& usage_ = program_.usage[Stage::fragment];
    const uint32_t samples_ = key_.per_sample ? 1 : key_.samples;

    const Address tile_ = argument<Address>(offsetof(FragmentArguments, tile));
    const Address primitive_ = read<Address>(item, offsetof(FragmentItem, primitive));
    const Int item_key_ = read<Int>(item, offsetof(FragmentItem, key));
    const Int block_offset_ = key_.per_sample ? item_key_ & ~3 : item_key_;
    const Point pixel_{load_block<Float>(advance(tile_, offsetof(TileArguments, x)), item_key_ & 0x3c0),
                       load_block<Float>(advance(tile_, offsetof(TileArguments, y)), item_key_ >> 4 & 0x3c0)};
    const Point center_{pixel_.x - field(offsetof(cpu::Primitive, origin_x)),
                        pixel_.y - field(offsetof(cpu::Primitive, origin_y))};
    const Bool back_facing_ = read<UInt>(primitive_, offsetof(cpu::Primitive, back_facing)) != 0U;
    const Variable<UInt> passed_{UInt(builder, 0U)};

    std::vector<Bool> covered_, live_;  // by sample
    std::array<UInt, target::count> outputs_;
};

}  // namespace

Function lower_fragment_stage(const Program& program, const FragmentKey& key) {
    return FragmentKernel(program, key).build();
}

}  // namespace tepui::cpu
