// Texture and surface instructions: their registers become a request for each lane.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Argument;
using isa::Opcode;
namespace mod = isa::mod;

int32_t signed_field(uint32_t word, unsigned low, unsigned width) {
    return static_cast<int32_t>(word << (32 - low - width)) >> (32 - width);
}

uint32_t bound_handle(const Execution& run) {
    return run.context.constant(run.context.state.texture_bank, 4 * run.step.src[2].value);
}

// The channels of the mask go to consecutive registers: those of the first result, and then of the second.
void write_channels(Execution& run, const std::array<Lanes, 4>& channels, unsigned mask, unsigned in_first = 4) {
    unsigned word = 0;
    for (unsigned channel = 0; channel < 4; ++channel) {
        if ((mask >> channel & 1) == 0) continue;
        run.write(channels[channel], word % in_first, word / in_first);
        ++word;
    }
}

class Request {
public:
    explicit Request(Execution& run) : run_(run), axes_(axes_of(run[mod::dimension])) {
        arguments_.fill(&run.warp.registers[isa::rz].lanes);
        const isa::TextureLayout layout = isa::texture_layout(run.step);
        for (unsigned i = 0; i < layout.count; ++i) {
            const Register& from = i < layout.in_first ? run.peek(0, i) : run.peek(1, i - layout.in_first);
            arguments_[static_cast<unsigned>(layout.arguments[i])] = &from.lanes;
            // A level of detail does not depend on the layer, which Mesa leaves unwritten.
            if (run.step.opcode != Opcode::tmml || layout.arguments[i] != Argument::layer) run.defined &= from.defined;
        }
        if (!run[mod::bindless]) handle_ = bound_handle(run);
    }

    Channels answer(unsigned lane) const {
        Textures& textures = run_.context.textures;
        switch (run_.step.opcode) {
        case Opcode::tld:
        case Opcode::tlds: return textures.fetch(texel(lane));
        case Opcode::tld4:
        case Opcode::tld4s: return gather(lane);
        case Opcode::txq: return textures.query(handle(lane), run_[mod::query], get(Argument::level, lane));
        case Opcode::tmml: {
            // In 8.8 bits: the level of detail, and then the level.
            const auto [level, detail] = textures.levels(lookup(lane));
            const auto fixed = [](float value) {
                return static_cast<uint32_t>(std::lrint(std::fmin(std::fmax(value * 256, -32768.0F), 32767.0F))) &
                       0xffff;
            };
            return {fixed(detail), fixed(level)};
        }
        default: return textures.sample(lookup(lane));
        }
    }

private:
    uint32_t get(Argument argument, unsigned lane, unsigned later = 0) const {
        return (*arguments_[static_cast<unsigned>(argument) + later])[lane];
    }
    float real(Argument argument, unsigned lane, unsigned later = 0) const {
        return std::bit_cast<float>(get(argument, lane, later));
    }
    uint32_t handle(unsigned lane) const { return run_[mod::bindless] ? get(Argument::handle, lane) : handle_; }

    TextureLookup lookup(unsigned lane) const {
        const Opcode opcode = run_.step.opcode;
        const bool has_gradients = opcode == Opcode::txd, gathers = opcode == Opcode::tld4 || opcode == Opcode::tld4s;
        const isa::Level level = run_[mod::level];
        TextureLookup lookup{
            .handle = handle(lane),
            .dimension = run_[mod::dimension],
            .layer = is_array(run_[mod::dimension]) && opcode != Opcode::tmml ? get(Argument::layer, lane) & 0xffff : 0,
            .derivatives = !gathers && (level == isa::Level::automatic || level == isa::Level::bias),
            .lod = real(Argument::level, lane),
        };
        if (run_[mod::shadow]) lookup.reference = real(Argument::reference, lane);
        const bool offsets_with_layer = has_gradients && run_[mod::offsets] != isa::Offsets::none;
        const uint32_t offsets = offsets_with_layer ? get(Argument::layer, lane) >> 16 : get(Argument::offsets, lane);
        const unsigned corner = lane & ~3U;
        for (unsigned axis = 0; axis < axes_; ++axis) {
            lookup.position[axis] = real(Argument::x, lane, axis);
            lookup.offset[axis] = gathers ? signed_field(offsets, 8 * axis, 6) : signed_field(offsets, 4 * axis, 4);
            if (has_gradients) {
                if (axis == 2) fault("gradients have two axes at most");
                lookup.ddx[axis] = real(Argument::dx_dx, lane, 2 * axis);
                lookup.ddy[axis] = real(Argument::dx_dy, lane, 2 * axis);
            } else if (lookup.derivatives) {
                lookup.ddx[axis] = real(Argument::x, corner + 1, axis) - real(Argument::x, corner, axis);
                lookup.ddy[axis] = real(Argument::x, corner + 2, axis) - real(Argument::x, corner, axis);
            }
        }
        return lookup;
    }

