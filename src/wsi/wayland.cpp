// Presents through dma-bufs or, where the driver or the compositor has none, through wl_shm. Each window has an event
// queue of its own, so the application's handlers never run inside EGL and windows on different threads do not meet.
#include <poll.h>
#include <wayland-client.h>
#include <wayland-egl-backend.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "util/clock.h"
#include "util/log.h"
#include "wsi/flipper.h"
#include "wsi/fourcc.h"
#include "wsi/shared_image.h"
#include "wsi/wayland_dma_buf.h"

namespace tepui::wsi {
namespace {

// One on screen, one queued in the compositor, one that it has yet to release, and one to draw in.
constexpr size_t max_buffers = 4;
// A hidden window gets no frame callbacks. It runs at one frame a second, where waiting on would hang its program.
constexpr int patience_ms = 1000;
// For the answer to a dma-buf, without which the window goes on through wl_shm for good.
constexpr int offer_patience_ms = 10 * patience_ms;

// Two have numbers of their own.
std::optional<uint32_t> shm_format(Format format) {
    switch (linear_twin(format)) {
    case Format::bgra8_unorm: return WL_SHM_FORMAT_ARGB8888;
    case Format::bgrx8_unorm: return WL_SHM_FORMAT_XRGB8888;
    default: return fourcc_of(format);
    }
}

int64_t now_ms() { return static_cast<int64_t>(monotonic_time() / 1'000'000); }

struct Buffer {
    Buffer(wl_shm* shm, Format format, Extent extent) : extent(extent), image(std::in_place, format, extent) {
        const Owned<wl_shm_pool, wl_shm_pool_destroy> pool(
            allocated(wl_shm_create_pool(shm, image->descriptor(), image->size())));
        proxy.reset(allocated(wl_shm_pool_create_buffer(pool.get(), 0, extent.width, extent.height, image->stride(),
                                                        *shm_format(format))));
        listen();
    }

    Buffer(DmaBufOffer& taken, Extent extent)
        : extent(extent), dma_buf(std::move(taken.texture)), proxy(taken.buffer.release()) {
        listen();
    }

    void listen() {
        static constexpr wl_buffer_listener listener{
            .release = [](void* buffer, wl_buffer*) { static_cast<Buffer*>(buffer)->busy = false; }};
        wl_buffer_add_listener(proxy.get(), &listener, this);
    }

    Extent extent;
    std::optional<SharedImage> image;  // it has one of these two
    std::shared_ptr<pipe::Texture> dma_buf;
    Owned<wl_buffer, wl_buffer_destroy> proxy;
    std::shared_ptr<pipe::Texture> texture;  // in the image's memory, if the driver can render there
    bool busy = false;                       // the compositor may be reading it
    uint64_t frame = 0;                      // the one that it holds, counted from 1
};

class WaylandWindow final : public Window {
public:
    WaylandWindow(wl_display* display, wl_shm* shm, const DmaBufGlobal& dma_bufs, wl_egl_window& native,
                  std::shared_ptr<pipe::Device> device, Format format)
        : display_(display),
          native_(&native),
          device_(std::move(device)),
          format_(format),
          dma_bufs_(device_->sharing() && !dma_bufs.modifiers(format).empty() ? &dma_bufs : nullptr),
          queue_(allocated(wl_display_create_queue(display))),
          shm_(on_queue(shm, queue_)),
          surface_(on_queue(native.surface, queue_)) {
        native.driver_private = this;
        native.destroy_window_callback = [](void* window) { static_cast<WaylandWindow*>(window)->native_ = nullptr; };
    }

    ~WaylandWindow() override {
        if (!native_) return;
        native_->driver_private = nullptr;
        native_->destroy_window_callback = nullptr;
    }

    Extent extent() const override { return back_ ? back_->extent : native_extent(); }

    std::shared_ptr<pipe::Texture> acquire() override {
        // Toolkits make a window current before they learn its size, so the first frame follows a resize.
        if (!back_ || (frames_ == 0 && extent() != native_extent())) start_frame();
        return target();
    }

    uint32_t age() override {
        acquire();
        const uint64_t held = staging_ ? staging_frame_ : back_->frame;
        return held ? frames_ + 1 - held : 0;
    }

    Result<void> present(pipe::Context& context, const Presentation& presentation) override {
        if (!native_) return Failure{"the wl_egl_window has been destroyed"};
        const std::shared_ptr<pipe::Texture> drawn = back_ ? target() : acquire();
        if (back_->image) {
            back_->image->update(context, *drawn);
        } else {
            flipper_.copy(*device_, context, back_->dma_buf, drawn);
        }
        if (presentation.preserve) keep(context, *drawn);

        dispatch_until([&] { return !frame_callback_; }, presentation.synchronized ? patience_ms : 0);
        if (presentation.synchronized && !frame_callback_) request_frame_callback();
        attach();
        damage(presentation.damage);
        wl_surface_commit(surface_.get());
        const bool lost = (wl_display_flush(display_) < 0 && errno != EAGAIN) || wl_display_get_error(display_);

        back_->busy = true;
        back_->frame = ++frames_;
        back_ = nullptr;
        if (staging_) staging_frame_ = frames_;
        if (lost) return Failure{"the connection to the compositor is lost"};
        return {};
    }

private:
    std::shared_ptr<pipe::Texture> target() const { return staging_ ? staging_ : back_->texture; }

