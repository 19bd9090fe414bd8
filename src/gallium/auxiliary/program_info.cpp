#include "gallium/auxiliary/program_info.h"

namespace tepui::aux {
namespace {

using namespace ir;

void note(TextureShape& shape, const Instr& instr) {
    const auto access = TextureAccess::unpack(instr.immediate);
    shape = {access.dimension, shape.array || access.array, shape.shadow || access.shadow,
             shape.gathered || instr.op == Op::gather};
}

}  // namespace

StageInfo gather_stage_info(const Shader& shader) {
    StageInfo info{passes::gather_usage(shader.function)};
    for (const Instr& instr : shader.function.instrs) {
        const uint8_t entry = TextureAccess::unpack(instr.immediate).entry;
        if (instr.op >= Op::sample && instr.op <= Op::texture_levels) note(info.texture_shapes[entry], instr);
        if (instr.op >= Op::load_image && instr.op <= Op::image_size) note(info.image_shapes[entry], instr);
        info.reads_constants |= instr.op == Op::load_constant;
    }
    info.per_sample = passes::runs_per_sample(shader, info);
    for (uint32_t slot = 0; slot < slot::count; ++slot) {
        if (shader.stage == Stage::vertex && info.inputs[slot]) info.attributes |= 1U << slot / 4;
    }
    return info;
}

}  // namespace tepui::aux
