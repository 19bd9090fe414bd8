#include "sim/nvidia/stream_output.h"

#include <algorithm>

#include "util/arithmetic.h"

namespace tepui::sim::nvidia {

StreamOutput::StreamOutput(Machine& machine)
    : machine_(machine), enabled_(machine.methods.enabled<nv::StreamOutput>()) {
    const MethodState& methods = machine.methods;
    for (unsigned index = 0; index < nv::StreamOutBuffer::reg_count && enabled_; ++index) {
        if (!methods.enabled<nv::StreamOutBufferEnable>(index)) continue;
        const uint32_t count = methods.get<nv::StreamOutComponentCount>(index).count;
        if (count == 0) continue;
        std::optional<uint32_t>& offset = machine.stream_offsets[index];
        if (!offset) fault("no STREAM_OUT_WRITE_POINTER has given buffer {} an offset", index);
        Target& target = targets_.emplace_back(Target{methods.get<nv::StreamOutBuffer>(index),
                                                      methods.get<nv::StreamOutStream>(index).stream,
                                                      methods.get<nv::StreamOutStride>(index).bytes, &*offset});
        if (count > 128 || 4 * count > target.stride) fault("the components of buffer {} exceed its stride", index);
        for (uint32_t i = 0; i < count; ++i)
            target.attributes.push_back(
                4 * (methods.get<nv::StreamOutLayout>(32 * index + i / 4).value >> i % 4 * 8 & 255));
    }
}

void StreamOutput::capture(const Vertices& vertices, const Primitive& primitive, uint32_t stream) {
    Counters::Stream& counters = machine_.counters.streams[stream];
    ++counters.out;
    if (!enabled_) return;
    ++counters.needed;
    const auto is_full = [&](const Target& target) {
        return target.stream == stream &&
               !range_fits(*target.offset, uint64_t{target.stride} * primitive.count, target.buffer.size);
    };
    if (std::ranges::any_of(targets_, is_full)) return;
    ++counters.written;
    for (const Target& target : targets_) {
        for (unsigned corner = 0; corner < primitive.count && target.stream == stream; ++corner) {
            std::byte* to = machine_.writable(Unit::stream_output, target.buffer.address + *target.offset,
                                              4 * target.attributes.size());
            for (const uint32_t address : target.attributes) {
                const uint32_t value = vertices.get(primitive.vertices[corner], address);
                if (address < attribute::end) std::memcpy(to, &value, 4);
                to += 4;
            }
            *target.offset += target.stride;
        }
    }
}

}  // namespace tepui::sim::nvidia
