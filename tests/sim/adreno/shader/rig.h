// Runs a program on the a6xx shader processor alone, with no command processor or kernel around it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/adreno/shader/shader.h"

namespace tepui::sim::adreno {

class Rig : public ShaderMemory {
public:
    // Gives the words a GPU address. They are used in place, and must outlive the runs.
    uint64_t map(std::span<uint32_t> words);

    // As the next of the stage's images, which ldib.b, stib.b, atomic.b and resinfo.b name.
    void add_storage_buffer(std::span<uint32_t> words);
    void add_uniform_buffer(std::span<uint32_t> words);

    // One workgroup of `invocations`, along x. Returns the fault's message, or nothing.
    std::string run(std::span<const uint64_t> code, unsigned invocations);

    const std::byte* read(uint64_t address, uint64_t size, Use) override { return write(address, size); }
    std::byte* write(uint64_t address, uint64_t size) override;

    ShaderState state{.stage = "compute", .full_registers = 48, .private_bytes = 4096};
    std::vector<uint32_t> constants = std::vector<uint32_t>(2048);
    unsigned local_id = 0;        // the first of three registers, or no_register
    unsigned workgroup_id = 192;  // likewise; it is (0, 0, 0)
    Launch launch;                // its lanes and local memory are set by `run`
    std::vector<Wave> waves;      // of the last run

private:
    std::vector<std::span<std::byte>> regions_;
    std::vector<uint32_t> images_, uniform_buffers_;
};

}  // namespace tepui::sim::adreno
