#include "hw/capture/capture.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "util/blob.h"

namespace tepui::hw {
namespace {

static_assert(std::endian::native == std::endian::little, "captures are little-endian");

struct FileHeader {
    uint32_t version;
    char magic[12];
};
constexpr FileHeader current_header{1, "tepui-capt\n"};

struct RecordHeader {
    uint32_t type, packed_size;
};
enum RecordType : uint32_t { chip_record = 1, chunk_record = 2, submission_record = 3 };

constexpr uint64_t chunk_size = 64 << 10, max_record_size = 64 << 20;
// A small file can describe vast buffers. No GPU takes a longer run of commands than the first of these.
constexpr uint64_t max_read_dwords = 1 << 21, max_command_dwords = 1 << 24;

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace

Result<CaptureWriter> CaptureWriter::create(std::string path, std::string_view chip) {
    if (const size_t mark = path.find("%p"); mark != std::string::npos) path.replace(mark, 2, std::to_string(getpid()));
    Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) return Failure{fmt::format("cannot create {}: {}", path, std::strerror(errno))};
    CaptureWriter writer(std::move(path), std::move(file));
    TRY(writer.write_bytes(bytes_of(current_header)));
    TRY(writer.write_record(chip_record, std::as_bytes(std::span(chip))));
    return writer;
}

Result<void> CaptureWriter::write_bytes(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
        if (written < 0) return Failure{fmt::format("cannot write {}: {}", path_, std::strerror(errno))};
        bytes = bytes.subspan(written);
    }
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

Result<void> CaptureWriter::append(uint32_t engine, std::span<const CommandRange> commands,
                                   std::span<const LiveBuffer> buffers) {
    BlobWriter record;
    record.write(engine);
    record.write_vector(std::vector(commands.begin(), commands.end()));
    record.write<uint32_t>(buffers.size());
    for (const LiveBuffer& buffer : buffers) {
        record.write(buffer.address);
        record.write<uint64_t>(buffer.bytes.size());
        for (size_t offset = 0; offset < buffer.bytes.size(); offset += chunk_size) {
            // A copy, since the application may be writing to the buffer.
            const auto part = buffer.bytes.subspan(offset, std::min(chunk_size, buffer.bytes.size() - offset));
            const std::vector chunk(part.begin(), part.end());
            const XXH128_hash_t hash = XXH3_128bits(chunk.data(), chunk.size());
            const auto [entry, is_new] = chunks_.try_emplace({hash.low64, hash.high64}, chunks_.size());
            if (is_new) TRY(write_record(chunk_record, chunk));
            record.write(entry->second);
        }
    }
    return write_record(submission_record, record.bytes());
}

std::vector<uint32_t> Submission::read(uint64_t address, uint64_t dwords) const {
    const auto after = std::ranges::upper_bound(buffers, address, {}, &Buffer::address);
    if (after == buffers.begin() || address - after[-1].address >= after[-1].size) return {};
    const Buffer& buffer = after[-1];
    uint64_t offset = address - buffer.address;
    std::vector<uint32_t> words(std::min({dwords, (buffer.size - offset) / 4, max_read_dwords}));
    for (auto rest = std::as_writable_bytes(std::span(words)); !rest.empty();) {
        const auto part = chunk(buffer.chunks[offset / chunk_size]).subspan(offset % chunk_size);
        const size_t size = std::min(part.size(), rest.size());
        std::memcpy(rest.data(), part.data(), size);
        rest = rest.subspan(size);
        offset += size;
    }
    return words;
}

// They stay packed, so that a long capture takes no more memory than its file.
class CaptureReader::Chunks {
public:
    void add(Record record) { packed_.push_back({std::move(record.packed), record.payload.size()}); }
    bool has(uint32_t number, uint64_t size) const { return number < packed_.size() && packed_[number].size == size; }

    std::span<const std::byte> unpack(uint32_t number) {
        auto& [held, bytes] = recent_[number % recent_.size()];
        if (held == number) return bytes;
        const auto& [frame, size] = packed_[number];
        bytes.resize(size);
        ZSTD_decompress(bytes.data(), size, frame.data(), frame.size());  // which worked when it was read
        held = number;
        return bytes;
    }

private:
    struct Packed {
        std::vector<std::byte> frame;
        size_t size;
    };

