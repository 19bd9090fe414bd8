#pragma once

#include "hw/capture/decoder.h"

namespace tepui::hw::amd {

// Of PM4, for GFX9.
std::unique_ptr<CaptureDecoder> make_decoder();

}  // namespace tepui::hw::amd
