// Branches that yield values.
#pragma once

#include <vector>

#include "gallium/auxiliary/texel_code.h"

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

using Texels = std::vector<aux::Words>;

// Emits `condition ? then() : otherwise()`.
template <class Then, class Else>
Texels choose(ir::Bool condition, Then then, Else otherwise) {
    ir::Builder& builder = *condition.builder;
    const auto values_of = [](const Texels& texels) {
        std::vector<ir::Value> values;
        for (const aux::Words& texel : texels)
            for (size_t i = 0; i < 4 && texel[i].builder; ++i) values.push_back(texel[i]);
        return values;
    };
    builder.begin_if(condition);
    builder.begin_else(values_of(then()));
    Texels texels = otherwise();
    const ir::Results results = builder.end_if(values_of(texels));
    uint32_t next = 0;
    for (aux::Words& texel : texels)
        for (size_t i = 0; i < 4 && texel[i].builder; ++i) texel[i].value = results[next++];
    return texels;
}

}  // namespace tepui::cpu
