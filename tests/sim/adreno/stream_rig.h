// An a630 without its kernel, and a stream to write for it by hand.
#pragma once

#include <string>
#include <vector>

#include "hw/adreno/packet.h"
#include "sim/adreno/command_processor.h"

namespace tepui::sim::adreno {

using Words = std::vector<uint32_t>;

template <class Fields>
Words with_header(uint32_t header, const Fields& fields) {
    const auto packed = fields.pack();
    Words words(1 + Fields::dwords, header);
    std::memcpy(&words[1], &packed, sizeof packed);
    return words;
}

template <class Packet>
Words packet(const Packet& fields) {
    return with_header(type7_header(Packet::packet_opcode, Packet::dwords), fields);
}

Words join(const std::vector<Words>& parts);

template <class... Registers>
Words set(const Registers&... registers) {
    return join({with_header(type4_header(Registers::reg, Registers::dwords), registers)...});
}

class StreamRig {
public:
    // Two images, a buffer that the submission does not list, and a hole.
    static constexpr uint32_t width = 64, height = 32, pitch = 4 * width, image_size = pitch * height;
    static constexpr uint64_t first = 0x100000000, second = first + image_size, unlisted = second + image_size,
                              unmapped = unlisted + page_size;

    StreamRig();

    // Returns the address.
    uint64_t upload(const Words& words);
    Words event(Event which) const;
    // Writes every register but one, for a direct pass over the first image.
    Words set_up(uint32_t left_out = 0);
    // Paints white from x = 0 to `right`, of the whole height.
    Words draw(uint32_t right = width);
    // One wave, whose r0.x counts lanes. c0.xy holds `address`.
    Words dispatch(const std::string& assembly, uint64_t address);
    Words copy(uint64_t to, uint64_t from);

    // The fault's message, or nothing.
    std::string run(const std::vector<Words>& stream);
    uint32_t pixel(uint64_t image, uint32_t x, uint32_t y) const;

private:
    uint64_t load(const std::string& assembly);

    std::shared_ptr<Buffer> images_, uploads_;
    AddressSpace addresses_;
    uint64_t uploaded_ = 0;
};

}  // namespace tepui::sim::adreno
