// `tepui replay`: runs a capture's submissions again, through the kernel driver of a GPU or of a simulator, and writes
// their colour targets. Each starts from the memory that was recorded for it, so one wrong result does not spread.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "commands.h"
#include "families.h"
#include "files.h"
#include "hw/capture/picture.h"
#include "replay_memory.h"
#include "sim/node/fault.h"
#include "simulators.h"
#include "util/log.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

constexpr uint64_t max_samples = 1 << 28;  // of one submission
constexpr size_t max_targets = 1024;

// The targets of one submission, in the order of their first use.
class Targets final : public hw::Listing {
public:
    Targets(const Family& family, std::string_view chip) : family_(family), chip_(chip) {}

    void forget() {
        views.clear();
        left_out.clear();
    }

    std::vector<sim::TargetView> views;
    std::set<std::string> left_out;  // why

private:
    bool wanted() const override { return false; }
    void print(unsigned /*depth*/, std::string_view /*text*/) override {}

    void end_draw(std::string_view summary, const hw::RegisterState& state) override {
        try {
            for (sim::TargetView& view : family_.find_targets(chip_, summary, state)) add(std::move(view));
        } catch (const sim::Fault& fault) {
            left_out.insert(fault.message);
        }
    }

    // Bins are parts of one target, and drivers fill and copy colours as integers.
    void add(sim::TargetView view) {
        if (view.width == 0 || view.height == 0) return;
        const auto [place, is_new] = places_.try_emplace(view.address_of(0, 0, 0), views.size());
        if (is_new && views.size() == max_targets) {
            places_.erase(place);
            sim::fault("there are over {}", max_targets);
        }
        if (is_new) return views.push_back(std::move(view));
        sim::TargetView& known = views[place->second];
        const uint32_t width = std::max(known.width, view.width), height = std::max(known.height, view.height);
        if (known.is_integer || !view.is_integer) known = std::move(view);
        known.width = width;
        known.height = height;
    }

    const Family& family_;
    std::string_view chip_;
    std::map<uint64_t, size_t> places_;  // by address
};

// The mean of its samples. Integers count up to 255, but those of four bytes are mostly colours that are being copied.
hw::Picture::Pixel read_pixel(const sim::TargetView& view, const ReplayMemory& memory, uint32_t x, uint32_t y) {
    std::array<float, 4> sum{};
    for (uint32_t sample = 0; sample < view.samples; ++sample) {
        const std::byte* const data = memory.at(view.address_of(x, y, sample), view.sample_bytes);
        const sim::Texel texel = view.is_integer && view.sample_bytes == 4
                                     ? sim::decode({{8, 8, 8, 8}, sim::Number::uint}, data)
                                     : view.load(data);
        for (size_t i = 0; i < sum.size(); ++i)
            sum[i] += view.is_integer ? static_cast<float>(texel[i]) : 255 * sim::as_float(texel[i]);
    }
    hw::Picture::Pixel pixel;
    for (size_t i = 0; i < sum.size(); ++i)
        pixel[i] = sum[i] > 0 ? std::lrint(std::min(sum[i] / static_cast<float>(view.samples), 255.0F)) : 0;
    return pixel;
}

hw::Picture read_target(const sim::TargetView& view, const ReplayMemory& memory, const ReplayRequest& request) {
    memory.at(view.address_of(view.width - 1, view.height - 1, 0), view.sample_bytes);
    hw::Picture picture(view.width, view.height);
    for (uint32_t y = 0; y < view.height; ++y) {
        for (uint32_t x = 0; x < view.width; ++x) {
            picture.at(x, y) = read_pixel(view, memory, x, y);
            if (!request.alpha) picture.at(x, y)[3] = 255;
        }
    }
    if (!request.top_first) picture.flip();
    return picture;
}

