// Writes a capture: every submission to a GPU, with its buffers.
#pragma once

#include <map>
#include <string>

#include "hw/capture/submission.h"
#include "util/descriptor.h"
#include "util/result.h"

namespace tepui::hw {

class CaptureWriter {
public:
    // "%p" in the path becomes the process's number. Nothing if another writer has the file: the first keeps it.
    static Result<std::optional<CaptureWriter>> create(std::string path, std::string_view kernel_driver,
                                                       std::string_view chip);
    // The file is whole after each call. Unknown contents become zeros.
    Result<void> append(const Submission& submission);
    // Returns once all of the file would survive a loss of power.
    void synchronize();

private:
    CaptureWriter(std::string path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}
    Result<void> write_record(uint32_t type, std::span<const std::byte> payload);
    Result<void> write_bytes(std::span<const std::byte> bytes);

    std::string path_;
    Descriptor file_;
    bool is_in_folder_ = false;                                 // on the disk
    std::map<std::pair<uint64_t, uint64_t>, uint32_t> chunks_;  // their numbers, by hash
};

}  // namespace tepui::hw
