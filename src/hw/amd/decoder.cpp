#include "hw/amd/decoder.h"

#include <fmt/format.h>

#include "hw/amd/disassemble.h"
#include "hw/amd/pm4.h"
#include "hw/amd/shader_listing.h"

namespace tepui::hw::amd {
namespace {

using Body = std::span<const uint32_t>;

// Of one submission: a chain may be a ring.
constexpr uint64_t most_buffers = 1024, most_dwords = 1 << 24;

struct Stage {
    const char* name;
    uint32_t address;  // the register of its middle bits, which that of the highest follows
    uint32_t user_data, user_count;
    Reg first_user_sgpr = 0;
};

constexpr Stage vertex{"VS", SpiShaderPgmLoVs::reg, SpiShaderUserDataVs::reg, SpiShaderUserDataVs::reg_count};
constexpr Stage geometry{"ES and GS", SpiShaderPgmLoEs::reg, SpiShaderUserDataEs::reg, SpiShaderUserDataEs::reg_count,
                         8};
constexpr Stage hull{"LS and HS", SpiShaderPgmLoLs::reg, SpiShaderUserDataLs::reg, SpiShaderUserDataLs::reg_count, 8};
constexpr Stage pixel{"PS", SpiShaderPgmLoPs::reg, SpiShaderUserDataPs::reg, SpiShaderUserDataPs::reg_count};
constexpr Stage compute{"CS", ComputePgmLo::reg, ComputeUserData::reg, ComputeUserData::reg_count};

class Decoder final : public CaptureDecoder {
public:
    const Table& registers() const override { return table(); }

    Result<void> decode(const Submission& submission, Listing& listing) override {
        submission_ = &submission;
        listing_ = &listing;
        buffers_ = dwords_ = 0;
        state_.clear();  // another process may run in between
        for (const CommandRange& range : submission.commands) print_buffer(range, 0);
        if (is_too_long()) return Failure{"a submission's calls add up to over 1024 buffers or 64 MiB of commands"};
        return {};
    }

private:
    bool is_too_long() const { return buffers_ > most_buffers || dwords_ > most_dwords; }

    void print_buffer(CommandRange range, unsigned depth) {
        if (depth > 1) return listing_->print(depth, "buffers nest too deep");
        for (std::optional next = range; next; next = print_packets(*next, depth)) {
            dwords_ += next->dwords;
            ++buffers_;
            if (is_too_long()) return;
        }
    }

    // Returns the buffer that this one chains to.
    std::optional<CommandRange> print_packets(CommandRange range, unsigned depth) {
        const std::vector<uint32_t> words = submission_->read(gpu_address(range.address), range.dwords);
        if (words.size() < range.dwords)
            listing_->print(depth, fmt::format("the capture lacks part of the commands at {:#x}", range.address));
        for (Body rest = words; !rest.empty() && !is_too_long();) {
            const PacketHeader header = PacketHeader::unpack(rest[0]);
            if (header.type != 3 || body_dwords(header) >= rest.size()) {
                listing_->print(depth, fmt::format("{:#010x} starts no whole packet", rest[0]));
                break;
            }
            const Body body = rest.subspan(1, body_dwords(header));
            rest = rest.subspan(1 + body.size());
            print_packet(header, body, depth);
            if (header.opcode != IndirectBuffer::packet_opcode || body.size() < IndirectBuffer::dwords) continue;
            const auto next = IndirectBuffer::from(body.data());
            if (next.chain) return CommandRange{next.address, next.size};
            print_buffer({next.address, next.size}, depth + 1);
        }
        return std::nullopt;
    }

    void print_packet(const PacketHeader& header, Body body, unsigned depth) {
        const Layout* layout = table().find_packet(header.opcode);
        if (!layout) return listing_->print(depth, fmt::format("packet {:#x}: {:#x}", header.opcode, join(body)));
        if (header.opcode == Nop::packet_opcode) return;
        if (const auto space = register_space(header.opcode))
            return set_registers(*space + SetShReg::from(body.data()).offset, body.subspan(1), depth);
        if (header.opcode == ClearState::packet_opcode)
            state_.erase(state_.lower_bound(context_registers), state_.lower_bound(uconfig_registers));

        std::string text =
            fmt::format("{}{} {}", header.predicate ? "(predicated) " : "", layout->name, describe(*layout, body));
        if (body.size() > layout->dwords) text += fmt::format(" {:#x}", join(body.subspan(layout->dwords)));
        listing_->print(depth, text);

        if (header.opcode == ReleaseMem::packet_opcode && body.size() >= ReleaseMem::dwords)
            listing_->released(gpu_address(ReleaseMem::from(body.data()).address), ReleaseMem::from(body.data()).data);

        const std::string_view name = layout->name;
        if (name.starts_with("DISPATCH_")) {
            print_shader(compute, depth + 1);
        } else if (name.starts_with("DRAW_")) {
            const auto stages = VgtShaderStagesEn::unpack(value(VgtShaderStagesEn::reg));
            if (stages.hs_en) print_shader(hull, depth + 1);
            if (stages.gs_en) print_shader(geometry, depth + 1);
            print_shader(vertex, depth + 1);
            print_shader(pixel, depth + 1);
        } else {
            return;
        }
        listing_->end_draw(text, state_);
    }

    void set_registers(uint32_t address, Body values, unsigned depth) {
        for (const uint32_t& word : values) {
            state_[address] = word;
            if (const uint32_t i = address - SpiShaderUserDataCommon::reg; i < SpiShaderUserDataCommon::reg_count)
                for (const Stage& stage : {hull, geometry, vertex, pixel}) state_[stage.user_data + i] = word;
            if (listing_->wanted()) {
                const auto known = table().find_register(address);
                const std::string fields = known ? describe(*known->layout, {&word, 1}) : fmt::format("{:#x}", word);
                listing_->print(depth, fmt::format("{}: {}", table().register_name(address), fields));
            }
            ++address;
        }
    }

    void print_shader(const Stage& stage, unsigned depth) {
        if (!listing_->wanted() || !state_.contains(stage.address)) return;
        const uint64_t address =
            gpu_address(uint64_t{value(stage.address)} << 8 | uint64_t{value(stage.address + 1)} << 40);
        const std::vector<uint32_t> code = read_shader(*submission_, address);
        listing_->print(depth, fmt::format("{} at {:#x}{}", stage.name, address, code.empty() ? " is missing" : ":"));
        if (code.empty()) return;
        listing_->print(depth + 1, disassemble(code));

        KnownScalars scalars;
        for (uint32_t i = 0; i < stage.user_count; ++i)
            if (state_.contains(stage.user_data + i)) scalars[stage.first_user_sgpr + i] = value(stage.user_data + i);
        for (const std::string& line : find_descriptors(*submission_, code, std::move(scalars)))
            listing_->print(depth + 1, line);
    }

    uint32_t value(uint32_t address) const { return state_.contains(address) ? state_.at(address) : 0; }
    static fmt::join_view<Body::iterator, Body::iterator> join(Body words) { return fmt::join(words, " "); }

    const Submission* submission_ = nullptr;
    Listing* listing_ = nullptr;
    uint64_t buffers_ = 0, dwords_ = 0;
    RegisterState state_;
};

}  // namespace

std::unique_ptr<CaptureDecoder> make_decoder() { return std::make_unique<Decoder>(); }

}  // namespace tepui::hw::amd
