// The linux-dmabuf protocol, version 3, by which a compositor takes a GPU's buffers as they are.
#pragma once

#include <linux-dmabuf-client.h>

#include <map>

#include "pipe/sharing.h"
#include "wsi/wayland_proxy.h"

namespace tepui::wsi {

// As Owned, whose type cannot be in a header where it names one of the protocol's static functions.
template <class T>
using Held = std::unique_ptr<T, void (*)(T*)>;

class DmaBufGlobal {
public:
    // Does nothing if this is another global. Its formats come with the next round trip.
    void bind(wl_registry* registry, uint32_t name, std::string_view interface, uint32_t version);
    // Those that the compositor lists for a format.
    std::span<const pipe::Modifier> modifiers(Format format) const;

private:
    friend class DmaBufOffer;

    Held<zwp_linux_dmabuf_v1> proxy_{nullptr, zwp_linux_dmabuf_v1_destroy};
    std::map<uint32_t, std::vector<pipe::Modifier>> modifiers_;  // by fourcc
};

// A new texture that the compositor is asked to take. One on another GPU may refuse, and after the request that does
// not wait for an answer, that would end the connection.
class DmaBufOffer {
public:
    // The answer arrives in `queue`.
    DmaBufOffer(const DmaBufGlobal& global, const Queue& queue, pipe::Sharing& sharing, const pipe::TextureDesc& desc);

    std::shared_ptr<pipe::Texture> texture;
    Held<wl_buffer> buffer{nullptr, wl_buffer_destroy};  // once it is taken
    std::string refusal;                                 // or why not

private:
    Held<zwp_linux_buffer_params_v1> request_{nullptr, zwp_linux_buffer_params_v1_destroy};
};

}  // namespace tepui::wsi
