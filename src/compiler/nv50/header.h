// The shader program header, and the space of attributes whose words it maps. Bit positions are facts from NVIDIA's
// cla097sph.h.
#pragma once

#include "compiler/nv50/nv50.h"

namespace tepui::nv50 {

// Addresses in bytes.
namespace attribute {
constexpr uint32_t primitive_id = 0x60, layer = 0x64, point_size = 0x6c, position = 0x70;
constexpr uint32_t generic = 0x80, generic_count = 32;  // fours
constexpr uint32_t clip_distance = 0x2c0, point_coordinate = 0x2e0, instance_id = 0x2f8, vertex_id = 0x2fc;
constexpr uint32_t texture_coordinate = 0x300;  // eight more fours
constexpr uint32_t front_facing = 0x3fc;
}  // namespace attribute

// Where the slots between two stages are. The generic fours that the later one reads come first, without gaps.
class AttributeMap {
public:
    explicit AttributeMap(const SlotMasks& read);

    // A four that is not read gets its place now.
    uint32_t address_of(uint32_t slot);

private:
    std::array<uint16_t, ir::slot::count / 4> fours_{};
    uint32_t count_ = 0;
};

enum class PixelInput : uint8_t { constant = 1, perspective, linear };

class Header {
public:
    explicit Header(Binary& binary) : binary_(binary) {}

    void begin(const ir::Shader& shader);
    // Of a vertex or geometry shader.
    void add_input(uint32_t address);
    void add_output(uint32_t address);
    // Of a fragment shader.
    void add_input(uint32_t address, PixelInput how);
    void add_pixel_outputs(uint8_t targets);
    // Once the rest of the binary is known.
    void finish(bool uses_global_memory);

private:
    void set(unsigned first_bit, uint32_t value) { binary_.header[first_bit / 32] |= value << first_bit % 32; }

    Binary& binary_;
};

}  // namespace tepui::nv50
