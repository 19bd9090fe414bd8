// A kernel for the vector interpreter.
#pragma once

#include <cstddef>

#include "compiler/interp/step.h"
#include "compiler/ir/function.h"
#include "util/isa.h"

namespace tepui::interp {

class Program {
public:
    // The function and `scratch_size` are what passes::lower_kernel gave.
    Program(const ir::Function& function, uint32_t item_size, uint32_t scratch_size);

    size_t memory_size() const { return registers_size_ + size_t{batch_limit_} * scratch_size_; }

    // `memory` is aligned to 64 bytes. Returns the work done, in units of about a nanosecond.
    uint64_t run(Isa isa, const void* arguments, const void* items, size_t count, std::byte* memory) const;

private:
    std::vector<Step> steps_;
    uint32_t body_ = 0, registers_size_ = 0;
    uint32_t item_size_, scratch_size_, batch_limit_;
};

}  // namespace tepui::interp
