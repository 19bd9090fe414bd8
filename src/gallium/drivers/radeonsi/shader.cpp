#include "gallium/drivers/radeonsi/shader.h"

#include <algorithm>

#include "pipe/state.h"
#include "util/arithmetic.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;

constexpr uint32_t wave_size = 64, lds_granule_bytes = 512;

Shader start_shader(HardwareStage stage, aco::Binary& binary) {
    Shader shader{.stage = stage,
                  .code = std::move(binary.code),
                  .table_words = binary.table_words,
                  .scratch_bytes_per_wave = binary.scratch_bytes_per_wave};
    for (const aco::TableEntry& entry : binary.table)
        shader.table.push_back({entry.resource, entry.stage, entry.index});
    return shader;
}

template <class... Registers>
void add(Shader& shader, const Registers&... registers) {
    (shader.registers.push_back(value_of(registers)), ...);
}

template <class Rsrc1>
Rsrc1 with_registers(Rsrc1 rsrc, const aco::Binary& binary) {
    rsrc.vgprs = (std::max<uint32_t>(binary.vgprs, 1) - 1) / 4;
    rsrc.sgprs = (std::max<uint32_t>(binary.sgprs, 1) - 1) / 8;
    rsrc.float_mode = 0xc0;
    rsrc.dx10_clamp = true;
    return rsrc;
}

template <class Rsrc2>
Rsrc2 with_arguments(Rsrc2 rsrc, const aco::Binary& binary) {
    rsrc.scratch_en = binary.scratch_bytes_per_wave != 0;
    rsrc.user_sgpr = binary.user_sgprs;
    return rsrc;
}

OutputPrimitive output_primitive(ir::Primitive output) {
    if (output == ir::Primitive::points) return OutputPrimitive::point_list;
    return output < ir::Primitive::triangles ? OutputPrimitive::line_strip : OutputPrimitive::triangle_strip;
}

// The vertices and primitives that share a piece of LDS.
struct Subgroup {
    uint32_t vertices, primitives, lds_words;
};

// One wave of primitives, unless their vertices would take more than half of the LDS.
Subgroup size_subgroup(uint32_t vertex_words, uint32_t corners) {
    constexpr uint32_t max_lds_words = 8192, max_vertices = 255;
    const uint32_t new_corners = corners > 3 ? corners / 2 : corners;  // adjacent vertices are mostly shared
    const uint32_t primitives = std::min(wave_size, max_lds_words / std::max(vertex_words, 1U) / new_corners);
    const uint32_t vertices = std::min(new_corners * primitives, max_vertices);
    // The grouper looks at its limit only after a whole primitive.
    return {vertices - (corners - 1), primitives, vertices * vertex_words};
}

}  // namespace

Shader make_vertex_shader(aco::Binary binary, bool copies_ring) {
    Shader shader = start_shader(HardwareStage::vs, binary);
    const aco::VertexExports& exports = binary.exports;
    const auto position = [&](uint32_t i) {
        return i < exports.positions ? PositionFormat::four_components : PositionFormat::none;
    };
    const bool misc = exports.point_size || exports.edge_flag || exports.layer;
    add(shader, with_registers(SpiShaderPgmRsrc1Vs{.vgpr_comp_cnt = binary.vgpr_components}, binary),
        with_arguments(
            SpiShaderPgmRsrc2Vs{.so_base_en = exports.feedback_buffers, .so_en = exports.feedback_buffers != 0},
            binary),
        SpiVsOutConfig{std::max<uint32_t>(exports.parameters, 1) - 1},
        SpiShaderPosFormat{position(0), position(1), position(2), position(3)},
        // Clip distances do nothing to points, but cull distances do.
        PaClVsOutCntl{.clip_dist_ena = exports.clip_distances,
                      .cull_dist_ena = exports.clip_distances,
                      .use_vtx_point_size = exports.point_size,
                      .use_vtx_edge_flag = exports.edge_flag,
                      .use_vtx_render_target_indx = exports.layer,
                      .vs_out_misc_vec_ena = misc,
                      .vs_out_ccdist0_vec_ena = (exports.clip_distances & 0x0f) != 0,
                      .vs_out_ccdist1_vec_ena = (exports.clip_distances & 0xf0) != 0,
                      .vs_out_misc_side_bus_ena = misc},
        VgtPrimitiveidEn{.primitiveid_en = exports.primitive_id && !copies_ring});
    if (!copies_ring) {
        add(shader, VgtGsMode{.mode = exports.primitive_id ? GsMode::scenario_a : GsMode::off},
            VgtShaderStagesEn{.max_primgrp_in_wave = 2});
    }
    return shader;
}

