// The inputs and outputs of a fragment shader.
//
// IPA gives an attribute's plane, which for a perspective one is its value over w: the shader multiplies by the
// reciprocal of a[0x7c], taken at the same place. Outputs are left in registers: four for each colour that is written,
// then the sample mask and the depth.
#include "compiler/nv50/header.h"
#include "compiler/nv50/select/prepare.h"
#include "compiler/nv50/select/selector.h"
#include "compiler/nv50/select/stages.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using I = ir::Op;
using ir::SystemValue;
using isa::Location;

passes::Slots wanted_targets(const FragmentKey& key) {
    passes::Slots slots;
    const uint32_t targets = key.dual_source ? key.targets & 1 : key.targets;
    for (uint32_t i = 0; i < 4 * ir::max_color_targets; ++i) slots[i] = (targets >> i / 4 & 1) != 0;
    for (uint32_t i = 0; i < 4; ++i) slots[ir::target::second_color + i] = key.dual_source;
    return slots.set(ir::target::depth).set(ir::target::sample_mask, key.multisample);
}

class FragmentIo final : public StageIo {
public:
    FragmentIo(Selector& selector, const ir::Shader& shader, const FragmentKey& key)
        : s_(selector),
          b_(selector.b),
          shader_(shader),
          key_(key),
          info_(selector.out.binary.fragment),
          header_(selector.out.binary),
          inputs_(selector.out.binary.slots_read = passes::masks_of(selector.usage.inputs)) {
        const passes::Usage& usage = s_.usage;
        info_.discards = usage.discards;
        info_.per_sample = key.multisample && (key.per_sample || passes::runs_per_sample(shader, usage));
    }

    void run() {
        header_.begin(shader_);
        w_ = w_at(usual_place());
        s_.run(*this);
        finish();
    }

private:
    struct Place {
        Location location = Location::center;
        Operand offset{};
    };

    // The centroid of one sample is that sample.
    Place usual_place() const { return {info_.per_sample ? Location::centroid : Location::center}; }

    Operand read_plane(uint32_t address, isa::Interpolation how, const Place& at, const Operand& factor = {}) {
        Instr& instr =
            b_.emit(ipa, 1, {constant(0), factor, at.offset}, mod::interpolation(how) | mod::location(at.location));
        instr.set(field::offset, address);
        return instr.defs[0].value();
    }

    Operand w_at(const Place& at) {
        return b_(mufu, {read_plane(attribute::position + 12, isa::Interpolation::pass, at)},
                  mod::function(isa::Function::rcp));
    }

    Operand interpolate(uint32_t address, Varying how, const Place& at) {
        header_.add_input(address, how);
        if (how == Varying::flat) return read_plane(address, isa::Interpolation::constant, {});
        if (how == Varying::linear) return read_plane(address, isa::Interpolation::pass, at);
        return read_plane(address, isa::Interpolation::multiply, at,
                          at.location == usual_place().location ? w_ : w_at(at));
    }

    // In 4096ths of a pixel, from -8/16 to 7/16.
    Place at_offset(const Operand& x, const Operand& y) {
        const auto fixed = [&](const Operand& pixels) {
            const Operand near = b_(fmnmx, {b_(fmnmx, {pixels, real(0.4375F), constant(1)}), real(-0.5F), constant(0)});
            return b_(f2i, {b_(fmul, {near, real(4096)})},
                      mod::type(isa::Type::s32) | mod::source_type(isa::Type::f32));
        };
        const Operand across = fixed(x);
        return {Location::offset, b_.insert(across, fixed(y), 16, 16)};
    }

    Operand sample_position(const Operand& sample, uint32_t axis) {
        constexpr uint32_t offset = offsetof(Table, sample_positions);
        info_.reads_sample_positions = true;
        s_.table(offset, sizeof(Table::sample_positions));
        Instr& load = b_.emit(ldc, 1, {b_.insert(constant(0), sample, 3, 3)});
        load.set(field::bank, bank::table);
        load.set(field::offset, offset + 4 * axis);
        return load.defs[0].value();
    }

    Place place_of(const ir::Instr& load) {
        if (load.op == I::interpolate_at_offset) return at_offset(s_.operand(load, 0), s_.operand(load, 1));
        if (!key_.multisample) return {};
        if (load.op == I::interpolate_at_sample) {
            const auto from_center = [&](uint32_t axis) {
                return b_(fadd, {sample_position(s_.operand(load, 0), axis), real(-0.5F)});
            };
            return at_offset(from_center(0), from_center(1));
        }
        const bool centroid =
            load.op != I::load_input || shader_.inputs[load.immediate].sampling == ir::Sampling::centroid;
        return centroid ? Place{Location::centroid} : usual_place();
    }

