#include "compiler/glsl/builtins/library.h"

#include <fmt/core.h>

#include "compiler/glsl/builtin_functions.h"

namespace tepui::glsl {

void builtins::write_matrix_functions(std::string& text, std::string_view name, const Language* language) {
    const bool transpose = name == "transpose";
    if ((!transpose && name != "outerProduct") || !Condition{{120, 300}}.holds(language)) return;
    for (int columns = 2; columns <= 4; ++columns) {
        for (int rows = 2; rows <= 4; ++rows) {
            std::string scalars;
            for (int i = 0; i < columns * rows; ++i) {
                scalars += i == 0 ? "" : ", ";
                scalars += transpose ? fmt::format("m[{}][{}]", i % rows, i / rows)
                                     : fmt::format("c[{}] * r[{}]", i % rows, i / rows);
            }
            const std::string parameters =
                transpose ? fmt::format("mat{}x{} m", rows, columns) : fmt::format("vec{} c, vec{} r", rows, columns);
            text += fmt::format("mat{0}x{1} {2}({3}) {{ return mat{0}x{1}({4}); }}\n", columns, rows, name, parameters,
                                scalars);
        }
    }
}

std::string builtin_function_source(std::string_view name, const Language* language) {
    std::string text;
    for (const builtins::Definition& definition : builtins::definitions()) {
        if (definition.name == name && definition.condition->holds(language)) text.append(definition.text) += '\n';
    }
    builtins::write_matrix_functions(text, name, language);
    builtins::write_texture_functions(text, name, language);
    builtins::write_image_functions(text, name, language);
    return text;
}

std::vector<std::string> builtin_function_names() {
    // Of the generated families, the names that are in common use.
    std::vector<std::string> names = {
        "transpose",     "outerProduct", "texture",   "textureLod",  "textureProj",  "textureGrad",
        "textureOffset", "textureSize",  "texture2D", "textureCube", "texture2DLod", "texture2DProj",
        "textureGather", "texelFetch",   "imageLoad", "imageStore",  "imageSize",    "imageAtomicAdd",
    };
    for (const builtins::Definition& definition : builtins::definitions()) {
        if (definition.name != names.back() && !definition.name.starts_with('_')) names.emplace_back(definition.name);
    }
    return names;
}

}  // namespace tepui::glsl