    Extent native_extent() const {
        if (!native_) return {1, 1};
        const int limit = static_cast<int>(device_->limits().texture_2d_size);
        return {static_cast<uint32_t>(std::clamp(native_->width, 1, limit)),
                static_cast<uint32_t>(std::clamp(native_->height, 1, limit))};
    }

    void create_staging(Extent extent) {
        staging_ = device_->create_texture({.format = format_, .width = extent.width, .height = extent.height});
        staging_frame_ = 0;
    }

    // From now on every frame is drawn in one texture, which starts with `drawn`. It takes a new size here, where
    // there is a context to carry the pixels over.
    void keep(pipe::Context& context, pipe::Texture& drawn) {
        const Extent from = extent(), to = native_extent();
        if (staging_ && from == to) return;
        create_staging(to);
        const pipe::Box common{.width = std::min(from.width, to.width), .height = std::min(from.height, to.height)};
        context.copy(*staging_, 0, common, drawn, 0, common);
        context.flush();
    }

    void start_frame() {
        const Extent extent = native_extent();
        back_ = nullptr;
        Buffer& buffer = next_buffer(extent);
        if (staging_ ? Extent{staging_->desc().width, staging_->desc().height} != extent : !buffer.texture)
            create_staging(extent);
        back_ = &buffer;
    }

    // The idle buffer that was shown last: it needs the least repair, and may still be in the cache.
    Buffer* idle_buffer(Extent extent) const {
        Buffer* best = nullptr;
        for (const auto& buffer : buffers_)
            if (!buffer->busy && buffer->extent == extent && (!best || buffer->frame > best->frame))
                best = buffer.get();
        return best;
    }

    Buffer& next_buffer(Extent extent) {
        const auto has_room = [&] {
            std::erase_if(buffers_, [&](auto& buffer) { return !buffer->busy && buffer->extent != extent; });
            return buffers_.size() < max_buffers;
        };
        dispatch(0);
        dispatch_until([&] { return has_room() || idle_buffer(extent); }, patience_ms);
        if (Buffer* idle = idle_buffer(extent)) return *idle;
        // The compositor has stalled or gone. It keeps its own mapping of a buffer that we give up.
        if (!has_room())
            buffers_.erase(std::min_element(buffers_.begin(), buffers_.end(),
                                            [](auto& a, auto& b) { return a->frame < b->frame; }));

        return *buffers_.emplace_back(create_buffer(extent));
    }

    std::unique_ptr<Buffer> create_buffer(Extent extent) {
        if (dma_bufs_) {
            DmaBufOffer offer(*dma_bufs_, queue_, *device_->sharing(),
                              {.format = linear_twin(format_), .width = extent.width, .height = extent.height});
            dispatch_until([&] { return offer.buffer || !offer.refusal.empty(); }, offer_patience_ms);
            if (offer.buffer) return std::make_unique<Buffer>(offer, extent);
            dma_bufs_ = nullptr;
            if (!wl_display_get_error(display_))
                log("frames are copied through wl_shm, as the compositor got no dma-buf: {}",
                    offer.refusal.empty() ? "it does not answer" : offer.refusal);
        }
        auto buffer = std::make_unique<Buffer>(shm_.get(), format_, extent);
        buffer->texture = buffer->image->wrap(*device_);
        return buffer;
    }

    // Handles the events that arrive within the time. False if the connection is lost.
    bool dispatch(int timeout_ms) {
        if (wl_display_prepare_read_queue(display_, queue_.get()) == 0) {
            wl_display_flush(display_);
            pollfd socket{.fd = wl_display_get_fd(display_), .events = POLLIN};
            if (poll(&socket, 1, timeout_ms) <= 0)
                wl_display_cancel_read(display_);
            else if (wl_display_read_events(display_) != 0)
                return false;
        }
        return wl_display_dispatch_queue_pending(display_, queue_.get()) >= 0;
    }

    void dispatch_until(const auto& done, int timeout_ms) {
        const int64_t deadline = now_ms() + timeout_ms;
        for (int64_t left = timeout_ms; left > 0 && !done(); left = deadline - now_ms())
            if (!dispatch(static_cast<int>(left))) return;
    }

    void request_frame_callback() {
        static constexpr wl_callback_listener listener{.done = [](void* window, wl_callback*, uint32_t) {
            static_cast<WaylandWindow*>(window)->frame_callback_.reset();
        }};
        frame_callback_.reset(allocated(wl_surface_frame(surface_.get())));
        wl_callback_add_listener(frame_callback_.get(), &listener, this);
    }

