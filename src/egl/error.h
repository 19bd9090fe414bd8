// EGL's errors, and how they reach eglGetError and EGL_KHR_debug.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "egl/coded_error.h"

namespace tepui::egl {

using Error = CodedError<EGLint>;

template <class T>
using Outcome = Result<T, Error>;
using Status = Outcome<void>;

// The call that a thread is in, or made last.
struct Call {
    const char* command = "";
    EGLLabelKHR object_label = nullptr;  // of the object that the call is chiefly about
    EGLint error = EGL_SUCCESS;
};
Call& this_call();

void report_error(EGLint code, const char* message);
// Remarks for the application's debug callback.
bool wants_information();
void report_information(const char* message);

void set_thread_label(EGLLabelKHR label);
EGLint EGLAPIENTRY get_error();

}  // namespace tepui::egl
