// What the driver says after a fault or a time-out: one line in the log, and a file that explains it.
#include <fcntl.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdlib>

#include "gallium/drm/node.h"
#include "gallium/drm/recorder.h"
#include "gallium/drm/trail.h"
#include "hw/capture/decoder.h"
#include "util/enum_array.h"
#include "util/log.h"
#include "util/options.h"
#include "util/write.h"

namespace tepui::drm {
namespace {

constexpr size_t max_listing_bytes = 4 << 20;
constexpr unsigned max_files = 16;  // of one process

constexpr EnumArray<ir::Primitive, std::string_view> primitive_names{
    {"points", "lines", "a line loop", "a line strip", "triangles", "a triangle strip", "a triangle fan",
     "lines with adjacency", "a line strip with adjacency", "triangles with adjacency",
     "a triangle strip with adjacency"}};

std::string arguments_of(const Step& step) {
    if (step.dispatch)
        return step.dispatch->indirect
                   ? " (an indirect dispatch)"
                   : fmt::format(" (a dispatch of {} workgroups)", fmt::join(step.dispatch->groups, " by "));
    if (!step.draw) return {};
    const pipe::Draw& draw = *step.draw;
    if (draw.indirect) return fmt::format(" (indirect, as {})", primitive_names[draw.primitive]);
    return fmt::format(" ({} {} as {}{})", draw.count, draw.index_size ? "indices" : "vertices",
                       primitive_names[draw.primitive],
                       draw.instances > 1 ? fmt::format(", {} instances", draw.instances) : "");
}

std::string place_of(const Group* group) {
    std::string path;
    for (; group; group = group->parent.get())
        path.insert(0, fmt::format("{:?}{}", group->name, path.empty() ? "" : " > "));
    return path.empty() ? path : " in debug group " + path;
}

std::string name_of(const Step& step) {
    if (step.first == step.end)
        return fmt::format("a clear or a copy before draw {}{}", step.first, place_of(step.group.get()));
    if (step.end - step.first > 1)
        return fmt::format("one of draws {} to {}{} (TEPUI_DEBUG=sync tells which)", step.first, step.end - 1,
                           place_of(step.group.get()));
    return fmt::format("draw {}{}{}", step.first, arguments_of(step), place_of(step.group.get()));
}

std::string last_to_finish(std::span<const Step> finished, const Step& stopped) {
    for (size_t i = finished.size(); i-- > 0;) {
        const Step& step = finished[i];
        if (step.first != step.end)
            return fmt::format("draw {}{}{}", step.end - 1, arguments_of(step), place_of(step.group.get()));
    }
    return stopped.first == 0 ? "none" : fmt::format("draw {}, in an earlier submission", stopped.first - 1);
}

// The last step that ended and the one that did not. Bins repeat them, of which the binning pass and one bin are
// enough.
class Excerpt final : public hw::Listing {
public:
    Excerpt(const hw::Table& table, uint64_t address, uint32_t progress)
        : table_(table), address_(address), progress_(progress) {}

    void start() {
        started_ = true;
        released(address_, 0);
    }

    std::string packets, state;

private:
    bool wanted() const override {
        return started_ && mark_ + 1 >= progress_ && mark_ <= progress_ && passes_ < 2 &&
               packets.size() < max_listing_bytes;
    }
    void print(unsigned depth, std::string_view text) override {
        if (wanted()) packets += hw::indented(depth, text);
    }
    void end_draw(std::string_view /*summary*/, const hw::RegisterState& registers) override {
        if (wanted() && mark_ == progress_) state = describe_state(table_, registers);
    }
    void released(uint64_t address, uint32_t value) override {
        if (address != address_ || !started_) return;
        if (wanted() && value == progress_ + 1) {
            packets += "<<< The GPU did not get here.\n";
            ++passes_;
        }
        mark_ = value;
        if (wanted() && value == progress_) packets += ">>> All work before this line has finished.\n";
    }

    const hw::Table& table_;
    uint64_t address_;
    uint32_t progress_, mark_ = 0, passes_ = 0;
    bool started_ = false;
};

// Returns its path.
Result<std::string> write_file(std::string_view folder, std::string_view text) {
    const char* const temporary = secure_getenv("TMPDIR");
    if (folder.empty()) folder = temporary && *temporary ? temporary : "/tmp";
    std::string path = fmt::format("{}/tepui-hang-{}-XXXXXX.txt", folder, getpid());
    const Descriptor file(mkostemps(path.data(), std::size(".txt") - 1, O_CLOEXEC));
    if (const int error = file ? write_all(file.get(), std::as_bytes(std::span(text))) : errno)
        return failure(fmt::format("cannot write a report in {}", folder), error);
    fdatasync(file.get());
    return path;
}

}  // namespace

void report_hang(const Kernel::Identity& gpu, const Trail& trail, std::span<const hw::Submission> submissions) {
    const uint32_t progress = std::min<size_t>(uint32_t{*trail.progress}, trail.steps.size() - 1);
    const Step& stopped = trail.steps[progress];
    log("the GPU stopped at {}", name_of(stopped));
    static constinit std::atomic<unsigned> files = 0;
    const std::string_view folder = option_text(Option::hang_dir);
    if (folder == "off" || files++ >= max_files) return;

    const std::unique_ptr<hw::CaptureDecoder> decoder = gpu.make_decoder();
    Excerpt excerpt(decoder->registers(), captured_address(trail.address), progress);
    for (const hw::Submission& submission : submissions) {
        if (&submission == &submissions.back()) excerpt.start();
        if (const Result<void> decoded = decoder->decode(submission, excerpt); !decoded)
            excerpt.packets += fmt::format("The listing ends: {}.\n", decoded.error().message);
    }
    const std::string text = fmt::format(
        "tepui hang report 1\nprogram: {:?}\nGPU: {} on {}\nstopped at: {}\nlast to finish: {}\n\n"
        "packets, with the shaders that each draw binds:\n{}\nregisters at the last draw between those two lines:\n{}",
        std::string_view(program_invocation_name), gpu.chip, gpu.kernel_driver, name_of(stopped),
        last_to_finish(std::span(trail.steps).first(progress), stopped), excerpt.packets, excerpt.state);
    const Result<std::string> path = write_file(folder, text);
    log("{}", path ? "the report is in " + *path : path.error().message);
}

}  // namespace tepui::drm
