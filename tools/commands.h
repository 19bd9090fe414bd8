// The subcommands of `tepui`. Each returns the exit status; an exception ends the command with its message and 1.
#pragma once

#include <string>
#include <vector>

namespace tepui::tools {

constexpr int usage_status = 2;

// `command` ends with null. Returns only if the program cannot be started.
int run(const std::string& driver, char** command);

enum class InfoStyle { summary, extensions, markdown };
int info(InfoStyle style);

struct CompileRequest {
    std::vector<std::string> files;
    bool emit_ir = false;
    bool link = false;  // the files are the shaders of one program
};
int compile(const CompileRequest& request);

}  // namespace tepui::tools
