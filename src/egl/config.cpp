#include "egl/config.h"

#include <algorithm>

#include "egl/attributes.h"
#include "egl/display.h"
#include "egl/entry_point.h"
#include "gl/frontend.h"

namespace tepui::egl {
namespace {

// The lower id wins a tie in eglChooseConfig, and programs that take the first config expect 8 bits a channel.
constexpr Format color_formats[] = {Format::bgra8_unorm, Format::bgrx8_unorm, Format::b5g6r5_unorm,
                                    Format::bgr10a2_unorm, Format::rgba16_float};
constexpr Format depth_stencil_formats[] = {Format::none, Format::d16_unorm, Format::d24_unorm_x8,
                                            Format::d24_unorm_s8_uint};

enum class Match : uint8_t { exact, at_least, mask, ignored };

struct Criterion {
    EGLint name;
    Match match;
    EGLint wanted;
};

// With the defaults of EGL 1.5, table 3.4.
constexpr std::array default_criteria = std::to_array<Criterion>({
    {EGL_ALPHA_MASK_SIZE, Match::at_least, 0},
    {EGL_ALPHA_SIZE, Match::at_least, 0},
    {EGL_BIND_TO_TEXTURE_RGB, Match::exact, EGL_DONT_CARE},
    {EGL_BIND_TO_TEXTURE_RGBA, Match::exact, EGL_DONT_CARE},
    {EGL_BLUE_SIZE, Match::at_least, 0},
    {EGL_BUFFER_SIZE, Match::at_least, 0},
    {EGL_COLOR_BUFFER_TYPE, Match::exact, EGL_RGB_BUFFER},
    {EGL_COLOR_COMPONENT_TYPE_EXT, Match::exact, EGL_COLOR_COMPONENT_TYPE_FIXED_EXT},
    {EGL_CONFIG_CAVEAT, Match::exact, EGL_DONT_CARE},
    {EGL_CONFIG_ID, Match::exact, EGL_DONT_CARE},
    {EGL_CONFORMANT, Match::mask, 0},
    {EGL_DEPTH_SIZE, Match::at_least, 0},
    {EGL_GREEN_SIZE, Match::at_least, 0},
    {EGL_LEVEL, Match::exact, 0},
    {EGL_LUMINANCE_SIZE, Match::at_least, 0},
    {EGL_MATCH_NATIVE_PIXMAP, Match::exact, EGL_NONE},
    {EGL_MAX_PBUFFER_HEIGHT, Match::ignored},
    {EGL_MAX_PBUFFER_PIXELS, Match::ignored},
    {EGL_MAX_PBUFFER_WIDTH, Match::ignored},
    {EGL_MAX_SWAP_INTERVAL, Match::exact, EGL_DONT_CARE},
    {EGL_MIN_SWAP_INTERVAL, Match::exact, EGL_DONT_CARE},
    {EGL_NATIVE_RENDERABLE, Match::exact, EGL_DONT_CARE},
    {EGL_NATIVE_VISUAL_ID, Match::ignored},
    {EGL_NATIVE_VISUAL_TYPE, Match::exact, EGL_DONT_CARE},
    {EGL_RED_SIZE, Match::at_least, 0},
    // But for this one, which is OpenGL ES 1 there. No config has that, and GTK, among others, leaves it unset.
    {EGL_RENDERABLE_TYPE, Match::mask, 0},
    {EGL_SAMPLE_BUFFERS, Match::at_least, 0},
    {EGL_SAMPLES, Match::at_least, 0},
    {EGL_STENCIL_SIZE, Match::at_least, 0},
    {EGL_SURFACE_TYPE, Match::mask, EGL_WINDOW_BIT},
    {EGL_TRANSPARENT_BLUE_VALUE, Match::ignored},  // as no config is transparent
    {EGL_TRANSPARENT_GREEN_VALUE, Match::ignored},
    {EGL_TRANSPARENT_RED_VALUE, Match::ignored},
    {EGL_TRANSPARENT_TYPE, Match::exact, EGL_NONE},
});

bool is_valid_request(const Criterion& criterion, const Attribute& attribute) {
    if (attribute.value == EGL_DONT_CARE)
        return attribute.name != EGL_LEVEL && attribute.name != EGL_MATCH_NATIVE_PIXMAP;
    const auto among = [&](std::initializer_list<EGLint> choices) { return bool(attribute.one_of(choices)); };
    switch (attribute.name) {
    case EGL_BIND_TO_TEXTURE_RGB:
    case EGL_BIND_TO_TEXTURE_RGBA:
    case EGL_NATIVE_RENDERABLE: return among({EGL_FALSE, EGL_TRUE});
    case EGL_COLOR_BUFFER_TYPE: return among({EGL_RGB_BUFFER, EGL_LUMINANCE_BUFFER});
    case EGL_COLOR_COMPONENT_TYPE_EXT:
        return among({EGL_COLOR_COMPONENT_TYPE_FIXED_EXT, EGL_COLOR_COMPONENT_TYPE_FLOAT_EXT});
    case EGL_CONFIG_CAVEAT: return among({EGL_NONE, EGL_SLOW_CONFIG, EGL_NON_CONFORMANT_CONFIG});
    case EGL_TRANSPARENT_TYPE: return among({EGL_NONE, EGL_TRANSPARENT_RGB});
    default: return criterion.match != Match::at_least || attribute.value >= 0;
    }
}

// What eglChooseConfig was asked for.
class Request {
public:
    Status set(const Attribute& attribute) {
        for (Criterion& criterion : criteria_) {
            if (criterion.name != attribute.name) continue;
            if (!is_valid_request(criterion, attribute)) return attribute.bad_value();
            criterion.wanted = static_cast<EGLint>(attribute.value);
            return {};
        }
        return attribute.unknown();
    }

