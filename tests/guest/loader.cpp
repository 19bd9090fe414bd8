// A program that does not link libEGL, but loads it hundreds of times, as the hosts of plug-ins do.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>

#include <iostream>

#include "footprint.h"

#define CALL(name, ...) reinterpret_cast<decltype(&name)>(find(#name))(__VA_ARGS__)

namespace {

bool renders(PFNEGLGETPROCADDRESSPROC find) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    const EGLint extent[] = {EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE};
    EGLDisplay display = CALL(eglGetPlatformDisplay, EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    EGLConfig config = nullptr;
    EGLint count = 0;
    CALL(eglInitialize, display, nullptr, nullptr);
    CALL(eglChooseConfig, display, wanted, &config, 1, &count);
    CALL(eglBindAPI, EGL_OPENGL_API);
    EGLSurface surface = CALL(eglCreatePbufferSurface, display, config, extent);
    CALL(eglMakeCurrent, display, surface, surface, CALL(eglCreateContext, display, config, EGL_NO_CONTEXT, nullptr));

    GLuint pixel = 0;
    CALL(glRectf, -1, -1, 1, 1);
    CALL(glReadPixels, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    CALL(eglReleaseThread);
    CALL(eglTerminate, display);
    return pixel == 0xffffffff;
}

void cycle(int times) {
    for (int i = 0; i < times; ++i) {
        void* const library = dlopen("libEGL.so.1", RTLD_NOW);
        if (!library || !renders(reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(library, "eglGetProcAddress")))) {
            std::cerr << "cycle " << i << " does not render\n";
            std::exit(1);
        }
        dlclose(library);
    }
}

}  // namespace

int main() {
    cycle(20);
    const std::string growth = tepui::test::lasting_growth([] { cycle(200); });
    std::cerr << growth;
    return !growth.empty();
}
