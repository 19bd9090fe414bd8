#include "sim/nvidia/vertices.h"

#include <algorithm>

namespace tepui::sim::nvidia {

Vertices::Vertices(const Header& header, bool clamps_colors) : clamps_colors_(clamps_colors) {
    for (uint32_t i = 0; i < slots_.size(); ++i) slots_[i] = header.writes(4 * i) ? stride_++ : none;
}

void Vertices::resize(uint32_t size) {
    size_ = size;
    words_.resize(size_t{size} * stride_);
}

void Vertices::copy(uint32_t from, uint32_t to) {
    std::copy_n(words_.data() + size_t{from} * stride_, stride_, words_.data() + size_t{to} * stride_);
}

void Vertices::set(uint32_t vertex, uint32_t address, uint32_t value) {
    if (!has(address)) return;
    if (clamps_colors_ && address >= attribute::colors && address < attribute::distances)
        value = as_float(value) > 0 ? as_bits(std::min(as_float(value), 1.0F)) : 0;
    words_[size_t{vertex} * stride_ + slots_[address / 4]] = value;
}

uint32_t Vertices::default_at(uint32_t address) {
    using namespace attribute;
    const bool in_vector = (address >= position && address < distances) || address >= texture_coordinates;
    return in_vector && address % 16 == 12 ? as_bits(1) : 0;
}

}  // namespace tepui::sim::nvidia
