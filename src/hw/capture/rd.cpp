// freedreno's .rd files, as the msm kernel driver's debugfs and Mesa write them. The numbers are from Mesa 26.1's
// src/freedreno/common/redump.h (MIT licence).
//
// A file is a run of sections. A submission is some buffers, each an address that its contents may follow, and then
// the addresses of its commands. Nothing marks its end but the start of the next.
#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <map>

#include "hw/capture/format.h"
#include "hw/capture/input.h"

namespace tepui::hw {
namespace {

using capture_format::chunk_size;

enum Section : uint32_t {
    buffer_address = 3,
    commands_address = 6,
    buffer_contents = 12,
    gpu_id = 13,
    chip_id = 14,
    last_section = 17,
    padding = UINT32_MAX,  // and so is its size
};

constexpr uint64_t max_section_size = 1 << 30, max_submission_size = uint64_t{4} << 30;

struct Region {
    uint64_t address, size;
    std::shared_ptr<std::vector<uint32_t>> chunks;  // null without contents
};

// Commands are dumped as a region of their own, which may lie within that of their whole buffer. Each address goes to
// the first region that has contents for it, or else to the first that has it at all.
std::vector<Submission::Buffer> without_overlaps(std::vector<Region> regions, Chunks& chunks) {
    std::ranges::stable_partition(regions, [](const Region& region) { return region.chunks != nullptr; });
    std::vector<Submission::Buffer> buffers;
    std::map<uint64_t, uint64_t> taken;  // ends to starts
    for (const Region& region : regions) {
        const auto add = [&](uint64_t from, uint64_t to) {
            if (from >= to) return;
            buffers.push_back({from, to - from});
            if (region.chunks) buffers.back().bytes_at = chunks.joined(region.chunks, from - region.address);
        };
        const uint64_t end = region.address + region.size;
        uint64_t start = region.address, next = start;
        for (auto met = taken.lower_bound(start); met != taken.end() && met->second <= end; met = taken.erase(met)) {
            add(next, met->second);
            start = std::min(start, met->second);
            next = met->first;
        }
        add(next, end);
        taken[std::max(next, end)] = start;
    }
    std::ranges::sort(buffers, {}, &Submission::Buffer::address);
    return buffers;
}

class RdReader final : public CaptureReader {
public:
    RdReader(Input input, SectionHeader first) : input_(std::move(input)), ahead_(first) { kernel_driver = "msm"; }

    Result<void> read_chip() {
        while (chip.empty()) {
            const std::optional<SectionHeader> header = TRY(next_header());
            if (!header || header->type == commands_address) return input_.damaged("the capture names no chip");
            TRY(read_section(*header));
        }
        return {};
    }

    // A whole submission comes before any failure that follows it.
    Result<std::optional<Submission>> next() override {
        if (!failure_)
            if (const Result<void> read = read_submission(); !read) failure_ = read.error();
        if (commands_.empty()) {
            if (failure_) return *failure_;
            if (!regions_.empty()) return input_.damaged("the file is cut short");
            return std::optional<Submission>();
        }
        size_ = dwords_ = 0;
        const std::shared_ptr<Chunks> chunks = std::exchange(chunks_, std::make_shared<Chunks>());
        return Submission{0, std::exchange(commands_, {}), without_overlaps(std::exchange(regions_, {}), *chunks)};
    }

    Failure refuse(std::string_view cause) const override { return input_.damaged(cause, commands_offset_); }

private:
    Result<std::optional<SectionHeader>> next_header() {
        if (ahead_) return std::exchange(ahead_, std::nullopt);
        if (!input_.start_record()) return std::optional<SectionHeader>();
        return TRY(input_.read<SectionHeader>());
    }

    // Commands that follow others with no buffer between them share their buffers.
    Result<void> read_submission() {
        while (const std::optional<SectionHeader> header = TRY(next_header())) {
            if (header->type == buffer_address && !commands_.empty()) {
                ahead_ = header;
                break;
            }
            TRY(read_section(*header));
        }
        return {};
    }

