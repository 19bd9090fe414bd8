// Configs, and the X visuals that stand for them.
#include <algorithm>
#include <cstdlib>

#include "glx/entry_point.h"
#include "glx/screen.h"

namespace tepui::glx {
namespace {

constexpr int dont_care = static_cast<int>(GLX_DONT_CARE);
constexpr int accumulation_bits = 16;  // every drawable gets that buffer when it is first used

constexpr std::pair<int, EGLint> egl_attributes[] = {
    {GLX_BUFFER_SIZE, EGL_BUFFER_SIZE},
    {GLX_RED_SIZE, EGL_RED_SIZE},
    {GLX_GREEN_SIZE, EGL_GREEN_SIZE},
    {GLX_BLUE_SIZE, EGL_BLUE_SIZE},
    {GLX_ALPHA_SIZE, EGL_ALPHA_SIZE},
    {GLX_DEPTH_SIZE, EGL_DEPTH_SIZE},
    {GLX_STENCIL_SIZE, EGL_STENCIL_SIZE},
    {GLX_SAMPLE_BUFFERS, EGL_SAMPLE_BUFFERS},
    {GLX_SAMPLES, EGL_SAMPLES},
    {GLX_MAX_PBUFFER_WIDTH, EGL_MAX_PBUFFER_WIDTH},
    {GLX_MAX_PBUFFER_HEIGHT, EGL_MAX_PBUFFER_HEIGHT},
    {GLX_MAX_PBUFFER_PIXELS, EGL_MAX_PBUFFER_PIXELS},
    {GLX_BIND_TO_TEXTURE_RGB_EXT, EGL_BIND_TO_TEXTURE_RGB},
    {GLX_BIND_TO_TEXTURE_RGBA_EXT, EGL_BIND_TO_TEXTURE_RGBA},
};

// What glXChooseFBConfig was asked for, over the defaults of GLX 1.4, table 3.4.
using Wishes = std::map<int, int>;

Wishes default_wishes() {
    return {{GLX_LEVEL, 0},
            {GLX_STEREO, False},
            {GLX_RENDER_TYPE, GLX_RGBA_BIT},
            {GLX_DRAWABLE_TYPE, GLX_WINDOW_BIT},
            {GLX_TRANSPARENT_TYPE, GLX_NONE}};
}

bool satisfies(const Config& config, int name, int wanted) {
    const std::optional<int> value = config.attribute(name);
    if (wanted == dont_care || !value) return value.has_value();
    switch (name) {
    case GLX_RENDER_TYPE:
    case GLX_DRAWABLE_TYPE:
    case GLX_BIND_TO_TEXTURE_TARGETS_EXT: return (*value & wanted) == wanted;
    case GLX_VISUAL_ID:
    case GLX_MAX_PBUFFER_WIDTH:
    case GLX_MAX_PBUFFER_HEIGHT:
    case GLX_MAX_PBUFFER_PIXELS:
    case GLX_TRANSPARENT_INDEX_VALUE ... GLX_TRANSPARENT_ALPHA_VALUE: return true;
    case GLX_BUFFER_SIZE:
    case GLX_AUX_BUFFERS ... GLX_ACCUM_ALPHA_SIZE:
    case GLX_SAMPLE_BUFFERS:
    case GLX_SAMPLES: return *value >= wanted;
    default: return *value == wanted;
    }
}

// Best first, by section 3.3.3.
std::vector<const Config*> choose(const Screen& screen, Wishes wishes) {
    if (const auto id = wishes.find(GLX_FBCONFIG_ID); id != wishes.end() && id->second != dont_care) wishes = {*id};
    std::vector<const Config*> chosen;
    for (const Config& config : screen.configs)
        if (std::ranges::all_of(wishes, [&](auto wish) { return satisfies(config, wish.first, wish.second); }))
            chosen.push_back(&config);

    const auto rank = [&](const Config* config) {
        const auto value = [&](int name) { return *config->attribute(name); };
        const auto if_wanted = [&](int name) { return wishes.contains(name) && wishes.at(name) > 0 ? value(name) : 0; };
        const int depth = if_wanted(GLX_DEPTH_SIZE) ? -value(GLX_DEPTH_SIZE) : value(GLX_DEPTH_SIZE);
        return std::array{value(GLX_CONFIG_CAVEAT),
                          -(if_wanted(GLX_RED_SIZE) + if_wanted(GLX_GREEN_SIZE) + if_wanted(GLX_BLUE_SIZE) +
                            if_wanted(GLX_ALPHA_SIZE)),
                          value(GLX_BUFFER_SIZE),
                          value(GLX_DOUBLEBUFFER),
                          value(GLX_SAMPLES),
                          depth,
                          value(GLX_STENCIL_SIZE),
                          config->id};
    };
    std::ranges::sort(chosen, {}, rank);
    return chosen;
}

// For XFree.
Outcome<GLXFBConfig*> hand_over(const std::vector<const Config*>& configs, int* count) {
    if (count) *count = 0;
    if (configs.empty() || !count) return nullptr;
    auto* const list = static_cast<GLXFBConfig*>(std::calloc(configs.size(), sizeof(GLXFBConfig)));
    if (!list) throw std::bad_alloc();
    for (const Config* config : configs) list[(*count)++] = config->handle();
    return list;
}

XVisualInfo* describe_visual(const Screen& screen, VisualID visual) {
    XVisualInfo wanted{.visualid = visual, .screen = screen.number};
    int count = 0;
    return XGetVisualInfo(screen.display, VisualIDMask | VisualScreenMask, &wanted, &count);
}

Outcome<GLXFBConfig*> get_configs(Display* display, int number, int* count) {
    std::vector<const Config*> all;
    if (const auto screen = find_screen(display, number))
        for (const Config& config : screen->configs) all.push_back(&config);
    return hand_over(all, count);
}

Outcome<GLXFBConfig*> choose_config(Display* display, int number, const int* list, int* count) {
    const auto screen = find_screen(display, number);
    if (!screen || !list) return get_configs(display, number, count);
    Wishes wishes = default_wishes();
    for (const auto& [name, value] : pairs_of(list)) wishes[name] = value;
    return hand_over(choose(*screen, wishes), count);
}

// In its list, four of the attributes have no value.
Outcome<XVisualInfo*> choose_visual(Display* display, int number, int* list) {
    const auto screen = find_screen(display, number);
    if (!screen) return nullptr;
    Wishes wishes = default_wishes();
    wishes.insert({{GLX_RGBA, False}, {GLX_DOUBLEBUFFER, False}});
    while (list && *list != None) {
        const int name = *list++;
        const bool is_flag = name == GLX_USE_GL || name == GLX_RGBA || name == GLX_DOUBLEBUFFER || name == GLX_STEREO;
        wishes[name] = is_flag ? True : *list++;
    }
    for (const Config* config : choose(*screen, wishes))
        if (screen->config_of(config->visual) == config) return describe_visual(*screen, config->visual);
    return nullptr;
}

int store_attribute(const Config& config, int name, int* value) {
    const std::optional<int> answer = config.attribute(name);
    if (!answer || !value) return GLX_BAD_ATTRIBUTE;
    *value = *answer;
    return Success;
}

Outcome<int> get_config_attribute(Display* /*display*/, GLXFBConfig handle, int name, int* value) {
    const Config* config = lookup_config(handle);
    return config ? store_attribute(*config, name, value) : GLX_BAD_VISUAL;
}

Outcome<int> get_visual_attribute(Display* display, XVisualInfo* visual, int name, int* value) {
    const auto config = find_config(display, visual);
    if (value && (name == GLX_USE_GL || (name == GLX_VISUAL_ID && config))) {
        *value = name == GLX_USE_GL ? bool(config) : static_cast<int>(visual->visualid);
        return Success;
    }
    return config ? store_attribute(*config, name, value) : GLX_BAD_VISUAL;
}

Outcome<XVisualInfo*> get_visual(Display* /*display*/, GLXFBConfig handle) {
    const Config& config = TRY(find_config(handle));
    return config.visual ? describe_visual(*config.screen, config.visual) : nullptr;
}

// The true-colour visuals that have the same pixels as one, which comes first.
std::vector<VisualID> visuals_like(const Screen& screen, VisualID visual) {
    using List = std::unique_ptr<XVisualInfo[], decltype([](void* list) { XFree(list); })>;
    const List model(describe_visual(screen, visual));
    if (!model) return {visual};
    int count = 0;
    const long same = VisualScreenMask | VisualDepthMask | VisualClassMask | VisualRedMaskMask;
    const List all(XGetVisualInfo(screen.display, same, model.get(), &count));
    std::vector<VisualID> ids{visual};
    for (int i = 0; i < count; ++i)
        if (all[i].visualid != visual) ids.push_back(all[i].visualid);
    return ids;
}

// A program that names only a visual gets the config that owns it. The richest configs come first, as a server may have
// few visuals: then the others share the first. Spare visuals stand for the richest.
void assign_visuals(Screen& screen) {
    std::map<VisualID, std::vector<Config*>> families;
    for (Config& config : screen.configs)
        if (config.visual) families[config.visual].push_back(&config);
    for (auto& [first, configs] : families) {
        std::ranges::stable_sort(configs, {}, [](const Config* config) {
            return std::array{*config->attribute(GLX_SAMPLES), int{config->srgb}, -*config->attribute(GLX_STENCIL_SIZE),
                              -*config->attribute(GLX_ALPHA_SIZE), -int{config->double_buffered}};
        });
        const std::vector<VisualID> ids = visuals_like(screen, first);
        for (size_t i = 0; i < ids.size(); ++i) {
            if (i < configs.size()) configs[i]->visual = ids[i];
            screen.visuals[ids[i]] = configs[i < configs.size() ? i : 0];
        }
    }
}

}  // namespace

std::optional<int> Config::attribute(int name) const {
    for (const auto& [own, of_egl] : egl_attributes)
        if (own == name) return buffers.attribute(of_egl);
    switch (name) {
    case GLX_FBCONFIG_ID: return id;
    case GLX_SCREEN: return screen->number;
    case GLX_VISUAL_ID: return visual;
    case GLX_X_RENDERABLE: return visual != 0;
    case GLX_X_VISUAL_TYPE: return visual ? GLX_TRUE_COLOR : GLX_NONE;
    case GLX_DRAWABLE_TYPE:
        return GLX_PBUFFER_BIT | (visual ? GLX_WINDOW_BIT : 0) |
               (buffers.surface_types & EGL_PIXMAP_BIT ? GLX_PIXMAP_BIT : 0);
    case GLX_DOUBLEBUFFER: return double_buffered;
    case GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB: return srgb;
    case GLX_CONFIG_CAVEAT: return buffers.attribute(EGL_CONFIG_CAVEAT) == EGL_NONE ? GLX_NONE : GLX_SLOW_CONFIG;
    case GLX_RENDER_TYPE: return GLX_RGBA_BIT;
    case GLX_BIND_TO_TEXTURE_TARGETS_EXT: return GLX_TEXTURE_2D_BIT_EXT;
    case GLX_TRANSPARENT_TYPE: return GLX_NONE;
    case GLX_ACCUM_RED_SIZE ... GLX_ACCUM_ALPHA_SIZE: return accumulation_bits;
    case GLX_USE_GL:
    case GLX_RGBA: return True;
    case GLX_LEVEL:
    case GLX_STEREO:
    case GLX_AUX_BUFFERS:
    case GLX_BIND_TO_MIPMAP_TEXTURE_EXT:
    case GLX_Y_INVERTED_EXT:
    case GLX_TRANSPARENT_INDEX_VALUE ... GLX_TRANSPARENT_ALPHA_VALUE: return 0;
    default: return std::nullopt;
    }
}

void list_configs(Screen& screen) {
    for (const bool srgb : {false, true}) {
        for (const egl::Config& buffers : screen.egl->configs) {
            if (format_info(buffers.color).kind() == ChannelKind::floating) continue;
            if (srgb && !format_info(srgb_twin(buffers.color)).srgb) continue;
            for (const bool double_buffered : {true, false})
                screen.configs.push_back({&screen, static_cast<int>(screen.configs.size() + 1), buffers,
                                          double_buffered, srgb, buffers.visual.id});
        }
    }
    assign_visuals(screen);
}

EntryPoints config_entry_points() {
    static const EntryPoint entries[] = {
        GLX_ENTRY(glXChooseFBConfig, choose_config, none),
        GLX_ENTRY(glXChooseVisual, choose_visual, none),
        GLX_ENTRY(glXGetConfig, get_visual_attribute, none),
        GLX_ENTRY(glXGetFBConfigAttrib, get_config_attribute, none),
        GLX_ENTRY(glXGetFBConfigs, get_configs, none),
        GLX_ENTRY(glXGetVisualFromFBConfig, get_visual, none),
    };
    return entries;
}

}  // namespace tepui::glx
