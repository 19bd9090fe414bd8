// Selects the instructions on textures and images. An address is, in order: offsets, bias, reference, gradients,
// coordinates, and a level or a sample.
#include "compiler/ir/texture.h"

#include <bit>

#include "compiler/aco/select/selector.h"
#include "compiler/ir/signature.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;
using ir::Dimension;
using Words = std::vector<Operand>;

bool is_image(I op) { return op >= I::load_image; }
bool is_filtered(I op) { return op <= I::gather || op == I::query_lod; }

Resource resource_of(I op, const ir::TextureAccess& access) {
    if (access.dimension == Dimension::buffer) return is_image(op) ? Resource::image_buffer : Resource::texture_buffer;
    return is_image(op) ? Resource::image : Resource::texture;
}

enum class Level : uint8_t { implicit, biased, given, zero, gradients, gather };

// By Level, then: plain, with a reference, with offsets, with both.
constexpr Op sampling_ops[][4] = {
    {image_sample, image_sample_c, image_sample_o, image_sample_c_o},
    {image_sample_b, image_sample_c_b, image_sample_b_o, image_sample_c_b_o},
    {image_sample_l, image_sample_c_l, image_sample_l_o, image_sample_c_l_o},
    {image_sample_lz, image_sample_c_lz, image_sample_lz_o, image_sample_c_lz_o},
    {image_sample_d, image_sample_c_d, image_sample_d_o, image_sample_c_d_o},
    {image_gather4_lz, image_gather4_c_lz, image_gather4_lz_o, image_gather4_c_lz_o},
};

class TextureSelector {
public:
    TextureSelector(Selector& selector, const ir::Instr& instr)
        : s_(selector),
          b_(selector.b),
          instr_(instr),
          access_(ir::TextureAccess::unpack(instr.immediate)),
          descriptor_(selector.scalars.descriptor(resource_of(instr.op, access_), access_.entry)) {}

    void run() {
        if (instr_.op == I::texture_size || instr_.op == I::image_size) return query_size();
        if (instr_.op == I::texture_levels) return query_levels();
        operands_ = ir::unpack_operands(instr_.op, access_, s_.function().operands(instr_));
        if (access_.dimension == Dimension::buffer) return access_texel_buffer();
        is_filtered(instr_.op) ? sample() : access_texel();
    }

private:
    Words words(std::span<const ir::Value> values, uint32_t count) {
        Words list;
        for (const ir::Value value : values.first(count)) list.push_back(s_[value]);
        return list;
    }

    bool is_zero(ir::Value value) const { return ir::constant_value(s_.function(), value) == 0U; }

    // Of the descriptor. The numbers are those of IMAGE_DESCRIPTOR.
    Operand described(unsigned word, unsigned first, unsigned count) {
        return b_.bits(b_.split(descriptor_.value())[word].value(), first, count);
    }
    Operand base_level() { return described(3, 12, 4); }
    Operand base_array() { return described(5, 0, 13); }
    Operand plus_one(const Operand& word) { return b_.alu(I::iadd, {word, constant(1)}); }

    void query_levels() { s_.define(instr_.result(), plus_one(b_.alu(I::isub, {described(3, 16, 4), base_level()}))); }

    void query_size() {
        for (uint32_t i = 0; i < instr_.result_count; ++i) s_.define(instr_.result(i), constant(1));
        if (access_.dimension == Dimension::buffer)
            return s_.define(instr_.result(), b_.split(descriptor_.value())[2].value());
        Operand level = access_.dimension == Dimension::multisample ? constant(0) : base_level();
        if (instr_.op == I::texture_size && access_.dimension != Dimension::multisample &&
            !is_zero(s_.function().operands(instr_)[0])) {
            level = b_.alu(I::iadd, {level, s_.operand(instr_, 0)});
        }
        const uint32_t axes = access_.dimension == Dimension::cube ? 2 : access_.axes();
        for (uint32_t i = 0; i < axes; ++i) {
            const Operand whole = plus_one(i < 2 ? described(2, 14 * i, 14) : described(4, 0, 13));
            s_.define(instr_.result(i), b_.alu(I::umax, {b_.alu(I::ushr, {whole, level}), constant(1)}));
        }
        if (!access_.array) return;
        Operand layers = plus_one(b_.alu(I::isub, {described(4, 0, 13), base_array()}));
        if (access_.dimension == Dimension::cube) layers = b_.alu(I::umul_high, {layers, constant(UINT32_MAX / 6 + 1)});
        s_.define(instr_.result(axes), layers);
    }

