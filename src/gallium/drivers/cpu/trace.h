// TEPUI_TRACE. The shader itself records what the traced lane computes, so both tiers trace and neither knows of it:
//
//     %2 = fmul %0, %1          =>          %2 = fmul %0, %1
//                                           if %traced: append {run, line 2, %2} to the process's records
#pragma once

#include <mutex>

#include "compiler/ir/program.h"

namespace tepui::cpu {

// Leaves it alone unless its stage is the traced one.
void add_tracing(ir::Shader& shader);

// Around all running of kernels. At its end it prints what they have recorded.
class TraceScope {
public:
    TraceScope();
    ~TraceScope();

private:
    std::unique_lock<std::mutex> lock_;  // contexts take turns while anything is traced
};

}  // namespace tepui::cpu
