// Presents to an X server, through MIT-SHM or else through its socket. A window has one buffer: the server has copied
// it by the time that it answers the next frame's question for the window's size.
//
// Every request is a checked one whose error is thrown away, as Xlib's default handler would end the program.
#include "wsi/x11.h"

#include <X11/Xlib-xcb.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <xcb/shm.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "wsi/shared_image.h"

namespace tepui::wsi {
namespace {

struct Free {
    void operator()(void* memory) const { std::free(memory); }
};
template <class T>
using Malloced = std::unique_ptr<T, Free>;

template <class Reply, class Cookie>
Malloced<Reply> await(Reply* (*reply)(xcb_connection_t*, Cookie, xcb_generic_error_t**), xcb_connection_t* connection,
                      Cookie cookie) {
    xcb_generic_error_t* error = nullptr;
    Malloced<Reply> answer(reply(connection, cookie, &error));
    std::free(error);
    return answer;
}

void ignore_error(xcb_connection_t* connection, xcb_void_cookie_t cookie) {
    xcb_discard_reply(connection, cookie.sequence);
}

// Which drawables hold a format's pixels as they are. One without room for alpha drops it.
struct Layout {
    Format format;
    uint8_t depth;
    uint32_t red_mask;
};

constexpr Layout layouts[] = {
    {Format::bgra8_unorm, 24, 0xff0000}, {Format::bgra8_unorm, 32, 0xff0000},     {Format::bgrx8_unorm, 24, 0xff0000},
    {Format::b5g6r5_unorm, 16, 0xf800},  {Format::bgr10a2_unorm, 30, 0x3ff00000},
};

// Sending a descriptor through any but a local socket would break the connection.
bool can_share_memory(xcb_connection_t* connection) {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    getsockname(xcb_get_file_descriptor(connection), reinterpret_cast<sockaddr*>(&address), &size);
    const xcb_query_extension_reply_t* extension = xcb_get_extension_data(connection, &xcb_shm_id);
    if (address.ss_family != AF_UNIX || !extension || !extension->present) return false;
    const auto version = await(xcb_shm_query_version_reply, connection, xcb_shm_query_version(connection));
    return version && std::pair<int, int>(version->major_version, version->minor_version) >= std::pair(1, 2);
}

class X11Window final : public Window {
public:
    X11Window(xcb_connection_t* connection, xcb_drawable_t drawable, DrawableInfo info, bool shares_memory,
              std::shared_ptr<pipe::Device> device, Format format)
        : connection_(connection),
          drawable_(drawable),
          graphics_(xcb_generate_id(connection)),
          depth_(info.depth),
          shares_memory_(shares_memory),
          device_(std::move(device)),
          format_(format) {
        const uint32_t no_exposures = 0;
        send(xcb_create_gc_checked(connection, graphics_, drawable, XCB_GC_GRAPHICS_EXPOSURES, &no_exposures));
        resize(info.extent);
    }

    ~X11Window() override {
        detach();
        send(xcb_free_gc_checked(connection_, graphics_));
    }

    Extent extent() const override {
        const auto info = query_drawable(connection_, drawable_);
        return info ? clamped(info->extent) : image_->extent();
    }

    std::shared_ptr<pipe::Texture> acquire() override {
        const auto info = query_drawable(connection_, drawable_);
        gone_ = !info;
        if (info && clamped(info->extent) != image_->extent()) resize(info->extent);
        in_flight_ = false;
        return texture_;
    }

    uint32_t age() override {
        if (in_flight_) acquire();  // a frame that has begun keeps its size
        return has_frame_;
    }

    Result<void> present(pipe::Context& context, const Presentation& presentation) override {
        if (in_flight_) acquire();
        image_->update(context, *texture_);
        const auto [width, height] = image_->extent();
        const pipe::Rect whole{0, 0, INT32_MAX, INT32_MAX};
        // Damage is only a hint, and an X window forgets what was covered.
        const pipe::Rect area = from_top(presentation.only.value_or(whole), {width, height});
        if (area.width > 0 && area.height > 0) segment_ ? put_shared(area) : put_copy(area);
        has_frame_ = in_flight_ = true;
        if (xcb_flush(connection_) <= 0) return Failure{"the connection to the X server is lost"};
        if (gone_) return Failure{"the X window has been destroyed"};
        return {};
    }