    Operand load_varying(const ir::Instr& load) {
        const auto slot = static_cast<uint32_t>(load.immediate);
        const ir::Interpolation how = shader_.inputs[slot].interpolation;
        if (how == ir::Interpolation::flat || slot == ir::slot::primitive_id || slot == ir::slot::layer)
            return interpolate(inputs_.address_of(slot), Varying::flat, {});
        return interpolate(inputs_.address_of(slot),
                           how == ir::Interpolation::noperspective ? Varying::linear : Varying::perspective,
                           place_of(load));
    }

    Operand is_set(const Operand& bits) { return b_(isetp, {bits, constant(0)}, mod::compare(isa::Compare::ne)); }
    Operand of_pixel(isa::Pixel what) { return b_(pixld, {constant(0)}, mod::pixel(what)); }
    Operand sample_id() { return info_.per_sample ? of_pixel(isa::Pixel::sample) : constant(0); }

    Operand load_system(SystemValue value) {
        const auto after = [&](SystemValue first) {
            return static_cast<uint32_t>(value) - static_cast<uint32_t>(first);
        };
        switch (value) {
        case SystemValue::frag_x:
        case SystemValue::frag_y:
        case SystemValue::frag_z:
        case SystemValue::frag_inverse_w:
            return interpolate(attribute::position + 4 * after(SystemValue::frag_x), Varying::linear, usual_place());
        case SystemValue::point_s:
        case SystemValue::point_t:
            return interpolate(attribute::point_coordinate + 4 * after(SystemValue::point_s), Varying::perspective,
                               usual_place());
        case SystemValue::front_facing: return is_set(interpolate(attribute::front_facing, Varying::flat, {}));
        case SystemValue::helper_invocation:
            return is_set(b_(s2r, {constant(static_cast<uint32_t>(isa::Special::helper))}));
        case SystemValue::sample_id: return sample_id();
        case SystemValue::sample_x:
        case SystemValue::sample_y:
            return info_.per_sample ? sample_position(sample_id(), after(SystemValue::sample_x)) : real(0.5F);
        case SystemValue::sample_mask_in:
            if (!info_.per_sample) return key_.multisample ? of_pixel(isa::Pixel::coverage) : constant(1);
            return b_(lop, {of_pixel(isa::Pixel::coverage), b_(shl, {constant(1), sample_id()})});
        default: return constant(0);
        }
    }

    void select(const ir::Instr& instr) override {
        switch (instr.op) {
        case I::store_output: outputs_[instr.immediate] = s_.operand(instr, 0); return;
        case I::discard_if:
            b_.emit(kil, 0, {s_.modified(s_.function.operands(instr)[0])}).set(field::guarded, 1);
            return;
        case I::load_system: return s_.define(instr.result(), load_system(static_cast<SystemValue>(instr.immediate)));
        default: return s_.define(instr.result(), load_varying(instr));
        }
    }

    void finish() {
        if (key_.dual_source) std::copy_n(&outputs_[ir::target::second_color], 4, &outputs_[4]);
        const Operand &mask = outputs_[ir::target::sample_mask], &depth = outputs_[ir::target::depth];
        info_.writes_sample_mask = !mask.is_undefined();
        info_.writes_depth = !depth.is_undefined();
        for (uint32_t i = 0; i < 4 * ir::max_color_targets; ++i) info_.targets |= !outputs_[i].is_undefined() << i / 4;
        if (key_.dual_source) info_.targets = 3;
        // Without a colour or a depth, the hardware does not run the shader.
        const uint8_t mapped = info_.targets == 0 && !info_.writes_depth ? 1 : info_.targets;
        header_.add_pixel_outputs(mapped);

        Words results;
        uint32_t next = 0;
        const auto leave = [&](Operand value) {
            value.fixed = true;
            value.reg = static_cast<Reg>(4 * next++);
            if (!value.is_undefined()) results.push_back(value);
        };
        for (uint32_t i = 0; i < 4 * ir::max_color_targets; ++i) {
            if ((mapped >> i / 4 & 1) != 0) leave(outputs_[i]);
        }
        s_.out.least_registers = std::max(s_.out.least_registers, next);
        leave(mask);
        leave(depth);
        s_.finish(results);
    }

    Selector& s_;
    Builder& b_;
    const ir::Shader& shader_;
    const FragmentKey& key_;
    FragmentInfo& info_;
    Header header_;
    AttributeMap inputs_;
    Operand w_;  // at the usual place
    std::array<Operand, ir::target::count> outputs_;
};

}  // namespace

void select_fragment(Compilation& out, const ir::Shader& shader, const FragmentKey& key) {
    Selector s(out, ir::Stage::fragment, prepare(shader, wanted_targets(key), key.resources), key.resources);
    FragmentIo(s, shader, key).run();
}

}  // namespace tepui::nv50
