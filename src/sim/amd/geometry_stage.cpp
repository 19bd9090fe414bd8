#include "sim/amd/geometry_stage.h"

#include <algorithm>
#include <utility>

#include "hw/amd/instruction.h"
#include "sim/amd/hull_stage.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

constexpr unsigned most_threads = 256, vertex_vgprs_start = 5;
// The ring holds the same dword of this many threads side by side.
constexpr unsigned ring_interleave = 16;

// Not zero, so that a shader that leaves M0 alone is noticed.
constexpr uint32_t wave_id(unsigned index) { return 0x40 + index; }

Topology topology_of(const VgtGsOutPrimType& types, unsigned stream) {
    const OutputPrimitive all[] = {types.outprim_type, types.outprim_type_1, types.outprim_type_2,
                                   types.outprim_type_3};
    switch (all[types.unique_type_per_stream ? stream : 0]) {
    case OutputPrimitive::point_list: return Topology::points;
    case OutputPrimitive::line_strip: return Topology::line_strip;
    case OutputPrimitive::triangle_strip: return Topology::triangle_strip;
    default: fault("the type of VGT_GS_OUT_PRIM_TYPE is not simulated");
    }
}

}  // namespace

GeometryStage::GeometryStage(Machine& machine, VertexStage& copy_stage)
    : machine_(machine),
      copy_stage_(copy_stage),
      program_(machine, Stage::geometry),
      limits_(machine.registers.get<VgtGsOnchipCntl>()),
      most_vertices_(machine.registers.get<VgtGsMaxVertOut>().max_vert_out),
      ring_item_dwords_(machine.registers.get<VgtGsvsRingItemsize>().itemsize) {
    const RegisterFile& registers = machine.registers;
    const auto instancing = registers.get<VgtGsInstanceCnt>();
    invocations_ = instancing.enable ? std::max(instancing.cnt, 1U) : 1;
    const uint32_t threads = limits_.gs_prims_per_subgrp * invocations_;
    if (threads == 0 || threads >= most_threads || threads != limits_.gs_inst_prims_in_subgrp ||
        limits_.es_verts_per_subgrp == 0 || limits_.es_verts_per_subgrp >= most_threads)
        hang("VGT_GS_ONCHIP_CNTL allows no subgroup of {} invocations a primitive", invocations_);
    if (registers.get<VgtGsMaxPrimsPerSubgroup>().max_prims_per_subgroup < threads * most_vertices_)
        hang("VGT_GS_MAX_PRIMS_PER_SUBGROUP is less than the {} that a subgroup may emit", threads * most_vertices_);
    if (most_vertices_ > 1024U >> static_cast<unsigned>(registers.get<VgtGsMode>().cut_mode))
        fault("the cut_mode of VGT_GS_MODE is too small for {} vertices", most_vertices_);
}

// The limits are checked after a whole primitive, whose vertices may go past them.
void GeometryStage::add(const InputPrimitive& primitive) {
    if (vertices_.size() + primitive.shape.count >= most_threads) flush();
    Primitive shape = primitive.shape;
    for (uint32_t& vertex : std::span(shape.vertices).first(shape.count))
        vertex = vertices_.add(vertex, primitive, true);
    for (uint32_t i = 0; i < invocations_; ++i) threads_.push_back({shape, primitive.id, i});
    if (vertices_.size() >= limits_.es_verts_per_subgrp || threads_.size() >= limits_.gs_inst_prims_in_subgrp) flush();
}

void GeometryStage::finish() {
    flush();
    copy_stage_.finish();
}

void GeometryStage::load_wave(unsigned index, unsigned waves) {
    const RegisterFile& registers = machine_.registers;
    const size_t start = size_t{index} * wave_size;
    const auto share = [&](size_t total) { return std::min<uint32_t>(total - std::min(start, total), wave_size); };
    const uint32_t threads = share(threads_.size());

    WaveSetup wave = machine_.launcher.wave(index);
    program_.load_merged_sgprs(wave, index, registers, SpiShaderUserDataAddrLoGs::reg);
    wave.set_sgpr(2, 4 * start * ring_item_dwords_);
    wave.set_sgpr(3, share(vertices_.size()) | threads << 8 | wave_id(index) << 16 | index << 24 | waves << 28);
    if (registers.get<SpiShaderPgmRsrc2Gs>().oc_lds_en) wave.set_sgpr(4, offchip_offset(registers));
    vertices_.load_vgprs(registers, wave, start, vertex_vgprs_start,
                         registers.get<SpiShaderPgmRsrc2Gs>().es_vgpr_comp_cnt + 1);

    const uint32_t item = registers.get<VgtEsgsRingItemsize>().itemsize;
    const bool has_six = threads_.front().shape.count == 6;
    for (unsigned vgpr = 0; vgpr <= (has_six ? 4 : registers.get<SpiShaderPgmRsrc1Gs>().gs_vgpr_comp_cnt); ++vgpr) {
        Lanes& values = wave.set_vgpr(vgpr, first_lanes(threads));
        for (unsigned lane = 0; lane < threads; ++lane) {
            const Thread& thread = threads_[start + lane];
            const uint32_t* pair = &thread.shape.vertices[std::min(2 * vgpr, 4U)];
            values[lane] = vgpr == 2   ? thread.id
                           : vgpr == 3 ? thread.invocation
                                       : (pair[0] * item & 0xffff) | pair[1] * item << 16;
        }
    }
}

