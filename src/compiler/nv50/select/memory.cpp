// Selects loads, stores and atomics. Words go in as few accesses as their alignment is known to allow. A constant bank
// checks its own bounds, and prepare() has guarded local and shared memory. An access to global memory is guarded here,
// by a comparison with the buffer's size.
#include <bit>

#include "compiler/ir/signature.h"
#include "compiler/nv50/select/selector.h"
#include "compiler/passes/gpu.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using I = ir::Op;

constexpr uint32_t widest_access = 16, largest_displacement = 0x7000;

// A power of two, up to widest_access, of which the value is a multiple.
uint32_t known_alignment(const ir::Function& function, ir::Value value) {
    return 1U << std::min<unsigned>(passes::known_low_zeros(function, value), std::countr_zero(widest_access));
}

class MemorySelector {
public:
    MemorySelector(Selector& selector, const ir::Instr& instr)
        : s_(selector), b_(selector.b), instr_(instr), operands_(selector.function.operands(instr)) {}

    void run() {
        const auto entry = static_cast<uint8_t>(instr_.immediate);
        const size_t storage = offsetof(Table, storage_buffers) + entry * sizeof(BufferRange);
        switch (instr_.op) {
        case I::memory_barrier: b_.emit(membar, 0, {}, mod::scope(isa::Scope::device)); return;
        case I::barrier: b_.emit(bar, 0, {constant(0)}); return;
        case I::storage_size: return s_.define(instr_.result(), s_.table(storage + offsetof(BufferRange, size)));
        case I::load_local:
        case I::store_local: return access_local();
        case I::load_constant: return load_bank(bank::constants);
        case I::load_uniform:
            if (entry < uniform_banks(s_.stage)) return load_bank(bank::first_uniform + entry);
            return access_global(offsetof(Table, uniform_buffers) + entry * sizeof(BufferRange));
        case I::load_storage:
        case I::store_storage:
        case I::atomic_storage: return access_global(storage);
        default: return access_shared();
        }
    }

private:
    // The first operand, as a word and a small constant.
    struct Offset {
        Operand base;
        uint32_t displacement, base_alignment;
    };

    Offset offset() {
        const ir::Function& function = s_.function;
        const ir::Instr& sum = function.definition(operands_[0]);
        if (sum.op == I::constant) return {constant(0), static_cast<uint32_t>(sum.immediate), widest_access};
        if (sum.op == I::iadd) {
            const std::span<const ir::Value> terms = function.operands(sum);
            if (const auto added = ir::constant_value(function, terms[1]); added && *added < largest_displacement)
                return {s_[terms[0]], static_cast<uint32_t>(*added), known_alignment(function, terms[0])};
        }
        return {s_[operands_[0]], 0, known_alignment(function, operands_[0])};
    }

    bool is_load() const { return !ir::info(instr_.op).is(ir::OpInfo::writes); }
    bool is_atomic() const { return instr_.op == I::atomic_storage || instr_.op == I::atomic_shared; }

    // Calls access(first word, words) for the words that matter.
    template <class Access>
    void for_each_piece(const Offset& at, uint32_t most_words, const Access& access) {
        const uint32_t total = is_load() ? instr_.result_count : is_atomic() ? 1 : instr_.operand_count - 1;
        const auto matters = [&](uint32_t i) { return i < total && (!is_load() || s_.is_used(instr_.result(i))); };
        for (uint32_t first = 0, words = 1; first < total; first += std::exchange(words, 1)) {
            if (!matters(first)) continue;
            const uint32_t alignment = 1U << std::countr_zero((at.displacement + 4 * first) | at.base_alignment);
            for (uint32_t more = 2; more <= std::min({most_words, alignment / 4, total - first}); more *= 2) {
                if (matters(first + more / 2) || matters(first + more - 1)) words = more;
            }
            access(first, words);
        }
    }

    void define(uint32_t first, const Instr& load) {
        for (const Def& def : load.defs) s_.define(instr_.result(first++), def.value());
    }

    void load_bank(uint32_t bank) {
        const Offset at = offset();
        if (at.base.is_constant()) {
            for (uint32_t i = 0; i < instr_.result_count; ++i) {
                const uint64_t byte = uint64_t{at.displacement} + 4 * i;
                s_.define(instr_.result(i),
                          byte < bank_bytes ? banked(bank, static_cast<uint32_t>(byte)) : constant(0));
            }
            return;
        }
        for_each_piece(at, 2, [&](uint32_t first, uint32_t words) {
            Instr& load = b_.emit(ldc, words, {at.base}, size_of(words));
            load.set(field::bank, bank);
            load.set(field::offset, at.displacement + 4 * first);
            define(first, load);
        });
    }

