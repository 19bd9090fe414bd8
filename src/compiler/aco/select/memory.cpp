// Selects the accesses to buffers, shared memory and scratch, and the barriers between them.
#include <bit>

#include "compiler/aco/select/selector.h"
#include "compiler/ir/signature.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;

constexpr uint32_t max_buffer_offset = 4095, max_scratch_offset = 4095;

struct Atomic {
    Op buffer, image, shared, shared_returning;
};

// In the order of ir::AtomicOp.
constexpr Atomic atomics[] = {
    {buffer_atomic_add, image_atomic_add, ds_add_u32, ds_add_rtn_u32},
    {buffer_atomic_smin, image_atomic_smin, ds_min_i32, ds_min_rtn_i32},
    {buffer_atomic_smax, image_atomic_smax, ds_max_i32, ds_max_rtn_i32},
    {buffer_atomic_umin, image_atomic_umin, ds_min_u32, ds_min_rtn_u32},
    {buffer_atomic_umax, image_atomic_umax, ds_max_u32, ds_max_rtn_u32},
    {buffer_atomic_and, image_atomic_and, ds_and_b32, ds_and_rtn_b32},
    {buffer_atomic_or, image_atomic_or, ds_or_b32, ds_or_rtn_b32},
    {buffer_atomic_xor, image_atomic_xor, ds_xor_b32, ds_xor_rtn_b32},
    {buffer_atomic_swap, image_atomic_swap, ds_write_b32, ds_wrxchg_rtn_b32},
    {buffer_atomic_cmpswap, image_atomic_cmpswap, ds_cmpst_b32, ds_cmpst_rtn_b32},
};
static_assert(std::size(atomics) == static_cast<size_t>(ir::AtomicOp::count));

// The operands from `first` on, up to `count` of them, in consecutive VGPRs.
Operand gather(Selector& s, const ir::Instr& instr, uint32_t first, uint32_t count) {
    std::vector<Operand> words;
    for (uint32_t i = first; i < std::min(first + count, instr.operand_count); ++i)
        words.push_back(s.operand(instr, i));
    return s.b.collect(vector_file, words);
}

BufferAddress address_in(const Operand& descriptor, const Operand& offset, uint32_t word) {
    if (offset.is_constant()) return {.descriptor = descriptor, .immediate = offset.id + 4 * word};
    return {.descriptor = descriptor, .offset = offset, .immediate = 4 * word};
}

// The hardware can multiply an index by a stride. It then checks no bytes against the buffer's size, so this is for the
// constants, which are all there, and an index that is clamped to its array.
std::optional<BufferAddress> address_of_element(Selector& s, const Operand& descriptor, ir::Value offset) {
    constexpr uint32_t max_stride = 0x3fff, stride_shift = 16;
    const ir::Function& function = s.function();
    // Steps from `offset` to the first operand of its instruction, and gives the second.
    const auto take = [&](I op) -> std::optional<uint64_t> {
        const ir::Instr& instr = function.definition(offset);
        const auto bits = instr.op == op ? ir::constant_value(function, function.operands(instr)[1]) : std::nullopt;
        if (bits) offset = function.operands(instr)[0];
        return bits;
    };
    const uint64_t start = take(I::iadd).value_or(0);
    const std::optional<uint64_t> shift = take(I::ishl);
    const uint64_t stride = shift ? uint64_t{1} << *shift % 32 : take(I::imul).value_or(0);
    const ir::Value index = offset;
    if (stride == 0 || stride > max_stride || !take(I::umin)) return std::nullopt;
    const std::span<const Def> words = s.b.split(descriptor.value());
    const Operand high = s.b.alu(I::ior, {words[1].value(), constant(static_cast<uint32_t>(stride << stride_shift))});
    return BufferAddress{
        .descriptor = s.b.collect(scalar_file, {words[0].value(), high, words[2].value(), words[3].value()}),
        .index = s[index],
        .immediate = static_cast<uint32_t>(start)};
}

