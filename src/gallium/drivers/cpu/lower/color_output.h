// From a fragment's colour to the words of a colour target: clamping, blending, logic ops, sRGB and the write mask.
#pragma once

#include <functional>

#include "gallium/auxiliary/texel_code.h"
#include "pipe/state.h"

namespace tepui::cpu {

struct ColorOutput {
    Format format;
    pipe::TargetBlend blend;
    aux::Channels color;
    aux::Channels second_color;  // read only by the src1 factors
    ir::Address constant;        // four floats
};

// The simplest state with the same effect on this format, for keys. Its write mask is 0 if nothing is written.
pipe::TargetBlend simplify_blend(Format format, const pipe::TargetBlend& blend);
bool reads_destination(Format format, const pipe::TargetBlend& blend);

// The words to store. Calls `load_destination` once if reads_destination(), and else not at all.
aux::Words output_color(const ColorOutput& output, const std::function<aux::Words()>& load_destination);

}  // namespace tepui::cpu
