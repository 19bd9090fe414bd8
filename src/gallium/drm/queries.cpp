// Queries as sums over periods. A counter's period opens with the first counted draw, so it costs nothing until then.
#include <bit>

#include "gallium/drm/context_parts.h"

namespace tepui::drm {
namespace {

using pipe::QueryType;

constexpr uint64_t period_alignment = 32;

bool is_timer(QueryType type) { return type == QueryType::time_elapsed || type == QueryType::timestamp; }

}  // namespace

void Context::start(Query& query) {
    const Upload place = periods_.append(period_size(query.type), period_alignment);
    batch_.use(periods_.chunk(), Use::write);
    query.periods.reserve(std::bit_ceil(query.periods.size() + 1));
    if (query.type != QueryType::timestamp) start_period(query.type, place.address);
    query.periods.push_back({periods_.chunk(), place});
    query.open = true;
}

void Context::finish(Query& query) {
    batch_.use(query.periods.back().memory, Use::write);
    finish_period(query.type, query.periods.back().place.address);
    query.open = false;
}

void Context::set_counting(bool counting) {
    counters_changed_ = true;  // until all have followed
    counting_ = 0;
    for (const std::shared_ptr<Query>& query : counters_) {
        if (counting && !query->open) start(*query);
        if (!counting && query->open) finish(*query);
        counting_ |= uint32_t{counting} << static_cast<unsigned>(query->type);
    }
    counters_changed_ = false;
}

std::shared_ptr<pipe::Query> Context::begin_query(QueryType type) {
    auto query = std::make_shared<Query>(type);
    if (type == QueryType::time_elapsed) {
        make_room();
        start(*query);
    } else if (!is_timer(type)) {
        counters_.push_back(query);
        counters_changed_ = true;
    }
    return query;
}

void Context::end_query(const std::shared_ptr<pipe::Query>& query) {
    auto& ended = static_cast<Query&>(*query);
    make_room();
    if (ended.type == QueryType::timestamp) start(ended);
    if (ended.open) finish(ended);
    counters_changed_ |= std::erase(counters_, query) != 0;
}

std::optional<uint64_t> Context::query_result(pipe::Query& query, bool wait) {
    auto& wanted = static_cast<Query&>(query);
    if (wanted.periods.empty()) return wanted.sum;
    // Later queries share the memory, so its last write would be a point that keeps moving away.
    if (!wanted.done_at) {
        const Memory& last = *wanted.periods.back().memory;
        if (batch_.use_of(last) != Use::none) flush();
        wanted.done_at = last.last_write;
    }
    if (!device_.timeline().wait(*wanted.done_at, wait ? Timeline::forever : 0)) return std::nullopt;
    for (const Query::Period& period : wanted.periods) wanted.sum += read_period(wanted.type, period.place.data);
    wanted.periods.clear();
    return wanted.sum;
}

}  // namespace tepui::drm
