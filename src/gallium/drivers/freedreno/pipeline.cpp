// The packets that bind a pipeline. They are written once, and a draw names them as one group of state.
#include <bit>

#include "gallium/drivers/freedreno/program.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using ir3::Barycentric;
using ir3::Binary;
using ir3::no_location;
using ir3::no_register;

constexpr uint32_t code_unit = 16;        // instructions
constexpr size_t max_state_dwords = 640;  // without immediates

bool is_used(uint8_t reg) { return reg != no_register; }
ThreadSize thread_size(const Binary& binary) { return binary.double_wave ? ThreadSize::wave128 : ThreadSize::wave64; }

// What the binning pass has in place of a fragment shader.
Binary no_fragment_shader() {
    Binary binary;
    binary.fragment.barycentrics.fill(no_register);
    binary.fragment.colors.fill(no_register);
    return binary;
}

void emit_config(Writer& out, Stage stage, const Binary* binary, uint32_t uavs) {
    const StageRegisters registers = registers_of(stage);
    const uint32_t textures = binary ? std::bit_width(binary->textures) : 0;
    out.set_as(registers.constant_config, SpVsConstConfig{binary ? binary->constants.length : 0U, binary != nullptr});
    out.set_as(
        registers.config,
        SpVsConfig{.enabled = binary != nullptr, .ntex = textures, .nsamp = textures, .nuav = binary ? uavs : 0});
}

void emit_code(Writer& out, const Chip& chip, Stage stage, const Binary& binary, uint64_t address,
               const PrivateMemory& scratch) {
    const StageRegisters registers = registers_of(stage);
    const uint32_t units = binary.code.size() / code_unit;
    out.put(type4_header(registers.entry_point, 7));
    out.put(SpVsProgramCounterOffset{}.pack());
    out.put_address(address);
    out.put(SpVsPvtMemParam{scratch.lane_size}.pack());
    out.put_address(scratch.memory ? scratch.memory->address : 0);
    out.put(SpVsPvtMemSize{scratch.core_size}.pack());
    out.set_as(registers.stack_offset, SpVsPvtMemStackOffset{scratch.core_size});
    out.set_as(registers.code_size, SpVsInstrSize{units});
    load_state(out, stage,
               {.type = StateType::shader_or_samplers,
                .source = StateSource::indirect,
                .block = registers.shader_block,
                .count = std::min(units, chip.instruction_cache),
                .address = address});

    const ir3::Constants& constants = binary.constants;
    load_constants(out, stage, constants.first + constants.workgroup_count + constants.pushed,
                   constants.immediates.size() / 4, constants.immediates);
}

void emit_vertex_inputs(Writer& out, const Pipeline& pipeline, bool passes_primitive_id) {
    const ir3::VertexInputs& inputs = pipeline.binaries[Stage::vertex]->inputs;
    const uint32_t count = std::popcount(pipeline.fetches);
    out.set(VfdCntl0{count, count}, VfdCntl1{inputs.vertex_id, inputs.instance_id, inputs.primitive_id, no_register},
            VfdCntl5{inputs.geometry_header, no_register}, VfdCntl6{passes_primitive_id});
    std::array<uint32_t, VfdDestCntl::reg_count> destinations{};
    destinations.fill(VfdDestCntl{.regid = no_register}.pack());
    for (const auto [index, reg, mask] : inputs.attributes)
        destinations[std::popcount(pipeline.fetches & low_bits(index))] = VfdDestCntl{mask, reg}.pack();
    if (count) out.set_all(VfdDestCntl::reg, std::span(destinations).first(count));
}

