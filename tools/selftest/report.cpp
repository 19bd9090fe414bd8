#include "report.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "../families.h"
#include "../files.h"
#include "util/enum_array.h"

namespace tepui::tools::selftest {
namespace {

using Status = Outcome::Status;

struct CauseText {
    std::string_view name, advice;
};

constexpr EnumArray<Cause, CauseText> causes{{{
    {"no device",
     "The kernel's {kernel} driver is not loaded, or has given up on the GPU. It may lack its entry in the "
     "device tree, or firmware ({firmware}): see `dmesg`."},
    {"permissions",
     "This user may not open the render node. Join the group that owns it, mostly `render`, and log in "
     "again. A container needs the device passed in."},
    {"kernel version", "The kernel's {kernel} driver is too old."},
    {"firmware",
     "The kernel has a node, but has not started the GPU. Most often its firmware ({firmware}) is missing "
     "from /lib/firmware or from the initramfs: see `dmesg`."},
    {"unknown chip",
     "The table in src/gallium/drivers/{driver}/ has no row for it. docs/bring-up.md says how to add one."},
    {"memory", "The kernel cannot give or map GPU memory. Look at free memory, `ulimit -v`, and the IOMMU in `dmesg`."},
    {"submission refused",
     "The kernel rejects the ioctl: its version may be one that tepui has not met. "
     "`echo 2 > /sys/module/drm/parameters/debug` makes it say why in `dmesg`."},
    {"fence never signals",
     "The command processor does not run, or its interrupt does not arrive. Look at its firmware "
     "({firmware}), at clocks and power, and at /proc/interrupts."},
    {"page fault",
     "The GPU reads commands, and cannot reach a buffer that was mapped for it. `dmesg` has the address: "
     "look at the IOMMU and the GPU's page tables."},
    {"lost write",
     "The GPU has finished, and the CPU does not see what it wrote. The two may not be coherent, or the "
     "write met a page fault that the kernel only logs: see `dmesg`."},
    {"GPU fault or hang", "The GPU stopped in work that the driver built. The report of the hang has its packets."},
    {"wrong result",
     "The GPU ran the work, and reads some register or instruction otherwise than the driver means it. "
     "Replay the capture on a simulator, and compare."},
    {"wrong tiling",
     "Small images are right and large ones are not, so the units or the driver disagree on a tiled "
     "layout. Look at the memory's configuration: banks, channels and pipes."},
    {"installation", "tepui's library, or one that it needs, does not load or start. See `tepui info`."},
    {"crash", "This is a bug in tepui. `tepui selftest --only RUNG` runs the rung alone, for a debugger."},
}}};

constexpr EnumArray<Status, std::string_view> status_names{{"passed", "failed", "skipped", "not reached"}};

std::string advice(Cause cause, const Subject& subject) {
    const Family* const family = subject.family;
    return fmt::format(fmt::runtime(causes[cause].advice), fmt::arg("driver", subject.driver),
                       fmt::arg("kernel", family ? family->kernel_driver : ""),
                       fmt::arg("firmware", family ? family->bring_up->firmware : ""));
}

std::string kernel_release() {
    utsname names{};
    uname(&names);
    return fmt::format("{} {} {}", names.sysname, names.release, names.machine);
}

// By the system's tar: the library for this would bring a board 40 MB of others.
Result<void> pack(const std::filesystem::path& folder, const std::string& path) {
    const std::string parent = folder.parent_path(), name = folder.filename();
    const char* const words[] = {"tar", "-czf", "-", "-C", parent.c_str(), name.c_str(), nullptr};
    // Neither a preloaded simulator nor the user's TAR_OPTIONS are meant for it.
    const char* const folders = getenv("PATH");
    const std::string search = fmt::format("PATH={}", folders ? folders : "/usr/bin:/bin");
    const char* const environment[] = {search.c_str(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, words[0], &actions, nullptr, const_cast<char**>(words), const_cast<char**>(environment));
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) return Failure{fmt::format("cannot run tar: {}", std::strerror(error))};
    if (int status = 0; waitpid(child, &status, 0) < 0 || status != 0) return Failure{"tar has failed"};
    return {};
}

}  // namespace

const Outcome* Run::failed() const {
    const auto found = std::ranges::find(outcomes, Status::failed, &Outcome::status);
    return found == outcomes.end() ? nullptr : &*found;
}

std::string line_before(const Rung& rung) { return fmt::format("{:<12} {:<41}", rung.name, rung.title); }

std::string lines_after(const Outcome& outcome, const Subject& subject) {
    if (outcome.status == Status::skipped) return "skipped: this driver needs no kernel\n";
    if (outcome.status == Status::passed)
        return fmt::format("ok{}{}\n", outcome.found.empty() ? "" : ": ", outcome.found);
    const Miss& miss = outcome.miss;
    return fmt::format("FAILED\n  expected:     {}\n  got:          {}\n  likely cause: {}. {}\n{}", miss.expected,
                       miss.actual, causes[miss.cause].name, advice(miss.cause, subject), hw::indented(0, outcome.log));
}

std::string heading(const Run& run) {
    const std::string& chip = run.simulated_chip;
    return fmt::format("tepui {}, driver {}, {}\n", TEPUI_VERSION, run.subject.driver,
                       chip.empty() ? kernel_release() : chip + " (simulated; not run on silicon)");
}

std::string verdict(const Run& run) {
    if (const Outcome* const failed = run.failed()) return fmt::format("stopped at {}\n", failed->rung->name);
    return fmt::format("{} passed\n", std::ranges::count(run.outcomes, Status::passed, &Outcome::status));
}

std::string to_json(const Run& run) {
    using Json = nlohmann::ordered_json;
    const Outcome* const failed = run.failed();
    Json all{{"version", 1},
             {"tepui", TEPUI_VERSION},
             {"kernel", kernel_release()},
             {"driver", run.subject.driver},
             {"simulated", run.simulated_chip.empty() ? Json() : Json(run.simulated_chip)},
             {"passed", !failed},
             {"stopped_at", failed ? Json(failed->rung->name) : Json()}};
    for (const Outcome& outcome : run.outcomes) {
        Json rung{{"name", outcome.rung->name},
                  {"status", status_names[outcome.status]},
                  {"milliseconds", outcome.time.count()}};
        if (!outcome.found.empty()) rung["found"] = outcome.found;
        if (&outcome == failed) {
            rung["expected"] = outcome.miss.expected;
            rung["actual"] = outcome.miss.actual;
            rung["cause"] = causes[outcome.miss.cause].name;
            rung["advice"] = advice(outcome.miss.cause, run.subject);
        }
        if (!outcome.log.empty()) rung["log"] = outcome.log;
        all["rungs"].push_back(std::move(rung));
    }
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Result<void> write_archive(const std::string& path, const Run& run, const std::string& folder) {
    const auto add = [&](std::string_view name, std::string_view bytes) {
        return write_file(fmt::format("{}/{}", folder, name), bytes);
    };
    std::string text = heading(run);
    for (const Outcome& outcome : run.outcomes)
        if (outcome.status != Status::not_reached)
            text += line_before(*outcome.rung) + lines_after(outcome, run.subject);
    TRY(add("report.txt", text + verdict(run)));
    TRY(add("report.json", to_json(run)));
    if (const Outcome* const failed = run.failed(); failed && !failed->miss.difference.pixels.empty()) {
        const Miss& miss = failed->miss;
        for (const auto& [name, picture] : {std::pair("expected.png", &miss.expected_picture),
                                            {"actual.png", &miss.actual_picture},
                                            {"difference.png", &miss.difference}}) {
            const std::string png = TRY(encode_png(*picture));
            TRY(add(name, png));
        }
    }
    return pack(folder, path);
}

}  // namespace tepui::tools::selftest