    void access_local() {
        Offset at = offset();
        if (!at.base.is_constant()) at.base = b_(shl, {at.base, constant(2)});
        Instr& access = is_load() ? b_.emit(ldl, 1, {at.base}) : b_.emit(stl, 0, {at.base, s_[operands_[1]]});
        access.set(field::offset, s_.local_offset(instr_.immediate) + 4 * at.displacement);
        define(0, access);
    }

    // `sources` has the address. A comparison takes the expected word first.
    Instr& access(Op op, Words sources, uint32_t first, uint32_t words, isa::Modifiers modifiers,
                  const Operand& guard = {}) {
        Words data;
        if (is_atomic()) {
            for (size_t i = operands_.size(); i-- > 1;) data.push_back(s_[operands_[i]]);
            modifiers |= atomic_modifiers(ir::AtomicAccess::unpack(instr_.immediate).op);
        } else {
            for (uint32_t i = 0; i < words && !is_load(); ++i) data.push_back(s_[operands_[1 + first + i]]);
            modifiers |= size_of(words);
        }
        if (!is_load()) append_run(sources, data);
        if (guard.is_value()) sources.push_back(guard);
        Instr& instr = b_.emit(op, instr_.result_count != 0 && op != red ? words : 0, sources, modifiers);
        instr.set(field::guarded, guard.is_value());
        define(first, instr);
        return instr;
    }

    void access_shared() {
        const Offset at = offset();
        const Op op = is_load() ? lds : is_atomic() ? atoms : sts;
        for_each_piece(at, 4, [&](uint32_t first, uint32_t words) {
            access(op, {at.base}, first, words, {}).set(field::offset, at.displacement + 4 * first);
        });
    }

    Words add_to_address(size_t range, const Operand& bytes) {
        const Operand low = s_.table(range), high = s_.table(range + 4);
        Words address;
        if (is_constant(bytes, 0)) {
            append_run(address, {low, high});
            return address;
        }
        Instr& sum = b_.emit(iadd, 2, {bytes, low}, mod::sets_flags);
        sum.defs[1] = Def::physical(flags, 0);
        Instr& carry = b_.emit(iadd, 1, {constant(0), high, Operand::physical(flags, 0)}, mod::extended);
        carry.reads = memory::carry;
        append_run(address, {sum.defs[0].value(), carry.defs[0].value()});
        return address;
    }

    Op global_op() const {
        if (!is_atomic()) return is_load() ? ldg : stg;
        const bool combines = ir::AtomicAccess::unpack(instr_.immediate).op < ir::AtomicOp::exchange;
        return combines && !s_.is_used(instr_.result()) ? red : atom;
    }

    // The last byte's offset cannot wrap, because the access is aligned.
    void access_global(size_t range) {
        const Offset at = offset();
        const auto plus = [&](uint32_t bytes) {
            if (at.base.is_constant()) return constant(at.displacement + bytes);
            return at.displacement + bytes == 0 ? at.base : b_(iadd, {at.base, constant(at.displacement + bytes)});
        };
        const bool changes = instr_.op == I::load_storage && s_.usage.writes_memory;
        for_each_piece(at, 4, [&](uint32_t first, uint32_t words) {
            const Operand size = s_.table(range + offsetof(BufferRange, size));
            const Operand within = b_(isetp, {plus(4 * (first + words) - 1), size}, mod::compare(isa::Compare::lt));
            Instr& instr = access(global_op(), add_to_address(range, plus(4 * first)), first, words,
                                  mod::wide_address | mod::cache(changes), within);
            if (!changes) instr.reads = 0;
        });
    }

    Selector& s_;
    Builder& b_;
    const ir::Instr& instr_;
    const std::span<const ir::Value> operands_;
};

}  // namespace

void select_memory(Selector& s, const ir::Instr& instr) { MemorySelector(s, instr).run(); }

isa::Modifiers atomic_modifiers(ir::AtomicOp op) {
    using enum isa::Atomic;
    constexpr isa::Atomic atomics[] = {add, min, max, min, max, bit_and, bit_or, bit_xor, exchange, compare_and_swap};
    const bool has_sign = op == ir::AtomicOp::imin || op == ir::AtomicOp::imax;
    return mod::atomic(atomics[static_cast<size_t>(op)]) | mod::type(has_sign ? isa::Type::s32 : isa::Type::u32);
}

}  // namespace tepui::nv50
