#include "compiler/llvm/helper/memory.h"

#include "util/enum_array.h"

namespace tepui::jit {
namespace {

using ir::AtomicOp;
using Kind = Target::Kind;

constexpr EnumArray<AtomicOp, LLVMAtomicRMWBinOp> atomic_operations = {{
    LLVMAtomicRMWBinOpAdd,
    LLVMAtomicRMWBinOpMin,
    LLVMAtomicRMWBinOpMax,
    LLVMAtomicRMWBinOpUMin,
    LLVMAtomicRMWBinOpUMax,
    LLVMAtomicRMWBinOpAnd,
    LLVMAtomicRMWBinOpOr,
    LLVMAtomicRMWBinOpXor,
    LLVMAtomicRMWBinOpXchg,
}};

// In a shuffle of two vectors that works within each 128 bits, as the cheap ones do: where element `within` of i's
// group of four is, counting on from the first vector's four into the second's.
unsigned in_group(unsigned i, unsigned within) { return i / 4 * 4 + within % 4 + within / 4 * lanes; }

}  // namespace

// Loading a lane back from the stack spares the vector unit. `volatile` keeps LLVM from extracting it instead.
V Memory::spill(V vector, unsigned slot) {
    while (slots_.size() <= slot) slots_.push_back(e_.stack_memory(4 * lanes));
    LLVMSetVolatile(e_.store(vector, slots_[slot], 4 * lanes), true);
    return slots_[slot];
}

V Memory::element(V spilled, V lane) { return LLVMBuildGEP2(e_, e_.i32, spilled, &lane, 1, ""); }

// body(lane, address), from the lowest lane of the mask up. It uses slot 0.
template <class Body>
void Memory::for_each_lane(const LaneAccess& access, Body body) {
    const V offsets = spill(access.offsets, 0);
    const V all = e_.convert(LLVMZExt, access.mask ? e_.to_bits(access.mask) : e_.integer(0xffff), e_.i64);
    e_.repeat(all, LLVMConstNull(e_.i64), [&](V bits) {
        const V lane = e_.intrinsic("llvm.cttz", {e_.i64}, {bits, LLVMConstAllOnes(e_.i1)});
        body(lane, e_.address(access.base, e_.load(e_.i32, element(offsets, lane), 4)));
        return e_.binary(LLVMAnd, bits, e_.binary(LLVMSub, bits, 1));
    });
}

V Memory::load_for_lane(V base, V spilled_offsets, unsigned lane, Type type) {
    return e_.load(type, e_.address(base, e_.load(e_.i32, element(spilled_offsets, e_.integer(lane)), 4)));
}

// Element i is what lane order(i) loads.
template <class Order>
V Memory::load_each(V base, V offsets, Type type, Order order) {
    const V spilled = spill(offsets, 0);
    const unsigned count = 128 / LLVMGetIntTypeWidth(type);
    return e_.by_parts(lanes / count, [&](unsigned part) {
        V values = LLVMGetPoison(e_.vector(type, count));
        for (unsigned i = 0; i < count; ++i) {
            const V value = load_for_lane(base, spilled, order(part * count + i), type);
            values = LLVMBuildInsertElement(e_, values, value, e_.integer(i), "");
        }
        return values;
    });
}

// Of words, or of pairs of them.
V Memory::gather(V base, V offsets, Type type) {
    if (!e_.target.gather_instructions) return load_each(base, offsets, type);
    const bool pairs = type == e_.i64;
    const unsigned count = e_.target.register_lanes() >> pairs;
    const Type part = e_.vector(type, count);
    return e_.by_parts(lanes / count, [&](unsigned i) {
        const V indices = e_.slice(offsets, i * count, count);
        if (e_.target.kind == Kind::avx512) {
            return e_.intrinsic(
                pairs ? "llvm.x86.avx512.mask.gather.dpq.512" : "llvm.x86.avx512.mask.gather.dpi.512", {},
                {LLVMConstNull(part), base, indices, LLVMConstAllOnes(e_.vector(e_.i1, count)), e_.integer(1)});
        }
        return e_.intrinsic(
            pairs ? "llvm.x86.avx2.gather.d.q.256" : "llvm.x86.avx2.gather.d.d.256", {},
            {LLVMConstNull(part), base, indices, LLVMConstAllOnes(part), LLVMConstInt(e_.i8, 1, false)});
    });
}

// Scalar loads may come in any order, and in this one a shuffle within 128 bits sorts them out.
void Memory::load_pairs(V base, V offsets, std::vector<V>& words) {
    const bool in_order = e_.target.gather_instructions;
    const auto order = [](unsigned i) { return i % 8 / 2 * 4 + i / 8 * 2 + i % 2; };
    const V loaded = in_order ? gather(base, offsets, e_.i64) : load_each(base, offsets, e_.i64, order);
    const V pairs = e_.reinterpret(loaded, e_.vector(e_.i32, 2 * lanes));
    const V low = e_.slice(pairs, 0, lanes), high = e_.slice(pairs, lanes, lanes);
    for (unsigned word : {0, 1}) {
        words.push_back(e_.shuffle(
            low, high, lanes, [&](unsigned i) { return in_order ? 2 * i + word : in_group(i, i % 4 * 2 + word); }));
    }
}

// Each lane's four words in one load, and a transpose within each group of four lanes.
void Memory::load_quads(V base, V offsets, std::vector<V>& words) {
    const V spilled = spill(offsets, 0);
    V rows[4];
    for (unsigned row = 0; row < 4; ++row)
        rows[row] = e_.by_parts(
            4, [&](unsigned group) { return load_for_lane(base, spilled, 4 * group + row, e_.vector(e_.i32, 4)); });
    for (unsigned half : {0, 2}) {
        const auto interleave = [&](unsigned i) { return in_group(i, half + i % 4 / 2 + i % 2 * 4); };
        const V low = e_.shuffle(rows[0], rows[1], lanes, interleave),
                high = e_.shuffle(rows[2], rows[3], lanes, interleave);
        for (unsigned pair : {0, 2})
            words.push_back(
                e_.shuffle(low, high, lanes, [&](unsigned i) { return in_group(i, pair + i % 2 + i % 4 / 2 * 4); }));
    }
}

// As load_quads, for records of three or four words that are likely to follow one another, as vertices do.
void Memory::load_records(V base, V offsets, unsigned count, std::vector<V>& words) {
    const V first = LLVMBuildExtractElement(e_, offsets, e_.integer(0), "");
    const V steps = e_.constants(e_.i32, lanes, [&](unsigned i) { return 4 * count * i; });
    const V apart = e_.compare(LLVMIntNE, e_.binary(LLVMSub, offsets, steps), e_.splat(first));
    const Block packed = e_.new_block(), scattered = e_.new_block(), after = e_.new_block();
    for (unsigned i = 0; i < count; ++i) words.push_back(e_.phi(after, e_.vector(e_.i32)));
    const auto finish = [&](const std::vector<V>& loaded, Block next) {
        for (unsigned i = 0; i < count; ++i) e_.feed(words[words.size() - count + i], loaded[i]);
        e_.jump(after);
        e_.continue_in(next);
    };
    e_.branch(e_.compare(LLVMIntEQ, e_.to_bits(e_.to_boolean(apart)), e_.integer(0)), packed, scattered);

    e_.continue_in(packed);
    const V all = e_.load(e_.vector(e_.i32, count * lanes), e_.address(base, first));
    std::vector<V> loaded;
    for (unsigned word = 0; word < count; ++word)
        loaded.push_back(e_.shuffle(all, all, lanes, [&](unsigned i) { return count * i + word; }));
    finish(loaded, scattered);

    loaded.clear();
    load_quads(base, offsets, loaded);
    finish(loaded, after);
}

std::vector<V> Memory::load(LaneAccess access, unsigned bytes, unsigned count) {
    // Lanes outside the mask load what the first within it does, which needs no masked instruction.
    const V active = access.mask ? e_.to_condition(access.mask) : nullptr;
    if (active) {
        const V first = e_.intrinsic("llvm.cttz", {e_.i32}, {e_.to_bits(access.mask), LLVMConstAllOnes(e_.i1)});
        const V safe = e_.load(e_.i32, element(spill(access.offsets, 1), first), 4);
        access.offsets = e_.select(active, access.offsets, e_.splat(safe));
    }

    std::vector<V> values;
    while (values.size() < count) {
        const V base = e_.address(access.base, e_.integer(values.size() * bytes));
        const size_t left = count - values.size();
        if (bytes < 4) {
            values.push_back(
                e_.convert(LLVMZExt, load_each(base, access.offsets, bytes == 1 ? e_.i8 : e_.i16), e_.i32));
        } else if (left >= 3) {
            load_records(base, access.offsets, left == 3 ? 3 : 4, values);
        } else if (left >= 2) {
            load_pairs(base, access.offsets, values);
        } else {
            values.push_back(gather(base, access.offsets, e_.i32));
        }
    }
    if (active) {
        for (V& value : values) value = e_.select(active, value, e_.constant_like(value, 0));
    }
    return values;
}

void Memory::store(const LaneAccess& access, unsigned bytes, std::span<const V> values) {
    const Type type = LLVMIntTypeInContext(e_.context, 8 * bytes);
    for (size_t i = 0; i < values.size(); ++i) spill(values[i], 1 + i);
    for_each_lane(access, [&](V lane, V address) {
        for (size_t i = 0; i < values.size(); ++i)
            e_.store(e_.load(type, element(slots_[1 + i], lane), 4), e_.address(address, e_.integer(i * bytes)));
    });
}

V Memory::atomic(const LaneAccess& access, AtomicOp op, V values, V expected) {
    constexpr LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    const V results = spill(e_.constant_like(values, 0), 1), operands = spill(values, 2), guesses = spill(expected, 3);
    for_each_lane(access, [&](V lane, V address) {
        const V operand = e_.load(e_.i32, element(operands, lane), 4);
        V old = nullptr;
        if (op == AtomicOp::compare_exchange) {
            const V guess = e_.load(e_.i32, element(guesses, lane), 4);
            old = LLVMBuildExtractValue(e_, LLVMBuildAtomicCmpXchg(e_, address, guess, operand, order, order, false), 0,
                                        "");
        } else {
            old = LLVMBuildAtomicRMW(e_, atomic_operations[op], address, operand, order, false);
        }
        e_.store(old, element(results, lane), 4);
    });
    return e_.load(e_.vector(e_.i32), results, 4 * lanes);
}

V Memory::load_rows(V base, V offsets, V selectors) {
    constexpr const char* by_kind[] = {"llvm.x86.avx2.pshuf.b", "llvm.x86.avx512.pshuf.b.512",
                                       "llvm.aarch64.neon.tbl1"};
    const unsigned count = e_.target.register_lanes();
    const Type bytes = e_.vector(e_.i8, 4 * count);
    return e_.by_parts(lanes / count, [&](unsigned part) {
        const V rows = e_.by_parts(count / 4, [&](unsigned row) {
            const V offset = LLVMBuildExtractElement(e_, offsets, e_.integer(part * count + 4 * row), "");
            return e_.load(e_.vector(e_.i8, 16), e_.address(base, offset));
        });
        const V selected = e_.intrinsic(by_kind[static_cast<size_t>(e_.target.kind)],
                                        e_.target.is_x86() ? std::vector<Type>{} : std::vector{bytes},
                                        {rows, e_.reinterpret(e_.slice(selectors, part * count, count), bytes)});
        return e_.reinterpret(selected, e_.vector(e_.i32, count));
    });
}

V Memory::look_up(V table, V indices) {
    if (!e_.target.is_x86()) return load_each(table, e_.binary(LLVMShl, e_.binary(LLVMAnd, indices, 15), 2), e_.i32);
    const V words = e_.load(e_.vector(e_.i32), table);
    if (e_.target.kind == Kind::avx512) return e_.intrinsic("llvm.x86.avx512.permvar.si.512", {}, {words, indices});
    const auto from_half = [&](unsigned first) {
        return e_.by_parts(2, [&](unsigned i) {
            return e_.intrinsic("llvm.x86.avx2.permd", {}, {e_.slice(words, first, 8), e_.slice(indices, 8 * i, 8)});
        });
    };
    return e_.select(e_.to_condition(e_.binary(LLVMShl, indices, 28)), from_half(8), from_half(0));
}

std::vector<V> Memory::look_up_window(V corner, V stride, std::vector<V> indices) {
    if (e_.target.kind != Kind::avx512) {
        for (V& index : indices) {
            const V row = e_.binary(LLVMAnd, e_.binary(LLVMLShr, index, 3), 7), column = e_.binary(LLVMAnd, index, 7);
            const V offsets =
                e_.binary(LLVMAdd, e_.binary(LLVMMul, row, e_.splat(stride)), e_.binary(LLVMShl, column, 2));
            index = gather(corner, offsets, e_.i32);
        }
        return indices;
    }
    const V step = e_.convert(LLVMSExt, stride, e_.i64);
    V two_rows[4];
    for (unsigned i = 0; i < 4; ++i) {
        two_rows[i] = e_.by_parts(2, [&](unsigned row) {
            return e_.load(e_.vector(e_.i32, 8), e_.address(corner, e_.binary(LLVMMul, step, 2 * i + row)));
        });
    }
    for (V& index : indices) {
        const auto among_four = [&](unsigned i) {
            return e_.intrinsic("llvm.x86.avx512.vpermi2var.d.512", {}, {two_rows[i], index, two_rows[i + 1]});
        };
        const V upper = e_.compare(LLVMIntEQ, e_.binary(LLVMAnd, index, 32), e_.constant_like(index, 0));
        index = e_.select(upper, among_four(0), among_four(2));
    }
    return indices;
}

}  // namespace tepui::jit
