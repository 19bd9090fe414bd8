#include <drm.h>
#include <gtest/gtest.h>

#include <utility>

#include "hw/adreno/packet.h"
#include "hw/adreno/registers.h"
#include "sim/node/gpu.h"
#include "uapi/msm.h"

namespace tepui::sim {
namespace {

// One buffer, with a packet that does nothing, and a submission of it.
class Msm : public testing::Test {
protected:
    Msm() {
        msm::GemNew created{.size = 4096, .flags = msm::GemNew::write_combined};
        call(msm::gem_new, created);
        entry = {msm::SubmitBuffer::read, created.handle};
        first_word() = hw::adreno::type7_header(hw::adreno::CpNop::packet_opcode, 0);
    }

    template <class T>
    int call(uint32_t request, T& argument) {
        try {
            return file_->driver_ioctl(_IOC_NR(request) - DRM_COMMAND_BASE,
                                       {std::as_writable_bytes(std::span(&argument, 1))});
        } catch (const Refusal& refusal) {
            return -refusal.error;
        }
    }

    int submit_and_wait() {
        msm::Submit submission{.flags = msm::pipe_3d,
                               .buffer_count = 1,
                               .command_count = 1,
                               .buffers = reinterpret_cast<uintptr_t>(&entry),
                               .commands = reinterpret_cast<uintptr_t>(&command)};
        if (const int error = call(msm::submit, submission)) return error;
        msm::WaitFence wait{.fence = submission.fence, .deadline = {INT64_MAX}};
        return call(msm::wait_fence, wait);
    }

    uint32_t faults() {
        uint32_t count = ~0U;
        msm::QueueQuery query{.data = reinterpret_cast<uintptr_t>(&count), .length = sizeof count};
        call(msm::queue_query, query);
        return count;
    }

    uint32_t& first_word() { return *reinterpret_cast<uint32_t*>(file_->buffer(entry.handle)->data()); }

    msm::SubmitBuffer entry{};
    msm::SubmitCommand command{.type = msm::CommandType::run, .size = 4};

private:
    // The queue's thread never ends.
    static inline std::mutex& kernel_lock_ = *new std::mutex;
    static inline Queue& queue_ = *new Queue(kernel_lock_, "msm", "a630");

    std::lock_guard<std::mutex> held_{kernel_lock_};
    std::unique_ptr<Gpu> gpu_ = create_gpu("a630");
    std::unique_ptr<File> file_ = gpu_->open(queue_);
};

TEST_F(Msm, CountsAFaultAgainstItsQueueAndGoesOn) {
    EXPECT_EQ(submit_and_wait(), 0);
    EXPECT_EQ(faults(), 0U);
    const uint32_t good = std::exchange(first_word(), 0);
    EXPECT_EQ(submit_and_wait(), 0);
    first_word() = good;
    EXPECT_EQ(submit_and_wait(), 0);
    EXPECT_EQ(faults(), 1U);
}

TEST_F(Msm, RefusesABufferThatIsNeitherReadNorWritten) {
    entry.flags = msm::SubmitBuffer::dump;
    EXPECT_EQ(submit_and_wait(), -EINVAL);
}

TEST_F(Msm, RefusesCommandsThatAreNotWholeDwordsOfTheirBuffer) {
    for (const auto& [offset, size] : {std::pair(0U, 6U), {0, 0}, {4092, 8}}) {
        command.offset = offset;
        command.size = size;
        EXPECT_EQ(submit_and_wait(), -EINVAL);
    }
}

TEST_F(Msm, RefusesRelocations) {
    command.relocation_count = 1;
    EXPECT_EQ(submit_and_wait(), -EINVAL);
}

TEST_F(Msm, RefusesAWaitForWhatWasNotSubmitted) {
    msm::WaitFence wait{.fence = 1};
    EXPECT_EQ(call(msm::wait_fence, wait), -EINVAL);
}

}  // namespace
}  // namespace tepui::sim
