#include "gl/legacy/arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "format/small_float.h"
#include "gl/legacy/immediate.h"
#include "gl/legacy/lists.h"
#include "gl/render_state.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace legacy {
namespace {

using pipe::VertexConversion;
using pipe::VertexType;

// Sets of types.
constexpr uint16_t bit(VertexType type) { return 1U << static_cast<unsigned>(type); }
constexpr uint16_t reals = bit(VertexType::f16) | bit(VertexType::f32) | bit(VertexType::f64);
constexpr uint16_t packed = bit(VertexType::i2_10_10_10) | bit(VertexType::u2_10_10_10);
constexpr uint16_t wide = bit(VertexType::i16) | bit(VertexType::i32) | reals;
constexpr uint16_t colors =
    wide | packed | bit(VertexType::i8) | bit(VertexType::u8) | bit(VertexType::u16) | bit(VertexType::u32);

struct ArrayKind {
    uint32_t attribute;
    uint8_t min_size, max_size;
    bool normalized;
    uint16_t types;
    GLenum capability, size, type, stride, pointer, buffer;  // its names, or GL_NONE
};

// clang-format off
#define NAMES(name, size, type) GL_##name##_ARRAY, size, type, GL_##name##_ARRAY_STRIDE, GL_##name##_ARRAY_POINTER, GL_##name##_ARRAY_BUFFER_BINDING
constexpr ArrayKind array_kinds[] = {
    {attribute::position,        2, 4, false, wide | packed,                       NAMES(VERTEX, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE)},
    {attribute::normal,          3, 3, true,  wide | packed | bit(VertexType::i8), NAMES(NORMAL, GL_NONE, GL_NORMAL_ARRAY_TYPE)},
    {attribute::color,           3, 4, true,  colors,                              NAMES(COLOR, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE)},
    {attribute::secondary_color, 3, 4, true,  colors,                              NAMES(SECONDARY_COLOR, GL_SECONDARY_COLOR_ARRAY_SIZE, GL_SECONDARY_COLOR_ARRAY_TYPE)},
    {attribute::fog_coord,       1, 1, false, reals,                               NAMES(FOG_COORD, GL_NONE, GL_FOG_COORD_ARRAY_TYPE)},
    {attribute::tex_coord,       1, 4, false, wide | packed,                       NAMES(TEXTURE_COORD, GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_TYPE)},
    {attribute::edge_flag,       1, 1, false, bit(VertexType::u8),                 NAMES(EDGE_FLAG, GL_NONE, GL_NONE)},
    {attribute::index,           1, 1, false, wide | bit(VertexType::u8),          NAMES(INDEX, GL_NONE, GL_INDEX_ARRAY_TYPE)},
};
#undef NAMES

struct Interleaving {
    GLenum name;
    uint8_t tex_coords, colors, normals, positions;
    GLenum color_type = GL_FLOAT;
};

constexpr Interleaving interleavings[] = {
    {GL_V2F,             0, 0, 0, 2},
    {GL_V3F,             0, 0, 0, 3},
    {GL_C4UB_V2F,        0, 4, 0, 2, GL_UNSIGNED_BYTE},
    {GL_C4UB_V3F,        0, 4, 0, 3, GL_UNSIGNED_BYTE},
    {GL_C3F_V3F,         0, 3, 0, 3},
    {GL_N3F_V3F,         0, 0, 3, 3},
    {GL_C4F_N3F_V3F,     0, 4, 3, 3},
    {GL_T2F_V3F,         2, 0, 0, 3},
    {GL_T4F_V4F,         4, 0, 0, 4},
    {GL_T2F_C4UB_V3F,    2, 4, 0, 3, GL_UNSIGNED_BYTE},
    {GL_T2F_C3F_V3F,     2, 3, 0, 3},
    {GL_T2F_N3F_V3F,     2, 0, 3, 3},
    {GL_T2F_C4F_N3F_V3F, 2, 4, 3, 3},
    {GL_T4F_C4F_N3F_V4F, 4, 4, 3, 4},
};
// clang-format on

uint32_t attribute_of(const Profile& profile, const ArrayKind& kind) {
    return kind.attribute + (kind.attribute == attribute::tex_coord ? profile.state.client_unit : 0);
}

Status set_array(Context& context, uint32_t which, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    const ArrayKind& kind = *std::ranges::find(array_kinds, which, &ArrayKind::attribute);
    const bool is_packed = type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV;
    const bool bgra = size == GL_BGRA && kind.types == colors;
    if (!bgra && (size < kind.min_size || size > kind.max_size))
        return invalid_value("this array cannot have {} components", size);
    const AttributeFormat format =
        TRY(make_attribute_format(context, is_packed && which == attribute::normal ? 4 : size, type,
                                  kind.normalized ? VertexConversion::normalized : VertexConversion::scaled));
    if (!(kind.types & bit(format.fetch.type))) return bad_enum("type for this array", type);
    return set_attribute_pointer(context, attribute_of(profile_of(context), kind), format, stride, pointer);
}

Status set_client_state(Context& context, GLenum capability, bool enabled) {
    if (capability == GL_PRIMITIVE_RESTART_NV) {
        context.state->primitive_restart = enabled;
        return {};
    }
    const std::optional<uint32_t> array = find_client_array(profile_of(context), capability);
    if (!array) return bad_enum("client capability", capability);
    enable_attribute(context, *array, enabled);
    return {};
}

bool has_position_array(const Context& context) {
    return context.vertices->array->enabled & (1 | 1U << attribute::position);
}

pipe::Color decode(const AttributeFormat& format, const std::byte* bytes) {
    // By VertexType. The types that Input cannot describe are read as their bits.
    constexpr Scalar scalars[] = {Scalar::i8,  Scalar::u8,  Scalar::i16, Scalar::u16, Scalar::i32,
                                  Scalar::u32, Scalar::u16, Scalar::f32, Scalar::f64, Scalar::i32,
                                  Scalar::u32, Scalar::u32, Scalar::u32};
    const pipe::VertexFormat& fetch = format.fetch;
    const Input input{bytes, scalars[static_cast<size_t>(fetch.type)], fetch.components};
    const bool normalized = fetch.conversion == VertexConversion::normalized;
    if (fetch.conversion == VertexConversion::integer) {
        pipe::Color integers{0, 0, 0, 1};
        for (size_t i = 0; i < input.size; ++i) integers[i] = input.as_int(i);
        return integers;
    }
    Vec4 value = fetch.type >= VertexType::i2_10_10_10
                     ? *expand_packed_attribute(format.type, normalized, input, SignedRule::exact_zero)
                     : expand_attribute(input, normalized);
    for (size_t i = 0; i < input.size; ++i) {
        if (fetch.type == VertexType::f16) value[i] = half_to_float(input.as_int(i));
        if (fetch.type == VertexType::fixed16_16) value[i] /= 65536;
    }
    if (fetch.bgra) std::swap(value[0], value[2]);
    return std::bit_cast<pipe::Color>(value);
}

// Elements beyond the end of a buffer stay zero.
void gather_array(Context& context, uint32_t source, std::span<const uint32_t> elements, pipe::Color* out,
                  size_t step) {
    const VertexArray& array = *context.vertices->array;
    const VertexAttribute& attribute = array.attributes[source];
    const VertexBinding& binding = array.bindings[attribute.binding];
    std::optional<MappedRange> mapped;
    const size_t size = binding.in_client ? SIZE_MAX : binding.buffer ? binding.buffer->size() : 0;
    if (!binding.in_client && size)
        mapped.emplace(context, *binding.buffer->storage, ByteRange{0, size}, pipe::Access::read);
    const uintptr_t base = mapped ? reinterpret_cast<uintptr_t>(mapped->data()) : 0;
    for (size_t i = 0; i < elements.size(); ++i) {
        const uint64_t offset = binding.offset + attribute.relative_offset + uint64_t{elements[i]} * binding.stride;
        if (range_fits(offset, attribute.format.bytes, size))
            out[i * step] = decode(attribute.format, reinterpret_cast<const std::byte*>(base + offset));
    }
}

// The position goes last, as it makes the vertex.
void specify_vertex(Profile& profile, const Vertices& vertices) {
    const bool has_position = vertices.slots & 1;
    const auto specify = [&](uint32_t slot, const pipe::Color& bits) {
        const bool integer = vertices.integers >> slot & 1;
        profile.immediate->set(slot, {bits, integer ? ir::ScalarKind::signed_integer : ir::ScalarKind::floating});
    };
    for (size_t column = has_position; const unsigned slot : SetBits(vertices.slots & ~uint64_t{1}))
        specify(slot, vertices.values[column++]);
    if (has_position) specify(0, vertices.values[0]);
}

Status record_draw(Profile& profile, const DrawCall& call) {
    TRY(check_vertex_buffers(profile.context));
    if (!has_position_array(profile.context)) return record_action(profile, [](Profile&) { return Status{}; });
    for (const std::vector<uint32_t>& run : read_runs(profile.context, call)) {
        Vertices vertices = gather_vertices(profile.context, run);
        vertices.instanced = 0;
        TRY(record_action(profile, [mode = call.mode, vertices = std::move(vertices)](Profile& running) {
            return draw_vertices(running, vertices, make_call(mode, vertices.count));
        }));
    }
    return {};
}

}  // namespace

