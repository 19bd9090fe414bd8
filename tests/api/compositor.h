// The least of a Wayland compositor, on a thread of the test's own process. It records what is committed.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace tepui::test {

struct Frame {
    int width = 0, height = 0;
    uint32_t format = 0;
    std::vector<uint32_t> pixels;            // top row first
    std::vector<std::array<int, 4>> damage;  // in buffer coordinates
    bool wants_callback = false, is_dma_buf = false;
};

// It can read only linear ones.
enum class DmaBufs { unknown, taken, refused };

class Compositor {
public:
    explicit Compositor(DmaBufs dma_bufs);
    ~Compositor();

    // The client's end of the socket, for wl_display_connect_to_fd.
    int client_socket() const;
    std::vector<Frame> frames() const;

    struct State;

private:
    std::unique_ptr<State> state_;
};

}  // namespace tepui::test
