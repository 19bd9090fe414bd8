#include "format/format.h"

#include <cstddef>

#include "format/describe.h"

namespace tepui {
namespace {

using enum ChannelKind;
using namespace describe;

constexpr FormatInfo srgb(FormatInfo info) {
    info.srgb = true;
    return info;
}

constexpr FormatInfo blocks(Layout layout, uint8_t bytes, FormatInfo decoded) {
    decoded.layout = layout;
    decoded.bytes = bytes;
    return decoded;
}

constexpr FormatInfo infos[] = {
    {},
#define FORMAT(name, ...) __VA_ARGS__,
#include "format/formats.def"
#undef FORMAT
};

constexpr const char* names[] = {
    "none",
#define FORMAT(name, ...) #name,
#include "format/formats.def"  // NOLINT(readability-duplicate-include): another column of the table
#undef FORMAT
};

constexpr Format find(const FormatInfo& info) {
    for (size_t i = 1; i < std::size(infos); ++i)
        if (infos[i] == info) return static_cast<Format>(i);
    return Format::none;
}

constexpr auto twins = [] {
    std::array<Format, std::size(infos)> result{};
    for (size_t i = 0; i < result.size(); ++i) {
        FormatInfo other = infos[i];
        other.srgb = !other.srgb;
        const Format twin = find(other);
        result[i] = twin == Format::none ? static_cast<Format>(i) : twin;
    }
    return result;
}();

}  // namespace

const FormatInfo& format_info(Format format) { return infos[static_cast<size_t>(format)]; }

const char* format_name(Format format) { return names[static_cast<size_t>(format)]; }

Format find_format(const FormatInfo& info) { return find(info); }

Format linear_twin(Format format) { return format_info(format).srgb ? twins[static_cast<size_t>(format)] : format; }

Format srgb_twin(Format format) { return format_info(format).srgb ? format : twins[static_cast<size_t>(format)]; }

}  // namespace tepui
