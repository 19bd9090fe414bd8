// The subcommands of `tepui`. Each returns the exit status; an exception ends the command with its message and 1.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::tools {

constexpr int usage_status = 2;

struct RunRequest {
    std::string driver;
    std::string chip;            // to simulate
    bool system_driver = false;  // leave the choice of the EGL vendor to the environment
};
// `command` ends with null. Returns only if the program cannot be started.
int run(const RunRequest& request, char** command);

enum class InfoStyle { summary, extensions, markdown };
int info(InfoStyle style);

struct CompileRequest {
    std::vector<std::string> files;
    std::string emit;   // "ir"; with a chip also "asm" and "bin"
    bool link = false;  // the files are the shaders of one program
    // The rest need a chip.
    std::string chip;
    std::string output;  // the folder for what is emitted, a file a shader
    bool stats = false;
    std::string csv;
};
int compile(const CompileRequest& request);

struct AssemblyRequest {
    std::string chip, file;
    std::string output;  // or else the standard output
};
int assemble(const AssemblyRequest& request);
int disassemble(const AssemblyRequest& request);

struct DecodeRequest {
    std::vector<std::string> files;  // one to print, or two to compare
    std::vector<uint32_t> draws;     // none, one for all the files, or one each
    bool list = false;
};
int decode(DecodeRequest request);

}  // namespace tepui::tools
