// Every environment variable that tepui defines.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace tepui {

enum class Option {
    driver,
    debug,
    threads,
    tier,
    isa,
    cache_dir,
    sim,
    sim_log,
    sim_frames,
    capture,
    sim_fault,
    hang_dir,
    shader_dump,
    shader_replace,
    trace,
    count
};

struct OptionInfo {
    const char* variable;
    const char* help;
};

// In the order of Option.
std::span<const OptionInfo> option_table();

// Empty if the variable is not set, or the process is privileged.
std::string_view option_text(Option option);
std::optional<unsigned> option_number(Option option);

// Whether the comma-separated TEPUI_DEBUG holds `word`. It reads the environment: keep it off hot paths.
bool debug_enabled(std::string_view word);

}  // namespace tepui