    // With four offsets, each result is the texel at the corner (i0, j0) of its own footprint.
    Channels gather(unsigned lane) const {
        Textures& textures = run_.context.textures;
        TextureLookup each = lookup(lane);
        if (run_[mod::offsets] != isa::Offsets::four) return textures.gather(each, run_[mod::component]);
        Channels result;
        for (unsigned i = 0; i < 4; ++i) {
            const uint32_t offsets = get(Argument::offsets, lane, i / 2) >> 16 * (i % 2);
            each.offset = {signed_field(offsets, 0, 6), signed_field(offsets, 8, 6), 0};
            result[i] = textures.gather(each, run_[mod::component])[3];
        }
        return result;
    }

    TexelAddress texel(unsigned lane) const {
        TexelAddress address{
            .handle = handle(lane),
            .dimension = run_[mod::dimension],
            .layer = get(Argument::layer, lane) & 0xffff,
            .level = get(Argument::level, lane),
        };
        for (unsigned axis = 0; axis < axes_; ++axis) {
            address.position[axis] = static_cast<int32_t>(get(Argument::x, lane, axis) +
                                                          signed_field(get(Argument::offsets, lane), 4 * axis, 4));
        }
        if (run_[mod::multisample]) address.sample = get(Argument::sample, lane);
        return address;
    }

    Execution& run_;
    unsigned axes_;
    std::array<const Lanes*, static_cast<size_t>(Argument::count)> arguments_;
    uint32_t handle_ = 0;
};

Channels access_surface(Execution& run, const TexelAddress& address, const Channels& data) {
    Textures& textures = run.context.textures;
    const Opcode opcode = run.step.opcode;
    if (!run[mod::raw] && opcode == Opcode::suld) return textures.load(address);
    if (!run[mod::raw] && opcode == Opcode::sust) {
        textures.store(address, data);
        return {};
    }
    const isa::Type type = run[mod::type];
    const unsigned bytes = bytes_of(type);
    std::byte* element = textures.element(address, bytes, opcode != Opcode::suld);
    Channels old{};
    if (element == nullptr) return old;
    std::memcpy(old.data(), element, bytes);
    if (opcode == Opcode::sust) std::memcpy(element, data.data(), bytes);
    if (opcode == Opcode::suatom) {
        const auto pair = [](const Channels& words, unsigned i) { return uint64_t{words[i + 1]} << 32 | words[i]; };
        const uint64_t updated = bytes == 8
                                     ? apply_atomic(run.step.modifiers, pair(old, 0), pair(data, 0), pair(data, 2))
                                     : apply_atomic(run.step.modifiers, old[0], data[0], data[1]);
        std::memcpy(element, &updated, bytes);
    }
    if (bytes < 4 && is_signed(type)) old[0] = signed_field(old[0], 0, 8 * bytes);
    return old;
}

}  // namespace

void execute_texture(Execution& run) {
    const Request request(run);
    if (run[mod::live_only]) run.defined &= ~run.warp.helpers;
    std::array<Lanes, 4> channels;
    for (Lanes& channel : channels) channel.fill(poison);
    for_each_lane(run.lanes & run.defined, [&](unsigned lane) {
        const Channels answer = request.answer(lane);
        for (unsigned i = 0; i < 4; ++i) channels[i][lane] = answer[i];
    });
    write_channels(run, channels, run[mod::mask], run.step.opcode >= Opcode::texs ? 2 : 4);
}

void execute_surface(Execution& run) {
    const Step& step = run.step;
    const bool writes = step.opcode != Opcode::suld;
    if (writes && !run.context.state.may_store) fault("the shader's header does not allow stores");
    if (run[mod::bounds] != isa::Bounds::ignore) fault("only surfaces that ignore what is out of range are simulated");
    const isa::Dimension dimension = run[mod::dimension];
    const unsigned axes = axes_of(dimension);
    Lanes& handles = run.read(2);
    if (step.src[2].file == isa::File::immediate) handles.fill(bound_handle(run));
    for (unsigned i = 0; i < axes + is_array(dimension); ++i) run.defined &= run.peek(0, i).defined;
    if (writes) {
        run.require_defined("the address");
        run.defined &= ~run.warp.helpers;
    }

    std::array<Lanes, 4> channels{};
    for_each_lane(run.lanes & run.defined, [&](unsigned lane) {
        TexelAddress address{.handle = handles[lane], .dimension = dimension};
        for (unsigned axis = 0; axis < axes; ++axis)
            address.position[axis] = static_cast<int32_t>(run.peek(0, axis).lanes[lane]);
        if (is_array(dimension)) address.layer = run.peek(0, axes).lanes[lane];
        Channels data{};
        for (unsigned word = 0; word < step.counts[Step::first_source + 1]; ++word)
            data[word] = run.peek(1, word).lanes[lane];
        const Channels answer = access_surface(run, address, data);
        for (unsigned i = 0; i < 4; ++i) channels[i][lane] = answer[i];
    });
    write_channels(run, channels,
                   step.opcode == Opcode::suld && !run[mod::raw] ? run[mod::mask] : (1U << step.counts[0]) - 1);
}

}  // namespace tepui::sim::nvidia
