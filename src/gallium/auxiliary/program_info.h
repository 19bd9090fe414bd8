// What a hardware driver needs to know of a program before it has machine code.
#pragma once

#include "compiler/ir/texture.h"
#include "compiler/passes/passes.h"

namespace tepui::aux {

// A pipe::TextureView does not say whether it is a cube, an array or one layer. The shader does.
struct TextureShape {
    ir::Dimension dimension = ir::Dimension::d2;
    bool array = false, shadow = false;
    bool gathered = false;
};

struct StageInfo : passes::Usage {
    std::array<TextureShape, ir::max_textures> texture_shapes;
    std::array<TextureShape, ir::max_images> image_shapes;
    uint32_t attributes = 0;  // a mask, for a vertex shader
    bool reads_constants = false;
    bool per_sample = false;  // a fragment shader that asks to run for each sample, in any way
};

StageInfo gather_stage_info(const ir::Shader& shader);

}  // namespace tepui::aux
