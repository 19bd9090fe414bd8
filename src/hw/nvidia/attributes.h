// The space of attributes, through which stages pass words, and the maps of it in a shader program header. The bit
// positions are facts from NVIDIA's cla097sph.h.
#pragma once

#include <cstdint>

namespace tepui::hw::nvidia {

// Addresses in bytes.
namespace attribute {
constexpr uint32_t primitive_id = 0x60, layer = 0x64, viewport = 0x68, point_size = 0x6c, position = 0x70,
                   generic = 0x80, colors = 0x280, back_colors = 0x2a0, distances = 0x2c0, point_coordinate = 0x2e0,
                   fog = 0x2e8, patch_coordinates = 0x2f0, instance_id = 0x2f8, vertex_id = 0x2fc,
                   texture_coordinates = 0x300, end = 0x3c0, front_facing = 0x3fc;
}

// Before the rasteriser, a header has a bit for each word below attribute::end that is read, and one if it is written.
constexpr unsigned input_map_bit(uint32_t address) { return 160 + address / 4; }
constexpr unsigned output_map_bit(uint32_t address) { return 400 + address / 4; }

enum class Varying : uint8_t { unused, flat, perspective, linear };

// A pixel shader's header has a Varying for a word, a bit that says it is read, or nothing.
struct PixelMapEntry {
    unsigned low = 0, bits = 0;
};

constexpr PixelMapEntry pixel_map_entry(uint32_t address) {
    using namespace attribute;
    constexpr uint32_t texture_coordinates_end = 0x3a0;
    const unsigned word = address / 4;
    if (address < generic) return {input_map_bit(address), 1};
    if (address < back_colors) return {128 + 2 * word, 2};
    if (address < distances || address >= texture_coordinates_end) return {};
    return address < texture_coordinates ? PixelMapEntry{288 + word, 1} : PixelMapEntry{96 + 2 * word, 2};
}

}  // namespace tepui::hw::nvidia
