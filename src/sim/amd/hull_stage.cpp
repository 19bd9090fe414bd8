#include "sim/amd/hull_stage.h"

#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

constexpr unsigned most_threads = 256, vertex_vgprs_start = 2;
// Not zero, so that a shader that ignores it is noticed.
constexpr uint32_t factor_offset = 256;

// The hardware's v runs the other way, which turns its windings.
Patch mode_of(const VgtTfParam& mode) {
    constexpr Domain domains[] = {Domain::isolines, Domain::triangles, Domain::quads};
    if (mode.type > TessDomain::quad || mode.partitioning == TessSpacing::power_of_two)
        fault("the mode of VGT_TF_PARAM is not simulated");
    return {.domain = domains[static_cast<size_t>(mode.type)],
            .spacing = mode.partitioning == TessSpacing::integer          ? Spacing::equal
                       : mode.partitioning == TessSpacing::fractional_odd ? Spacing::fractional_odd
                                                                          : Spacing::fractional_even,
            .points = mode.topology == TessTopology::point,
            .clockwise = mode.topology == TessTopology::triangle_ccw};
}

}  // namespace

uint32_t offchip_offset(const RegisterFile& registers) {
    const auto ring = registers.get<VgtHsOffchipParam>();
    return ring.offchip_buffering * (0x8000 >> ring.offchip_granularity);
}

HullStage::HullStage(Machine& machine, PrimitiveSink& next)
    : machine_(machine),
      next_(next),
      program_(machine, Stage::hull),
      config_(machine.registers.get<VgtLsHsConfig>()),
      mode_(mode_of(machine.registers.get<VgtTfParam>())) {
    const uint32_t threads = config_.num_patches * std::max(config_.hs_num_input_cp, config_.hs_num_output_cp);
    if (threads == 0 || threads > most_threads || config_.hs_num_input_cp == 0)
        hang("VGT_LS_HS_CONFIG makes a group of {} threads", threads);
}

void HullStage::draw(std::span<const Primitive> points, uint32_t instance) {
    const uint32_t each = config_.hs_num_input_cp, patches = points.size() / each;
    for (uint32_t first = 0; first < patches; first += config_.num_patches)
        run_group(points.subspan(size_t{first} * each, size_t{std::min(config_.num_patches, patches - first)} * each),
                  instance, first);
}

void HullStage::run_group(std::span<const Primitive> points, uint32_t instance, uint32_t first_id) {
    const RegisterFile& registers = machine_.registers;
    const uint32_t patches = points.size() / config_.hs_num_input_cp, outputs = config_.hs_num_output_cp;
    const unsigned waves = divide_up(std::max<size_t>(points.size(), size_t{patches} * outputs), wave_size);
    machine_.launcher.begin(program_, waves, *this);
    for (unsigned index = 0; index < waves; ++index) {
        const uint32_t start = index * wave_size;
        const auto share = [&](uint32_t total) { return std::min(total - std::min(start, total), wave_size); };
        const uint32_t vertices = share(points.size()), threads = share(patches * outputs);
        WaveSetup wave = machine_.launcher.wave(index);
        const auto load = [&](unsigned vgpr, uint32_t lanes, auto value) {
            Lanes& values = wave.set_vgpr(vgpr, first_lanes(lanes));
            for (uint32_t lane = 0; lane < lanes; ++lane) values[lane] = value(start + lane);
        };

        program_.load_merged_sgprs(wave, index, registers, SpiShaderUserDataAddrLoHs::reg);
        wave.set_sgpr(2, offchip_offset(registers));
        wave.set_sgpr(3, vertices | threads << 8 | index << 24 | waves << 28);
        wave.set_sgpr(4, factor_offset);

        load(0, threads, [&](uint32_t i) { return first_id + i / outputs; });
        load(1, threads, [&](uint32_t i) { return i / outputs | i % outputs << 8; });
        for (unsigned vgpr = 0; vgpr <= registers.get<SpiShaderPgmRsrc1Hs>().ls_vgpr_comp_cnt; ++vgpr)
            load(vertex_vgprs_start + vgpr, vertices, [&](uint32_t i) {
                return vgpr == 0 ? points[i].vertices[0] : vgpr == 1 ? i : instance;
            });
    }
    machine_.launcher.run();
    machine_.statistics.vertex_invocations += points.size();
    machine_.statistics.hull_invocations += patches;

    for (uint32_t index = 0; index < patches; ++index) {
        emit_patch(index, instance, first_id + index);
        next_.flush();
    }
}

void HullStage::emit_patch(uint32_t index, uint32_t instance, uint32_t id) {
    Patch patch = mode_;
    const unsigned outer = patch.domain == Domain::quads ? 4 : patch.domain == Domain::triangles ? 3 : 2;
    const unsigned count = 2 * outer - 2;
    const uint32_t offset = factor_offset + 4 * index * count;
    if (offset / 4 + count > machine_.registers.get<VgtTfRingSize>().in_dwords) hang("VGT_TF_RING_SIZE is too small");
    const uint64_t address = machine_.registers.address<VgtTfMemoryBase, VgtTfMemoryBaseHi>() + offset;
    for (unsigned i = 0; i < count; ++i)
        (i < outer ? patch.outer[i] : patch.inner[i - outer]) = machine_.memory->read<float>(address + uint64_t{4} * i);
    if (patch.domain == Domain::isolines) std::swap(patch.outer[0], patch.outer[1]);

    const Tessellation result = tessellate(patch);
    machine_.statistics.domain_invocations += result.coordinates.size();
    for (const Primitive& primitive : result.primitives)
        next_.add({.shape = primitive, .instance = instance, .id = id, .domain = result.coordinates, .patch = index});
}

}  // namespace tepui::sim::amd
