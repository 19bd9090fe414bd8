#include "util/options.h"

#include <charconv>
#include <cstdlib>
#include <iterator>

#include "util/log.h"

namespace tepui {
namespace {

constexpr OptionInfo options[] = {
    {"TEPUI_DRIVER", "the driver behind the default display (default: cpu)"},
    {"TEPUI_DEBUG",
     "comma-separated: devices (list drivers without a GPU as EGL devices too), "
     "errors (print GL and EGL errors), ir (print linked shaders), kernels (print "
     "what the cpu driver runs), perf (name compiled kernels for perf), profile (print where its time goes), "
     "pixels (print a hash of all pixels that are read back), validate (check the IR after every pass), "
     "skip-jobs (a simulator accepts work and runs none), sync (wait for the GPU after each draw), direct or tiled "
     "(force the mode of freedreno's passes), small-bins "
     "(hold its bins to 96 pixels)"},
    {"TEPUI_THREADS", "threads that render on the cpu driver (default: the CPUs that the process may use)"},
    {"TEPUI_TIER", "interpret or compile: hold the cpu driver to one shader tier (default: both)"},
    {"TEPUI_ISA", "avx512, avx2 or baseline: the widest instructions that the cpu driver may use"},
    {"TEPUI_CACHE_DIR", "where compiled shaders are kept, or off (default: $XDG_CACHE_HOME/tepui)"},
    {"TEPUI_SIM", "the chip that a preloaded simulator models (`tepui run --sim` sets it)"},
    {"TEPUI_SIM_LOG", "a file to which a simulator appends each fault"},
    {"TEPUI_SIM_FRAMES", "a folder that gets each frame of a simulator's display, as a PNG file"},
    {"TEPUI_CAPTURE", "a file that records every submission to a GPU"},
    {"TEPUI_SIM_FAULT", "what a simulator does wrong on purpose, as `tepui selftest --inject` names it"},
    {"TEPUI_HANG_DIR", "where the reports of GPU hangs go, or off (default: $TMPDIR or /tmp)"},
    {"TEPUI_SHADER_DUMP", "a folder that receives each shader, as GLSL and as a GPU's assembly"},
    {"TEPUI_SHADER_REPLACE", "a folder whose files replace the shaders that are dumped under their names"},
    {"TEPUI_TRACE", "pixel:X,Y or invocation:X,Y,Z: print its instructions, on a simulator or the cpu driver"},
};
static_assert(std::size(options) == static_cast<size_t>(Option::count));

const char* variable(Option option) { return options[static_cast<size_t>(option)].variable; }

}  // namespace

std::span<const OptionInfo> option_table() { return options; }

std::string_view option_text(Option option) {
    const char* text = secure_getenv(variable(option));
    return text ? text : "";
}

std::optional<unsigned> option_number(Option option) {
    const std::string_view text = option_text(option);
    if (text.empty()) return std::nullopt;
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end()) return number;
    log("ignoring {}={}: it is not a number", variable(option), text);
    return std::nullopt;
}

bool debug_enabled(std::string_view word) {
    for (std::string_view rest = option_text(Option::debug); !rest.empty();) {
        const size_t comma = rest.find(',');
        if (rest.substr(0, comma) == word) return true;
        rest.remove_prefix(comma == std::string_view::npos ? rest.size() : comma + 1);
    }
    return false;
}

}  // namespace tepui
