// The shader processor of the a6xx, as the rest of the GPU sees it.
//
//     Shader shader(memory, state);                    once for each stage of a draw or dispatch
//     shader.start(wave, lanes);                       for each wave:
//     wave.set(reg, lane, value);                          inputs go where the state registers say,
//     shader.run(wave);
//     wave.get(reg, lane);                                 and outputs come from there
//
// Every broken rule is a fault (sim/node/fault.h) that names the instruction and its address.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/adreno/shader/program.h"
#include "sim/adreno/surface.h"
#include "util/trace.h"

namespace tepui::sim::adreno {

constexpr unsigned wave_lanes = 64;
using LaneMask = uint64_t;
using Lanes = std::array<uint32_t, wave_lanes>;

inline Lanes all_lanes_of(uint32_t value) {
    Lanes values;
    values.fill(value);
    return values;
}

// GPU memory, with the checks of mapping and of caches. A span stays valid until the draw or dispatch ends.
class ShaderMemory {
public:
    enum class Use : uint8_t { instructions, descriptors, constants, texture, storage };

    virtual ~ShaderMemory() = default;
    virtual const std::byte* read(uint64_t address, uint64_t size, Use use) = 0;
    virtual std::byte* write(uint64_t address, uint64_t size) = 0;

    ProgramCache programs;
};

// One of SP_PS_INITIAL_TEX_LOAD: a sample that is under way when the wave starts.
struct TexturePrefetch {
    unsigned location = 0;  // of the varying that holds s; t follows it
    unsigned sampler = 0;
    unsigned texture = 0;
    unsigned dst = 0;
    unsigned write_mask = 0;
    bool half = false;
    bool bindless = false;
};

// A table of descriptors in GPU memory.
struct DescriptorTable {
    uint64_t address = 0;
    unsigned count = 0;
};

struct ShaderState {
    std::string_view stage;       // for faults: "vertex", "fragment"...
    uint64_t address = 0;         // of the first instruction
    unsigned instructions = 0;    // INSTRLEN * 16
    unsigned full_registers = 0;  // the footprints, in vec4s
    unsigned half_registers = 0;
    bool merged_registers = true;
    bool has_scalar_alu = false;

    // CONSTLEN * 4 words. The preamble writes to them, as it does to the hardware's constant file.
    std::span<uint32_t> constants;
    std::span<const uint32_t> uniform_buffers;  // their descriptors, two words each
    DescriptorTable textures, samplers, images;
    std::array<uint64_t, 5> bindless_bases{};  // addresses, without the descriptor size in their low bits
    uint64_t border_colors = 0;
    AddressConfig addressing;
    unsigned private_bytes = 0;  // for each lane

    std::vector<TexturePrefetch> prefetches;
    unsigned samples = 1;                                    // of the render target
    std::array<std::array<float, 2>, 4> sample_positions{};  // within the pixel, 0 to 1
};

// The varyings of the primitives that a fragment wave covers. Locations count components. Both fill every lane.
class Varyings {
public:
    virtual ~Varyings() = default;
    // bary.f: `i` and `j` hold floats. A location that VPC makes flat, or replaces, ignores them.
    virtual void interpolate(unsigned location, const Lanes& i, const Lanes& j, Lanes& result) const = 0;
    // ldlv and flat.b: the provoking vertex's bits.
    virtual void flat(unsigned location, Lanes& result) const = 0;
};

// What a wave is started with, besides its registers.
struct Launch {
    LaneMask lanes = 0;    // helpers included. Lanes 4n to 4n + 3 are a quad: (0, 0), (1, 0), (0, 1), (1, 1)
    LaneMask helpers = 0;  // these store nothing
    std::span<std::byte>
        local;  // a workgroup's shared memory, or where a vertex shader leaves outputs for the next stage
    const Varyings* varyings = nullptr;
    const Lanes* prefetch_i = nullptr;  // perspective barycentrics at the pixel's centre, if there are prefetches
    const Lanes* prefetch_j = nullptr;
    std::span<Trace> traces;
};

struct WaveState;

// The registers of 64 lanes. It is large: keep one and start it again. `reg` counts components, as state registers do.
class Wave {
public:
    Wave();
    Wave(Wave&&) noexcept;
    ~Wave();

    // An input. r63.x, which stands for "unused", is ignored, and a shared register takes the value for all lanes.
    void set(unsigned reg, unsigned lane, uint32_t value);
    void set(unsigned reg, const Lanes& values);
    void set_half(unsigned reg, unsigned lane, uint16_t value);
    void set_half(unsigned reg, const Lanes& values);

    uint32_t get(unsigned reg, unsigned lane) const;
    uint16_t get_half(unsigned reg, unsigned lane) const;
    // All lanes at once. Halves are in the low 16 bits.
    void get(unsigned reg, bool half, Lanes& values) const;
    // The lanes whose value depends on no register that nothing has written. GLSL lets outputs stay unwritten.
    LaneMask defined(unsigned reg, bool half = false) const;

    LaneMask survivors() const;  // the lanes that started, less those that met `kill`
    bool chained() const;        // it ended with `chsh`, and not with `end`

private:
    friend class Shader;
    std::unique_ptr<WaveState> state_;
};

struct Stage;

class Shader {
public:
    // Decoded programs are cached by their bytes, so this is cheap.
    Shader(ShaderMemory& memory, ShaderState state);
    ~Shader();

    // Forgets the wave's registers.
    void start(Wave& wave, const Launch& launch);

    // Runs to the end. The first wave runs the preamble too.
    void run(Wave& wave);

    // Runs the waves of a workgroup in turn, from barrier to barrier.
    void run(std::span<Wave> workgroup);

private:
    std::unique_ptr<Stage> stage_;
};

}  // namespace tepui::sim::adreno
