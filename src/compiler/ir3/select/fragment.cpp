#include <bit>

#include "compiler/ir3/select/prepare.h"
#include "compiler/ir3/select/selector.h"
#include "compiler/ir3/select/stages.h"
#include "util/arithmetic.h"
#include "util/log.h"

namespace tepui::ir3 {
namespace {

using I = ir::Op;
using ir::Sampling;
using ir::SystemValue;
using isa::Condition;
using T = isa::Type;
namespace slot = ir::slot;

class FragmentSelector : public Selector {
public:
    FragmentSelector(const ir::Function& function, const ir::Shader& shader, const FragmentKey& key,
                     const Options& options)
        : Selector(function, ir::Stage::fragment, fragment_constants, options), shader_(shader), key_(key) {
        info_.discards = usage_.discards;
        info_.writes_memory = usage_.writes_memory;
        info_.per_sample = key.multisample && (key.per_sample || passes::runs_per_sample(shader, usage_));
        assign_locations();
    }

private:
    // What changes from a pixel to the next, for one kind of interpolation: i and j, and for perspective their divisor.
    struct Plane {
        Operand centre, ddx, ddy;
    };

    bool is_flat(uint64_t input) const {
        return input == slot::layer || input == slot::primitive_id ||
               shader_.inputs[input].interpolation == ir::Interpolation::flat;
    }
    bool is_linear(uint64_t input) const {
        return shader_.inputs[input].interpolation == ir::Interpolation::noperspective;
    }

    // The position needs four of them too.
    void assign_locations() {
        const bool reads_point = usage_.reads(SystemValue::point_s) || usage_.reads(SystemValue::point_t);
        const size_t room = max_locations - 4 - (reads_point ? 2 : 0);
        if (usage_.inputs.count() > room)
            log("a fragment shader has {} inputs; all but {} will read as zero", usage_.inputs.count(), room);
        locations_.fill(no_location);
        for (uint32_t input = 0; input < slot::count && info_.locations < room; ++input) {
            if (!usage_.inputs[input]) continue;
            const uint8_t location = locations_[input] = info_.locations++;
            info_.varyings.slots[input / 8] |= 1U << input % 8;
            if (is_flat(input)) info_.flat[location / 32] |= 1U << location % 32;
            if (input == slot::primitive_id) info_.primitive_id = location;
        }
        info_.varyings.point_coordinate = reads_point;
        if (reads_point) info_.point_coordinate = std::exchange(info_.locations, info_.locations + 2);
    }

    // A wave must not be killed while it still has varyings to read, so a shader that discards reads them first. And
    // derivatives are taken where all lanes run.
    void begin() override {
        if (options_.optimize) select_prefetches();
        for (const ir::Instr& instr : function_.instrs) {
            if (instr.op == I::interpolate_at_offset || instr.op == I::interpolate_at_sample) {
                if (!is_flat(instr.immediate)) find_planes(is_linear(instr.immediate));
            } else if (usage_.discards && (instr.op == I::load_input || instr.op == I::interpolate_at_centroid)) {
                values_[instr.first_result] = read_input(instr);
            }
        }
    }

    Sampling sampling_of(uint64_t input) const {
        return info_.per_sample ? Sampling::sample : shader_.inputs[input].sampling;
    }

    Barycentric kind_of(bool linear, Sampling sampling) const {
        return static_cast<Barycentric>((key_.multisample ? 2 * static_cast<unsigned>(sampling) : 0) + linear);
    }

    Value barycentrics(Barycentric kind) { return hardware_input(info_.barycentrics[kind], words(2)); }

