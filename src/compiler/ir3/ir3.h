// The compiler for Adreno a6xx, as the driver sees it: what goes in, how the code finds its data, and what comes out.
//
// A shader goes in linked and optimised, with whatever the driver emulates already written into it. It comes out as one
// block of code that needs no relocation, for merged register files (MERGEDREGS) and descriptors that are not bindless.
// Registers count components, as the state registers do: r2.y is 9.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/program.h"

namespace tepui::ir3 {

constexpr uint8_t no_register = 0xfc;  // r63.x
constexpr uint8_t no_location = 0xff;

// What the driver's limits must stay within. A geometry shader has no storage buffers or images, for it runs once for
// each vertex. No image is multisampled, and edge flags are ignored.
constexpr uint32_t max_locations = 128;  // all that one vertex passes to the rasteriser
// The rest are for the position, the point size and coordinate, the layer and the clip distances. A shader that has few
// of those may have more varyings. What does not fit is left out, with a message.
constexpr uint32_t max_varyings = max_locations - 16;
constexpr uint32_t max_textures = 16;  // of one stage

// ---- What goes in. Keys have no padding, so that they can be hashed as bytes.

// What a fragment shader reads. Locations in the VPC count the slots in order, and then s and t of the point
// coordinate.
struct Varyings {
    std::array<uint8_t, ir::slot::count / 8> slots{};  // a mask
    bool point_coordinate = false;

    bool has(uint32_t slot) const { return (slots[slot / 8] >> slot % 8 & 1) != 0; }
};

// For the stages before the rasteriser. A binning variant is one without varyings, and has its own inputs and
// constants.
struct VertexKey {
    // The fragment shader's. What the last stage does not write of them is zero, but without a geometry shader the
    // location of slot::primitive_id is left to the hardware.
    Varyings varyings;
    uint8_t clip_distances = 0;  // a mask of those to output; the ones that the shader does not write are left out
    bool point_size = false;     // output it, if the shader writes it
    bool layer = false;          // likewise
    uint8_t first_uav = 0;       // the stages share one table: the fragment shader's entries, then the vertex shader's
};

struct FragmentKey {
    uint8_t color_targets = 0xff;  // a mask of those to output, if the shader writes them
    bool dual_source = false;      // target::second_color is target 1
    bool multisample = false;      // if not, all is interpolated at the centre, and target::sample_mask is dropped
    bool per_sample = false;       // sample shading is on, whatever the shader asks
};

struct Options {
    uint16_t register_file = 96;  // the chip's, in vec4s for each lane of two waves: 64 on the a650

    // For tests and tools.
    bool optimize = true;
    uint8_t registers = 48;          // the vec4s that a shader may use; at least 6
    std::string* listing = nullptr;  // receives the machine IR, as it is before registers are allocated
};

// ---- How the code finds its data.

// A stage's constant file, in vec4s. The shader's preamble fills what is below `first`. From there the driver loads
// these three, one after another.
struct Constants {
    uint16_t first = 0;
    bool workgroup_count = false;      // one vec4, of x, y and z
    uint16_t pushed = 0;               // the start of Bindings::constants, padded with zeros if that is shorter
    std::vector<uint32_t> immediates;  // whole vec4s
    uint16_t length = 0;  // CONSTLEN, a multiple of 4. The stages of a program never exceed their shared 512
};

// An entry of a table of descriptors.
struct Resource {
    enum class Kind : uint8_t {
        constants,  // all of Bindings::constants, as a uniform buffer, for what is indexed or too far to push
        uniform_buffer,
        storage_buffer,  // a buffer of 32-bit elements
        image,           // a cube is a 2D array
    };
    Kind kind;
    uint8_t index;  // in the stage's bindings

