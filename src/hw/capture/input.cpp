#include "hw/capture/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <cstring>

#include "hw/capture/format.h"

namespace tepui::hw {
namespace {

using capture_format::chunk_size;

constexpr uint32_t max_chunks = 1 << 22;

}  // namespace

void Input::Close::operator()(gzFile_s* file) const { gzclose(file); }

Result<Input> Input::open(const std::string& path) {
    Input input;
    input.path_ = path;
    input.descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    input.file_.reset(gzdopen(input.descriptor_, "rb"));
    if (!input.file_) return Failure{fmt::format("cannot read {}: {}", path, std::strerror(errno))};
    return input;
}

Descriptor Input::for_seeking() const {
    const bool can_seek = gzdirect(file_.get()) && lseek(descriptor_, 0, SEEK_CUR) >= 0;
    return Descriptor(can_seek ? fcntl(descriptor_, F_DUPFD_CLOEXEC, 0) : -1);
}

bool Input::start_record() {
    record_offset_ = offset_;
    const int next = gzgetc(file_.get());
    int error = Z_OK;
    gzerror(file_.get(), &error);
    return next < 0 ? error != Z_OK : gzungetc(next, file_.get()) >= 0;  // the next read names the error
}

Result<void> Input::read(std::span<std::byte> to) {
    const size_t count = gzfread(to.data(), 1, to.size(), file_.get());
    offset_ += count;
    if (count == to.size()) return {};
    int error = Z_OK;
    const std::string_view cause = gzerror(file_.get(), &error);  // after a name for the file, and ": "
    if (error == Z_OK || error == Z_BUF_ERROR) return damaged("the file is cut short");
    return damaged(cause.substr(cause.find(' ') + 1));
}

Failure Input::damaged(std::string_view cause, uint64_t offset) const {
    return {fmt::format("{}: at byte {}{}: {}", path_, offset, gzdirect(file_.get()) ? "" : " of what it unpacks to",
                        cause)};
}

Result<void> Chunks::add(std::span<const std::byte> frame, uint64_t offset, uint32_t size) {
    if (count() == max_chunks) return Failure{fmt::format("there are over {} chunks", max_chunks)};
    if (!capture_) {
        if (!temporary_) temporary_.reset(std::tmpfile());
        if (!temporary_ || std::fwrite(frame.data(), frame.size(), 1, temporary_.get()) != 1 ||
            std::fflush(temporary_.get()) != 0)
            return Failure{fmt::format("cannot write a temporary file: {}", std::strerror(errno))};
        offset = std::exchange(temporary_size_, temporary_size_ + frame.size());
    }
    places_.push_back({offset, static_cast<uint32_t>(frame.size()), size});
    return {};
}

// Empty if the file has changed since it was read.
std::span<const std::byte> Chunks::unpack(uint32_t number) {
    auto& [held, bytes] = recent_[number % recent_.size()];
    if (held == number) return bytes;
    const auto [offset, packed_size, size] = places_[number];
    std::vector<std::byte> frame(packed_size);
    held.reset();
    bytes.resize(size);
    const int file = capture_ ? capture_.get() : fileno(temporary_.get());
    if (pread(file, frame.data(), packed_size, static_cast<off_t>(offset)) != std::ssize(frame) ||
        ZSTD_decompress(bytes.data(), size, frame.data(), packed_size) != size)
        return {};
    held = number;
    return bytes;
}

decltype(Submission::Buffer::bytes_at) Chunks::joined(std::shared_ptr<const std::vector<uint32_t>> numbers,
                                                      uint64_t start) {
    return [self = shared_from_this(), numbers = std::move(numbers), start](uint64_t offset) {
        const std::span<const std::byte> chunk = self->unpack((*numbers)[(start + offset) / chunk_size]);
        return chunk.subspan(std::min((start + offset) % chunk_size, chunk.size()));
    };
}

}  // namespace tepui::hw
