// Maxwell's streaming multiprocessor, as the rest of the GPU sees it.
//
//     Shader shader(memory, textures, state);          once for each stage of a draw or dispatch
//     shader.start(warp, launch);                      for each warp
//     shader.run(warp);
//     warp.get(reg);                                   a pixel shader leaves its outputs in R0 and up
//
// The shader's header is the caller's to read. Every broken rule is a fault (sim/node/fault.h) that names the
// instruction and its address, and so is one that the interfaces below throw.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "hw/nvidia/modifiers.h"
#include "util/trace.h"

namespace tepui::sim::nvidia {

constexpr unsigned warp_lanes = 32;
using LaneMask = uint32_t;
using Lanes = std::array<uint32_t, warp_lanes>;
using Channels = std::array<uint32_t, 4>;

// GPU memory, with the checks of mapping and of caches. What these return stays valid until the draw or dispatch ends.
class ShaderMemory {
public:
    virtual ~ShaderMemory() = default;
    virtual const std::byte* instructions(uint64_t address, uint64_t size) = 0;
    // All of a bank of the stage, asked for once, on first use. Reads past its end give zero.
    virtual std::span<const uint32_t> constants(unsigned bank) = 0;
    virtual const std::byte* read(uint64_t address, uint64_t size) = 0;
    virtual std::byte* write(uint64_t address, uint64_t size) = 0;
};

// One lane's request. A handle has the index of a texture header in bits 0 to 19, and that of a sampler above them.
struct TextureLookup {
    uint32_t handle = 0;
    hw::nvidia::Dimension
        dimension{};                  // the instruction's. A buffer is fetched as 1D, and a multisampled texture as 2D
    std::array<float, 3> position{};  // on a cube, a direction
    uint32_t layer = 0;               // not yet clamped; of a cube array, the cube
    // With `derivatives`, they give the level and `lod` is a bias. They are those of `position`.
    bool derivatives = false;
    std::array<float, 3> ddx{}, ddy{};
    float lod = 0;
    std::array<int32_t, 3> offset{};
    std::optional<float> reference;
};

struct TexelAddress {
    uint32_t handle = 0;
    hw::nvidia::Dimension dimension{};
    std::array<int32_t, 3> position{};  // with any offset added; axes that the dimension lacks are zero
    uint32_t layer = 0, level = 0;
    std::optional<uint32_t> sample;
};

class Textures {
public:
    virtual ~Textures() = default;
    // Results are after the header's swizzle.
    virtual Channels sample(const TextureLookup& lookup) = 0;
    virtual Channels gather(const TextureLookup& lookup, unsigned component) = 0;  // in GL's order
    virtual Channels fetch(const TexelAddress& address) = 0;
    // As textureQueryLod: the level that is read, and the level of detail before it is clamped.
    virtual std::array<float, 2> levels(const TextureLookup& lookup) = 0;
    // dimension: the width, the height (a 1D array's layers), the depth or layers, and the number of levels.
    // texture_type: the number of samples, third.
    virtual Channels query(uint32_t handle, hw::nvidia::Query query, uint32_t level) = 0;

    // Surfaces. Out of range, a load gives zeros and a store does nothing.
    virtual Channels load(const TexelAddress& address) = 0;  // converted from the header's format
    virtual void store(const TexelAddress& address, const Channels& channels) = 0;
    // The bytes of the element at the address, which are `size`; null out of range. Atomics work on these.
    virtual std::byte* element(const TexelAddress& address, unsigned size, bool write) = 0;
};

// What lies before and behind a warp in the pipeline. Addresses are bytes in the attribute space, as a[0x80] has them.
// Each stage overrides what it has; the rest fault.
class Attributes {
public:
    virtual ~Attributes() = default;

    // Tessellation adds these to an address. The `vertex` of an output is a lane.
    static constexpr uint32_t per_patch = 1 << 16, of_output = 1 << 17;

