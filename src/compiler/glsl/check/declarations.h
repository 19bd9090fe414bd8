// The rules for declarations, which the parser applies as it reads them.
#pragma once

#include "compiler/glsl/check/qualifiers.h"

namespace tepui::glsl {

// A variable, a member or a parameter. One that has no name has a token that is no word.
struct Declarator {
    const Specifiers& specifiers;
    const Token& name;
    const Type* type;
};

// Members as they are read, with their own qualifiers.
struct MemberList {
    std::vector<ir::Member> members;
    std::vector<const Token*> names;
};

// types.cpp

uint32_t check_array_size(Context& context, const Operand& size);
const Type* make_array(Context& context, const Type* element, uint32_t length, Location at);
// `declared`, with each missing size taken from `actual`.
const Type* with_sizes_of(Context& context, const Type* declared, const Type* actual);
// Sizes an array type that one variable or member has to itself, so that all uses so far see it.
void set_length(const Type* array, uint32_t length);
bool has_unsized(const Type* type);
void check_value_size(Context& context, const Type* type, Location at);
void check_type_size(Context& context, const Type* type, Location at);
void add_member(Context& context, MemberList& list, const Declarator& member, const ir::Qualifiers& qualifiers);
void add_struct_member(Context& context, MemberList& list, const Declarator& member);
const Type* declare_struct(Context& context, const Token& name, const MemberList& list);

// variables.cpp

// Gives the assignment that initialises the variable, if it needs one. Local variables add a Declare.
struct Declared {
    const Variable* variable = nullptr;  // null if there is nothing to store
    const Expr* initialization = nullptr;
};
Declared declare_variable(Context& context, const Declarator& declarator, const Operand* initializer);
void declare_nothing(Context& context, const Specifiers& specifiers, const Type* type, Location at);
void declare_invariant(Context& context, const Token& name);

// interface.cpp: what variables and blocks share with other stages and with the application.

// Gives the mode of a declaration at global scope.
Mode check_storage(Context& context, const Specifiers& specifiers);
void check_varying(Context& context, const Declarator& declarator, Mode mode, const ir::Qualifiers& qualifiers);
void check_stage_variable(Context& context, const Declarator& declarator, Variable& variable);
void check_uniform(Context& context, const Declarator& declarator, Variable& variable);
void check_binding(Context& context, const Layout& layout, const Type* type, uint32_t bindings);
void check_invariant(Context& context, Mode mode, Builtin builtin, Location at);
void size_geometry_input(Context& context, const Variable& variable, Location at);
uint32_t& counter_offset(Context& context, const Layout& layout, Location at);
void check_fragment_writes(Context& context);  // at the end of the shader

// stage_layout.cpp: `layout(...) in;` and its like.

void declare_defaults(Context& context, const Specifiers& specifiers);

// blocks.cpp

struct BlockHeader {
    const Specifiers& specifiers;
    const Token& name;
    Mode mode;
    BlockDefaults layout;
};
BlockHeader begin_block(Context& context, const Specifiers& specifiers, const Token& name);
void add_block_member(Context& context, const BlockHeader& block, MemberList& list, const Declarator& member);
const Type* end_block(Context& context, const BlockHeader& block, const MemberList& list);
void declare_block(Context& context, const BlockHeader& block, const MemberList& list, const Declarator& instance);
void apply_block_layout(Context& context, const Layout& layout, Mode mode, BlockDefaults& defaults);
void size_block_members(Context& context);  // at the end of the shader

// redeclarations.cpp

// Null if the name is new to this scope.
Variable* redeclare_variable(Context& context, const Declarator& declarator, Mode mode);
void redeclare_per_vertex(Context& context, const BlockHeader& block, const MemberList& list,
                          const Declarator& instance);

// functions.cpp

bool same_parameters(const Signature& a, const Signature& b);
const Variable* make_parameter(Context& context, const Declarator& declarator);
Signature* make_signature(Context& context, const Declarator& function, std::span<const Variable* const> parameters);
// Gives the signature that calls refer to, which is that of the first declaration.
Signature* declare_function(Context& context, const Token& name, Signature* signature, bool is_definition);
void check_recursion(Context& context);

// subroutines.cpp

void declare_subroutine_type(Context& context, const Token& name, Signature* type);
const Signature* find_subroutine_type(Context& context, const Token& name);
void declare_subroutine_uniform(Context& context, const Declarator& declarator, const Signature* type);
void declare_subroutine(Context& context, const Specifiers& specifiers, const Token& name, Signature& function);
void finish_subroutines(Context& context);  // at the end of the shader

}  // namespace tepui::glsl