std::optional<uint32_t> find_client_array(const Profile& profile, GLenum capability) {
    const ArrayKind* kind = std::ranges::find(array_kinds, capability, &ArrayKind::capability);
    return kind != std::end(array_kinds) ? std::optional(attribute_of(profile, *kind)) : std::nullopt;
}

std::optional<Value> get_array_state(const Profile& profile, GLenum name) {
    if (name == GL_NONE) return std::nullopt;
    for (const GLenum count :
         {GL_VERTEX_ARRAY_COUNT_EXT, GL_NORMAL_ARRAY_COUNT_EXT, GL_COLOR_ARRAY_COUNT_EXT, GL_INDEX_ARRAY_COUNT_EXT,
          GL_TEXTURE_COORD_ARRAY_COUNT_EXT, GL_EDGE_FLAG_ARRAY_COUNT_EXT})
        if (name == count) return 0;
    const VertexArray& array = *profile.context.vertices->array;
    for (const ArrayKind& kind : array_kinds) {
        const VertexAttribute& attribute = array.attributes[attribute_of(profile, kind)];
        // A secondary colour starts out with three components, where all other attributes have four.
        const bool untouched = kind.attribute == attribute::secondary_color && attribute.format.type == GL_FLOAT;
        if (name == kind.size) return untouched ? 3 : attribute.format.size;
        if (name == kind.type) return attribute.format.type;
        if (name == kind.stride) return attribute.stride;
        if (name == kind.buffer) return name_of(array.bindings[attribute.binding].buffer);
    }
    return std::nullopt;
}