// Of each target. One that cannot be read is empty.
std::vector<hw::Picture> read_targets(Targets& targets, const ReplayMemory& memory, const ReplayRequest& request) {
    std::vector<hw::Picture> pictures(targets.views.size());
    uint64_t samples = 0;
    for (size_t i = 0; i < pictures.size(); ++i) {
        const sim::TargetView& view = targets.views[i];
        try {
            if ((samples += uint64_t{view.width} * view.height * view.samples) > max_samples)
                sim::fault("the targets have over {} samples", max_samples);
            pictures[i] = read_target(view, memory, request);
        } catch (const sim::Fault& fault) {
            targets.left_out.insert(fault.message);
        }
    }
    return pictures;
}

void write_targets(const Targets& targets, const std::vector<hw::Picture>& before,
                   const std::vector<hw::Picture>& after, size_t submission, const std::filesystem::path& folder) {
    for (size_t i = 0; i < after.size(); ++i) {
        const hw::Picture& picture = after[i];
        if (picture.pixels.empty()) continue;
        const std::string path = folder / fmt::format("{:04}-{}.png", submission, i);
        const Result<void> written = write_file(path, or_throw(encode_png(picture)));
        if (!written) throw std::runtime_error(fmt::format("cannot write {}: {}", path, written.error().message));
        size_t changed = 0;
        for (size_t at = 0; at < picture.pixels.size(); ++at) changed += picture.pixels[at] != before[i].pixels.at(at);
        fmt::print("{}: {} by {} at {:#x}, {} pixels changed\n", path, picture.width, picture.height,
                   targets.views[i].address_of(0, 0, 0), changed);
    }
    for (const std::string& why : targets.left_out) log("submission {}: a target is left out: {}", submission, why);
}

// Does not return before the simulator is in place.
void choose_gpu(const ReplayRequest& request, const Capture& capture) {
    const std::string& own_chip = capture.reader->chip;
    if (!capture.family->bring_up)
        throw std::runtime_error(fmt::format("this build lacks the driver {}", capture.family->driver));
    if (!capture.reader->has_kinds && capture.family->driver == "nouveau")
        throw std::runtime_error(
            "a capture of version 1 lacks the kinds of pages, which this GPU needs: record it again");
    if (request.on_device) return;
    const Simulator* const simulator = find_simulator(request.target.chip.empty() ? own_chip : request.target.chip);
    if (!simulator)
        throw std::runtime_error(
            fmt::format("{:?} has no simulator: use --device, or --sim with a similar chip", own_chip));
    if (simulator->driver != capture.family->driver)
        throw std::runtime_error(fmt::format("a capture of {:?} cannot run on {}", own_chip, simulator->chip));
    simulate(*simulator, request.target.arguments);
}

}  // namespace

int replay(const ReplayRequest& request) {
    if (std::filesystem::is_fifo(request.file) && !request.on_device)
        return report(request.file, {"a simulator's replay opens the file twice, so it cannot be a pipe"});
    set_option(Option::capture, "");  // which may still name the file
    Capture capture(request.file);
    choose_gpu(request, capture);
    const std::unique_ptr<drm::Player> player = or_throw(capture.family->bring_up->open_player());
    ReplayMemory memory(*player);
    std::filesystem::create_directories(request.output);

    size_t number = 0;
    for (; const std::optional<hw::Submission> submission = capture.next(); ++number) {
        Targets targets(*capture.family, player->chip());
        if (const Result<void> decoded = capture.decoder->decode(*submission, targets); !decoded)
            capture.refuse(decoded.error());
        if (request.submission.value_or(number) != number) targets.forget();
        const auto fail = [&](const Failure& why) {
            return report(request.file, {fmt::format("submission {}: {}", number, why.message)});
        };
        const Result<ReplayMemory::Work> work = memory.load(*submission);
        if (!work) return fail(work.error());
        const std::vector<hw::Picture> before = read_targets(targets, memory, request);
        const Result<void> ran =
            work->commands.empty() ? Result<void>() : player->run(submission->engine, work->commands, work->bos);
        write_targets(targets, before, read_targets(targets, memory, request), number, request.output);
        if (!ran) return fail(ran.error());
        if (request.submission == number) return 0;
    }
    return request.submission ? report(request.file, {fmt::format("it has {} submissions, numbered from 0", number)})
                              : 0;
}

}  // namespace tepui::tools