    void reload(pipe::Context& context) override {
        acquire();
        const auto [width, height] = image_->extent();
        const auto image =
            await(xcb_get_image_reply, connection_,
                  xcb_get_image(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable_, 0, 0, width, height, UINT32_MAX));
        if (!image) return;
        const pipe::Pixels top_down{reinterpret_cast<std::byte*>(xcb_get_image_data(image.get())),
                                    xcb_get_image_data_length(image.get()) / static_cast<int>(height)};
        const pipe::Pixels to = context.map(*texture_, 0, {.width = width, .height = height},
                                            {pipe::Access::write | pipe::Access::discard_range});
        copy_rows(to, flipped(top_down, height), depth_ == 24 ? Format::bgrx8_unorm : format_, {width, height});
        context.unmap(*texture_);
    }

private:
    void send(xcb_void_cookie_t cookie) const { ignore_error(connection_, cookie); }

    Extent clamped(Extent extent) const {
        const uint32_t limit = device_->limits().texture_2d_size;
        return {std::clamp(extent.width, 1U, limit), std::clamp(extent.height, 1U, limit)};
    }

    void resize(Extent wanted) {
        const Extent extent = clamped(wanted);
        auto image = std::make_unique<SharedImage>(format_, extent);
        std::shared_ptr<pipe::Texture> texture = image->wrap(*device_);
        if (!texture)
            texture = device_->create_texture({.format = format_, .width = extent.width, .height = extent.height});
        image_ = std::move(image);
        texture_ = std::move(texture);
        has_frame_ = false;
        detach();
        if (shares_memory_) attach();
    }

    // A server in another container may refuse. XCB closes the descriptor.
    void attach() {
        const int descriptor = fcntl(image_->descriptor(), F_DUPFD_CLOEXEC, 0);
        if (descriptor < 0) return;
        const xcb_shm_seg_t segment = xcb_generate_id(connection_);
        const Malloced<xcb_generic_error_t> error(
            xcb_request_check(connection_, xcb_shm_attach_fd_checked(connection_, segment, descriptor, true)));
        if (!error) segment_ = segment;
    }

    void detach() {
        if (segment_) send(xcb_shm_detach_checked(connection_, std::exchange(segment_, 0)));
    }

    void put_shared(const pipe::Rect& area) {
        send(xcb_shm_put_image_checked(connection_, drawable_, graphics_, image_->stride() / format_info(format_).bytes,
                                       image_->extent().height, area.x, area.y, area.width, area.height, area.x, area.y,
                                       depth_, XCB_IMAGE_FORMAT_Z_PIXMAP, false, segment_, 0));
    }

    // In bands that fit a request, with rows padded to 32 bits.
    void put_copy(const pipe::Rect& area) {
        constexpr size_t header_bytes = 32, most_bytes = 1 << 20;
        const int32_t bytes = format_info(format_).bytes, stride = (area.width * bytes + 3) / 4 * 4;
        const size_t room =
            std::min(size_t{4} * xcb_get_maximum_request_length(connection_) - header_bytes, most_bytes);
        const int32_t band_rows = std::clamp(static_cast<int32_t>(room / stride), 1, area.height);
        std::vector<std::byte> band(size_t(band_rows) * stride);
        for (int32_t y = area.y; y < area.y + area.height; y += band_rows) {
            const int32_t rows = std::min(band_rows, area.y + area.height - y);
            pipe::Pixels from = image_->top_down();
            from.data += from.row_stride * y + ptrdiff_t{bytes} * area.x;
            copy_rows({band.data(), stride}, from, format_, {uint32_t(area.width), uint32_t(rows)});
            send(xcb_put_image_checked(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable_, graphics_, area.width, rows,
                                       area.x, y, 0, depth_, rows * stride, reinterpret_cast<uint8_t*>(band.data())));
        }
    }

    xcb_connection_t* connection_;
    xcb_drawable_t drawable_;
    xcb_gcontext_t graphics_;
    xcb_shm_seg_t segment_ = 0;
    uint8_t depth_;
    bool shares_memory_;
    std::shared_ptr<pipe::Device> device_;
    Format format_;
    std::unique_ptr<SharedImage> image_;
    std::shared_ptr<pipe::Texture> texture_;  // in the image's memory, if the driver can render there
    bool has_frame_ = false, gone_ = false;
    bool in_flight_ = false;  // the server may be reading the image
};

class X11Connection final : public Connection {
public:
    // `owner` closes the connection, if it is ours.
    X11Connection(xcb_connection_t* connection, const xcb_screen_t& screen, std::shared_ptr<void> owner, bool is_xlib)
        : connection_(connection),
          screen_(screen),
          owner_(std::move(owner)),
          is_xlib_(is_xlib),
          shares_memory_(can_share_memory(connection)) {}

