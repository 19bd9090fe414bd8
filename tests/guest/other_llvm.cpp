// Stands for an LLVM of another version that a program has linked in: a driver that calls into it is lost.
#include <cstdlib>

extern "C" {
[[gnu::visibility("default")]] void LLVMContextCreate() { std::abort(); }
[[gnu::visibility("default")]] void LLVMModuleCreateWithNameInContext() { std::abort(); }
}
