#include "glx/screen.h"

#include <algorithm>

#include "wsi/x11.h"

namespace tepui::glx {
namespace {

// Never held across a request, which waits for any thread that is in XLockDisplay and may be calling us.
constinit std::mutex mutex;

std::vector<std::shared_ptr<Screen>>& screens() {
    static auto* const all = new std::vector<std::shared_ptr<Screen>>;
    return *all;
}

int close_display(Display* display, XExtCodes* /*codes*/) {
    destroy_drawables(display);
    destroy_contexts(display);
    const std::lock_guard lock(mutex);
    for (const std::shared_ptr<Screen>& screen : screens())
        if (screen->display == display) screen->closed = true;
    std::erase_if(screens(), [](const auto& screen) { return screen->closed.load(); });
    return 0;
}

// With the lock held.
std::shared_ptr<Screen> lookup_screen(Display* display, int number) {
    for (const std::shared_ptr<Screen>& screen : screens())
        if (screen->display == display && screen->number == number) return screen;
    return nullptr;
}

}  // namespace

std::shared_ptr<Screen> find_screen(Display* display, int number) {
    if (!display || number < 0 || number >= ScreenCount(display)) return nullptr;
    std::unique_lock lock(mutex);
    if (auto known = lookup_screen(display, number)) return known;
    lock.unlock();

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
    lock.lock();
    if (auto known = lookup_screen(display, number)) return known;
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

Outcome<const Config&> find_config(Display* display, const Config& config) {
    if (const auto screen = find_screen(display, config.screen->number))
        for (const Config& each : screen->configs)
            if (each.id == config.id && each.visual == config.visual) return each;
    return error(Code::bad_match, "config {} belongs to another server", config.id);
}

std::vector<std::pair<int, int>> pairs_of(const int* list) {
    std::vector<std::pair<int, int>> pairs;
    for (; list && list[0] != None; list += 2) pairs.emplace_back(list[0], list[1]);
    return pairs;
}

}  // namespace tepui::glx