    // One for each depth: the root window's, or else the first.
    std::vector<NativeVisual> visuals(Format format) const override {
        std::vector<NativeVisual> found;
        for (const Layout& layout : layouts) {
            const std::vector<uint32_t> ids =
                layout.format == linear_twin(format) ? ids_of(layout) : std::vector<uint32_t>();
            if (ids.empty()) continue;
            const bool has_root = std::ranges::count(ids, screen_.root_visual) != 0;
            found.push_back({has_root ? screen_.root_visual : ids[0], XCB_VISUAL_CLASS_TRUE_COLOR, layout.depth});
        }
        return found;
    }

    bool has_pixmaps() const override { return true; }

    void* dereference(void* pointer) const override {
        if (!pointer) return nullptr;
        return reinterpret_cast<void*>(is_xlib_ ? *static_cast<XID*>(pointer) : *static_cast<uint32_t*>(pointer));
    }

    Result<std::unique_ptr<Window>, WindowError> create_window(void* native, Native kind,
                                                               std::shared_ptr<pipe::Device> device,
                                                               Format format) override {
        const auto drawable = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(native));
        const auto info = query_drawable(connection_, drawable);
        if (!info || query_visual(connection_, drawable).has_value() != (kind == Native::window))
            return WindowError::invalid;
        if (!std::ranges::count(visuals(format), info->depth, &NativeVisual::depth)) return WindowError::mismatch;
        return std::make_unique<X11Window>(connection_, drawable, *info, shares_memory_, std::move(device), format);
    }

private:
    std::vector<uint32_t> ids_of(const Layout& layout) const {
        const xcb_setup_t* setup = xcb_get_setup(connection_);
        const std::span formats(xcb_setup_pixmap_formats(setup), setup->pixmap_formats_len);
        const auto stored = std::ranges::find(formats, layout.depth, &xcb_format_t::depth);
        static_assert(std::endian::native == std::endian::little);
        if (setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST || stored == formats.end() ||
            stored->bits_per_pixel != 8 * format_info(layout.format).bytes)
            return {};
        std::vector<uint32_t> ids;
        for (auto each = xcb_screen_allowed_depths_iterator(&screen_); each.rem; xcb_depth_next(&each))
            for (const xcb_visualtype_t& visual : std::span(xcb_depth_visuals(each.data), each.data->visuals_len))
                if (each.data->depth == layout.depth && visual._class == XCB_VISUAL_CLASS_TRUE_COLOR &&
                    visual.red_mask == layout.red_mask)
                    ids.push_back(visual.visual_id);
        return ids;
    }

    xcb_connection_t* connection_;
    const xcb_screen_t& screen_;
    std::shared_ptr<void> owner_;
    bool is_xlib_, shares_memory_;
};

Result<std::unique_ptr<Connection>> connect(xcb_connection_t* connection, int screen, bool is_xlib) {
    std::shared_ptr<void> owner;
    int default_screen = 0;
    if (!connection) owner.reset(connection = xcb_connect(nullptr, &default_screen), xcb_disconnect);
    if (xcb_connection_has_error(connection)) return Failure{"cannot connect to an X server"};
    if (screen < 0) screen = default_screen;
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(connection));
    if (screen >= screens.rem) return Failure{fmt::format("the X server has no screen {}", screen)};
    for (; screen > 0; --screen) xcb_screen_next(&screens);
    return std::make_unique<X11Connection>(connection, *screens.data, std::move(owner), is_xlib);
}

}  // namespace

std::optional<DrawableInfo> query_drawable(xcb_connection_t* connection, uint32_t drawable) {
    const auto reply = await(xcb_get_geometry_reply, connection, xcb_get_geometry(connection, drawable));
    if (!reply) return std::nullopt;
    return DrawableInfo{{reply->width, reply->height}, reply->depth};
}

std::optional<uint32_t> query_visual(xcb_connection_t* connection, uint32_t window) {
    const auto reply =
        await(xcb_get_window_attributes_reply, connection, xcb_get_window_attributes(connection, window));
    return reply ? std::optional(reply->visual) : std::nullopt;
}

Result<std::unique_ptr<Connection>> connect_xlib(void* native_display, int screen) {
    auto* const display = static_cast<Display*>(native_display);
    if (!display) return connect(nullptr, screen, true);
    return connect(XGetXCBConnection(display), screen < 0 ? DefaultScreen(display) : screen, true);
}

Result<std::unique_ptr<Connection>> connect_xcb(void* native_display, int screen) {
    return connect(static_cast<xcb_connection_t*>(native_display), screen, false);
}

}  // namespace tepui::wsi
