// What silicon would do wrong without a word, a simulator throws. The queue reports a Fault and fails its job; the node
// reports a Refusal and fails its ioctl.
#pragma once

#include <fmt/core.h>

#include <string>

namespace tepui::sim {

struct Fault {
    std::string message;
    bool hang = false;
};

struct Refusal {
    int error;  // the kernel's errno
    std::string message;
};

[[noreturn]] void throw_fault(bool hang, fmt::string_view format, fmt::format_args args);
[[noreturn]] void throw_refusal(int error, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold]] void fault(fmt::format_string<Args...> format, Args&&... args) {
    throw_fault(false, format, fmt::make_format_args(args...));
}

// Work that would never end.
template <class... Args>
[[noreturn, gnu::cold]] void hang(fmt::format_string<Args...> format, Args&&... args) {
    throw_fault(true, format, fmt::make_format_args(args...));
}

// For a mistake in an ioctl. A question that a correct driver may ask is answered with -errno instead, in silence.
template <class... Args>
[[noreturn, gnu::cold]] void refuse(int error, fmt::format_string<Args...> format, Args&&... args) {
    throw_refusal(error, format, fmt::make_format_args(args...));
}

// Runs `body`. If that faults, what `where` returns goes before the message: the packet or instruction, and its
// address.
template <class Body, class Where>
decltype(auto) locate(Body&& body, Where&& where) {
    try {
        return body();
    } catch (Fault& caught) {
        caught.message = where() + (": " + caught.message);
        throw;
    }
}

// To standard error, and with the command line to the file that TEPUI_SIM_LOG names.
void report(std::string_view kind, std::string_view message);

}  // namespace tepui::sim
