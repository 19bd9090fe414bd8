#include "compiler/nv50/header.h"

#include <algorithm>

namespace tepui::nv50 {
namespace {

// Where fields start.
namespace sph {
constexpr unsigned type = 0, version = 5, shader_type = 10, mrt_enable = 14, kills_pixels = 15, does_global_store = 16;
constexpr unsigned sass_version = 17, does_load_or_store = 26, stream_out_mask = 28;
constexpr unsigned local_memory_low_size = 32, threads_per_input_primitive = 88, local_memory_crs_size = 96;
constexpr unsigned output_topology = 120, max_output_vertex_count = 128, store_req_start = 140;
constexpr unsigned imap = 160;  // a bit for each word of attributes
constexpr unsigned omap = 400;
// A pixel shader has two bits for a generic word or a texture coordinate.
constexpr unsigned imap_generic = 192, imap_clip_distance = 464, imap_texture = 480;
constexpr unsigned omap_target = 576, omap_sample_mask = 608, omap_depth = 609;
}  // namespace sph

}  // namespace

AttributeMap::AttributeMap(const SlotMasks& read) {
    for (uint32_t slot = ir::slot::generic; slot < ir::slot::count; slot += 4) {
        if (read[slot / 4] != 0) address_of(slot);
    }
}

uint32_t AttributeMap::address_of(uint32_t slot) {
    using namespace attribute;
    if (slot < ir::slot::point_size) return position + 4 * slot;
    if (slot < ir::slot::clip_distance)
        return slot == ir::slot::point_size ? point_size : slot == ir::slot::layer ? layer : primitive_id;
    if (slot < ir::slot::generic) return clip_distance + 4 * (slot - ir::slot::clip_distance);
    uint16_t& four = fours_[slot / 4];
    if (four == 0) {
        const uint32_t n = count_++;
        four = n < generic_count ? generic + 16 * n : texture_coordinate + 16 * std::min(n - generic_count, 7U);
    }
    return four + 4 * (slot % 4);
}

void Header::begin(const ir::Shader& shader) {
    const bool is_pixel = shader.stage == ir::Stage::fragment, is_geometry = shader.stage == ir::Stage::geometry;
    set(sph::type, is_pixel ? 2 : 1);
    set(sph::version, 3);
    set(sph::shader_type, is_pixel ? 5 : is_geometry ? 4 : 1);
    set(sph::sass_version, 1);
    if (is_pixel) {
        set(sph::mrt_enable, 1);
        add_input(attribute::position + 12, PixelInput::linear);  // the hardware traps without w
    } else if (is_geometry) {
        const ir::Primitive output = shader.output_primitive;
        set(sph::stream_out_mask, 1);
        set(sph::threads_per_input_primitive, 1);
        set(sph::output_topology, output == ir::Primitive::points ? 1 : output == ir::Primitive::line_strip ? 6 : 7);
        set(sph::max_output_vertex_count, std::max(shader.max_vertices, 1U));
    } else {
        set(sph::store_req_start, 0xff);  // no output is read back
    }
}

void Header::add_input(uint32_t address) { set(sph::imap + address / 4, 1); }
void Header::add_output(uint32_t address) { set(sph::omap + address / 4, 1); }

void Header::add_input(uint32_t address, PixelInput how) {
    using namespace attribute;
    if (address < generic) {
        add_input(address);
    } else if (address < clip_distance) {
        set(sph::imap_generic + (address - generic) / 2, static_cast<uint32_t>(how));
    } else if (address < texture_coordinate) {
        set(sph::imap_clip_distance + (address - clip_distance) / 4, 1);
    } else if (address != front_facing) {
        set(sph::imap_texture + (address - texture_coordinate) / 2, static_cast<uint32_t>(how));
    }
}

void Header::add_pixel_outputs(uint8_t targets) {
    for (unsigned target = 0; target < ir::max_color_targets; ++target)
        set(sph::omap_target + 4 * target, (targets >> target & 1) * 15);
    set(sph::omap_sample_mask, binary_.fragment.writes_sample_mask);
    set(sph::omap_depth, binary_.fragment.writes_depth);
    set(sph::kills_pixels, binary_.fragment.discards);
}

void Header::finish(bool uses_global_memory) {
    set(sph::does_global_store, binary_.writes_memory);
    set(sph::does_load_or_store, uses_global_memory || binary_.local_bytes != 0 || binary_.stack_bytes != 0);
    set(sph::local_memory_low_size, binary_.local_bytes);
    set(sph::local_memory_crs_size, binary_.stack_bytes);
}

}  // namespace tepui::nv50
