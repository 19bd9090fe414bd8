// An error of EGL or of GLX: the code that the application gets, and a sentence for a person.
#pragma once

#include <fmt/core.h>

#include "util/result.h"

namespace tepui::egl {

template <class Code>
struct CodedError {
    Code code;
    std::string message;
};

template <class Code, class... Args>
CodedError<Code> error(Code code, fmt::format_string<Args...> format, Args&&... args) {
    return {code, fmt::vformat(format, fmt::make_format_args(args...))};
}

}  // namespace tepui::egl
