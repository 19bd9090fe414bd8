// The compiler for AMD GFX9, as the driver sees it: what goes in, how the code finds its data, and what comes out.
//
// A shader goes in linked and optimised, with whatever the driver emulates already written into it. It comes out as one
// block of position-independent code for wave64, with no prolog, epilog or relocation.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/program.h"

namespace tepui::aco {

// ---- What goes in. Keys have no padding, so that they can be hashed as bytes.

enum class Step : uint8_t {
    vertex,    // element vertex_id
    instance,  // first_instance + instance_id
    divided,   // first_instance + instance_id / divisor, with a Resource::divisor
};

struct Attribute {
    Step step = Step::vertex;
    // Zero: the descriptor's format and swizzle make the four components. Otherwise the element's size in bytes, up to
    // 32, and the shader converts: load_input[4 * attribute + i] is then word i of the element, padded with zeros, and
    // load_input[high_words + 4 * attribute + i] is word 4 + i.
    uint8_t raw_size = 0;
};
constexpr uint32_t high_words = 4 * ir::max_attributes;

// For the stages before the rasteriser.
struct VertexKey {
    std::array<Attribute, ir::max_attributes> attributes{};
    // The fragment shader's Binary::slots_read. What the last stage does not write of them is exported as zero, but a
    // vertex shader supplies slot::primitive_id.
    std::array<uint8_t, ir::slot::count / 4> parameters{};
    uint8_t clip_distances = 0;  // a mask of those to export; the ones that the shader does not write are left out
    bool point_size = false;     // export it, if the shader writes it; as for the next two
    bool edge_flag = false;
    bool layer = false;
    bool feedback = false;                  // capture Program::feedback
    bool triangle_strip_adjacency = false;  // the draw's primitive: GFX9 gives a geometry shader its odd ones rotated
};

// The values of SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT.
enum class ExportFormat : uint8_t { zero, r32, gr32, ar32, fp16, unorm16, snorm16, uint16, sint16, abgr32 };

struct FragmentKey {
    std::array<ExportFormat, ir::max_color_targets> colors{};  // a target that is `zero` or not written has no export
    uint8_t int8_targets = 0, int10_targets = 0;  // masks: clamp uint16 and sint16 to 8, or 10_10_10_2 bits
    bool dual_source = false;                     // target::second_color is target 1, in the format of target 0
    bool alpha_to_one = false;                    // for every target that is not uint16 or sint16
    bool multisample = false;  // if not, all is interpolated at the centre, and target::sample_mask is dropped
    bool per_sample = false;   // sample shading is on, whatever the shader asks
};

// For tests and tools.
struct Options {
    bool optimize = true;
    uint16_t sgprs = 102, vgprs = 256;  // the size of the register files; at least 40 and 24
    std::string* listing = nullptr;     // receives the machine IR, as it is before registers are allocated
};

// ---- How the code finds its data.

// Indices of SPI_SHADER_USER_DATA_* and COMPUTE_USER_DATA_*. A merged shader's are SPI_SHADER_USER_DATA_ES_*.
namespace user_data {
constexpr uint32_t constants = 0;  // four: a buffer descriptor of stride 0, of Bindings::constants
constexpr uint32_t table = 4;      // two: the address of Binary::table's words, a multiple of 4
constexpr uint32_t scratch = 6;    // two: the address of the scratch ring, if Binary::scratch_bytes_per_wave
constexpr uint32_t common_count = 8;
// Vertex and merged shaders; not the copy shader.
constexpr uint32_t base_vertex = 8;  // added to the hardware's index: the first vertex of a draw without indices
constexpr uint32_t first_instance = 9;
// Merged shaders, whose `constants` are the vertex shader's.
constexpr uint32_t geometry_constants = 12;  // four
// Compute shaders.
constexpr uint32_t workgroup_count = 8;  // three
}  // namespace user_data

// What the driver writes into a shader's table. A descriptor of zeros reads as zero.
enum class Resource : uint8_t {
    uniform_buffer,   // 4 words: a buffer descriptor of stride 0, whose records are bytes
    storage_buffer,   // 4: the same
    feedback_buffer,  // 4: the same; the hardware's offset is added to its base
    geometry_ring,    // 4: the same, of the whole GSVS ring. The geometry shader derives its swizzled view
    vertex_buffer,    // 4: indexed by element, for attribute `index`
    divisor,          // 1: of attribute `index`
    texture,          // 8: an image descriptor. 1D is 2D, as GFX9 has it; multisampled textures have no FMASK
    sampler,          // 4
    texture_buffer,   // 4: a typed buffer descriptor, whose records are texels, of texture `index`
    image,            // 8: a cube is a 2D array. One slice of a 3D texture has the 3D type, and the slice in BASE_ARRAY
    image_buffer,     // 4: as texture_buffer, of image `index`
    sample_positions,  // 16: x and y of eight samples, as floats in [0, 1)
};

constexpr uint32_t words_of(Resource resource) {
    if (resource == Resource::divisor) return 1;
    if (resource == Resource::sample_positions) return 16;
    return resource == Resource::texture || resource == Resource::image ? 8 : 4;
}

struct TableEntry {
    Resource resource;
    ir::Stage stage;  // whose bindings; a merged shader has two
    uint8_t index;    // in those bindings
    uint16_t offset;  // in words. Entries follow each other without gaps
};

// ---- What comes out.

struct Statistics {
    uint32_t instructions = 0, code_bytes = 0;
    uint32_t valu = 0;   // those of the vector ALU, which most often limits a shader
    uint32_t waves = 0;  // that fit one SIMD, of 10, by registers and LDS
    uint32_t spilled_sgprs = 0, spilled_vgprs = 0;
};

// A parameter is four slots, from 4 * group on.
constexpr uint8_t not_exported = 0xff;

// Of whichever shader runs as the hardware's VS.
struct VertexExports {
    std::array<uint8_t, ir::slot::count / 4> parameter_of_group{};  // or not_exported
    uint8_t parameters = 0;                                         // how many; may be 0
    uint8_t positions = 1;  // POS0, then without gaps: the misc vector, clip distances 0-3 and 4-7, if they are there
    bool point_size = false, edge_flag = false, layer = false;  // the misc vector is there if one of these is
    uint8_t clip_distances = 0;                                 // a mask
    uint8_t feedback_buffers = 0;                               // a mask, for SO_BASEn_EN; SO_EN if it is not 0
    bool primitive_id = false;                                  // needs VGT_PRIMITIVEID_EN and GS_SCENARIO_A
};

// One SPI_PS_INPUT_CNTL.
struct FragmentInput {
    uint8_t group = 0;
    bool flat = false;
    bool point_coordinate = false;  // PT_SPRITE_TEX, with s and t in x and y; `group` means nothing
};

struct FragmentInfo {
    std::vector<FragmentInput> inputs;
    std::array<uint8_t, ir::slot::count / 4> slots_read{};  // a mask of four bits for each group
    uint32_t input_enable = 0;                              // SPI_PS_INPUT_ENA, and SPI_PS_INPUT_ADDR too
    uint32_t color_formats = 0;  // SPI_SHADER_COL_FORMAT, without gaps, as the exports are numbered
    uint32_t color_mask = 0;     // CB_SHADER_MASK, by target
    ExportFormat depth_format = ExportFormat::zero;
    bool writes_depth = false, writes_stencil = false, writes_sample_mask = false;
    bool discards = false, writes_memory = false;
    // Run it for every sample, with POS_FLOAT_LOCATION at the sample. Only with FragmentKey::multisample.
    // FRONT_FACE_ALL_BITS is always 0.
    bool per_sample = false;
};

struct GeometryInfo {
    // A vertex's words in LDS. VGT_ESGS_RING_ITEMSIZE is 1, and the driver sizes LDS: this for each ES vertex.
    uint32_t input_words = 0;
    uint32_t output_words = 0;    // VGT_GS_VERT_ITEMSIZE; times max_vertices (at least 1), VGT_GSVS_RING_ITEMSIZE
    uint8_t vgpr_components = 0;  // GS_VGPR_COMP_CNT
};

// All shaders want FLOAT_MODE 0xc0 (32-bit denormals flushed), DX10_CLAMP, and no IEEE_MODE.
struct Binary {
    std::vector<uint32_t> code;
    uint16_t sgprs = 0, vgprs = 0;  // with VCC, XNACK_MASK and FLAT_SCRATCH; RSRC1 has (n - 1) / 8 and (n - 1) / 4
    uint8_t user_sgprs = 0;
    uint32_t scratch_bytes_per_wave = 0;  // a multiple of 1024; SCRATCH_EN if it is not 0
    std::vector<TableEntry> table;
    uint32_t table_words = 0;
    // VGPR_COMP_CNT, a merged shader's ES_VGPR_COMP_CNT, or TIDIG_COMP_CNT.
    uint8_t vgpr_components = 0;

    VertexExports exports;
    FragmentInfo fragment;
    GeometryInfo geometry;
    // Compute shaders want all of TGID_X_EN, TGID_Y_EN and TGID_Z_EN, and not TG_SIZE_EN.
    uint32_t lds_bytes = 0;

    Statistics statistics;
};

struct Feedback {
    std::span<const ir::FeedbackWord> words;
    std::array<uint32_t, ir::max_feedback_buffers> strides{};
};

struct GeometryBinaries {
    Binary merged;  // ES and GS
    Binary copy;    // the hardware's VS, which reads the GSVS ring; it has the exports
};

// None fails on a shader within the driver's limits.
Binary compile_vertex(const ir::Shader& vertex, const VertexKey& key, const Feedback& feedback = {},
                      const Options& options = {});
GeometryBinaries compile_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const VertexKey& key,
                                  const Feedback& feedback = {}, const Options& options = {});
Binary compile_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options = {});
Binary compile_compute(const ir::Shader& compute, const Options& options = {});

}  // namespace tepui::aco
