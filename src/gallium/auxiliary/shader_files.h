// TEPUI_SHADER_DUMP and TEPUI_SHADER_REPLACE. A file is named by a hash of what it held when it was dumped, so that an
// edited one still finds its shader. docs/tools.md lists the names.
#pragma once

#include <optional>
#include <string>

#include "compiler/ir/stage.h"
#include "util/hash.h"
#include "util/log.h"
#include "util/result.h"

namespace tepui::aux {

// Whether either is set.
bool has_shader_folders();

std::string glsl_file_name(ir::Stage stage, std::string_view source);
// What the names of all the files of a linked program begin with.
std::string program_file_name(const Digest& program);
std::string assembly_file_name(const Digest& program, std::string_view stage, std::string_view text);

// These log their failures.
void dump_shader(std::string_view name, std::string_view text);
std::optional<std::string> find_replacement(std::string_view name);

// A back end's code, or what replaces it. The back end declares assembly_of(const Binary&), and
// replace_code(Binary&, text), which changes nothing if it fails.
template <class Binary>
Binary edited(const Digest& program, std::string_view stage, Binary binary) {
    if (!has_shader_folders() || binary.code.empty()) return binary;
    const std::string text = assembly_of(binary), own_name = assembly_file_name(program, stage, text);
    dump_shader(own_name, text);
    for (const std::string& name : {own_name, fmt::format("{}.asm", stage)}) {
        const std::optional<std::string> replacement = find_replacement(name);
        if (!replacement || replacement == text) continue;
        if (const Result<void> done = replace_code(binary, *replacement); !done)
            log("{}:{}; the compiler's code stays", name, done.error().message);
        else if (name == own_name)
            log("{} is replaced", name);
        break;
    }
    return binary;
}

}  // namespace tepui::aux
