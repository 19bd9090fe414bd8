#include "hw/capture/writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "hw/capture/format.h"
#include "util/blob.h"
#include "util/hash.h"
#include "util/write.h"

namespace tepui::hw {
namespace {

using namespace capture_format;

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace

Result<std::optional<CaptureWriter>> CaptureWriter::create(std::string path, std::string_view kernel_driver,
                                                           std::string_view chip) {
    if (const size_t mark = path.find("%p"); mark != std::string::npos) path.replace(mark, 2, std::to_string(getpid()));
    Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return std::optional<CaptureWriter>();
    // A pipe has no length.
    if (!file || (ftruncate(file.get(), 0) != 0 && errno != EINVAL))
        return Failure{fmt::format("cannot create {}: {}", path, std::strerror(errno))};
    CaptureWriter writer(std::move(path), std::move(file));
    TRY(writer.write_bytes(bytes_of(current_header)));
    const std::string names = fmt::format("{} {}", kernel_driver, chip);
    TRY(writer.write_record(chip_record, std::as_bytes(std::span(names))));
    return writer;
}

Result<void> CaptureWriter::write_bytes(std::span<const std::byte> bytes) {
    if (const int error = write_all(file_.get(), bytes))
        return Failure{fmt::format("cannot write {}: {}", path_, std::strerror(error))};
    return {};
}

Result<void> CaptureWriter::write_record(uint32_t type, std::span<const std::byte> payload) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::vector<std::byte> packed(ZSTD_compressBound(payload.size()));
    const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), payload.data(), payload.size());
    if (ZSTD_isError(size)) return Failure{ZSTD_getErrorName(size)};
    TRY(write_bytes(bytes_of(RecordHeader{type, static_cast<uint32_t>(size)})));
    return write_bytes({packed.data(), size});
}

Result<void> CaptureWriter::append(const Submission& submission) {
    BlobWriter record;
    record.write(submission.engine);
    record.write_vector(submission.commands);
    record.write<uint32_t>(submission.buffers.size());
    std::vector<std::byte> chunk;  // a copy, since the application may be writing to the buffer
    for (const Submission::Buffer& buffer : submission.buffers) {
        record.write(buffer.address);
        record.write(buffer.size);
        record.write(buffer.kind);
        for (uint64_t offset = 0; offset < buffer.size; offset += chunk_size) {
            chunk.resize(std::min(chunk_size, buffer.size - offset));
            std::ranges::fill(std::span(chunk).subspan(buffer.copy(offset, chunk)), std::byte{});
            const Digest digest = digest_bytes(chunk.data(), chunk.size());
            const auto [entry, is_new] = chunks_.try_emplace({digest.low, digest.high}, chunks_.size());
            if (is_new) TRY(write_record(chunk_record, chunk));
            record.write(entry->second);
        }
    }
    return write_record(submission_record, record.bytes());
}

void CaptureWriter::synchronize() {
    fdatasync(file_.get());
    if (std::exchange(is_in_folder_, true)) return;
    const std::string folder = path_.substr(0, path_.rfind('/') + 1) + ".";
    fsync(Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)).get());
}

}  // namespace tepui::hw
