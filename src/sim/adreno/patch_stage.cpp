#include "sim/adreno/patch_stage.h"

namespace tepui::sim::adreno {
namespace {

// Its place among the patches that are in flight.
constexpr uint32_t relative_patch = 0;

}  // namespace

PatchShaders::PatchShaders(Machine& machine, PatchType type)
    : machine_(machine),
      vertex_(machine),
      hull_(machine.shader(machine.shader_state(StageKind::hull))),
      domain_(machine.shader(machine.shader_state(StageKind::domain))),
      local_(size_t{16} * std::max(machine.registers.get<PcHsParam1>().size, 1U)) {
    const auto [spacing, output] = machine.registers.get<PcDsParam>();
    if (type > PatchType::isolines) fault("the type of patch is unknown");
    patch_ = {.domain = static_cast<Domain>(type),
              .spacing = spacing == TessSpacing::fractional_odd    ? Spacing::fractional_odd
                         : spacing == TessSpacing::fractional_even ? Spacing::fractional_even
                                                                   : Spacing::equal,
              .points = output == GsOutput::points,
              .clockwise = output == GsOutput::triangles_cw};
}

void PatchShaders::run_hull(std::span<const uint32_t> indices, uint32_t instance) {
    const auto inputs = machine_.registers.get<VfdCntl2>();
    Lanes headers;
    for (uint32_t lane = 0; lane < wave_lanes; ++lane) headers[lane] = header_of(0, lane % 32, lane % 32, 0);
    const auto set_inputs = [&](Wave& wave) {
        wave.set(inputs.regid_invocationid, headers);
        wave.set(inputs.regid_hsrelpatchid, all_lanes_of(relative_patch));
        wave.set(vertex_.primitive_id_register(), all_lanes_of(id_));
    };
    VertexIds ids{.instance = all_lanes_of(instance), .count = static_cast<unsigned>(indices.size())};
    std::ranges::copy(indices, ids.index.begin());
    Wave& vertices = vertex_.start(ids, local_);
    set_inputs(vertices);
    vertex_.run(vertices);
    if (!vertices.chained()) fault("the vertex shader does not chain to the hull shader");

    Wave& wave = machine_.waves(StageKind::hull)[0];
    hull_.start(wave, {.lanes = hw::bit_mask(machine_.registers.get<PcHsParam0>().vertices), .local = local_});
    set_inputs(wave);
    hull_.run(wave);
    machine_.counters.add(Statistic::hull_shaders, 1);
}

// A patch's record is its ID, its outer levels and its inner ones.
std::span<const Primitive> PatchShaders::tessellate(std::span<const uint32_t> indices, uint32_t instance, uint32_t id) {
    id_ = id;
    run_hull(indices, instance);
    const size_t outer = patch_.domain == Domain::quads ? 4 : patch_.domain == Domain::triangles ? 3 : 2;
    const uint64_t levels = machine_.registers.get<PcTessBase>().address + sizeof id;
    for (size_t i = 0; i < 2 * outer - 2; ++i)
        (i < outer ? patch_.outer[i] : patch_.inner[i - outer]) =
            machine_.memory->read<float>(levels + i * sizeof(float));
    result_ = sim::tessellate(patch_);
    return result_.primitives;
}

Wave& PatchShaders::start(const VertexIds& ids, std::span<std::byte> local) {
    const auto inputs = machine_.registers.get<VfdCntl3>();
    Wave& wave = machine_.waves(StageKind::domain)[0];
    domain_.start(wave, {.lanes = hw::bit_mask(ids.count), .local = local});
    for (unsigned axis = 0; const uint32_t reg : {inputs.regid_tessx, inputs.regid_tessy}) {
        Lanes values{};
        for (unsigned lane = 0; lane < ids.count; ++lane)
            values[lane] = as_bits(result_.coordinates[ids.index[lane]][axis]);
        wave.set(reg, values);
        ++axis;
    }
    wave.set(inputs.regid_dsrelpatchid, all_lanes_of(relative_patch));
    wave.set(inputs.regid_dsprimid, all_lanes_of(id_));
    machine_.counters.add(Statistic::domain_shaders, ids.count);
    return wave;
}

}  // namespace tepui::sim::adreno
