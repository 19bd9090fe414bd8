// The state that the GPU's units share.
#pragma once

#include "sim/amd/caches.h"
#include "sim/amd/chip.h"
#include "sim/amd/launcher.h"
#include "sim/amd/register_file.h"
#include "sim/amd/streamout.h"
#include "sim/node/fault.h"
#include "sim/node/memory.h"

namespace tepui::sim::amd {

// In the order in which SAMPLE_PIPELINESTAT writes them.
struct Statistics {
    uint64_t pixel_invocations, clipper_primitives, clipper_invocations, vertex_invocations, geometry_invocations,
        geometry_primitives, input_primitives, input_vertices, hull_invocations, domain_invocations,
        compute_invocations;
};

struct Machine {
    explicit Machine(const Chip& row) : chip(row), launcher(*this), streamout(registers) {}

    // For the command processor, whose addresses may have more than 48 bits.
    template <class T>
    T read(Unit unit, uint64_t address) const {
        caches.read(unit, hw::amd::gpu_address(address), sizeof(T));
        return memory->read<T>(hw::amd::gpu_address(address));
    }

    const Chip& chip;
    const Memory* memory = nullptr;  // of the submission that runs
    RegisterFile registers;
    Caches caches;
    Launcher launcher;
    Streamout streamout;
    std::array<uint64_t, 16> samples_passed{};  // by render back end
    Statistics statistics{};
};

}  // namespace tepui::sim::amd
