#include "gallium/drivers/radeonsi/streamout.h"

#include "gallium/auxiliary/descriptor_values.h"
#include "util/arithmetic.h"

namespace tepui::radeonsi {

using namespace amd;

// Descriptors start at the bound ranges, so a new counter's offsets are the zeros that its memory starts as.
void Streamout::start(drm::Device& device, drm::Batch& batch, const pipe::Feedback& feedback,
                      std::span<const uint32_t, ir::max_feedback_buffers> strides) {
    drm::FeedbackPosition& position = drm::own(*feedback.counter).feedback;
    if (!position.offsets)
        position.offsets = device.allocator().allocate(strides.size_bytes(), drm::Heap::host, drm::Contents::zeros);
    offsets_ = batch.use(position.offsets, drm::Use::write);

    // Earlier work may still be reading the buffers.
    barriers_.require(Work::shaders | Work::copies);
    barriers_.emit();
    await_offsets();
    for (uint32_t i = 0; i < strides.size(); ++i) {
        if (strides[i] == 0) continue;
        buffers_ |= 1U << i;
        position.word = i;
        position.stride = strides[i];
        stream_.set(VgtStrmoutBufferSize{aux::clamped_size(feedback.buffers[i]) / 4}, i);
        stream_.set(VgtStrmoutVtxStride{strides[i] / 4}, i);
        stream_.emit(StrmoutBufferUpdate{.offset_source = OffsetSource::memory,
                                         .in_bytes = true,
                                         .buffer = i,
                                         .source = offsets_ + sizeof(uint32_t) * i});
    }
}

void Streamout::stop() {
    if (!buffers_) return;
    await_offsets();
    for (const unsigned i : SetBits(std::exchange(buffers_, 0))) {
        stream_.emit(StrmoutBufferUpdate{.store_filled_size = true,
                                         .offset_source = OffsetSource::none,
                                         .in_bytes = true,
                                         .buffer = i,
                                         .destination = offsets_ + sizeof(uint32_t) * i});
        stream_.set(VgtStrmoutBufferSize{}, i);  // or primitives would go on counting as written
    }
    barriers_.note(Work::draws);
    barriers_.require(Work::draws);
}

void Streamout::await_offsets() {
    constexpr uint32_t done = CpStrmoutCntl{.offset_update_done = true}.pack();
    stream_.emit(WriteData{.dst_sel = WriteTarget::reg, .address = CpStrmoutCntl::reg}, 0);
    stream_.event(Event::so_vgtstreamout_flush);
    stream_.emit(WaitRegMem{.function = WaitFunction::equal,
                            .address = CpStrmoutCntl::reg,
                            .reference = done,
                            .mask = done,
                            .poll_interval = 4});
}

}  // namespace tepui::radeonsi
