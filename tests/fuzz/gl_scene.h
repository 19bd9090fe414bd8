// The context that gl_calls.cpp begins with. Random calls would seldom build one that draws.
#pragma once

#include <string_view>

#include "gl/dispatch.h"

namespace tepui::fuzzing {

// Shaders, and the names in them.
std::span<const std::string_view> gl_strings();

// Makes a new context current, on the driver that TEPUI_DRIVER names. Its objects have the first few names.
std::shared_ptr<gl::Context> make_scene(gl::Api api);

// Of a command that takes integers and pointers.
struct Argument {
    Argument(std::integral auto value) : word{.integer = static_cast<int64_t>(value)} {}
    Argument(const void* pointer) : word{.pointer = pointer} {}

    gl::Word word;
};

int64_t call(std::string_view command, std::initializer_list<Argument> arguments = {});

}  // namespace tepui::fuzzing
