// GL errors as values. An entry point returns one before it has changed anything, and the dispatcher records it.
#pragma once

#include <fmt/core.h>

#include "gl/registry.h"
#include "util/result.h"

namespace tepui::gl {

// The sentence that goes with it waits in a buffer of the thread, which keeps a Status as cheap as an int.
struct Error {
    GLenum code;
};

}  // namespace tepui::gl

// One word, where the general form has a flag beside the error: putting the two together would stall every return.
template <>
class [[nodiscard]] tepui::Result<void, tepui::gl::Error> {
public:
    Result(gl::Error error = {GL_NO_ERROR}) : error_(error) {}

    explicit operator bool() const { return error_.code == GL_NO_ERROR; }
    gl::Error& error() { return error_; }
    const gl::Error& error() const { return error_; }
    void take() {}

private:
    gl::Error error_;
};

namespace tepui::gl {

template <class T>
using Result = tepui::Result<T, Error>;
using Status = Result<void>;

[[gnu::cold]] Error make_error(GLenum code, fmt::string_view format, fmt::format_args args);
// The sentence of this thread's latest Error.
const char* error_sentence();

// invalid_value("level {} is negative", level). The dispatcher adds the names of the error and of the function.
template <GLenum code>
struct ErrorMaker {
    template <class... Args>
    [[gnu::cold]] Error operator()(fmt::format_string<Args...> format, Args... args) const {
        return make_error(code, format, fmt::make_format_args(args...));
    }
};
inline constexpr ErrorMaker<GL_INVALID_ENUM> invalid_enum;
inline constexpr ErrorMaker<GL_INVALID_VALUE> invalid_value;
inline constexpr ErrorMaker<GL_INVALID_OPERATION> invalid_operation;
inline constexpr ErrorMaker<GL_INVALID_FRAMEBUFFER_OPERATION> invalid_framebuffer_operation;
inline constexpr ErrorMaker<GL_OUT_OF_MEMORY> out_of_memory;
inline constexpr ErrorMaker<GL_STACK_OVERFLOW> stack_overflow;
inline constexpr ErrorMaker<GL_STACK_UNDERFLOW> stack_underflow;

// "GL_TEXTURE_2D", or "0x1234" in a buffer that lasts for one sentence.
const char* enum_name(GLenum value);

// GL_INVALID_ENUM: "GL_RED is not a valid buffer target"
[[gnu::cold]] Error bad_enum(const char* what, GLenum value);
// GL_INVALID_VALUE unless value >= 0.
Status check_not_negative(const char* what, int64_t value);
// GL_INVALID_VALUE unless index < count.
Status check_index(const char* what, GLuint index, size_t count);

}  // namespace tepui::gl