    std::vector<Packed> packed_;
    std::array<std::pair<std::optional<uint32_t>, std::vector<std::byte>>, 256> recent_;
};

void CaptureReader::Close::operator()(std::FILE* file) const { std::fclose(file); }

Failure CaptureReader::damaged(std::string_view cause) const {
    return {fmt::format("{}: at byte {}: {}", path_, record_offset_, cause)};
}

Result<CaptureReader> CaptureReader::open(const std::string& path) {
    CaptureReader reader;
    reader.path_ = path;
    reader.chunks_ = std::make_shared<Chunks>();
    reader.file_.reset(std::fopen(path.c_str(), "rbe"));
    if (!reader.file_) return Failure{fmt::format("cannot read {}: {}", path, std::strerror(errno))};
    FileHeader header{};
    if (std::fread(&header, sizeof header, 1, reader.file_.get()) != 1 ||
        std::memcmp(header.magic, current_header.magic, sizeof header.magic) != 0)
        return Failure{path + " is not a capture, or was changed by a transfer as text"};
    if (header.version != current_header.version)
        return Failure{fmt::format("{} is a capture of version {}, and this tepui reads version {}", path,
                                   header.version, current_header.version)};
    const std::optional<Record> first = TRY(reader.read_record());
    if (!first || first->type != chip_record) return reader.damaged("the capture names no chip");
    reader.chip_.assign(reinterpret_cast<const char*>(first->payload.data()), first->payload.size());
    return reader;
}

Result<std::optional<CaptureReader::Record>> CaptureReader::read_record() {
    record_offset_ = std::ftell(file_.get());
    RecordHeader header{};
    const size_t got = std::fread(&header, 1, sizeof header, file_.get());
    if (got == 0 && std::feof(file_.get())) return std::optional<Record>();
    if (header.packed_size > max_record_size) return damaged("a record is over 64 MiB");
    std::vector<std::byte> packed(header.packed_size);
    if (got != sizeof header || std::fread(packed.data(), 1, packed.size(), file_.get()) != packed.size())
        return damaged("the file is cut short");

    const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (size > max_record_size) return damaged("a record is damaged, or over 64 MiB");
    std::vector<std::byte> payload(size);
    const size_t result = ZSTD_decompress(payload.data(), size, packed.data(), packed.size());
    if (ZSTD_isError(result)) return damaged(ZSTD_getErrorName(result));
    return Record{header.type, std::move(packed), std::move(payload)};
}

Result<Submission> CaptureReader::parse_submission(std::span<const std::byte> payload) const {
    BlobReader fields(payload);
    Submission submission;
    submission.engine = fields.read<uint32_t>();
    submission.commands = fields.read_vector<CommandRange>();
    for (uint64_t left = max_command_dwords; const CommandRange& range : submission.commands) {
        if (range.dwords > left) return damaged("a submission has over 64 MiB of commands");
        left -= range.dwords;
    }
    submission.chunk = [chunks = chunks_](uint32_t number) { return chunks->unpack(number); };
    submission.buffers.resize(fields.read_count(2 * sizeof(uint64_t)));
    for (Submission::Buffer& buffer : submission.buffers) {
        buffer.address = fields.read<uint64_t>();
        buffer.size = fields.read<uint64_t>();
        for (uint64_t offset = 0; offset < buffer.size && fields.ok(); offset += chunk_size) {
            const auto number = fields.read<uint32_t>();
            if (!chunks_->has(number, std::min(chunk_size, buffer.size - offset)))
                return damaged("a buffer's contents are missing");
            buffer.chunks.push_back(number);
        }
    }
    if (!fields.ok() || !fields.at_end() ||
        !std::ranges::is_sorted(submission.buffers, {}, &Submission::Buffer::address))
        return damaged("a submission is malformed");
    return submission;
}

Result<std::optional<Submission>> CaptureReader::next() {
    while (std::optional<Record> record = TRY(read_record())) {
        if (record->type == submission_record) return TRY(parse_submission(record->payload));
        if (record->type != chunk_record) return damaged(fmt::format("a record has unknown type {}", record->type));
        if (record->payload.size() > chunk_size) return damaged("a chunk is over 64 KiB");
        chunks_->add(std::move(*record));
    }
    return std::optional<Submission>();
}

}  // namespace tepui::hw
