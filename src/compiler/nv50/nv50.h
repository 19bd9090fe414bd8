// The compiler for NVIDIA Maxwell, as the driver sees it: what goes in, how the code finds its data, and what comes
// out.
//
// A shader goes in linked and optimised, with whatever the driver emulates already written into it. It comes out as one
// block of position-independent code, with no library or relocation. Compile the stages from the last to the first:
// each says where it wants its inputs.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/program.h"

namespace tepui::nv50 {

// ---- What goes in. Keys have no padding, so that they can be hashed as bytes.

enum class Chip : uint8_t { gm107, gm20b };

// A mask of four bits for each four slots.
using SlotMasks = std::array<uint8_t, ir::slot::count / 4>;

// What the code needs to know of the textures and images that are bound to its stage, as masks.
struct ResourceKey {
    uint32_t unnormalized_textures = 0;  // whose coordinates count texels
    uint32_t sliced_images = 0;          // 2D images that are one slice of a 3D header: see Table::image_slices
};

// For vertex and geometry shaders. load_input[4 * n + i] of a vertex shader is component i of the hardware's attribute
// n, of which there are 32. It reads a[0x2fc] as its vertex_id, so the base or first vertex must be added to that, and
// a[0x2f8] as its instance_id. slot::edge_flag is dropped: the hardware takes that from a method.
struct VertexKey {
    // The next stage's Binary::slots_read. What is not written of them is stored as zero, but slot::primitive_id is
    // left to the hardware. At most 40 of the generic fours can pass, those that feedback captures included.
    SlotMasks wanted{};
    ResourceKey resources{};
    // For the last stage before the rasteriser.
    bool last = true;            // store the position
    uint8_t clip_distances = 0;  // a mask of those to store; the ones that the shader does not write are left out
    bool point_size = false;     // store it, if the shader writes it; as for the next
    bool layer = false;
};

struct FragmentKey {
    ResourceKey resources{};
    uint8_t targets = 0xff;    // a mask; the colours of the others are dropped
    bool dual_source = false;  // target::second_color is the hardware's colour 1
    bool multisample = false;  // if not, all is interpolated at the centre, and target::sample_mask is dropped
    bool per_sample = false;   // sample shading is on, whatever the shader asks
};

struct ComputeKey {
    ResourceKey resources{};
};

struct Options {
    Chip chip = Chip::gm107;
    // For tests and tools.
    bool optimize = true;
    uint8_t registers = 255;         // the size of the register file; at least 12, and all of a fragment's outputs
    uint8_t predicates = 7;          // at least 3
    std::string* listing = nullptr;  // receives the machine IR, as it is before registers are allocated
};

// ---- How the code finds its data.

// Of each stage's constant buffers.
namespace bank {
constexpr uint32_t constants = 0;      // Bindings::constants
constexpr uint32_t table = 1;          // a Table. It is the bank of texture handles: SET_BINDLESS_TEXTURE
constexpr uint32_t first_uniform = 2;  // then the first uniform_banks() uniform buffers
}  // namespace bank

// Later uniform buffers are read from global memory. A launch has only eight banks.
constexpr uint32_t uniform_banks(ir::Stage stage) { return stage == ir::Stage::compute ? 6 : 14; }

// The address is a multiple of 16, and the code touches no word that is not wholly within the size.
struct BufferRange {
    uint64_t address = 0;
    uint32_t size = 0, unused = 0;
};

// Only the entries that the shader uses need be written. A handle has the index of a texture header in bits 0 to 19,
// and that of a sampler above them; it must be valid even where nothing is bound.
struct Table {
    std::array<uint32_t, ir::max_textures> textures;
    // Handles. Loads and stores convert by the header's format. A cube is a 2D array, and none is multisampled.
    std::array<uint32_t, ir::max_images> images;
    std::array<uint32_t, ir::max_images> image_slices;  // z, for a key's sliced_images
    std::array<uint32_t, 4> workgroup_count;            // three
    std::array<float, 16> sample_positions;             // x and y of eight samples, in [0, 1)
    std::array<BufferRange, ir::max_storage_buffers> storage_buffers;
    std::array<BufferRange, ir::max_uniform_buffers> uniform_buffers;  // from uniform_banks() on
};

// ---- What comes out.

struct Statistics {
    uint32_t instructions = 0, code_bytes = 0;  // the first without control words and padding
    uint32_t cycles = 0;                        // the sum of the stall counts
    uint32_t warps = 0;                         // that fit one multiprocessor, of 64, by registers
    uint32_t spills = 0;                        // words
    uint32_t spilled_parts = 0;                 // values that were spilled as parts of compound ones
};

struct FragmentInfo {
    uint8_t targets = 0;  // a mask of the hardware's colours that are written; the others must be masked off
    bool writes_depth = false, writes_sample_mask = false;
    bool discards = false;
    bool per_sample = false;  // run it for every sample. Only with FragmentKey::multisample
    bool reads_sample_positions = false;
};

constexpr uint8_t not_stored = 0xff;

struct Binary {
    // The shader program header, which goes just before the code; not for compute shaders.
    std::array<uint32_t, 20> header{};
    std::vector<uint64_t> code;  // must start at a multiple of 32 bytes. Empty if compilation has failed
    uint8_t registers = 0;
    uint32_t local_bytes = 0;  // for each lane; a multiple of 16
    uint32_t stack_bytes = 0;  // for each warp, of control flow that nests deeper than the chip holds
    uint32_t table_bytes = 0;  // how much of the Table is read
    bool writes_memory = false;

    SlotMasks slots_read{};  // by a geometry or fragment shader

    // Of a vertex or geometry shader: each slot's address in words, as SET_STREAM_OUT_LAYOUT_SELECT has it, or
    // not_stored.
    std::array<uint8_t, ir::slot::count> attribute_of_slot{};
    uint8_t clip_distances = 0;  // a mask of those that are stored
    bool point_size = false, layer = false;

    FragmentInfo fragment;

    // Of a compute shader.
    uint32_t shared_bytes = 0;
    uint8_t barriers = 0;

    Statistics statistics;
};

// None fails on a shader within the driver's limits. `feedback` is Program::feedback, if this stage's is captured.
Binary compile_vertex(const ir::Shader& vertex_or_geometry, const VertexKey& key,
                      std::span<const ir::FeedbackWord> feedback = {}, const Options& options = {});
Binary compile_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options = {});
Binary compile_compute(const ir::Shader& compute, const ComputeKey& key = {}, const Options& options = {});

}  // namespace tepui::nv50
