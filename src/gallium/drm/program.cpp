#include "gallium/drm/program.h"

#include "gallium/auxiliary/code_cache.h"

namespace tepui::drm {

using ir::Stage;

Program::Program(ir::Program linked) : source_(std::move(linked)), digest_(aux::digest_of(source_)) {
    if (has(Stage::vertex) && !has(Stage::fragment))
        source_.shaders[Stage::fragment] = ir::Shader{.stage = Stage::fragment};
    for (const Stage stage : all<Stage>)
        if (has(stage)) info_[stage] = aux::gather_stage_info(*source_.shaders[stage]);
    for (uint32_t i = 0; i < ir::max_clip_distances; ++i) clip_distances_ |= writes(ir::slot::clip_distance + i) << i;
    for (uint32_t word = 0; word < 4 * ir::max_color_targets; ++word)
        color_targets_ |= info_[Stage::fragment].outputs[ir::target::color + word] << word / 4;
}

}  // namespace tepui::drm
