// Shaders, from their text to a GPU's code. The input has sections as piglit's shader tests do:
//
//     [core] [separable] [renoir]         any options come first
//     [vertex shader]
//     ...
#include "backends.h"
#include "compiler/glsl/compile.h"
#include "compiler/glsl/lower.h"
#include "compiler/link/binary.h"
#include "compiler/link/link.h"
#include "fuzz.h"

namespace tepui::fuzzing {
namespace {

using ir::Stage;

constexpr std::pair<Stage, std::string_view> headings[] = {
    {Stage::vertex, "vertex shader]"},
    {Stage::geometry, "geometry shader]"},
    {Stage::fragment, "fragment shader]"},
    {Stage::compute, "compute shader]"},
};

Result<link::Program> build(std::string_view text, glsl::Api api, const link::Options& options) {
    std::vector<glsl::Compiled> compiled;
    std::vector<const glsl::Unit*> units;
    for (size_t end = 0; end != text.npos; text.remove_prefix(std::min(text.size(), end + 2))) {
        end = text.find("\n[");
        const std::string_view section = text.substr(0, end);
        for (const auto& [stage, heading] : headings) {
            if (!section.starts_with(heading)) continue;
            const glsl::Compiled& shader =
                compiled.emplace_back(glsl::compile(section.substr(heading.size()), {.stage = stage, .api = api}));
            if (!shader.unit) return Failure{shader.log};
            units.push_back(shader.unit.get());
        }
    }
    return link::link(TRY(glsl::lower(units)), options);
}

}  // namespace

void fuzz(Input input) {
    const std::string_view options = Input(input).line();
    const auto has = [&](std::string_view option) { return options.find(option) != options.npos; };
    const auto [api, link_api] = has("[es]")     ? std::pair(glsl::Api::es, link::Api::es)
                                 : has("[core]") ? std::pair(glsl::Api::core, link::Api::core)
                                                 : std::pair(glsl::Api::compatibility, link::Api::compatibility);
    const Result<link::Program> program = build(input.rest(), api, {.api = link_api, .separable = has("[separable]")});
    if (!program) return require(!program.error().message.empty());

    const Result<link::Program> loaded = link::load(link::save(*program, 0), 0);
    require(bool(loaded));
    for (const std::string& chip : tools::compiler_chips())
        if (has(chip)) static_cast<void>(tools::backend_of(chip).compile(chip, loaded->code, false));
}

}  // namespace tepui::fuzzing
