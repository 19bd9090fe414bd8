// The subcommands of `tepui`. Each returns the exit status; an exception ends the command with its message and 1.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace tepui::tools {

constexpr int usage_status = 2;

// An exception that ends the command with that status.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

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
    bool raw = false;  // the state at a draw as addresses and words
};
int decode(DecodeRequest request);

// What a command runs on.
struct Target {
    std::string driver;
    std::string chip;            // to simulate
    char** arguments = nullptr;  // this process's, which starts anew with the simulator
};

struct SelftestRequest {
    Target target;
    std::string fault;  // for the simulator to inject
    std::string only;   // a rung
    unsigned seconds = 20;
    std::string report;
    bool json = false;
};
int run_selftest(SelftestRequest request);
std::vector<std::string> rung_names();

struct ReplayRequest {
    Target target;  // by default, the simulator of the capture's chip
    bool on_device = false;
    std::string file, output = ".";
    std::optional<size_t> submission;  // the last to run, and the only one to be shown
    bool alpha = false, top_first = false;
};
int replay(const ReplayRequest& request);

struct DispatchRequest {
    Target target;
    std::string file;
    bool is_assembly = false;
    std::array<uint32_t, 3> groups{1, 1, 1};
    std::vector<std::string> buffers;
    std::string format = "hex";
    // Of assembly, as GLSL has its own.
    std::array<uint32_t, 3> local{1, 1, 1};
    uint32_t shared_bytes = 0;
};
int dispatch(const DispatchRequest& request);

}  // namespace tepui::tools
