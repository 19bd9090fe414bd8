// Lowers one stage to SSA, in one walk of the tree from main, with every call inlined. A value of any type is its
// scalars in order. Variables become the IR's locals, which the optimiser then promotes.
//
// A sampler, an image or a counter is a number too, a handle, so that it passes through arrays, structures and
// parameters like any other scalar. Where a handle is not a constant, its use becomes a ladder of ifs.
#pragma once

#include "compiler/glsl/lower/join.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/layout.h"
#include "compiler/ir/texture.h"

namespace tepui::glsl {

// Limits on a stage with its calls inlined. The first counts nodes of the tree and the scalars that they compute or
// move; the second counts nested statements, expressions and calls, and keeps the walk within a 256 KiB stack.
constexpr uint32_t max_lowered_size = 1 << 22;
constexpr uint32_t max_lowered_depth = 400;

using ir::Value;
using Scalars = std::span<const Value>;

// The arithmetic of one operation (operations.cpp).
void lower_operation(ir::Builder& builder, const Operation& operation, std::span<const Scalars> operands,
                     std::span<Value> result);

// precision.cpp. Whether it may be evaluated at mediump.
bool is_relaxed(const Operation& operation);
bool is_relaxed(const Call& call);

class Lowering {
public:
    // Thrown from within the walk, which has nothing to undo.
    struct Refusal : Failure {};

    Lowering(const JoinedStage& stage, ir::Module& module);
    void run();

private:
    // Where a variable or a temporary value lives.
    struct Root {
        enum class Kind : uint8_t { values, local, input, constants, shared, uniform_block, storage_block };
        Kind kind;
        const Type* type;
        uint32_t id = 0;  // a local, a symbol, or the first word in shared memory
        Scalars values;
        std::span<bool> written;  // of an output, by scalar
    };

    // An index that is known only at run time.
    struct Step {
        uint32_t stride, count;
        const Step* outer;
    };

    // A part of a root. Offsets count scalars, but bytes in a block.
    struct Place {
        const Root* root = nullptr;
        const Type* type = nullptr;
        uint32_t offset = 0;
        Value dynamic = Value::none;  // is added to the offset
        const Step* steps = nullptr;  // what `dynamic` is made of
        Value in_range = Value::none;
        Value block = Value::none;  // the element of an array of blocks
        ir::Layout layout;
        uint8_t component_stride = 1;
        Components swizzle;  // of the vector, if the place is a swizzled argument of a reference parameter

        bool in_block() const { return root->kind >= Root::Kind::uniform_block; }
    };

    // How lanes may leave a statement other than by reaching its end.
    struct Exit {
        enum : uint8_t { none = 0, returns = 1, continues = 2, leaves_switch = 4, always = 8 };
    };
    using Exits = uint8_t;

    // The function that is being inlined. Its flags are locals that are true in the lanes which have so jumped.
    struct Frame {
        uint32_t unit;
        const Place* result = nullptr;
        ir::LocalId returned{}, continued{}, left_switch{};
        bool in_loop = false, break_leaves_switch = false;
    };

    enum class Access : uint8_t { load, store, atomic, count };

    struct Handle {
        ir::Reference reference;
        const Type* type;
    };

    // What reading an input emits.
    struct InputRead {
        ir::Op op = ir::Op::load_input;
        Scalars operands;
    };

    // lowering.cpp
    class Descent;
    void charge(uint64_t work);
    std::span<Value> allocate(uint32_t count);
    Scalars one(Value value);
    Scalars collect(ir::Results results);
    Value word(uint32_t bits) { return builder_.constant(bits); }
    Value truth(bool value) { return builder_.constant(value, ir::Width::b1); }
    Value to_word(Value value);
    Value from_word(Value value, const Type* type);
    uint32_t entry_for(std::vector<ir::Reference>& table, ir::Reference reference);
    template <class Emit>
    Scalars ladder(Value selector, std::span<const uint32_t> candidates, Emit emit);

    // interface.cpp
    void declare_globals();
    const Root* declare_global(const Global& global);
    uint32_t add_symbol(ir::Symbol symbol);
    Scalars system_values(const Global& global);
    Value system_value(ir::SystemValue first, uint32_t component = 0);
    Scalars fragment_coordinates();
    Scalars invocation_values(Builtin builtin);
    Value read_input(const Root& root, uint32_t scalar);
    void store_outputs();

