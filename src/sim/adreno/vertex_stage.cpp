#include "sim/adreno/vertex_stage.h"

#include "hw/adreno/packet.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {

VertexShader::VertexShader(Machine& machine)
    : machine_(machine),
      shader_(machine.shader(machine.shader_state(StageKind::vertex))),
      first_vertex_(machine.registers.get<VfdIndexOffset>().value),
      first_instance_(machine.registers.get<VfdInstanceStartOffset>().value) {
    const StateRegisters& registers = machine.registers;
    for (uint32_t i = 0; i < std::min(registers.get<VfdCntl0>().decode_cnt, VfdDestCntl::reg_count); ++i) {
        const auto destination = registers.get<VfdDestCntl>(i);
        if (destination.regid == unused_register || !destination.writemask) continue;
        // Mesa may name an attribute that it neither describes nor uses. Its registers stay unwritten.
        if (!registers.is_written(VfdFetchInstr::reg + i * VfdFetchInstr::reg_stride)) continue;
        const auto fetch = registers.get<VfdFetchInstr>(i);
        const ElementFormat format(fetch.format, fetch.swap);
        Attribute& attribute = attributes_.emplace_back(
            Attribute{.format = fetch.to_float ? format.scaled() : format,
                      .size = registers.get<VfdVertexBufferSize>(fetch.idx).value,
                      .offset = fetch.offset,
                      .step_rate = fetch.instanced ? std::max(registers.get<VfdFetchStepRate>(i).value, 1U) : 0,
                      .destination = destination});
        if (attribute.size == 0) continue;
        attribute.address = registers.get<VfdVertexBufferBase>(fetch.idx).address;
        attribute.stride = registers.get<VfdVertexBufferStride>(fetch.idx).value;
    }
}

// What lies past the buffer's end reads as zeros.
void VertexShader::fetch(const Attribute& attribute, const VertexIds& ids, Wave& wave) {
    static constexpr std::array<std::byte, 16> zeros{};
    const uint32_t bytes = attribute.format.bytes();
    std::array<Lanes, 4> components{};
    for (unsigned lane = 0; lane < ids.count; ++lane) {
        const uint32_t element = attribute.step_rate ? ids.instance[lane] / attribute.step_rate + first_instance_
                                                     : ids.index[lane] + first_vertex_;
        const uint64_t offset = uint64_t{element} * attribute.stride + attribute.offset;
        const Texel value =
            attribute.format.load(range_fits(offset, bytes, attribute.size)
                                      ? machine_.readable(Unit::vertex_fetch, attribute.address + offset, bytes)
                                      : zeros.data());
        for (unsigned c = 0; c < 4; ++c) components[c][lane] = value[c];
    }
    for (const unsigned c : SetBits(attribute.destination.writemask))
        wave.set(attribute.destination.regid + c, components[c]);
}

Wave& VertexShader::start(const VertexIds& ids, std::span<std::byte> local) {
    Wave& wave = machine_.waves(StageKind::vertex)[0];
    shader_.start(wave, {.lanes = hw::bit_mask(ids.count), .local = local});
    for (const Attribute& attribute : attributes_) fetch(attribute, ids, wave);

    const auto inputs = machine_.registers.get<VfdCntl1>();
    const auto adds = machine_.registers.get<VfdModeCntl>();
    const auto plus = [](Lanes values, uint32_t first) {
        for (uint32_t& value : values) value += first;
        return values;
    };
    wave.set(inputs.regid4vtx, plus(ids.index, adds.vertex ? first_vertex_ : 0));
    wave.set(inputs.regid4inst, plus(ids.instance, adds.instance ? first_instance_ : 0));
    machine_.counters.add(Statistic::vertex_shaders, ids.count);
    return wave;
}

Outputs::Outputs(const StateRegisters& registers, const OutputRegisters& own)
    : stride_(registers.get_at<VpcVsCntl>(own.vpc).stride_in_vpc), words_(size_t{wave_lanes} * stride_) {
    if (registers.get_at<PcVsCntl>(own.pc).stride_in_vpc != stride_)
        fault("PC and VPC disagree on the size of a vertex");
    const uint32_t count = registers.get_at<SpVsOutputCntl>(own.control).out;
    if (count > 2 * SpVsOutputReg::reg_count) fault("a vertex cannot have {} outputs", count);
    for (uint32_t i = 0; i < count; ++i) {
        const auto source = SpVsOutputReg::unpack(registers.read(own.sources + i / 2) >> i % 2 * 16);
        const uint32_t location = SpVsVpcDestReg::unpack(registers.read(own.locations + i / 4) >> i % 4 * 8).outloc0;
        for (const unsigned c : SetBits(source.a_compmask)) {
            if (location + c >= stride_)
                fault("output {} goes to location {}, and a vertex has {}", i, location + c, stride_);
            if (source.a_regid != unused_register) copies_.push_back({source.a_regid + c, location + c});
        }
    }
}

void Outputs::read(const Wave& wave, unsigned lanes) {
    if (wave.chained()) fault("the last shader before the rasteriser ends with chsh");
    Lanes values;
    for (const auto [reg, location] : copies_) {
        wave.get(reg, false, values);
        for (unsigned lane = 0; lane < lanes; ++lane) words_[lane * stride_ + location] = values[lane];
    }
}

VertexStage::VertexStage(Machine& machine, VertexSource& source, Setup& setup)
    : setup_(setup), source_(source), outputs_(machine.registers, setup.last_stage()) {}

uint32_t VertexStage::lane_of(uint32_t index, uint32_t instance) {
    uint8_t& lane = recent_[index % recent_.size()];
    if (lane >= ids_.count || ids_.index[lane] != index || ids_.instance[lane] != instance) {
        lane = ids_.count++;
        ids_.index[lane] = index;
        ids_.instance[lane] = instance;
    }
    return lane;
}

void VertexStage::add(InputPrimitive primitive) {
    Primitive& drawn = primitive.indices = primitive.indices.drawn();
    if (ids_.count + drawn.count > wave_lanes) finish();
    for (uint32_t& vertex : std::span(drawn.vertices).first(drawn.count)) vertex = lane_of(vertex, primitive.instance);
    waiting_.push_back(primitive);
}

void VertexStage::finish() {
    if (waiting_.empty()) return;
    Wave& wave = source_.start(ids_, {});
    source_.run(wave);
    outputs_.read(wave, ids_.count);
    for (const auto& [lanes, instance, id, ends_instance] : waiting_) {
        std::array<VertexWords, 3> vertices;
        for (unsigned i = 0; i < lanes.count; ++i) vertices[i] = outputs_[lanes.vertices[i]];
        setup_.add(0, std::span(vertices).first(lanes.count), id);
        setup_.end_input_primitive(ends_instance);
    }
    waiting_.clear();
    ids_.count = 0;
}

}  // namespace tepui::sim::adreno
