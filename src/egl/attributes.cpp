#include "egl/attributes.h"

#include <algorithm>

namespace tepui::egl {

Status store_list(const std::vector<void*>& handles, void** destination, EGLint capacity, EGLint* count) {
    const auto length = static_cast<EGLint>(handles.size());
    TRY(store(count, destination ? std::clamp(capacity, 0, length) : length));
    if (destination) std::copy_n(handles.begin(), *count, destination);
    return {};
}

}  // namespace tepui::egl