    // The location of the coordinates, if the hardware can take the sample before the wave starts.
    std::optional<uint8_t> prefetch_location(const ir::Instr& sample) const {
        const auto access = ir::TextureAccess::unpack(sample.immediate);
        if (access.dimension != ir::Dimension::d2 || access.kind != ir::ScalarKind::floating ||
            sample.operand_count != 2)
            return std::nullopt;
        std::array<uint8_t, 2> at{};
        for (size_t axis = 0; axis < at.size(); ++axis) {
            const ir::Instr& load = function_.definition(sources(sample)[axis]);
            if (load.op != I::load_input || is_flat(load.immediate) ||
                kind_of(is_linear(load.immediate), sampling_of(load.immediate)) != Barycentric::perspective)
                return std::nullopt;
            at[axis] = locations_[load.immediate];
        }
        return at[1] == at[0] + 1 ? std::optional(at[0]) : std::nullopt;
    }

    // Their registers are taken from the start, so only those before any control flow qualify.
    void select_prefetches() {
        constexpr size_t most = 4;
        Reg next = words(2).bytes;  // the state register reaches only the lowest
        for (const ir::Instr& instr : function_.instrs) {
            if (instr.op == I::if_ || instr.op == I::loop || info_.prefetches.size() == most) break;
            const std::optional<uint8_t> location = instr.op == I::sample ? prefetch_location(instr) : std::nullopt;
            if (!location) continue;
            hardware_input(info_.barycentrics[Barycentric::perspective], words(2), 0);
            Prefetch& prefetch =
                info_.prefetches.emplace_back(Prefetch{*location, ir::TextureAccess::unpack(instr.immediate).entry,
                                                       no_register, used_results(instr), is_read_as_half(instr)});
            const Type type = (prefetch.half ? halves : words)(std::bit_width(prefetch.mask));
            const Setter texel = emit(Op::prefetched, type, {hardware_input(prefetch.reg, type, next)});
            next += align_up<unsigned>(type.bytes, 4);
            texel.instr->defs[0].tied = 0;
            define(instr, split(texel.result()));
        }
    }

    // Under perspective it is i/w, j/w and 1/w that change evenly across the screen.
    void find_planes(bool linear) {
        std::vector<Plane>& planes = planes_[linear];
        if (!planes.empty()) return;
        std::vector<Operand> terms;
        for (const Def& part : split(barycentrics(kind_of(linear, Sampling::center)))) terms.emplace_back(part.value());
        if (!linear) {
            const Operand scale = alu(Op::rcp, {hardware_input(info_.center_rhw, full)});
            for (Operand& term : terms) term = alu(Op::mul_f, {term, scale});
            terms.push_back(scale);
        }
        for (const Operand& term : terms)
            planes.push_back({term, derivative(Op::dsx, term), derivative(Op::dsy, term)});
    }

    Operand barycentrics_at(bool linear, const Operand& x, const Operand& y) {
        std::vector<Operand> terms;
        for (const auto& [centre, ddx, ddy] : planes_[linear])
            terms.push_back(
                alu(Op::add_f, {alu(Op::add_f, {centre, alu(Op::mul_f, {ddx, x})}), alu(Op::mul_f, {ddy, y})}));
        if (linear) return collect(terms);
        const Operand scale = alu(Op::rcp, {terms[2]});
        return collect({alu(Op::mul_f, {terms[0], scale}), alu(Op::mul_f, {terms[1], scale})});
    }

    // From the centre of the pixel.
    std::array<Operand, 2> sample_offset(const Operand& sample) {
        if (!key_.multisample) return {real(0), real(0)};
        const std::span<const Def> offset =
            split(emit(Op::rgetpos, words(2), {sample}).with(field::type, T::f32).with(field::write_mask, 3).result());
        return {offset[0].value(), offset[1].value()};
    }

    Operand sample_id() {
        return info_.per_sample ? convert(T::u16, T::u32, hardware_input(info_.sample_id, half)) : constant(0);
    }

    // The hardware gives all the samples of the pixel.
    Operand coverage() {
        const Value mask = hardware_input(info_.sample_mask_in, full);
        if (!info_.per_sample) return mask;
        return alu(Op::and_b, {mask, alu(Op::shl_b, {constant(1), sample_id()})});
    }

