#include "compiler/llvm/helper/emitter.h"

#include <iterator>

namespace tepui::jit {

Emitter::Emitter(LLVMModuleRef module, Target for_target)
    : target(for_target),
      context(LLVMGetModuleContext(module)),
      i1(LLVMInt1TypeInContext(context)),
      i8(LLVMInt8TypeInContext(context)),
      i16(LLVMInt16TypeInContext(context)),
      i32(LLVMInt32TypeInContext(context)),
      i64(LLVMInt64TypeInContext(context)),
      f16(LLVMHalfTypeInContext(context)),
      f32(LLVMFloatTypeInContext(context)),
      f64(LLVMDoubleTypeInContext(context)),
      pointer(LLVMPointerTypeInContext(context, 0)),
      module_(module),
      builder_(LLVMCreateBuilderInContext(context)) {
    Type parameters[] = {pointer, pointer, i64, pointer};
    const Type type = LLVMFunctionType(LLVMVoidTypeInContext(context), parameters, std::size(parameters), false);
    function_ = LLVMAddFunction(module, "kernel", type);
    LLVMPositionBuilderAtEnd(builder_, new_block());
}

V Emitter::constant_like(V like, uint64_t bits) {
    if (!is_vector(like)) return LLVMConstInt(LLVMTypeOf(like), bits, false);
    return constants(LLVMGetElementType(LLVMTypeOf(like)), length(like), [&](unsigned) { return bits; });
}

V Emitter::intrinsic(std::string_view name, std::vector<Type> overloads, std::vector<V> arguments) {
    const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
    const V callee = LLVMGetIntrinsicDeclaration(module_, id, overloads.data(), overloads.size());
    return LLVMBuildCall2(builder_, LLVMGlobalGetValueType(callee), callee, arguments.data(), arguments.size(), "");
}

V Emitter::splat(V scalar, unsigned count) {
    const V poison = LLVMGetPoison(vector(LLVMTypeOf(scalar), count));
    const V first = LLVMBuildInsertElement(builder_, poison, scalar, integer(0), "");
    return LLVMBuildShuffleVector(builder_, first, poison, LLVMConstNull(vector(i32, count)), "");
}

V Emitter::slice(V whole, unsigned first, unsigned count) {
    if (count == length(whole)) return whole;
    return shuffle(whole, whole, count, [&](unsigned i) { return first + i; });
}

V Emitter::concatenate(std::vector<V> parts) {
    for (; parts.size() > 1; parts.resize(parts.size() / 2)) {
        for (size_t i = 0; i < parts.size(); i += 2)
            parts[i / 2] = shuffle(parts[i], parts[i + 1], 2 * length(parts[i]), [](unsigned j) { return j; });
    }
    return parts[0];
}

V Emitter::to_boolean(V condition) {
    return is_vector(condition) && !target.has_mask_registers() ? convert(LLVMSExt, condition, i32) : condition;
}

V Emitter::to_condition(V boolean) {
    if (!is_vector(boolean) || target.has_mask_registers()) return boolean;
    return compare(LLVMIntSLT, boolean, constant_like(boolean, 0));
}

V Emitter::to_bits(V boolean) {
    if (target.kind != Target::Kind::avx2) return convert(LLVMZExt, reinterpret(to_condition(boolean), i16), i32);
    // LLVM would compare and pack the words first.
    const auto signs = [&](unsigned first) {
        return intrinsic("llvm.x86.avx.movmsk.ps.256", {}, {convert(LLVMBitCast, slice(boolean, first, 8), f32)});
    };
    return binary(LLVMOr, signs(0), binary(LLVMShl, signs(8), 8));
}

V Emitter::from_bits(V word) {
    if (target.has_mask_registers()) return reinterpret(convert(LLVMTrunc, word, i16), vector(i1));
    const V own_bits = constants(i32, lanes, [](unsigned i) { return 1U << i; });
    return to_boolean(compare(LLVMIntEQ, binary(LLVMAnd, splat(word), own_bits), own_bits));
}

V Emitter::address(V base, V offset) {
    if (LLVMTypeOf(base) != pointer) base = convert(LLVMIntToPtr, base, pointer);
    return LLVMBuildGEP2(builder_, i8, base, &offset, 1, "");
}

V Emitter::load(Type type, V address, unsigned alignment) {
    const V value = LLVMBuildLoad2(builder_, type, address, "");
    LLVMSetAlignment(value, alignment);
    return value;
}

V Emitter::store(V value, V address, unsigned alignment) {
    const V instruction = LLVMBuildStore(builder_, value, address);
    LLVMSetAlignment(instruction, alignment);
    return instruction;
}

V Emitter::stack_memory(unsigned bytes) {
    const Block here = block(), entry = LLVMGetEntryBasicBlock(function_);
    LLVMPositionBuilder(builder_, entry, LLVMGetFirstInstruction(entry));
    const V memory = LLVMBuildAlloca(builder_, LLVMArrayType2(i8, bytes), "");
    LLVMSetAlignment(memory, bytes < 4 * lanes ? 4 : 4 * lanes);
    LLVMPositionBuilderAtEnd(builder_, here);
    return memory;
}

void Emitter::continue_in(Block next) {
    LLVMMoveBasicBlockAfter(next, block());
    LLVMPositionBuilderAtEnd(builder_, next);
}

void Emitter::branch(V condition, Block yes, Block no, Block likely) {
    const V instruction = LLVMBuildCondBr(builder_, condition, yes, no);
    if (!likely) return;
    constexpr std::string_view kind = "prof", name = "branch_weights";
    const auto weight = [&](Block way) { return LLVMValueAsMetadata(integer(way == likely ? 16 : 1)); };
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, name.data(), name.size()), weight(yes), weight(no)};
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(context, kind.data(), kind.size()),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, std::size(weights))));
}

V Emitter::phi(Block in, Type type) {
    const Block here = block();
    LLVMPositionBuilderAtEnd(builder_, in);
    const V node = LLVMBuildPhi(builder_, type, "");
    LLVMPositionBuilderAtEnd(builder_, here);
    return node;
}

void Emitter::feed(V phi, V value) {
    Block from = block();
    LLVMAddIncoming(phi, &value, &from, 1);
}

}  // namespace tepui::jit
