// A GFX9 GPU without its kernel, and a stream to write for it by hand.
#pragma once

#include <string>
#include <vector>

#include "sim/amd/command_processor.h"

namespace tepui::sim::amd {

using namespace hw::amd;
using Words = std::vector<uint32_t>;

template <class Packet, class... More>
Words packet(const Packet& fields, More... more) {
    const auto packed = fields.pack();
    Words words(1 + Packet::dwords);
    std::memcpy(&words[1], &packed, sizeof packed);
    (words.push_back(more), ...);
    words[0] = PacketHeader{.compute = std::is_same_v<Packet, DispatchDirect>,
                            .opcode = Packet::packet_opcode,
                            .count = static_cast<uint32_t>(words.size() - 2),
                            .type = 3}
                   .pack();
    return words;
}

Words set_register(uint32_t address, uint32_t value);

template <class... Registers>
Words set(const Registers&... registers) {
    Words words;
    for (const Words& each : {set_register(Registers::reg, registers.pack())...})
        words.insert(words.end(), each.begin(), each.end());
    return words;
}

class Rig {
public:
    // Three buffers of one page: any data, a second one that the submission does not list, and then a hole.
    static constexpr uint64_t data = 0x100000, unlisted = data + page_size, unmapped = unlisted + page_size;

    Rig();

    // Returns the code's address.
    uint64_t load(const std::string& assembly);
    // Two waves, which find a descriptor of `address` in s[0:3], and their threads in v0.
    Words dispatch(const std::string& assembly, uint64_t address = data);
    // Paints a row of 64 pixels at `data` white. The vertex shader begins with `prologue`, which may use v1 to v3.
    Words draw(const std::string& prologue = "");

    // The fault's message, or nothing.
    std::string run(const std::vector<Words>& stream);
    uint32_t& word(size_t index);

private:
    std::shared_ptr<Buffer> code_, commands_, data_;
    AddressSpace addresses_;
    uint64_t code_size_ = 0;
};

}  // namespace tepui::sim::amd
