#pragma once

#include <string>
#include <vector>

namespace tepui::tools {

struct CompileRequest {
    std::vector<std::string> files;
    bool emit_ir = false;
    bool link = false;  // the files are the shaders of one program
};

// `tepui compile`. Messages go to standard error; the result is whether every file compiled and linked.
bool compile(const CompileRequest& request);

}  // namespace tepui::tools
