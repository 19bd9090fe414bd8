#include "gallium/drm/recorder.h"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>

#include "hw/capture/writer.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::drm {
namespace {

// It outlasts devices, as a program may initialise EGL more than once.
class Recording {
public:
    explicit Recording(const Kernel::Identity& gpu) : chip_(gpu.chip) {
        const std::string path(option_text(Option::capture));
        Result<std::optional<hw::CaptureWriter>> created = hw::CaptureWriter::create(path, gpu.kernel_driver, gpu.chip);
        if (created) writer_ = created.take();
        if (!created) log("there is no capture: {}", created.error().message);
        if (created && !writer_) log("another process writes {}: put %p in TEPUI_CAPTURE to record each", path);
    }

    void append(const Kernel::Identity& gpu, const hw::Submission& submission) {
        if (!writer_ || gpu.chip != chip_ || getpid() != process_) return;
        if (const Result<void> written = writer_->append(submission); !written) {
            log("the capture stops: {}", written.error().message);
            return writer_.reset();
        }
        writer_->synchronize();
    }

private:
    std::string chip_;
    pid_t process_ = getpid();  // a forked child leaves the file to its parent
    std::optional<hw::CaptureWriter> writer_;
};

using Buffer = hw::Submission::Buffer;

// The driver has no mapping of a shared one. Its contents stay unknown if its exporter allows none.
Buffer describe(const Bo& bo) {
    Buffer buffer = Buffer::live(captured_address(bo.address), bo.size, bo.data, bo.kind);
    void* const start = bo.data ? MAP_FAILED : mmap(nullptr, bo.size, PROT_READ, MAP_SHARED, bo.dma_buf, 0);
    if (start == MAP_FAILED) return buffer;
    const std::shared_ptr<std::byte> mapping(static_cast<std::byte*>(start),
                                             [size = bo.size](void* data) { munmap(data, size); });
    buffer.bytes_at = [mapping, size = bo.size](uint64_t offset) {
        return std::span(mapping.get(), size).subspan(offset);
    };
    return buffer;
}

}  // namespace

hw::Submission describe_submission(uint32_t engine, std::span<const Commands> commands, std::span<const BoUse> bos) {
    hw::Submission submission{engine};
    for (const Commands& run : commands) submission.commands.push_back({captured_address(run.address), run.dwords});
    for (const BoUse& use : bos) submission.buffers.push_back(describe(*use.bo));
    std::ranges::sort(submission.buffers, {}, &Buffer::address);
    return submission;
}

void record(const Kernel::Identity& gpu, const hw::Submission& submission) {
    static constinit std::mutex mutex;
    static Recording* recording = nullptr;
    const std::lock_guard lock(mutex);
    if (!recording) recording = new Recording(gpu);
    recording->append(gpu, submission);
}

}  // namespace tepui::drm
