// Interpolation, whole-quad mode, discards and the exports of a fragment shader.
//
// Derivatives need every lane of a quad. So the wave starts with the helpers switched on, and drops them outside
// control flow, after the last instruction that needs them. Until then a discard only takes lanes out of special::live,
// and writes to memory are confined to that. A shader that cannot tell helpers from the rest keeps them to its end: the
// hardware drops what they export.
#include <bit>

#include "compiler/aco/select/prepare.h"
#include "compiler/aco/select/stages.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;
using ir::SystemValue;

constexpr unsigned primitive_mask_sgpr = user_data::common_count;

// The bits of SPI_PS_INPUT_ENA. Those that are set get VGPRs in this order.
enum Input : unsigned {
    perspective = 0,  // plus at_sample, at_center or at_centroid
    linear = 4,       // likewise
    position = 8,     // x, y, z and w
    front_face = 12,
    ancillary,
    coverage,
};
constexpr unsigned at_sample = 0, at_center = 1, at_centroid = 2;
constexpr uint32_t perspective_inputs = 0x07, barycentric_inputs = 0x77;

constexpr uint32_t bit(unsigned input) { return 1U << input; }

struct Barycentrics {
    Operand i, j;
};

struct Export {
    unsigned target = 0, enabled = 0;
    bool compressed = false;
    std::array<Operand, 4> words{};
};

class FragmentIo final : public StageIo {
public:
    FragmentIo(Selector& selector, const ir::Shader& shader, const FragmentKey& key)
        : s_(selector), b_(selector.b), shader_(shader), key_(key), info_(selector.out.binary.fragment) {}

    void run() {
        const ir::Function function = prepare(shader_, exported_targets());
        survey(function);
        if (interpolates_) b_.write(special::m0, s_mov_b32, {s_.input(s1, primitive_mask_sgpr)});
        if (s_.out.has_live_mask) b_.write(special::live, s_mov_b64, {exec_mask()});
        if (quads_until_ != 0) b_.write(special::exec, s_wqm_b64, {exec_mask()});
        b_.add(logical_start, {});
        s_.has_helpers = s_.out.has_live_mask && quads_until_ != 0;
        s_.run(ir::Stage::fragment, function, *this, s_.input(s2, user_data::table),
               s_.input(s4, user_data::constants));
        export_all();
        s_.finish();
        s_.out.input_vgprs = vgpr_of(coverage + 1);
    }

private:
    Slots exported_targets() const {
        Slots slots;
        for (uint32_t i = 0; i < 4 * ir::max_color_targets; ++i) slots[i] = key_.colors[i / 4] != ExportFormat::zero;
        for (uint32_t i = 0; i < 4; ++i) slots[ir::target::second_color + i] = key_.dual_source;
        slots[ir::target::depth] = slots[ir::target::stencil] = true;
        slots[ir::target::sample_mask] = key_.multisample;
        return slots;
    }

    // ---- Inputs. Their registers depend on all that are enabled, so those are found first.

    bool is_flat(uint64_t slot) const {
        return slot == ir::slot::primitive_id || slot == ir::slot::layer ||
               shader_.inputs[slot].interpolation == ir::Interpolation::flat;
    }

    unsigned barycentrics_of(const ir::Instr& load) const {
        const ir::Varying& varying = shader_.inputs[load.immediate];
        unsigned place = at_center;
        if (load.op == I::load_input && (varying.sampling == ir::Sampling::sample || info_.per_sample)) {
            place = at_sample;
        } else if (load.op == I::load_input ? varying.sampling == ir::Sampling::centroid
                                            : load.op == I::interpolate_at_centroid) {
            place = at_centroid;
        }
        return (varying.interpolation == ir::Interpolation::noperspective ? linear : perspective) +
               (key_.multisample ? place : at_center);
    }

    uint32_t inputs_of(SystemValue value) const {
        const uint32_t if_per_sample = info_.per_sample ? ~0U : 0;
        switch (value) {
        case SystemValue::frag_x: return bit(position);
        case SystemValue::frag_y: return bit(position + 1);
        case SystemValue::frag_z: return bit(position + 2);
        case SystemValue::frag_inverse_w: return bit(position + 3);
        case SystemValue::front_facing: return bit(front_face);
        case SystemValue::point_s:
        case SystemValue::point_t: return bit(perspective + at_center);
        case SystemValue::sample_id: return bit(ancillary) & if_per_sample;
        case SystemValue::sample_x: return bit(position) & if_per_sample;
        case SystemValue::sample_y: return bit(position + 1) & if_per_sample;
        case SystemValue::sample_mask_in:
            return key_.multisample ? bit(coverage) | (bit(ancillary) & if_per_sample) : 0;
        default: return 0;
        }
    }

