// What EGL needs of a window system.
#pragma once

#include <span>
#include <vector>

#include "pipe/device.h"
#include "util/result.h"

namespace tepui::wsi {

struct Extent {
    uint32_t width = 0, height = 0;

    bool operator==(const Extent&) const = default;
};

struct Presentation {
    std::span<const pipe::Rect> damage;  // from the bottom left corner; none stands for the whole window
    bool synchronized = true;            // at most one frame for each that the screen shows
    bool preserve = false;               // the next frame starts with this one's pixels
    std::optional<pipe::Rect> only;      // on X11, the rest of the window stays as it is
};

// A chain of colour buffers, used by one thread at a time. Any call may throw std::bad_alloc.
class Window {
public:
    virtual ~Window() = default;

    // A frame keeps the size that the window had when the frame was acquired.
    virtual Extent extent() const = 0;
    // The texture to draw this frame in: the same one until it is presented.
    virtual std::shared_ptr<pipe::Texture> acquire() = 0;
    // Acquires, and tells how many frames old the texture's pixels are: 0 if they belong to none.
    virtual uint32_t age() = 0;
    // Shows the frame, which `context` drew. Fails once the window or its server has gone.
    virtual Result<void> present(pipe::Context& context, const Presentation& presentation) = 0;
    // Takes over what the window system has drawn there, if it can draw.
    virtual void reload(pipe::Context& /*context*/) {}
};

enum class Native : bool { window, pixmap };
enum class WindowError : uint8_t { invalid, in_use, mismatch };

// A kind of window. A system that has no names for them has one, of zeros, for each format that it can show.
struct NativeVisual {
    uint32_t id = 0;
    uint8_t type = 0, depth = 0;
};

class Connection {
public:
    virtual ~Connection() = default;

    virtual std::vector<NativeVisual> visuals(Format format) const = 0;
    virtual bool has_pixmaps() const { return false; }
    // The native handle, from the argument of eglCreatePlatformWindowSurface.
    virtual void* dereference(void* pointer) const { return pointer; }
    // The window must go before the connection does.
    virtual Result<std::unique_ptr<Window>, WindowError> create_window(void* native, Native kind,
                                                                       std::shared_ptr<pipe::Device> device,
                                                                       Format format) = 0;
};

// Uses the application's wl_display or, given none, opens the default one.
Result<std::unique_ptr<Connection>> connect_wayland(void* native_display, int screen);

}  // namespace tepui::wsi
