// The state that the units share. Each channel has its own, which lasts from one submission to the next.
#pragma once

#include "sim/node/fault.h"
#include "sim/node/memory.h"
#include "sim/nvidia/caches.h"
#include "sim/nvidia/method_state.h"
#include "sim/nvidia/shader/shader.h"

namespace tepui::sim::nvidia {

struct ConstantBank {
    uint64_t address;
    uint32_t size;
};
using ConstantBanks = std::array<std::optional<ConstantBank>, 18>;

struct Counters {
    uint64_t vertices, primitives, vertex_invocations, geometry_invocations, geometry_primitives, clipper_invocations,
        clipper_primitives, pixel_invocations, control_invocations, tessellation_invocations, samples_passed;
    struct Stream {
        uint64_t out, needed, written;
    };
    std::array<Stream, 4> streams;
};

struct Machine {
    explicit Machine(const Chip& row) : chip(row), methods(row) {}

    const std::byte* readable(Unit unit, uint64_t address, uint64_t size) const {
        caches.read(unit, address, size);
        return memory->readable(address, size);
    }
    std::byte* writable(Unit unit, uint64_t address, uint64_t size) {
        caches.write(unit, address, size);
        return memory->writable(address, size);
    }
    // For values that come in the push buffer. Mesa lists their destinations for reading only.
    std::byte* inline_destination(uint64_t address, uint64_t size) const {
        return const_cast<std::byte*>(memory->readable(address, size));
    }
    template <class T>
    T read(Unit unit, uint64_t address) const {
        caches.read(unit, address, sizeof(T));
        return memory->read<T>(address);
    }

    const Chip& chip;
    const Memory* memory = nullptr;  // of the submission that runs
    MethodState methods;
    Caches caches;
    std::array<ConstantBanks, nv::BindGroupConstantBuffer::reg_count> bind_groups;
    std::array<std::optional<uint32_t>, 4> stream_offsets;  // of the buffers of transform feedback
    Counters counters{};
    std::vector<Warp> warps{1};
};

}  // namespace tepui::sim::nvidia