// The registers of the stage that feeds the rasteriser.
struct OutputRegisters {
    uint32_t control, outputs, locations, vpc, pc, clip, vpc_clip, vpc_clip_again, layer, vpc_layer, vpc_layer_again;
};
constexpr OutputRegisters vertex_outputs{SpVsOutputCntl::reg,    SpVsOutputReg::reg,
                                         SpVsVpcDestReg::reg,    VpcVsCntl::reg,
                                         PcVsCntl::reg,          GrasClVsClipCullDistance::reg,
                                         VpcVsClipCullCntl::reg, VpcVsClipCullCntlV2::reg,
                                         GrasSuVsSivCntl::reg,   VpcVsSivCntl::reg,
                                         VpcVsSivCntlV2::reg};
constexpr OutputRegisters geometry_outputs{SpGsOutputCntl::reg,    SpGsOutputReg::reg,
                                           SpGsVpcDestReg::reg,    VpcGsCntl::reg,
                                           PcGsCntl::reg,          GrasClGsClipCullDistance::reg,
                                           VpcGsClipCullCntl::reg, VpcGsClipCullCntlV2::reg,
                                           GrasSuGsSivCntl::reg,   VpcGsSivCntl::reg,
                                           VpcGsSivCntlV2::reg};

void emit_outputs(Writer& out, const OutputRegisters& registers, const ir3::VertexOutputs& last, const PipelineKey& key,
                  bool reads_primitive_id) {
    const uint32_t count = last.outputs.size();
    std::array<uint32_t, SpVsOutputReg::reg_count> sources{};
    std::array<uint32_t, SpVsVpcDestReg::reg_count> locations{};
    for (uint32_t i = 0; i < count; ++i) {
        const auto [reg, mask, location] = last.outputs[i];
        sources[i / 2] |= SpVsOutputReg{reg, mask}.pack() << i % 2 * 16;
        locations[i / 4] |= SpVsVpcDestReg{location}.pack() << i % 4 * 8;
    }
    out.set_as(registers.control, SpGsOutputCntl{count, is_used(last.vertex_flags) ? last.vertex_flags : 0U});
    if (count) {
        out.set_all(registers.outputs, std::span(sources).first(divide_up(count, 2)));
        out.set_all(registers.locations, std::span(locations).first(divide_up(count, 4)));
    }

    // Feedback may have given these two a location that the rasteriser must not use.
    const uint8_t point_size = key.point_size ? last.locations[ir::slot::point_size] : no_location;
    const uint8_t layer = key.layer ? last.locations[ir::slot::layer] : no_location;
    out.set_as(registers.vpc, VpcVsCntl{last.stride, last.locations[ir::slot::position], point_size});
    out.set_as(registers.pc, PcVsCntl{.stride_in_vpc = last.stride,
                                      .psize = point_size != no_location,
                                      .layer = layer != no_location,
                                      .primitive_id = reads_primitive_id,
                                      .clip_mask = last.clip_distances});
    out.set_as(registers.clip, GrasClVsClipCullDistance{last.clip_distances});
    for (const uint32_t reg : {registers.vpc_clip, registers.vpc_clip_again})
        out.set_as(reg, VpcVsClipCullCntl{last.clip_distances, last.clip_locations[0], last.clip_locations[1]});
    out.set_as(registers.layer, GrasSuVsSivCntl{.writes_layer = layer != no_location});
    for (const uint32_t reg : {registers.vpc_layer, registers.vpc_layer_again})
        out.set_as(reg, VpcVsSivCntl{layer, no_location, no_location});
}

void emit_geometry(Writer& out, const Binary& binary, const ir::Shader& shader, uint32_t vertex_words) {
    const GsOutput output = shader.output_primitive == ir::Primitive::points       ? GsOutput::points
                            : shader.output_primitive == ir::Primitive::line_strip ? GsOutput::lines
                                                                                   : GsOutput::triangles_cw;
    out.set(SpGsCntl0{.fullregfootprint = binary.full_registers, .branchstack = binary.branch_stack},
            SpGsCntl1{vertex_words == 64 ? 63 : std::min(vertex_words, 64U)},  // as the vendor's driver has it
            VpcGsParam{no_location}, PcVsCntl{}, GrasSuVsSivCntl{},
            PcGsParam0{.gs_vertices_out = std::max(shader.max_vertices, 1U) - 1, .gs_output = output},
            PcPrimitiveCntl6{vertices_of(shader.input_primitive) * vertex_words / 4});
}

