// A period is a counter's value at its start and at its finish. The top bit of each says only that it was written.
#include "gallium/drivers/radeonsi/context.h"

namespace tepui::radeonsi {
namespace {

using pipe::QueryType;

struct Interval {
    uint64_t start, finish;
};

struct StreamoutCounts {
    uint64_t generated, written;
};

bool counts_primitives(QueryType type) {
    return type == QueryType::primitives_generated || type == QueryType::primitives_written;
}

}  // namespace

// Each render backend counts samples, in an Interval of its own.
size_t Context::period_size(QueryType type) const {
    if (counts_primitives(type)) return 2 * sizeof(StreamoutCounts);
    return sizeof(Interval) * (type == QueryType::samples_passed ? gpu_.render_backends : 1);
}

void Context::sample_counter(QueryType type, uint64_t address) {
    stale_ |= Stale::counters;
    if (type == QueryType::samples_passed) {
        stream_.sample(amd::Event::zpass_done, address);
    } else if (counts_primitives(type)) {
        stream_.sample(amd::Event::sample_streamoutstats, address);
    } else {
        barriers_.store_timestamp(address);
    }
}

void Context::start_period(QueryType type, uint64_t address) {
    open_stream();
    if (counts_primitives(type)) stream_.event(amd::Event::pipelinestat_start);
    sample_counter(type, address);
}

void Context::finish_period(QueryType type, uint64_t address) {
    open_stream();
    sample_counter(type, address + (counts_primitives(type) ? sizeof(StreamoutCounts) : sizeof(uint64_t)));
}

uint64_t Context::read_period(QueryType type, const std::byte* period) const {
    if (counts_primitives(type)) {
        const auto* counts = reinterpret_cast<const StreamoutCounts*>(period);
        return type == QueryType::primitives_written ? counts[1].written - counts[0].written
                                                     : counts[1].generated - counts[0].generated;
    }
    uint64_t sum = 0;
    for (const Interval& interval :
         std::span(reinterpret_cast<const Interval*>(period), period_size(type) / sizeof(Interval)))
        sum += interval.finish - interval.start;
    return type == QueryType::samples_passed ? sum : gpu_.nanoseconds(sum);
}

}  // namespace tepui::radeonsi
