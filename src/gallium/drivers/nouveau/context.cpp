// Submissions, barriers, passes and queries.
#include "gallium/drivers/nouveau/context.h"

#include "gallium/drivers/nouveau/state.h"
#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

using pipe::Aspects;
using pipe::QueryType;

// The kernel takes 1,024 buffer objects, and a draw may add a third of that.
constexpr size_t most_pieces = 680;

// A period is two of these: at its start and at its finish.
struct Report {
    uint64_t count, nanoseconds;
};

nv::ReportSemaphore report_of(QueryType type, uint64_t address) {
    const nv::Report counter = type == QueryType::samples_passed         ? nv::Report::samples_passed_64
                               : type == QueryType::primitives_generated ? nv::Report::primitives_out
                               : type == QueryType::primitives_written   ? nv::Report::stream_written
                                                                         : nv::Report::none;
    const bool counts_primitives = counter == nv::Report::primitives_out || counter == nv::Report::stream_written;
    return {.address = address,
            .operation = nv::ReportOperation::report,
            .location = counts_primitives ? nv::PipelineLocation::stream_output : nv::PipelineLocation::all,
            .report = counter};
}

}  // namespace

Context::Context(Device& device)
    : drm::Context(device), device_(device), binder_(device, *this, stream_), feedback_(device, *this, stream_) {}

// The CPU has written to memory that the caches may hold, and another context may have had the channel.
void Context::start_commands() {
    binder_.start();
    stream_.emit(nv::InvalidateTextureHeaderCache{});
    stream_.emit(nv::InvalidateSamplerCache{});
    stream_.emit(nv::InvalidateShaderCachesNoWfi{.instruction = true});
    stale_ = ~0U;
    is_open_ = needs_barrier_ = true;
}

void Context::emit_mark(uint64_t address, uint32_t value) {
    open_stream();
    stream_.emit(release_of(address, value));
}

bool Context::is_full() const {
    return is_open_ && (stream_.is_full() || binder_.is_full() || batch().pieces() > most_pieces);
}

std::span<const drm::Commands> Context::finish_commands() {
    if (!is_open_) return {};
    stop_feedback();
    stream_.emit(nv::WaitForIdle{});
    const std::span<const drm::Commands> commands = stream_.close(batch());
    is_open_ = false;
    return commands;
}

void Context::stop_feedback() {
    needs_barrier_ |= feedback_.is_active();
    feedback_.stop();
}

// The first of these waits for idle.
void Context::emit_barrier() {
    if (!needs_barrier_) return;
    stream_.emit(nv::InvalidateTextureDataCache{});
    stream_.emit(nv::InvalidateShaderCachesNoWfi{.data = true, .constant = true});
    needs_barrier_ = false;
}

Aspects Context::start_pass(const pipe::RenderPass& pass) {
    stale_ |= Stale::targets;
    return pass.clear;
}

void Context::clear(Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) {
    const pipe::Framebuffer& targets = framebuffer();
    const nv::Scissor area = clipped(rect, targets);
    if (area.left >= area.right || area.top >= area.bottom) return;
    make_room();
    open_stream();
    emit_barrier();
    if (stale_ & Stale::targets) emit_framebuffer(stream_, batch(), targets, device_.gpu().chip);
    stream_.set(nv::ClearRect::unpack(area.pack()));

    const auto clear_layers = [&](nv::ClearSurface what) {
        for (; what.layer < targets.layers; ++what.layer) stream_.emit(what);
    };
    for (const unsigned target : SetBits(aspects.bits & Aspects::colors)) {
        if (!targets.colors[target].texture) continue;
        for (unsigned c = 0; c < 4; ++c) stream_.set(nv::ColorClearValue{values.colors[target][c]}, c);
        clear_layers({.channels = 0xf, .target = target});
    }
    const bool depth = aspects.bits & Aspects::depth && targets.depth.texture;
    const bool stencil = aspects.bits & Aspects::stencil && targets.stencil.texture;
    if (!depth && !stencil) return;
    stream_.set(nv::ZClearValue{values.depth});
    stream_.set(nv::StencilClearValue{values.stencil});
    clear_layers({.depth = depth, .stencil = stencil});
}

size_t Context::period_size(QueryType /*type*/) const { return 2 * sizeof(Report); }

void Context::start_period(QueryType type, uint64_t address) {
    open_stream();
    stream_.emit(report_of(type, address));
    stale_ |= Stale::counters;
}

void Context::finish_period(QueryType type, uint64_t address) { start_period(type, address + sizeof(Report)); }

uint64_t Context::read_period(QueryType type, const std::byte* period) const {
    const auto* reports = reinterpret_cast<const Report*>(period);
    const bool is_timer = type == QueryType::time_elapsed || type == QueryType::timestamp;
    return is_timer ? reports[1].nanoseconds - reports[0].nanoseconds : reports[1].count - reports[0].count;
}

}  // namespace tepui::nouveau