void emit_varyings(Writer& out, const ir3::FragmentInfo& fragment, const ir3::VertexOutputs& last,
                   const Program& program, const PipelineKey& key, uint8_t primitive_id) {
    std::array<uint32_t, VpcVaryingLmTransferCntl::reg_count> unused{~0U, ~0U, ~0U, ~0U};
    std::array<uint32_t, VpcVaryingInterpMode::reg_count> interpolation{}, replacement{};
    const auto use = [&](uint32_t location) { unused[location / 32] &= ~(1U << location % 32); };
    const auto set_mode = [](auto& modes, uint32_t location, auto mode) {
        modes[location / 16] |= static_cast<uint32_t>(mode) << location % 16 * 2;
    };
    for (uint32_t i = 0; i < fragment.locations; ++i) {
        use(i);
        if (fragment.flat[i / 32] >> i % 32 & 1) set_mode(interpolation, i, InterpMode::flat);
    }
    for (const ir::FeedbackWord& word : program.source().feedback)
        if (last.locations[word.slot] != no_location) use(last.locations[word.slot]);
    if (fragment.point_coordinate != no_location) {
        set_mode(replacement, fragment.point_coordinate, ReplaceMode::s);
        set_mode(replacement, fragment.point_coordinate + 1,
                 key.point_coordinate_flipped ? ReplaceMode::one_minus_t : ReplaceMode::t);
    }
    out.set_all(VpcVaryingLmTransferCntl::reg, unused);
    out.set_all(VpcVaryingInterpMode::reg, interpolation);
    out.set_all(VpcVaryingReplaceMode::reg, replacement);
    out.set(VpcPsCntl{fragment.locations, primitive_id, fragment.locations != 0, no_location},
            PcPsCntl{primitive_id != no_location});
}

void emit_fragment_inputs(Writer& out, const Binary& binary) {
    const ir3::FragmentInfo& fragment = binary.fragment;
    const auto& ij = fragment.barycentrics;
    out.set(SpPsInitialTexLoadCntl{.count = static_cast<uint32_t>(fragment.prefetches.size()),
                                   .ij_write_disable = !is_used(ij[Barycentric::perspective])});
    for (uint32_t i = 0; const auto [location, entry, reg, mask, half] : fragment.prefetches)
        out.set_at(i++, SpPsInitialTexLoadCmd{location, entry, entry, reg, mask, half, false, PrefetchOp::sample});
    out.set(SpPsWaveCntl{thread_size(binary), fragment.locations != 0},
            SpRegProgId0{fragment.face, fragment.sample_id, fragment.sample_mask_in, fragment.center_rhw},
            SpRegProgId1{ij[Barycentric::perspective], ij[Barycentric::linear], ij[Barycentric::perspective_centroid],
                         ij[Barycentric::linear_centroid]},
            SpRegProgId2{ij[Barycentric::perspective_sample], ij[Barycentric::linear_sample], fragment.frag_xy,
                         fragment.frag_zw});

    // The face, the position and 1/w all come from the set-up of linear coordinates.
    const uint32_t position = (is_used(fragment.frag_xy) ? 0b0011 : 0) | (is_used(fragment.frag_zw) ? 0b1100 : 0);
    const bool rhw = is_used(fragment.center_rhw);
    const GrasClInterpCntl interpolators{
        .ij_persp_pixel = is_used(ij[Barycentric::perspective]),
        .ij_persp_centroid = is_used(ij[Barycentric::perspective_centroid]),
        .ij_persp_sample = is_used(ij[Barycentric::perspective_sample]),
        .ij_linear_pixel = is_used(ij[Barycentric::linear]) || is_used(fragment.face) || position != 0 ||
                           (rhw && !fragment.per_sample),
        .ij_linear_centroid = is_used(ij[Barycentric::linear_centroid]),
        .ij_linear_sample = is_used(ij[Barycentric::linear_sample]) || (rhw && fragment.per_sample),
        .coord_mask = position};
    RbInterpCntl again = RbInterpCntl::unpack(interpolators.pack());
    again.interp_en = fragment.locations != 0;
    const FragCoordMode mode = fragment.per_sample ? FragCoordMode::sample : FragCoordMode::center;
    out.set(
        interpolators, GrasLrzPsInputCntl{is_used(fragment.sample_id), mode},
        GrasLrzPsSamplefreqCntl{fragment.per_sample}, again,
        RbPsInputCntl{is_used(fragment.sample_mask_in), is_used(fragment.face), is_used(fragment.sample_id), mode, rhw},
        RbPsSamplefreqCntl{fragment.per_sample});
}

