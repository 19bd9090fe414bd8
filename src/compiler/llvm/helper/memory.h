// Memory that the lanes reach each on its own.
#pragma once

#include <functional>

#include "compiler/llvm/helper/emitter.h"

namespace tepui::jit {

struct LaneAccess {
    V base, offsets;
    V mask = nullptr;  // a boolean that is true in some lane; null for all of them
};

class Memory {
public:
    explicit Memory(Emitter& emitter) : e_(emitter) {}

    // `count` consecutive values of `bytes` each, zero-extended.
    std::vector<V> load(LaneAccess access, unsigned bytes, unsigned count);
    void store(const LaneAccess& access, unsigned bytes, std::span<const V> values);
    V atomic(const LaneAccess& access, ir::AtomicOp op, V values, V expected);
    V load_rows(V base, V offsets, V selectors);
    V look_up(V table, V indices);
    std::vector<V> look_up_window(V corner, V stride, std::vector<V> indices);

private:
    V spill(V vector, unsigned slot);
    V element(V spilled, V lane);
    template <class Body>
    void for_each_lane(const LaneAccess& access, Body body);
    V load_for_lane(V base, V spilled_offsets, unsigned lane, Type type);
    template <class Order = std::identity>
    V load_each(V base, V offsets, Type type, Order order = {});
    V gather(V base, V offsets, Type type);
    void load_pairs(V base, V offsets, std::vector<V>& words);
    void load_quads(V base, V offsets, std::vector<V>& words);
    void load_records(V base, V offsets, unsigned count, std::vector<V>& words);

    Emitter& e_;
    std::vector<V> slots_;
};

}  // namespace tepui::jit
