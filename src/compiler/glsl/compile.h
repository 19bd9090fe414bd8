// The front end's one entry point: the text of a shader in, a checked tree and an info log out.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "compiler/glsl/language.h"
#include "compiler/ir/shader_limits.h"

namespace tepui::glsl {

struct Unit;  // unit.h

enum class Api : uint8_t { es, core, compatibility };

struct Options {
    ir::Stage stage = ir::Stage::vertex;
    Api api = Api::compatibility;
    uint16_t max_desktop_version = 330;               // ignored by Api::es
    uint16_t max_es_version = 310;                    // on the desktop too; zero for none
    ExtensionSet extensions = ExtensionSet::every();  // what the context offers; see find_extension()
    ir::Limits limits = ir::generous_limits();
    std::string_view file_name;  // what messages call source string 0, in place of "0"
};

struct Compiled {
    std::shared_ptr<const Unit> unit;  // null after an error
    std::string log;
};

// Safe to call from any thread. The unit refers to neither the source nor the options.
Compiled compile(std::string_view source, const Options& options);

}  // namespace tepui::glsl
