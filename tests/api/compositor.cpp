#include "compositor.h"

#include <sys/socket.h>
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

void commit(wl_client* client, wl_resource* surface) {
    Compositor::State& state = state_of(surface);
    read_buffer(wl_shm_buffer_get(state.attached), state.pending);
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
    .destroy = [](wl_client*, wl_resource* surface) { wl_resource_destroy(surface); },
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

Compositor::Compositor() : state_(std::make_unique<State>()) {
    State& state = *state_;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, state.sockets) != 0) throw std::runtime_error("no sockets");
    wl_display_init_shm(state.display);
    wl_global_create(state.display, &wl_compositor_interface, 4, &state, bind_compositor);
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
