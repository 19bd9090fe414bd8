// What a simulator or a tool shows of an image.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "util/result.h"

namespace tepui::hw {

struct Picture {
    using Pixel = std::array<uint8_t, 4>;  // red, green, blue and alpha

    Picture() = default;
    Picture(uint32_t columns, uint32_t rows) : width(columns), height(rows), pixels(size_t{columns} * rows) {}

    Pixel& at(uint32_t x, uint32_t y) { return pixels[size_t{y} * width + x]; }
    const Pixel& at(uint32_t x, uint32_t y) const { return pixels[size_t{y} * width + x]; }
    // Turns it upside down.
    void flip();

    uint32_t width = 0, height = 0;
    std::vector<Pixel> pixels;  // the top row first
};

// The bytes of a file, with 8 bits of each of the four channels.
Result<std::string> encode_png(const Picture& picture);

}  // namespace tepui::hw
