#include "glx/screen.h"

#include <algorithm>

#include "wsi/x11.h"

namespace tepui::glx {
namespace {

constinit std::mutex mutex;

std::vector<std::shared_ptr<Screen>>& screens() {
    static auto* const all = new std::vector<std::shared_ptr<Screen>>;
    return *all;
}

int close_display(Display* display, XExtCodes* /*codes*/) {
    destroy_drawables(display);
    destroy_contexts(display);
    const std::lock_guard lock(mutex);
    std::erase_if(screens(), [&](const auto& screen) { return screen->display == display; });
    return 0;
}

}  // namespace

std::shared_ptr<Screen> find_screen(Display* display, int number) {
    if (!display || number < 0 || number >= ScreenCount(display)) return nullptr;
    const std::lock_guard lock(mutex);
    for (const std::shared_ptr<Screen>& screen : screens())
        if (screen->display == display && screen->number == number) return screen;

    auto connection = wsi::connect_xlib(display, number);
    auto opened = connection ? egl::open_screen(nullptr, connection.take()) : connection.error();
    if (!opened) return nullptr;
    auto screen = std::make_shared<Screen>();
    screen->display = display;
    screen->number = number;
    screen->egl = opened.take();
    screen->renderer = screen->egl->device->name();
    list_configs(*screen);
    on_close(display, close_display);
    return screens().emplace_back(std::move(screen));
}

const Config* lookup_config(GLXFBConfig handle) {
    const std::lock_guard lock(mutex);
    for (const std::shared_ptr<Screen>& screen : screens())
        for (const Config& config : screen->configs)
            if (config.handle() == handle) return &config;
    return nullptr;
}

Outcome<const Config&> find_config(GLXFBConfig handle) {
    if (const Config* config = lookup_config(handle)) return *config;
    return error(Code::bad_config, "{} is not a config", static_cast<void*>(handle));
}

Outcome<const Config&> find_config(Display* display, const XVisualInfo* visual) {
    const auto screen = visual ? find_screen(display, visual->screen) : nullptr;
    if (const Config* config = screen ? screen->config_of(visual->visualid) : nullptr) return *config;
    return error(Code::bad_value, "the visual does not support GL");
}

std::vector<std::pair<int, int>> pairs_of(const int* list) {
    std::vector<std::pair<int, int>> pairs;
    for (; list && list[0] != None; list += 2) pairs.emplace_back(list[0], list[1]);
    return pairs;
}

}  // namespace tepui::glx
