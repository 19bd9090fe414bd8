// What names mean, and which precisions are the defaults, at the point that the parser has reached.
#pragma once

#include <vector>

#include "compiler/glsl/text/token.h"
#include "compiler/glsl/tree.h"

namespace tepui::glsl {

struct Symbol {
    enum class Kind : uint8_t { variable, type, function, block, subroutine_type };

    Kind kind = Kind::variable;
    Location at{};
    Variable* variable = nullptr;
    int32_t member = -1;  // of `variable`, if that is a block with no instance name
    const Type* type = nullptr;
    uint32_t block_modes = 0;  // one bit for each Mode that has a block of this name
    const Signature* subroutine_type = nullptr;

    Symbol* hidden = nullptr;
    uint32_t depth = 0;  // zero for built-in variables
};

class Scopes {
public:
    // A scope, for as long as this lives. Through a sealed one, only built-in variables can be seen.
    class Nested {
    public:
        explicit Nested(Scopes& scopes, bool sealed = false);
        ~Nested();
        Nested(const Nested&) = delete;
        Nested& operator=(const Nested&) = delete;

    private:
        Scopes& scopes_;
        uint32_t names_, precisions_, visible_from_;
    };

    explicit Scopes(Arena& arena) : arena_(arena) {}

    bool is_global() const { return depth_ == 1; }
    bool is_here(const Symbol* symbol) const { return symbol && symbol->depth == depth_; }
    Symbol* find(const Name* name) const;
    Symbol* add(Name* name, const Symbol& symbol);
    Symbol* add_builtin(Name* name, const Symbol& symbol);

    void set_precision(const Type* type, ir::Precision precision);
    ir::Precision precision(const Type* type) const;

private:
    struct DefaultPrecision {
        const Type* type;
        ir::Precision precision;
        uint32_t depth;
    };

    Arena& arena_;
    std::vector<Name*> names_;
    std::vector<DefaultPrecision> precisions_;
    uint32_t depth_ = 1, visible_from_ = 1;
};

}  // namespace tepui::glsl
