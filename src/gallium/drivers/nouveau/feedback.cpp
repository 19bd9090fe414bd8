#include "gallium/drivers/nouveau/feedback.h"

#include "gallium/auxiliary/descriptor_values.h"

namespace tepui::nouveau {
namespace {

// A report is the payload, the offset and the time.
constexpr uint32_t report_words = 4, offset_word = 1;
constexpr uint32_t most_components = 128;

}  // namespace

void Feedback::start(const pipe::Feedback& feedback, const ir::Program& program) {
    drm::FeedbackPosition& position = drm::own(*feedback.counter).feedback;
    const bool resumes = position.offsets != nullptr;
    if (!resumes)
        position.offsets = device_.allocator().allocate(sizeof(uint32_t) * report_words * ir::max_feedback_buffers,
                                                        drm::Heap::host, drm::Contents::zeros);
    reports_ = context_.batch().use(position.offsets, drm::Use::write);
    // Earlier draws may still be reading the buffers, and the host must not fetch a report before it is written.
    stream_.emit(nv::WaitForIdle{});
    if (resumes) stream_.emit(nv::SetReference{});

    uint32_t buffers = 0;
    for (uint32_t i = 0; i < ir::max_feedback_buffers; ++i) {
        const uint32_t stride = program.feedback_strides[i], size = aux::clamped_size(feedback.buffers[i]);
        stream_.set(nv::StreamOutBufferEnable{stride != 0}, i);
        if (stride == 0) continue;
        buffers |= 1U << i;
        position.word = report_words * i + offset_word;
        position.stride = stride;
        const uint64_t address =
            size ? context_.use(*feedback.buffers[i].buffer, drm::Use::write) + feedback.buffers[i].offset : reports_;
        stream_.set(nv::StreamOutBuffer{address, size}, i);
        stream_.set(nv::StreamOutStream{}, i);
        stream_.set(nv::StreamOutStride{stride}, i);
        if (resumes)
            stream_.emit(nv::StreamOutWritePointer::reg + i * nv::StreamOutWritePointer::reg_stride, {},
                         drm::Commands{position.offsets->bo, reports_ + sizeof(uint32_t) * position.word, 1});
        else
            stream_.emit(nv::StreamOutWritePointer{}, i);
    }
    buffers_ = buffers;
}

void Feedback::set_layout(const ir::Program& program, const Shader& last_vertex_stage) {
    for (const unsigned buffer : SetBits(buffers_)) {
        std::array<uint8_t, most_components> attributes;
        attributes.fill(nv50::not_stored);
        for (const ir::FeedbackWord& word : program.feedback)
            if (word.buffer == buffer && word.offset / 4 < most_components)
                attributes[word.offset / 4] = last_vertex_stage.attribute_of_slot[word.slot];
        const uint32_t count = std::min(program.feedback_strides[buffer] / 4, most_components);
        const auto words = std::bit_cast<std::array<uint32_t, most_components / 4>>(attributes);
        stream_.set(nv::StreamOutComponentCount{count}, buffer);
        stream_.emit(nv::StreamOutLayout::reg + buffer * words.size(), std::span(words).first(divide_up(count, 4)));
    }
}

void Feedback::stop() {
    if (!buffers_) return;
    stream_.emit(nv::WaitForIdle{});
    for (const unsigned i : SetBits(buffers_))
        stream_.emit(nv::ReportSemaphore{.address = reports_ + sizeof(uint32_t) * report_words * i,
                                         .operation = nv::ReportOperation::report,
                                         .index = i,
                                         .location = nv::PipelineLocation::stream_output,
                                         .report = nv::Report::stream_bytes});
    buffers_ = 0;
}

}  // namespace tepui::nouveau