    bool matches(const Config& config) const {
        if (wanted(EGL_CONFIG_ID) != EGL_DONT_CARE) return config.id == wanted(EGL_CONFIG_ID);
        return std::all_of(criteria_.begin(), criteria_.end(), [&](const Criterion& criterion) {
            // Without native visuals, their type is ignored.
            if (criterion.wanted == EGL_DONT_CARE || (criterion.name == EGL_NATIVE_VISUAL_TYPE && !config.visual.type))
                return true;
            const EGLint value = config.attribute(criterion.name).value_or(EGL_NONE);
            switch (criterion.match) {
            case Match::exact: return value == criterion.wanted;
            case Match::at_least: return value >= criterion.wanted;
            case Match::mask: return (value & criterion.wanted) == criterion.wanted;
            default: return true;
            }
        });
    }

    // Lowest first, by the rules of section 3.4.1.2 that tell our configs apart.
    std::array<EGLint, 8> rank(const Config& config) const {
        const auto value = [&](EGLint name) { return *config.attribute(name); };
        EGLint wanted_bits = 0;
        for (const EGLint channel : {EGL_RED_SIZE, EGL_GREEN_SIZE, EGL_BLUE_SIZE, EGL_ALPHA_SIZE})
            if (wanted(channel) > 0) wanted_bits += value(channel);
        return {value(EGL_CONFIG_CAVEAT),
                value(EGL_COLOR_COMPONENT_TYPE_EXT),
                -wanted_bits,
                value(EGL_BUFFER_SIZE),
                value(EGL_SAMPLES),
                value(EGL_DEPTH_SIZE),
                value(EGL_STENCIL_SIZE),
                config.id};
    }

private:
    EGLint wanted(EGLint name) const {
        return std::find_if(criteria_.begin(), criteria_.end(), [&](auto& each) { return each.name == name; })->wanted;
    }

