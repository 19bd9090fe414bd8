// Writes packets. It checks nothing: whoever hands one out has made room.
#pragma once

#include <cstring>
#include <span>

#include "gallium/drivers/freedreno/formats.h"
#include "hw/adreno/packet.h"

namespace tepui::freedreno {

// Packets that others call, or name as a group of draw state.
struct Snippet {
    uint64_t address = 0;
    uint32_t dwords = 0;
};

class Writer {
public:
    explicit Writer(uint32_t* start = nullptr) : at_(start) {}

    uint32_t* position() const { return at_; }

    // Registers that follow one another share a packet.
    template <class... Registers>
    [[gnu::always_inline]] void set(const Registers&... values) {
        set_at(0, values...);
    }
    // One element of each of these arrays of registers.
    template <class... Registers>
    [[gnu::always_inline]] void set_at(uint32_t index, const Registers&... values) {
        constexpr auto runs = runs_of<Registers...>();
        size_t i = 0;
        ((runs[i] ? put(type4_header(Registers::reg + index * Registers::reg_stride, runs[i])) : void(), ++i,
          put(values.pack())),
         ...);
    }
    // The stages have registers with the same fields at different addresses.
    template <class Register>
    void set_as(uint32_t reg, const Register& value) {
        put(type4_header(reg, Register::dwords));
        put(value.pack());
    }
    void set_all(uint32_t reg, std::span<const uint32_t> values) {
        put(type4_header(reg, values.size()));
        put(values);
    }

    // The caller puts `more` dwords behind it.
    template <class Packet>
    [[gnu::always_inline]] void emit(const Packet& packet, uint32_t more = 0) {
        begin<Packet>(Packet::dwords + more);
        put(packet.pack());
    }
    template <class Packet>
    [[gnu::always_inline]] void begin(uint32_t dwords) {
        put(type7_header(Packet::packet_opcode, dwords));
    }
    void call(Snippet snippet) {
        if (snippet.dwords) emit(CpIndirectBuffer{snippet.address, snippet.dwords});
    }
    // One that writes no timestamp.
    void event(Event which) {
        begin<CpEventWrite>(1);
        put(CpEventWrite{.event = which}.pack()[0]);
    }

    void put(uint32_t word) { *at_++ = word; }
    template <size_t count>
    [[gnu::always_inline]] void put(const std::array<uint32_t, count>& words) {
        for (const uint32_t word : words) put(word);
    }
    void put(std::span<const uint32_t> words) {
        if (!words.empty()) std::memcpy(at_, words.data(), words.size_bytes());
        at_ += words.size();
    }
    void put_address(uint64_t address) {
        put(address);
        put(address >> 32);
    }

private:
    // For each register, the dwords of the packet that it starts, or zero.
    template <class... Registers>
    static consteval auto runs_of() {
        constexpr uint32_t addresses[] = {Registers::reg...};
        std::array<uint32_t, sizeof...(Registers)> runs{Registers::dwords...};
        constexpr auto sizes = std::array{Registers::dwords...};
        for (size_t i = runs.size() - 1; i > 0; --i) {
            if (addresses[i - 1] + sizes[i - 1] != addresses[i]) continue;
            runs[i - 1] += runs[i];
            runs[i] = 0;
        }
        return runs;
    }

    uint32_t* at_;
};

}  // namespace tepui::freedreno
