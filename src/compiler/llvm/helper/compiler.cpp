// LLVM serves as a code generator only: the function is already optimised, and its passes on IR find nothing more.
#include "compiler/llvm/helper/compiler.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <cassert>
#include <memory>

#include "compiler/llvm/helper/flatten.h"
#include "compiler/llvm/helper/gather_speed.h"
#include "compiler/llvm/helper/translate.h"

namespace tepui::jit {
namespace {

// LLVM's time grows faster than the function, and the host's thread may have little stack.
constexpr size_t most_instructions = 30000;
constexpr std::string_view most_stack_bytes = "98304";

struct Machine {
    const char *triple, *cpu;
};

// By Target::Kind. Levels, not models, so that cached code suits every machine that shares the cache.
constexpr Machine machines[] = {
    {"x86_64-unknown-linux-gnu", "x86-64-v3"},
    {"x86_64-unknown-linux-gnu", "x86-64-v4"},
    {"aarch64-unknown-linux-gnu", "generic"},
};

template <class T>
auto owned(T* handle, void (*dispose)(T*)) {
    return std::unique_ptr<T, void (*)(T*)>(handle, dispose);
}

void start_llvm() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    const char* const arguments[] = {"tepui-jit", "-disable-lsr", "-x86-cmov-converter=false"};
    LLVMParseCommandLineOptions(std::size(arguments), arguments, nullptr);
}

LLVMTargetMachineRef target_machine(Target::Kind kind) {
    [[maybe_unused]] static const bool started = (start_llvm(), true);
    static LLVMTargetMachineRef made[std::size(machines)];
    const auto index = static_cast<size_t>(kind);
    if (!made[index]) {
        LLVMTargetRef target = nullptr;
        LLVMGetTargetFromTriple(machines[index].triple, &target, nullptr);
        made[index] = LLVMCreateTargetMachine(target, machines[index].triple, machines[index].cpu, "",
                                              LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall);
    }
    return made[index];
}

void set_attributes(LLVMContextRef context, V function) {
    constexpr std::string_view no_unwind = "nounwind";
    const unsigned kind = LLVMGetEnumAttributeKindForName(no_unwind.data(), no_unwind.size());
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, 0));
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "warn-stack-size", most_stack_bytes.data());
}

void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, void* complaint) {
    if (LLVMGetDiagInfoSeverity(diagnostic) > LLVMDSWarning) return;
    *static_cast<std::string*>(complaint) = owned(LLVMGetDiagInfoDescription(diagnostic), LLVMDisposeMessage).get();
}

}  // namespace

Target choose_target([[maybe_unused]] const Options& options) {
#ifdef __x86_64__
    return {options.isa == Isa::avx512 ? Target::Kind::avx512 : Target::Kind::avx2,
            options.gathers == Gathers::fastest ? gathers_are_fast() : options.gathers == Gathers::instructions};
#else
    return {Target::Kind::neon};
#endif
}

Result<Bytes> generate_code(const ir::Function& function, uint32_t item_size, Target target) {
    if (function.instrs.size() > most_instructions) return Failure{"the kernel is too long to compile"};
    LLVMTargetMachineRef machine = target_machine(target.kind);
    const auto context = owned(LLVMContextCreate(), LLVMContextDispose);
    std::string complaint;
    LLVMContextSetDiagnosticHandler(context.get(), note_diagnostic, &complaint);

    const auto module = owned(LLVMModuleCreateWithNameInContext("", context.get()), LLVMDisposeModule);
    LLVMSetTarget(module.get(), machines[static_cast<size_t>(target.kind)].triple);
    LLVMSetModuleDataLayout(module.get(), owned(LLVMCreateTargetDataLayout(machine), LLVMDisposeTargetData).get());
    Emitter emitter(module.get(), target);
    set_attributes(context.get(), LLVMGetFirstFunction(module.get()));
    translate(emitter, function, item_size);
    assert(!LLVMVerifyModule(module.get(), LLVMPrintMessageAction, nullptr));

    LLVMMemoryBufferRef buffer = nullptr;
    char* error = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module.get(), LLVMObjectFile, &error, &buffer))
        return Failure{owned(error, LLVMDisposeMessage).get()};
    const auto object = owned(buffer, LLVMDisposeMemoryBuffer);
    if (!complaint.empty()) return Failure{complaint};
    return flatten(std::as_bytes(std::span(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer))));
}

}  // namespace tepui::jit
