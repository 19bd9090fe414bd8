// Tells the formats apart, and reads tepui's own.
#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "hw/capture/format.h"
#include "hw/capture/input.h"
#include "util/blob.h"

namespace tepui::hw {
namespace {

using namespace capture_format;

// Version 1 named only the chip, and came from the simulators of its time.
std::string_view kernel_driver_of(std::string_view chip) {
    return chip == "renoir" ? "amdgpu" : chip.starts_with("a6") ? "msm" : chip.starts_with("gm") ? "nouveau" : "";
}

class Reader final : public CaptureReader {
public:
    Reader(Input input, uint32_t version)
        : input_(std::move(input)), version_(version), chunks_(std::make_shared<Chunks>(input_.for_seeking())) {
        has_kinds = version >= 2;
    }

    Result<void> read_chip() {
        const std::optional<Record> first = TRY(read_record());
        constexpr size_t longest_names = 256;
        if (!first || first->type != chip_record || first->payload.size() > longest_names)
            return input_.damaged("the capture names no chip");
        const std::string_view names(reinterpret_cast<const char*>(first->payload.data()), first->payload.size());
        if (std::ranges::any_of(names, [](char each) { return each < ' ' || each > '~'; }))
            return input_.damaged("the chip's name is not text");
        const size_t space = names.find(' ');
        chip = names.substr(space + 1);
        kernel_driver = version_ >= 2 ? names.substr(0, space) : kernel_driver_of(chip);
        return {};
    }

    Result<std::optional<Submission>> next() override {
        while (const std::optional<Record> record = TRY(read_record())) {
            if (record->type == submission_record) return TRY(parse_submission(record->payload));
            if (record->type != chunk_record) return input_.damaged("the chip is named twice");
            const uint64_t offset = input_.offset() - record->packed.size();
            if (const Result<void> added = chunks_->add(record->packed, offset, record->payload.size()); !added)
                return input_.damaged(added.error().message);
        }
        return std::optional<Submission>();
    }

    Failure refuse(std::string_view cause) const override { return input_.damaged(cause); }

private:
    struct Record {
        uint32_t type;
        std::vector<std::byte> packed, payload;
    };

    Result<std::optional<Record>> read_record() {
        if (!input_.start_record()) return std::optional<Record>();
        const auto [type, packed_size] = TRY(input_.read<RecordHeader>());
        if (type < chip_record || type > submission_record)
            return input_.damaged(fmt::format("a record has unknown type {}", type));
        const uint64_t most = type == submission_record ? max_record_size : chunk_size;
        const auto too_large = [&] {
            return input_.damaged(fmt::format("a record is damaged, or over {} KiB", most >> 10));
        };
        if (packed_size > ZSTD_COMPRESSBOUND(most)) return too_large();
        Record record{type, std::vector<std::byte>(packed_size)};
        TRY(input_.read(record.packed));

        const unsigned long long size = ZSTD_getFrameContentSize(record.packed.data(), packed_size);
        if (size > most) return too_large();
        record.payload.resize(size);
        const size_t result = ZSTD_decompress(record.payload.data(), size, record.packed.data(), packed_size);
        if (ZSTD_isError(result)) return input_.damaged(ZSTD_getErrorName(result));
        return record;
    }

    Result<Submission> parse_submission(std::span<const std::byte> payload) const {
        BlobReader fields(payload);
        Submission submission{fields.read<uint32_t>(), fields.read_vector<CommandRange>()};
        for (uint64_t left = max_command_dwords; const CommandRange& range : submission.commands) {
            if (range.dwords > left) return input_.damaged("a submission has over 64 MiB of commands");
            left -= range.dwords;
        }
        const uint32_t count = fields.read_count(2 * sizeof(uint64_t));
        if (count > max_buffers) return input_.damaged(fmt::format("a submission has over {} buffers", max_buffers));
        uint64_t end = 0;
        for (uint32_t i = 0; i < count && fields.ok(); ++i) {
            Submission::Buffer buffer{fields.read<uint64_t>(), fields.read<uint64_t>()};
            if (has_kinds) buffer.kind = fields.read<uint32_t>();
            if (buffer.address < end || __builtin_add_overflow(buffer.address, buffer.size, &end)) fields.fail();
            const auto numbers = std::make_shared<std::vector<uint32_t>>();
            for (uint64_t offset = 0; offset < buffer.size && fields.ok(); offset += chunk_size) {
                numbers->push_back(fields.read<uint32_t>());
                if (!chunks_->has(numbers->back(), std::min(chunk_size, buffer.size - offset)))
                    return input_.damaged("a buffer's contents are missing");
            }
            buffer.bytes_at = chunks_->joined(numbers);
            submission.buffers.push_back(std::move(buffer));
        }
        if (!fields.ok() || !fields.at_end()) return input_.damaged("a submission is malformed");
        return submission;
    }

    Input input_;
    uint32_t version_;
    std::shared_ptr<Chunks> chunks_;
};

}  // namespace

Result<std::unique_ptr<CaptureReader>> CaptureReader::open(const std::string& path) {
    Input input = TRY(Input::open(path));
    const auto first = TRY(input.read<SectionHeader>());
    if (std::memcmp(&first.size, current_header.magic, sizeof first.size) != 0) return open_rd(std::move(input), first);

    const auto rest = TRY(input.read<std::array<char, sizeof(FileHeader) - sizeof first>>());
    if (std::memcmp(rest.data(), current_header.magic + sizeof first.size, rest.size()) != 0)
        return Failure{path + " is not a capture, or was changed by a transfer as text"};
    if (first.type == 0 || first.type > current_header.version)
        return Failure{fmt::format("{} is a capture of version {}, and this tepui reads up to version {}", path,
                                   first.type, current_header.version)};
    auto reader = std::make_unique<Reader>(std::move(input), first.type);
    TRY(reader->read_chip());
    return reader;
}

}  // namespace tepui::hw
