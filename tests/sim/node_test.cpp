// The render node, as libdrm meets it, with a GPU whose one command stores a word.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <xf86drm.h>

#include <filesystem>
#include <fstream>

#include "hw/capture/reader.h"
#include "sim/node/coherence.h"
#include "sim/node/gpu.h"

namespace tepui::sim {
namespace {

constexpr uint64_t base = 0x10000;

struct Request {
    uint32_t handle, listed;
    uint64_t address;
    uint32_t sync_object, unused;
};
enum Command : unsigned { create, store };

class ToyFile : public File {
public:
    using File::File;

    int driver_ioctl(unsigned number, const Argument& argument) override {
        auto& request = argument.as<Request>();
        if (number == create) {
            request.handle = add_buffer(Buffer::create(page_size));
            request.address = *addresses_.place(buffer(request.handle), base, 2 * base);
            return 0;
        }
        const BufferUse use{buffer(request.handle).get()};
        sync_object(request.sync_object)
            .signal_after(queue_.submit({
                .memory = addresses_.view({&use, request.listed}),
                .run = [address = request.address](const Memory& memory) { memory.write(address, 42); },
            }));
        return 0;
    }
};

struct ToyGpu : Gpu {
    Identity identity() const override { return {"toy", "A toy", 1, 0, 0x1234, 0x5678}; }
    std::unique_ptr<File> open(Queue& queue) override { return std::make_unique<ToyFile>(queue); }
};

class RenderNode : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(drmCommandWriteRead(node.get(), create, &request, sizeof request), 0);
        ASSERT_EQ(drmSyncobjCreate(node.get(), 0, &request.sync_object), 0);
        void* mapped = mmap(nullptr, page_size, PROT_READ, MAP_SHARED, node.get(), File::mmap_offset(request.handle));
        ASSERT_NE(mapped, MAP_FAILED);
        word = static_cast<const volatile int*>(mapped);
    }

    int submit() { return drmCommandWriteRead(node.get(), store, &request, sizeof request); }

    // What the simulator says.
    std::string run() {
        testing::internal::CaptureStderr();
        if (submit() == 0) drmSyncobjWait(node.get(), &request.sync_object, 1, INT64_MAX, 0, nullptr);
        return testing::internal::GetCapturedStderr();
    }

    Descriptor node{open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC)};
    Request request{.listed = 1};
    const volatile int* word = nullptr;
};

TEST_F(RenderNode, IsFoundByLibdrm) {
    drmDevice* device = nullptr;
    ASSERT_EQ(drmGetDevices2(0, nullptr, 0), 1);
    ASSERT_EQ(drmGetDevice2(node.get(), 0, &device), 0);
    EXPECT_STREQ(device->nodes[DRM_NODE_RENDER], "/dev/dri/renderD128");
    EXPECT_EQ(device->deviceinfo.pci->device_id, 0x5678);
    drmFreeDevice(&device);
    drmVersion* version = drmGetVersion(Descriptor(dup(node.get())).get());
    EXPECT_STREQ(version->name, "toy");
    drmFreeVersion(version);
}

TEST_F(RenderNode, CompletesWorkWithoutAWait) {
    ASSERT_EQ(submit(), 0);
    while (*word == 0) usleep(100);
    EXPECT_EQ(*word, 42);
}

TEST_F(RenderNode, WritesASharedBufferAtOnce) {
    int exported = -1;
    uint32_t imported = 0;
    ASSERT_EQ(drmPrimeHandleToFD(node.get(), request.handle, DRM_CLOEXEC, &exported), 0);
    ASSERT_EQ(drmPrimeFDToHandle(node.get(), Descriptor(exported).get(), &imported), 0);
    EXPECT_EQ(imported, request.handle);
    ASSERT_EQ(submit(), 0);
    EXPECT_EQ(*word, 42);
}

