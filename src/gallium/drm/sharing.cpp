// Textures in dma-bufs, and sync files.
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>

#include "gallium/drm/device.h"
#include "util/arithmetic.h"

namespace tepui::drm {
namespace {

using pipe::Modifier;
using pipe::ShareError;
using pipe::ShareFailure;

constexpr uint32_t max_pitch = 1 << 16;  // in texels

template <class T>
pipe::Shared<T> blame(ShareError kind, Result<T> result) {
    if (!result) return ShareFailure{kind, std::move(result.error().message)};
    return result.take();
}

std::shared_ptr<pipe::Texture> settle(std::shared_ptr<Texture> texture, SharedMemory home,
                                      const pipe::BufferLayout& layout) {
    texture->memory = std::move(home.memory);
    texture->dma_buf = home.dma_buf;
    texture->shared_layout = layout;
    return texture;
}

}  // namespace

std::vector<Modifier> Device::modifiers(Format format) const {
    const FormatInfo& info = format_info(format);
    if (!info.is_color() || info.bytes > 8 || !supports(format, pipe::Usage::sampled, 1) ||
        !supports(format, pipe::Usage::render_target, 1))
        return {};
    std::vector<Modifier> all = tiled_modifiers(format);
    all.push_back(Modifier::linear);
    return all;
}

pipe::Shared<void> Device::check_shareable(const pipe::TextureDesc& desc) const {
    const auto refuse = [](std::string why) { return ShareFailure{ShareError::unsupported, std::move(why)}; };
    if (desc != pipe::TextureDesc{.format = desc.format, .width = desc.width, .height = desc.height})
        return refuse("a dma-buf holds a 2D image of one level, layer and sample");
    if (std::min(desc.width, desc.height) == 0 || std::max(desc.width, desc.height) > limits().texture_2d_size)
        return refuse(fmt::format("an image has 1 to {} pixels a side", limits().texture_2d_size));
    if (modifiers(desc.format).empty()) return refuse(fmt::format("{} cannot be shared", format_name(desc.format)));
    return {};
}

pipe::Shared<std::shared_ptr<pipe::Texture>> Device::create_shared_texture(const pipe::TextureDesc& desc,
                                                                           std::span<const Modifier> allowed) {
    TRY(check_shareable(desc));
    for (const Modifier modifier : modifiers(desc.format)) {
        const auto plan = std::ranges::count(allowed, modifier) ? plan_shared(desc, {modifier}) : std::nullopt;
        if (!plan) continue;
        SharedMemory home = TRY(blame(ShareError::no_memory, allocator_->allocate_shared(plan->size, modifier)));
        return settle(plan->texture, std::move(home), {modifier, 0, plan->stride});
    }
    return ShareFailure{ShareError::unsupported, "none of the modifiers suits the image"};
}

pipe::Shared<std::shared_ptr<pipe::Texture>> Device::import_texture(const pipe::TextureDesc& named, int dma_buf,
                                                                    const pipe::BufferLayout& layout) {
    TRY(check_shareable(named));
    SharedMemory home = TRY(blame(ShareError::bad_file, allocator_->import(dma_buf)));
    pipe::BufferLayout found = layout;
    found.modifier =
        TRY(blame(ShareError::unsupported, allocator_->kernel().resolve_modifier(*home.memory->bo, layout.modifier)));
    pipe::TextureDesc desc = named;
    desc.format = stored_format(named.format, found.modifier);
    const auto number = static_cast<uint64_t>(found.modifier);
    if (!std::ranges::count(modifiers(desc.format), found.modifier))
        return ShareFailure{ShareError::unsupported,
                            fmt::format("{} has no modifier {:#x}", format_name(named.format), number)};

    const uint32_t pitch = layout.stride / format_info(desc.format).bytes;
    const auto plan = pitch >= desc.width && pitch <= max_pitch ? plan_shared(desc, found) : std::nullopt;
    if (!plan)
        return ShareFailure{ShareError::bad_layout,
                            fmt::format("with modifier {:#x}, {} by {} pixels cannot have offset {} and stride {}",
                                        number, desc.width, desc.height, layout.offset, layout.stride)};
    if (!range_fits(layout.offset, plan->size, home.memory->size))
        return ShareFailure{ShareError::bad_layout, fmt::format("the image ends at byte {} of a dma-buf of {}",
                                                                layout.offset + plan->size, home.memory->size)};
    return settle(plan->texture, std::move(home), found);
}

pipe::Shared<pipe::DmaBuf> Device::export_texture(pipe::Texture& texture) {
    auto& exported = static_cast<Texture&>(texture);
    const std::lock_guard lock(export_mutex_);
    if (exported.dma_buf < 0) {
        const pipe::TextureDesc& desc = texture.desc();
        const std::shared_ptr<pipe::Texture> moved = TRY(create_shared_texture(desc, modifiers(desc.format)));
        const std::unique_ptr<pipe::Context> context = create_context();
        const pipe::Box whole{.width = desc.width, .height = desc.height};
        context->copy(*moved, 0, whole, texture, 0, whole);
        context->flush();
        exported.become(static_cast<Texture&>(*moved));
        ++renames;
    }
    Descriptor file(fcntl(exported.dma_buf, F_DUPFD_CLOEXEC, 0));
    if (!file) return ShareFailure{ShareError::no_memory, "the process has too many open files"};
    return pipe::DmaBuf{std::move(file), exported.shared_layout};
}

// If the kernel will not wait for us, we can.
void Device::await(int sync_file) {
    pollfd fence{.fd = sync_file, .events = POLLIN};
    if (poll(&fence, 1, 0) == 1 || timeline().await(sync_file)) return;
    while (poll(&fence, 1, -1) < 0 && errno == EINTR) {
    }
}

}  // namespace tepui::drm
