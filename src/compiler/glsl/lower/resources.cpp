// Textures, images, counters, and the other intrinsics.
#include <algorithm>

#include "compiler/glsl/lower/lowering.h"

namespace tepui::glsl {
namespace {

using I = ir::Op;

// A counter's handle is its entry of the storage buffers above this many bits of its offset.
constexpr uint32_t counter_offset_bits = 24;

ir::TextureAccess access_of(const Type* type) {
    return {.dimension = type->texture.dimension, .kind = type->texture.kind, .array = type->texture.arrayed};
}

// The atomics of images and of memory are listed in the same order.
ir::AtomicOp atomic_op(IntrinsicOp op, IntrinsicOp first, const Type* type) {
    using enum ir::AtomicOp;
    const bool is_signed = type->base == ir::BaseType::int32;
    const ir::AtomicOp ops[] = {add,      is_signed ? imin : umin, is_signed ? imax : umax, iand, ior, ixor,
                                exchange, compare_exchange};
    return ops[static_cast<size_t>(op) - static_cast<size_t>(first)];
}

void set_coordinates(ir::TextureOperands& operands, const ir::TextureAccess& access, Scalars coordinates) {
    std::ranges::copy(coordinates.first(access.axes()), operands.coordinates.begin());
    if (coordinates.size() > access.axes()) operands.layer = coordinates.back();
}

}  // namespace

Value Lowering::handle(ir::Reference reference, const Type* type) {
    if (type->is_atomic_counter()) {
        const uint64_t offset = module_.symbols[reference.symbol].qualifiers.offset + uint64_t{4} * reference.part;
        const uint32_t entry = entry_for(module_.storage_buffers, {reference.symbol, 0});
        return word(entry << counter_offset_bits | std::min<uint64_t>(offset, (1 << counter_offset_bits) - 4));
    }
    const auto [known, is_new] = handle_numbers_.try_emplace(reference.pack(), handles_.size());
    if (is_new) handles_.push_back({reference, type});
    return word(known->second);
}

// Runs emit(entry) for the sampler or the image. A handle that is not constant may be any of its type that has been
// read.
template <class Emit>
Scalars Lowering::with_texture(Value handle, const Type* type, Emit emit) {
    const auto emit_handle = [&](uint32_t number) {
        return emit(entry_for(type->is_image() ? module_.images : module_.textures, handles_[number].reference));
    };
    const std::optional<uint64_t> known = builder_.constant_value(handle);
    if (known && *known < handles_.size() && handles_[*known].type == type) return emit_handle(*known);
    charge(handles_.size());
    std::vector<uint32_t> candidates;
    for (uint32_t i = 0; i < handles_.size(); ++i) {
        if (handles_[i].type == type) candidates.push_back(i);
    }
    if (candidates.empty()) throw Refusal{"a sampler or an image is used that comes from no uniform"};
    return ladder(handle, candidates, emit_handle);
}

ir::TextureOperands Lowering::texture_operands(const Texture& texture, ir::TextureAccess& access) {
    EnumArray<TextureOperand, Scalars> given;
    for (const TextureOperand operand : all<TextureOperand>) {
        if (texture.operands[operand]) given[operand] = evaluate(*texture.operands[operand]);
    }
    ir::TextureOperands operands;
    set_coordinates(operands, access, given[TextureOperand::coordinate]);
    access.shadow = !given[TextureOperand::comparator].empty();
    if (access.shadow) operands.reference = given[TextureOperand::comparator][0];
    if (const Scalars projector = given[TextureOperand::projector]; !projector.empty()) {
        const Value scale = builder_.alu(I::frcp, projector);
        for (Value& value : std::span(operands.coordinates).first(access.axes()))
            value = builder_.alu(I::fmul, {value, scale});
        if (access.shadow) operands.reference = builder_.alu(I::fmul, {operands.reference, scale});
    }
    operands.level = word(0);
    for (const TextureOperand level : {TextureOperand::bias, TextureOperand::level, TextureOperand::sample}) {
        if (!given[level].empty()) operands.level = given[level][0];
    }
    std::ranges::copy(given[TextureOperand::ddx], operands.ddx.begin());
    std::ranges::copy(given[TextureOperand::ddy], operands.ddy.begin());
    std::ranges::copy(given[TextureOperand::offset], operands.offset.begin());
    access.offset = !given[TextureOperand::offset].empty();
    if (const Scalars component = given[TextureOperand::component]; !component.empty())
        access.component = builder_.constant_value(component[0]).value_or(0) % 4;
    return operands;
}

Scalars Lowering::texture(const Texture& texture) {
    constexpr EnumArray<TextureOp, I> opcodes = {{I::sample, I::sample_bias, I::sample_level, I::sample_gradient,
                                                  I::fetch, I::fetch, I::texture_size, I::query_lod, I::gather,
                                                  I::texture_levels}};
    I op = opcodes[texture.op];
    // Only fragments have neighbours to take a level from; the other stages read the base level.
    if (op == I::sample && module_.shader.stage != ir::Stage::fragment) op = I::sample_level;
    const Value sampler = scalar(*texture.sampler);
    ir::TextureAccess access = access_of(texture.sampler->type);
    std::vector<Value> operands;
    if (op == I::texture_size) {
        const Expr* level = texture.operands[TextureOperand::level];
        operands = {level ? scalar(*level) : word(0)};
    } else if (op != I::texture_levels) {
        const ir::TextureOperands named = texture_operands(texture, access);
        operands = ir::pack_operands(op, access, named);
    }
    return with_texture(sampler, texture.sampler->type, [&](uint32_t entry) {
        access.entry = entry;
        return collect(builder_.emit(op, operands, access.pack())).first(texture.type->scalars);
    });
}

Scalars Lowering::image_operation(const Intrinsic& intrinsic) {
    const Type* type = intrinsic.operands[0]->type;
    const Value image = scalar(*intrinsic.operands[0]);
    ir::TextureAccess access = access_of(type);
    I op = I::image_size;
    std::vector<Value> operands;
    if (intrinsic.op != IntrinsicOp::image_size) {
        ir::TextureOperands named;
        // A cube array's third coordinate counts its faces through all layers.
        if (access.dimension == ir::Dimension::cube) access.array = false;
        set_coordinates(named, access, evaluate(*intrinsic.operands[1]));
        if (access.dimension == ir::Dimension::multisample) named.level = scalar(*intrinsic.operands[2]);
        op = intrinsic.op == IntrinsicOp::image_load    ? I::load_image
             : intrinsic.op == IntrinsicOp::image_store ? I::store_image
                                                        : I::atomic_image;
        if (op != I::load_image) std::ranges::copy(evaluate(*intrinsic.operands.back()), named.data.begin());
        if (op == I::atomic_image)
            access.atomic = atomic_op(intrinsic.op, IntrinsicOp::image_atomic_add, intrinsic.type);
        if (intrinsic.op == IntrinsicOp::image_atomic_compare_swap)
            named.data[1] = scalar(*intrinsic.operands.last(2)[0]);
        operands = ir::pack_operands(op, access, named);
    }
    return with_texture(image, type, [&](uint32_t entry) {
        access.entry = entry;
        return collect(builder_.emit(op, operands, access.pack())).first(intrinsic.type->scalars);
    });
}

Scalars Lowering::memory_atomic(const Intrinsic& intrinsic) {
    const Place& place = *locate(*intrinsic.operands[0]);
    // GLSL has the expected value before the new one, and the IR after it.
    const std::span<Value> data = allocate(intrinsic.operands.size() - 1);
    for (size_t i = 0; i < data.size(); ++i) data[data.size() - 1 - i] = scalar(*intrinsic.operands[i + 1]);
    return access_memory(place, Access::atomic, data, 1,
                         atomic_op(intrinsic.op, IntrinsicOp::atomic_add, intrinsic.type));
}

Scalars Lowering::counter_operation(const Intrinsic& intrinsic) {
    const Value counter = scalar(*intrinsic.operands[0]);
    const Value offset = builder_.alu(I::iand, {counter, word((1 << counter_offset_bits) - 1)});
    const auto emit = [&](uint32_t entry) {
        if (intrinsic.op == IntrinsicOp::counter_read) return collect(builder_.emit(I::load_storage, {offset}, entry));
        const bool increment = intrinsic.op == IntrinsicOp::counter_increment;
        const Value step = word(increment ? 1 : ~0U);
        const Value before =
            builder_.emit(I::atomic_storage, {offset, step}, ir::AtomicAccess{uint8_t(entry)}.pack())[0];
        return one(increment ? before : builder_.alu(I::iadd, {before, step}));
    };
    const Value entry = builder_.alu(I::ushr, {counter, word(counter_offset_bits)});
    if (const std::optional<uint64_t> known = builder_.constant_value(entry)) return emit(*known);
    std::vector<uint32_t> candidates;
    for (uint32_t i = 0; i < module_.storage_buffers.size(); ++i) {
        if (!module_.symbols[module_.storage_buffers[i].symbol].is_block()) candidates.push_back(i);
    }
    return ladder(entry, candidates, emit);
}

Scalars Lowering::interpolate(const Intrinsic& intrinsic) {
    const Place& place = *locate(*intrinsic.operands[0]);
    const Scalars operands = intrinsic.operands.size() > 1 ? evaluate(*intrinsic.operands[1]) : Scalars();
    input_read_ = {intrinsic.op == IntrinsicOp::interpolate_at_centroid ? I::interpolate_at_centroid
                   : intrinsic.op == IntrinsicOp::interpolate_at_sample ? I::interpolate_at_sample
                                                                        : I::interpolate_at_offset,
                   operands};
    const std::span<Value> values = allocate(intrinsic.type->scalars);
    for (uint32_t i = 0; i < values.size(); ++i)
        values[i] = load_scalar(place, place.swizzle.count != 0 ? place.swizzle.at[i] : i);
    input_read_ = {};
    return values;
}

Scalars Lowering::intrinsic(const Intrinsic& intrinsic) {
    const IntrinsicOp op = intrinsic.op;
    if (op <= IntrinsicOp::image_atomic_compare_swap) return image_operation(intrinsic);
    if (op <= IntrinsicOp::atomic_compare_swap) return memory_atomic(intrinsic);
    if (op <= IntrinsicOp::counter_decrement) return counter_operation(intrinsic);
    if (op <= IntrinsicOp::interpolate_at_offset) return interpolate(intrinsic);
    if (op == IntrinsicOp::emit_vertex) store_outputs();
    builder_.emit(op == IntrinsicOp::barrier          ? I::barrier
                  : op == IntrinsicOp::memory_barrier ? I::memory_barrier
                  : op == IntrinsicOp::emit_vertex    ? I::emit_vertex
                                                      : I::end_primitive);
    return {};
}

}  // namespace tepui::glsl
