// The functions that libgbm calls.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <cstring>

#include "gallium/drm/node.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "wsi/fourcc.h"
#include "wsi/gbm/gbm.h"
#include "wsi/gbm/surface.h"

namespace tepui::wsi {
namespace gbm {
namespace {

using pipe::Modifier;

constexpr std::errc invalid = std::errc::invalid_argument;

constinit std::atomic<Result<std::shared_ptr<pipe::Device>> (*)()> open_device = nullptr;

// Turns a function that returns an Attempt into one that returns `failed` and sets errno.
template <auto function, auto failed = nullptr, class... Arguments>
auto entry(Arguments... arguments) noexcept -> decltype(function(arguments...).take()) {
    try {
        auto result = function(arguments...);
        if (result) return result.take();
        errno = static_cast<int>(result.error());
    } catch (const std::bad_alloc&) {
        errno = ENOMEM;
    }
    return failed;
}

Buffer& own(gbm_bo* buffer) { return *static_cast<Buffer*>(buffer); }
Chain& chain_of(gbm_surface* surface) { return *static_cast<Surface*>(surface)->chain; }
const std::shared_ptr<Node>& node_of(gbm_device* device) { return static_cast<Device*>(device)->node; }

// The two formats that GBM began with have a second name.
uint32_t canonical(uint32_t format) {
    return format == GBM_BO_FORMAT_XRGB8888   ? GBM_FORMAT_XRGB8888
           : format == GBM_BO_FORMAT_ARGB8888 ? GBM_FORMAT_ARGB8888
                                              : format;
}

std::vector<Modifier> modifiers_of(gbm_device* device, uint32_t fourcc) {
    const Format format = format_of(canonical(fourcc));
    if (format == Format::none) return {};
    const pipe::Sharing* sharing = node_of(device)->device->sharing();
    return sharing ? sharing->modifiers(format) : std::vector{Modifier::linear};
}

Attempt<int> is_format_supported(gbm_device* device, uint32_t fourcc, uint32_t usage) {
    if (usage & GBM_BO_USE_PROTECTED || (usage & GBM_BO_USE_CURSOR && usage & GBM_BO_USE_RENDERING)) return 0;
    return !modifiers_of(device, fourcc).empty();
}

Attempt<int> count_planes(gbm_device* device, uint32_t fourcc, uint64_t modifier) {
    if (!std::ranges::count(modifiers_of(device, fourcc), Modifier{modifier})) return invalid;
    return 1;
}

// A program that names no modifier may tell none to its display or its peer, and linear is what all of those assume.
Attempt<std::unique_ptr<Buffer>> allocate(gbm_device* device, uint32_t width, uint32_t height, uint32_t fourcc,
                                          uint32_t usage, const uint64_t* modifiers, unsigned count) {
    BufferDesc desc{{width, height}, canonical(fourcc), usage};
    for (const uint64_t modifier : std::span(modifiers, count)) desc.modifiers.push_back(Modifier{modifier});
    if (count == 0) desc.modifiers = {Modifier::implicit};
    std::ranges::replace(desc.modifiers, Modifier::implicit, Modifier::linear);
    return Buffer::create(device, node_of(device), desc);
}

Attempt<gbm_bo*> create_buffer(gbm_device* device, uint32_t width, uint32_t height, uint32_t fourcc, uint32_t usage,
                               const uint64_t* modifiers, unsigned count) {
    return TRY(allocate(device, width, height, fourcc, usage, modifiers, count)).release();
}

Attempt<gbm_bo*> import_buffer(gbm_device* device, uint32_t type, void* source, uint32_t /*usage*/) {
    const auto import = [&](const auto& data, int dma_buf, const pipe::BufferLayout& layout) -> Attempt<gbm_bo*> {
        const BufferDesc desc{{data.width, data.height}, canonical(data.format)};
        return TRY(Buffer::import(*static_cast<Device*>(device), desc, dma_buf, layout)).release();
    };
    if (!source) return invalid;
    if (type == GBM_BO_IMPORT_FD) {
        const auto& data = *static_cast<const gbm_import_fd_data*>(source);
        return import(data, data.fd, {.stride = data.stride});
    }
    if (type != GBM_BO_IMPORT_FD_MODIFIER) return std::errc::function_not_supported;
    const auto& data = *static_cast<const gbm_import_fd_modifier_data*>(source);
    if (data.num_fds != 1) return invalid;
    return import(
        data, data.fds[0],
        {Modifier{data.modifier}, static_cast<uint32_t>(data.offsets[0]), static_cast<uint32_t>(data.strides[0])});
}

// Each mapping of a texture has a context of its own, which is its token.
Attempt<void*> map(gbm_bo* bo, uint32_t x, uint32_t y, uint32_t width, uint32_t height, uint32_t flags,
                   uint32_t* stride, void** token) {
    Buffer& buffer = own(bo);
    if (!range_fits(x, width, buffer.width) || !range_fits(y, height, buffer.height)) return invalid;
    if (!buffer.texture) {
        *stride = buffer.stride;
        return *token = &buffer.dumb_memory[size_t{y} * buffer.stride + size_t{x} * format_info(buffer.format()).bytes];
    }
    std::unique_ptr<pipe::Context> context = buffer.node().device->create_context();
    const uint8_t access = pipe::Access::read | (flags & GBM_BO_TRANSFER_WRITE ? pipe::Access::write : 0);
    const pipe::Pixels pixels = context->map(*buffer.texture, 0, {x, y, 0, width, height}, {access});
    *stride = pixels.row_stride;
    *token = context.release();
    return pixels.data;
}

// A context flushes when it goes.
void unmap(gbm_bo* bo, void* token) {
    if (!own(bo).texture || !token) return;
    const std::unique_ptr<pipe::Context> context(static_cast<pipe::Context*>(token));
    context->unmap(*own(bo).texture);
}

Attempt<int> write(gbm_bo* bo, const void* bytes, size_t size) {
    const std::span<std::byte> memory = own(bo).dumb_memory;
    if (memory.empty() || size > memory.size()) return invalid;
    std::memcpy(memory.data(), bytes, size);
    return 0;
}

Attempt<int> export_plane(gbm_bo* bo, int plane) {
    if (plane != 0) return invalid;
    Result<Descriptor> dma_buf = drm::export_handle(own(bo).node().descriptor, bo->handle.u32);
    if (!dma_buf) return std::errc{errno};
    return fcntl(dma_buf->get(), F_DUPFD_CLOEXEC, 0);
}

Attempt<gbm_surface*> create_surface(gbm_device* device, uint32_t width, uint32_t height, uint32_t fourcc,
                                     uint32_t usage, const uint64_t* modifiers, unsigned count) {
    std::unique_ptr<Buffer> first = TRY(allocate(device, width, height, fourcc, usage, modifiers, count));
    const auto chain = std::make_shared<Chain>(node_of(device), std::move(first));
    return new Surface{{device, width, height, chain->desc.fourcc, usage}, chain};
}

void destroy_surface(gbm_surface* surface) {
    chain_of(surface).close();
    delete static_cast<Surface*>(surface);
}

void destroy_device(gbm_device* device) { delete static_cast<Device*>(device); }

constexpr gbm_device functions{
    .name = "tepui",
    .destroy = destroy_device,
    .is_format_supported = entry<is_format_supported, 0>,
    .count_planes = entry<count_planes, -1>,
    .bo_create = entry<create_buffer>,
    .bo_import = entry<import_buffer>,
    .bo_map = entry<map>,
    .bo_unmap = unmap,
    .bo_write = entry<write, -1>,
    .bo_fd = [](gbm_bo* bo) { return entry<export_plane, -1>(bo, 0); },
    .bo_planes = [](gbm_bo*) { return 1; },
    .bo_handle = [](gbm_bo* bo, int plane) { return plane == 0 ? bo->handle : gbm_bo_handle{.s64 = -1}; },
    .bo_plane_fd = entry<export_plane, -1>,
    .bo_stride = [](gbm_bo* bo, int plane) { return plane == 0 ? bo->stride : 0; },
    .bo_offset = [](gbm_bo* bo, int plane) { return plane == 0 ? own(bo).layout.offset : 0; },
    .bo_modifier = [](gbm_bo* bo) { return static_cast<uint64_t>(own(bo).layout.modifier); },
    .bo_destroy = [](gbm_bo* bo) { delete &own(bo); },
    .surface_create = entry<create_surface>,
    .surface_lock_front = [](gbm_surface* surface) -> gbm_bo* { return chain_of(surface).lock_front(); },
    .surface_release = [](gbm_surface* surface, gbm_bo* bo) { chain_of(surface).release(bo); },
    .surface_has_free = [](gbm_surface* surface) -> int { return chain_of(surface).has_free(); },
    .surface_destroy = destroy_surface,
};

// After a failure libgbm goes on to its other back ends, and EGL then refuses their device.
Attempt<gbm_device*> create_device(int fd, uint32_t abi_version) {
    constexpr unsigned first_render_minor = 128;
    Result<std::shared_ptr<pipe::Device>> device = open_device.load()();
    if (!device) {
        log("{}", device.error().message);
        return std::errc::no_such_device;
    }
    struct stat status{};
    if (!(*device)->sharing() && (fstat(fd, &status) != 0 || minor(status.st_rdev) >= first_render_minor)) {
        log("a driver without a GPU needs the dumb buffers of a primary node for GBM, and this is a render node");
        return std::errc::no_such_device;
    }
    Descriptor copy(fcntl(fd, F_DUPFD_CLOEXEC, 0));
    if (!copy) return std::errc{errno};

    auto* const created = new Device{functions, std::make_shared<Node>(std::move(copy), device.take())};
    created->abi_version = abi_version;
    created->fd = fd;
    return created;
}

}  // namespace

Device* own(gbm_device* device) { return device->destroy == destroy_device ? static_cast<Device*>(device) : nullptr; }

}  // namespace gbm

const gbm_backend* gbm_backend_on(Result<std::shared_ptr<pipe::Device>> (*open)()) {
    static constexpr gbm_backend backend{gbm_abi_version, gbm::functions.name, gbm::entry<gbm::create_device>};
    gbm::open_device = open;
    return &backend;
}

}  // namespace tepui::wsi
