#include "compiler/nv50/header.h"

#include <algorithm>
#include <functional>

#include "hw/nvidia/methods.h"

namespace tepui::nv50 {
namespace {

using hw::nvidia::classes::OutputTopology;
using hw::nvidia::classes::ProgramHeader;
using hw::nvidia::classes::ShaderType;

constexpr uint32_t generic_fours = 32, texture_coordinate_fours = 8;

void add(Binary& binary, const ProgramHeader& fields) {
    std::ranges::transform(fields.pack(), binary.header, binary.header.begin(), std::bit_or());
}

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
    if (slot < ir::slot::generic) return distances + 4 * (slot - ir::slot::clip_distance);
    uint16_t& four = fours_[slot / 4];
    if (four == 0) {
        const uint32_t n = count_++;
        four = n < generic_fours ? generic + 16 * n
                                 : texture_coordinates + 16 * std::min(n - generic_fours, texture_coordinate_fours - 1);
    }
    return four + 4 * (slot % 4);
}

void Header::begin(const ir::Shader& shader) {
    add(binary_, {.version = 3, .sass_version = 1});
    if (shader.stage == ir::Stage::fragment) {
        add(binary_, {.kind = 2, .type = ShaderType::pixel, .separate_colors = true});
        add_input(attribute::position + 12, Varying::linear);  // the hardware traps without w
    } else if (shader.stage == ir::Stage::geometry) {
        const ir::Primitive output = shader.output_primitive;
        add(binary_, {.kind = 1,
                      .type = ShaderType::geometry,
                      .streams = 1,
                      .invocations = 1,
                      .topology = output == ir::Primitive::points       ? OutputTopology::points
                                  : output == ir::Primitive::line_strip ? OutputTopology::line_strip
                                                                        : OutputTopology::triangle_strip,
                      .most_vertices = std::max(shader.max_vertices, 1U)});
    } else {
        add(binary_, {.kind = 1, .type = ShaderType::vertex, .first_read_back = 0xff});  // that is, none
    }
}

void Header::add_input(uint32_t address) {
    hw::put_bits(binary_.header.data(), hw::nvidia::input_map_bit(address), 1, 1);
}
void Header::add_output(uint32_t address) {
    hw::put_bits(binary_.header.data(), hw::nvidia::output_map_bit(address), 1, 1);
}

void Header::add_input(uint32_t address, Varying how) {
    const auto [low, bits] = hw::nvidia::pixel_map_entry(address);
    if (bits != 0) hw::put_bits(binary_.header.data(), low, bits, bits == 1 ? 1 : static_cast<uint64_t>(how));
}

void Header::add_pixel_outputs(uint8_t targets) {
    const FragmentInfo& info = binary_.fragment;
    ProgramHeader fields{
        .kills = info.discards, .writes_sample_mask = info.writes_sample_mask, .writes_depth = info.writes_depth};
    for (unsigned target = 0; target < ir::max_color_targets; ++target)
        fields.colors |= (targets >> target & 1) * 15U << 4 * target;
    add(binary_, fields);
}

void Header::finish(bool uses_global_memory) {
    add(binary_, {.stores = binary_.writes_memory,
                  .loads_or_stores = uses_global_memory || binary_.local_bytes != 0 || binary_.stack_bytes != 0,
                  .local_bytes = binary_.local_bytes,
                  .stack_bytes = binary_.stack_bytes});
}

}  // namespace tepui::nv50