void load_words(Selector& s, const ir::Instr& instr, const Operand& descriptor, bool writable) {
    std::optional<BufferAddress> address;
    if (instr.op == I::load_constant) address = address_of_element(s, descriptor, s.function().operands(instr)[0]);
    if (!address) address = address_in(descriptor, s.operand(instr, 0), 0);
    for (uint32_t word = 0; word < instr.result_count; word += 4) {
        const Op op = widened(buffer_load_dword, std::min(instr.result_count - word, 4U));
        Instr& load = access_buffer(s.b, op, *address);
        address->immediate += 16;
        load.reads = writable ? memory::global : 0;
        load.set(field::glc, writable);  // other compute units write past this one's cache
        s.define(instr, load.defs[0].value(), ~0U, word);
    }
}

void load_uniforms(Selector& s, const ir::Instr& instr, uint32_t source) {
    const Operand descriptor = s.scalars.buffer(source);
    if (is_vector(s.operand(instr, 0)) && !s.is_uniform(s.function().operands(instr)[0]))
        return load_words(s, instr, descriptor, false);
    const Operand offset = s.b.to_scalar(s.operand(instr, 0));
    for (uint32_t word = 0; word < instr.result_count; word += 16) {
        const uint32_t words = std::bit_ceil(std::min(instr.result_count - word, 16U));
        s.define(instr, load_scalars(s.b, descriptor, offset, 4 * word, words), ~0U, word);
    }
}

void select_storage(Selector& s, const ir::Instr& instr) {
    const auto access = ir::AtomicAccess::unpack(instr.immediate);
    const Operand descriptor = s.scalars.descriptor(Resource::storage_buffer, access.entry);
    if (instr.op == I::storage_size) return s.define(instr.result(), s.b.split(descriptor.value())[2].value());
    if (instr.op == I::load_storage) return load_words(s, instr, descriptor, s.writes_memory());
    const Operand offset = s.operand(instr, 0);
    if (instr.op == I::atomic_storage) {
        const Operand data = gather(s, instr, 1, 2);
        return select_atomic(s, instr,
                             access_buffer(s.b, buffer_atomic(access.op), address_in(descriptor, offset, 0), data));
    }
    for (uint32_t word = 0; word + 1 < instr.operand_count; word += 4) {
        const Operand data = gather(s, instr, word + 1, 4);
        const Op op = widened(buffer_store_dword, data.type.bytes / 4);
        s.exclude_helpers(access_buffer(s.b, op, address_in(descriptor, offset, word), data));
    }
}

// Wider accesses would need an alignment that the IR does not promise. A pair's offsets count words.
void select_shared(Selector& s, const ir::Instr& instr) {
    Builder& b = s.b;
    const Operand address = s.operand(instr, 0);
    const uint32_t count = instr.op == I::load_shared ? instr.result_count : instr.operand_count - 1;
    if (instr.op == I::atomic_shared) {
        const Atomic& atomic = atomics[static_cast<size_t>(ir::AtomicAccess::unpack(instr.immediate).op)];
        const Op op = s.is_used(instr.result()) ? atomic.shared_returning : atomic.shared;
        const Operand value = s.operand(instr, 1);
        const Instr& access =
            count == 2 ? b.emit(op, {address, s.operand(instr, 2), value}) : b.emit(op, {address, value});
        if (!access.defs.empty()) s.define(instr.result(), access.defs[0].value());
        return;
    }
    for (uint32_t word = 0; word < count; word += 2) {
        const bool pair = word + 1 < count;
        Instr* access = nullptr;
        if (instr.op == I::load_shared) {
            access = &b.emit(pair ? ds_read2_b32 : ds_read_b32, {address});
            s.define(instr, access->defs[0].value(), ~0U, word);
        } else if (pair) {
            access = &b.emit(ds_write2_b32, {address, s.operand(instr, word + 1), s.operand(instr, word + 2)});
        } else {
            access = &b.emit(ds_write_b32, {address, s.operand(instr, word + 1)});
        }
        access->set(field::offset, pair ? word | (word + 1) << 8 : 4 * word);
    }
}

}  // namespace

