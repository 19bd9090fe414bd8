// The parts of the library of built-in functions. builtin_functions.h describes the dialect that they are written in.
#pragma once

#include <span>
#include <string>

#include "compiler/glsl/language.h"

namespace tepui::glsl::builtins {

// Where an overload exists.
struct Condition {
    Since since;
    std::optional<ir::Stage> only_in;
    bool compatibility = false;

    bool holds(const Language* language) const {
        return !language || (language->has(since) && only_in.value_or(language->stage) == language->stage &&
                             (!compatibility || language->compatibility));
    }
};

// One or more overloads of a name.
struct Definition {
    consteval Definition(const Condition& where, std::string_view source) : condition(&where), text(source) {
        const size_t start = text.find(' ') + 1;
        name = text.substr(start, text.find('(') - start);
    }

    const Condition* condition;
    std::string_view text, name;
};

std::span<const Definition> definitions();

// Families whose members follow from a matrix's or a texture's shape. Each appends the overloads of `name`, if any.
void write_matrix_functions(std::string& text, std::string_view name, const Language* language);
void write_texture_functions(std::string& text, std::string_view name, const Language* language);
void write_image_functions(std::string& text, std::string_view name, const Language* language);

}  // namespace tepui::glsl::builtins