    Result<void> read_section(SectionHeader header) {
        if (header.type == padding && header.size == padding) return {};
        if (header.type == 0 || header.type > last_section)
            return input_.damaged(fmt::format("a section has unknown type {}", header.type));
        if (header.size > max_section_size) return input_.damaged("a section is over 1 GiB");
        if (header.type == buffer_contents) return read_contents(header.size);

        std::array<uint32_t, 3> words{};
        const size_t kept = std::min<size_t>(header.size, sizeof words);
        TRY(input_.read(std::as_writable_bytes(std::span(words)).first(kept)));
        for (size_t left = header.size - kept; left > 0; left -= std::min(left, chunk_size))
            TRY(input_.read(std::span(scratch_).first(std::min(left, chunk_size))));

        if (header.type == gpu_id && chip.empty() && words[0] != 0) chip = fmt::format("a{}", words[0]);
        if (header.type == chip_id && chip.empty()) name_chip(words[0]);
        if (header.type != buffer_address && header.type != commands_address) return {};
        if (kept < 2 * sizeof(uint32_t)) return input_.damaged("an address is too short");
        return add_range(header.type, words[0] | uint64_t{words[2]} << 32, words[1]);
    }

    // Up to the 6xx family, the upper three bytes are the digits of the name.
    void name_chip(uint32_t id) {
        const uint32_t core = id >> 24, major = id >> 16 & 0xff, minor = id >> 8 & 0xff;
        chip = core <= 6 && major < 10 && minor < 10 ? fmt::format("a{}{}{}", core, major, minor)
                                                     : fmt::format("chip {:#010x}", id);
    }

    Result<void> add_range(uint32_t type, uint64_t address, uint32_t length) {
        if (address > UINT64_MAX - length) return input_.damaged("a range runs past the last address");
        if (regions_.size() + commands_.size() == max_buffers)
            return input_.damaged(fmt::format("a submission has over {} buffers", max_buffers));
        if (type == buffer_address) {
            regions_.push_back({address, length});
        } else {
            if ((dwords_ += length) > max_command_dwords)
                return input_.damaged("a submission has over 64 MiB of commands");
            if (commands_.empty()) commands_offset_ = input_.record_offset();
            commands_.push_back({address, length});
        }
        return {};
    }

    Result<void> read_contents(uint64_t size) {
        if (regions_.empty()) return input_.damaged("a buffer has contents and no address");
        if ((size_ += size) > max_submission_size) return input_.damaged("a submission is over 4 GiB");
        Region region{regions_.back().address, std::min(regions_.back().size, size),
                      std::make_shared<std::vector<uint32_t>>()};
        std::vector<std::byte> frame(ZSTD_compressBound(std::min(size, chunk_size)));
        for (uint64_t done = 0; done < size; done += chunk_size) {
            const std::span<std::byte> chunk = std::span(scratch_).first(std::min(chunk_size, size - done));
            TRY(input_.read(chunk));
            const size_t packed = ZSTD_compress(frame.data(), frame.size(), chunk.data(), chunk.size(), 1);
            if (ZSTD_isError(packed)) throw std::bad_alloc();
            region.chunks->push_back(chunks_->count());
            if (const Result<void> added = chunks_->add({frame.data(), packed}, 0, chunk.size()); !added)
                return input_.damaged(added.error().message);
        }
        regions_.back() = std::move(region);
        return {};
    }

    Input input_;
    std::optional<SectionHeader> ahead_;  // read, but not its section
    std::optional<Failure> failure_;
    std::array<std::byte, chunk_size> scratch_;

    // Of the submission that is being read.
    std::shared_ptr<Chunks> chunks_ = std::make_shared<Chunks>();
    std::vector<Region> regions_;
    std::vector<CommandRange> commands_;
    uint64_t size_ = 0, dwords_ = 0, commands_offset_ = 0;
};

}  // namespace

Result<std::unique_ptr<CaptureReader>> open_rd(Input input, SectionHeader first) {
    if (first.type != padding && (first.type == 0 || first.type > last_section))
        return input.damaged("this is neither tepui's capture nor freedreno's, or a transfer as text has changed it");
    auto reader = std::make_unique<RdReader>(std::move(input), first);
    TRY(reader->read_chip());
    return reader;
}

}  // namespace tepui::hw
