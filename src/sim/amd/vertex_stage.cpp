#include "sim/amd/vertex_stage.h"

#include "hw/amd/instruction.h"
#include "sim/amd/hull_stage.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {

using namespace hw::amd;

uint32_t VertexList::add(uint32_t vertex, const InputPrimitive& primitive, bool reuse) {
    for (size_t i = reuse ? vertices_.size() : 0; i-- > 0 && vertices_[i].instance == primitive.instance;)
        if (vertices_[i].vertex == vertex) return i;
    vertices_.push_back({vertex, primitive.instance, primitive.id});
    if (!primitive.domain.empty())
        vertices_.back().domain = {as_bits(primitive.domain[vertex][0]), as_bits(primitive.domain[vertex][1]),
                                   primitive.patch};
    return vertices_.size() - 1;
}

void VertexList::load_vgprs(const RegisterFile& registers, WaveSetup wave, size_t start, unsigned first_vgpr,
                            unsigned count) const {
    const uint64_t lanes = first_lanes(size() - std::min(start, size()));
    const bool is_domain = vertices_.front().domain.has_value();
    const uint32_t step_rate = count > 1 && !is_domain ? registers.get<VgtInstanceStepRate0>().value : 1;
    if (step_rate == 0) fault("the shader is given the instance divided by VGT_INSTANCE_STEP_RATE_0, which is 0");
    for (unsigned i = 0; i < count; ++i) {
        const bool is_valid = i != 2 || is_domain || registers.get<VgtPrimitiveidEn>().primitiveid_en;
        Lanes& values = wave.set_vgpr(first_vgpr + i, is_valid ? lanes : 0);
        for (const unsigned lane : SetBits(lanes)) {
            const Entry& entry = vertices_[start + lane];
            if (is_domain)
                values[lane] = i < 3 ? (*entry.domain)[i] : entry.primitive;
            else
                values[lane] = i == 0   ? entry.vertex
                               : i == 2 ? entry.primitive
                                        : entry.instance / (i == 1 ? step_rate : 1);
        }
    }
}

VertexStage::VertexStage(Machine& machine, bool rectangles)
    : machine_(machine),
      program_(machine, Stage::vertex),
      copies_(machine.registers.get<VgtShaderStagesEn>().gs_en),
      has_primitive_ids_(machine.registers.get<VgtPrimitiveidEn>().primitiveid_en &&
                         machine.registers.get<VgtShaderStagesEn>().vs_en == VsStage::real),
      parameter_count_(machine.registers.get<SpiVsOutConfig>().vs_export_count + 1),
      streams_out_(machine.streamout.is_enabled(0)) {
    const RegisterFile& registers = machine.registers;
    if (has_primitive_ids_ && registers.get<VgtGsMode>().mode != GsMode::scenario_a)
        fault("a vertex shader gets primitive IDs only in scenario_a of VGT_GS_MODE");
    for (uint32_t formats = registers.read(SpiShaderPosFormat::reg); formats & 15; formats >>= 4) ++position_count_;
    if (position_count_ == 0) hang("SPI_SHADER_POS_FORMAT has no position");
    if (!registers.get<PaClClipCntl>().dx_rasterization_kill) setup_.emplace(machine, position_count_, rectangles);
}

void VertexStage::add(const InputPrimitive& primitive) {
    Primitive shape = primitive.shape.drawn();
    if (primitive.stream != stream_ || vertices_.size() + shape.count > wave_size) flush();
    if (primitive.stream != stream_) streams_out_ = machine_.streamout.is_enabled(stream_ = primitive.stream);
    for (uint32_t& vertex : std::span(shape.vertices).first(shape.count))
        vertex = vertices_.add(vertex, primitive, !streams_out_ && !has_primitive_ids_);
    primitives_.push_back(shape);
    if (primitives_.size() == 4 * wave_size) flush();
}

// Returns the next SGPR.
unsigned VertexStage::load_streamout(WaveSetup wave, unsigned sgpr) {
    const auto resources = machine_.registers.get<SpiShaderPgmRsrc2Vs>();
    const unsigned configuration = sgpr;
    sgpr += resources.so_en ? 2 : resources.oc_lds_en;
    for (const unsigned buffer : SetBits(resources.so_base_en))
        wave.set_sgpr(sgpr++, machine_.streamout.offset(buffer).value_or(0));
    const uint32_t each = primitives_.front().count;
    const uint32_t stored = streams_out_ ? machine_.streamout.append(stream_, primitives_.size(), each) * each : 0;
    if (resources.so_en) {
        wave.set_sgpr(configuration, stored << 16 | stream_ << 24);
        wave.set_sgpr(configuration + 1, 0);  // the first lane's vertex, counted from the offsets
    }
    if (resources.oc_lds_en) wave.set_sgpr(sgpr++, offchip_offset(machine_.registers));
    return sgpr;
}

void VertexStage::flush() {
    if (primitives_.empty()) return;
    const RegisterFile& registers = machine_.registers;
    machine_.launcher.begin(program_, 1, *this);
    WaveSetup wave = machine_.launcher.wave(0);
    program_.load_scratch_offset(wave, load_streamout(wave, program_.load_user_data(wave)), 0);
    vertices_.load_vgprs(registers, wave, 0, 0, registers.get<SpiShaderPgmRsrc1Vs>().vgpr_comp_cnt + 1);
    wave.set_exec(first_lanes(vertices_.size()));
    positions_exported_ = 0;
    done_ = false;
    machine_.launcher.run();
    if (!registers.get<VgtShaderStagesEn>().hs_en && !copies_)
        machine_.statistics.vertex_invocations += vertices_.size();

    if (stream_ == registers.get<VgtStrmoutConfig>().rast_stream) {
        if (!done_ || positions_exported_ != low_bits(position_count_))
            hang("the vertex shader must export the {} positions of SPI_SHADER_POS_FORMAT, the last with done",
                 position_count_);
        if (setup_)
            for (const Primitive& primitive : primitives_) setup_->draw(outputs_, primitive);
    }
    vertices_.clear();
    primitives_.clear();
}

void VertexStage::finish() {
    flush();
    if (setup_) setup_->finish();
}

void VertexStage::on_export(unsigned wave, const Export& data) {
    const unsigned position = data.target - export_target::pos0, parameter = data.target - export_target::param0;
    if (position >= outputs_.positions.size() && parameter >= outputs_.parameters.size())
        return WaveListener::on_export(wave, data);
    const bool is_position = position < outputs_.positions.size();
    if (is_position ? position >= position_count_ : parameter >= parameter_count_)
        fault("{} has no room for this export", is_position ? "SPI_SHADER_POS_FORMAT" : "SPI_VS_OUT_CONFIG");
    if (data.compressed) fault("a compressed export of a vertex is not simulated");
    if (is_position) {
        if (done_) hang("a position is exported after the one with done");
        positions_exported_ |= 1U << position;
        done_ = data.done;
    }
    auto& channels = is_position ? outputs_.positions[position] : outputs_.parameters[parameter];
    for (const unsigned channel : SetBits(data.enabled))
        for (const unsigned lane : SetBits(data.exec)) channels[lane][channel] = (*data.data[channel])[lane];
}

}  // namespace tepui::sim::amd
