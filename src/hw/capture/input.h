// What the readers of captures share.
#pragma once

#include <array>
#include <cstdio>

#include "hw/capture/reader.h"
#include "util/descriptor.h"

struct gzFile_s;

namespace tepui::hw {

constexpr uint64_t max_command_dwords = 1 << 24, max_buffers = 1 << 18;  // of one submission

// A file's bytes in order, unpacked if it is a gzip file. Offsets count what is unpacked.
class Input {
public:
    static Result<Input> open(const std::string& path);

    const std::string& path() const { return path_; }
    uint64_t offset() const { return offset_; }
    uint64_t record_offset() const { return record_offset_; }
    // The file again, if offsets are its own and it can be read at any of them.
    Descriptor for_seeking() const;

    // Failures name the offset of the last call. False at the end of the file.
    bool start_record();
    Result<void> read(std::span<std::byte> to);
    template <class T>
    Result<T> read() {
        T value;
        TRY(read(std::as_writable_bytes(std::span(&value, 1))));
        return value;
    }
    Failure damaged(std::string_view cause) const { return damaged(cause, record_offset_); }
    Failure damaged(std::string_view cause, uint64_t offset) const;

private:
    struct Close {
        void operator()(gzFile_s* file) const;
    };

    std::string path_;
    int descriptor_ = -1;  // file_'s
    std::unique_ptr<gzFile_s, Close> file_;
    uint64_t offset_ = 0, record_offset_ = 0;
};

// Pieces of buffers, each a Zstandard frame of at most 64 KiB, by number. They stay on disk, so that a capture of any
// length takes little memory: in the capture itself, or else in a temporary file.
class Chunks : public std::enable_shared_from_this<Chunks> {
public:
    explicit Chunks(Descriptor capture = Descriptor()) : capture_(std::move(capture)) {}

    uint32_t count() const { return places_.size(); }
    bool has(uint32_t number, uint64_t size) const { return number < count() && places_[number].size == size; }
    // The frame unpacks to `size` bytes, and lies at `offset` if there is a capture.
    Result<void> add(std::span<const std::byte> frame, uint64_t offset, uint32_t size);
    // For Submission::Buffer::bytes_at: of these chunks, of which all but the last are whole, from byte `start` on.
    decltype(Submission::Buffer::bytes_at) joined(std::shared_ptr<const std::vector<uint32_t>> numbers,
                                                  uint64_t start = 0);

private:
    struct Place {
        uint64_t offset;
        uint32_t packed_size, size;
    };
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::span<const std::byte> unpack(uint32_t number);

    Descriptor capture_;
    std::unique_ptr<std::FILE, Close> temporary_;
    uint64_t temporary_size_ = 0;
    std::vector<Place> places_;
    std::array<std::pair<std::optional<uint32_t>, std::vector<std::byte>>, 256> recent_;
};

// Both formats begin with two words, which have been read.
struct SectionHeader {
    uint32_t type, size;
};
Result<std::unique_ptr<CaptureReader>> open_rd(Input input, SectionHeader first);

}  // namespace tepui::hw
