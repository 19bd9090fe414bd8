// Submissions, passes, dispatches and copies.
#include "gallium/drivers/radeonsi/context.h"

#include "gallium/drivers/radeonsi/state.h"

namespace tepui::radeonsi {

using namespace amd;

Context::Context(Device& device)
    : drm::Context(device),
      device_(device),
      gpu_(device.gpu()),
      stream_(device.allocator()),
      barriers_(stream_, device.allocator(), gpu_),
      binder_(device, *this, stream_),
      streamout_(stream_, barriers_) {}

// All that can run out of memory comes before the stream opens.
void Context::start_commands() {
    const uint64_t border_colors = binder_.borders().start(batch());
    barriers_.join(batch());
    stream_.open(batch());
    emit_preamble(stream_, gpu_, border_colors);
    barriers_.invalidate_all();
    stale_ = ~0U;
    instances_.reset();
}

void Context::emit_mark(uint64_t address, uint32_t value) {
    open_stream();
    barriers_.store_word(address, value);
}

// The kernel writes L2 back after each submission, but starts the next without waiting.
std::span<const drm::Commands> Context::finish_commands() {
    if (!stream_.is_open()) return {};
    streamout_.stop();
    barriers_.require(Work::all);
    barriers_.emit();
    commands_ = stream_.close();
    return {&commands_, 1};
}

pipe::Aspects Context::start_pass(const pipe::RenderPass& pass) {
    targets_ = Targets(pass.framebuffer);
    draw_work_ =
        Work::draws | Work::targets | (targets_.stencil || targets_.samples_log2 ? Work::unaligned_targets : 0);
    stale_ |= Stale::targets;
    barriers_.require(Work::dispatches);  // which may be reading the attachments
    return pass.clear;
}

void Context::finish_pass(pipe::Aspects /*discard*/) { barriers_.require(Work::targets); }

void Context::emit_dispatch(const pipe::Program& program, const pipe::Bindings& bindings,
                            const pipe::Dispatch& dispatch) {
    const Inputs inputs{own(program), nullptr, &bindings};
    const Shader& shader = inputs.program.compute_shader(device_);
    open_stream();
    streamout_.stop();
    barriers_.emit();
    binder_.bind_code({&shader, 1});
    binder_.bind_constants(shader, inputs);
    binder_.bind_table(shader, inputs);

    const uint32_t count_reg = ComputeUserData::reg + aco::user_data::workgroup_count;
    const auto& groups = dispatch.groups;
    if (dispatch.indirect) {
        const uint64_t base = use(*dispatch.indirect);
        for (uint32_t axis = 0; axis < groups.size(); ++axis) {
            stream_.emit(CopyData{.src_sel = CopySource::memory,
                                  .dst_sel = WriteTarget::reg,
                                  .source = base + dispatch.indirect_offset + sizeof(uint32_t) * axis,
                                  .destination = count_reg + axis});
            stream_.forget(count_reg + axis);
        }
        stream_.emit_for_compute(SetBase{.base_index = indirect_arguments, .address = base});
        stream_.emit_for_compute(DispatchIndirect{.data_offset = static_cast<uint32_t>(dispatch.indirect_offset),
                                                  .compute_shader_en = true,
                                                  .force_start_at_000 = true,
                                                  .order_mode = true});
    } else {
        for (uint32_t axis = 0; axis < groups.size(); ++axis)
            stream_.set(RegisterValue{count_reg + axis, groups[axis]});
        stream_.emit_for_compute(DispatchDirect{.x = groups[0],
                                                .y = groups[1],
                                                .z = groups[2],
                                                .compute_shader_en = true,
                                                .force_start_at_000 = true,
                                                .order_mode = true});
    }
    barriers_.note(Work::dispatches);
}

// The command processor copies, through L2, and waits for each piece.
void Context::emit_copy(const drm::MemoryRef& to, uint64_t to_offset, const drm::MemoryRef& from, uint64_t from_offset,
                        uint64_t size) {
    constexpr uint64_t max_piece = 32 << 20;
    open_stream();
    const uint64_t source = batch().use(from) + from_offset;
    const uint64_t destination = batch().use(to, drm::Use::write) + to_offset;
    barriers_.require(Work::shaders);
    barriers_.emit();
    for (uint64_t done = 0; done < size; done += max_piece) {
        stream_.emit(DmaData{.dst_sel = DmaTarget::l2,
                             .src_sel = DmaSource::l2,
                             .cp_sync = true,
                             .source = source + done,
                             .destination = destination + done,
                             .byte_count = static_cast<uint32_t>(std::min(size - done, max_piece)),
                             .raw_wait = true});
    }
    barriers_.note(Work::copies);
    barriers_.require(Work::copies);
}

}  // namespace tepui::radeonsi
