// The vertices that a stage has written, with the attributes that its header lists.
#pragma once

#include "sim/nvidia/program.h"

namespace tepui::sim::nvidia {

class Vertices {
public:
    // The last stage before the rasteriser may have its colours clamped.
    Vertices(const Header& header, bool clamps_colors);

    uint32_t size() const { return size_; }
    void resize(uint32_t size);
    void copy(uint32_t from, uint32_t to);

    bool has(uint32_t address) const { return address < attribute::end && slots_[address / 4] != none; }
    // What the header does not list reads as a part of (0, 0, 0, 1).
    uint32_t get(uint32_t vertex, uint32_t address) const {
        return has(address) ? words_[size_t{vertex} * stride_ + slots_[address / 4]] : default_at(address);
    }
    float real(uint32_t vertex, uint32_t address) const { return as_float(get(vertex, address)); }
    // And it is not stored.
    void set(uint32_t vertex, uint32_t address, uint32_t value);

    static uint32_t default_at(uint32_t address);

private:
    static constexpr uint8_t none = 0xff;
    std::array<uint8_t, attribute::end / 4> slots_;
    uint32_t stride_ = 0, size_ = 0;
    bool clamps_colors_;
    std::vector<uint32_t> words_;
};

}  // namespace tepui::sim::nvidia
