// From the render node to the first word that the GPU writes, with no more of the driver than its ioctls.
#include <drm.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "../families.h"
#include "gallium/drm/node.h"
#include "gallium/drm/timeline.h"
#include "rung.h"

namespace tepui::tools::selftest {
namespace {

constexpr uint64_t buffer_size = 64 << 10;

template <class T>
T expect(Result<T> result, Cause cause, std::string_view expected) {
    if (!result) throw Miss{cause, std::string(expected), result.error().message};
    return result.take();
}

// Closing anything would wait for a GPU that may never finish.
template <class T>
T& for_good(std::unique_ptr<T> object) {
    return *object.release();
}

Descriptor open_node(const Subject& subject) {
    Result<Descriptor> node = drm::open_render_node(subject.family->kernel_driver);
    const Cause cause = !node && drm::has_forbidden_node() ? Cause::permissions : Cause::no_device;
    return expect(std::move(node), cause, fmt::format("a render node of {}", subject.family->kernel_driver));
}

drm::Kernel& open_kernel(const Subject& subject) {
    Result<std::unique_ptr<drm::Kernel>> kernel = subject.family->bring_up->open_kernel();
    const std::string why = kernel ? "" : kernel.error().message;
    const Cause cause = why.starts_with(drm::unknown_chip)      ? Cause::unknown_chip
                        : why.starts_with(drm::missing_library) ? Cause::installation
                                                                : Cause::firmware;
    return for_good(expect(std::move(kernel), cause, fmt::format("a chip that {} drives", subject.driver)));
}

drm::Bo& allocate(drm::Kernel& kernel, drm::Heap heap) {
    return for_good(expect(kernel.create_bo(buffer_size, heap), Cause::memory, "a mapped buffer of 64 KiB"));
}

std::span<uint32_t> words_of(const drm::Bo& bo) { return {reinterpret_cast<uint32_t*>(bo.data), bo.size / 4}; }

// `if_lost` is the cause if the kernel takes the packets, and gives them up.
void run(const Subject& subject, drm::Kernel& kernel, std::span<const uint32_t> packets, const drm::Bo* written,
         Cause if_lost) {
    const drm::Bo& bo = allocate(kernel, drm::Heap::commands);
    std::ranges::copy(packets, words_of(bo).begin());
    std::vector<drm::BoUse> bos{{&bo, false}};
    if (written) bos.push_back({written, true});
    const drm::Commands commands{&bo, bo.address, static_cast<uint32_t>(packets.size())};

    drm::Timeline& timeline = for_good(std::make_unique<drm::Timeline>(kernel));
    expect(timeline.open(), Cause::firmware, "a channel to the GPU");
    const uint64_t point = timeline.submit({&commands, 1}, bos);
    if (point == 0) throw Miss{Cause::refused, "that the kernel takes a submission", "it refuses"};
    const auto patience = subject.time_limit / 4;
    if (!timeline.wait(point, std::chrono::nanoseconds(patience).count()))
        throw Miss{Cause::no_fence, "that the fence signals", fmt::format("it has not, after {} ms", patience.count())};
    if (timeline.losses() > 0) throw Miss{if_lost, "that the packets run", "the kernel has reset the GPU"};
}

std::string open(const Subject& subject) {
    drm_version version{};
    drm::call(open_node(subject), DRM_IOCTL_VERSION, &version);
    const std::string_view name = subject.family->kernel_driver;
    const std::string found = fmt::format("{} {}.{}", name, version.version_major, version.version_minor);
    const auto [major, minor] = subject.family->bring_up->least_version;
    if (version.version_major != major || version.version_minor < minor)
        throw Miss{Cause::kernel_version, fmt::format("{} {}.{} or later", name, major, minor), found};
    return found;
}

std::string identify(const Subject& subject) { return std::string(open_kernel(subject).identity().chip); }

std::string allocate_and_map(const Subject& subject) {
    drm::Kernel& kernel = open_kernel(subject);
    for (const drm::Heap heap : {drm::Heap::host, drm::Heap::device, drm::Heap::commands}) {
        const std::span<uint32_t> words = words_of(allocate(kernel, heap));
        if (std::ranges::any_of(words, std::identity()))
            throw Miss{Cause::memory, "a new buffer of zeros", "other data"};
        std::iota(words.begin(), words.end(), 1);
        for (size_t i = 0; i < words.size(); ++i)
            if (const uint32_t word = static_cast<volatile uint32_t&>(words[i]); word != i + 1)
                throw Miss{Cause::memory, fmt::format("{:#x}, which the CPU wrote", i + 1), fmt::format("{:#x}", word)};
    }
    return {};
}

std::string see_fence(const Subject& subject) {
    run(subject, open_kernel(subject), subject.family->bring_up->nothing(), nullptr, Cause::no_fence);
    return {};
}

std::string write_memory(const Subject& subject) {
    constexpr uint32_t value = 0x7e901c0d, index = 100;
    drm::Kernel& kernel = open_kernel(subject);
    const drm::Bo& bo = allocate(kernel, drm::Heap::host);
    const uint64_t address = bo.address + sizeof value * index;
    run(subject, kernel, subject.family->bring_up->store(address, value), &bo, Cause::page_fault);
    if (const uint32_t word = words_of(bo)[index]; word != value)
        throw Miss{Cause::lost_write, fmt::format("{:#x} at {:#x}", value, address), fmt::format("{:#x}", word)};
    return {};
}

constexpr Rung rungs[] = {
    {"open", "open the render node", open, true},
    {"identify", "identify the chip", identify, true},
    {"allocate", "allocate and map memory", allocate_and_map, true},
    {"fence", "submit nothing, and see the fence", see_fence, true},
    {"write", "write memory from the command processor", write_memory, true},
};

}  // namespace

std::span<const Rung> kernel_rungs() { return rungs; }

}  // namespace tepui::tools::selftest