void GeometryStage::flush() {
    if (threads_.empty()) return;
    const unsigned waves = divide_up(std::max(vertices_.size(), threads_.size()), wave_size);
    const uint64_t ring_bytes = uint64_t{4} * align_up(threads_.size(), wave_size) * ring_item_dwords_;
    if (ring_bytes > 0 && ring_bytes > machine_.registers.get<VgtGsvsRingSize>().size)
        hang("VGT_GSVS_RING_SIZE is less than the {} bytes of a subgroup", ring_bytes);

    machine_.launcher.begin(program_, waves, *this);
    for (unsigned i = 0; i < waves; ++i) load_wave(i, waves);
    waves_done_ = 0;
    machine_.launcher.run();
    if (const uint32_t needed = low_bits(divide_up(threads_.size(), wave_size)); needed & ~waves_done_)
        hang("a wave of the geometry shader ends without sending GS_DONE");
    if (!machine_.registers.get<VgtShaderStagesEn>().hs_en) machine_.statistics.vertex_invocations += vertices_.size();
    machine_.statistics.geometry_invocations += threads_.size();

    for (unsigned stream = 0; stream < 4; ++stream)
        if (stream == machine_.registers.get<VgtStrmoutConfig>().rast_stream || machine_.streamout.is_enabled(stream))
            copy_out(stream);
    copy_stage_.flush();
    vertices_.clear();
    threads_.clear();
}

void GeometryStage::on_message(unsigned wave, uint16_t message, uint32_t m0, uint64_t exec) {
    const unsigned kind = message & message::kind_mask, stream = message >> message::stream_shift & 3;
    if (kind != message::gs && kind != message::gs_done) return WaveListener::on_message(wave, message, m0, exec);
    if ((m0 & 0xff) != wave_id(wave)) fault("M0 does not hold the wave's GS ID");
    if (kind == message::gs_done) waves_done_ |= 1U << wave;
    for (const unsigned lane : SetBits(exec)) {
        if (wave * wave_size + lane >= threads_.size()) break;
        Thread& thread = threads_[wave * wave_size + lane];
        std::vector<uint16_t>& strips = thread.strips[stream];
        if (strips.empty()) strips.push_back(0);
        if (message & message::gs_emit && thread.emitted < most_vertices_) {
            ++thread.emitted;
            ++strips.back();
        }
        if (message & message::gs_cut && strips.back() > 0) strips.push_back(0);
    }
}

void GeometryStage::copy_out(unsigned stream) {
    const RegisterFile& registers = machine_.registers;
    const Topology topology = topology_of(registers.get<VgtGsOutPrimType>(), stream);
    const bool provoking_first = !registers.get<PaSuScModeCntl>().provoking_vtx_last;
    const uint32_t stream_start = stream > 0 ? registers.get<VgtGsvsRingOffset>(stream - 1).offset : 0;
    const uint32_t stream_dwords = registers.get<VgtGsVertItemsize>(stream).itemsize * most_vertices_;
    if (stream_start + stream_dwords > ring_item_dwords_)
        fault("stream {} does not fit in VGT_GSVS_RING_ITEMSIZE", stream);

    std::vector<Primitive> primitives;
    for (uint32_t i = 0; i < threads_.size(); ++i) {
        primitives.clear();
        for (uint32_t first = 0; const uint32_t length : threads_[i].strips[stream])
            assemble(topology, std::exchange(first, first + length), length, provoking_first, primitives);
        machine_.statistics.geometry_primitives += primitives.size();

        const uint32_t lane = i % wave_size, within = lane % ring_interleave;
        const uint32_t start =
            (i - lane) * ring_item_dwords_ + wave_size * stream_start + (lane - within) * stream_dwords + within;
        for (Primitive& primitive : primitives) {
            for (uint32_t& vertex : primitive.vertices) vertex = start + ring_interleave * vertex;
            copy_stage_.add({.shape = primitive, .stream = stream});
        }
    }
}

}  // namespace tepui::sim::amd
