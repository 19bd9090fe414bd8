#include "gl/legacy/pixel_transfer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gl/pixel/transfer.h"

namespace tepui::gl {
namespace legacy {
namespace {

constexpr size_t map_index(GLenum name) { return name - GL_PIXEL_MAP_I_TO_I; }

constexpr GLenum scale_names[] = {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE};
constexpr GLenum bias_names[] = {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS};

float* find_factor(PixelMode& mode, GLenum name) {
    for (size_t i = 0; i < 4; ++i) {
        if (name == scale_names[i]) return &mode.scale[i];
        if (name == bias_names[i]) return &mode.bias[i];
    }
    return name == GL_DEPTH_SCALE ? &mode.depth_scale : name == GL_DEPTH_BIAS ? &mode.depth_bias : nullptr;
}

uint32_t shifted(const PixelMode& mode, uint32_t index) {
    const GLint shift = std::clamp(mode.index_shift, -32, 32);
    return static_cast<uint32_t>(shift >= 0 ? uint64_t{index} << shift : uint64_t{index} >> -shift) + mode.index_offset;
}

// Its size is a power of two.
float by_index(const std::vector<float>& map, uint32_t index) { return map[index & (map.size() - 1)]; }

Result<std::vector<float>&> find_map(Context& context, GLenum name) {
    if (map_index(name) >= pixel_map_count) return bad_enum("pixel map", name);
    return made(profile_of(context).transfer).maps[map_index(name)];
}

Result<ClientMemory> map_memory(Context& context, Direction direction, const void* pointer, size_t count, Scalar type) {
    const ClientMemory memory = TRY(client_memory(context, direction, pointer, count * size_of(type)));
    if (memory.buffer && memory.address % size_of(type))
        return invalid_operation("the offset {} is not aligned", memory.address);
    return memory;
}

Status set_map(Context& context, GLenum name, GLsizei size, const void* pointer, Scalar type) {
    std::vector<float>& map = TRY(find_map(context, name));
    if (size < 1 || static_cast<uint32_t>(size) > max_pixel_map_size ||
        (name <= GL_PIXEL_MAP_I_TO_A && (size & (size - 1))))
        return invalid_value("{} cannot have {} entries", enum_name(name), size);
    const ClientMemory memory = TRY(map_memory(context, Direction::unpack, pointer, size, type));
    if (memory.is_null()) return {};
    const MappedMemory mapped(context, memory, Direction::unpack);
    const Input values{mapped.data(), type};
    map.resize(size);
    for (size_t i = 0; i < map.size(); ++i)
        map[i] = name <= GL_PIXEL_MAP_S_TO_S ? values.as_float(i) : saturated({values.as_normalized(i)})[0];
    update_pixel_transfer(profile_of(context));
    return {};
}

}  // namespace

void PixelTransfer::colors(std::span<Rgba> colors) const {
    for (Rgba& bits : colors) {
        auto color = std::bit_cast<Vec4>(bits);
        for (size_t i = 0; i < 4; ++i) color[i] = color[i] * mode.scale[i] + mode.bias[i];
        if (mode.map_color) color = saturated(color);
        for (size_t i = 0; mode.map_color && i < 4; ++i) {
            const std::vector<float>& map = maps[map_index(GL_PIXEL_MAP_R_TO_R) + i];
            color[i] = map[std::lrint(color[i] * static_cast<float>(map.size() - 1))];
        }
        bits = std::bit_cast<Rgba>(color);
    }
}

void PixelTransfer::depths(std::span<double> depths) const {
    for (double& depth : depths) depth = std::fmin(std::fmax(depth * mode.depth_scale + mode.depth_bias, 0), 1);
}

void PixelTransfer::stencils(std::span<uint32_t> stencils) const {
    for (uint32_t& stencil : stencils) {
        stencil = shifted(mode, stencil);
        if (mode.map_stencil) stencil = std::llrint(by_index(maps[map_index(GL_PIXEL_MAP_S_TO_S)], stencil));
    }
}

void PixelTransfer::look_up(std::span<const uint32_t> indices, std::span<Rgba> colors) const {
    for (size_t i = 0; i < indices.size(); ++i)
        for (size_t c = 0; c < 4; ++c)
            colors[i][c] =
                std::bit_cast<uint32_t>(by_index(maps[map_index(GL_PIXEL_MAP_I_TO_R) + c], shifted(mode, indices[i])));
}

void update_pixel_transfer(Profile& profile) {
    PixelTransfer& transfer = made(profile.transfer);
    transfer.mode = profile.state.pixel_mode;
    const auto index_maps = std::span(transfer.maps).subspan(map_index(GL_PIXEL_MAP_I_TO_R), 4);
    const bool idle = transfer.mode == PixelMode{.zoom = transfer.mode.zoom} &&
                      std::ranges::count(index_maps, std::vector{0.0F}) == 4;
    profile.context.pixels->transfer = idle ? nullptr : &transfer;
}

std::optional<Value> get_pixel_transfer_state(const Profile& profile, GLenum name) {
    PixelMode mode = profile.state.pixel_mode;
    if (const float* factor = find_factor(mode, name)) return *factor;
    if (const size_t map = name - GL_PIXEL_MAP_I_TO_I_SIZE; map < pixel_map_count)
        return profile.transfer ? profile.transfer->maps[map].size() : 1;
    switch (name) {
    case GL_INDEX_SHIFT: return mode.index_shift;
    case GL_INDEX_OFFSET: return mode.index_offset;
    case GL_MAP_COLOR: return mode.map_color;
    case GL_MAP_STENCIL: return mode.map_stencil;
    default: return std::nullopt;
    }
}

}  // namespace legacy

namespace api {

using namespace legacy;

Status pixel_transfer(Context& context, GLenum name, Input value) {
    Profile& profile = profile_of(context);
    PixelMode& mode = profile.state.pixel_mode;
    switch (name) {
    case GL_INDEX_SHIFT: mode.index_shift = value.as_int(); break;
    case GL_INDEX_OFFSET: mode.index_offset = value.as_int(); break;
    case GL_MAP_COLOR: mode.map_color = value.as_float() != 0; break;
    case GL_MAP_STENCIL: mode.map_stencil = value.as_float() != 0; break;
    default:
        if (!find_factor(mode, name)) return bad_enum("parameter of pixel transfer", name);
        *find_factor(mode, name) = value.as_float();
    }
    update_pixel_transfer(profile);
    return {};
}

void pixel_zoom(Context& context, GLfloat x, GLfloat y) { profile_of(context).state.pixel_mode.zoom = {x, y}; }

// These are no family, as a null pointer may be an offset into a buffer.
Status pixel_mapfv(Context& context, GLenum name, GLsizei size, const GLfloat* values) {
    return set_map(context, name, size, values, Scalar::f32);
}

Status pixel_mapuiv(Context& context, GLenum name, GLsizei size, const GLuint* values) {
    return set_map(context, name, size, values, Scalar::u32);
}

Status pixel_mapusv(Context& context, GLenum name, GLsizei size, const GLushort* values) {
    return set_map(context, name, size, values, Scalar::u16);
}

Status get_pixel_map(Context& context, GLenum name, Output out) {
    const std::vector<float>& map = TRY(find_map(context, name));
    const ClientMemory memory = TRY(map_memory(context, Direction::pack, out.data, map.size(), out.type));
    if (memory.is_null()) return {};
    const MappedMemory mapped(context, memory, Direction::pack);
    const bool is_fraction = name > GL_PIXEL_MAP_S_TO_S && out.type != Scalar::f32;
    const double scale = !is_fraction ? 1 : out.type == Scalar::u16 ? UINT16_MAX : UINT32_MAX;
    for (size_t i = 0; i < map.size(); ++i)
        TRY(Output{mapped.data() + i * size_of(out.type), out.type}.put(map[i] * scale));
    return {};
}

}  // namespace api
}  // namespace tepui::gl
