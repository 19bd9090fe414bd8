// Uniform buffers are addressed in vec4s, storage buffers in words, and local and private memory in bytes.
#include "compiler/ir/signature.h"
#include "compiler/ir3/select/selector.h"
#include "compiler/passes/gpu.h"

namespace tepui::ir3 {
namespace {

using I = ir::Op;
using T = isa::Type;

constexpr uint32_t most_words = 4;  // that one instruction moves
constexpr unsigned word_shift = 2, vec4_shift = 4;

uint32_t entry_of(std::vector<Resource>& table, Resource resource) {
    const auto entry = static_cast<uint32_t>(std::ranges::find(table, resource) - table.begin());
    if (entry == table.size()) table.push_back(resource);
    return entry;
}

Setter as_atomic(const Setter& instr, ir::AtomicOp op) {
    using isa::Atomic;
    constexpr EnumArray<ir::AtomicOp, Atomic> operations = {{Atomic::add, Atomic::min, Atomic::max, Atomic::min,
                                                             Atomic::max, Atomic::bit_and, Atomic::bit_or,
                                                             Atomic::bit_xor, Atomic::xchg, Atomic::cmpxchg}};
    const bool is_signed = op == ir::AtomicOp::imin || op == ir::AtomicOp::imax;
    return instr.with(field::atomic, operations[op]).with(field::type, is_signed ? T::s32 : T::u32);
}

}  // namespace

std::vector<Operand> Selector::words_of(std::span<const ir::Value> values) {
    std::vector<Operand> operands;
    operands.reserve(values.size());
    for (const ir::Value value : values) operands.push_back(word(value));
    return operands;
}

Operand Selector::uav(Resource::Kind kind, uint32_t index) {
    return constant(first_uav + entry_of(binary_.uavs, {kind, static_cast<uint8_t>(index)}));
}

Selector::Address Selector::address_of(ir::Value offset) const {
    if (const auto bits = ir::constant_value(function_, offset)) return {.offset = static_cast<int32_t>(*bits)};
    const ir::Instr* sum = computation_of(offset);
    if (sum != nullptr && sum->op == I::iadd) {
        if (const auto bits = ir::constant_value(function_, sources(*sum)[1]))
            return {sources(*sum)[0], static_cast<int32_t>(*bits)};
    }
    return {offset};
}

// Undoes the multiplication that made an index into bytes, where it can be seen.
Operand Selector::scaled_down(ir::Value value, unsigned shift) {
    const ir::Instr* instr = computation_of(value);
    if (instr != nullptr && instr->operand_count == 2 && info(instr->op).is(ir::OpInfo::alu)) {
        const ir::Value a = sources(*instr)[0], b = sources(*instr)[1];
        const auto k = static_cast<uint32_t>(ir::constant_value(function_, b).value_or(1));
        if (instr->op == I::ishl && k == shift) return word(a);
        if (instr->op == I::ishl && k > shift && k < 32) return alu(Op::shl_b, {word(a), constant(k - shift)});
        // An index that does not fit 24 bits is out of range.
        if (instr->op == I::imul && k % (1U << shift) == 0 && k < 1U << 16 && shift == vec4_shift)
            return alu(Op::mul_s24, {word(a), constant(k >> shift)});
    }
    return alu(Op::ashr_b, {word(value), constant(shift)});
}

// The base must be a whole number of elements.
Operand Selector::element_at(const Address& address, unsigned shift) {
    const Operand fixed = constant(address.offset >> shift);
    if (address.base == ir::Value::none) return fixed;
    const Operand index = scaled_down(address.base, shift);
    return fixed.id == 0 ? index : alu(Op::add_u, {index, fixed});
}

// It loads whole vec4s, so that loads are shared. combine() trims them.
void Selector::select_uniform_load(const ir::Instr& instr) {
    const bool from_block = instr.op == I::load_constant;
    if (const auto first = from_block ? uniforms_.pushed(function_, instr) : std::nullopt) {
        for (uint32_t i = 0; i < instr.result_count; ++i)
            values_[instr.first_result + i] = Operand::external(4 * first_pushed(binary_.constants) + *first + i);
        return;
    }
    const Resource buffer = from_block
                                ? Resource{Resource::Kind::constants, 0}
                                : Resource{Resource::Kind::uniform_buffer, static_cast<uint8_t>(instr.immediate)};
    const Operand entry = constant(entry_of(binary_.ubos, buffer));
    std::vector<Operand> loaded;
    const auto load = [&](const Operand& vec4) {
        for (const Def& part : split(emit(Op::ldc, words(4), {entry, vec4}).with(field::count, 4).result()))
            loaded.emplace_back(part.value());
    };

    const ir::Value offset = sources(instr)[0];
    Address address = address_of(offset);
    if (address.base == ir::Value::none || passes::known_low_zeros(function_, address.base) >= vec4_shift) {
        const uint32_t skipped = address.offset >> word_shift & 3;
        for (; loaded.size() < skipped + instr.result_count; address.offset += vec4_bytes)
            load(element_at(address, vec4_shift));
        std::copy_n(loaded.begin() + skipped, instr.result_count, values_.begin() + instr.first_result);
        return;
    }
    // The words may start anywhere in a vec4, so they are shifted into place: by two, then by one.
    const Operand first = alu(Op::ashr_b, {word(offset), constant(vec4_shift)});
    for (uint32_t i = 0; loaded.size() < instr.result_count + 3; ++i)
        load(i == 0 ? first : alu(Op::add_u, {first, constant(i)}));
    for (const uint32_t step : {2, 1}) {
        if (passes::known_low_zeros(function_, offset) > word_shift && step == 1) break;
        const Operand shifts = alu(Op::and_b, {word(offset), constant(4 * step)});
        for (uint32_t i = 0; i < instr.result_count + step - 1; ++i)
            loaded[i] = alu(Op::sel_b32, {loaded[i + step], shifts, loaded[i]});
    }
    std::copy_n(loaded.begin(), instr.result_count, values_.begin() + instr.first_result);
}

// The result takes the place of a word that comes before the operands.
Setter Selector::image_atomic(const Operand& image, Operands coordinates, ir::AtomicOp op,
                              std::span<const ir::Value> data) {
    std::vector<Operand> parts = words_of(data);
    parts.insert(parts.begin(), constant(0));
    const Setter atomic = emit(Op::atomic_b, words(parts.size()), {image, collect(coordinates), collect(parts)});
    atomic.instr->defs[0].tied = 2;
    return as_atomic(atomic, op);
}

void Selector::select_storage(const ir::Instr& instr) {
    const auto access = ir::AtomicAccess::unpack(instr.immediate);
    const Operand buffer = uav(Resource::Kind::storage_buffer, access.entry);
    if (instr.op == I::storage_size) {
        const Value size = emit(Op::resinfo_b, words(3), {buffer}).with(field::type, T::u32).result();
        values_[instr.first_result] = alu(Op::shl_b, {split(size)[0].value(), constant(word_shift)});
        return;
    }
    Address address = address_of(sources(instr)[0]);
    if (address.offset % 4 != 0) address = {sources(instr)[0]};
    const std::span<const ir::Value> data = sources(instr).subspan(1);
    if (instr.op == I::atomic_storage)
        return define(instr, split(image_atomic(buffer, {element_at(address, word_shift)}, access.op, data).result()));

    const bool loads = instr.op == I::load_storage;
    const size_t total = loads ? instr.result_count : data.size();
    for (size_t done = 0; done < total; done += most_words, address.offset += 4 * most_words) {
        const size_t count = std::min<size_t>(total - done, most_words);
        const Operand element = element_at(address, word_shift);
        const Setter moved = loads ? emit(Op::ldib_b, words(count), {buffer, element})
                                   : add(Op::stib_b, {buffer, element, collect(words_of(data.subspan(done, count)))});
        moved.with(field::type, T::u32).with(field::count, count);
        if (loads) std::ranges::transform(split(moved.result()), &values_[instr.first_result + done], &Def::value);
    }
}

// Locals are in private memory. Shared memory is local memory, which the stages before the rasteriser reach by other
// opcodes.
void Selector::select_on_chip(const ir::Instr& instr) {
    const bool is_private = instr.op == I::load_local || instr.op == I::store_local;
    const bool loads = instr.op == I::load_local || instr.op == I::load_shared;
    const std::span<const ir::Value> data = sources(instr).subspan(1);
    if (instr.op == I::atomic_shared) {
        const Setter atomic = emit(Op::atomic, full, {word(sources(instr)[0]), collect(words_of(data))});
        values_[instr.first_result] = as_atomic(atomic, ir::AtomicAccess::unpack(instr.immediate).op);
        return;
    }

    const Address address = address_of(sources(instr)[0]);
    Operand base = address.base == ir::Value::none ? constant(0) : word(address.base);
    uint32_t offset = address.offset;
    if (is_private) {
        if (!base.is_constant()) base = alu(Op::shl_b, {base, constant(word_shift)});
        offset = 4 * offset + local_offsets_[instr.immediate];
    }
    const bool compute = compilation_.stage == ir::Stage::compute;
    const Op load = is_private ? Op::ldp : compute ? Op::ldl : Op::ldlw;
    const Op store = is_private ? Op::stp : compute ? Op::stl : Op::stlw;
    const size_t total = loads ? instr.result_count : data.size();
    for (size_t done = 0; done < total; done += most_words, offset += 4 * most_words) {
        const size_t count = std::min<size_t>(total - done, most_words);
        const uint32_t far = offset >> field::offset.bits << field::offset.bits;
        const Operand start = far == 0             ? base
                              : base.is_constant() ? constant(far)
                                                   : alu(Op::add_u, {base, constant(far)});
        const Setter moved = loads ? emit(load, words(count), {start})
                                   : add(store, {start, collect(words_of(data.subspan(done, count)))});
        moved.with(field::type, T::u32).with(field::count, count).with(field::offset, offset - far);
        if (loads) std::ranges::transform(split(moved.result()), &values_[instr.first_result + done], &Def::value);
    }
}

void Selector::select_barrier(const ir::Instr& instr) {
    add(Op::fence).with(field::global, instr.op == I::memory_barrier);
    if (instr.op == I::barrier) add(Op::bar).with(field::global, 1);
}

}  // namespace tepui::ir3