    Operand read_input(const ir::Instr& instr) override {
        if (instr.op == I::load_system) return read_system_value(static_cast<SystemValue>(instr.immediate));
        if (locations_[instr.immediate] == no_location) return constant(0);
        const Operand location = constant(locations_[instr.immediate]);
        if (is_flat(instr.immediate)) return emit(Op::flat_b, full, {location, location});
        const bool linear = is_linear(instr.immediate);
        Operand ij;
        if (instr.op == I::interpolate_at_offset) {
            ij = barycentrics_at(linear, float_at(sources(instr)[0]), float_at(sources(instr)[1]));
        } else if (instr.op == I::interpolate_at_sample) {
            const auto [x, y] = sample_offset(word(sources(instr)[0]));
            ij = barycentrics_at(linear, x, y);
        } else {
            ij = barycentrics(
                kind_of(linear, instr.op == I::load_input ? sampling_of(instr.immediate) : Sampling::centroid));
        }
        return emit(Op::bary_f, full, {location, ij});
    }

    Operand read_system_value(SystemValue value) {
        switch (value) {
        case SystemValue::frag_x:
        case SystemValue::frag_y: {
            const Operand sixteenths = input_word(info_.frag_xy, 2, value == SystemValue::frag_y);
            return alu(Op::mul_f, {convert(T::u32, T::f32, sixteenths), real(0x1p-4F)});
        }
        case SystemValue::frag_z:
        case SystemValue::frag_inverse_w: return input_word(info_.frag_zw, 2, value != SystemValue::frag_z);
        case SystemValue::front_facing:
            return compare(Op::cmps_s, Condition::eq, full, hardware_input(info_.face, half), Operand::constant(0, 2));
        case SystemValue::point_s:
        case SystemValue::point_t:
            return emit(Op::bary_f, full,
                        {constant(info_.point_coordinate + (value == SystemValue::point_t)),
                         barycentrics(Barycentric::perspective)});
        case SystemValue::helper_invocation: return compare(Op::cmps_s, Condition::eq, full, coverage(), constant(0));
        case SystemValue::sample_id: return sample_id();
        case SystemValue::sample_mask_in: return coverage();
        default: return alu(Op::add_f, {sample_offset(sample_id())[value == SystemValue::sample_y], real(0.5F)});
        }
    }

    void finish() override {
        const auto output = [&](uint32_t first, size_t count) {
            const std::span<const Operand> parts = std::span(outputs_).subspan(first, count);
            return std::ranges::all_of(parts, &Operand::is_undefined) ? no_register : add_output(parts);
        };
        for (uint32_t i = 0; i < ir::max_color_targets; ++i)
            info_.colors[i] = output(i == 1 && key_.dual_source ? ir::target::second_color : 4 * i, 4);
        info_.depth = output(ir::target::depth, 1);
        info_.stencil = output(ir::target::stencil, 1);
        info_.sample_mask = output(ir::target::sample_mask, 1);
        add_end(Op::end);
    }

    const ir::Shader& shader_;
    const FragmentKey& key_;
    FragmentInfo& info_ = binary_.fragment;
    std::array<uint8_t, slot::count> locations_{};
    std::array<std::vector<Plane>, 2> planes_;  // by whether linear
};

}  // namespace

Compilation select_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options) {
    namespace target = ir::target;
    Slots wanted;
    for (uint32_t i = 0; i < target::second_color; ++i) wanted[i] = (key.color_targets >> i / 4 & 1) != 0;
    for (uint32_t i = 0; i < 4; ++i) wanted[target::second_color + i] = key.dual_source;
    wanted.set(target::depth).set(target::stencil).set(target::sample_mask, key.multisample);
    const ir::Function function = prepare(fragment, wanted);
    return FragmentSelector(function, fragment, key, options).run();
}

}  // namespace tepui::ir3
