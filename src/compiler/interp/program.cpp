#include "compiler/interp/program.h"

#include <algorithm>

#include "compiler/interp/encode.h"

namespace tepui::interp {

// Large arrays make for small batches, whose scratch memory still fits a cache.
constexpr uint32_t scratch_for_a_batch = 512 << 10;

Program::Program(const ir::Function& function, uint32_t item_size, uint32_t scratch_size)
    : item_size_(item_size),
      scratch_size_(scratch_size),
      batch_limit_(std::clamp(scratch_for_a_batch / (scratch_size + 1), 1U, batch_blocks)) {
    Listing listing = encode(function);
    link_chains(listing);
    registers_size_ = allocate_registers(listing);
    steps_ = std::move(listing.steps);
    body_ = listing.body;
}

uint64_t Program::run(Isa isa, const void* arguments, const void* items, size_t count, std::byte* memory) const {
    return TEPUI_FOR_ISA(isa, execute)({.steps = steps_.data(),
                                        .body = &steps_[body_],
                                        .arguments = arguments,
                                        .items = static_cast<const std::byte*>(items),
                                        .count = count,
                                        .registers = memory,
                                        .scratch = memory + registers_size_,
                                        .item_size = item_size_,
                                        .scratch_size = scratch_size_,
                                        .batch_limit = batch_limit_});
}

}  // namespace tepui::interp
