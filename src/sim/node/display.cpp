// What changes the display, after the kernel's drm_auth.c, drm_framebuffer.c, drm_crtc.c and drm_atomic_uapi.c.
#include "sim/node/display.h"

#include <drm_fourcc.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "sim/node/dma_buf.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::sim {
namespace {

using enum Property;

constexpr uint64_t primary_plane = 1, no_fence = ~uint64_t{0};
constexpr uint64_t refresh_period = 1'000'000'000 / 60;

// Nothing waits for a vertical blank, but events have the number and the time of the last one.
drm_event_vblank last_blank(uint32_t type, uint64_t user_data) {
    const uint64_t count = monotonic_time() / refresh_period, microseconds = count * refresh_period / 1000;
    return {{type, sizeof(drm_event_vblank)},
            user_data,
            static_cast<uint32_t>(microseconds / 1'000'000),
            static_cast<uint32_t>(microseconds % 1'000'000),
            static_cast<uint32_t>(count),
            crtc_id};
}

void send_event(const Display::Client& client, const drm_event_vblank& event) {
    if (send(client.events, &event, sizeof event, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
        refuse(ENOMEM, "the client does not read its events");
}

void wait_for_blank(const Display::Client& client, drm_wait_vblank& call) {
    const drm_wait_vblank_request request = call.request;
    drm_event_vblank event = last_blank(DRM_EVENT_VBLANK, request.signal);
    event.sequence = request.type & _DRM_VBLANK_RELATIVE ? event.sequence + request.sequence
                                                         : std::max(event.sequence, request.sequence);
    if (request.type & _DRM_VBLANK_EVENT) send_event(client, event);
    call.reply = {request.type, event.sequence, event.tv_sec, event.tv_usec};
}

int set_capability(Display::Client& client, const drm_set_client_cap& request) {
    if (request.value > 1) return -EINVAL;
    switch (request.capability) {
    case DRM_CLIENT_CAP_ATOMIC: client.is_atomic = request.value; [[fallthrough]];
    case DRM_CLIENT_CAP_UNIVERSAL_PLANES: client.sees_planes = request.value; return 0;
    case DRM_CLIENT_CAP_STEREO_3D:
    case DRM_CLIENT_CAP_ASPECT_RATIO:
    case DRM_CLIENT_CAP_WRITEBACK_CONNECTORS: return 0;
    default: return -EINVAL;
    }
}

int create_dumb(File& file, drm_mode_create_dumb& request) {
    if (std::min({request.width, request.height, request.bpp}) == 0 || request.bpp > 128 ||
        std::max(request.width, request.height) > Display::max_size)
        refuse(EINVAL, "CREATE_DUMB: {} by {} pixels of {} bits", request.width, request.height, request.bpp);
    request.pitch = align_up(request.width * divide_up(request.bpp, 8), 256);
    std::shared_ptr<Buffer> buffer = Buffer::create(uint64_t{request.pitch} * request.height);
    if (!buffer) return -ENOMEM;
    request.size = buffer->size();
    request.handle = file.add_plain_buffer(std::move(buffer));
    return 0;
}

uint32_t fourcc_of(const drm_mode_fb_cmd& request) {
    if (request.bpp == 16 && request.depth == 16) return DRM_FORMAT_RGB565;
    if (request.bpp != 32) return DRM_FORMAT_INVALID;
    return request.depth == 24   ? DRM_FORMAT_XRGB8888
           : request.depth == 30 ? DRM_FORMAT_XRGB2101010
           : request.depth == 32 ? DRM_FORMAT_ARGB8888
                                 : DRM_FORMAT_INVALID;
}

bool needs_modeset(const DisplayState& from, const DisplayState& to) {
    return from.values[active] != to.values[active] || from.values[connector_crtc] != to.values[connector_crtc] ||
           std::memcmp(&from.mode, &to.mode, offsetof(drm_mode_modeinfo, vrefresh)) != 0;
}

Result<void> write_frame(const std::filesystem::path& path, const hw::Picture& picture) {
    const std::string png = TRY(hw::encode_png(picture));
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    if (!(std::ofstream(path, std::ios::binary) << png << std::flush)) return Failure{"cannot write " + path.string()};
    return {};
}

}  // namespace

Display::Display(Queue& queue, std::unique_ptr<Tilings> tilings)
    : queue_(queue), tilings_(std::move(tilings)), folder_(option_text(Option::sim_frames)) {
    state_.values[plane_type] = primary_plane;
    state_.values[in_formats] = ++last_id_;
    state_.values[in_fence] = no_fence;
}

void Display::opened(Client& client) {
    if (!master_) master_ = &client;
}

void Display::closed(Client& client) {
    if (master_ == &client) master_ = nullptr;
    for (auto next = images_.begin(); next != images_.end();)
        if (const auto& [id, each] = *next++; each.owner == &client) remove_framebuffer(id);
}

std::optional<int> Display::ioctl(Client& client, unsigned number, const Argument& argument) {
    switch (number) {
    case _IOC_NR(DRM_IOCTL_SET_CLIENT_CAP): return set_capability(client, argument.as<drm_set_client_cap>());
    // Every client counts as authenticated.
    case _IOC_NR(DRM_IOCTL_GET_MAGIC): argument.as<drm_auth>().magic = client.events; return 0;
    case _IOC_NR(DRM_IOCTL_GET_CLIENT): argument.as<drm_client>().auth = 1; return 0;
    case _IOC_NR(DRM_IOCTL_SET_MASTER): opened(client); return master_ == &client ? 0 : -EBUSY;
    case _IOC_NR(DRM_IOCTL_WAIT_VBLANK):
        if (!state_.values[active]) return -EINVAL;
        wait_for_blank(client, argument.as<drm_wait_vblank>());
        return 0;

    case _IOC_NR(DRM_IOCTL_MODE_CREATE_DUMB): return create_dumb(client.file, argument.as<drm_mode_create_dumb>());
    case _IOC_NR(DRM_IOCTL_MODE_DESTROY_DUMB): return client.file.ioctl({}, _IOC_NR(DRM_IOCTL_GEM_CLOSE), argument);
    case _IOC_NR(DRM_IOCTL_MODE_MAP_DUMB): {
        auto& request = argument.as<drm_mode_map_dumb>();
        client.file.buffer(request.handle);
        request.offset = File::mmap_offset(request.handle);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_ADDFB): {
        auto& old = argument.as<drm_mode_fb_cmd>();
        old.fb_id = add_framebuffer(client, {0, old.width, old.height, fourcc_of(old), 0, {old.handle}, {old.pitch}});
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_ADDFB2): {
        auto& request = argument.as<drm_mode_fb_cmd2>();
        request.fb_id = add_framebuffer(client, request);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_RMFB):
        if (image(argument.as<uint32_t>()).owner != &client)
            refuse(ENOENT, "RMFB: the framebuffer is another client's");
        remove_framebuffer(argument.as<uint32_t>());
        return 0;
    case _IOC_NR(DRM_IOCTL_MODE_CREATEPROPBLOB): {
        auto& request = argument.as<drm_mode_create_blob>();
        if (request.length == 0) refuse(EINVAL, "CREATEPROPBLOB: the blob is empty");
        const auto bytes = user_array<const std::byte>(request.data, request.length);
        blobs_[request.blob_id = ++last_id_].assign(bytes.begin(), bytes.end());
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_DESTROYPROPBLOB):
        return blobs_.erase(argument.as<drm_mode_destroy_blob>().blob_id) ? 0 : -ENOENT;
    }
    if (const std::optional<int> answer = query(client, number, argument)) return answer;
    // For any other client these are refused as a render node refuses them.
    return master_ == &client ? control(client, number, argument) : std::nullopt;
}

std::optional<int> Display::control(Client& client, unsigned number, const Argument& argument) {
    switch (number) {
    case _IOC_NR(DRM_IOCTL_AUTH_MAGIC): return argument.as<drm_auth>().magic ? 0 : -EINVAL;
    case _IOC_NR(DRM_IOCTL_DROP_MASTER): master_ = nullptr; return 0;
    case _IOC_NR(DRM_IOCTL_MODE_SETCRTC): set_crtc(argument.as<drm_mode_crtc>()); return 0;
    case _IOC_NR(DRM_IOCTL_MODE_PAGE_FLIP): flip(client, argument.as<drm_mode_crtc_page_flip>()); return 0;
    case _IOC_NR(DRM_IOCTL_MODE_ATOMIC): return commit(client, argument.as<drm_mode_atomic>());
    case _IOC_NR(DRM_IOCTL_MODE_DIRTYFB): {
        const uint32_t id = argument.as<drm_mode_fb_dirty_cmd>().fb_id;
        image(id);
        if (id == state_.values[framebuffer]) show(state_);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_MODE_CURSOR):
    case _IOC_NR(DRM_IOCTL_MODE_CURSOR2): return -ENXIO;
    case _IOC_NR(DRM_IOCTL_MODE_SETGAMMA): return -ENOSYS;
    default: return std::nullopt;
    }
}

uint32_t Display::add_framebuffer(const Client& client, const drm_mode_fb_cmd2& request) {
    const auto format = std::ranges::find(scanout_formats(), request.pixel_format, &ScanoutFormat::fourcc);
    if (format == scanout_formats().end())
        refuse(EINVAL, "ADDFB: the display has no format {:#x}", request.pixel_format);
    if (request.flags & ~DRM_MODE_FB_MODIFIERS) refuse(EINVAL, "ADDFB: flags {:#x}", request.flags);
    if (std::min(request.width, request.height) == 0 || std::max(request.width, request.height) > max_size)
        refuse(EINVAL, "ADDFB: {} by {} pixels", request.width, request.height);
    Framebuffer added{client.file.buffer(request.handles[0]),
                      &*format,
                      request.width,
                      request.height,
                      request.offsets[0],
                      request.pitches[0],
                      request.modifier[0]};
    if (!(request.flags & DRM_MODE_FB_MODIFIERS)) {
        if (added.modifier) refuse(EINVAL, "ADDFB: a modifier without the flag for it");
        if (tilings_) added.modifier = tilings_->implicit_modifier(*added.buffer);
    }
    find_pixels(tilings_.get(), added);
    images_.emplace(last_id_ + 1, Image{added, &client});
    return ++last_id_;
}

void Display::remove_framebuffer(uint32_t id) {
    if (state_.values[framebuffer] == id) state_.values[framebuffer] = state_.values[plane_crtc] = 0;
    images_.erase(id);
}

const Display::Image& Display::image(uint64_t id) const {
    const auto found = images_.find(id);
    if (found == images_.end()) refuse(ENOENT, "there is no framebuffer {}", id);
    return found->second;
}

void Display::set_crtc(const drm_mode_crtc& request) {
    const auto connectors = user_array<const uint32_t>(request.set_connectors_ptr, request.count_connectors);
    if (request.crtc_id != crtc_id || connectors.size() > 1 || (!connectors.empty() && connectors[0] != connector_id))
        refuse(ENOENT, "SETCRTC: there is one CRTC, {}, and one connector, {}", +crtc_id, +connector_id);
    DisplayState next = state_;
    auto& values = next.values;
    const bool on = request.mode_valid;
    next.mode = on ? request.mode : drm_mode_modeinfo{};
    values[active] = on;
    values[mode] = on ? ++last_id_ : 0;
    values[connector_crtc] = connectors.empty() ? 0 : +crtc_id;
    values[plane_crtc] = on ? +crtc_id : 0;
    if (request.fb_id != UINT32_MAX || !on) values[framebuffer] = on ? request.fb_id : 0;
    values[source_x] = uint64_t{request.x} << 16;
    values[source_y] = uint64_t{request.y} << 16;
    values[source_width] = (values[width] = next.mode.hdisplay) << 16;
    values[source_height] = (values[height] = next.mode.vdisplay) << 16;
    check(next);
    show(next);
}

void Display::flip(const Client& client, const drm_mode_crtc_page_flip& request) {
    if (request.crtc_id != crtc_id) refuse(ENOENT, "PAGE_FLIP: there is no CRTC {}", request.crtc_id);
    if (request.flags & ~DRM_MODE_PAGE_FLIP_EVENT) refuse(EINVAL, "PAGE_FLIP: flags {:#x}", request.flags);
    if (!state_.values[framebuffer]) refuse(EBUSY, "PAGE_FLIP: the CRTC shows nothing");
    if (image(request.fb_id).framebuffer.format != image(state_.values[framebuffer]).framebuffer.format)
        refuse(EINVAL, "PAGE_FLIP: the format changes");
    DisplayState next = state_;
    next.values[framebuffer] = request.fb_id;
    check(next);
    show(next);
    if (request.flags) send_event(client, last_blank(DRM_EVENT_FLIP_COMPLETE, request.user_data));
}

int Display::commit(const Client& client, const drm_mode_atomic& request) {
    const bool tests = request.flags & DRM_MODE_ATOMIC_TEST_ONLY, has_event = request.flags & DRM_MODE_PAGE_FLIP_EVENT;
    if (!client.is_atomic) refuse(EINVAL, "ATOMIC without DRM_CLIENT_CAP_ATOMIC");
    if (request.flags & (~DRM_MODE_ATOMIC_FLAGS | DRM_MODE_PAGE_FLIP_ASYNC) || (tests && has_event))
        refuse(EINVAL, "ATOMIC: flags {:#x}", request.flags);
    DisplayState next = read_commit(request);
    try {
        check(next);
        if (!(request.flags & DRM_MODE_ATOMIC_ALLOW_MODESET) && needs_modeset(state_, next))
            refuse(EINVAL, "ATOMIC: the mode changes without ALLOW_MODESET");
    } catch (const Refusal& refusal) {
        if (tests) return -refusal.error;
        throw;
    }

    // The fences are of this commit alone.
    const uint64_t awaited = std::exchange(next.values[in_fence], no_fence);
    const uint64_t fence_pointer = std::exchange(next.values[out_fence], 0);
    if (awaited != no_fence && !is_signalled(static_cast<int>(awaited)))
        refuse(EINVAL, "ATOMIC: descriptor {} is not a fence of the simulator's", awaited);
    if (!tests) show(next);
    if (fence_pointer) user_array<int32_t>(fence_pointer, 1)[0] = tests ? -1 : create_sync_file();
    if (has_event) send_event(client, last_blank(DRM_EVENT_FLIP_COMPLETE, request.user_data));
    return 0;
}

DisplayState Display::read_commit(const drm_mode_atomic& request) const {
    const auto objects = user_array<const uint32_t>(request.objs_ptr, request.count_objs);
    const auto counts = user_array<const uint32_t>(request.count_props_ptr, request.count_objs);
    DisplayState next = state_;
    for (size_t i = 0, read = 0; i < objects.size(); ++i) {
        for (const size_t end = read + counts[i]; read < end; ++read) {
            const uint64_t value = user_array<const uint64_t>(request.prop_values_ptr, end)[read];
            next.values[check_property(objects[i], user_array<const uint32_t>(request.props_ptr, end)[read], value)] =
                value;
        }
    }
    if (next.values[mode] == state_.values[mode]) return next;
    next.mode = {};
    if (!next.values[mode]) return next;
    const auto blob = blobs_.find(next.values[mode]);
    if (blob == blobs_.end() || blob->second.size() != sizeof next.mode)
        refuse(EINVAL, "ATOMIC: MODE_ID is not a mode");
    std::memcpy(&next.mode, blob->second.data(), sizeof next.mode);
    return next;
}

void Display::check(const DisplayState& next) const {
    const auto& values = next.values;
    if (!values[mode] != !values[connector_crtc]) refuse(EINVAL, "a CRTC has a mode if it has a connector");
    if (!values[framebuffer] != !values[plane_crtc]) refuse(EINVAL, "a plane has a CRTC if it has a framebuffer");
    if (!values[mode] && (values[active] || values[plane_crtc])) refuse(EINVAL, "the CRTC is used, but has no mode");
    const uint32_t columns = next.mode.hdisplay, rows = next.mode.vdisplay;
    if (values[mode] && (std::min(columns, rows) == 0 || std::max(columns, rows) > max_size))
        refuse(EINVAL, "there is no mode of {} by {} pixels", columns, rows);
    if (!values[framebuffer]) return;

    const Framebuffer& shown = image(values[framebuffer]).framebuffer;
    if (!range_fits(values[source_x], values[source_width], uint64_t{shown.width} << 16) ||
        !range_fits(values[source_y], values[source_height], uint64_t{shown.height} << 16))
        refuse(ENOSPC, "the plane reaches past a framebuffer of {} by {} pixels", shown.width, shown.height);
    if (values[source_width] != values[width] << 16 || values[source_height] != values[height] << 16)
        refuse(ERANGE, "the plane cannot scale");
    if (values[x] || values[y] || values[width] != columns || values[height] != rows)
        refuse(EINVAL, "the plane must cover the mode's {} by {} pixels", columns, rows);
}

void Display::show(const DisplayState& next) {
    const DisplayState state = state_ = next;  // as other ioctls run during the wait
    if (!state.values[active] || !state.values[framebuffer]) return;
    const Framebuffer shown = image(state.values[framebuffer]).framebuffer;
    queue_.wait(shown.buffer->last_write);
    if (folder_.empty()) return;
    const hw::Picture picture = scan_out(shown, find_pixels(tilings_.get(), shown), state.values[source_x] >> 16,
                                         state.values[source_y] >> 16, state.mode.hdisplay, state.mode.vdisplay);
    if (const Result<void> written = write_frame(fmt::format("{}/frame-{:05}.png", folder_, frames_++), picture);
        !written) {
        log("the display's frames stop: {}", written.error().message);
        folder_.clear();
    }
}

}  // namespace tepui::sim
