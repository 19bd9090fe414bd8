#include "egl/attributes.h"

#include <fcntl.h>

#include <algorithm>

#include "egl/entry_point.h"

namespace tepui::egl {

Status store_list(const std::vector<void*>& handles, void** destination, EGLint capacity, EGLint* count) {
    const auto length = static_cast<EGLint>(handles.size());
    TRY(store(count, destination ? std::clamp(capacity, 0, length) : length));
    if (destination) std::copy_n(handles.begin(), *count, destination);
    return {};
}

Outcome<NewFile> duplicate(int file) {
    const int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return error(EGL_BAD_ALLOC, "the process has too many open files");
    return NewFile{copy};
}

}  // namespace tepui::egl