std::optional<const void*> get_array_pointer(const Profile& profile, GLenum name) {
    const ArrayKind* kind = std::ranges::find(array_kinds, name, &ArrayKind::pointer);
    if (kind == std::end(array_kinds)) return std::nullopt;
    return profile.context.vertices->array->attributes[attribute_of(profile, *kind)].pointer;
}

std::vector<std::vector<uint32_t>> read_runs(Context& context, const DrawCall& call) {
    std::vector<std::vector<uint32_t>> runs(1);
    if (call.index_size == 0) {
        if (call.count > context.limits.buffer_size / sizeof(pipe::Color)) throw std::bad_alloc();
        runs[0].resize(call.count);
        std::iota(runs[0].begin(), runs[0].end(), call.first);
        return runs;
    }
    std::optional<MappedRange> mapped;
    size_t count = call.client_indices ? call.count : 0;
    const uint64_t offset = call.index_offset + uint64_t{call.first} * call.index_size;
    if (call.indices && offset < call.indices->size()) {
        count = std::min<size_t>(call.count, (call.indices->size() - offset) / call.index_size);
        mapped.emplace(context, *call.indices, ByteRange{offset, count * call.index_size}, pipe::Access::read);
    }
    const auto* bytes = mapped ? mapped->data() : static_cast<const std::byte*>(call.client_indices);
    for (size_t i = 0; i < count; ++i) {
        uint32_t index = 0;
        std::memcpy(&index, bytes + i * call.index_size, call.index_size);
        if (call.restart && index == call.restart_index) {
            runs.emplace_back();
        } else {
            runs.back().push_back(index + call.base_vertex);
        }
    }
    return runs;
}

Vertices gather_vertices(Context& context, std::span<const uint32_t> elements) {
    const VertexArray& array = *context.vertices->array;
    Vertices vertices{.slots = 0, .count = static_cast<uint32_t>(elements.size())};
    const auto source_of = [&](uint32_t slot) {
        return slot == 0 && !(array.enabled & 1) ? attribute::position : slot;
    };
    for (const unsigned slot : SetBits((array.enabled & ~(1U << attribute::position)) | has_position_array(context))) {
        const VertexAttribute& attribute = array.attributes[source_of(slot)];
        if (array.bindings[attribute.binding].divisor) {
            vertices.instanced |= 1U << slot;
            continue;
        }
        vertices.slots |= 1U << slot;
        if (attribute.format.fetch.conversion == VertexConversion::integer) vertices.integers |= 1U << slot;
    }
    vertices.values.resize(elements.size() * vertices.width());
    for (size_t column = 0; const unsigned slot : SetBits(elements.empty() ? 0 : vertices.slots))
        gather_array(context, source_of(slot), elements, &vertices.values[column++], vertices.width());
    return vertices;
}

// Without positions there are no vertices, unless a shader makes its own.
Status Profile::draw(const DrawCall& call) {
    if (is_expanding(*this)) return record_draw(*this, call);
    if (has_position_array(context) || TRY(current_stages(context))[Stage::vertex]) return draw_primitives(*this, call);
    return context.draws->prepare(call.mode);
}

}  // namespace legacy

