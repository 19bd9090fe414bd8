#include "sim/nvidia/vertex_stage.h"

#include "sim/nvidia/formats.h"
#include "util/arithmetic.h"

namespace tepui::sim::nvidia {

VertexStage::VertexStage(Machine& machine, uint32_t instance, bool is_last)
    : machine_(machine),
      program_(machine, nv::ShaderType::vertex),
      outputs_(program_.header, is_last && machine.methods.enabled<nv::ColorClamp>()),
      instance_(instance),
      base_vertex_(machine.methods.get<nv::GlobalBaseVertexIndex>().value) {
    const auto defaults = machine.methods.get<nv::AttributeDefault>();
    if (defaults.pack() != nv::AttributeDefault{false, true, true, true}.pack())
        fault("defaults other than (0, 0, 0, 1) are not simulated");
    if (!machine.methods.get<nv::DaOutput>().vertex_id_uses_array_start)
        fault("vertex IDs that count from 0 in every draw are not simulated");
}

void VertexStage::shade(std::span<const uint32_t> indices) {
    indices_ = indices;
    outputs_.resize(0);
    outputs_.resize(indices.size());
    for (first_ = 0; first_ < indices.size(); first_ += warp_lanes) {
        for (const std::unique_ptr<Input>& input : inputs_)
            if (input) input->fetched = 0;
        program_.run({.lanes = low_bits(indices.size() - first_), .attributes = this});
    }
    machine_.counters.vertex_invocations += indices.size();
}

std::unique_ptr<VertexStage::Input> VertexStage::read_input(unsigned index) const {
    const MethodState& methods = machine_.methods;
    const auto attribute = methods.get<nv::VertexAttribute>(index);
    auto input = std::make_unique_for_overwrite<Input>();
    input->format = vertex_format(attribute);
    if (attribute.inactive) return input;
    const auto stream = methods.get<nv::VertexStreamFormat>(attribute.stream);
    input->active = true;
    input->swaps = attribute.swap_r_and_b;
    if (!stream.enable) return input;  // it has no byte within its limit
    input->stride = stream.stride;
    input->address = methods.get<nv::VertexStreamLocation>(attribute.stream).address + attribute.offset;
    input->last_byte = methods.get<nv::VertexStreamLimit>(attribute.stream).last_byte;
    if (methods.get<nv::VertexStreamInstance>(attribute.stream).is_instanced) {
        const uint32_t divisor = methods.get<nv::VertexStreamFrequency>(attribute.stream).divisor;
        input->element = methods.get<nv::GlobalBaseInstanceIndex>().value + (divisor ? instance_ / divisor : 0);
    }
    return input;
}

Texel VertexStage::fetch(const Input& input, uint32_t index) const {
    if (!input.active) return {0, 0, 0, input.format.is_integer() ? 1 : as_bits(1)};
    const unsigned bytes = input.format.bytes();
    uint64_t address =
        (input.address + uint64_t{input.element.value_or(index + base_vertex_)} * input.stride) & hw::bit_mask(40);
    if (address + bytes - 1 > input.last_byte) address = machine_.methods.get<nv::VertexStreamSubstitute>().address;
    Texel value = decode(input.format, machine_.readable(Unit::vertex_fetch, address, bytes));
    if (input.swaps) std::swap(value[0], value[2]);
    return value;
}

uint32_t VertexStage::generic(unsigned lane, uint32_t address) {
    if (address < attribute::generic || address >= attribute::colors) fault("no vertex has attribute {:#x}", address);
    const unsigned index = (address - attribute::generic) / 16;
    if (!inputs_[index]) inputs_[index] = read_input(index);
    Input& input = *inputs_[index];
    if (!(input.fetched >> lane & 1)) input.values[lane] = fetch(input, indices_[first_ + lane]);
    input.fetched |= 1U << lane;
    return input.values[lane][address / 4 % 4];
}

uint32_t VertexStage::load(unsigned lane, unsigned, uint32_t address) {
    if (!program_.header.reads(address)) return Vertices::default_at(address);
    if (address == attribute::instance_id) return instance_;
    if (address != attribute::vertex_id) return generic(lane, address);
    const auto copy = machine_.methods.get<nv::VertexIdCopy>();
    if (copy.enable) return generic(lane, 4 * copy.attribute);
    return indices_[first_ + lane] + machine_.methods.get<nv::VertexIdBase>().value;
}

void VertexStage::store(unsigned lane, uint32_t address, uint32_t value, bool defined) {
    outputs_.set(first_ + lane, address, defined ? value : 0);
}

}  // namespace tepui::sim::nvidia
