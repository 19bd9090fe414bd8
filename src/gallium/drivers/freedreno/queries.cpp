// A period holds two readings of a counter that never resets, and the CPU subtracts them.
#include "gallium/drivers/freedreno/context.h"

namespace tepui::freedreno {
namespace {

using pipe::QueryType;

// Feedback reports two counters for each of four streams. The first is what the first stream wrote.
size_t reading_size(QueryType type) { return type == QueryType::primitives_written ? 64 : 16; }

}  // namespace

size_t Context::period_size(QueryType type) const { return 2 * reading_size(type); }

void Context::start_period(QueryType type, uint64_t address) { take_reading(type, address); }

void Context::finish_period(QueryType type, uint64_t address) { take_reading(type, address + reading_size(type)); }

uint64_t Context::read_period(QueryType type, const std::byte* period) const {
    uint64_t start = 0, end = 0;
    std::memcpy(&start, period, sizeof start);
    std::memcpy(&end, period + reading_size(type), sizeof end);
    return type == QueryType::time_elapsed || type == QueryType::timestamp ? nanoseconds_of(end - start) : end - start;
}

void Context::take_reading(QueryType type, uint64_t address) {
    // Bins run the draws out of order. A clock is read between two halves of the pass, lest timing it change its mode.
    if (type == QueryType::time_elapsed || type == QueryType::timestamp) pass_.render();
    if (pass_.has_draws()) pass_.forbid_tiling();
    Writer& out = pass_.has_draws() ? encoder_.draws.writer() : encoder_.main();
    stale_ |= pipe::Dirty::depth_stencil;

    switch (type) {
    case QueryType::samples_passed:
        out.set(RbSampleCounterCntl{.copy = true}, RbSampleCounterBase{address});
        out.event(Event::zpass_done);
        break;
    case QueryType::primitives_generated: {
        const uint32_t counter =
            RbbmPipestat::reg + RbbmPipestat::dwords * static_cast<uint32_t>(Statistic::clipper_inputs);
        out.begin<CpWaitForIdle>(0);
        out.emit(CpRegToMem{.source = counter, .count = RbbmPipestat::dwords, .wide = true, .address = address});
        out.event(Event::start_primitive_ctrs);
        break;
    }
    case QueryType::primitives_written:
        out.begin<CpWaitForIdle>(0);
        out.set(VpcSoQueryBase{address});
        out.event(Event::write_primitive_counts);
        break;
    case QueryType::time_elapsed:
    case QueryType::timestamp:
        out.emit(CpEventWrite{.event = Event::rb_done_ts, .timestamp = true, .address = address});
        break;
    }
}

}  // namespace tepui::freedreno
