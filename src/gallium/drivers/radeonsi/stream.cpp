#include "gallium/drivers/radeonsi/stream.h"

#include "util/arithmetic.h"

namespace tepui::radeonsi {
namespace {

constexpr ptrdiff_t memory_dwords = 64 << 10;
constexpr ptrdiff_t start_alignment = 64;  // dwords

}  // namespace

// A submission starts where the last one ended, while that leaves it a fair share.
void Stream::open(drm::Batch& batch) {
    if (end_ - cursor_ < memory_dwords / 4) {
        memory_ = allocator_.allocate(4 * memory_dwords, drm::Heap::commands);
        cursor_ = reinterpret_cast<uint32_t*>(memory_->data);
        end_ = cursor_ + memory_dwords;
    }
    batch.use(memory_);
    start_ = cursor_;
    run_ = {};
    epoch_ += uint64_t{1} << 32;
}

drm::Commands Stream::close() {
    constexpr uint32_t one_dword_nop = header(amd::Nop::packet_opcode, 0);
    while ((cursor_ - start_) % size_alignment) *cursor_++ = one_dword_nop;
    const ptrdiff_t dwords = cursor_ - start_, offset = reinterpret_cast<std::byte*>(start_) - memory_->data;
    cursor_ = std::exchange(start_, nullptr) + align_up(dwords, start_alignment);
    return {memory_->bo, memory_->address + offset, static_cast<uint32_t>(dwords)};
}

void Stream::rewrite(RegisterValue write) {
    shadow_[slot_of(write.reg)] = epoch_ | write.value;
    const uint32_t offset = offset_of(write.reg), space = write.reg - offset;
    context_rolled |= space == context_space;
    if (write.reg == run_.next) {
        run_.header += amd::PacketHeader{.count = 1}.pack();
    } else {
        const uint32_t opcode = space == sh_space        ? amd::SetShReg::packet_opcode
                                : space == context_space ? amd::SetContextReg::packet_opcode
                                                         : amd::SetUconfigReg::packet_opcode;
        run_.header = header(opcode, 2);
        run_.place = cursor_++;
        *cursor_++ = offset;
    }
    *run_.place = run_.header;
    *cursor_++ = write.value;
    run_.next = write.reg + 1;
}

void Stream::rewrite_indexed(RegisterValue write, uint32_t index) {
    shadow_[slot_of(write.reg)] = epoch_ | write.value;
    emit(amd::SetUconfigRegIndex{offset_of(write.reg), index}, write.value);
}

}  // namespace tepui::radeonsi