Shader make_geometry_shader(aco::Binary binary, const ir::Shader& geometry) {
    Shader shader = start_shader(HardwareStage::gs, binary);
    const aco::GeometryInfo& info = binary.geometry;
    const Subgroup subgroup = size_subgroup(info.input_words, vertices_of(geometry.input_primitive));
    const uint32_t max_vertices = std::max(geometry.max_vertices, 1U), ring_words = info.output_words * max_vertices;
    add(shader, with_registers(SpiShaderPgmRsrc1Gs{.gs_vgpr_comp_cnt = info.vgpr_components}, binary),
        with_arguments(SpiShaderPgmRsrc2Gs{.es_vgpr_comp_cnt = binary.vgpr_components,
                                           .lds_size = divide_up(4 * subgroup.lds_words, lds_granule_bytes)},
                       binary),
        VgtShaderStagesEn{
            .es_en = EsStage::real, .gs_en = true, .vs_en = VsStage::copy_shader, .max_primgrp_in_wave = 2},
        VgtGsMode{.mode = GsMode::scenario_g,
                  .cut_mode = max_vertices <= 128 ? GsCutMode::cut_128 : GsCutMode::cut_256,
                  .gs_write_optimize = true,
                  .onchip = 1},
        VgtGsOnchipCntl{subgroup.vertices, subgroup.primitives, subgroup.primitives},
        VgtGsMaxPrimsPerSubgroup{subgroup.primitives * max_vertices}, VgtGsMaxVertOut{max_vertices},
        VgtGsOutPrimType{output_primitive(geometry.output_primitive)}, VgtGsInstanceCnt{.enable = true, .cnt = 1},
        VgtGsvsRingItemsize{ring_words});
    // There is one stream. The other three are empty, at its end.
    for (uint32_t i = 0; i < VgtGsvsRingOffset::reg_count; ++i)
        shader.registers.push_back(value_of(VgtGsvsRingOffset{ring_words}, i));
    for (uint32_t i = 0; i < VgtGsVertItemsize::reg_count; ++i)
        shader.registers.push_back(value_of(VgtGsVertItemsize{i == 0 ? info.output_words : 0}, i));
    return shader;
}

Shader make_fragment_shader(aco::Binary binary, const ir::Shader& fragment) {
    Shader shader = start_shader(HardwareStage::ps, binary);
    const aco::FragmentInfo& info = binary.fragment;
    const bool early = fragment.early_fragment_tests, late = info.writes_memory && !early;
    add(shader, with_registers(SpiShaderPgmRsrc1Ps{}, binary), with_arguments(SpiShaderPgmRsrc2Ps{}, binary),
        SpiPsInputEna::unpack(info.input_enable), SpiPsInputAddr::unpack(info.input_enable),
        SpiPsInControl{.num_interp = std::min<uint32_t>(info.inputs.size(), max_fragment_inputs)},
        SpiBarycCntl{.pos_float_location = info.per_sample ? 2U : 0U},
        SpiShaderZFormat{static_cast<ExportFormat>(info.depth_format)}, SpiShaderColFormat{info.color_formats},
        CbShaderMask{info.color_mask},
        DbShaderControl{.z_export_enable = info.writes_depth,
                        .stencil_test_val_export_enable = info.writes_stencil,
                        .z_order = late ? ZOrder::late_z : ZOrder::early_z_then_late_z,
                        .kill_enable = info.discards,
                        .mask_export_enable = info.writes_sample_mask,
                        .exec_on_hier_fail = late,
                        .exec_on_noop = info.writes_memory && early,
                        .depth_before_shader = early,
                        .dual_quad_disable = true});
    return shader;
}

Shader make_compute_shader(aco::Binary binary, const ir::Shader& compute) {
    Shader shader = start_shader(HardwareStage::cs, binary);
    const auto& size = compute.workgroup_size;
    const uint32_t waves = divide_up(size[0] * size[1] * size[2], wave_size);
    for (uint32_t axis = 0; axis < size.size(); ++axis)
        shader.registers.push_back(value_of(ComputeNumThread{.num_thread_full = size[axis]}, axis));
    add(shader, with_registers(ComputePgmRsrc1{}, binary),
        with_arguments(ComputePgmRsrc2{.tgid_x_en = true,
                                       .tgid_y_en = true,
                                       .tgid_z_en = true,
                                       .tidig_comp_cnt = binary.vgpr_components,
                                       .lds_size = divide_up(binary.lds_bytes, lds_granule_bytes)},
                       binary),
        ComputeResourceLimits{.simd_dest_cntl = waves % 4 == 0});
    return shader;
}

void Shader::upload(drm::Allocator& allocator) {
    memory = allocator.allocate(4 * code.size(), drm::Heap::commands);
    std::memcpy(memory->data, code.data(), 4 * code.size());
    code = std::vector<uint32_t>();

    // Each is followed by its upper half.
    constexpr EnumArray<HardwareStage, uint32_t> address_registers{
        {SpiShaderPgmLoVs::reg, SpiShaderPgmLoEs::reg, SpiShaderPgmLoPs::reg, ComputePgmLo::reg}};
    registers.push_back({address_registers[stage], static_cast<uint32_t>(memory->address >> 8)});
    registers.push_back({address_registers[stage] + 1, static_cast<uint8_t>(memory->address >> 40)});
    std::ranges::sort(registers, {}, &RegisterValue::reg);  // neighbours share a packet
    for (const Binding& binding : table) table_inputs |= dirtied_by(binding.resource);
}

void serialize(BlobWriter& writer, const Shader& shader) {
    writer.write(shader.stage);
    writer.write_vector(shader.code);
    writer.write_vector(shader.registers);
    writer.write_vector(shader.table);
    writer.write(shader.table_words);
    writer.write(shader.scratch_bytes_per_wave);
}

void deserialize(BlobReader& reader, Shader& shader) {
    shader = {reader.read<HardwareStage>(),  reader.read_vector<uint32_t>(), reader.read_vector<RegisterValue>(),
              reader.read_vector<Binding>(), reader.read<uint32_t>(),        reader.read<uint32_t>()};
}

}  // namespace tepui::radeonsi
