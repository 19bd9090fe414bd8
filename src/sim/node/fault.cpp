#include "sim/node/fault.h"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "util/descriptor.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::sim {

void throw_fault(bool hang, fmt::string_view format, fmt::format_args args) {
    throw Fault{fmt::vformat(format, args), hang};
}

void throw_refusal(int error, fmt::string_view format, fmt::format_args args) {
    throw Refusal{error, fmt::vformat(format, args)};
}

void report(std::string_view kind, std::string_view message) {
    log("simulator {}: {}", kind, message);
    const std::string path(option_text(Option::sim_log));
    if (path.empty()) return;

    std::ifstream arguments("/proc/self/cmdline");
    std::string command(std::istreambuf_iterator<char>(arguments), {});
    std::ranges::replace_if(command, [](unsigned char c) { return c < ' '; }, ' ');
    // One write, so that the lines of processes that share the file stay whole.
    const std::string line = fmt::format("{}\t{}: {}\n", command, kind, message);
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file || write(file.get(), line.data(), line.size()) < 0) log("cannot write {}", path);
}

}  // namespace tepui::sim
