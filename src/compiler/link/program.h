// A linked program: its code, and all that the API can ask or must know to run it. It is plain, immutable data. What an
// application changes later, the words of uniforms and the bindings of blocks, the API keeps in copies of its own.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/ir/type.h"

namespace tepui::link {

using ir::PerStage;
using ir::Stage;

using StageMask = uint8_t;
constexpr StageMask bit(Stage stage) { return 1U << static_cast<unsigned>(stage); }

// An entry of an interface's list of active variables. Structures and all arrays but the innermost are spelt out. A
// field that does not apply has the value that GL gives for it.
struct Variable {
    std::string name;                // as GL reports it: an array's ends in "[0]"
    const ir::Type* type = nullptr;  // one of ir::predefined_types()
    bool is_array = false;
    uint32_t array_size = 1;  // zero if the buffer's size decides
    StageMask referenced_by = 0;
    int32_t location = -1;  // of the first element
    int32_t index = -1;     // of a fragment output, for dual-source blending

    // In a block, an atomic counter buffer or a feedback buffer. Offsets and strides are bytes.
    int32_t block = -1, counter_buffer = -1, feedback_buffer = -1;
    int32_t offset = -1, array_stride = -1, matrix_stride = -1;
    bool row_major = false;
    uint32_t top_level_array_size = 1, top_level_array_stride = 0;

    // Of a uniform outside blocks, unless it is a counter: where its value begins in Program::words. Each element takes
    // type->scalars words without padding. Matrices go by column, false is 0, and a sampler or an image is its unit.
    int32_t word = -1;
    std::vector<uint32_t> compatible;  // of a subroutine uniform: the functions that it may select; never none
};

// Those of one stage.
struct Subroutines {
    std::vector<Variable> functions;  // by index; one that the shaders left out has no name
    std::vector<Variable> uniforms;
    uint32_t locations = 0;
};

// A uniform block, a storage block or an atomic counter buffer. Each element of an array of blocks is one.
struct Block {
    std::string name;  // "Lights[2]"; a counter buffer has none
    uint32_t binding = 0, size = 0;
    StageMask referenced_by = 0;
    std::vector<uint32_t> variables;  // of Program::uniforms, or buffer_variables for a storage block
};

struct UniformLocation {
    static constexpr uint32_t invalid = ~0U;   // setting it is an error
    static constexpr uint32_t inactive = ~1U;  // the shader gave it to a uniform that is not active: ignore the value

    uint32_t uniform = invalid;
    uint32_t element = 0;
};

// A built-in uniform, which the API fills in before a draw: the whole variable, with its elements and members in the
// order of the specification's declaration. "gl_DepthRange" is three floats, "gl_NumSamples" an int, and
// ir::framebuffer_height_name a float; the rest are the compatibility profile's, such as "gl_LightSource".
struct StateUniform {
    std::string name;
    uint32_t word = 0, words = 0;
};

struct TextureEntry {
    uint32_t word = 0;  // of Program::words, which holds the unit
    ir::TextureShape shape;
    bool fetched = false;  // by texelFetch
};

struct StorageEntry {
    uint32_t block = 0;
    bool counters = false;  // it is one of Program::counter_buffers, not storage_blocks

    bool operator==(const StorageEntry&) const = default;
};

// What belongs in each entry of a stage's pipe::Bindings.
struct StageTables {
    uint32_t first_word = 0, word_count = 0;  // the constants are this part of Program::words
    std::vector<TextureEntry> textures, images;
    std::vector<uint32_t> uniform_buffers;  // of Program::uniform_blocks
    std::vector<StorageEntry> storage_buffers;
};

// What feeds one of the vertex shader's attributes. The compatibility profile's take entries that the shader's own
// leave free, but gl_Vertex always has entry 0.
enum class AttributeSource : uint8_t {
    unused,
    generic,  // the generic attribute of the same number
    vertex,
    normal,
    color,
    secondary_color,
    fog_coord,
    tex_coord0,  // eight
};

// The compatibility profile's varyings have fixed slots above the program's own, so that passes can find them. gl_Color
// and gl_SecondaryColor read the front slots. A back colour is kept while its front is read, the clip vertex always.
namespace legacy_slot {
constexpr uint32_t front_color = ir::slot::generic + 128;  // four, as are all but the fog coordinate
constexpr uint32_t front_secondary_color = front_color + 4;
constexpr uint32_t back_color = front_color + 8;
constexpr uint32_t back_secondary_color = front_color + 12;
constexpr uint32_t clip_vertex = front_color + 16;
constexpr uint32_t tex_coord = front_color + 20;  // 4 * unit + component, eight units
constexpr uint32_t fog_coord = tex_coord + 32;
static_assert(fog_coord < ir::slot::count);
}  // namespace legacy_slot

// A varying of the program's own, or a member of one, at an end that another program may join.
struct Port {
    std::string name;
    const ir::Type* type = nullptr;
    uint32_t array_size = 0;  // zero if it is no array
    int32_t location = -1;    // if the shader gives one
    std::string declaration;  // of the whole varying, without its name: what OpenGL ES wants the same at both ends
    uint32_t slot = 0;        // of its first scalar; the others follow
};

struct Program {
    ir::Program code;  // complete only if it has a compute or a vertex shader: see combine()
    StageMask stages = 0;
    uint16_t version = 0;  // the highest of its shaders
    bool es = false, separable = false;

    std::vector<Variable> uniforms, buffer_variables;
    std::vector<Variable> inputs, outputs;  // of the first stage, and of the last
    std::vector<Variable> feedback_varyings;
    bool feedback_interleaved = true;
    std::vector<Block> uniform_blocks, storage_blocks, counter_buffers;

    std::vector<uint32_t> words;  // the initial values of all uniforms outside blocks
    std::vector<UniformLocation> locations;
    std::vector<StateUniform> state;
    PerStage<StageTables> tables;
    PerStage<Subroutines> subroutines;

    std::array<AttributeSource, ir::max_attributes> attributes{};
    std::array<ir::ScalarKind, ir::max_attributes> attribute_kinds{};
    uint8_t color_outputs = 0;  // a mask of the targets that the fragment shader writes; gl_FragColor writes all
    std::array<ir::ScalarKind, ir::max_color_targets> color_kinds{};
    // The shader gives no interpolation for gl_Color, gl_SecondaryColor: the shade model decides. The code has smooth.
    std::array<bool, 2> color_follows_shade_model{};

    std::vector<Port> input_ports, output_ports;  // of a separable program's first stage, and its last

    bool has(Stage stage) const { return (stages & bit(stage)) != 0; }
};

struct Element {
    uint32_t variable = 0, element = 0;
};

// Finds "a.b", "a.b[0]" or "a.b[3]" in a list, as the queries for a location do. Those for an index take element 0
// only.
std::optional<Element> find_variable(std::span<const Variable> list, std::string_view name);

// The location of what find_variable() finds, or -1. For uniforms, an element takes one location; for inputs and
// outputs, one for each column.
int32_t uniform_location(const Program& program, std::string_view name);
int32_t interface_location(std::span<const Variable> list, std::string_view name);

// "Lights" finds "Lights[0]" too.
std::optional<uint32_t> find_block(std::span<const Block> list, std::string_view name);

}  // namespace tepui::link
