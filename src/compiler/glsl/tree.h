// The GLSL IR: a typed tree, immutable once its unit is compiled. All of it lives in the unit's arena.
//
// What a reader may rely on:
// - Every conversion is explicit, and every constant expression is a Constant.
// - Operands are evaluated once each, from left to right. Compound assignments, ++ and --, and `out` arguments are
//   spelt out with temporaries:        a[i++] += x      =>      (t = i++, a[t] = a[t] + x)
// - Expressions and statements nest at most max_tree_depth deep, counted within one function. Long chains of operators
//   are cut into a Sequence, and a chain of `else if` is one If.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/glsl/operations.h"
#include "compiler/ir/type.h"

namespace tepui::glsl {

using ir::Type;

constexpr uint32_t max_tree_depth = 256;

enum class Mode : uint8_t {
    local,   // also the front end's temporaries, which have no name and no Declare
    global,  // private to an invocation
    parameter_in,
    parameter_out,
    parameter_inout,
    parameter_reference,  // of built-in functions: the argument itself, such as the memory of an atomic
    input,                // also system values, such as gl_VertexID
    output,
    uniform,
    buffer,
    shared,
};

// The built-in inputs and outputs. Where a name is both, as gl_Color is, the stage and the mode tell which is meant.
enum class Builtin : uint8_t {
    none,
    state,  // any built-in uniform, which its name identifies: gl_DepthRange, gl_NumSamples, gl_LightSource ...
    // clang-format off
    vertex_id, instance_id,
    position, point_size, clip_distance, per_vertex /* gl_in */, primitive_id_in, primitive_id, layer,
    frag_coord, front_facing, point_coord, helper_invocation, sample_id, sample_position, sample_mask_in,
    frag_color, frag_data, secondary_frag_color, secondary_frag_data, frag_depth, sample_mask,
    num_workgroups, workgroup_id, local_invocation_id, global_invocation_id, local_invocation_index,
    // The compatibility profile.
    vertex, normal, color, secondary_color, fog_coord,
    multi_tex_coord0, multi_tex_coord1, multi_tex_coord2, multi_tex_coord3,
    multi_tex_coord4, multi_tex_coord5, multi_tex_coord6, multi_tex_coord7,
    clip_vertex, front_color, back_color, front_secondary_color, back_secondary_color, tex_coord, fog_frag_coord,
    // clang-format on
    count
};

// For the members of gl_in, which have only their names.
Builtin builtin_named(std::string_view name);

// What a built-in function demands of an argument.
enum class Demand : uint8_t { none, constant, texel_offset, gather_offset, component, memory, interpolant };

struct Constant;
struct Signature;

// An interface block is one variable, of block type or an array of it, whose members are reached through Field. Its
// name is the instance name, and empty if there is none. gl_Position and its like are variables of their own.
struct Variable {
    std::string_view name;
    const Type* type = nullptr;  // may be an unsized array: see max_index
    Mode mode = Mode::local;
    Builtin builtin = Builtin::none;
    Demand demand = Demand::none;
    ir::Qualifiers qualifiers;
    bool read_only = false;
    bool used = false;        // the text refers to it, reachably or not
    bool assigned = false;    // the text writes it
    bool redeclared = false;  // a built-in that the shader declared again, alone or in gl_PerVertex
    bool initialized = false;
    uint32_t id = 0;                  // dense within the unit, below Unit::variable_count
    int32_t max_index = -1;           // the highest constant index of the outermost array
    const Constant* value = nullptr;  // of a const variable, or the initialiser of a uniform or a global if constant
    const Signature* subroutine_type = nullptr;  // of a subroutine uniform
};

// A node of the tree: switch on `kind`, then take node->as<Swizzle>().
template <class Kind>
struct Node {
    Kind kind;

