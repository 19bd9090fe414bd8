// GLX is a second face of EGL's screens, contexts and surfaces. Of the X server it needs only windows and pixmaps.
#pragma once

#include <map>

#include "egl/context.h"
#include "glx/error.h"

namespace tepui::glx {

struct Screen;

// A GLXFBConfig is the address of one.
struct Config {
    const Screen* screen;
    int id;
    egl::Config buffers;
    bool double_buffered, srgb;
    VisualID visual;  // or zero

    // Nothing for a name that is not an attribute of configs.
    std::optional<int> attribute(int name) const;
    GLXFBConfig handle() const { return reinterpret_cast<GLXFBConfig>(const_cast<Config*>(this)); }
};

// It lives until its display is closed, and then while a context that was made or bound on it is current.
struct Screen : std::enable_shared_from_this<Screen> {
    Display* display;
    int number;
    std::atomic<bool> closed = false;
    std::shared_ptr<egl::Screen> egl;
    std::string renderer;
    std::vector<Config> configs;
    std::map<VisualID, const Config*> visuals;  // what each means to the functions of GLX 1.2

    const Config* config_of(VisualID visual) const { return visuals.contains(visual) ? visuals.at(visual) : nullptr; }
};

// Opens it at the first call. Null if there is no such screen, or the driver cannot start.
std::shared_ptr<Screen> find_screen(Display* display, int number);
// Null if it is none of ours.
const Config* lookup_config(GLXFBConfig handle);
Outcome<const Config&> find_config(GLXFBConfig handle);
Outcome<const Config&> find_config(Display* display, const XVisualInfo* visual);
// The same config on `display`, which may be another connection to its server. Whatever keeps a display finds it here
// or through find_screen(), as only then do we hear that it closes.
Outcome<const Config&> find_config(Display* display, const Config& config);

void list_configs(Screen& screen);
// For when a display closes.
void destroy_contexts(Display* display);
void destroy_drawables(Display* display);

// Pairs of a name and a value, up to None.
std::vector<std::pair<int, int>> pairs_of(const int* list);

}  // namespace tepui::glx
