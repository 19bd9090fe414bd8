// The readers of captures, and all that `tepui decode` and `tepui replay` do with a submission short of running it.
// The first byte picks a way in: Zstandard and its checksums would keep a fuzzer from most of them.
#include <sys/mman.h>
#include <zstd.h>

#include "fuzz.h"
#include "hw/adreno/decoder.h"
#include "hw/amd/decoder.h"
#include "hw/capture/format.h"
#include "hw/capture/reader.h"
#include "hw/nvidia/decoder.h"
#include "sim/node/fault.h"
#include "sim/reference/target_view.h"
#include "util/descriptor.h"

namespace tepui::fuzzing {
namespace {

struct Vendor {
    std::unique_ptr<hw::CaptureDecoder> (*make_decoder)();
    sim::FindTargets* find_targets;
};

constexpr Vendor vendors[] = {{hw::amd::make_decoder, sim::amd::find_targets},
                              {hw::adreno::make_decoder, sim::adreno::find_targets},
                              {hw::nvidia::make_decoder, sim::nvidia::find_targets}};

// A few buffers that call each other make a listing of millions of lines, which shows nothing new.
class Session final : hw::Listing {
public:
    explicit Session(const Vendor& vendor) : vendor_(vendor), decoder_(vendor.make_decoder()) {}

    bool decode(const hw::Submission& submission) try {
        return static_cast<bool>(decoder_->decode(submission, *this));
    } catch (const Enough&) {
        return false;
    }

private:
    struct Enough {};

    bool wanted() const override { return true; }
    void print(unsigned /*depth*/, std::string_view /*text*/) override {
        if (++lines_ > 5000) throw Enough{};
    }
    void end_draw(std::string_view summary, const hw::RegisterState& state) override try {
        describe_state(decoder_->registers(), state);
        for (const sim::TargetView& view : vendor_.find_targets("", summary, state)) {
            const std::vector<std::byte> sample(view.sample_bytes);
            view.load(sample.data());
            if (view.width > 0 && view.height > 0) view.address_of(view.width - 1, view.height - 1, view.samples - 1);
        }
    } catch (const sim::Fault& fault) {
        require(!fault.message.empty());
    }

    const Vendor& vendor_;
    std::unique_ptr<hw::CaptureDecoder> decoder_;
    unsigned lines_ = 0;
};

void read_file(std::string_view bytes, const Vendor& vendor) {
    const Descriptor file(memfd_create("capture", 0));
    require(write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
    const std::string path = fmt::format("/proc/self/fd/{}", file.get());
    const auto reader = hw::CaptureReader::open(path);
    if (!reader) return require(reader.error().message.starts_with(path), reader.error().message);
    for (Session session(vendor);;) {
        const auto submission = (*reader)->next();
        if (!submission) return require(submission.error().message.starts_with(path + ": at byte "));
        if (!*submission) return;
        uint64_t end = 0;
        for (const hw::Submission::Buffer& buffer : (*submission)->buffers) {
            require(buffer.address >= end, "buffers overlap");
            end = buffer.address + buffer.size;
            if (buffer.size >= 4 && buffer.bytes_at) require((*submission)->read(end - 4, 2).size() == 1);
        }
        if (!session.decode(**submission)) return;
    }
}

template <class T>
std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A type, a length and as many bytes, again and again.
template <class Add>
void for_each_piece(Input input, Add add) {
    for (std::string_view rest = input.rest(); rest.size() >= 2;) {
        const std::string_view piece = rest.substr(2, static_cast<uint8_t>(rest[1]));
        add(static_cast<uint8_t>(rest[0]), piece);
        rest.remove_prefix(2 + piece.size());
    }
}

void read_as_is(Input input, const Vendor& vendor) { read_file(input.rest(), vendor); }

void read_as_records(Input input, const Vendor& vendor) {
    using namespace hw::capture_format;
    FileHeader header = current_header;
    header.version = 1 + input.byte() % current_header.version;
    std::string file = bytes_of(header);
    const auto add = [&](uint32_t type, std::string_view payload) {
        std::string frame(ZSTD_compressBound(payload.size()), 0);
        frame.resize(ZSTD_compress(frame.data(), frame.size(), payload.data(), payload.size(), 1));
        file += bytes_of(RecordHeader{type, static_cast<uint32_t>(frame.size())}) + frame;
    };
    add(chip_record, "kernel chip");
    for_each_piece(input, [&](uint8_t type, std::string_view payload) { add(chunk_record + type % 2, payload); });
    read_file(file, vendor);
}

void read_as_sections(Input input, const Vendor& vendor) {
    constexpr uint32_t types[] = {3, 12, 6, 2};  // an address, contents, commands and a name
    std::string file = bytes_of(std::array{13, 4, 630});
    for_each_piece(input, [&](uint8_t type, std::string_view payload) {
        (file += bytes_of(std::array<uint32_t, 2>{types[type % 4], static_cast<uint32_t>(payload.size())})) += payload;
    });
    read_file(file, vendor);
}

// The commands are all of the one buffer, so that small addresses find shaders and descriptors in them.
void decode_commands(Input input, const Vendor& vendor) {
    const std::span<const std::byte> bytes = input.bytes();
    Session(vendor).decode({0, {{0, bytes.size() / 4}}, {hw::Submission::Buffer::live(0, bytes.size(), bytes.data())}});
}

}  // namespace

void fuzz(Input input) {
    constexpr void (*ways[])(Input, const Vendor&) = {read_as_is, read_as_records, read_as_sections, decode_commands};
    const auto way = input.one_of(ways);
    const Vendor& vendor = input.one_of(vendors);
    way(input, vendor);
}

}  // namespace tepui::fuzzing
