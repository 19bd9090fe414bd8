#include "compositor.h"

#include <linux-dmabuf-server.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wayland-server.h>

#include <atomic>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

namespace tepui::test {

struct Compositor::State {
    wl_display* display = wl_display_create();
    int sockets[2] = {};
    std::atomic<bool> stopping = false;
    std::thread thread;
    DmaBufs dma_bufs{};

    // Of the one surface.
    Frame pending;
    wl_resource* attached = nullptr;
    wl_resource* callback = nullptr;
    uint32_t shown_id = 0;  // the buffer on screen, which is held until another replaces it

    std::mutex mutex;
    std::vector<Frame> frames;
};

namespace {

Compositor::State& state_of(wl_resource* resource) {
    return *static_cast<Compositor::State*>(wl_resource_get_user_data(resource));
}

void read_buffer(wl_shm_buffer* buffer, Frame& frame) {
    frame.width = wl_shm_buffer_get_width(buffer);
    frame.height = wl_shm_buffer_get_height(buffer);
    frame.format = wl_shm_buffer_get_format(buffer);
    const auto* row = static_cast<const uint32_t*>(wl_shm_buffer_get_data(buffer));
    for (int y = 0; y < frame.height; ++y, row += wl_shm_buffer_get_stride(buffer) / 4)
        frame.pixels.insert(frame.pixels.end(), row, row + frame.width);
}

constexpr uint32_t argb_fourcc = 0x34325241;

struct DmaBuf {
    bool refused;
    int file = -1, stride = 0, width = 0, height = 0;
};

DmaBuf& dma_buf_of(wl_resource* resource) { return *static_cast<DmaBuf*>(wl_resource_get_user_data(resource)); }

void free_dma_buf(wl_resource* resource) {
    close(dma_buf_of(resource).file);
    delete &dma_buf_of(resource);
}

void read_buffer(const DmaBuf& buffer, Frame& frame) {
    frame.width = buffer.width;
    frame.height = buffer.height;
    frame.format = WL_SHM_FORMAT_ARGB8888;
    frame.is_dma_buf = true;
    frame.pixels.resize(size_t(frame.width) * frame.height);
    for (off_t y = 0; y < frame.height; ++y)
        if (pread(buffer.file, &frame.pixels[y * frame.width], sizeof(uint32_t) * frame.width, y * buffer.stride) < 0)
            abort();
}

constexpr auto destroy = [](wl_client*, wl_resource* resource) { wl_resource_destroy(resource); };

void create_buffer(wl_client* client, wl_resource* request, int width, int height, uint32_t, uint32_t) {
    static constexpr struct wl_buffer_interface requests{destroy};
    const DmaBuf& wanted = dma_buf_of(request);
    if (wanted.refused) return zwp_linux_buffer_params_v1_send_failed(request);
    wl_resource* buffer = wl_resource_create(client, &wl_buffer_interface, 1, 0);
    wl_resource_set_implementation(buffer, &requests, new DmaBuf{false, dup(wanted.file), wanted.stride, width, height},
                                   free_dma_buf);
    zwp_linux_buffer_params_v1_send_created(request, buffer);
}

void create_params(wl_client* client, wl_resource* global, uint32_t id) {
    static constexpr struct zwp_linux_buffer_params_v1_interface requests{
        .destroy = destroy,
        .add =
            [](wl_client*, wl_resource* request, int file, uint32_t, uint32_t, uint32_t stride, uint32_t, uint32_t) {
                dma_buf_of(request).file = file;
                dma_buf_of(request).stride = static_cast<int>(stride);
            },
        .create = create_buffer};
    wl_resource_set_implementation(wl_resource_create(client, &zwp_linux_buffer_params_v1_interface, 3, id), &requests,
                                   new DmaBuf{state_of(global).dma_bufs == DmaBufs::refused}, free_dma_buf);
}

void bind_dma_bufs(wl_client* client, void* state, uint32_t version, uint32_t id) {
    static constexpr struct zwp_linux_dmabuf_v1_interface requests{destroy, create_params};
    wl_resource* global = wl_resource_create(client, &zwp_linux_dmabuf_v1_interface, version, id);
    wl_resource_set_implementation(global, &requests, state, nullptr);
    zwp_linux_dmabuf_v1_send_modifier(global, argb_fourcc, 0, 0);
}

void commit(wl_client* client, wl_resource* surface) {
    Compositor::State& state = state_of(surface);
    wl_shm_buffer* const shm = wl_shm_buffer_get(state.attached);
    shm ? read_buffer(shm, state.pending) : read_buffer(dma_buf_of(state.attached), state.pending);
    if (wl_resource* shown = wl_client_get_object(client, state.shown_id)) wl_buffer_send_release(shown);
    state.shown_id = wl_resource_get_id(state.attached);
    if (wl_resource* callback = std::exchange(state.callback, nullptr)) {
        state.pending.wants_callback = true;
        wl_callback_send_done(callback, 0);
        wl_resource_destroy(callback);
    }
    const std::lock_guard lock(state.mutex);
    state.frames.push_back(std::exchange(state.pending, {}));
}

void damage(wl_client*, wl_resource* surface, int x, int y, int width, int height) {
    state_of(surface).pending.damage.push_back({x, y, width, height});
}

constexpr struct wl_surface_interface surface_requests{
    .destroy = destroy,
    .attach = [](wl_client*, wl_resource* surface, wl_resource* buffer, int,
                 int) { state_of(surface).attached = buffer; },
    .damage = damage,
    .frame =
        [](wl_client* client, wl_resource* surface, uint32_t id) {
            state_of(surface).callback = wl_resource_create(client, &wl_callback_interface, 1, id);
        },
    .commit = commit,
    .damage_buffer = damage,
};

void create_surface(wl_client* client, wl_resource* compositor, uint32_t id) {
    wl_resource* surface = wl_resource_create(client, &wl_surface_interface, wl_resource_get_version(compositor), id);
    wl_resource_set_implementation(surface, &surface_requests, &state_of(compositor), nullptr);
}

void bind_compositor(wl_client* client, void* state, uint32_t version, uint32_t id) {
    static constexpr struct wl_compositor_interface requests{.create_surface = create_surface};
    wl_resource_set_implementation(wl_resource_create(client, &wl_compositor_interface, version, id), &requests, state,
                                   nullptr);
}

}  // namespace

Compositor::Compositor(DmaBufs dma_bufs) : state_(std::make_unique<State>()) {
    State& state = *state_;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, state.sockets) != 0) throw std::runtime_error("no sockets");
    wl_display_init_shm(state.display);
    wl_global_create(state.display, &wl_compositor_interface, 4, &state, bind_compositor);
    state.dma_bufs = dma_bufs;
    if (dma_bufs != DmaBufs::unknown)
        wl_global_create(state.display, &zwp_linux_dmabuf_v1_interface, 3, &state, bind_dma_bufs);
    wl_client_create(state.display, state.sockets[0]);
    state.thread = std::thread([&state] {
        while (!state.stopping) {
            wl_event_loop_dispatch(wl_display_get_event_loop(state.display), 5);
            wl_display_flush_clients(state.display);
        }
    });
}

Compositor::~Compositor() {
    state_->stopping = true;
    state_->thread.join();
    wl_display_destroy_clients(state_->display);
    wl_display_destroy(state_->display);
}

int Compositor::client_socket() const { return state_->sockets[1]; }

std::vector<Frame> Compositor::frames() const {
    const std::lock_guard lock(state_->mutex);
    return state_->frames;
}

}  // namespace tepui::test
