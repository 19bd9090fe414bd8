#include "vendor.h"

#include <filesystem>

namespace tepui::tools {
namespace {

std::string vendor_file() { return own_file(TEPUI_BUILT_VENDOR_FILE, TEPUI_INSTALLED_VENDOR_FILE); }

[[maybe_unused]] void prepend(const char* search_path, std::string folder) {
    if (const char* others = getenv(search_path); others && *others) folder = folder + ":" + others;
    setenv(search_path, folder.c_str(), 1);
}

}  // namespace

std::string own_file(const std::string& built, const std::string& installed) {
    namespace fs = std::filesystem;
    const fs::path beside = fs::canonical("/proc/self/exe").parent_path().parent_path() / built;
    if (fs::exists(beside)) return beside;
    if (!fs::exists(installed)) throw std::runtime_error(installed + " is missing: build or install tepui again");
    return installed;
}

void set_option(Option option, std::string_view value) {
    setenv(option_table()[static_cast<size_t>(option)].variable, std::string(value).c_str(), 1);
}

void select_vendor() {
    const std::string file = vendor_file();
    if (file.find(':') != std::string::npos)
        throw std::runtime_error("libglvnd cannot load " + file + ", because the path holds a colon");
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", file.c_str(), 1);
#ifdef TEPUI_INSTALLED_GLX
    prepend("LD_LIBRARY_PATH", own_file("src/target/glx", TEPUI_INSTALLED_GLX));
    setenv("__GLX_VENDOR_LIBRARY_NAME", "tepui", 1);
#endif
#ifdef TEPUI_INSTALLED_GBM
    prepend("GBM_BACKENDS_PATH", own_file("src/target/gbm", TEPUI_INSTALLED_GBM));
    setenv("GBM_BACKEND", "tepui", 1);
#endif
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

std::vector<Device> list_devices() {
    const auto query_devices = EGL_FUNCTION(eglQueryDevicesEXT);
    const std::string debug(option_text(Option::debug));
    set_option(Option::debug, debug + ",devices");
    EGLint count = 0;
    if (!query_devices || !query_devices(0, nullptr, &count) || count == 0)
        throw std::runtime_error("libglvnd cannot load the library that " + vendor_file() + " names");
    std::vector<EGLDeviceEXT> handles(count);
    query_devices(count, handles.data(), &count);
    set_option(Option::debug, debug);
    std::vector<Device> devices;
    for (EGLDeviceEXT handle : handles)
        devices.push_back({handle, EGL_FUNCTION(eglQueryDeviceStringEXT)(handle, EGL_RENDERER_EXT)});
    return devices;
}

}  // namespace tepui::tools