    bool operator==(const Resource&) const = default;
};

// ---- What comes out.

// As Mesa counts them: with repeats and nops, and without the preamble.
struct Statistics {
    uint32_t instructions = 0, nops = 0, ss = 0, sy = 0;
    uint32_t waves = 0;  // that fit one shader processor, of 16
    uint32_t spilled_bytes = 0;
};

// One VFD_DEST_CNTL. The fetch unit makes all four components: words, for an attribute that the shader unpacks.
struct Attribute {
    uint8_t index = 0;  // load_input[4 * index + component]; below 32
    uint8_t reg = 0, mask = 0;
};

struct VertexInputs {
    std::vector<Attribute> attributes;
    uint8_t vertex_id = no_register;    // with VFD_INDEX_OFFSET added (VFD_MODE_CNTL's `vertex`)
    uint8_t instance_id = no_register;  // without the first instance
    // Before a geometry shader. The vertex shader hands both on, in the same registers.
    uint8_t geometry_header = no_register, primitive_id = no_register;
};

// One entry of SP_xS_OUTPUT and of SP_xS_VPC_DEST. There are at most 32.
struct Output {
    uint8_t reg = 0, mask = 0, location = 0;
};

// Of the last stage before the rasteriser.
struct VertexOutputs {
    std::vector<Output> outputs;
    uint8_t stride = 0;  // the locations in use
    // By slot, or no_location: the position, the point size and layer that the key asks for, and all that feedback
    // captures.
    std::array<uint8_t, ir::slot::count> locations{};
    uint8_t clip_distances = 0;                                       // a mask
    std::array<uint8_t, 2> clip_locations{no_location, no_location};  // of distances 0 and 4
    uint8_t vertex_flags = no_register;                               // a geometry shader's FLAGS_REGID
};

// The barycentric coordinates, in the order of SP_REG_PROG_ID_1 and _2.
enum class Barycentric : uint8_t {
    perspective,
    linear,
    perspective_centroid,
    linear_centroid,
    perspective_sample,
    linear_sample,
    count
};

// One SP_PS_INITIAL_TEX_LOAD_CMD: a plain `sam`. If there is any, Barycentric::perspective is r0.x.
struct Prefetch {
    uint8_t location = 0, entry = 0;  // the entry is both texture and sampler
    uint8_t reg = 0, mask = 0;
    bool half = false;
};

struct FragmentInfo {
    Varyings varyings;
    uint8_t locations = 0;                            // how many
    std::array<uint32_t, max_locations / 32> flat{};  // a mask, by location
    uint8_t point_coordinate = no_location;           // of s; t follows. The driver has the VPC replace them
    uint8_t primitive_id = no_location;

    // Inputs, or no_register. `face` and `sample_id` are half registers.
    EnumArray<Barycentric, uint8_t> barycentrics{};
    uint8_t center_rhw = no_register, frag_xy = no_register, frag_zw = no_register;
    uint8_t face = no_register, sample_id = no_register, sample_mask_in = no_register;
    std::vector<Prefetch> prefetches;

    // Outputs, all of full precision, or no_register. A colour has four registers.
    std::array<uint8_t, ir::max_color_targets> colors{};
    uint8_t depth = no_register, stencil = no_register, sample_mask = no_register;

    bool discards = false, writes_memory = false;
    bool needs_helpers = false;  // PIXLODENABLE
    bool per_sample = false;  // run it for every sample, with frag_xy at the sample. Only with FragmentKey::multisample
};

struct ComputeInfo {
    uint8_t local_id = no_register, workgroup_id = no_register;  // three registers each
    uint32_t shared_bytes = 0;
};

struct Binary {
    std::vector<uint64_t> code;  // a multiple of 16 instructions, which is the unit of INSTRLEN
    uint8_t full_registers = 0;  // FULLREGFOOTPRINT, which covers the half registers too: HALFREGFOOTPRINT is 0
    uint8_t branch_stack = 0;    // as BRANCHSTACK has it
    bool double_wave = false;    // THREAD128, for fragment and compute shaders
    uint32_t private_bytes = 0;  // for each lane; a multiple of 512

    Constants constants;
    // Textures and samplers are numbered as in the bindings. 1D is 2D with one row, and a buffer is fetched as 2D is.
    uint32_t textures = 0;  // a mask
    std::vector<Resource> ubos, uavs;

    VertexInputs inputs;
    VertexOutputs outputs;
    FragmentInfo fragment;
    ComputeInfo compute;

    Statistics statistics;
};

// The vertex shader leaves its outputs in local memory and chains to the geometry shader, which runs once for each
// vertex that it may emit. Neither takes a constant for that.
struct GeometryBinaries {
    Binary vertex, geometry;
    uint32_t vertex_words = 0;  // of one input vertex in local memory, a multiple of 4; a primitive has them in a row
};

// None fails on a shader within the driver's limits. `feedback` is Program::feedback, if it is to be captured.
Binary compile_vertex(const ir::Shader& vertex, const VertexKey& key, std::span<const ir::FeedbackWord> feedback = {},
                      const Options& options = {});
GeometryBinaries compile_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const VertexKey& key,
                                  std::span<const ir::FeedbackWord> feedback = {}, const Options& options = {});
Binary compile_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options = {});
Binary compile_compute(const ir::Shader& compute, const Options& options = {});

}  // namespace tepui::ir3