    std::remove_const_t<decltype(default_criteria)> criteria_ = default_criteria;
};

Status store_configs(const std::vector<Config>& configs, EGLConfig* destination, EGLint capacity, EGLint* count) {
    std::vector<void*> handles;
    for (const Config& config : configs) handles.push_back(reinterpret_cast<EGLConfig>(intptr_t{config.id}));
    return store_list(handles, destination, capacity, count);
}

Status get_configs(EGLDisplay display, EGLConfig* configs, EGLint capacity, EGLint* count) {
    return store_configs(TRY(find_screen(display))->configs, configs, capacity, count);
}

Status choose_config(EGLDisplay display, const Attributes& attributes, EGLConfig* configs, EGLint capacity,
                     EGLint* count) {
    std::vector<Config> chosen = TRY(find_screen(display))->configs;
    Request request;
    for (const Attribute& attribute : attributes) TRY(request.set(attribute));
    std::erase_if(chosen, [&](const Config& config) { return !request.matches(config); });
    std::sort(chosen.begin(), chosen.end(), [&](auto& a, auto& b) { return request.rank(a) < request.rank(b); });
    return store_configs(chosen, configs, capacity, count);
}

Status get_config_attrib(EGLDisplay display, EGLConfig config, EGLint name, EGLint* value) {
    const auto screen = TRY(find_screen(display));
    const std::optional<EGLint> answer = TRY(screen->find_config(config)).attribute(name);
    return answer ? store(value, *answer) : Attribute{name}.unknown();
}

EGLint supported_apis(const pipe::Device& device) {
    const unsigned es = gl::max_version(device, gl::Api::es);
    const bool desktop = gl::max_version(device, gl::Api::core) || gl::max_version(device, gl::Api::compatibility);
    return (es >= 20 ? EGL_OPENGL_ES2_BIT : 0) | (es >= 30 ? EGL_OPENGL_ES3_BIT : 0) | (desktop ? EGL_OPENGL_BIT : 0);
}

}  // namespace

std::optional<EGLint> Config::attribute(EGLAttrib name) const {
    const FormatInfo& info = format_info(color);
    const auto& [red, green, blue, alpha] = info.channels;
    const bool bindable = samples == 1 && red.bits <= 8;
    switch (name) {
    case EGL_CONFIG_ID: return id;
    case EGL_RED_SIZE: return red.bits;
    case EGL_GREEN_SIZE: return green.bits;
    case EGL_BLUE_SIZE: return blue.bits;
    case EGL_ALPHA_SIZE: return alpha.bits;
    case EGL_BUFFER_SIZE: return red.bits + green.bits + blue.bits + alpha.bits;
    case EGL_DEPTH_SIZE: return format_info(depth_stencil).depth.bits;
    case EGL_STENCIL_SIZE: return format_info(depth_stencil).stencil.bits;
    case EGL_SAMPLE_BUFFERS: return samples > 1;
    case EGL_SAMPLES: return samples > 1 ? samples : 0;
    case EGL_COLOR_BUFFER_TYPE: return EGL_RGB_BUFFER;
    case EGL_COLOR_COMPONENT_TYPE_EXT:
        return red.kind == ChannelKind::floating ? EGL_COLOR_COMPONENT_TYPE_FLOAT_EXT
                                                 : EGL_COLOR_COMPONENT_TYPE_FIXED_EXT;
    case EGL_BIND_TO_TEXTURE_RGB: return bindable;
    case EGL_BIND_TO_TEXTURE_RGBA: return bindable && alpha;
    case EGL_SURFACE_TYPE: return surface_types;
    case EGL_RENDERABLE_TYPE:
    case EGL_CONFORMANT: return apis;
    case EGL_MAX_PBUFFER_WIDTH:
    case EGL_MAX_PBUFFER_HEIGHT: return max_size;
    case EGL_MAX_PBUFFER_PIXELS: return std::min<int64_t>(int64_t{max_size} * max_size, INT32_MAX);
    case EGL_MAX_SWAP_INTERVAL: return 1;
    // More bits sort first, so without the caveat a program that asks for any colour would get two bits of alpha, and
    // miss the 8-bit fast paths of drivers and compositors. No other config may have it: programs pass over them.
    case EGL_CONFIG_CAVEAT: return red.bits == 10 ? EGL_SLOW_CONFIG : EGL_NONE;
    case EGL_NATIVE_RENDERABLE: return (surface_types & EGL_PIXMAP_BIT) != 0;
    case EGL_NATIVE_VISUAL_ID: return visual.id;
    case EGL_NATIVE_VISUAL_TYPE: return visual.type ? visual.type : EGL_NONE;
    case EGL_TRANSPARENT_TYPE: return EGL_NONE;
    case EGL_ALPHA_MASK_SIZE:
    case EGL_LEVEL:
    case EGL_LUMINANCE_SIZE:
    case EGL_MIN_SWAP_INTERVAL:
    case EGL_TRANSPARENT_RED_VALUE:
    case EGL_TRANSPARENT_GREEN_VALUE:
    case EGL_TRANSPARENT_BLUE_VALUE: return 0;
    default: return std::nullopt;
    }
}

std::vector<Config> list_configs(const pipe::Device& device, const wsi::Connection* connection) {
    const pipe::Limits& limits = device.limits();
    const EGLint apis = supported_apis(device);
    std::vector<Config> configs;
    for (const Format color : color_formats) {
        EGLint surface_types = EGL_PBUFFER_BIT | EGL_SWAP_BEHAVIOR_PRESERVED_BIT;
        std::vector<wsi::NativeVisual> visuals = connection ? connection->visuals(color) : decltype(visuals)();
        if (!visuals.empty()) surface_types |= EGL_WINDOW_BIT | (connection->has_pixmaps() ? EGL_PIXMAP_BIT : 0);
        if (visuals.empty()) visuals.emplace_back();
        const auto add = [&](uint8_t samples, const wsi::NativeVisual& visual) {
            const auto renders = [&](Format f) { return device.supports(f, pipe::Usage::render_target, samples); };
            for (const Format depth_stencil : depth_stencil_formats)
                if (renders(color) && (depth_stencil == Format::none || renders(depth_stencil)))
                    configs.push_back({static_cast<EGLint>(configs.size() + 1), color, depth_stencil, samples,
                                       surface_types & ~(samples > 1 ? EGL_PIXMAP_BIT : 0), apis,
                                       static_cast<EGLint>(limits.texture_2d_size), visual});
        };
        for (const wsi::NativeVisual& visual : visuals) {
            add(1, visual);
            if (limits.samples > 1) add(limits.samples, visual);
        }
    }
    return configs;
}

EntryPoints config_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglChooseConfig, choose_config),
        ENTRY(eglGetConfigAttrib, get_config_attrib),
        ENTRY(eglGetConfigs, get_configs),
    };
    return entries;
}

}  // namespace tepui::egl
