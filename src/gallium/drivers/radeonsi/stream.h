// The PM4 of one submission. It knows what each register holds, so that setting one to the same value costs nothing.
#pragma once

#include <cstring>

#include "gallium/drm/batch.h"
#include "hw/amd/registers.h"

namespace tepui::radeonsi {

namespace amd = hw::amd;

struct RegisterValue {
    uint32_t reg, value;
};

template <class Register>
constexpr RegisterValue value_of(const Register& fields, uint32_t index = 0) {
    return {Register::reg + index * Register::reg_stride, fields.pack()};
}

// Tells the command processor what kind of event it is.
constexpr uint32_t index_of(amd::Event event) {
    using enum amd::Event;
    switch (event) {
    case zpass_done: return 1;
    case sample_streamoutstats: return 3;
    case vs_partial_flush:
    case ps_partial_flush:
    case cs_partial_flush: return 4;
    case cache_flush_and_inv_ts:
    case bottom_of_pipe_ts: return 5;
    default: return 0;
    }
}

constexpr uint32_t indirect_arguments = 1;  // a SetBase::base_index

class Stream {
public:
    static constexpr ptrdiff_t size_alignment = 8;  // dwords

    static constexpr uint32_t header(uint32_t opcode, uint32_t dwords, bool compute = false) {
        return amd::PacketHeader{.compute = compute, .opcode = opcode, .count = dwords - 1, .type = 3}.pack();
    }

    explicit Stream(drm::Allocator& allocator) : allocator_(allocator) {}

    bool is_open() const { return start_ != nullptr; }
    // Until it is, there is room for any one command and for ending the stream, and nothing checks for more.
    bool is_full() const { return is_open() && end_ - cursor_ < command_dwords; }
    // No register is known afterwards.
    void open(drm::Batch& batch);
    drm::Commands close();

    template <class Register>
    void set(const Register& fields, uint32_t index = 0) {
        set(value_of(fields, index));
    }
    void set(RegisterValue write) {
        if (!holds(write)) rewrite(write);
    }
    bool holds(RegisterValue write) const { return shadow_[slot_of(write.reg)] == (epoch_ | write.value); }
    // Even if the register holds that value.
    void rewrite(RegisterValue write);
    // For the registers that the command processor wants to see: `index` tells it which one this is.
    void rewrite_indexed(RegisterValue write, uint32_t index);
    // How packets name a register.
    static constexpr uint32_t offset_of(uint32_t reg) { return reg % space_size; }
    // After a packet that writes the register.
    void forget(uint32_t reg) { shadow_[slot_of(reg)] = 0; }

    template <class Packet, class... Words>
    void emit(const Packet& packet, Words... more) {
        append(header(Packet::packet_opcode, Packet::dwords + sizeof...(more)), packet.pack());
        ((*cursor_++ = static_cast<uint32_t>(more)), ...);
    }
    template <class Packet>
    void emit_for_compute(const Packet& packet) {
        append(header(Packet::packet_opcode, Packet::dwords, true), packet.pack());
    }
    void event(amd::Event event) { emit(amd::EventWrite{event, index_of(event)}); }
    // An event that stores counters.
    void sample(amd::Event event, uint64_t address) {
        emit(amd::EventWrite{event, index_of(event)}, address, address >> 32);
    }

    // Set by whatever makes the hardware start a new set of context registers.
    bool context_rolled = false;

private:
    static constexpr ptrdiff_t command_dwords = 4096;
    static constexpr uint32_t space_size = 0x400, sh_space = 0x2c00, context_space = 0xa000, uconfig_space = 0xc000;

    static constexpr uint32_t slot_of(uint32_t reg) {
        return offset_of(reg) + space_size * ((reg >= context_space) + (reg >= uconfig_space));
    }

    template <class Words>
    void append(uint32_t first, const Words& words) {
        *cursor_ = first;
        std::memcpy(cursor_ + 1, &words, sizeof words);
        cursor_ += 1 + sizeof words / 4;
        run_.next = 0;
    }

    drm::Allocator& allocator_;
    drm::MemoryRef memory_;  // write-combined: never read
    uint32_t *start_ = nullptr, *cursor_ = nullptr, *end_ = nullptr;
    // The last packet, if it sets registers and so can take the next one too.
    struct {
        uint32_t* place = nullptr;
        uint32_t header = 0, next = 0;
    } run_;
    uint64_t epoch_ = 0;  // counts submissions, in its upper half
    std::array<uint64_t, size_t{3} * space_size> shadow_{};
};

}  // namespace tepui::radeonsi