    // ALD. `vertex` counts within the lane's primitive in a geometry shader, and is 0 in a vertex shader.
    virtual uint32_t load(unsigned lane, unsigned vertex, uint32_t address);
    // AST. A value is not `defined` if it depends on a register that nothing has written, which GLSL allows.
    virtual void store(unsigned lane, uint32_t address, uint32_t value, bool defined);
    // OUT. The vertex is what has been stored since the last.
    virtual void emit(unsigned lane, unsigned stream, hw::nvidia::Emit what);

    // IPA, for all lanes: the value of the attribute's plane, as a float. For an attribute that the header calls
    // perspective that is value / w, and a[0x7c] is 1 / w; the shader multiplies. At Location::offset, `offsets` has x
    // and y from the centre, each 16 bits with a sign, in 4096ths of a pixel.
    virtual void interpolate(uint32_t address, hw::nvidia::Location location, const Lanes& offsets, Lanes& result);
    // IPA.CONSTANT: the provoking vertex's bits. a[0x3fc] is all ones for a front face, and else zero.
    virtual void flat(uint32_t address, Lanes& result);
    // PIXLD: the pixel's coverage mask, the lane's sample, or the offset of sample `index` in the form that IPA takes.
    virtual uint32_t pixel(unsigned lane, hw::nvidia::Pixel what, uint32_t index);
};

enum class Stage : uint8_t { vertex, geometry, pixel, compute, control, evaluation };

struct ShaderState {
    Stage stage = Stage::vertex;
    uint64_t code_base = 0;  // the program region, from which calls count
    uint32_t entry = 0;      // of the first control word, from code_base: past the header, if there is one
    unsigned registers = 0;
    uint32_t local_bytes = 0;   // for each lane
    unsigned texture_bank = 0;  // the constant bank that holds handles
    unsigned vertices = 1;      // of the input primitive or patch
    bool flat_shading = false;  // what IPA.SC does
    bool y_negated = false;     // SR_Y_DIRECTION is -1
    bool has_sqrt = false;      // MUFU.SQRT, from GM200 on
    // As the header allows. Without them, KIL and stores to global memory or surfaces are faults.
    bool may_kill = true, may_store = true;
    uint32_t budget = 1 << 24;  // instructions for a warp, after which it hangs
};

struct Launch {
    LaneMask lanes = 0;    // helpers included. Lanes 4n to 4n + 3 are a quad: (0, 0), (1, 0), (0, 1), (1, 1)
    LaneMask helpers = 0;  // these store nothing
    Attributes* attributes = nullptr;
    uint32_t invocation = 0;  // of an instanced geometry shader
    // Compute. Lane i is thread first_thread + i of the workgroup, with x counting fastest.
    std::span<std::byte> shared;
    std::array<uint32_t, 3> workgroup{}, workgroup_size{1, 1, 1};
    uint32_t first_thread = 0;
    std::span<Trace> traces;
};

struct WarpState;

// The registers of 32 lanes. It is large: keep one and start it again.
class Warp {
public:
    Warp();
    Warp(Warp&&) noexcept;
    ~Warp();

    const Lanes& get(unsigned reg) const;
    // The lanes whose value depends on no register that nothing has written. GLSL lets outputs stay unwritten.
    LaneMask defined(unsigned reg) const;
    LaneMask survivors() const;  // the lanes that started, less helpers and those that met KIL

private:
    friend class Shader;
    std::unique_ptr<WarpState> state_;
};

class Context;

class Shader {
public:
    // Code is decoded when a warp first reaches it, through a cache, so this is cheap.
    Shader(ShaderMemory& memory, Textures& textures, const ShaderState& state);
    ~Shader();

    // Forgets the warp's registers.
    void start(Warp& warp, const Launch& launch);

    // Runs to the end.
    void run(Warp& warp);

    // Runs the warps of a workgroup in turn, from barrier to barrier.
    void run(std::span<Warp> workgroup);

private:
    std::unique_ptr<Context> context_;
};

}  // namespace tepui::sim::nvidia
