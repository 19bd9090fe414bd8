// A small builder over LLVM's C API. A value is a scalar, or a vector with an element for each of a block's lanes, and
// most functions here take either.
#pragma once

#include <llvm-c/Core.h>

#include <span>
#include <string>
#include <vector>

#include "compiler/ir/opcode.h"

namespace tepui::jit {

using V = LLVMValueRef;
using Type = LLVMTypeRef;
using Block = LLVMBasicBlockRef;

constexpr unsigned lanes = 16;

struct Target {
    enum class Kind { avx2, avx512, neon };

    Kind kind;
    bool gather_instructions = false;

    bool is_x86() const { return kind != Kind::neon; }
    bool has_mask_registers() const { return kind == Kind::avx512; }
    unsigned register_lanes() const { return kind == Kind::avx512 ? 16 : kind == Kind::avx2 ? 8 : 4; }
};

class Emitter {
public:
    // Begins the module's one function, a jit::Entry.
    Emitter(LLVMModuleRef module, Target target);
    ~Emitter() { LLVMDisposeBuilder(builder_); }
    Emitter(const Emitter&) = delete;
    Emitter& operator=(const Emitter&) = delete;

    operator LLVMBuilderRef() const { return builder_; }
    V parameter(unsigned index) const { return LLVMGetParam(function_, index); }

    const Target target;
    const LLVMContextRef context;
    const Type i1, i8, i16, i32, i64, f16, f32, f64, pointer;

    static bool is_vector(V value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind; }
    static unsigned length(V vector) { return LLVMGetVectorSize(LLVMTypeOf(vector)); }
    static Type vector(Type element, unsigned count = lanes) { return LLVMVectorType(element, count); }
    // `element`, in as many lanes as `shape` has.
    static Type shaped(V shape, Type element) { return is_vector(shape) ? vector(element, length(shape)) : element; }

    V integer(uint64_t bits) const { return LLVMConstInt(i32, bits, false); }
    V constant_like(V like, uint64_t bits);
    // A vector whose element i is element(i).
    template <class Element>
    V constants(Type type, unsigned count, Element element) {
        std::vector<V> elements;
        for (unsigned i = 0; i < count; ++i) elements.push_back(LLVMConstInt(type, element(i), false));
        return LLVMConstVector(elements.data(), count);
    }

    V binary(LLVMOpcode op, V a, V b) { return LLVMBuildBinOp(builder_, op, a, b, ""); }
    V binary(LLVMOpcode op, V a, uint64_t b) { return binary(op, a, constant_like(a, b)); }
    V compare(LLVMIntPredicate predicate, V a, V b) { return LLVMBuildICmp(builder_, predicate, a, b, ""); }
    V compare(LLVMRealPredicate predicate, V a, V b) { return LLVMBuildFCmp(builder_, predicate, a, b, ""); }
    V select(V condition, V yes, V no) { return LLVMBuildSelect(builder_, condition, yes, no, ""); }
    V convert(LLVMOpcode op, V value, Type element) {
        return LLVMBuildCast(builder_, op, value, shaped(value, element), "");
    }
    V reinterpret(V value, Type type) { return LLVMBuildBitCast(builder_, value, type, ""); }
    // `overloads` are the types that the intrinsic's name leaves open.
    V intrinsic(std::string_view name, std::vector<Type> overloads, std::vector<V> arguments);

    V splat(V scalar, unsigned count = lanes);
    // Element i of the result is element pick(i) of a followed by b.
    template <class Pick>
    V shuffle(V a, V b, unsigned count, Pick pick) {
        return LLVMBuildShuffleVector(builder_, a, b, constants(i32, count, pick), "");
    }
    V slice(V whole, unsigned first, unsigned count);
    V concatenate(std::vector<V> parts);
    // Joins function(i) for each of `parts` pieces: for instructions that exist at one width only.
    template <class Function>
    V by_parts(unsigned parts, Function function) {
        std::vector<V> results;
        for (unsigned i = 0; i < parts; ++i) results.push_back(function(i));
        return concatenate(std::move(results));
    }

    // Without mask registers, LLVM would pack a vector of i1 into bytes wherever it crosses a branch. There a boolean
    // of the lanes is kept as words of zeros or ones, and is a condition only where it is used.
    Type boolean_lanes() const { return vector(target.has_mask_registers() ? i1 : i32); }
    V to_boolean(V condition);
    V to_condition(V boolean);
    V to_bits(V boolean);  // of the lanes, as a word
    V from_bits(V word);

    V address(V base, V offset);  // a pointer or 64 bits, plus signed bytes
    V load(Type type, V address, unsigned alignment = 1);
    V store(V value, V address, unsigned alignment = 1);
    V stack_memory(unsigned bytes);

    Block new_block() { return LLVMAppendBasicBlockInContext(context, function_, ""); }
    Block block() const { return LLVMGetInsertBlock(builder_); }
    void continue_in(Block next);
    void jump(Block to) { LLVMBuildBr(builder_, to); }
    // The way that `likely` names gets the registers and the straight line.
    void branch(V condition, Block yes, Block no, Block likely = nullptr);
    V phi(Block in, Type type);
    // The phi has this value when control comes from the current block.
    void feed(V phi, V value);

    // do { state = body(state); } while (state != last);
    template <class Body>
    void repeat(V first, V last, Body body) {
        const Block top = new_block(), after = new_block();
        const V state = phi(top, LLVMTypeOf(first));
        feed(state, first);
        jump(top);
        continue_in(top);
        const V next = body(state);
        feed(state, next);
        branch(compare(LLVMIntNE, next, last), top, after);
        continue_in(after);
    }

private:
    LLVMModuleRef module_;
    LLVMBuilderRef builder_;
    V function_;
};

// An ALU opcode, on operands of the types that its row names: all scalars, or all vectors.
V emit_alu(Emitter& emitter, ir::Op op, std::span<const V> operands);

}  // namespace tepui::jit
