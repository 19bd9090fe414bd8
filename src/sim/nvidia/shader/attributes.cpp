// What a stage takes from the pipeline and hands on.
//
// Silicon names vertices by opaque handles. Here an input's is its index among the warp's, plus one, and an output's
// the number of vertices that the lane has emitted; a shader that does not pass them along as it should meets a fault.
#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
namespace mod = isa::mod;

// A run of attributes lies within one vec4.
uint32_t address_in(const Execution& run, const Lanes& index, unsigned lane) {
    const uint32_t address = index[lane] + run.step.src[0].value, bytes = bytes_of(run[mod::type]);
    if (address % std::bit_ceil(bytes) != 0) fault("attribute {:#x} is not aligned for {} bytes", address, bytes);
    return address | (run[mod::patch] ? Attributes::per_patch : 0) | (run[mod::output] ? Attributes::of_output : 0);
}

void check_output_vertex(const Execution& run, const Lanes& handles, unsigned lane) {
    if (handles[lane] != run.warp.emitted[lane]) fault("its vertex is not the one that the last OUT gave");
}

void load(Execution& run, Attributes& attributes) {
    const ShaderState& state = run.context.state;
    const Lanes &index = run.read(0), &handles = run.read(1);
    run.require_defined("the attribute");
    for (unsigned word = 0; word < bytes_of(run[mod::type]) / 4; ++word) {
        Lanes values{};
        for_each_lane(run.lanes, [&](unsigned lane) {
            const bool of_primitive =
                state.stage != Stage::vertex && run.step.src[1].reg != isa::rz && !run[mod::patch];
            const uint32_t vertex = run[mod::output] ? handles[lane]
                                    : of_primitive   ? handles[lane] - 1 - lane * state.vertices
                                                     : 0;
            // GLSL may index past the primitive's vertices.
            values[lane] = vertex < state.vertices || run[mod::output]
                               ? attributes.load(lane, vertex, address_in(run, index, lane) + 4 * word)
                               : poison;
        });
        run.write(values, word);
    }
}

void store(Execution& run, Attributes& attributes) {
    const Lanes &index = run.read(0), &handles = run.read(2);
    run.require_defined("the attribute");
    for_each_lane(run.lanes, [&](unsigned lane) {
        check_output_vertex(run, handles, lane);
        for (unsigned word = 0; word < bytes_of(run[mod::type]) / 4; ++word) {
            const Register& from = run.peek(1, word);
            attributes.store(lane, address_in(run, index, lane) + 4 * word, from.lanes[lane],
                             has_lane(from.defined, lane));
        }
    });
}

void emit(Execution& run, Attributes& attributes) {
    const Lanes &handles = run.read(0), &streams = run.read(1);
    run.require_defined("the vertex");
    for_each_lane(run.lanes, [&](unsigned lane) {
        check_output_vertex(run, handles, lane);
        attributes.emit(lane, streams[lane], run[mod::emit]);
        run.warp.emitted[lane] += run[mod::emit] != isa::Emit::cut;
    });
    run.write(run.warp.emitted);
}

void interpolate(Execution& run, Attributes& attributes) {
    using enum isa::Interpolation;
    const isa::Interpolation how = run[mod::interpolation];
    const bool is_flat = how == constant || (how == state && run.context.state.flat_shading);
    const Lanes &index = run.read(0), &offsets = run.read(2);
    Lanes values{};
    for (LaneMask left = run.lanes & run.defined; left != 0;) {
        const unsigned first = std::countr_zero(left);
        const uint32_t address = address_in(run, index, first);
        Lanes plane;
        if (is_flat)
            attributes.flat(address, plane);
        else
            attributes.interpolate(address, run[mod::location], offsets, plane);
        if (!run[mod::physical]) {
            values = plane;
            break;
        }
        const LaneMask alike = lanes_where([&](unsigned lane) { return index[lane] == index[first]; });
        for_each_lane(alike, [&](unsigned lane) { values[lane] = plane[lane]; });
        left &= ~alike;
    }
    auto floats = std::bit_cast<std::array<float, warp_lanes>>(values);
    if (!is_flat && how != pass) {
        const Lanes& factors = run.read(1);
        for (unsigned lane = 0; lane < warp_lanes; ++lane) floats[lane] *= std::bit_cast<float>(factors[lane]);
    }
    if (run[mod::saturate])
        for (float& value : floats) value = value > 0 ? (value < 1 ? value : 1) : 0;
    run.write(std::bit_cast<Lanes>(floats));
}

}  // namespace

uint32_t Attributes::load(unsigned, unsigned, uint32_t) { fault("this stage has no attributes to load"); }
void Attributes::store(unsigned, uint32_t, uint32_t, bool) { fault("this stage has no attributes to store"); }
void Attributes::emit(unsigned, unsigned, isa::Emit) { fault("only a geometry shader emits"); }
void Attributes::interpolate(uint32_t, isa::Location, const Lanes&, Lanes&) {
    fault("only a pixel shader interpolates");
}
void Attributes::flat(uint32_t, Lanes&) { fault("only a pixel shader interpolates"); }
uint32_t Attributes::pixel(unsigned, isa::Pixel, uint32_t) { fault("only a pixel shader has pixels"); }

void execute_attribute(Execution& run) {
    if (run.warp.launch.attributes == nullptr) fault("this stage has no attributes");
    Attributes& attributes = *run.warp.launch.attributes;
    switch (run.step.opcode) {
    case Opcode::ald: return load(run, attributes);
    case Opcode::ast: return store(run, attributes);
    case Opcode::out: return emit(run, attributes);
    case Opcode::ipa: return interpolate(run, attributes);
    default: break;
    }
    Lanes& values = run.read(0);
    for_each_lane(run.lanes, [&](unsigned lane) {
        if (run.step.opcode == Opcode::pixld)
            values[lane] = attributes.pixel(lane, run[mod::pixel], values[lane] + run.step.src[0].value);
        else
            values[lane] += run.step.opcode == Opcode::isberd ? 1 : run.step.src[1].value;
    });
    run.write(values);
}

}  // namespace tepui::sim::nvidia
