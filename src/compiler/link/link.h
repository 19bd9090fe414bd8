// Linking: the stages' modules in, a program out. glsl/lower.h makes the modules.
#pragma once

#include "compiler/ir/module.h"
#include "compiler/ir/shader_limits.h"
#include "compiler/link/program.h"
#include "util/result.h"

namespace tepui::link {

enum class Api : uint8_t { es, core, compatibility };

struct NamedLocation {
    std::string name;
    uint32_t location = 0;
    uint32_t index = 0;  // of a fragment output
};

struct Options {
    Api api = Api::compatibility;
    ir::Limits limits = ir::generous_limits();
    std::vector<NamedLocation> attributes, fragment_outputs;  // of two with one name, the later holds
    std::vector<std::string> feedback_varyings;
    bool feedback_interleaved = true;
    bool separable = false;
    // How many binding points the API has, for layout(binding).
    uint32_t uniform_buffer_bindings = 72, storage_buffer_bindings = 32, counter_buffer_bindings = 8, image_units = 24;
};

// A failure's message is the info log. In the compatibility profile a program may lack its vertex or its fragment
// shader, or have no shader at all; it keeps all its built-in varyings for combine(), as a separable one does.
Result<Program> link(std::vector<ir::Module> modules, const Options& options);

// The code that runs each stage from its program, which is null where there is none: a program pipeline, or a program
// with generated shaders for the stages that it lacks. Each stage keeps the tables and words of its own program, and
// feedback is that of the last before the rasteriser. Compute is ignored.
ir::Program combine(const PerStage<const Program*>& programs);

// OpenGL ES demands of a pipeline that the outputs of one program and the inputs of the next match exactly.
Result<void> check_interfaces(const PerStage<const Program*>& programs);

}  // namespace tepui::link
