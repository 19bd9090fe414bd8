// Packets are listed in the order in which they take effect: a group of draw state before the draw that loads it, and
// a buffer once for each bin that calls it. What depends on results, such as a condition or visibility, counts as true.
#include "hw/adreno/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "hw/adreno/disassemble.h"
#include "hw/adreno/packet.h"
#include "hw/adreno/registers.h"

namespace tepui::hw::adreno {
namespace {

using Body = std::span<const uint32_t>;

constexpr unsigned most_levels = 3;  // of buffers
// Of one submission, with all its repetitions. Drivers make few calls, each of many dwords.
constexpr uint64_t most_dwords = uint64_t{1} << 28, dwords_of_a_call = 256;

struct Stage {
    const char* name;
    uint32_t config, code, length, texture_count, textures, samplers;
};

constexpr Stage graphics_stages[] = {
    {"VS", SpVsConfig::reg, SpVsBase::reg, SpVsInstrSize::reg, SpVsTsize::reg, SpVsTexmemobjBase::reg,
     SpVsSamplerBase::reg},
    {"HS", SpHsConfig::reg, SpHsBase::reg, SpHsInstrSize::reg, SpHsTsize::reg, SpHsTexmemobjBase::reg,
     SpHsSamplerBase::reg},
    {"DS", SpDsConfig::reg, SpDsBase::reg, SpDsInstrSize::reg, SpDsTsize::reg, SpDsTexmemobjBase::reg,
     SpDsSamplerBase::reg},
    {"GS", SpGsConfig::reg, SpGsBase::reg, SpGsInstrSize::reg, SpGsTsize::reg, SpGsTexmemobjBase::reg,
     SpGsSamplerBase::reg},
    {"FS", SpPsConfig::reg, SpPsBase::reg, SpPsInstrSize::reg, SpPsTsize::reg, SpPsTexmemobjBase::reg,
     SpPsSamplerBase::reg},
};
constexpr Stage compute_stage{"CS",           SpCsConfig::reg,        SpCsBase::reg,       SpCsInstrSize::reg,
                              SpCsTsize::reg, SpCsTexmemobjBase::reg, SpCsSamplerBase::reg};

// Missing dwords count as zeros.
template <class Packet>
Packet parse(Body body) {
    std::array<uint32_t, Packet::dwords> words{};
    std::copy_n(body.begin(), std::min(body.size(), words.size()), words.begin());
    return Packet::from(words.data());
}

struct Framed {
    PacketHeader header;
    Body body;
};

// Nothing unless `rest` starts with a whole packet.
std::optional<Framed> take_packet(Body& rest) {
    if (rest.empty()) return std::nullopt;
    const PacketHeader header = PacketHeader::unpack(rest[0]);
    if (header.kind == PacketHeader::invalid || header.dwords >= rest.size()) return std::nullopt;
    const Body body = rest.subspan(1, header.dwords);
    rest = rest.subspan(1 + body.size());
    return Framed{header, body};
}

// Calls multiply, so a few kilobytes can stand for hours of listing. This tells beforehand, and reads a buffer once
// however often it is called.
class Lengths {
public:
    explicit Lengths(const Submission& submission) : submission_(submission) {}

    // At least the dwords that the buffer runs, or any number over most_dwords.
    uint64_t of(CommandRange range, unsigned level) {
        if (level == most_levels) return dwords_of_a_call;
        const auto [known, is_new] = known_.try_emplace({range.address, range.dwords, level});
        if (!is_new) return known->second;
        const std::vector<uint32_t> words = submission_.read(range.address, range.dwords);
        uint64_t total = dwords_of_a_call + words.size();
        for (Body rest = words; total <= most_dwords;) {
            const std::optional<Framed> packet = take_packet(rest);
            if (!packet) break;
            if (packet->header.kind == PacketHeader::command) total += called_by(*packet, level);
        }
        return known->second = total;
    }

private:
    // A group is loaded at most once for each time that it is set, and calls nothing.
    uint64_t called_by(const Framed& packet, unsigned level) {
        const auto& [header, body] = packet;
        if (header.number == CpIndirectBuffer::packet_opcode)
            return of({parse<CpIndirectBuffer>(body).address, parse<CpIndirectBuffer>(body).size}, level + 1);
        if (header.number != CpSetDrawState::packet_opcode) return 0;
        uint64_t total = 0;
        for (size_t i = 0; i < body.size(); i += CpSetDrawState::dwords)
            if (const auto group = parse<CpSetDrawState>(body.subspan(i)); !group.disable) total += group.size;
        return total;
    }

