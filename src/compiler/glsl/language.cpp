#include "compiler/glsl/language.h"

namespace tepui::glsl {
namespace {

struct ExtensionInfo {
    std::string_view name;
    uint16_t first_desktop, first_es, last_es;
};

constexpr EnumArray<Extension, ExtensionInfo> extension_table = {{{
#define X(name, ...) {"GL_" #name, __VA_ARGS__},
    TEPUI_GLSL_EXTENSIONS(X)
#undef X
}}};

}  // namespace

std::string_view name_of(Extension extension) { return extension_table[extension].name; }

std::optional<Extension> find_extension(std::string_view name) {
    for (const Extension extension : all<Extension>)
        if (name_of(extension) == name) return extension;
    return std::nullopt;
}

bool Language::can_enable(Extension extension) const {
    const ExtensionInfo& info = extension_table[extension];
    if (es) return version >= info.first_es && version <= info.last_es;
    return info.first_desktop != 0 && version >= info.first_desktop;
}

}  // namespace tepui::glsl