namespace api {

using namespace legacy;

Status enable_client_state(Context& context, GLenum capability) { return set_client_state(context, capability, true); }

Status disable_client_state(Context& context, GLenum capability) {
    return set_client_state(context, capability, false);
}

Status client_active_texture(Context& context, GLenum unit) {
    if (unit - GL_TEXTURE0 >= unit_count) return bad_enum("set of texture coordinates", unit);
    profile_of(context).state.client_unit = unit - GL_TEXTURE0;
    return {};
}

Status vertex_pointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::position, size, type, stride, pointer);
}

Status normal_pointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::normal, 3, type, stride, pointer);
}

Status color_pointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::color, size, type, stride, pointer);
}

Status secondary_color_pointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::secondary_color, size, type, stride, pointer);
}

Status fog_coord_pointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::fog_coord, 1, type, stride, pointer);
}

Status tex_coord_pointer(Context& context, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::tex_coord, size, type, stride, pointer);
}

Status edge_flag_pointer(Context& context, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::edge_flag, 1, GL_UNSIGNED_BYTE, stride, pointer);
}

Status index_pointer(Context& context, GLenum type, GLsizei stride, const void* pointer) {
    return set_array(context, attribute::index, 1, type, stride, pointer);
}

// EXT_vertex_array adds a count of elements that will not change, which is only a hint.
Status vertex_pointer_ext(Context& context, GLint size, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    return vertex_pointer(context, size, type, stride, pointer);
}

Status normal_pointer_ext(Context& context, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    return normal_pointer(context, type, stride, pointer);
}

Status color_pointer_ext(Context& context, GLint size, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    return color_pointer(context, size, type, stride, pointer);
}

Status tex_coord_pointer_ext(Context& context, GLint size, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    return tex_coord_pointer(context, size, type, stride, pointer);
}

Status index_pointer_ext(Context& context, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    return index_pointer(context, type, stride, pointer);
}

Status edge_flag_pointer_ext(Context& context, GLsizei stride, GLsizei, const void* pointer) {
    return edge_flag_pointer(context, stride, pointer);
}

Status interleaved_arrays(Context& context, GLenum format, GLsizei stride, const void* pointer) {
    TRY(check_not_negative("the stride", stride));
    const Interleaving* layout = std::ranges::find(interleavings, format, &Interleaving::name);
    if (layout == std::end(interleavings)) return bad_enum("interleaved format", format);
    const struct {
        uint32_t attribute;
        GLint size;
        GLenum type = GL_FLOAT;

        GLsizei bytes() const { return type == GL_FLOAT ? 4 * size : size; }
    } parts[] = {{attribute::tex_coord, layout->tex_coords},
                 {attribute::color, layout->colors, layout->color_type},
                 {attribute::normal, layout->normals},
                 {attribute::position, layout->positions}};
    if (stride == 0)
        for (const auto& part : parts) stride += part.bytes();

    auto address = reinterpret_cast<uintptr_t>(pointer);
    for (const auto& part : parts) {
        if (part.size)
            TRY(set_array(context, part.attribute, part.size, part.type, stride,
                          reinterpret_cast<const void*>(address)));
        const uint32_t unit = part.attribute == attribute::tex_coord ? profile_of(context).state.client_unit : 0;
        enable_attribute(context, part.attribute + unit, part.size != 0);
        address += part.bytes();
    }
    for (const uint32_t other :
         {attribute::edge_flag, attribute::index, attribute::secondary_color, attribute::fog_coord})
        enable_attribute(context, other, false);
    return {};
}

Status array_element(Context& context, GLint index) {
    TRY(check_not_negative("the index", index));
    const auto element = static_cast<uint32_t>(index);
    if (context.state->primitive_restart && element == context.state->restart_index)
        return run_or_record(profile_of(context), [](Profile& profile) { return profile.immediate->restart(); });
    TRY(check_vertex_buffers(context));
    return run_or_record(profile_of(context), [vertex = gather_vertices(context, {&element, 1})](Profile& profile) {
        specify_vertex(profile, vertex);
        return Status{};
    });
}

// Locking promises that the arrays will not change. Draws copy only what they use, so there is nothing to gain.
Status lock_arrays_ext(Context& context, GLint first, GLsizei count) {
    State& state = profile_of(context).state;
    if (first < 0 || count <= 0) return invalid_value("{} elements from {} on are no range", count, first);
    if (state.locked[1]) return invalid_operation("the arrays are locked already");
    state.locked = {first, count};
    return {};
}

Status unlock_arrays_ext(Context& context) {
    if (!std::exchange(profile_of(context).state.locked, {})[1]) return invalid_operation("the arrays are not locked");
    return {};
}

}  // namespace api
}  // namespace tepui::gl
