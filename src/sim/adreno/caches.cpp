#include "sim/adreno/caches.h"

#include <utility>
#include <vector>

namespace tepui::sim::adreno {
namespace {

using hw::adreno::Event;

constexpr uint64_t all_addresses = uint64_t{1} << 49;

constexpr const char* unit_names[] = {
    "the CPU",         "the colour cache", "the depth cache", "a GMEM copy",      "the command processor",
    "a draw's shader", "a compute shader", "streamout",       "the binning pass", "the texture unit",
    "a shader's load", "vertex fetch",     "a load of state"};

enum Step : uint32_t {
    flush_color = 1 << 0,
    flush_depth = 1 << 1,
    finish_resolves = 1 << 2,
    flush_uche = 1 << 3,
    invalidate_depth = 1 << 4,
    invalidate_uche = 1 << 5,
    idle = 1 << 6,
    micro_engine = 1 << 7,
};
constexpr const char* step_names[] = {"CCU_FLUSH_COLOR_TS", "CCU_FLUSH_DEPTH_TS",   "CCU_RESOLVE_TS",
                                      "CACHE_FLUSH_TS",     "CCU_INVALIDATE_DEPTH", "CACHE_INVALIDATE",
                                      "CP_WAIT_FOR_IDLE",   "CP_WAIT_FOR_ME"};
// To invalidate or to wait before these is of no use.
constexpr uint32_t to_memory = flush_color | flush_depth | finish_resolves;

std::vector<Coherence::Rule> make_rules() {
    using enum Unit;
    using Units = std::initializer_list<Unit>;
    std::vector<Coherence::Rule> rules;
    const auto add = [&](Units writers, Units readers, uint32_t steps) {
        for (const Unit writer : writers)
            for (const Unit reader : readers)
                rules.push_back({static_cast<unsigned>(writer), static_cast<unsigned>(reader), steps});
    };
    const Units through_uche{texture, storage, vertex_fetch, constants};
    add({cpu}, through_uche, invalidate_uche);
    for (const auto& [writer, flush] : {std::pair(color, flush_color), {depth, flush_depth}}) {
        add({writer}, through_uche, flush | invalidate_uche | idle);
        add({writer}, {resolve, command_processor}, flush | idle);
        add({writer}, {cpu}, flush);
    }
    add({color}, {depth}, flush_color | invalidate_depth);
    add({depth}, {color}, flush_depth);
    add({resolve}, through_uche, finish_resolves | invalidate_uche | idle);
    add({resolve}, {color, depth, command_processor}, finish_resolves);

    add({draw_store, dispatch_store, streamout}, {color, depth, resolve, command_processor}, flush_uche | idle);
    add({dispatch_store, streamout}, through_uche, idle);
    // A draw runs once for each bin, so its shaders meet their own stores.
    add({draw_store}, {vertex_fetch}, idle);
    add({binning}, {command_processor}, flush_uche | idle | micro_engine);
    return rules;
}

std::span<const Coherence::Rule> rules() {
    static const auto* const all = new std::vector(make_rules());  // the GPU's thread outlives destructors
    return *all;
}

}  // namespace

Caches::Caches() : coherence_(unit_names, step_names, rules()) {}

void Caches::end_work() {
    coherence_.end_work();
    idle_ = false;
}

void Caches::begin_submission() {
    coherence_.pass(~0U);
    write(Unit::cpu, 0, all_addresses);
    coherence_.end_work();
    idle_ = true;
}

void Caches::end_submission() { read(Unit::cpu, 0, all_addresses); }

void Caches::event(Event event) {
    switch (event) {
    case Event::ccu_flush_color_ts: return coherence_.pass(flush_color);
    case Event::ccu_flush_depth_ts: return coherence_.pass(flush_depth);
    case Event::ccu_resolve_ts: return coherence_.pass(finish_resolves);
    case Event::cache_flush_ts: return coherence_.pass(flush_uche);
    case Event::ccu_invalidate_depth: return coherence_.pass(invalidate_depth, to_memory);
    case Event::cache_invalidate: return coherence_.pass(invalidate_uche, to_memory);
    default: return;
    }
}

void Caches::wait_for_idle() {
    coherence_.pass(idle, to_memory);
    idle_ = true;
}

void Caches::wait_for_micro_engine() { coherence_.pass(micro_engine, idle | flush_uche); }

}  // namespace tepui::sim::adreno
