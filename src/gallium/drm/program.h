// What every driver wants to know of linked shaders before it has compiled them. A driver adds its variants.
#pragma once

#include "gallium/auxiliary/program_info.h"
#include "gallium/auxiliary/shader_files.h"
#include "pipe/device.h"
#include "util/hash.h"

namespace tepui::drm {

class Program : public pipe::Program {
public:
    // Hardware always runs a fragment shader, so a draw without one gets an empty one.
    explicit Program(ir::Program linked);

    const ir::Program& source() const { return source_; }
    bool has(ir::Stage stage) const { return source_.shaders[stage].has_value(); }
    const aux::StageInfo& info(ir::Stage stage) const { return info_[stage]; }
    // The last before the rasteriser, and whether it writes an output.
    ir::Stage last_vertex_stage() const { return has(ir::Stage::geometry) ? ir::Stage::geometry : ir::Stage::vertex; }
    bool writes(uint32_t slot) const { return info_[last_vertex_stage()].outputs[slot]; }
    // Masks of what is written.
    uint8_t clip_distances() const { return clip_distances_; }
    uint8_t color_targets() const { return color_targets_; }

protected:
    // What the compiler has made passes through here: see TEPUI_SHADER_REPLACE.
    template <class Binary>
    Binary edited(std::string_view stage, Binary binary) const {
        return aux::edited(digest_, stage, std::move(binary));
    }

    ir::Program source_;
    Digest digest_;  // for the CodeCache

private:
    ir::PerStage<aux::StageInfo> info_;
    uint8_t clip_distances_ = 0, color_targets_ = 0;
};

}  // namespace tepui::drm
