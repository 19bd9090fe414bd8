// Reads a capture: tepui's own, or freedreno's .rd, either of which may be packed with gzip. A file may hold anything.
// Its submissions come one at a time, up to a failure that names the offset, and their buffers stay out of memory.
#pragma once

#include <memory>
#include <string>

#include "hw/capture/submission.h"
#include "util/result.h"

namespace tepui::hw {

class CaptureReader {
public:
    static Result<std::unique_ptr<CaptureReader>> open(const std::string& path);
    virtual ~CaptureReader() = default;

    // Nothing at the end of the file.
    virtual Result<std::optional<Submission>> next() = 0;
    // Names the offset of the submission that next() gave last.
    virtual Failure refuse(std::string_view cause) const = 0;

    std::string kernel_driver, chip;  // "amdgpu", "renoir"
    bool has_kinds = true;            // of pages, which the first version lacks
};

}  // namespace tepui::hw