    void survey(const ir::Function& function) {
        const passes::Usage usage = passes::gather_usage(function);
        info_.discards = usage.discards;
        info_.writes_memory = usage.writes_memory;
        info_.per_sample = key_.multisample && (key_.per_sample || passes::runs_per_sample(shader_, usage));
        interpolates_ = usage.inputs.any() || usage.reads(SystemValue::point_s) || usage.reads(SystemValue::point_t);

        uint32_t& enabled = info_.input_enable;
        uint32_t depth = 0;
        for (uint32_t at = 0; at < function.instrs.size(); ++at) {
            const ir::Instr& instr = function.instrs[at];
            const bool at_offset = instr.op == I::interpolate_at_sample || instr.op == I::interpolate_at_offset;
            if (at_offset || ir::info(instr.op).is(ir::OpInfo::quad)) quads_until_ = at + 1;
            if (instr.op == I::load_system) enabled |= inputs_of(static_cast<SystemValue>(instr.immediate));
            if (instr.op >= I::load_input && instr.op <= I::interpolate_at_offset && !is_flat(instr.immediate))
                enabled |= bit(barycentrics_of(instr));
            depth += (instr.op == I::if_ || instr.op == I::loop) - (instr.op == I::end_if || instr.op == I::end_loop);
            if (instr.op == I::discard_if && depth != 0) discards_until_ = at + 1;
        }
        enabled |= (enabled & (bit(perspective + at_centroid) | bit(linear + at_centroid))) >> 1;
        // The hardware hangs without any barycentrics, and w comes with the perspective ones.
        if ((enabled & ((enabled & bit(position + 3)) != 0 ? perspective_inputs : barycentric_inputs)) == 0)
            enabled |= bit(perspective + at_center);
        const bool tells_helpers = usage.discards || usage.writes_memory || usage.reads(SystemValue::helper_invocation);
        s_.out.has_live_mask = (quads_until_ != 0 && tells_helpers) || discards_until_ != 0;
    }

    uint8_t vgpr_of(unsigned input) const {
        const uint32_t before = info_.input_enable & (bit(input) - 1);
        return static_cast<uint8_t>(std::popcount(before) + std::popcount(before & barycentric_inputs));
    }

    Value input(unsigned which, unsigned word = 0) { return s_.input(v1, vgpr_of(which) + word); }

    // The hardware leaves the centroid out where all quads are wholly covered, and says so in the top bit.
    Barycentrics barycentrics(unsigned which) {
        if (which % linear != at_centroid) return {input(which), input(which, 1)};
        std::array<Scoped, 2>& known = centroids_[which / linear];
        if (!s_.flow.is_open(known[0].scope)) {
            const Operand covered = b_.to_mask(b_.alu(I::ilt, {s_.input(s1, primitive_mask_sgpr), constant(0)}));
            for (unsigned word = 0; word < 2; ++word)
                known[word] = {b_(v_cndmask_b32, {input(which, word), input(which - 1, word), covered}),
                               s_.flow.scope()};
        }
        return {known[0].operand, known[1].operand};
    }

    Barycentrics moved(const Barycentrics& from, const Operand& x, const Operand& y) {
        const auto move = [&](const Operand& weight) {
            const Value across = b_(v_mad_f32, {b_.derivative(weight, false), x, weight});
            return b_(v_mad_f32, {b_.derivative(weight, true), y, across});
        };
        return {move(from.i), move(from.j)};
    }

    Barycentrics moved_to_sample(const Barycentrics& from, const Operand& sample) {
        const std::span<const Def> positions = b_.split(s_.scalars.descriptor(Resource::sample_positions, 0).value());
        std::array<Operand, 2> chosen{positions[0].value(), positions[1].value()};
        for (uint32_t i = 1; i < positions.size() / 2; ++i) {
            for (uint32_t axis = 0; axis < 2; ++axis)
                chosen[axis] = b_.alu(
                    I::select, {b_.alu(I::ieq, {sample, constant(i)}), positions[2 * i + axis].value(), chosen[axis]});
        }
        return moved(from, b_(v_add_f32, {real(-0.5F), chosen[0]}), b_(v_add_f32, {real(-0.5F), chosen[1]}));
    }

