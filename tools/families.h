// The families of GPUs, each with what the commands need of its kernel driver, its decoder and its driver.
#pragma once

#include <span>

#include "gallium/drm/bring_up.h"
#include "hw/capture/reader.h"
#include "sim/reference/target_view.h"

namespace tepui::tools {

struct Family {
    std::string_view driver, kernel_driver;
    bool (*decodes)(std::string_view chip);
    std::unique_ptr<hw::CaptureDecoder> (*make_decoder)();
    sim::FindTargets* find_targets;
    const drm::BringUp* bring_up;  // null if this build lacks the driver
};

std::span<const Family> families();
// Null for `cpu`, or a name that no driver has.
const Family* family_of_driver(std::string_view driver);

struct Capture {
    // Throws unless it is of a chip that can be decoded.
    explicit Capture(const std::string& path);
    // Throws where the file is damaged.
    std::optional<hw::Submission> next();
    // Throws, with the offset of the last submission.
    [[noreturn]] void refuse(const Failure& why) const;

    std::unique_ptr<hw::CaptureReader> reader;
    const Family* family = nullptr;
    std::unique_ptr<hw::CaptureDecoder> decoder;
};

}  // namespace tepui::tools
