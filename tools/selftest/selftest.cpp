// `tepui selftest`: climbs the ladder up to the first rung that fails.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "../commands.h"
#include "../families.h"
#include "../files.h"
#include "../simulators.h"
#include "../vendor.h"
#include "gallium/drm/node.h"
#include "report.h"
#include "util/log.h"

namespace tepui::tools {
namespace selftest {
namespace {

std::vector<const Rung*> ladder() {
    std::vector<const Rung*> all;
    for (const std::span<const Rung> part : {kernel_rungs(), gl_rungs()})
        for (const Rung& rung : part) all.push_back(&rung);
    return all;
}

// Who runs this on a board means its GPU, and must not take the cpu driver's success for that.
std::string_view driver_of_this_machine() {
    for (const Family& family : families())
        if (family.bring_up && drm::open_render_node(family.kernel_driver)) return family.driver;
    for (const Family& family : families())
        if (family.bring_up && drm::has_forbidden_node()) return family.driver;  // each fails alike
    log("no render node belongs to a GPU that tepui drives, so this tests the cpu driver; --driver names another");
    return "cpu";
}

}  // namespace
}  // namespace selftest

std::vector<std::string> rung_names() {
    std::vector<std::string> names;
    for (const selftest::Rung* rung : selftest::ladder()) names.emplace_back(rung->name);
    return names;
}

int run_selftest(SelftestRequest request) {
    using namespace selftest;
    using Status = Outcome::Status;
    Target& target = request.target;
    if (!request.fault.empty()) set_option(Option::sim_fault, request.fault);
    if (target.driver.empty() && target.chip.empty() && option_text(Option::driver).empty())
        target.driver = driver_of_this_machine();
    const std::string driver = choose_driver(target);
    Run run{{driver, family_of_driver(driver), std::chrono::seconds(request.seconds)}};
    if (run.subject.family) run.simulated_chip = simulated_chip();
    if (!run.subject.family && std::ranges::count(kernel_rungs(), request.only, &Rung::name) > 0)
        throw UsageError(fmt::format("the {} driver has no rung {}: use --driver or --sim", driver, request.only));
    std::signal(SIGCHLD, SIG_DFL);  // where a parent has it ignored, no child's status could be had

    std::optional<TemporaryFolder> temporary;
    const std::string evidence = request.report.empty() ? "" : temporary.emplace().path() + "/tepui-selftest";
    const std::string capture = evidence + "/failed.capture";
    if (!request.report.empty()) {
        if (const Result<void> opened = write_file(request.report, ""); !opened)
            return report(request.report, opened.error());
        std::filesystem::create_directory(evidence);
        set_option(Option::hang_dir, evidence);
        if (option_text(Option::capture).empty()) set_option(Option::capture, capture);
    }
    set_option(Option::cache_dir, "off");

    const auto say = [&](const std::string& text) {
        if (!request.json) or_throw(write_file({}, text));
    };
    say(heading(run));
    for (const Rung* rung : ladder()) {
        if (!request.only.empty() && rung->name != request.only) continue;
        if (run.failed()) {
            run.outcomes.push_back({rung});
            continue;
        }
        say(line_before(*rung));
        const bool applies = run.subject.family || !rung->needs_kernel;
        run.outcomes.push_back(applies ? climb_apart(*rung, run.subject) : Outcome{rung, Status::skipped});
        say(lines_after(run.outcomes.back(), run.subject));
        if (temporary && !run.failed()) std::filesystem::remove(capture);
    }
    or_throw(write_file({}, request.json ? to_json(run) : verdict(run)));
    if (!request.report.empty())
        if (const Result<void> written = write_archive(request.report, run, evidence); !written)
            return report(request.report, written.error());
    return run.failed() ? 1 : 0;
}

}  // namespace tepui::tools