    Operand data() {
        const bool two = access_.atomic == ir::AtomicOp::compare_exchange;
        return b_.collect(vector_file, words(operands_.data, instr_.op == I::store_image ? 4 : two ? 2 : 1));
    }

    // Only an image can change while the shader runs.
    void finish_load(Instr& load, unsigned channels) {
        const bool changes = is_image(instr_.op) && s_.writes_memory();
        load.reads = changes ? memory::global : 0;
        load.set(field::glc, changes);
        s_.define(instr_, load.defs[0].value(), channels);
    }

    void access_texel_buffer() {
        const BufferAddress address{.descriptor = descriptor_, .index = s_[operands_.coordinates[0]]};
        if (instr_.op == I::atomic_image)
            return select_atomic(s_, instr_, access_buffer(b_, buffer_atomic(access_.atomic), address, data()));
        if (instr_.op == I::store_image)
            return s_.exclude_helpers(access_buffer(b_, buffer_store_format_xyzw, address, data()));
        const Op op = widened(buffer_load_format_x, std::bit_width(s_.used_results(instr_) | 1));
        finish_load(access_buffer(b_, op, address), ~0U);
    }

    Instr& emit(Op op, const Words& address, unsigned dmask, const Operand& sampler = {}, const Operand& data = {}) {
        Instr& instr = b_.emit(op, {descriptor_, b_.collect(vector_file, address), sampler, data});
        const size_t results = row_of(op).has(amd::property::gathers) ? 4 : std::popcount(dmask);
        if (!instr.defs.empty()) instr.defs[0] = b_.program.new_value(vgprs(results));
        instr.set(field::dmask, dmask);
        instr.set(field::da, access_.array || access_.dimension == Dimension::cube);
        instr.set(field::unorm, sampler.is_undefined());
        return instr;
    }

    void access_texel() {
        Words address = words(operands_.coordinates, access_.axes());
        for (size_t i = 0; access_.offset && i < address.size(); ++i) {
            if (!is_zero(operands_.offset[i])) address[i] = b_.alu(I::iadd, {address[i], s_[operands_.offset[i]]});
        }
        if (access_.dimension == Dimension::d1) address.push_back(constant(0));
        if (access_.array && access_.dimension == Dimension::cube) {
            address[2] = b_.multiply_add(s_[operands_.layer], 6, address[2]);
        } else if (access_.array) {
            address.push_back(s_[operands_.layer]);
        } else if (is_image(instr_.op) && access_.dimension == Dimension::d2) {
            address.push_back(
                base_array());  // it may be a slice of a 3D texture, whose BASE_ARRAY the hardware ignores
        }
        const bool has_samples = access_.dimension == Dimension::multisample;
        const bool has_level = instr_.op == I::fetch && !has_samples && !is_zero(operands_.level);
        if (has_level || has_samples) address.push_back(s_[operands_.level]);

        if (instr_.op == I::store_image) return s_.exclude_helpers(emit(image_store, address, 15, {}, data()));
        if (instr_.op == I::atomic_image) {
            const Operand value = data();
            return select_atomic(s_, instr_,
                                 emit(image_atomic(access_.atomic), address, value.type.bytes == 8 ? 3 : 1, {}, value));
        }
        const unsigned channels = std::max(s_.used_results(instr_), 1U);
        finish_load(emit(has_level ? image_load_mip : image_load, address, channels), channels);
    }

    // Six bits each, a byte apart.
    Operand packed_offsets() {
        uint32_t known = 0;
        Words parts;
        for (uint32_t i = 0; i < access_.axes(); ++i) {
            const Operand offset = s_[operands_.offset[i]];
            if (offset.is_constant()) {
                known |= (offset.id & 63) << 8 * i;
            } else {
                parts.push_back(b_.alu(I::ishl, {b_.alu(I::iand, {offset, constant(63)}), constant(8 * i)}));
            }
        }
        Operand packed = constant(known);
        for (const Operand& part : parts) packed = b_.alu(I::ior, {part, packed});
        return packed;
    }

