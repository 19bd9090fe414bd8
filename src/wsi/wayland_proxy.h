// Owners of libwayland's objects.
#pragma once

#include <wayland-client.h>

#include <memory>

namespace tepui::wsi {

template <auto destroy>
struct Destroyer {
    void operator()(auto* object) const { destroy(object); }
};
template <class T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;
using Queue = Owned<wl_event_queue, wl_event_queue_destroy>;
template <class T>
using Wrapper = Owned<T, wl_proxy_wrapper_destroy>;

// libwayland returns null only when it is out of memory.
template <class T>
T* allocated(T* object) {
    if (!object) throw std::bad_alloc();
    return object;
}

// The same object, but those that are made through it have their events in `queue`.
template <class T>
Wrapper<T> on_queue(T* proxy, const Queue& queue) {
    Wrapper<T> wrapper(static_cast<T*>(allocated(wl_proxy_create_wrapper(proxy))));
    wl_proxy_set_queue(reinterpret_cast<wl_proxy*>(wrapper.get()), queue.get());
    return wrapper;
}

}  // namespace tepui::wsi
