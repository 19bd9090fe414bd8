#pragma once

#include "hw/capture/decoder.h"

namespace tepui::hw::adreno {

// Of the packets of a6xx.
std::unique_ptr<CaptureDecoder> make_decoder();

}  // namespace tepui::hw::adreno