    void attach() {
        int dx = std::exchange(native_->dx, 0), dy = std::exchange(native_->dy, 0);
        // From this version on, an offset in the attach request is a protocol error.
        if ((dx || dy) && wl_surface_get_version(surface_.get()) >= WL_SURFACE_OFFSET_SINCE_VERSION)
            wl_surface_offset(surface_.get(), std::exchange(dx, 0), std::exchange(dy, 0));
        wl_surface_attach(surface_.get(), back_->proxy.get(), dx, dy);
        native_->attached_width = static_cast<int>(extent().width);
        native_->attached_height = static_cast<int>(extent().height);
    }

    void damage(std::span<const pipe::Rect> rects) {
        if (rects.empty() || wl_surface_get_version(surface_.get()) < WL_SURFACE_DAMAGE_BUFFER_SINCE_VERSION) {
            wl_surface_damage(surface_.get(), 0, 0, INT32_MAX, INT32_MAX);
            return;
        }
        for (const pipe::Rect& rect : rects)
            if (const auto [x, y, width, height] = from_top(rect, extent()); width > 0 && height > 0)
                wl_surface_damage_buffer(surface_.get(), x, y, width, height);
    }

    wl_display* display_;
    wl_egl_window* native_;  // null once the application has destroyed it
    std::shared_ptr<pipe::Device> device_;
    Format format_;
    const DmaBufGlobal* dma_bufs_;  // null if they do not serve
    Flipper flipper_;
    Queue queue_;  // outlives the proxies below
    Wrapper<wl_shm> shm_;
    Wrapper<wl_surface> surface_;
    Owned<wl_callback, wl_callback_destroy> frame_callback_;
    std::vector<std::unique_ptr<Buffer>> buffers_;
    Buffer* back_ = nullptr;  // this frame's, once it is acquired
    uint64_t frames_ = 0;
    // If set, frames are drawn here and copied out: for preserved swaps, and drivers that cannot wrap memory.
    std::shared_ptr<pipe::Texture> staging_;
    uint64_t staging_frame_ = 0;
};

class WaylandConnection final : public Connection {
public:
    Result<void> open(wl_display* display) {
        static constexpr wl_registry_listener listener{
            .global =
                [](void* connection, wl_registry* registry, uint32_t name, const char* interface, uint32_t version) {
                    auto& self = *static_cast<WaylandConnection*>(connection);
                    if (std::string_view(interface) == wl_shm_interface.name) self.bind_shm(registry, name);
                    self.dma_bufs_.bind(registry, name, interface, version);
                },
            .global_remove = [](void*, wl_registry*, uint32_t) {}};

        if (!display) own_display_.reset(wl_display_connect(nullptr));
        display_ = display ? display : own_display_.get();
        if (!display_) return Failure{"cannot connect to a Wayland compositor"};
        queue_.reset(allocated(wl_display_create_queue(display_)));
        const Owned<wl_registry, wl_registry_destroy> registry(
            allocated(wl_display_get_registry(on_queue(display_, queue_).get())));
        wl_registry_add_listener(registry.get(), &listener, this);
        // The first round trip brings the globals, and the second their formats.
        for (int trip = 0; trip < 2; ++trip)
            if (wl_display_roundtrip_queue(display_, queue_.get()) < 0)
                return Failure{"the connection to the Wayland compositor is lost"};
        if (!shm_) return Failure{"the Wayland compositor does not offer wl_shm"};
        return {};
    }

    std::vector<NativeVisual> visuals(Format format) const override {
        return std::vector<NativeVisual>(presentable_[static_cast<size_t>(linear_twin(format))]);
    }

    Result<std::unique_ptr<Window>, WindowError> create_window(void* native_window, Native /*kind*/,
                                                               std::shared_ptr<pipe::Device> device,
                                                               Format format) override {
        auto* native = static_cast<wl_egl_window*>(native_window);
        if (!native || native->version < WL_EGL_WINDOW_VERSION || !native->surface) return WindowError::invalid;
        if (native->driver_private) return WindowError::in_use;
        return std::make_unique<WaylandWindow>(display_, shm_.get(), dma_bufs_, *native, std::move(device), format);
    }

private:
    void bind_shm(wl_registry* registry, uint32_t name) {
        static constexpr wl_shm_listener listener{.format = [](void* connection, wl_shm*, uint32_t offered) {
            auto& presentable = static_cast<WaylandConnection*>(connection)->presentable_;
            for (size_t format = 0; format < presentable.size(); ++format)
                presentable[format] |= shm_format(static_cast<Format>(format)) == offered;
        }};
        shm_.reset(static_cast<wl_shm*>(wl_registry_bind(registry, name, &wl_shm_interface, 1)));
        if (shm_) wl_shm_add_listener(shm_.get(), &listener, this);
    }

    Owned<wl_display, wl_display_disconnect> own_display_;
    wl_display* display_ = nullptr;
    Queue queue_;
    Owned<wl_shm, wl_shm_destroy> shm_;
    DmaBufGlobal dma_bufs_;
    std::array<bool, static_cast<size_t>(Format::count)> presentable_{};
};

}  // namespace

Result<std::unique_ptr<Connection>> connect_wayland(void* native_display, int /*screen*/) {
    auto connection = std::make_unique<WaylandConnection>();
    TRY(connection->open(static_cast<wl_display*>(native_display)));
    return connection;
}

}  // namespace tepui::wsi
