// Branches that yield values.
#pragma once

#include <vector>

#include "compiler/ir/expression.h"

namespace tepui::cpu {

// Emits `if (condition) change(values)`. Elements that hold no value must stay so.
template <class Change>
void change_if(ir::Bool condition, std::span<ir::UInt> values, Change change) {
    ir::Builder& builder = *condition.builder;
    const auto current = [&] {
        std::vector<ir::Value> list;
        for (const ir::UInt value : values)
            if (value.builder) list.push_back(value);
        return list;
    };
    const std::vector<ir::Value> before = current();
    builder.begin_if(condition);
    change();
    builder.begin_else(current());
    const ir::Results results = builder.end_if(before);
    uint32_t next = 0;
    for (ir::UInt& value : values)
        if (value.builder) value.value = results[next++];
}

}  // namespace tepui::cpu
