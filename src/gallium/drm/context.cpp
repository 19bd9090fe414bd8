// Passes, draws and submission.
#include <algorithm>

#include "gallium/drm/context_parts.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::drm {
namespace {

using pipe::Aspects;
using pipe::Dirty;

constexpr uint64_t max_transient_bytes = 64 << 20;
constexpr uint64_t max_batch_bytes = 1 << 30;  // a batch keeps even deleted resources alive
constexpr uint64_t period_chunk_size = 4096;

// Hardware has one size, level and first layer for both planes.
bool planes_differ(const pipe::Framebuffer& framebuffer) {
    const auto shape = [](const pipe::Attachment& plane) {
        const pipe::TextureDesc& desc = plane.texture->desc();
        return std::array<uint32_t, 5>{desc.width, desc.height, desc.levels, plane.level, plane.first_layer};
    };
    return framebuffer.depth.texture && framebuffer.stencil.texture &&
           shape(framebuffer.depth) != shape(framebuffer.stencil);
}

bool needs_stand_in(const pipe::Attachment& color, const pipe::Framebuffer& framebuffer) {
    if (!color.texture) return false;
    const Attachable attachable = static_cast<const Texture&>(*color.texture).attachable;
    if (attachable != Attachable::alone) return attachable == Attachable::never;
    const auto is_other = [&](const pipe::Attachment& each) { return each.texture && &each != &color; };
    return is_other(framebuffer.depth) || is_other(framebuffer.stencil) ||
           std::ranges::any_of(framebuffer.colors, is_other);
}

void copy_attachment(pipe::Context& context, const pipe::Attachment& to, const pipe::Attachment& from,
                     const pipe::Framebuffer& area) {
    context.copy(*to.texture, to.level, {.z = to.first_layer}, *from.texture, from.level,
                 {.z = from.first_layer, .width = area.width, .height = area.height, .depth = area.layers});
}

}  // namespace

Context::Context(Device& device)
    : device_(device),
      batch_(device.allocator()),
      blitter_(device, *this),
      copier_(device, *this),
      periods_(device.allocator(), Heap::host, Contents::zeros, period_chunk_size),
      progress_words_(device.allocator(), Heap::host, Contents::zeros, period_chunk_size),
      waits_after_draws_(debug_enabled("sync")) {
    device.timeline().check_for_reset();
    losses_at_start_ = device.timeline().losses();
}

Context::~Context() = default;

uint64_t Context::use(pipe::Buffer& buffer, Use how) {
    if (how == Use::write) own(buffer).defined_end = buffer.size();
    return batch_.use(own(buffer).memory, how);
}

// The pass renders to copies of those attachments that the hardware cannot address, or cannot pair with the others.
void Context::begin_pass_with_stand_ins(const pipe::RenderPass& real) {
    pipe::RenderPass pass = real;
    pipe::Framebuffer& framebuffer = pass.framebuffer;
    const auto replace = [&](pipe::Attachment& attachment, const pipe::Attachment& shape) {
        pipe::TextureDesc desc = shape.texture->desc();
        desc.format = attachment.format;
        const pipe::Attachment stand_in{device_.create_texture(desc), desc.format, shape.level, shape.first_layer};
        transient_bytes_ += static_cast<Texture&>(*stand_in.texture).memory->size;
        copy_attachment(*this, stand_in, attachment, framebuffer);
        attachment = stand_in;
    };
    if (planes_differ(framebuffer)) replace(framebuffer.stencil, framebuffer.depth);
    for (pipe::Attachment& color : framebuffer.colors)
        if (needs_stand_in(color, framebuffer)) replace(color, color);
    begin_pass(pass);
    real_framebuffer_ = real.framebuffer;
}

void Context::begin_pass(const pipe::RenderPass& pass) {
    const auto clashes = [&](const pipe::Attachment& color) { return needs_stand_in(color, pass.framebuffer); };
    if (planes_differ(pass.framebuffer) || std::ranges::any_of(pass.framebuffer.colors, clashes))
        return begin_pass_with_stand_ins(pass);
    framebuffer_ = pass.framebuffer;
    const Aspects left = start_pass(pass);
    in_pass_ = true;
    try {
        if (left.bits) clear(left, pass.clear_values, {0, 0, INT32_MAX, INT32_MAX});
    } catch (...) {
        end_pass({});
        throw;
    }
}