TEST_F(RenderNode, ReportsFaults) {
    EXPECT_EQ(run(), "");
    request.listed = 0;
    EXPECT_EQ(run(), "tepui: simulator fault: write of 0x10000, whose buffer is missing from the submission's list\n");
    request.address += page_size;
    EXPECT_EQ(run(), "tepui: simulator fault: write of unmapped address 0x11000\n");
    request.handle = 9;
    EXPECT_EQ(run(), "tepui: simulator fault: ioctl 0x41 is refused with ENOENT: no buffer has handle 9\n");
}

TEST(Coherence, WantsEveryStepInOrder) {
    static constexpr const char *units[] = {"colour", "texture"}, *steps[] = {"flush", "invalidate"};
    static constexpr Coherence::Rule rules[] = {{0, 1, 0b11}};
    Coherence caches(units, steps, rules);
    caches.write(0, 100, 4);
    caches.write(0, 104, 4);
    caches.end_work();
    caches.read(1, 108, 4);
    caches.read(0, 100, 4);
    caches.pass(0b10, 0b01);
    caches.pass(0b01);
    EXPECT_THROW(caches.read(1, 107, 4), Fault);
    caches.pass(0b10, 0b01);
    caches.read(1, 107, 4);
}

// Of two submissions with the same 256 KiB.
std::string write_capture() {
    const std::string path = testing::TempDir() + "capture" + std::to_string(getpid());
    std::vector<uint32_t> words(1 << 16);
    for (uint32_t i = 0; i < words.size(); ++i) words[i] = i % 20000;
    auto writer = hw::CaptureWriter::create(path, "kernel", "toy");
    const auto buffer = hw::Submission::Buffer::live(base, 4 * words.size(), std::as_bytes(std::span(words)).data(), 7);
    EXPECT_TRUE((*writer)->append({0, {{base, 8}}, {buffer}}));
    const uintmax_t with_one = std::filesystem::file_size(path);
    EXPECT_FALSE(*hw::CaptureWriter::create(path, "kernel", "other")) << "the first writer keeps the file";
    EXPECT_TRUE((*writer)->append({1, {{base, 8}}, {buffer}}));
    EXPECT_LT(std::filesystem::file_size(path), with_one + 100) << "equal chunks are stored once";
    return path;
}

Result<std::vector<hw::Submission>> read_capture(const std::string& path) {
    const std::unique_ptr<hw::CaptureReader> reader = TRY(hw::CaptureReader::open(path));
    std::vector<hw::Submission> all;
    while (auto submission = TRY(reader->next())) all.push_back(*submission);
    return all;
}

TEST(Capture, IsReadBack) {
    const std::string path = write_capture();
    const auto all = read_capture(path);
    ASSERT_TRUE(all && all->size() == 2);
    EXPECT_EQ(all->back().engine, 1);
    EXPECT_EQ(all->back().commands.at(0).dwords, 8);
    EXPECT_EQ(all->back().read(base + 4 * 16383, 2), (std::vector<uint32_t>{16383, 16384}));
    EXPECT_EQ(all->back().read(base + 4 * 65535, 2).size(), 1);
    EXPECT_EQ(all->back().buffers[0].kind, 7);
    std::filesystem::remove(path);
}

TEST(Capture, NamesWhatIsWrongWithAFile) {
    const auto error_after = [](std::streamoff offset) {
        const std::string path = write_capture();
        if (offset >= 0) std::fstream(path).seekp(offset).put(7);
        if (offset < 0) std::filesystem::resize_file(path, std::filesystem::file_size(path) + offset);
        const auto all = read_capture(path);
        std::filesystem::remove(path);
        return all ? "" : all.error().message.substr(path.size());
    };
    EXPECT_EQ(error_after(0), " is a capture of version 7, and this tepui reads up to version 2");
    EXPECT_TRUE(error_after(9).starts_with(" is not a capture"));
    EXPECT_TRUE(error_after(1000).starts_with(": at byte 47: "));
    EXPECT_TRUE(error_after(-1).ends_with("the file is cut short"));
}

}  // namespace

std::unique_ptr<Gpu> create_gpu(std::string_view) { return std::make_unique<ToyGpu>(); }

}  // namespace tepui::sim
