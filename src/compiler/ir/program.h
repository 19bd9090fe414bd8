// What crosses the pipe interface: linked stages, whose slots match and whose resources are entries of small tables.
#pragma once

#include <optional>

#include "compiler/ir/function.h"
#include "compiler/ir/stage.h"

namespace tepui::ir {

struct Varying {
    Interpolation interpolation = Interpolation::smooth;
    Sampling sampling = Sampling::center;
};

struct Shader {
    Stage stage = Stage::vertex;
    Function function;

    // Fragment. An input that the stage before does not write reads as zero, but slot::primitive_id is supplied.
    std::array<Varying, slot::count> inputs{};
    bool early_fragment_tests = false;
    bool per_sample = false;  // runs for each sample, even if no instruction that is left asks for that

    // Geometry.
    Primitive input_primitive = Primitive::points, output_primitive = Primitive::points;
    uint32_t max_vertices = 0;

    // Compute.
    std::array<uint32_t, 3> workgroup_size{1, 1, 1};
    uint32_t shared_size = 0;
};

// One word that transform feedback captures from the last stage before the rasteriser.
struct FeedbackWord {
    uint16_t slot;
    uint16_t buffer;
    uint32_t offset;  // bytes, in a vertex's record
};

// A compute shader, or a vertex shader with any of the later stages.
struct Program {
    PerStage<std::optional<Shader>> shaders;
    std::vector<FeedbackWord> feedback;
    std::array<uint32_t, max_feedback_buffers> feedback_strides{};  // bytes; 0 for a buffer that is not used
};

}  // namespace tepui::ir
