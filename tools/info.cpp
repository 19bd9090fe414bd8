// Asks the library what any program could, so what it prints is what programs get.
#include <GL/glcorearb.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <sstream>
#include <stdexcept>

#include "commands.h"
#include "util/options.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

using Names = std::set<std::string>;

struct ApiRequest {
    const char* name;
    EGLenum api;
    EGLint attributes[5];  // the lowest version, as a context has the highest there is
};

constexpr ApiRequest api_requests[] = {
    {"OpenGL ES", EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE}},
    {"OpenGL core", EGL_OPENGL_API, {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE}},
    {"OpenGL compatibility", EGL_OPENGL_API, {EGL_NONE}},
};

struct ApiReport {
    std::string name, version, language;
    Names extensions;
};

struct DeviceReport {
    bool available = false;
    std::string remarks;  // how the driver runs, or why it does not
    std::string renderer, egl_version;
    Names egl_extensions;
    std::vector<ApiReport> apis;
};

Names split(const std::string& text) {
    Names words;
    std::istringstream stream(text);
    for (std::string word; stream >> word;) words.insert(word);
    return words;
}

// "3.00" of "OpenGL ES GLSL ES 3.00 tepui"
std::string version_in(const std::string& text) {
    const size_t start = text.find_first_of("0123456789");
    return text.substr(start, text.find(' ', start) - start);
}

template <class Function>
Function gl(const char* name) {
    return reinterpret_cast<Function>(eglGetProcAddress(name));
}

std::string gl_string(GLenum name) {
    return reinterpret_cast<const char*>(gl<PFNGLGETSTRINGPROC>("glGetString")(name));
}

Names gl_extensions(const std::string& version) {
    if (version < "3") return split(gl_string(GL_EXTENSIONS));
    GLint count = 0;
    gl<PFNGLGETINTEGERVPROC>("glGetIntegerv")(GL_NUM_EXTENSIONS, &count);
    Names names;
    for (GLint i = 0; i < count; ++i)
        names.insert(reinterpret_cast<const char*>(gl<PFNGLGETSTRINGIPROC>("glGetStringi")(GL_EXTENSIONS, i)));
    return names;
}

void examine_api(EGLDisplay display, const ApiRequest& request, DeviceReport& report) {
    eglBindAPI(request.api);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, request.attributes);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return;
    report.renderer = gl_string(GL_RENDERER);
    const std::string version = version_in(gl_string(GL_VERSION));
    report.apis.push_back(
        {request.name, version, version_in(gl_string(GL_SHADING_LANGUAGE_VERSION)), gl_extensions(version)});
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

// The library tells the debug callback of eglInitialize how a driver runs, or why it does not.
bool initialize(EGLDisplay display, std::string& remarks) {
    const EGLAttrib messages[] = {EGL_DEBUG_MSG_INFO_KHR, EGL_TRUE, EGL_NONE};
    EGL_FUNCTION(eglLabelObjectKHR)(EGL_NO_DISPLAY, EGL_OBJECT_THREAD_KHR, nullptr, &remarks);
    EGL_FUNCTION(eglDebugMessageControlKHR)
    ([](EGLenum, const char*, EGLint, EGLLabelKHR thread, EGLLabelKHR,
        const char* message) { *static_cast<std::string*>(thread) = message; },
     messages);
    const bool initialized = eglInitialize(display, nullptr, nullptr);
    EGL_FUNCTION(eglDebugMessageControlKHR)(nullptr, nullptr);
    return initialized;
}

DeviceReport examine(const Device& device) {
    DeviceReport report;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device.handle, nullptr);
    report.available = initialize(display, report.remarks);
    if (!report.available) return report;
    report.egl_version = version_in(eglQueryString(display, EGL_VERSION));
    report.egl_extensions = split(eglQueryString(display, EGL_EXTENSIONS));
    report.egl_extensions.merge(split(eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS)));
    for (const ApiRequest& request : api_requests) examine_api(display, request, report);
    eglTerminate(display);
    return report;
}

