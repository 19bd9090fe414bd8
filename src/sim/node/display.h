// The display behind the primary node: one connector, encoder, CRTC and plane. A commit takes effect at once, and its
// frame becomes a PNG file in the folder that TEPUI_SIM_FRAMES names. Callers hold the kernel's lock.
#pragma once

#include <drm.h>

#include "sim/node/gpu.h"
#include "util/enum_array.h"

namespace tepui::sim {

// The numbers of the objects. Properties count from 1, and framebuffers and blobs follow these.
enum DisplayObject : uint32_t { connector_id = 32, encoder_id, crtc_id, plane_id };

enum class Property : uint8_t {
    connector_crtc,
    active,
    mode,
    out_fence,
    plane_type,
    in_formats,
    framebuffer,
    plane_crtc,
    source_x,  // these four in 16.16
    source_y,
    source_width,
    source_height,
    x,
    y,
    width,
    height,
    in_fence,
    count
};

// All that a commit can change. The legacy ioctls are commits too.
struct DisplayState {
    EnumArray<Property, uint64_t> values{};
    drm_mode_modeinfo mode{};  // zeros while there is none
};

class Display {
public:
    // An open primary node.
    struct Client {
        File& file;
        int events;  // what is written here, the client reads from its descriptor
        bool sees_planes = false, is_atomic = false;
    };

    Display(Queue& queue, std::unique_ptr<Tilings> tilings);

    // The first client is the master.
    void opened(Client& client);
    void closed(Client& client);
    // 0 or -errno, or throws a Refusal. Nothing if it is not an ioctl that only a primary node has.
    std::optional<int> ioctl(Client& client, unsigned number, const Argument& argument);

    static constexpr uint32_t max_size = 16384;

private:
    struct Image {
        Framebuffer framebuffer;
        const Client* owner;
    };

    // display_queries.cpp
    std::optional<int> query(const Client& client, unsigned number, const Argument& argument) const;
    void get_resources(const Client& client, drm_mode_card_res& request) const;
    void get_connector(const Client& client, drm_mode_get_connector& request) const;
    void get_properties(const Client& client, uint32_t object, uint64_t ids, uint64_t values, uint32_t& count) const;
    int get_blob(drm_mode_get_blob& request) const;
    std::vector<std::byte> in_formats_blob() const;
    // Refuses unless the object has such a property, and it can be set to the value.
    static Property check_property(uint32_t object, uint32_t id, uint64_t value);

    // display.cpp
    std::optional<int> control(Client& client, unsigned number, const Argument& argument);
    uint32_t add_framebuffer(const Client& client, const drm_mode_fb_cmd2& request);
    void remove_framebuffer(uint32_t id);
    const Image& image(uint64_t id) const;
    void set_crtc(const drm_mode_crtc& request);
    void flip(const Client& client, const drm_mode_crtc_page_flip& request);
    int commit(const Client& client, const drm_mode_atomic& request);
    DisplayState read_commit(const drm_mode_atomic& request) const;
    void check(const DisplayState& next) const;
    void show(const DisplayState& next);

    Queue& queue_;
    std::unique_ptr<Tilings> tilings_;
    const Client* master_ = nullptr;
    DisplayState state_;
    std::map<uint32_t, Image> images_;
    std::map<uint32_t, std::vector<std::byte>> blobs_;
    uint32_t last_id_ = plane_id;
    std::string folder_;
    uint64_t frames_ = 0;
};

}  // namespace tepui::sim
