// Makes descriptions of texels. An `order` names channels from the lowest bit up: r, g, b, a, or x for padding.
#pragma once

#include <string_view>

#include "format/format.h"

namespace tepui::describe {

constexpr FormatInfo packed(std::string_view order, std::array<uint8_t, 4> widths, ChannelKind kind) {
    FormatInfo info;
    unsigned offset = 0;
    for (size_t i = 0; i < order.size(); ++i) {
        const size_t channel = std::string_view("rgba").find(order[i]);
        if (channel != std::string_view::npos) info.channels[channel] = {kind, static_cast<uint8_t>(offset), widths[i]};
        offset += widths[i];
    }
    info.bytes = offset / 8;
    return info;
}

constexpr FormatInfo array(std::string_view order, uint8_t bits, ChannelKind kind) {
    return packed(order, {bits, bits, bits, bits}, kind);
}

constexpr FormatInfo shared_exponent() {
    FormatInfo info = packed("rgbx", {9, 9, 9, 5}, ChannelKind::floating);
    info.layout = Layout::shared_exponent;
    return info;
}

constexpr FormatInfo depth_stencil(uint8_t bytes, Channel depth, Channel stencil) {
    return {.bytes = bytes, .depth = depth, .stencil = stencil};
}

}  // namespace tepui::describe
