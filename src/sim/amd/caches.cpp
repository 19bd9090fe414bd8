// The rules are those that Mesa 25.0's radeonsi follows on GFX9 (si_barrier.c).
#include "sim/amd/caches.h"

#include <algorithm>

#include "hw/amd/pm4.h"

namespace tepui::sim::amd {
namespace {

using hw::amd::Event;

constexpr const char* unit_names[] = {
    "the CPU or an earlier submission",
    "the colour block",
    "the depth block",
    "the colour block (multisampled)",
    "the depth block (multisampled or stencil)",
    "a vertex or geometry shader",
    "a pixel shader",
    "a compute shader",
    "a coherent load",
    "a shader's store or atomic",
    "the scalar cache",
    "the instruction cache",
    "the micro engine",
    "the prefetch parser",
    "CP DMA",
};

enum Step : uint32_t {
    vertex_idle = 1 << 0,
    pixel_idle = 1 << 1,
    compute_idle = 1 << 2,
    flush_color = 1 << 3,
    flush_depth = 1 << 4,
    dma_idle = 1 << 5,
    invalidate_l2 = 1 << 6,
    invalidate_l1 = 1 << 7,
    invalidate_scalar = 1 << 8,
    invalidate_code = 1 << 9,
    sync_parser = 1 << 10,

    all_idle = vertex_idle | pixel_idle | compute_idle,
    finishing = all_idle | flush_color | flush_depth | dma_idle,
};

constexpr const char* step_names[] = {
    "VS_PARTIAL_FLUSH",
    "PS_PARTIAL_FLUSH",
    "CS_PARTIAL_FLUSH",
    "a RELEASE_MEM that flushes CB, and a wait for it",
    "a RELEASE_MEM that flushes DB, and a wait for it",
    "a DMA_DATA with cp_sync",
    "an L2 invalidation (tc_action)",
    "an L1 invalidation (tcl1_action)",
    "a scalar cache invalidation (sh_kcache_action)",
    "an instruction cache invalidation (sh_icache_action)",
    "PFP_SYNC_ME",
};

// A rule is what the writer needs to finish, and then what the reader needs to see the result.
struct Need {
    Unit unit;
    uint32_t steps;
};

constexpr Need writers[] = {
    {Unit::cpu, invalidate_l2},
    {Unit::color, flush_color},
    {Unit::depth, flush_depth},
    {Unit::color_multisampled, flush_color | invalidate_l2},
    {Unit::depth_multisampled_or_stencil, flush_depth | invalidate_l2},
    {Unit::vertex_shader, vertex_idle},
    {Unit::pixel_shader, pixel_idle},
    {Unit::compute_shader, compute_idle},
    {Unit::micro_engine, 0},
    {Unit::dma, dma_idle},
};

constexpr Need readers[] = {
    {Unit::color, 0},
    {Unit::depth, 0},
    {Unit::vertex_shader, invalidate_l1},
    {Unit::pixel_shader, invalidate_l1},
    {Unit::compute_shader, invalidate_l1},
    {Unit::coherent_load, 0},
    {Unit::store_or_atomic, 0},
    {Unit::scalar_cache, invalidate_scalar},
    {Unit::instruction_cache, invalidate_code},
    {Unit::micro_engine, 0},
    {Unit::prefetch_parser, sync_parser},
    {Unit::dma, 0},
};

uint32_t steps_between(const Need& writer, const Need& reader) {
    const bool shader_reads = reader.unit >= Unit::vertex_shader && reader.unit <= Unit::instruction_cache;
    const uint32_t steps = writer.steps | reader.steps;
    if (writer.unit == Unit::cpu) return shader_reads ? steps : 0;
    if (reader.unit == Unit::color) return steps & ~(flush_color | invalidate_l2);
    if (reader.unit == Unit::depth) return steps & ~(flush_depth | invalidate_l2);
    if (reader.unit == Unit::store_or_atomic) return steps & ~(all_idle | invalidate_l2);
    return steps;
}

std::span<const Coherence::Rule> rules() {
    static const auto* const all = [] {
        auto* made = new std::vector<Coherence::Rule>;
        for (const Need& writer : writers)
            for (const Need& reader : readers)
                if (const uint32_t steps = steps_between(writer, reader))
                    made->push_back({static_cast<unsigned>(writer.unit), static_cast<unsigned>(reader.unit), steps});
        return made;
    }();
    return *all;
}

uint32_t waits_of(Event event) {
    switch (event) {
    case Event::vs_partial_flush: return vertex_idle;
    case Event::ps_done:
    case Event::ps_partial_flush: return vertex_idle | pixel_idle;
    case Event::cs_done:
    case Event::cs_partial_flush: return compute_idle;
    case Event::flush_and_inv_cb_data_ts: return all_idle | flush_color;
    case Event::flush_and_inv_db_data_ts: return all_idle | flush_depth;
    case Event::cache_flush_ts:
    case Event::cache_flush_and_inv_ts: return all_idle | flush_color | flush_depth;
    default: return all_idle;
    }
}

}  // namespace

Caches::Caches() : coherence_(unit_names, step_names, rules()) {}

void Caches::pass(uint32_t steps) {
    if (steps & finishing) coherence_.pass(steps & finishing);
    if (steps & ~finishing) coherence_.pass(steps & ~finishing, finishing);
}

void Caches::begin_submission(bool invalidate) {
    coherence_.pass(~0U);
    releases_.clear();
    if (!invalidate) write(Unit::cpu, 0, hw::amd::gpu_address(~uint64_t{0}));
    end_work();
}

void Caches::partial_flush(Event event) { pass(waits_of(event)); }

// It does not wait for work to end, so on GFX9 its cb_action and db_action make nothing safe.
void Caches::acquire(const hw::amd::AcquireMem& packet) {
    const bool whole_l2 = packet.tc_action && !packet.tc_inv_metadata_action;
    pass((whole_l2 ? invalidate_l2 : Step{}) | (packet.tcl1_action ? invalidate_l1 : Step{}) |
         (packet.sh_kcache_action ? invalidate_scalar : Step{}) | (packet.sh_icache_action ? invalidate_code : Step{}) |
         (packet.in_me ? Step{} : sync_parser));
}

void Caches::release(const hw::amd::ReleaseMem& packet) {
    uint32_t steps = waits_of(packet.event);
    if (packet.tc_action && !packet.tc_md_action) steps |= invalidate_l2 | invalidate_l1;
    if (packet.tcl1_action) steps |= invalidate_l1;
    releases_.push_back({hw::amd::gpu_address(packet.address), steps});
}

void Caches::waited_for(uint64_t address) {
    const auto end = std::find_if(releases_.rbegin(), releases_.rend(), [&](const Release& release) {
                         return release.address == address;
                     }).base();
    std::for_each(releases_.begin(), end, [&](const Release& release) { pass(release.steps); });
    releases_.erase(releases_.begin(), end);
}

void Caches::finish_dma() { pass(dma_idle); }

void Caches::sync_prefetch_parser() { pass(sync_parser); }

}  // namespace tepui::sim::amd