    // statements.cpp
    Exits lower(Block block);
    Exits lower(const Stmt& statement);
    Exits lower_if(const If& chain);
    Exits lower_loop(const Loop& loop);
    Exits lower_switch(const Switch& statement);
    Exits lower_jump(const Jump& jump, Value condition);
    Value still_running(Exits exits);
    ir::LocalId new_flag();
    Value get_flag(ir::LocalId flag);
    void set_flag(ir::LocalId flag);
    Scalars call(const Call& call);
    Scalars call_subroutine(const Call& call);
    const Place* bind_argument(const Variable& parameter, const Expr& argument);
    Scalars run_function(const Definition& definition);

    // expressions.cpp
    Scalars evaluate(const Expr& expression);
    Value scalar(const Expr& expression) { return evaluate(expression)[0]; }
    Scalars constant(const Constant& constant);
    Scalars swizzle(const Swizzle& swizzle);
    Scalars operate(const Operation& operation);
    Scalars construct(const Construct& construct);
    Scalars assign(const Assign& assign);
    Scalars choose(const Conditional& conditional);
    Scalars array_length(const ArrayLength& length);

    // places.cpp
    const Place*& binding(const Variable& variable) { return bindings_[frame_->unit][variable.id]; }
    const Place* whole(const Root* root);
    const Place* new_local(const Type* type);
    const Place* new_values(const Type* type, Scalars values);
    const Place* constant_table(const Constant& constant);
    const Place* locate(const Expr& expression);
    const Place* locate_index(const Index& index);
    Place element(Place place, uint32_t index);
    Place element(Place place, Value index);
    Place member(Place place, uint32_t index);
    std::span<const uint32_t> offsets_within(const Place& place);
    template <class Visit>
    void for_each_vector(const Place& place, Visit& visit);
    Scalars load(const Place& place);
    void load_vector(const Place& place, std::span<Value> result);
    template <class Visit>
    void for_each_candidate(const Step* step, uint32_t offset, Visit& visit);
    static bool is_indexed(const Place& place);
    Value load_scalar(const Place& place, uint32_t component);
    Value fixed_scalar(const Root& root, const Type* type, uint32_t offset);
    void store(const Place& place, Scalars values);
    void store_vector(const Place& place, Scalars values);
    void store_local(const Place& place, uint32_t offset, Value value);
    Value address(const Place& place);
    template <class Emit>
    Scalars with_buffer(const Place& place, Emit emit);
    Scalars access_memory(const Place& place, Access access, Scalars data, uint32_t results,
                          ir::AtomicOp atomic = ir::AtomicOp::add);
    Value buffer_size(const Place& place);

    // resources.cpp
    Value handle(ir::Reference reference, const Type* type);
    template <class Emit>
    Scalars with_texture(Value handle, const Type* type, Emit emit);
    Scalars texture(const Texture& texture);
    ir::TextureOperands texture_operands(const Texture& texture, ir::TextureAccess& access);
    Scalars intrinsic(const Intrinsic& intrinsic);
    Scalars image_operation(const Intrinsic& intrinsic);
    Scalars memory_atomic(const Intrinsic& intrinsic);
    Scalars counter_operation(const Intrinsic& intrinsic);
    Scalars interpolate(const Intrinsic& intrinsic);

    const JoinedStage& stage_;
    ir::Module& module_;
    ir::Builder builder_;
    Arena scratch_;
    uint64_t size_ = 0;
    uint32_t depth_ = 0;
    bool calls_ftransform_ = false;
    Frame* frame_ = nullptr;
    std::vector<std::vector<const Place*>> bindings_;           // by unit and variable
    std::vector<std::pair<uint32_t, const Root*>> outputs_;     // with their symbols
    std::unordered_map<const uint32_t*, const Place*> tables_;  // by a constant's words
    uint32_t table_words_ = 0;
    std::unordered_map<const Type*, std::array<std::span<uint32_t>, 5>> offsets_;  // flattened, and in each layout
    std::vector<Handle> handles_;
    std::unordered_map<uint64_t, uint32_t> handle_numbers_;
    InputRead input_read_;
    std::optional<ir::LocalId> discarded_;
    uint32_t discards_ = 0;
};

// One level of the walk.
class Lowering::Descent {
public:
    explicit Descent(Lowering& lowering);
    ~Descent() { --lowering_.depth_; }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;

private:
    Lowering& lowering_;
};

// Runs emit(candidate) for the candidate that `selector` equals, or else for the last.
template <class Emit>
Scalars Lowering::ladder(Value selector, std::span<const uint32_t> candidates, Emit emit) {
    for (const uint32_t candidate : candidates.first(candidates.size() - 1)) {
        builder_.begin_if(builder_.alu(ir::Op::ieq, {selector, word(candidate)}));
        builder_.begin_else(emit(candidate));
    }
    Scalars values = emit(candidates.back());
    for (size_t i = 1; i < candidates.size(); ++i) values = collect(builder_.end_if(values));
    return values;
}

}  // namespace tepui::glsl