void emit_fragment(Writer& out, const Binary& binary, const PipelineKey& key) {
    const ir3::FragmentInfo& fragment = binary.fragment;
    if (!key.binning) {
        out.set(SpPsCntl0{.fullregfootprint = binary.full_registers,
                          .branchstack = binary.branch_stack,
                          .threadsize = thread_size(binary),
                          .varying = fragment.locations != 0,
                          .inoutregoverlap = true,
                          .pixlodenable = fragment.needs_helpers,
                          .mergedregs = true});
    }
    emit_fragment_inputs(out, binary);
    out.set(SpPsOutputCntl{key.fragment.dual_source, fragment.depth, fragment.sample_mask, fragment.stencil});
    out.put(type4_header(SpPsOutputReg::reg, fragment.colors.size()));
    for (const uint8_t reg : fragment.colors) out.put(SpPsOutputReg{reg}.pack());
}

void emit_graphics(Writer& out, const Pipeline& pipeline, const Program& program, const PipelineKey& key,
                   const Binary& fragment) {
    const Binary& vertex = *pipeline.binaries[Stage::vertex];
    const Binary* const geometry = pipeline.binaries[Stage::geometry];
    const ir3::VertexOutputs& last = (geometry ? *geometry : vertex).outputs;
    const uint8_t primitive_id = geometry ? no_location : fragment.fragment.primitive_id;
    out.set(
        SpVsCntl0{.fullregfootprint = vertex.full_registers, .branchstack = vertex.branch_stack, .mergedregs = true});
    emit_vertex_inputs(out, pipeline, primitive_id != no_location);
    if (geometry) emit_geometry(out, *geometry, *program.source().shaders[Stage::geometry], pipeline.vertex_words);
    emit_outputs(out, geometry ? geometry_outputs : vertex_outputs, last, key, is_used(vertex.inputs.primitive_id));
    emit_varyings(out, fragment.fragment, last, program, key, primitive_id);
    emit_fragment(out, fragment, key);
}

void emit_compute(Writer& out, const Binary& binary) {
    const ir3::ComputeInfo& compute = binary.compute;
    const uint32_t constants = binary.constants.length;
    const ConstRam constant_ram = constants > 256   ? ConstRam::vec4_512
                                  : constants > 192 ? ConstRam::vec4_256
                                  : constants > 128 ? ConstRam::vec4_192
                                                    : ConstRam::vec4_128;
    out.set(SpCsCntl0{.fullregfootprint = binary.full_registers,
                      .branchstack = binary.branch_stack,
                      .threadsize = thread_size(binary),
                      .mergedregs = true},
            SpCsCntl1{std::max(divide_up(compute.shared_bytes, 1024), 2U) - 1, constant_ram},
            SpCsConstConfig0{compute.workgroup_id, no_register, no_register, compute.local_id},
            SpCsWgeCntl{.linearlocalidregid = no_register, .threadsize = thread_size(binary)});
}

