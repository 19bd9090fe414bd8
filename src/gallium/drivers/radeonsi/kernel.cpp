#include "gallium/drivers/radeonsi/kernel.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <vector>

#include "gallium/drivers/radeonsi/modifiers.h"
#include "gallium/drm/node.h"
#include "hw/amd/decoder.h"

namespace tepui::radeonsi {
namespace {

// clang-format off
#define AMDGPU_FUNCTIONS(F) \
    F(device_initialize) F(device_deinitialize) F(query_info) F(query_gpu_info) \
    F(bo_import) F(bo_set_metadata) F(bo_query_info) \
    F(cs_fence_to_handle) F(cs_create_syncobj2) F(cs_syncobj_import_sync_file) F(cs_destroy_syncobj) \
    F(bo_alloc) F(bo_free) F(bo_export) F(bo_cpu_map) F(bo_va_op_raw) F(va_range_alloc) F(va_range_free) \
    F(cs_ctx_create) F(cs_ctx_free) F(cs_submit_raw2) F(cs_query_fence_status) F(cs_query_reset_state2)
// clang-format on

// The library is loaded once a node is found, so that users of the other drivers do not need it. It stays loaded.
struct Library {
#define DECLARE(name) decltype(&amdgpu_##name) name;  // NOLINT(bugprone-macro-parentheses)
    AMDGPU_FUNCTIONS(DECLARE)
#undef DECLARE
};

Result<Library> load_library() {
    const auto missing = [] { return Failure{fmt::format("{}: {}", drm::missing_library, dlerror())}; };
    void* const handle = dlopen("libdrm_amdgpu.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!handle) return missing();
    Library library{};
#define LOAD(name)                                                                           \
    library.name = reinterpret_cast<decltype(library.name)>(dlsym(handle, "amdgpu_" #name)); \
    if (!library.name) return missing();
    AMDGPU_FUNCTIONS(LOAD)
#undef LOAD
    return library;
}

Result<void> check(int result, std::string_view what) {
    if (result != 0) return drm::failure(what, -result);
    return {};
}

struct Connection {
    Library amdgpu;
    amdgpu_device_handle device = nullptr;
};

// The kernel wants the upper bits of an address to repeat bit 47.
uint64_t canonical(uint64_t address) { return static_cast<int64_t>(address << 16) >> 16; }

// Freeing the buffer unmaps it from both address spaces, unless another user of the library in this process, such as a
// video decoder, holds it too.
struct Bo final : drm::Bo {
    explicit Bo(const Connection& connection) : amdgpu(connection.amdgpu), device(connection.device) {}
    ~Bo() override {
        if (dma_buf >= 0) amdgpu.bo_va_op_raw(device, buffer, 0, size, canonical(address), 0, AMDGPU_VA_OP_UNMAP);
        if (buffer) amdgpu.bo_free(buffer);
        if (range) amdgpu.va_range_free(range);
    }

    const Library& amdgpu;
    amdgpu_device_handle device;
    amdgpu_bo_handle buffer = nullptr;
    amdgpu_va_handle range = nullptr;
};

template <class T>
drm_amdgpu_cs_chunk chunk_of(uint32_t id, const T& data) {
    return {id, sizeof data / 4, reinterpret_cast<uintptr_t>(&data)};
}

class Channel final : public drm::Channel {
public:
    Channel(const Connection& connection, uint32_t engine, uint32_t flags)
        : amdgpu_(connection.amdgpu), device_(connection.device), engine_(engine), flags_(flags) {}
    ~Channel() override {
        forget_awaited();
        if (context_) amdgpu_.cs_ctx_free(context_);
    }

    Result<void> open() { return check(amdgpu_.cs_ctx_create(device_, &context_), "cannot create a GPU context"); }

    Result<uint64_t> submit(std::span<const drm::Commands> commands, std::span<const drm::BoUse> bos) override {
        std::vector<drm_amdgpu_bo_list_entry> entries;
        entries.reserve(bos.size());
        for (const drm::BoUse& use : bos) entries.push_back({.bo_handle = use.bo->handle});
        const drm_amdgpu_bo_list_in list{.operation = ~0U,
                                         .list_handle = ~0U,
                                         .bo_number = static_cast<uint32_t>(entries.size()),
                                         .bo_info_size = sizeof entries[0],
                                         .bo_info_ptr = reinterpret_cast<uintptr_t>(entries.data())};
        std::vector<drm_amdgpu_cs_chunk_ib> buffers;
        for (const drm::Commands& run : commands)
            buffers.push_back(
                {.flags = flags_, .va_start = canonical(run.address), .ib_bytes = 4 * run.dwords, .ip_type = engine_});
        std::vector chunks{chunk_of(AMDGPU_CHUNK_ID_BO_HANDLES, list)};
        for (const drm_amdgpu_cs_chunk_ib& buffer : buffers) chunks.push_back(chunk_of(AMDGPU_CHUNK_ID_IB, buffer));
        if (const auto waits = static_cast<uint32_t>(awaited_.size()))
            chunks.push_back({AMDGPU_CHUNK_ID_SYNCOBJ_IN, waits, reinterpret_cast<uintptr_t>(awaited_.data())});
        TRY(check(
            amdgpu_.cs_submit_raw2(device_, context_, 0, static_cast<int>(chunks.size()), chunks.data(), &last_fence_),
            "the kernel refused a submission"));
        forget_awaited();
        return last_fence_;
    }

    Result<bool> wait(uint64_t fence, uint64_t timeout_ns) override {
        amdgpu_cs_fence which{.context = context_, .ip_type = engine_, .fence = fence};
        uint32_t reached = 0;
        TRY(check(amdgpu_.cs_query_fence_status(&which, timeout_ns, 0, &reached), "waiting for the GPU failed"));
        return reached != 0;
    }

    bool was_reset() override {
        uint64_t flags = 0;
        return amdgpu_.cs_query_reset_state2(context_, &flags) != 0 || (flags & AMDGPU_CTX_QUERY2_FLAGS_RESET);
    }

    // Fences count from 1, and 0 has always passed.
    Result<Descriptor> export_fence() override {
        amdgpu_cs_fence last{.context = context_, .ip_type = engine_, .fence = last_fence_};
        uint32_t file = 0;
        TRY(check(amdgpu_.cs_fence_to_handle(device_, &last, AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD, &file),
                  "cannot export a fence"));
        return Descriptor(static_cast<int>(file));
    }

    Result<void> await(int sync_file) override {
        awaited_.reserve(awaited_.size() + 1);
        uint32_t object = 0;
        TRY(check(amdgpu_.cs_create_syncobj2(device_, 0, &object), "cannot create a sync object"));
        const int result = amdgpu_.cs_syncobj_import_sync_file(device_, object, sync_file);
        if (result == 0) {
            awaited_.push_back({object});
        } else {
            amdgpu_.cs_destroy_syncobj(device_, object);
        }
        return check(result, "cannot import a fence");
    }

private:
    void forget_awaited() {
        for (const drm_amdgpu_cs_chunk_sem& each : awaited_) amdgpu_.cs_destroy_syncobj(device_, each.handle);
        awaited_.clear();
    }

    const Library& amdgpu_;
    amdgpu_device_handle device_;
    uint32_t engine_, flags_;  // of its indirect buffers
    amdgpu_context_handle context_ = nullptr;
    uint64_t last_fence_ = 0;
    std::vector<drm_amdgpu_cs_chunk_sem> awaited_;  // by the next submission
};

class Amdgpu final : public Kernel, Connection {
public:
    explicit Amdgpu(const Library& library) : Connection{library} {}
    ~Amdgpu() override {
        if (device) amdgpu.device_deinitialize(device);
    }

    Result<void> open(const Descriptor& node) {
        uint32_t major = 0, minor = 0;
        TRY(check(amdgpu.device_initialize(node.get(), &major, &minor, &device), "libdrm_amdgpu cannot start"));
        if (minor < least_drm_minor)
            return Failure{
                fmt::format("the kernel has amdgpu {}.{}, and radeonsi needs 3.{}", major, minor, least_drm_minor)};
        drm_amdgpu_info_device info{};
        TRY(check(amdgpu.query_info(device, AMDGPU_INFO_DEV_INFO, sizeof info, &info), "cannot identify the GPU"));
        amdgpu_gpu_info registers{};
        TRY(check(amdgpu.query_gpu_info(device, &registers), "cannot read the GPU's configuration"));
        gpu_ = {.chip = TRY(find_chip(info.family, info.external_rev, info.device_id)),
                .shader_engines = info.num_shader_engines,
                .compute_units = info.cu_active_number,
                .render_backends = info.num_rb_pipes,
                .clock_khz = info.gpu_counter_freq,
                .address_config = registers.gb_addr_cfg};
        return {};
    }

    const Gpu& gpu() const override { return gpu_; }
    Identity identity() const override { return {"amdgpu", gpu_.chip.name, hw::amd::make_decoder}; }

    uint64_t ticks() override {
        uint64_t now = 0;
        amdgpu.query_info(device, AMDGPU_INFO_TIMESTAMP, sizeof now, &now);
        return now;
    }

    // An APU's carve-out is small and no faster, so all lives in system memory, which the kernel zeroes.
    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t size, drm::Heap heap) override {
        return create_mapped(size, heap == drm::Heap::host,
                             heap == drm::Heap::commands ? AMDGPU_VM_PAGE_EXECUTABLE : AMDGPU_VM_PAGE_WRITEABLE);
    }

    // At any address, unless one is given.
    Result<std::unique_ptr<drm::Bo>> create_mapped(uint64_t size, bool cached, uint64_t access, uint64_t address = 0) {
        auto bo = std::make_unique<Bo>(connection());
        bo->size = size;
        bo->address = address;
        amdgpu_bo_alloc_request request{.alloc_size = size,
                                        .phys_alignment = Bo::alignment,
                                        .preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
                                        .flags = cached ? 0U : AMDGPU_GEM_CREATE_CPU_GTT_USWC};
        TRY(check(amdgpu.bo_alloc(device, &request, &bo->buffer), "cannot create a buffer"));
        TRY(place(*bo, access));
        void* data = nullptr;
        TRY(check(amdgpu.bo_cpu_map(bo->buffer, &data), "cannot map a buffer for the CPU"));
        bo->data = static_cast<std::byte*>(data);
        return bo;
    }

    Result<std::shared_ptr<drm::Channel>> open_channel() override { return open_channel(AMDGPU_HW_IP_GFX, 0); }

    Result<std::shared_ptr<drm::Channel>> open_channel(uint32_t engine, uint32_t flags) {
        auto channel = std::make_shared<Channel>(connection(), engine, flags);
        TRY(channel->open());
        return channel;
    }

    // Not every APU's display can read system memory, so the kernel may choose.
    Result<std::unique_ptr<drm::Bo>> create_shared_bo(uint64_t size, pipe::Modifier modifier) override {
        auto bo = std::make_unique<Bo>(connection());
        bo->size = size;
        amdgpu_bo_alloc_request request{.alloc_size = size,
                                        .phys_alignment = Bo::alignment,
                                        .preferred_heap = AMDGPU_GEM_DOMAIN_VRAM | AMDGPU_GEM_DOMAIN_GTT,
                                        .flags = AMDGPU_GEM_CREATE_CPU_GTT_USWC | AMDGPU_GEM_CREATE_VRAM_CLEARED};
        TRY(check(amdgpu.bo_alloc(device, &request, &bo->buffer), "cannot create a buffer"));
        amdgpu_bo_metadata metadata{.tiling_info = AMDGPU_TILING_SET(SWIZZLE_MODE, mode_of(modifier))};
        TRY(check(amdgpu.bo_set_metadata(bo->buffer, &metadata), "cannot record a buffer's layout"));
        TRY(place(*bo, AMDGPU_VM_PAGE_WRITEABLE));
        return bo;
    }

    Result<Descriptor> export_bo(const drm::Bo& bo) override {
        uint32_t file = 0;
        TRY(check(amdgpu.bo_export(static_cast<const Bo&>(bo).buffer, amdgpu_bo_handle_type_dma_buf_fd, &file),
                  "cannot export a buffer"));
        return Descriptor(static_cast<int>(file));
    }

    Result<std::unique_ptr<drm::Bo>> import_bo(int dma_buf, uint64_t size) override {
        auto bo = std::make_unique<Bo>(connection());
        amdgpu_bo_import_result imported{};
        // This one leaves its cause in errno.
        if (amdgpu.bo_import(device, amdgpu_bo_handle_type_dma_buf_fd, dma_buf, &imported) != 0)
            return drm::failure("cannot import the dma-buf", errno);
        bo->buffer = imported.buf_handle;
        bo->size = size;
        TRY(place(*bo, AMDGPU_VM_PAGE_WRITEABLE));
        return bo;
    }

    Result<pipe::Modifier> resolve_modifier(const drm::Bo& bo, pipe::Modifier named) override {
        if (named != pipe::Modifier::implicit) return named;
        amdgpu_bo_info info{};
        TRY(check(amdgpu.bo_query_info(static_cast<const Bo&>(bo).buffer, &info), "cannot ask for a buffer's layout"));
        const uint64_t tiling = info.metadata.tiling_info;
        if (AMDGPU_TILING_GET(tiling, DCC_OFFSET_256B)) return Failure{"the buffer is compressed with DCC"};
        return modifier_of(gpu_, static_cast<hw::amd::SwizzleMode>(AMDGPU_TILING_GET(tiling, SWIZZLE_MODE)));
    }

private:
    const Connection& connection() const { return *this; }

    Result<void> place(Bo& bo, uint64_t access) {
        TRY(check(amdgpu.bo_export(bo.buffer, amdgpu_bo_handle_type_kms, &bo.handle), "cannot name a buffer"));
        // In the upper half, a vertex buffer's negative offset cannot wrap around.
        if (bo.address == 0)
            TRY(check(amdgpu.va_range_alloc(device, amdgpu_gpu_va_range_general, bo.size, Bo::alignment, 0, &bo.address,
                                            &bo.range, AMDGPU_VA_RANGE_HIGH),
                      "cannot find addresses for a buffer"));
        return check(amdgpu.bo_va_op_raw(device, bo.buffer, 0, bo.size, canonical(bo.address),
                                         AMDGPU_VM_PAGE_READABLE | access, AMDGPU_VA_OP_MAP),
                     "cannot map a buffer for the GPU");
    }

    Gpu gpu_{};
};

Result<std::unique_ptr<Amdgpu>> open_amdgpu() {
    const Descriptor node = TRY(drm::open_render_node("amdgpu"));  // the library keeps a copy of it
    auto kernel = std::make_unique<Amdgpu>(TRY(load_library()));
    TRY(kernel->open(node));
    return kernel;
}

class Player final : public drm::Player {
public:
    explicit Player(std::unique_ptr<Amdgpu> kernel) : kernel_(std::move(kernel)) {}

    std::string_view chip() const override { return kernel_->gpu().chip.name; }

    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t address, uint64_t size, uint32_t /*kind*/) override {
        if (address == 0) return Failure{"no buffer can be at address 0"};
        return kernel_->create_mapped(size, true, AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_PAGE_WRITEABLE, address);
    }

    // The CPU has written all memory anew, so the kernel is to invalidate the caches.
    Result<void> run(uint32_t engine, std::span<const drm::Commands> commands,
                     std::span<const drm::BoUse> bos) override {
        const std::shared_ptr<drm::Channel> channel = TRY(kernel_->open_channel(engine, AMDGPU_IB_FLAG_EMIT_MEM_SYNC));
        return run_to_end(*channel, commands, bos);
    }

private:
    std::unique_ptr<Amdgpu> kernel_;
};

}  // namespace

Result<std::unique_ptr<Kernel>> open_kernel() { return TRY(open_amdgpu()); }

Result<std::unique_ptr<drm::Player>> open_player() { return std::make_unique<Player>(TRY(open_amdgpu())); }

}  // namespace tepui::radeonsi
