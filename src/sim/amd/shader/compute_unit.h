// Runs GFX9 machine code, a workgroup of 64-lane waves at a time:
//
//     unit.begin(launch, 1);
//     unit.wave(0).set_sgpr(0, user_data);
//     std::ranges::copy(vertex_ids, unit.wave(0).set_vgpr(0).begin());
//     unit.wave(0).set_exec(live_lanes);
//     unit.run();                                  exports and messages reach the bus meanwhile
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "sim/amd/surface.h"
#include "util/trace.h"

namespace tepui::sim::amd {

constexpr unsigned wave_size = 64;
using Lanes = std::array<uint32_t, wave_size>;

// One `exp`. Its registers are valid during the call only.
struct Export {
    uint8_t target;   // hw::amd::export_target
    uint8_t enabled;  // a bit a channel
    bool compressed;  // data[0] has channels 0 and 1 as halves, and data[1] has 2 and 3
    bool done;
    bool valid_mask;  // `exec` tells which pixels live
    uint64_t exec;
    std::array<const Lanes*, 4> data;  // null where not enabled
    // The lanes whose value comes of a register that nothing wrote. They hold a poison value, which is harmless in a
    // channel that nothing consumes.
    std::array<uint64_t, 4> undefined;
};

// The way by which a wave reaches memory, each with a cache of its own.
enum class MemoryPath : uint8_t { instruction, scalar, vector };

struct MemoryAccess {
    MemoryPath path;
    bool reads, writes;  // an atomic does both
    bool coherent;       // glc: it does not trust the first-level cache
};

// All that is outside the compute unit. Faults raised in these calls gain the instruction and its address.
class ShaderBus {
public:
    // Exactly these bytes are accessed. Faults unless they are mapped.
    virtual uint8_t* access(uint64_t address, uint64_t size, MemoryAccess how) = 0;
    virtual void receive_export(unsigned wave, const Export& data) = 0;
    // s_sendmsg: see hw::amd::message.
    virtual void receive_message(unsigned wave, uint16_t message, uint32_t m0, uint64_t exec) = 0;
    // TA_BC_BASE_ADDR or TA_CS_BC_BASE_ADDR, in bytes. Asked only when a sampler needs the table.
    virtual uint64_t border_colors() = 0;

protected:
    ~ShaderBus() = default;
};

// What the PGM and RSRC registers say.
struct Launch {
    uint64_t address = 0;
    uint32_t vgprs = 256, sgprs = 112;  // allocated: a register past them is a fault
    uint8_t float_mode = 0xc0;
    bool dx10_clamp = true, ieee_mode = false;
    uint32_t lds_bytes = 0;
    bool xnack = true;  // loads may be replayed
    // Instructions for the whole workgroup, after which the GPU counts as hung.
    uint64_t budget = 50'000'000;
};

// For v_interp: a vertex's value P0 and the differences P10 = P1 - P0 and P20 = P2 - P0, by their bits.
// With flat shading P0 is the provoking vertex's value and the differences are 0.
struct Interpolant {
    std::array<uint32_t, 4> p0, p10, p20;
};

struct Wave;

// A wave's registers before its first instruction. Those that are not set count as never written. EXEC is all lanes.
class WaveSetup {
public:
    explicit WaveSetup(Wave& wave) : wave_(wave) {}

    void set_sgpr(unsigned index, uint32_t value);
    // To be filled by the caller. Only `lanes` count as written.
    Lanes& set_vgpr(unsigned index, uint64_t lanes = ~uint64_t{0});
    void set_exec(uint64_t lanes);
    // They outlive run().
    void set_traces(std::span<Trace> traces);
    // Pixel waves: lanes 4q to 4q + 3 are a quad (top left, top right, bottom left, bottom right), whose primitive's
    // interpolants start at of_quad[q]; null for an unused quad. They outlive run(). v_interp requires M0 to be
    // `primitive_mask`, which the caller also puts in its SGPR.
    void set_interpolants(const std::array<const Interpolant*, 16>& of_quad, unsigned count, uint32_t primitive_mask);

private:
    Wave& wave_;
};

class ComputeUnit {
public:
    ComputeUnit(ShaderBus& bus, const AddressConfig& config);
    ~ComputeUnit();

    // Decoded code is kept by address until this is called: when the instruction cache is invalidated.
    void forget_code();

    // Starts a workgroup of up to 16 waves, which share LDS and barriers. A bus may not call it during run().
    void begin(const Launch& launch, unsigned waves);
    WaveSetup wave(unsigned index);
    // Until every wave has ended.
    void run();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tepui::sim::amd
