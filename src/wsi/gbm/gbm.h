// GBM: buffers and windows on a display that has no compositor. The system's libgbm loads our back end, and EGL's GBM
// platform takes the devices and surfaces that it makes.
#pragma once

#include "wsi/window.h"

struct gbm_backend;

namespace tepui::wsi {

// Its devices render with what `open` gives.
const gbm_backend* gbm_backend_on(Result<std::shared_ptr<pipe::Device>> (*open)());

Result<std::unique_ptr<Connection>> connect_gbm(void* native_display, int screen);

}  // namespace tepui::wsi
