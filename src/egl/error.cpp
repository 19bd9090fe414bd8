#include "egl/error.h"

#include <atomic>

#include "egl/attributes.h"
#include "egl/entry_point.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::egl {
namespace {

constinit thread_local Call call;
constinit thread_local EGLLabelKHR thread_label = nullptr;

constinit std::atomic<EGLDEBUGPROCKHR> callback;
constinit std::atomic<bool> enabled[] = {true, true, false, false};

bool is_message_type(EGLAttrib type) { return type >= EGL_DEBUG_MSG_CRITICAL_KHR && type <= EGL_DEBUG_MSG_INFO_KHR; }
std::atomic<bool>& is_enabled(EGLAttrib type) { return enabled[type - EGL_DEBUG_MSG_CRITICAL_KHR]; }

void send(EGLint type, EGLint code, const char* message) {
    const Call ours = call;  // the callback may call EGL
    const EGLDEBUGPROCKHR receiver = callback;
    if (receiver && is_enabled(type)) receiver(code, ours.command, type, thread_label, ours.object_label, message);
    call = ours;
}

Outcome<ErrorCode> debug_message_control(EGLDEBUGPROCKHR new_callback, const Attributes& attributes) {
    for (const Attribute& attribute : attributes)
        if (!is_message_type(attribute.name)) return attribute.unknown();
    for (const Attribute& attribute : attributes) is_enabled(attribute.name) = attribute.value != EGL_FALSE;
    callback = new_callback;
    return ErrorCode{};
}

Status query_debug(EGLint name, EGLAttrib* value) {
    if (name == EGL_DEBUG_CALLBACK_KHR) return store(value, reinterpret_cast<EGLAttrib>(callback.load()));
    if (!is_message_type(name)) return Attribute{name}.unknown();
    return store(value, is_enabled(name).load());
}

}  // namespace

Call& this_call() { return call; }

void report_error(EGLint code, const char* message) {
    if (debug_enabled("errors")) log("{}: error {:#x}: {}", call.command, code, message);
    call.error = code;
    send(code == EGL_BAD_ALLOC ? EGL_DEBUG_MSG_CRITICAL_KHR : EGL_DEBUG_MSG_ERROR_KHR, code, message);
}

bool wants_information() { return callback.load() && is_enabled(EGL_DEBUG_MSG_INFO_KHR); }

void report_information(const char* message) { send(EGL_DEBUG_MSG_INFO_KHR, EGL_SUCCESS, message); }

void set_thread_label(EGLLabelKHR label) { thread_label = label; }

EGLint get_error() { return std::exchange(call.error, EGL_SUCCESS); }

EntryPoints debug_entry_points() {
    static const EntryPoint entries[] = {
        {"eglGetError", reinterpret_cast<Proc>(get_error)},
        ENTRY(eglDebugMessageControlKHR, debug_message_control),
        ENTRY(eglQueryDebugKHR, query_debug),
    };
    return entries;
}

}  // namespace tepui::egl
