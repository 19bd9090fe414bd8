#include "wsi/wayland_dma_buf.h"

#include <algorithm>

#include "wsi/fourcc.h"

namespace tepui::wsi {

using pipe::Modifier;

void DmaBufGlobal::bind(wl_registry* registry, uint32_t name, std::string_view interface, uint32_t version) {
    constexpr uint32_t with_modifiers = ZWP_LINUX_DMABUF_V1_MODIFIER_SINCE_VERSION;
    static constexpr zwp_linux_dmabuf_v1_listener listener{
        .format = [](void*, zwp_linux_dmabuf_v1*, uint32_t) {},
        .modifier =
            [](void* global, zwp_linux_dmabuf_v1*, uint32_t fourcc, uint32_t high, uint32_t low) {
                try {
                    static_cast<DmaBufGlobal*>(global)->modifiers_[fourcc].push_back(
                        Modifier{uint64_t{high} << 32 | low});
                } catch (const std::bad_alloc&) {  // it must not cross libwayland, and wl_shm still serves
                }
            }};
    if (interface != zwp_linux_dmabuf_v1_interface.name || version < with_modifiers || proxy_) return;
    proxy_.reset(static_cast<zwp_linux_dmabuf_v1*>(
        wl_registry_bind(registry, name, &zwp_linux_dmabuf_v1_interface, with_modifiers)));
    if (proxy_) zwp_linux_dmabuf_v1_add_listener(proxy_.get(), &listener, this);
}

std::span<const Modifier> DmaBufGlobal::modifiers(Format format) const {
    const auto found = modifiers_.find(fourcc_of(format).value_or(0));
    return found == modifiers_.end() ? std::span<const Modifier>() : found->second;
}

DmaBufOffer::DmaBufOffer(const DmaBufGlobal& global, const Queue& queue, pipe::Sharing& sharing,
                         const pipe::TextureDesc& desc) {
    static constexpr zwp_linux_buffer_params_v1_listener listener{
        .created = [](void* offer, zwp_linux_buffer_params_v1*,
                      wl_buffer* buffer) { static_cast<DmaBufOffer*>(offer)->buffer.reset(buffer); },
        .failed = [](void* offer,
                     zwp_linux_buffer_params_v1*) { static_cast<DmaBufOffer*>(offer)->refusal = "it was refused"; }};

    // A compositor that knows no modifiers lists the implicit one, and takes a linear buffer by that name.
    const std::span<const Modifier> listed = global.modifiers(desc.format);
    std::vector<Modifier> allowed(listed.begin(), listed.end());
    std::ranges::replace(allowed, Modifier::implicit, Modifier::linear);
    auto created = sharing.create_shared_texture(desc, allowed);
    const auto exported = created ? sharing.export_texture(**created) : created.error();
    if (!exported) {
        refusal = exported.error().message;
        return;
    }
    texture = created.take();
    const auto& [modifier, offset, stride] = exported->layout;
    const auto named = static_cast<uint64_t>(std::ranges::count(listed, modifier) ? modifier : Modifier::implicit);

    request_.reset(allocated(zwp_linux_dmabuf_v1_create_params(on_queue(global.proxy_.get(), queue).get())));
    zwp_linux_buffer_params_v1_add_listener(request_.get(), &listener, this);
    zwp_linux_buffer_params_v1_add(request_.get(), exported->file.get(), 0, offset, stride, named >> 32, named);
    zwp_linux_buffer_params_v1_create(request_.get(), desc.width, desc.height, *fourcc_of(desc.format), 0);
}

}  // namespace tepui::wsi
