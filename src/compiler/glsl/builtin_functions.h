// The library of built-in functions. They are GLSL text, which a compile parses when the shader first calls a name:
// the prototypes of all its overloads, and the body of only the one that is chosen.
//
// The text is function definitions in desktop GLSL with every feature, without the preprocessor or comments. A body may
// call other built-in functions and name built-in variables. Beyond GLSL it has:
//
// Generic types. A definition that names one in its prototype stands for an overload of each size or kind.
//     genType genIType genUType genBType      one to four components, all alike within an overload
//     vec ivec uvec bvec                      two to four
//     mat                                     each of the nine matrices; with it, matT is its transpose, matC the type
//                                             of a column and matR that of a row
//     gsampler2D ... gimage2D ... gvec4 gscalar     float, int and uint
//
// Operations (operations.h), as calls.
//     __add(a, b)   __csel(c, a, b)                               an Op
//     __tex_sample_bias(s, __coordinate(p.xy), __bias(b))         a TextureOp, the sampler, and each TextureOperand;
//                                                                 __ddx() and __ddy() there are operands, not Ops
//     __image_store(image, p, texel)   __barrier()                an IntrinsicOp
// A texture operation gives a gvec4, except: int or ivecN for size, vec2 for query_level and int for level_count.
//
// Demands on arguments, as qualifiers of parameters, which each call checks.
//     __constant  __texel_offset  __gather_offset  __component    a constant expression, with its range if it has one
//     __memory                                                    a buffer or shared variable, passed by reference
//     __interpolant                                               a fragment input, passed by reference
//     readonly  writeonly                                         on an image: the argument may be so qualified
//
// A call whose arguments are constant is folded by running the body, unless it meets a texture operation, an intrinsic,
// a global variable or an `out` parameter. noise is never folded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/glsl/language.h"

namespace tepui::glsl {

// The overloads of `name` whose availability condition holds in `language`; empty if there are none. A null language
// asks for all of them, for calls within the library. An overload needs no condition for its types: a shader that
// cannot declare a usampler2D never matches one.
std::string builtin_function_source(std::string_view name, const Language* language);

// For suggestions after a misspelling.
std::vector<std::string> builtin_function_names();

}  // namespace tepui::glsl
