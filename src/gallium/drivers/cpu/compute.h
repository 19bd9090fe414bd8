// Runs compute shaders.
#pragma once

#include "gallium/drivers/cpu/bindings.h"
#include "gallium/drivers/cpu/kernel.h"

namespace tepui::cpu {

struct ComputeArguments {
    const std::byte* table;     // as BindingKey::fill_table left it
    const uint32_t* constants;  // followed by constants_padding zero bytes
    uint32_t* endless;          // the flag of limit_loops
    uint32_t constants_size;    // in bytes
    std::array<uint32_t, 3> groups;
};

// A compute shader, specialised on its bindings.
class ComputeKernel {
public:
    ComputeKernel(std::string_view name, const ir::Shader& shader, const BindingKey& key);
    ~ComputeKernel();

    // Runs `count` workgroups, which are numbered with x the fastest. From any thread.
    void run(Workspace& workspace, const ComputeArguments& arguments, uint64_t first, uint64_t count) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tepui::cpu
