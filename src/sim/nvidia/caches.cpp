// The rules are those that Mesa 25.0's nouveau follows.
#include "sim/nvidia/caches.h"

#include <array>

namespace tepui::sim::nvidia {
namespace {

constexpr const char* unit_names[] = {
    "a render target",   "a shader's store",   "stream output",         "a report",
    "a copy or upload",  "a shader's load",    "the texture cache",     "the cache of texture headers",
    "the sampler cache", "the constant cache", "the instruction cache", "vertex fetch",
    "the front end",     "the host's fetch",   "the host's prefetch",
};

constexpr const char* step_names[] = {
    "WAIT_FOR_IDLE",
    "INVALIDATE_TEXTURE_DATA_CACHE",
    "INVALIDATE_TEXTURE_HEADER_CACHE",
    "INVALIDATE_SAMPLER_CACHE",
    "INVALIDATE_SHADER_CACHES with constant",
    "INVALIDATE_SHADER_CACHES with instruction",
    "SET_REFERENCE, or the acquisition of a semaphore",
    "the end of the submission, unless the entry has NO_PREFETCH",
};

// A rule is what the writer needs to finish, and then what the reader needs to see the result.
struct Need {
    Unit unit;
    uint32_t steps;
};

constexpr Need writers[] = {
    {Unit::render_target, step::idle},
    {Unit::shader_store, step::idle},
    {Unit::stream_output, step::idle},
    {Unit::report, step::idle},
    {Unit::transfer, 0},
};

constexpr Need readers[] = {
    {Unit::render_target, 0},
    {Unit::shader_store, 0},
    {Unit::shader_load, 0},
    {Unit::texture, step::textures},
    {Unit::texture_header, step::headers},
    {Unit::sampler, step::samplers},
    {Unit::constant, step::constants},
    {Unit::instruction, step::instructions},
    {Unit::vertex_fetch, 0},
    {Unit::front_end, 0},
    {Unit::host, step::host_wait},
    {Unit::prefetch, step::submission},
};

constexpr uint32_t steps_between(const Need& writer, const Need& reader) {
    // Mesa invalidates nothing when it copies to a texture that is bound.
    if (writer.unit == Unit::transfer && reader.unit == Unit::texture) return 0;
    return writer.unit == reader.unit ? 0 : writer.steps | reader.steps;
}

constexpr auto rules = [] {
    std::array<Coherence::Rule, std::size(writers) * std::size(readers)> all{};
    size_t count = 0;
    for (const Need& writer : writers)
        for (const Need& reader : readers)
            all[count++] = {static_cast<unsigned>(writer.unit), static_cast<unsigned>(reader.unit),
                            steps_between(writer, reader)};
    return all;
}();

}  // namespace

Caches::Caches() : coherence_(unit_names, step_names, rules) {}

void Caches::pass(uint32_t steps) {
    if (steps & step::idle) coherence_.pass(step::idle);
    if (steps & ~step::idle) coherence_.pass(steps & ~step::idle, step::idle);
}

}  // namespace tepui::sim::nvidia
