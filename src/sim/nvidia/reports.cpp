#include "sim/nvidia/reports.h"

#include <bit>

#include "sim/node/queue.h"

namespace tepui::sim::nvidia {
namespace {

// The first half of a long report. A counter of 32 bits has the payload below it.
uint64_t value_of(const Machine& machine, const nv::ReportSemaphore& report) {
    using enum nv::Report;
    const Counters& counters = machine.counters;
    const Counters::Stream& stream = counters.streams[report.index % 4];
    const auto with_payload = [&](uint64_t value) { return report.one_word ? value : value << 32 | report.payload; };
    switch (report.report) {
    case none: return report.payload;
    case samples_passed: return with_payload(counters.samples_passed);
    case stream_bytes: return with_payload(machine.stream_offsets[report.index % 4].value_or(0));
    case samples_passed_64: return counters.samples_passed;
    case vertices: return counters.vertices;
    case primitives: return counters.primitives;
    case vertex_invocations: return counters.vertex_invocations;
    case geometry_invocations: return counters.geometry_invocations;
    case geometry_primitives: return counters.geometry_primitives;
    case clipper_invocations: return counters.clipper_invocations;
    case clipper_primitives: return counters.clipper_primitives;
    case pixel_invocations: return counters.pixel_invocations;
    case primitives_out: return stream.out;
    case stream_written: return stream.written;
    case stream_needed: return stream.needed;
    case stream_overflow: return stream.needed - stream.written;
    case any_stream_overflow: {
        uint64_t lost = 0;
        for (const Counters::Stream& each : counters.streams) lost += each.needed - each.written;
        return lost;
    }
    case control_invocations: return counters.control_invocations;
    case tessellation_invocations: return counters.tessellation_invocations;
    }
    fault("report {:#x} is not simulated", static_cast<unsigned>(report.report));
}

// Mesa leaves the buffer of its fences out of some lists, and relies on the kernel never to move it.
std::byte* destination_of(Machine& machine, const nv::ReportSemaphore& report, uint64_t size) {
    const Memory::Region* region = machine.memory->find(report.address);
    const bool is_fence = report.one_word && report.operation == nv::ReportOperation::release;
    if (is_fence && region && !region->listed) return region->buffer->data() + (report.address - region->address);
    return machine.writable(Unit::report, report.address, size);
}

}  // namespace

void write_report(Machine& machine, const nv::ReportSemaphore& report) {
    if (report.operation != nv::ReportOperation::release && report.operation != nv::ReportOperation::report)
        fault("the operation is not simulated");
    const uint64_t size = report.one_word ? 4 : 16;
    if (report.address % size != 0) fault("the report at {:#x} is not aligned to its {} bytes", report.address, size);
    const std::array<uint64_t, 2> halves{value_of(machine, report), monotonic_time()};
    const auto words = std::bit_cast<std::array<uint32_t, 4>>(halves);
    // The CPU polls the first word.
    auto* to = reinterpret_cast<uint32_t*>(destination_of(machine, report, size));
    for (uint64_t i = size / 4; i-- > 0;) __atomic_store_n(&to[i], words[i], __ATOMIC_RELEASE);
}

void clear_counter(Machine& machine, nv::ClearedCounter counter) {
    if (counter != nv::ClearedCounter::samples_passed) fault("clearing this counter is not simulated");
    machine.counters.samples_passed = 0;
}

// Two long reports are compared by their first halves.
bool condition_holds(const Machine& machine, nv::RenderMode mode, uint64_t address) {
    if (mode != nv::RenderMode::if_equal && mode != nv::RenderMode::if_not_equal) fault("the mode is not simulated");
    if (address % 16 != 0) fault("the reports at {:#x} are not aligned to 16 bytes", address);
    const bool equal =
        machine.read<uint64_t>(Unit::front_end, address) == machine.read<uint64_t>(Unit::front_end, address + 16);
    return equal == (mode == nv::RenderMode::if_equal);
}

}  // namespace tepui::sim::nvidia
