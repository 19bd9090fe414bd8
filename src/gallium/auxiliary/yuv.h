// Turns video frames into RGB, by a draw.
#pragma once

#include "pipe/device.h"

namespace tepui::aux {

// ITU-R's recommendations, by their numbers.
enum class YuvSpace : uint8_t { bt601, bt709, bt2020 };

struct YuvImage {
    struct Component {
        std::shared_ptr<pipe::Texture> texture;
        Swizzle channel{};
        uint8_t x_shift = 0, y_shift = 0;  // one texel serves 2 ^ shift pixels, with no filter between texels
    };

    std::array<Component, 4> components;  // Y, U, V and alpha
    YuvSpace space = YuvSpace::bt601;
    bool full_range = false;
};

// Safe to use from any thread.
class YuvConverter {
public:
    explicit YuvConverter(pipe::Device& device);

    // No pass may be open.
    void convert(pipe::Context& context, const std::shared_ptr<pipe::Texture>& to, const YuvImage& from) const;

private:
    std::shared_ptr<pipe::Program> program_;
};

}  // namespace tepui::aux