    const Submission& submission_;
    std::map<std::array<uint64_t, 3>, uint64_t> known_;
};

bool is_too_long(const Submission& submission) {
    Lengths lengths(submission);
    uint64_t total = 0;
    for (const CommandRange& range : submission.commands)
        if ((total += lengths.of(range, 0)) > most_dwords) return true;
    return false;
}

class Decoder final : public CaptureDecoder {
public:
    const Table& registers() const override { return table(); }

    Result<void> decode(const Submission& submission, Listing& listing) override {
        if (is_too_long(submission)) return Failure{"a submission's calls add up to over 1 GiB of commands"};
        submission_ = &submission;
        listing_ = &listing;
        // Another process may run in between.
        state_.clear();
        groups_.clear();
        immediate_state_ = in_group_ = false;
        for (const CommandRange& range : submission.commands) print_buffer(range, 0);
        return {};
    }

private:
    void print_buffer(CommandRange range, unsigned depth) {
        const std::vector<uint32_t> words = submission_->read(range.address, range.dwords);
        if (words.size() < range.dwords)
            listing_->print(depth, fmt::format("the capture lacks part of the commands at {:#x}", range.address));
        for (Body rest = words; !rest.empty();) {
            const std::optional<Framed> packet = take_packet(rest);
            if (!packet) return listing_->print(depth, fmt::format("{:#010x} starts no whole packet", rest[0]));
            const auto& [header, body] = *packet;
            for (size_t i = 0; header.kind == PacketHeader::registers && i < body.size(); ++i)
                set_register(header.number + i, body[i], depth);
            if (header.kind == PacketHeader::command) print_packet(header.number, body, depth);
        }
    }

    void print_call(const CpIndirectBuffer& call, unsigned depth) {
        if (in_group_ || depth == most_levels) return listing_->print(depth, "buffers nest too deep");
        print_buffer({call.address, call.size}, depth);
    }

    void print_group(CommandRange range, unsigned depth) {
        if (in_group_) return listing_->print(depth, "buffers nest too deep");
        in_group_ = true;
        print_buffer(range, depth);
        in_group_ = false;
    }

    // One of two dwords is shown when its second is written.
    void set_register(uint32_t address, uint32_t word, unsigned depth) {
        state_[address] = word;
        if (!listing_->wanted()) return;
        const auto known = table().find_register(address);
        if (!known) return listing_->print(depth, fmt::format("{:#x}: {:#x}", address, word));
        if (known->dword + 1 < known->layout->dwords) return;
        const uint32_t first = address - known->dword, words[] = {value(first), value(first + 1)};
        listing_->print(depth, fmt::format("{}: {}", table().register_name(first), describe(*known->layout, words)));
    }

    static std::string text_of(const Layout& layout, Body body, bool draws) {
        std::string text = fmt::format("{} {}", layout.name, describe(layout, body));
        if (draws) text += fmt::format(" ({})", describe(*table().find_layout(DrawInitiator::layout_name), body));
        if (body.size() > layout.dwords) text += fmt::format(" {:#x}", fmt::join(body.subspan(layout.dwords), " "));
        return text;
    }

    void print_packet(uint32_t opcode, Body body, unsigned depth) {
        const Layout* layout = table().find_packet(opcode);
        if (!layout && !listing_->wanted()) return;
        if (!layout) return listing_->print(depth, fmt::format("packet {:#x}: {:#x}", opcode, fmt::join(body, " ")));
        switch (opcode) {
        case CpNop::packet_opcode: return;
        case CpContextRegBunch::packet_opcode:
            for (size_t i = 0; i + 1 < body.size(); i += 2)
                set_register(parse<CpContextRegBunch>(body.subspan(i)).target, body[i + 1], depth);
            return;
        case CpRegWrite::packet_opcode:
            return set_register(parse<CpRegWrite>(body).target, parse<CpRegWrite>(body).value, depth);
        case CpSetDrawState::packet_opcode:
            for (size_t i = 0; i < body.size(); i += CpSetDrawState::dwords) set_group(*layout, body.subspan(i), depth);
            return;
        default: break;
        }

        const bool draws = std::string_view(layout->name).starts_with("CP_DRAW_");
        const bool dispatches = opcode == CpExecCs::packet_opcode || opcode == CpExecCsIndirect::packet_opcode;
        const bool resolves =
            opcode == CpEventWrite::packet_opcode && parse<CpEventWrite>(body).event == Event::ccu_resolve;
        const bool ends_draw = draws || dispatches || resolves || opcode == CpBlit::packet_opcode;
        const std::string text = ends_draw || listing_->wanted() ? text_of(*layout, body, draws) : "";
        if (draws || dispatches) load_groups(depth);
        listing_->print(depth, text);

        if (opcode == CpSetMarker::packet_opcode) marker_ = parse<CpSetMarker>(body).mode;
        if (opcode == CpSetMode::packet_opcode) immediate_state_ = parse<CpSetMode>(body).immediate_state;
        if (opcode == CpIndirectBuffer::packet_opcode) print_call(parse<CpIndirectBuffer>(body), depth + 1);
        if (const auto event = parse<CpEventWrite>(body);
            opcode == CpEventWrite::packet_opcode && event.event == Event::rb_done_ts && !event.timestamp)
            listing_->released(event.address, event.value);
        if (draws) print_graphics(depth + 1);
        if (dispatches) print_compute(depth + 1);
        if (ends_draw) listing_->end_draw(text, state_);
    }

