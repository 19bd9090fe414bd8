#include "compiler/glsl/check/scopes.h"

namespace tepui::glsl {

Scopes::Nested::Nested(Scopes& scopes, bool sealed)
    : scopes_(scopes),
      names_(scopes.names_.size()),
      precisions_(scopes.precisions_.size()),
      visible_from_(scopes.visible_from_) {
    ++scopes.depth_;
    if (sealed) scopes.visible_from_ = scopes.depth_;
}

Scopes::Nested::~Nested() {
    for (; scopes_.names_.size() > names_; scopes_.names_.pop_back()) {
        Name* name = scopes_.names_.back();
        name->symbol = name->symbol->hidden;
    }
    scopes_.precisions_.resize(precisions_);
    scopes_.visible_from_ = visible_from_;
    --scopes_.depth_;
}

Symbol* Scopes::find(const Name* name) const {
    Symbol* symbol = name->symbol;
    return symbol && (symbol->depth == 0 || symbol->depth >= visible_from_) ? symbol : nullptr;
}

Symbol* Scopes::add(Name* name, const Symbol& symbol) {
    names_.push_back(name);
    Symbol* added = add_builtin(name, symbol);
    added->depth = depth_;
    return added;
}

Symbol* Scopes::add_builtin(Name* name, const Symbol& symbol) {
    Symbol* added = arena_.make<Symbol>(symbol);
    added->hidden = std::exchange(name->symbol, added);
    return added;
}

void Scopes::set_precision(const Type* type, ir::Precision precision) {
    for (size_t i = precisions_.size(); i-- > 0 && precisions_[i].depth == depth_;) {
        if (precisions_[i].type != type) continue;
        precisions_[i].precision = precision;
        return;
    }
    precisions_.push_back({type, precision, depth_});
}

ir::Precision Scopes::precision(const Type* type) const {
    for (size_t i = precisions_.size(); i-- > 0;)
        if (precisions_[i].type == type) return precisions_[i].precision;
    return ir::Precision::none;
}

}  // namespace tepui::glsl
