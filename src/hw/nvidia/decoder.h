#pragma once

#include "hw/capture/decoder.h"

namespace tepui::hw::nvidia {

// Of push buffers, for Maxwell.
std::unique_ptr<CaptureDecoder> make_decoder();

}  // namespace tepui::hw::nvidia
