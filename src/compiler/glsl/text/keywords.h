// Which words are keywords, type names or reserved, in which dialects.
#pragma once

#include <string_view>

#include "compiler/glsl/language.h"
#include "compiler/ir/type.h"

namespace tepui::glsl {

class Suggestion;

enum class Keyword : uint8_t {
    none,  // an identifier
    reserved,
    type_name,
    generic_type,  // in the library
    // clang-format off
    kw_break, kw_case, kw_continue, kw_default, kw_discard, kw_do, kw_else, kw_false, kw_for, kw_if, kw_precision,
    kw_return, kw_struct, kw_switch, kw_true, kw_while,
    // Qualifiers, from here on.
    kw_const, kw_attribute, kw_varying, kw_in, kw_out, kw_inout, kw_uniform, kw_buffer, kw_shared,
    kw_smooth, kw_flat, kw_noperspective, kw_centroid, kw_sample, kw_lowp, kw_mediump, kw_highp,
    kw_coherent, kw_volatile, kw_restrict, kw_readonly, kw_writeonly, kw_invariant, kw_layout, kw_subroutine,
    kw_constant, kw_texel_offset, kw_gather_offset, kw_component, kw_memory, kw_interpolant,
    // clang-format on
};

// The families of builtin_functions.h. Each stands for `type` with another shape or kind of scalar.
enum class Generic : uint8_t { none, scalar_or_vector, vector, matrix, transposed, column, row, kind };

struct Word {
    Keyword keyword = Keyword::none;
    Generic generic = Generic::none;
    const ir::Type* type = nullptr;
    Since since;  // where it is a keyword or a type, whether or not it is one here
};

// A null language is that of the library.
Word classify_word(std::string_view text, const Language* language);

void suggest_types(Suggestion& suggestion, const Language& language);
void suggest_keywords(Suggestion& suggestion, const Language& language);

}  // namespace tepui::glsl