Op buffer_atomic(ir::AtomicOp op) { return atomics[static_cast<size_t>(op)].buffer; }
Op image_atomic(ir::AtomicOp op) { return atomics[static_cast<size_t>(op)].image; }

// What is too far for the immediate goes to the VGPR: the scalar offset escapes the check of bounds.
Instr& access_buffer(Builder& b, Op op, BufferAddress address, const Operand& data) {
    if (const uint32_t excess = address.immediate & ~max_buffer_offset) {
        address.offset =
            address.offset.is_undefined() ? constant(excess) : b.alu(I::iadd, {address.offset, constant(excess)});
    }
    const bool indexed = !address.index.is_undefined(), offset = !address.offset.is_undefined();
    const Operand vector = indexed && offset ? b.collect(vector_file, {address.index, address.offset})
                           : indexed         ? address.index
                                             : address.offset;
    Instr& instr = data.is_undefined() ? b.emit(op, {address.descriptor, vector, address.scalar_offset})
                                       : b.emit(op, {address.descriptor, vector, address.scalar_offset, data});
    instr.set(field::idxen, indexed);
    instr.set(field::offen, offset);
    instr.set(field::offset, address.immediate & max_buffer_offset);
    return instr;
}

// With `glc`, the old value replaces the data.
void select_atomic(Selector& s, const ir::Instr& instr, Instr& atomic) {
    constexpr uint8_t data = 3;
    const Value old = s.b.program.new_value({vector_file, atomic.operands[data].type.bytes});
    atomic.defs[0] = old;
    atomic.defs[0].tied = data;
    atomic.set(field::glc, s.is_used(instr.result()));
    if (!s.is_used(instr.result())) atomic.defs = {};
    s.exclude_helpers(atomic);
    if (s.is_used(instr.result())) s.define(instr, old);
}

void select_local(Selector& s, const ir::Instr& instr, uint32_t offset) {
    Builder& b = s.b;
    Operand address = s.operand(instr, 0);
    if (address.is_constant()) {
        offset += 4 * address.id;
        address = constant(offset & ~max_scratch_offset);
    } else {
        address = b.multiply_add(address, 4, constant(offset & ~max_scratch_offset));
    }
    const Operand scalar = is_vector(address) ? Operand() : address, vector = is_vector(address) ? address : Operand();
    Instr& access = instr.op == I::load_local ? b.emit(scratch_load_dword, {scalar, vector})
                                              : b.emit(scratch_store_dword, {scalar, vector, {}, s.operand(instr, 1)});
    access.set(field::offset, offset & max_scratch_offset);
    if (instr.op == I::load_local) s.define(instr.result(), access.defs[0].value());
}

void select_memory(Selector& s, const ir::Instr& instr) {
    switch (instr.op) {
    case I::load_constant: return load_uniforms(s, instr, ScalarCache::constants);
    case I::load_uniform: return load_uniforms(s, instr, static_cast<uint32_t>(instr.immediate));
    case I::load_shared:
    case I::store_shared:
    case I::atomic_shared: return select_shared(s, instr);
    case I::memory_barrier: return wait_for_memory(s.b);
    case I::barrier:
        wait_for_memory(s.b);
        if (s.out.workgroup_lanes > 64) s.b.add(s_barrier, {}).writes = memory::global | memory::shared;
        return;
    default: return select_storage(s, instr);
    }
}

void wait_for_memory(Builder& b) {
    Instr& wait = b.add(s_waitcnt, {});
    wait.set(field::offset, amd::WaitCounts{.vm = 0, .lgkm = 0}.pack());
    wait.writes = memory::global | memory::shared;
}

}  // namespace tepui::aco
