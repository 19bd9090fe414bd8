#include "gl/error.h"

#include <algorithm>

#include "gl/dispatch.h"

namespace tepui::gl {
namespace {

thread_local char sentence[256];

}  // namespace

Error make_error(GLenum code, fmt::string_view format, fmt::format_args args) {
    *fmt::vformat_to_n(&sentence[0], sizeof(sentence) - 1, format, args).out = 0;
    return {code};
}

const char* error_sentence() { return sentence; }

const char* enum_name(GLenum value) {
    const auto names = enum_names();
    const auto found = std::ranges::lower_bound(names, value, {}, &EnumName::value);
    if (found != names.end() && found->value == value) return found->name;

    thread_local char numbers[4][12];
    thread_local unsigned next;
    char* text = numbers[next++ % std::size(numbers)];
    *fmt::format_to(text, "{:#x}", value) = 0;
    return text;
}

Error bad_enum(const char* what, GLenum value) { return invalid_enum("{} is not a valid {}", enum_name(value), what); }

Status check_not_negative(const char* what, int64_t value) {
    if (value < 0) return invalid_value("{} is negative ({})", what, value);
    return {};
}

Status check_index(const char* what, GLuint index, size_t count) {
    if (index >= count) return invalid_value("{} {} is out of range: there are {}", what, index, count);
    return {};
}

namespace api {

GLenum get_error(Context& context) { return std::exchange(context.error, GL_NO_ERROR); }

}  // namespace api
}  // namespace tepui::gl