    // A face's coordinates run from 1 to 2, and v_cubema_f32 gives twice the major axis. The gradient of s / major
    // follows from the quotient rule, with the vector's gradient turned to the face as the vector is.
    void project_on_cube(Words& coordinates, std::span<Words> gradients) {
        const Value face = b_(v_cubeid_f32, coordinates), major = b_(v_cubema_f32, coordinates);
        const Value scale = b_(v_rcp_f32, {absolute(major)});
        const Value s = b_(v_mul_f32, {b_(v_cubesc_f32, coordinates), scale});
        const Value t = b_(v_mul_f32, {b_(v_cubetc_f32, coordinates), scale});
        for (Words& d : gradients) {
            const Value is_x = b_(v_cmp_lt_f32, {face, real(2)}), is_z = b_(v_cmp_ge_f32, {face, real(4)});
            const Value is_negative = b_(v_cmp_lt_f32, {major, constant(0)});
            const auto by_axis = [&](const Operand& x, const Operand& y, const Operand& z) {
                return b_(v_cndmask_b32, {b_(v_cndmask_b32, {y, z, is_z}), x, is_x});
            };
            const auto outward = [&](const Operand& part) {
                return b_(v_cndmask_b32, {part, negated(part), is_negative});
            };
            const Value growth = b_(v_mul_f32, {real(-2), outward(by_axis(d[0], d[1], d[2]))});
            const Value ds = by_axis(negated(outward(d[2])), d[0], outward(d[0]));
            const Value dt = by_axis(negated(d[1]), outward(d[2]), negated(d[1]));
            d = {b_(v_mul_f32, {b_(v_mad_f32, {growth, s, ds}), scale}),
                 b_(v_mul_f32, {b_(v_mad_f32, {growth, t, dt}), scale})};
        }
        coordinates = {b_(v_add_f32, {s, real(1.5F)}), b_(v_add_f32, {t, real(1.5F)}), face};
    }

    Level level_of_sample() const {
        const bool has_quads = s_.stage() == ir::Stage::fragment;
        if (instr_.op == I::gather) return Level::gather;
        if (instr_.op == I::sample_gradient) return Level::gradients;
        const bool has_number = operands_.level != ir::Value::none && !is_zero(operands_.level);
        if (instr_.op == I::sample_level || !has_quads) return has_number ? Level::given : Level::zero;
        return has_number ? Level::biased : Level::implicit;
    }

    void sample() {
        const Level level = level_of_sample();
        Words coordinates = words(operands_.coordinates, access_.axes());
        std::vector<Words> gradients;
        if (level == Level::gradients)
            gradients = {words(operands_.ddx, access_.axes()), words(operands_.ddy, access_.axes())};
        if (access_.dimension == Dimension::cube) project_on_cube(coordinates, gradients);
        if (access_.dimension == Dimension::d1) {
            coordinates.push_back(real(0.5F));
            for (Words& gradient : gradients) gradient.push_back(constant(0));
        }
        if (access_.array) {
            const Operand layer = instr_.op == I::query_lod ? constant(0) : b_(v_rndne_f32, {s_[operands_.layer]});
            if (access_.dimension == Dimension::cube) {
                coordinates[2] = b_(v_mad_f32, {layer, real(8), coordinates[2]});
            } else {
                coordinates.push_back(layer);
            }
        }

        Words address;
        const bool compares = operands_.reference != ir::Value::none;
        if (access_.offset) address.push_back(packed_offsets());
        if (level == Level::biased) address.push_back(s_[operands_.level]);
        if (compares) address.push_back(s_[operands_.reference]);
        for (const Words& gradient : gradients) address.insert(address.end(), gradient.begin(), gradient.end());
        address.insert(address.end(), coordinates.begin(), coordinates.end());
        if (level == Level::given) address.push_back(s_[operands_.level]);

        const Op op = instr_.op == I::query_lod
                          ? image_get_lod
                          : sampling_ops[static_cast<size_t>(level)][compares + 2 * access_.offset];
        const unsigned channels = level == Level::gather ? 15 : std::max(s_.used_results(instr_), 1U);
        const unsigned dmask = level != Level::gather ? channels : compares ? 1 : 1U << access_.component;
        finish_load(emit(op, address, dmask, s_.scalars.descriptor(Resource::sampler, access_.entry)), channels);
    }

    Selector& s_;
    Builder& b_;
    const ir::Instr& instr_;
    const ir::TextureAccess access_;
    const Operand descriptor_;
    ir::TextureOperands operands_;
};

}  // namespace

void expect_texture(ScalarCache& scalars, const ir::Instr& instr, uint32_t time) {
    const auto access = ir::TextureAccess::unpack(instr.immediate);
    scalars.expect(resource_of(instr.op, access), access.entry, time);
    if (is_filtered(instr.op)) scalars.expect(Resource::sampler, access.entry, time);
}

void select_texture(Selector& s, const ir::Instr& instr) { TextureSelector(s, instr).run(); }

}  // namespace tepui::aco
