// The hardware has no 1D textures: they are 2D with one row.
#include <bit>

#include "compiler/ir3/select/selector.h"

namespace tepui::ir3 {
namespace {

using I = ir::Op;
using ir::Dimension;
using T = isa::Type;

T type_of(ir::ScalarKind kind) {
    return kind == ir::ScalarKind::floating ? T::f32 : kind == ir::ScalarKind::signed_integer ? T::s32 : T::u32;
}

Op sampling_op(I op, const ir::TextureAccess& access) {
    switch (op) {
    case I::sample: return Op::sam;
    case I::sample_bias: return Op::samb;
    case I::sample_level: return Op::saml;
    case I::sample_gradient: return Op::samgq;
    case I::gather: return static_cast<Op>(static_cast<unsigned>(Op::gather4r) + access.component);
    case I::fetch: return access.dimension == Dimension::multisample ? Op::isamm : Op::isaml;
    default: return Op::getlod;
    }
}

// Sizes are the extents, then the layers of an array.
uint32_t extents_of(const ir::TextureAccess& access) { return access.dimension == Dimension::cube ? 2 : access.axes(); }

}  // namespace

Setter Selector::access_texture(Op op, const ir::TextureAccess& access, T type, uint8_t mask, Operands operands) {
    const size_t count = std::bit_width(mask);
    return emit(op, isa::is_half(type) ? halves(count) : words(count), operands)
        .with(field::type, type)
        .with(field::write_mask, mask)
        .with(field::texture, access.entry)
        .with(field::is_3d, access.axes() == 3)
        .with(field::is_array, access.array && op != Op::getlod);
}

// The first source is the coordinates, the reference, the layer and the sample, and from its fifth word the gradients.
// The second is the offsets and the level or bias.
void Selector::select_sample(const ir::Instr& instr) {
    const auto access = ir::TextureAccess::unpack(instr.immediate);
    const ir::TextureOperands from = ir::unpack_operands(instr.op, access, sources(instr));
    const bool fetches = instr.op == I::fetch;
    Op op = sampling_op(instr.op, access);

    std::vector<Operand> first, second;
    const auto append = [&](std::vector<Operand>& to, const std::array<ir::Value, 3>& vector, const Operand& row) {
        for (uint32_t axis = 0; axis < access.axes(); ++axis) to.push_back(word(vector[axis]));
        if (access.axes() == 1) to.push_back(row);
    };
    append(first, from.coordinates, fetches ? constant(0) : real(0.5F));
    if (from.reference != ir::Value::none) first.push_back(word(from.reference));
    // The hardware truncates the layer.
    if (from.layer != ir::Value::none)
        first.push_back(fetches ? word(from.layer) : alu(Op::add_f, {float_at(from.layer), real(0.5F)}));
    if (op == Op::samgq) {
        if (first.size() < 4) first.resize(4, constant(0));
        append(first, from.ddx, constant(0));
        append(first, from.ddy, constant(0));
    }
    if (access.offset) append(second, from.offset, constant(0));
    if (from.level != ir::Value::none) {
        const Operand level = word(from.level);
        if (op == Op::isaml && level.is_constant() && level.id == 0) {
            op = Op::isam;
        } else {
            (op == Op::isamm ? first : second).push_back(level);
        }
    } else if (op == Op::sam && compilation_.stage != ir::Stage::fragment) {
        op = Op::saml;
        second.push_back(constant(0));
    }

    T type = op == Op::getlod ? T::s32 : type_of(access.kind);
    if (type == T::f32 && is_read_as_half(instr)) type = T::f16;
    std::vector<Operand> operands{collect(first)};
    if (!second.empty()) operands.push_back(collect(second));
    const Setter sample = access_texture(op, access, type, used_results(instr), operands)
                              .with(field::is_shadow, from.reference != ir::Value::none)
                              .with(field::has_offsets, access.offset);
    sample.instr->defs[0].early = op == Op::samgq && compilation_.stage < ir::Stage::fragment;  // it becomes four
    const std::span<const Def> results = split(sample.result());
    define(instr, results);
    if (op != Op::getlod) return;
    for (uint32_t i = 0; i < results.size(); ++i)
        values_[instr.first_result + i] = alu(Op::mul_f, {convert(T::s32, T::f32, results[i].value()), real(0x1p-8F)});
}

void Selector::select_texture_query(const ir::Instr& instr) {
    const auto access = ir::TextureAccess::unpack(instr.immediate);
    if (instr.op == I::texture_levels) {
        const Value info = access_texture(Op::getinfo, {.entry = access.entry}, T::u32, 0b0100, {}).result();
        return define(instr, split(info).last(1));
    }
    const bool buffer = access.dimension == Dimension::buffer;
    const Setter query = buffer ? access_texture(Op::getbuf, access, T::u32, 0b1111, {})
                                : access_texture(Op::getsize, access, T::u32, 0b1111, {word(sources(instr)[0])});
    const std::span<const Def> size = split(query.result());
    define(instr, size);
    // The third shrinks with the level, and the fourth does not.
    if (access.array) values_[instr.first_result + extents_of(access)] = size[3].value();
}

void Selector::select_image(const ir::Instr& instr) {
    const auto access = ir::TextureAccess::unpack(instr.immediate);
    const Operand image = uav(Resource::Kind::image, access.entry);
    if (instr.op == I::image_size) {
        const Setter query =
            emit(Op::resinfo_b, words(3), {image}).with(field::type, T::u32).with(field::dimensions, 3);
        const std::span<const Def> size = split(query.result());
        define(instr, size);
        if (access.array) values_[instr.first_result + extents_of(access)] = size[2].value();
        return;
    }

    const ir::TextureOperands from = ir::unpack_operands(instr.op, access, sources(instr));
    std::vector<Operand> coordinates = words_of(std::span(from.coordinates).first(access.axes()));
    if (access.dimension == Dimension::d1) coordinates.push_back(constant(0));
    if (access.array) coordinates.push_back(word(from.layer));
    const auto typed = [&](const Setter& access_op) {
        return access_op.with(field::typed, 1).with(field::dimensions, coordinates.size());
    };
    if (instr.op == I::atomic_image) {
        const auto data = std::span(from.data).first(access.atomic == ir::AtomicOp::compare_exchange ? 2 : 1);
        return define(instr, split(typed(image_atomic(image, coordinates, access.atomic, data)).result()));
    }
    const bool loads = instr.op == I::load_image;
    const size_t count = loads ? std::bit_width(used_results(instr)) : 4;
    const Setter texel = loads ? emit(Op::ldib_b, words(count), {image, collect(coordinates)})
                               : add(Op::stib_b, {image, collect(coordinates), collect(words_of(from.data))});
    typed(texel).with(field::type, type_of(access.kind)).with(field::count, count);
    if (loads) define(instr, split(texel.result()));
}

}  // namespace tepui::ir3
