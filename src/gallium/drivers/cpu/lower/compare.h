#pragma once

#include "compiler/ir/expression.h"
#include "pipe/state.h"

namespace tepui::cpu {

template <class T>
ir::Bool compare(pipe::Compare function, ir::Expr<T> a, ir::Expr<T> b) {
    switch (function) {
    case pipe::Compare::less: return a < b;
    case pipe::Compare::equal: return a == b;
    case pipe::Compare::less_equal: return a <= b;
    case pipe::Compare::greater: return a > b;
    case pipe::Compare::not_equal: return a != b;
    case pipe::Compare::greater_equal: return a >= b;
    default: return {*a.builder, function == pipe::Compare::always};
    }
}

}  // namespace tepui::cpu
