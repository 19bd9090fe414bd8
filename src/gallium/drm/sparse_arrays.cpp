// Before OpenGL 4.4 and ES 3.1 a vertex stride has no limit, but hardware has a field for it.
#include <cstring>

#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drm/context.h"
#include "gallium/drm/program.h"
#include "util/arithmetic.h"

namespace tepui::drm {
namespace {

constexpr uint32_t max_stride = 4095;  // on Adreno and Maxwell

}  // namespace

uint32_t Context::find_sparse_arrays(const pipe::DrawState& state) {
    uint32_t sparse = 0;
    for (const unsigned i : SetBits(static_cast<const Program&>(*state.program).info(ir::Stage::vertex).attributes))
        sparse |= uint32_t{state.attributes[i].stride > max_stride} << i;
    return sparse;
}

// Copies all the elements that the buffer has, which at such a stride are few, so the indices need not be read.
void Context::pack(pipe::VertexAttribute& attribute) {
    const std::shared_ptr<pipe::Buffer> source = std::move(attribute.buffer);
    const int64_t size = aux::element_size(attribute.format), step = align_up<int64_t>(size, 4);
    const int64_t stride = std::exchange(attribute.stride, step), start = std::exchange(attribute.offset, 0);
    if (!source || start > std::ssize(*source) - size) return;

    const int64_t first = start < 0 ? -((start + 1) / stride) + 1 : 0;
    const int64_t offset = start < 0 ? (start % stride + stride) % stride : start;
    const int64_t room = std::ssize(*source) - size - offset;
    if (room < 0) return;
    const int64_t count = room / stride + 1;
    attribute.buffer = device_.create_buffer(count * step);
    attribute.offset = -first * step;
    transient_bytes_ += attribute.buffer->size();

    wait_for(*own(*source).memory, Use::read);
    const std::byte* const from = own(*source).memory->data + offset;
    std::byte* const to = own(*attribute.buffer).memory->data;
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * step, from + i * stride, size);
}

void Context::draw_packed(const pipe::DrawState& state, uint32_t sparse, const pipe::Draw& draw) {
    const auto packed = std::make_unique<pipe::DrawState>(state);
    for (const unsigned i : SetBits(sparse)) pack(packed->attributes[i]);
    this->draw(*packed, {}, draw);
    dirty_ = {};  // the next draw packs again, as the buffers may have been written
}

}  // namespace tepui::drm
