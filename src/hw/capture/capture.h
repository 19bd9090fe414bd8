// A capture: every submission to a GPU, with its buffers. docs/simulators.md gives the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "util/descriptor.h"
#include "util/result.h"

namespace tepui::hw {

struct CommandRange {
    uint64_t address;
    uint64_t dwords;
};

struct LiveBuffer {
    uint64_t address;
    std::span<const std::byte> bytes;
};

class CaptureWriter {
public:
    // "%p" in the path becomes the process's number.
    static Result<CaptureWriter> create(std::string path, std::string_view chip);
    // The file is whole after each call. The buffers are sorted by address.
    Result<void> append(uint32_t engine, std::span<const CommandRange> commands, std::span<const LiveBuffer> buffers);

private:
    CaptureWriter(std::string path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}
    Result<void> write_record(uint32_t type, std::span<const std::byte> payload);
    Result<void> write_bytes(std::span<const std::byte> bytes);

    std::string path_;
    Descriptor file_;
    std::map<std::pair<uint64_t, uint64_t>, uint32_t> chunks_;  // their numbers, by hash
};

// What one submission saw.
class Submission {
public:
    struct Buffer {
        uint64_t address, size;
        std::vector<uint32_t> chunks;
    };

    uint32_t engine = 0;  // as the vendor numbers its rings
    std::vector<CommandRange> commands;
    std::vector<Buffer> buffers;  // sorted by address
    // The bytes last until the next call.
    std::function<std::span<const std::byte>(uint32_t number)> chunk;

    // Fewer where the buffer ends or beyond 8 MiB, and none if no buffer has the address.
    std::vector<uint32_t> read(uint64_t address, uint64_t dwords) const;
};

class CaptureReader {
public:
    static Result<CaptureReader> open(const std::string& path);
    const std::string& chip() const { return chip_; }
    // Nothing at the end of the file.
    Result<std::optional<Submission>> next();

private:
    struct Record {
        uint32_t type;
        std::vector<std::byte> packed, payload;
    };
    class Chunks;
    struct Close {
        void operator()(std::FILE* file) const;
    };

    Result<std::optional<Record>> read_record();
    Result<Submission> parse_submission(std::span<const std::byte> payload) const;
    Failure damaged(std::string_view cause) const;

    std::string path_, chip_;
    std::unique_ptr<std::FILE, Close> file_;
    uint64_t record_offset_ = 0;
    std::shared_ptr<Chunks> chunks_;
};

}  // namespace tepui::hw