    Value interpolate(const FragmentInput& wanted, uint32_t channel, const Barycentrics& at = {}) {
        auto known = std::ranges::find_if(info_.inputs, [&](const FragmentInput& other) {
            return other.group == wanted.group && other.flat == wanted.flat &&
                   other.point_coordinate == wanted.point_coordinate;
        });
        if (known == info_.inputs.end()) known = info_.inputs.insert(known, wanted);
        const auto step = [&](Op op, Operands operands) {
            Instr& instr = b_.emit(op, operands);
            instr.set(field::attribute, static_cast<uint32_t>(known - info_.inputs.begin()));
            instr.set(field::channel, channel);
            if (op == v_interp_p2_f32) instr.defs[0].tied = 1;
            if (op == v_interp_mov_f32) instr.set(field::offset, static_cast<uint32_t>(amd::Parameter::p0));
            return instr.defs[0].value();
        };
        const Operand m0 = Operand::physical(s1, special::m0);
        return wanted.flat ? step(v_interp_mov_f32, {m0})
                           : step(v_interp_p2_f32, {at.j, step(v_interp_p1_f32, {at.i, m0}), m0});
    }

    Value load_varying(const ir::Instr& instr) {
        const auto group = static_cast<uint8_t>(instr.immediate / 4),
                   channel = static_cast<uint8_t>(instr.immediate % 4);
        info_.slots_read[group] |= 1 << channel;
        if (is_flat(instr.immediate)) return interpolate({.group = group, .flat = true}, channel);
        Barycentrics at = barycentrics(barycentrics_of(instr));
        if (instr.op == I::interpolate_at_offset) at = moved(at, s_.operand(instr, 0), s_.operand(instr, 1));
        if (instr.op == I::interpolate_at_sample && key_.multisample) at = moved_to_sample(at, s_.operand(instr, 0));
        return interpolate({.group = group}, channel, at);
    }

    Operand load_system(SystemValue value) {
        const auto after = [&](SystemValue first) {
            return static_cast<unsigned>(value) - static_cast<unsigned>(first);
        };
        switch (value) {
        case SystemValue::frag_x:
        case SystemValue::frag_y:
        case SystemValue::frag_z: return input(position + after(SystemValue::frag_x));
        case SystemValue::frag_inverse_w: return b_(v_rcp_f32, {input(position + 3)});
        case SystemValue::front_facing: return b_(v_cmp_lt_f32, {constant(0), input(front_face)});
        case SystemValue::point_s:
        case SystemValue::point_t:
            return interpolate({.point_coordinate = true}, after(SystemValue::point_s),
                               barycentrics(perspective + at_center));
        case SystemValue::helper_invocation: return s_.out.has_live_mask ? b_(s_not_b64, {live_mask()}) : constant(0);
        case SystemValue::sample_id: return info_.per_sample ? b_.bits(input(ancillary), 8, 4) : constant(0);
        case SystemValue::sample_x:
        case SystemValue::sample_y:
            return info_.per_sample ? b_(v_fract_f32, {input(position + after(SystemValue::sample_x))}) : real(0.5F);
        case SystemValue::sample_mask_in:
            if (!info_.per_sample) return key_.multisample ? input(coverage) : constant(1);
            return b_.alu(I::iand,
                          {input(coverage), b_.alu(I::ishl, {constant(1), load_system(SystemValue::sample_id)})});
        default: return constant(0);
        }
    }

    // ---- Lanes.

    void reach(uint32_t time) override {
        const bool needs_helpers = s_.out.has_live_mask && (time < quads_until_ || time < discards_until_);
        if (s_.has_helpers && !needs_helpers) b_.write(special::exec, s_mov_b64, {live_mask()});
        s_.has_helpers = needs_helpers;
    }

    void discard(const Operand& mask) {
        const Instr& update =
            s_.has_helpers ? b_.write(special::live, s_andn2_b64,
                                      {live_mask(), s_.flow.at_top() ? mask : b_(s_and_b64, {mask, exec_mask()})})
                           : b_.write(special::exec, s_andn2_b64, {exec_mask(), mask});
        b_.add(p_exit_unless, {}, {{update.defs[1].value(), special::scc}}).writes = memory::global;
    }

    void select(const ir::Instr& instr) override {
        switch (instr.op) {
        case I::store_output: outputs_[instr.immediate] = s_.operand(instr, 0); return;
        case I::discard_if: return discard(s_.mask(s_.function().operands(instr)[0]));
        case I::load_system: return s_.define(instr.result(), load_system(static_cast<SystemValue>(instr.immediate)));
        default: return s_.define(instr.result(), load_varying(instr));
        }
    }

    // ---- Exports.

    void export_depth() {
        const std::array<Operand, 4> words{outputs_[ir::target::depth], outputs_[ir::target::stencil],
                                           outputs_[ir::target::sample_mask]};
        info_.writes_depth = !words[0].is_undefined();
        info_.writes_stencil = !words[1].is_undefined();
        info_.writes_sample_mask = !words[2].is_undefined();
        const unsigned enabled = info_.writes_depth | info_.writes_stencil << 1 | info_.writes_sample_mask << 2;
        if (enabled == 0) return;
        info_.depth_format = enabled >= 4   ? ExportFormat::abgr32
                             : enabled >= 2 ? ExportFormat::gr32
                                            : ExportFormat::r32;
        exports_.push_back({amd::export_target::mrtz, enabled, false, words});
    }