    void set_group(const Layout& layout, Body entry, unsigned depth) {
        const auto group = parse<CpSetDrawState>(entry);
        if (listing_->wanted()) listing_->print(depth, fmt::format("{} {}", layout.name, describe(layout, entry)));
        if (in_group_) return listing_->print(depth + 1, "buffers nest too deep");
        if (group.disable_all_groups) groups_.clear();
        groups_.erase(group.group);
        const bool applies = marker_ == Marker::bin_visibility     ? group.binning
                             : marker_ == Marker::bin_render_start ? group.gmem
                                                                   : group.sysmem;
        if (group.disable || group.disable_all_groups || !applies) return;
        if (immediate_state_ || group.load_immediately) return print_group({group.address, group.size}, depth + 1);
        groups_[group.group] = {group.address, group.size};
    }

    void load_groups(unsigned depth) {
        for (const auto& [number, range] : std::exchange(groups_, {})) {
            listing_->print(depth, fmt::format("group {}:", number));
            print_group(range, depth + 1);
        }
    }

    void print_graphics(unsigned depth) {
        for (const Stage& stage :
             std::span(graphics_stages).first(std::size(graphics_stages) - (marker_ == Marker::bin_visibility)))
            print_stage(stage, depth);
        print_table<TextureDescriptor>("image", SpGfxUavBase::reg, value(SpGfxUsize::reg), depth);
    }

    void print_compute(unsigned depth) {
        print_stage(compute_stage, depth);
        print_table<TextureDescriptor>("image", SpCsUavBase::reg, value(SpCsUsize::reg), depth);
    }

    void print_stage(const Stage& stage, unsigned depth) {
        if (!listing_->wanted() || !SpVsConfig::unpack(value(stage.config)).enabled) return;
        const std::vector<uint32_t> words =
            submission_->read(address_in(stage.code), uint64_t{32} * value(stage.length));
        std::vector<uint64_t> code(words.size() / 2);
        listing_->print(depth, fmt::format("{} at {:#x}{}", stage.name, address_in(stage.code),
                                           code.empty() ? " is missing" : ":"));
        if (code.empty()) return;
        std::memcpy(code.data(), words.data(), code.size() * sizeof(uint64_t));
        listing_->print(depth + 1, disassemble(code, Generation::a6xx));
        print_table<TextureDescriptor>("texture", stage.textures, value(stage.texture_count), depth + 1);
        print_table<SamplerDescriptor>("sampler", stage.samplers, value(stage.texture_count), depth + 1);
    }

    template <class Descriptor>
    void print_table(const char* kind, uint32_t base_register, uint32_t count, unsigned depth) {
        for (uint32_t i = 0; listing_->wanted() && state_.contains(base_register) && i < (count & 0xff); ++i) {
            const std::vector<uint32_t> words =
                submission_->read(address_in(base_register) + uint64_t{4} * Descriptor::dwords * i, Descriptor::dwords);
            const bool is_buffer =
                words.size() == BufferDescriptor::dwords && parse<BufferDescriptor>(words).type == TextureType::buffer;
            const Layout& layout =
                *table().find_layout(is_buffer ? BufferDescriptor::layout_name : Descriptor::layout_name);
            listing_->print(depth,
                            fmt::format("{} {}: {}", kind, i, words.empty() ? "missing" : describe(layout, words)));
        }
    }

    uint32_t value(uint32_t address) const { return state_.contains(address) ? state_.at(address) : 0; }
    uint64_t address_in(uint32_t address) const { return value(address) | uint64_t{value(address + 1)} << 32; }

    const Submission* submission_ = nullptr;
    Listing* listing_ = nullptr;
    RegisterState state_;
    std::map<uint32_t, CommandRange> groups_;  // that the next draw loads
    Marker marker_ = Marker::direct_render;
    bool immediate_state_ = false, in_group_ = false;
};

}  // namespace

std::unique_ptr<CaptureDecoder> make_decoder() { return std::make_unique<Decoder>(); }

}  // namespace tepui::hw::adreno