    template <class T>
    const T& as() const {
        return static_cast<const T&>(*this);
    }
    template <class T>
    const T* try_as() const {
        return kind == T::tag ? static_cast<const T*>(this) : nullptr;
    }
};

enum class ExprKind : uint8_t {
    constant,
    variable,
    index,
    field,
    swizzle,
    operation,
    construct,
    assign,
    conditional,
    sequence,
    call,
    texture,
    intrinsic,
    array_length,
};

struct Expr : Node<ExprKind> {
    bool has_effects = false;
    uint16_t depth = 1;
    const Type* type = nullptr;
};

using Exprs = std::span<const Expr* const>;

// The value flattened: elements and members in order, matrices by column, one word a scalar, booleans 0 or 1. A
// Sequence that has no result ends with a Constant of type void.
struct Constant : Expr {
    static constexpr ExprKind tag = ExprKind::constant;
    std::span<const uint32_t> words;
};

// Dereferences are VariableRef, and Index and Field of any expression; those of a buffer or a block are its loads. An
// array may get its size after a use, so take the type of a variable from the variable.
struct VariableRef : Expr {
    static constexpr ExprKind tag = ExprKind::variable;
    const Variable* variable;
};

// Of an array, a matrix or a vector, by an int or a uint. A constant index is within the size, if there is one.
struct Index : Expr {
    static constexpr ExprKind tag = ExprKind::index;
    const Expr* base;
    const Expr* index;
};

struct Field : Expr {
    static constexpr ExprKind tag = ExprKind::field;
    const Expr* base;
    uint32_t member;
};

struct Components {
    uint8_t count = 0;
    uint8_t at[4] = {};
};

// Of a vector or a scalar.
struct Swizzle : Expr {
    static constexpr ExprKind tag = ExprKind::swizzle;
    const Expr* base;
    Components components;
};

struct Operation : Expr {
    static constexpr ExprKind tag = ExprKind::operation;
    Op op;
    Exprs operands;
};

// Any type, from the first type->scalars of its flattened operands, whose base types are already right.
struct Construct : Expr {
    static constexpr ExprKind tag = ExprKind::construct;
    Exprs operands;
};

// The target is a dereference of a variable, evaluated before the value. With a mask, component i of the value goes to
// component mask.at[i] of the target; with none, the whole is written. The result is the value.
struct Assign : Expr {
    static constexpr ExprKind tag = ExprKind::assign;
    const Expr* target;
    Components mask;
    const Expr* value;
};

// ?: and, where the right side has effects, && and ||. Evaluates one branch, which may be void.
struct Conditional : Expr {
    static constexpr ExprKind tag = ExprKind::conditional;
    const Expr* condition;
    const Expr* if_true;
    const Expr* if_false;
};

// The result is the last operand's.
struct Sequence : Expr {
    static constexpr ExprKind tag = ExprKind::sequence;
    Exprs operands;
};

// The argument of an `out` or `inout` parameter is a VariableRef to a temporary of its own, so it can be bound without
// a copy. That of a reference parameter is a dereference, or a swizzle of one.
struct Call : Expr {
    static constexpr ExprKind tag = ExprKind::call;
    const Signature* callee;
    Exprs arguments;
};

// Texture and Intrinsic appear only within built-in functions.
struct Texture : Expr {
    static constexpr ExprKind tag = ExprKind::texture;
    TextureOp op;
    const Expr* sampler;
    EnumArray<TextureOperand, const Expr*> operands;  // null where absent
};

struct Intrinsic : Expr {
    static constexpr ExprKind tag = ExprKind::intrinsic;
    IntrinsicOp op;
    Exprs operands;
};

// .length() of a storage block's last member, or of an array that gets its size when the program is linked.
struct ArrayLength : Expr {
    static constexpr ExprKind tag = ExprKind::array_length;
    const Expr* array;
};

enum class StmtKind : uint8_t { declare, evaluate, if_chain, loop, switch_cases, jump };

struct Stmt : Node<StmtKind> {};

// Scopes are resolved, so braces leave no trace.
using Block = std::span<const Stmt* const>;

// A local variable begins its life here, undefined. An initialiser follows as an assignment.
struct Declare : Stmt {
    static constexpr StmtKind tag = StmtKind::declare;
    const Variable* variable;
};

struct Evaluate : Stmt {
    static constexpr StmtKind tag = StmtKind::evaluate;
    const Expr* expression;
};

// if, any number of else if, and else.
struct If : Stmt {
    static constexpr StmtKind tag = StmtKind::if_chain;
    struct Branch {
        const Expr* condition;
        Block body;
    };
    std::span<const Branch> branches;
    Block otherwise;
};

// for, while and do. `continue` goes on with the step, and then the condition.
struct Loop : Stmt {
    static constexpr StmtKind tag = StmtKind::loop;
    bool test_first;        // false for do
    const Expr* condition;  // or null
    const Expr* step;       // or null
    Block body;
};

// Each case falls through to the next.
struct Switch : Stmt {
    static constexpr StmtKind tag = StmtKind::switch_cases;
    struct Case {
        std::span<const uint32_t> labels;
        bool is_default;
        Block body;
    };
    const Expr* selector;
    std::span<const Case> cases;
};

enum class JumpKind : uint8_t { break_out, continue_loop, return_from, discard };

struct Jump : Stmt {
    static constexpr StmtKind tag = StmtKind::jump;
    JumpKind jump;
    const Expr* value;  // what is returned, or null
};

// One overload of a function.
struct Signature {
    std::string_view name;
    const Type* result = nullptr;
    std::span<const Variable* const> parameters;
    Block body;
    std::span<const Signature* const> callees;  // the shader's own functions that the body calls, each once
    ir::Precision result_precision = ir::Precision::none;
    bool defined = false;  // if not, another unit of the stage must define it, or no reachable code call it
    bool builtin = false;

    bool is_subroutine_type = false;                     // see check/subroutines.cpp
    std::span<const Signature* const> subroutine_types;  // those that may select this function
    int32_t subroutine_index = -1;                       // if the shader gives one
};

}  // namespace tepui::glsl
