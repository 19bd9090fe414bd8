#include "compiler/ir/scopes.h"

namespace tepui::ir {

Scopes::Scopes(const Function& function) : entries_(function.instrs.size()) {
    uint32_t scope = top, loop = top;
    for (uint32_t i = 0; i < entries_.size(); ++i) {
        const Op op = function.instrs[i].op;
        entries_[i] = {.scope = scope, .loop = loop, .is_else = op == Op::else_};
        if (closes_scope(op)) {
            entries_[scope].end = i;
            loop = loop_of(scope);
            scope = parent(scope);
        }
        if (opens_scope(op)) scope = i;
        if (op == Op::loop) loop = i;
    }
}

}  // namespace tepui::ir