    // The packing instructions saturate to 16 bits, and the colour buffer would drop the high bits of that.
    void clamp_integers(std::array<Operand, 4>& color, uint32_t target, bool is_signed) {
        const bool narrow = (key_.int8_targets >> target & 1) != 0;
        if (!narrow && (key_.int10_targets >> target & 1) == 0) return;
        for (size_t i = 0; i < 4; ++i) {
            const uint32_t most = (1U << ((narrow ? 8 : i < 3 ? 10 : 2) - is_signed)) - 1;
            color[i] = is_signed ? b_(v_med3_i32, {constant(~most), color[i], constant(most)})
                                 : b_(v_min_u32, {constant(most), color[i]});
        }
    }

    void export_color(uint32_t target, uint32_t first_slot, uint32_t key_target, unsigned number) {
        using enum ExportFormat;
        const ExportFormat format = key_.colors[key_target];
        std::array<Operand, 4> color;
        for (size_t i = 0; i < 4; ++i)
            color[i] = outputs_[first_slot + i].is_undefined() ? constant(0) : outputs_[first_slot + i];
        if (format == uint16 || format == sint16) {
            clamp_integers(color, key_target, format == sint16);
        } else if (key_.alpha_to_one) {
            color[3] = real(1);
        }
        Export item{amd::export_target::mrt0 + number, format == r32    ? 1U
                                                       : format == gr32 ? 3U
                                                       : format == ar32 ? 9U
                                                                        : 15U};
        item.compressed = format >= fp16 && format <= sint16;
        if (item.compressed) {
            constexpr Op packs[] = {v_cvt_pkrtz_f16_f32, v_cvt_pknorm_u16_f32, v_cvt_pknorm_i16_f32, v_cvt_pk_u16_u32,
                                    v_cvt_pk_i16_i32};
            const Op pack = packs[static_cast<size_t>(format) - static_cast<size_t>(fp16)];
            item.words = {b_(pack, {color[0], color[1]}), b_(pack, {color[2], color[3]})};
        }
        for (size_t i = 0; !item.compressed && i < 4; ++i)
            item.words[i] = (item.enabled >> i & 1) != 0 ? color[i] : Operand();
        info_.color_formats |= static_cast<uint32_t>(format) << 4 * number;
        info_.color_mask |= item.enabled << 4 * target;
        exports_.push_back(item);
    }

    void export_all() {
        export_depth();
        unsigned colors = 0;
        for (uint32_t target = 0; target < (key_.dual_source ? 2 : ir::max_color_targets); ++target) {
            const bool second = key_.dual_source && target == 1;
            const uint32_t first = second ? ir::target::second_color : 4 * target, key_target = second ? 0 : target;
            const bool written = !std::ranges::all_of(std::span(outputs_).subspan(first, 4), &Operand::is_undefined);
            if ((written || key_.dual_source) && key_.colors[key_target] != ExportFormat::zero)
                export_color(target, first, key_target, colors++);
        }
        // A wave must export something, and without room for an export the hardware ignores which pixels live.
        if (exports_.empty()) {
            exports_.push_back({amd::export_target::null});
            info_.color_formats = static_cast<uint32_t>(ExportFormat::r32);
        }
        for (const Export& item : exports_) {
            Instr& instr = b_.add(Op::exp, {}, item.words);
            instr.set(field::target, item.target);
            instr.set(field::dmask, item.enabled);
            instr.set(field::compressed, item.compressed);
            instr.set(field::done, &item == &exports_.back());
            instr.set(field::valid_mask, &item == &exports_.back());
        }
    }

    Selector& s_;
    Builder& b_;
    const ir::Shader& shader_;
    const FragmentKey& key_;
    FragmentInfo& info_;
    bool interpolates_ = false;
    // Just after the last instruction that needs helpers, and the last discard inside control flow.
    uint32_t quads_until_ = 0, discards_until_ = 0;
    std::array<std::array<Scoped, 2>, 2> centroids_;
    std::array<Operand, ir::target::count> outputs_;
    std::vector<Export> exports_;
};

}  // namespace

Compilation select_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options) {
    Compilation out;
    out.binary.user_sgprs = user_data::common_count;
    out.input_sgprs = out.scratch_offset_sgpr = primitive_mask_sgpr + 1;
    Selector s(out, options);
    FragmentIo(s, fragment, key).run();
    return out;
}

}  // namespace tepui::aco