// A table that says, for each two locations, where in which buffer they go.
std::vector<uint32_t> make_feedback_state(const ir::Program& program, const ir3::VertexOutputs& last) {
    std::vector<VpcSoMappingPort> table(divide_up<size_t>(last.stride, 2));
    for (const auto [slot, buffer, offset] : program.feedback) {
        const uint8_t location = last.locations[slot];
        if (location == no_location) continue;
        VpcSoMappingPort& row = table[location / 2];
        (location % 2 ? std::tie(row.b_buf, row.b_off, row.b_en) : std::tie(row.a_buf, row.a_off, row.a_en)) =
            std::tuple(buffer, offset, true);
    }

    std::vector<uint32_t> packets(16 + 2 * table.size());
    Writer out(packets.data());
    const auto& strides = program.feedback_strides;
    out.set(VpcSoCntl{strides[0] != 0, strides[1] != 0, strides[2] != 0, strides[3] != 0, 1});
    for (uint32_t i = 0; i < strides.size(); ++i) out.set_at(i, VpcSoBufferStride{strides[i]});
    out.set(VpcSoMappingWptr{.reset = true});
    for (const VpcSoMappingPort& row : table) out.set(row);
    packets.resize(out.position() - packets.data());
    return packets;
}

}  // namespace

void build_pipeline(Pipeline& pipeline, Device& device, const Program& program, const PipelineKey& key) {
    // The state comes last, where it also takes the reads that run past the end of the code.
    size_t code_size = 0, state_dwords = max_state_dwords;
    uint32_t private_bytes = 0, uavs = 0;
    for (const Binary* const binary : pipeline.binaries) {
        if (!binary) continue;
        code_size += binary->code.size() * sizeof(uint64_t);
        state_dwords += binary->constants.immediates.size();
        private_bytes = std::max(private_bytes, binary->private_bytes);
        uavs += binary->uavs.size();
    }
    pipeline.private_memory = device.private_memory(private_bytes);
    pipeline.memory = device.allocator().allocate(code_size + state_dwords * sizeof(uint32_t), drm::Heap::commands);
    auto* const state = reinterpret_cast<uint32_t*>(pipeline.memory->data + code_size);
    Writer out(state);

    const Binary absent = no_fragment_shader();
    const Binary* const compute = pipeline.binaries[Stage::compute];
    const Binary& fragment = key.binning || compute ? absent : *pipeline.binaries[Stage::fragment];
    out.set(SpUpdateCntl{true, true, true, true, true, true, true, true});
    if (compute) {
        emit_config(out, Stage::compute, compute, uavs);
        out.set(SpCsUsize{uavs});
        emit_compute(out, *compute);
    } else {
        for (const Stage stage : {Stage::vertex, Stage::geometry}) {
            const Binary* const binary = pipeline.binaries[stage];
            emit_config(out, stage, binary, binary && !binary->uavs.empty() ? uavs : 0);
        }
        emit_config(out, Stage::fragment, &fragment, fragment.uavs.size());
        out.set(SpGfxUsize{uavs});
        emit_graphics(out, pipeline, program, key, fragment);
    }

    size_t offset = 0;
    for (const Stage stage : all<Stage>) {
        const Binary* const binary = pipeline.binaries[stage];
        if (!binary) continue;
        const std::span<const std::byte> code = std::as_bytes(std::span(binary->code));
        std::memcpy(pipeline.memory->data + offset, code.data(), code.size());
        emit_code(out, device.chip(), stage, *binary, pipeline.memory->address + offset, pipeline.private_memory);
        offset += code.size();
    }
    pipeline.state = {pipeline.memory->address + code_size, static_cast<uint32_t>(out.position() - state)};

    if (!key.binning && !program.source().feedback.empty()) {
        const Stage last = program.has(Stage::geometry) ? Stage::geometry : Stage::vertex;
        pipeline.feedback_state = make_feedback_state(program.source(), pipeline.binaries[last]->outputs);
    }
}

}  // namespace tepui::freedreno