void Context::end_pass(Aspects discard) {
    if (std::exchange(in_pass_, false)) finish_pass(discard);
    const pipe::Framebuffer ended = std::exchange(framebuffer_, {});
    if (!real_framebuffer_) return;
    const pipe::Framebuffer real = *std::exchange(real_framebuffer_, {});
    try {
        if (real.stencil != ended.stencil) copy_attachment(*this, real.stencil, ended.stencil, ended);
        for (size_t i = 0; i < real.colors.size(); ++i)
            if (real.colors[i] != ended.colors[i]) copy_attachment(*this, real.colors[i], ended.colors[i], ended);
    } catch (const std::bad_alloc&) {
        lose_work("an attachment");
    }
}

void Context::draw(const pipe::DrawState& state, Dirty dirty, const pipe::Draw& draw) {
    dirty_.bits |= std::exchange(last_state_, &state) == &state ? dirty.bits : Dirty::all;
    if (!draw.indirect && (draw.count == 0 || draw.instances == 0)) return;
    if (dirty_.any(Dirty::program | Dirty::attributes))
        if (const uint32_t sparse = find_sparse_arrays(state)) return draw_packed(state, sparse, draw);
    make_room();
    if (const uint64_t renames = device_.renames; std::exchange(renames_seen_, renames) != renames)
        dirty_.bits |= Dirty::buffers | Dirty::textures | Dirty::attributes | Dirty::feedback;
    if (counters_changed_ || (!counters_.empty() && state.counted != (counting_ != 0))) set_counting(state.counted);
    // All is dirty after an exception.
    emit_draw(state, std::exchange(dirty_, {}), draw);
    dirty_.bits = 0;
    count_command(state.counted, &draw, nullptr);
}

void Context::clear(Aspects aspects, const pipe::ClearValues& values, const pipe::Rect& rect) {
    aux::ClearMasks masks{.stencil = static_cast<uint8_t>(aspects.bits & Aspects::stencil ? 0xff : 0),
                          .depth = (aspects.bits & Aspects::depth) != 0};
    for (const unsigned i : SetBits(aspects.bits & Aspects::colors))
        masks.colors[i] = framebuffer_.colors[i].texture ? 0xf : 0;
    blitter_.clear(framebuffer_, masks, values, rect);
}

void Context::dispatch(const pipe::Program& program, const pipe::Bindings& bindings, const pipe::Dispatch& dispatch) {
    if (!dispatch.indirect && (dispatch.groups[0] == 0 || dispatch.groups[1] == 0 || dispatch.groups[2] == 0)) return;
    make_room();
    dirty_ = {};
    emit_dispatch(program, bindings, dispatch);
    count_command(true, nullptr, &dispatch);
}

void Context::copy(pipe::Buffer& to, size_t to_offset, pipe::Buffer& from, size_t from_offset, size_t size) {
    make_room();
    own(to).defined_end = std::max(own(to).defined_end, to_offset + size);
    emit_copy(own(to).memory, to_offset, own(from).memory, from_offset, size);
}

void Context::copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from,
                   uint32_t from_level, const pipe::Box& from_box) {
    const auto work = [&] { copier_.copy(to, to_level, to_box, from, from_level, from_box); };
    if (!in_pass_) return work();
    const pipe::RenderPass interrupted{.framebuffer = real_framebuffer_.value_or(framebuffer_)};
    end_pass({});
    try {
        work();
    } catch (...) {
        begin_pass(interrupted);
        throw;
    }
    begin_pass(interrupted);
}

void Context::make_room() {
    if (is_full() || transient_bytes_ > max_transient_bytes || batch_.bytes() > max_batch_bytes) flush();
}

pipe::Fence Context::flush() {
    // Another process may move the counters before our next submission runs.
    set_counting(false);
    if (batch_.pieces() > 0) leave_mark();
    if (const std::span<const Commands> commands = finish_commands(); !commands.empty()) {
        dirty_ = {};
        until_mark_ = 1;
        marked_draws_ = draws_;
        last_point_ = batch_.submit(commands, std::exchange(trail_, {}));
    }
    transient_bytes_ = 0;
    return pipe::Fence{last_point_};
}

void Context::flush_quietly() noexcept {
    try {
        flush();
    } catch (const std::bad_alloc&) {
        lose_work("a submission");
    }
}

void Context::lose_work(const char* what) noexcept {
    lost_ = true;
    log("the context is lost: there was no memory for {}", what);
}

bool Context::lost() const {
    device_.timeline().check_for_reset();
    return lost_ || device_.timeline().losses() != losses_at_start_;
}

}  // namespace tepui::drm
