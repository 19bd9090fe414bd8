// The shader program header, and the places of slots in the space of attributes that it maps.
#pragma once

#include "compiler/nv50/nv50.h"
#include "hw/nvidia/attributes.h"

namespace tepui::nv50 {

namespace attribute = hw::nvidia::attribute;
using hw::nvidia::Varying;

// Where the slots between two stages are. The generic fours that the later one reads come first, without gaps,
// and those past the hardware's 32 go where it has texture coordinates.
class AttributeMap {
public:
    explicit AttributeMap(const SlotMasks& read);

    // A four that is not read gets its place now.
    uint32_t address_of(uint32_t slot);

private:
    std::array<uint16_t, ir::slot::count / 4> fours_{};
    uint32_t count_ = 0;
};

class Header {
public:
    explicit Header(Binary& binary) : binary_(binary) {}

    void begin(const ir::Shader& shader);
    // Of a vertex or geometry shader.
    void add_input(uint32_t address);
    void add_output(uint32_t address);
    // Of a fragment shader.
    void add_input(uint32_t address, Varying how);
    void add_pixel_outputs(uint8_t targets);
    // Once the rest of the binary is known.
    void finish(bool uses_global_memory);

private:
    Binary& binary_;
};

}  // namespace tepui::nv50
