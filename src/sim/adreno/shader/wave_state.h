// What lies behind Wave and Shader.
#pragma once

#include <memory>
#include <vector>

#include "sim/adreno/shader/descriptors.h"
#include "sim/adreno/shader/program.h"
#include "sim/adreno/shader/register_file.h"
#include "sim/adreno/shader/shader.h"

namespace tepui::sim::adreno {

struct Stage {
    Stage(ShaderMemory& gpu_memory, ShaderState shader_state);

    ShaderMemory& memory;
    ShaderState state;
    std::shared_ptr<Program> program;
    Descriptors descriptors;
    bool preamble_started = false;
};

// Where a wave is in its program.
struct Progress {
    // Lanes that wait at an instruction for the others.
    struct Parked {
        uint32_t pc;
        LaneMask lanes;
    };
    // Constants that a preamble has asked for, which arrive by (ss) or by (sy).
    struct PendingConstants {
        uint32_t first, count;
        bool until_sy;
    };

    uint32_t pc = 0;
    uint64_t slot = 0;    // counts what fills delay slots
    uint64_t issued = 0;  // counts instructions
    LaneMask active = 0;
    LaneMask predicated = ~LaneMask{0};
    LaneMask helpers = 0;
    LaneMask killed = 0;
    std::vector<Parked> parked;
    std::vector<PendingConstants> pending_constants;
    bool varyings_released = false;  // by (ei)
    bool varying_load_pending = false;
    bool local_store_pending = false;
    bool ended = false;
    bool chained = false;
};

struct WaveState : Progress {
    const Stage* stage = nullptr;
    Launch launch;
    RegisterFile registers;
    std::vector<std::byte> private_memory;  // lane after lane
    std::vector<bool> private_defined;      // for each byte of it
};

}  // namespace tepui::sim::adreno