void print_text(const std::string& driver, const DeviceReport& report, bool with_extensions) {
    fmt::print("{}: {}\n", driver, report.available ? report.renderer : "unavailable");
    std::istringstream remarks(report.remarks);
    for (std::string line; std::getline(remarks, line);) fmt::print("  {}\n", line);
    if (!report.available) return;
    const auto print_api = [&](const std::string& title, const Names& extensions) {
        fmt::print("  {}, {} extensions\n", title, extensions.size());
        if (with_extensions)
            for (const std::string& extension : extensions) fmt::print("    {}\n", extension);
    };
    print_api("EGL " + report.egl_version, report.egl_extensions);
    for (const ApiReport& api : report.apis)
        print_api(fmt::format("{} {}, GLSL {}", api.name, api.version, api.language), api.extensions);
}

// Nothing here depends on the machine.
void print_markdown(const std::string& driver, const DeviceReport& report) {
    const auto row = [&](std::string_view title, auto cell) {
        fmt::print("| {} |", title);
        for (const ApiReport& api : report.apis) fmt::print(" {} |", cell(api));
        fmt::print("\n");
    };
    fmt::print("# Versions and extensions\n\nGenerated by `scripts/features > docs/features.md`.\n\n## {}\n\n", driver);
    row("", [](auto& api) { return api.name; });
    row("---", [](auto&) { return "---"; });
    row("Version", [](auto& api) { return api.version; });
    row("GLSL", [](auto& api) { return api.language; });
    Names all;
    for (const ApiReport& api : report.apis) all.insert(api.extensions.begin(), api.extensions.end());
    for (const std::string& name : all)
        row("`" + name + "`", [&](auto& api) { return api.extensions.contains(name) ? "yes" : ""; });
    fmt::print("\nEGL {} has these extensions:\n\n", report.egl_version);
    for (const std::string& name : report.egl_extensions) fmt::print("- `{}`\n", name);
}

void print_missing(std::string_view sentence, const Names& names, const Names& others) {
    for (const std::string& name : names)
        if (!others.contains(name)) fmt::print("  - {} `{}`\n", sentence, name);
}

void print_differences(const std::string& driver, const DeviceReport& report, const std::string& base_driver,
                       const DeviceReport& base) {
    fmt::print("\n## {}\n\nAs `{}` reports them.\n\n", driver, report.renderer);
    const auto print_api = [&](const std::string& title, const Names& names, const Names& base_names) {
        fmt::print("- {}, with the extensions of `{}`{}\n", title, base_driver, names == base_names ? "" : ", except:");
        print_missing("lacks", base_names, names);
        print_missing("adds", names, base_names);
    };
    for (const ApiReport& api : report.apis) {
        const auto same = std::ranges::find(base.apis, api.name, &ApiReport::name);
        print_api(fmt::format("{} {}, GLSL {}", api.name, api.version, api.language), api.extensions,
                  same == base.apis.end() ? Names() : same->extensions);
    }
    print_api("EGL " + report.egl_version, report.egl_extensions, base.egl_extensions);
}

// Of the driver that the environment selects: the default one in full, and any other as it differs from that.
int print_features(const std::vector<Device>& devices) {
    const auto chosen = std::ranges::find(devices, option_text(Option::driver), &Device::driver);
    const DeviceReport base = examine(devices.at(0));
    const bool is_default = chosen == devices.end() || chosen == devices.begin();
    const DeviceReport report = is_default ? base : examine(*chosen);
    if (!report.available) throw std::runtime_error(report.remarks);
    if (is_default) {
        print_markdown(devices[0].driver, base);
    } else {
        print_differences(chosen->driver, report, devices[0].driver, base);
    }
    return 0;
}

}  // namespace

int info(InfoStyle style) {
    select_vendor();
    const std::vector<Device> devices = list_devices();
    if (style == InfoStyle::markdown) return print_features(devices);
    bool any_available = false;
    for (const Device& device : devices) {
        const DeviceReport report = examine(device);
        any_available |= report.available;
        print_text(device.driver, report, style == InfoStyle::extensions);
    }
    return any_available ? 0 : 1;
}

}  // namespace tepui::tools
