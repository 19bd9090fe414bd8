#include "hw/nvidia/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "hw/nvidia/disassemble.h"
#include "hw/nvidia/encoding.h"
#include "hw/nvidia/macro_engine.h"

namespace tepui::hw::nvidia {
namespace {

using namespace classes;

constexpr uint32_t longest_shader = 1 << 20, macro_budget = 1 << 20, submission_budget = 8 * macro_budget;
constexpr size_t most_uploaded = 1 << 20;  // words that are remembered
constexpr const char* stage_names[] = {"", "vertex", "tessellation control", "tessellation", "geometry", "pixel"};

struct BrokenMacro {
    std::string why;
};

// One channel's state. Macros are run, since much is set only through them.
class ChannelDecoder final : MacroHost {
public:
    Result<void> decode(const Submission& submission, Listing& listing) {
        submission_ = &submission;
        listing_ = &listing;
        const Result<void> done = read_commands(submission);
        flush();
        uploaded_.clear();
        data_.shrink_to_fit();
        return done;
    }

private:
    Result<void> read_commands(const Submission& submission) {
        const uint64_t deadline = macros_.executed() + submission_budget;
        PushReader reader;
        for (const CommandRange& range : submission.commands) {
            const std::vector<uint32_t> words = submission.read(range.address, range.dwords);
            if (words.size() < range.dwords)
                say(fmt::format("the capture lacks part of the commands at {:#x}", range.address));
            for (const uint32_t word : words) {
                if (macros_.executed() > deadline) return Failure{"a submission's macros run too long"};
                if (!reader.read(word, [&](uint32_t method, uint32_t value) { receive(method, value); }))
                    say(fmt::format("{:#010x} is no header of a method", word));
            }
        }
        return {};
    }

    uint32_t read_method(uint32_t method) const override { return state_.contains(method) ? state_.at(method) : 0; }
    [[noreturn]] void fail(const std::string& why, bool) const override { throw BrokenMacro{why}; }

    void receive(uint32_t method, uint32_t value) {
        const uint32_t macro = index_in<CallMacro>(method);
        try {
            if (macro < CallMacro::reg_count) {
                say(fmt::format("CALL_MACRO[{}]: {:#x}", macro, value));
                depth_ = 1;
                macros_.start(macro, value);
            } else if (index_in<CallMacroData>(method) < CallMacroData::reg_count) {
                macros_.resume(value);
            } else {
                call_method(method, value);
            }
        } catch (const BrokenMacro& broken) {
            say(broken.why);
        }
        if (depth_ == 0 || macros_.is_waiting()) return;
        flush();
        depth_ = 0;
    }

    template <class Register>
    Register get(unsigned index = 0) const {
        return register_in<Register>(state_, index);
    }

    void call_method(uint32_t method, uint32_t value) override {
        const uint32_t address = table_address(method);
        if (take_data(address, value)) {
            if (address != data_method_) flush();
            data_method_ = address;
            return data_.push_back(value);
        }
        const std::optional<RegisterWord> known = listing_->wanted() ? table().find_register(address) : std::nullopt;
        if (!known || pending_ != address - known->dword) flush();
        state_[address] = value;
        if (known) pending_ = address - known->dword;
        if (!known && listing_->wanted()) say(fmt::format("method {:#x}: {:#x}", address, value));
        if (known && known->dword + 1 == known->layout->dwords) flush();
        act(address, value);
    }

    // What is uploaded is not yet in the capture's memory.
    bool take_data(uint32_t address, uint32_t value) {
        if (uploaded_.size() == most_uploaded) uploaded_.clear();
        if (index_in<LoadConstantBuffer>(address) < LoadConstantBuffer::reg_count)
            uploaded_[get<ConstantBufferSelector>().address + std::exchange(constant_offset_, constant_offset_ + 4)] =
                value;
        else if (address == UploadData::reg)
            uploaded_[std::exchange(upload_address_, upload_address_ + 4)] = value;
        else if (address == MacroCode::reg)
            macros_.load_code(code_pointer_++, value);
        else
            return false;
        return true;
    }

    void act(uint32_t address, uint32_t value) {
        switch (address) {
        case MacroCodePointer::reg: code_pointer_ = value; return;
        case MacroStart::reg: return macros_.set_start(state_[MacroStartPointer::reg]++, value);
        case LoadConstantBufferOffset::reg: constant_offset_ = value; return;
        case UploadLaunch::reg: upload_address_ = get<UploadAddress>().address; return;
        case Begin::reg: vertices_ = 0; return;
        case last_of<DrawVertexArray>:
        case last_of<DrawIndexBuffer>: vertices_ += value; return;
        case DrawInlineIndex::reg: vertices_ += 1; return;
        case DrawInlineIndex2x16::reg: vertices_ += 2; return;
        case DrawInlineIndex4x8::reg: vertices_ += 4; return;
        case last_of<ReportSemaphore>:
            return listing_->released(get<ReportSemaphore>().address, get<ReportSemaphore>().payload);
        case End::reg:
            print_stages();
            return listing_->end_draw(fmt::format("{} vertices={}", text_of(Begin::reg), vertices_), state_);
        case ComputeLaunch::reg: return listing_->end_draw(print_launch(), state_);
        case last_of<BlitPixels>: return listing_->end_draw(text_of(BlitPixels::reg), state_);
        case ClearSurface::reg:
        case CopyLaunch::reg: return listing_->end_draw(text_of(address), state_);
        default:
            const uint32_t group = index_in<BindGroupConstantBuffer>(address);
            if (group < BindGroupConstantBuffer::reg_count)
                banks_[{group, BindGroupConstantBuffer::unpack(value).bank}] = get<ConstantBufferSelector>().address;
        }
    }

    std::string text_of(uint32_t address) const {
        const Layout& layout = *table().find_register(address)->layout;
        std::vector<uint32_t> words(layout.dwords);
        for (uint32_t i = 0; i < layout.dwords; ++i) words[i] = read_method(address + i);
        return fmt::format("{}: {}", table().register_name(address), describe(layout, words));
    }

    // A register of several dwords is one line, and so is a run of data.
    void flush() {
        if (pending_) listing_->print(depth_, text_of(*std::exchange(pending_, std::nullopt)));
        if (!data_.empty() && listing_->wanted())
            listing_->print(depth_,
                            fmt::format("{}: {:#x}", table().register_name(data_method_), fmt::join(data_, " ")));
        data_.clear();
    }
    void say(std::string_view text, unsigned depth = 0) {
        flush();
        listing_->print(depth_ + depth, text);
    }

    // With zeros for what the capture lacks.
    std::vector<uint32_t> read(uint64_t address, uint32_t dwords) const {
        std::vector<uint32_t> words = submission_->read(address, dwords);
        words.resize(dwords);
        for (auto it = uploaded_.lower_bound(address); it != uploaded_.end() && (it->first - address) / 4 < dwords;
             ++it)
            words[(it->first - address) / 4] = it->second;
        return words;
    }
    template <class Described>
    std::string text_at(uint64_t address) const {
        return describe(*table().find_layout(Described::layout_name), read(address, Described::dwords));
    }

    // Prints it up to the first EXIT that nothing branches past. Returns where its textures' handles are, in words.
    std::set<uint32_t> print_code(uint64_t start) {
        std::vector<uint64_t> code;
        std::set<uint32_t> handles;
        bool ended = false;
        for (uint32_t group = 0, farthest = 0; !ended && group < longest_shader; group += group_bytes) {
            const std::vector<uint32_t> words = read(start + group, group_bytes / 4);
            for (uint32_t i = 0; i < 4; ++i) {
                code.push_back(get_bits(words.data(), 64 * i, 64));
                if (i == 0 || ended) continue;
                const std::optional<Decoded> decoded = nvidia::decode(code.back());
                const Instruction instruction = decoded ? decoded->instruction : Instruction{Opcode::exit};
                const uint32_t next = group + 8 * i + 8;
                if (instruction.src[0].file == File::target)
                    farthest = std::max(farthest, next + instruction.src[0].value);
                if (is_texture(instruction.opcode) && !instruction[mod::bindless])
                    handles.insert(instruction.src[2].value);
                ended =
                    !decoded || (instruction.opcode == Opcode::exit && instruction.guard.reg == pt && farthest < next);
            }
        }
        say(disassemble(code), 2);
        return handles;
    }

    void print_shader(uint64_t code, uint64_t bank, uint64_t headers, uint64_t samplers) {
        for (const uint32_t word : print_code(code)) {
            const uint32_t handle = read(bank + uint64_t{4} * word, 1)[0];
            say(fmt::format("texture {:#x}: {}", word, text_at<TextureHeader>(headers + 32 * (handle & bit_mask(20)))),
                2);
            say(fmt::format("sampler {:#x}: {}", word,
                            text_at<TextureSampler>(samplers + uint64_t{32} * (handle >> 20))),
                2);
        }
    }

    void print_stages() {
        for (uint32_t stage = 1; stage < PipelineShader::reg_count && listing_->wanted(); ++stage) {
            if (!get<PipelineShader>(stage).enable) continue;
            const uint64_t address = get<ProgramRegion>().address + get<PipelineProgram>(stage).offset;
            const bool is_bound = state_.contains(PipelineBinding::reg + stage * PipelineBinding::reg_stride);
            const uint32_t group = is_bound ? get<PipelineBinding>(stage).group : stage - 1;
            say(fmt::format("{} shader at {:#x}: {}", stage_names[stage], address, text_at<ProgramHeader>(address)), 1);
            print_shader(address + uint64_t{4} * ProgramHeader::dwords, banks_[{group, get<BindlessTexture>().bank}],
                         get<TexHeaderPool>().address, get<TexSamplerPool>().address);
        }
    }

    std::string print_launch() {
        const uint64_t address = get<ComputeDescriptor>().address;
        const std::vector<uint32_t> words = read(address, LaunchDescriptor::dwords);
        const auto launch = LaunchDescriptor::from(words.data());
        if (listing_->wanted()) {
            const auto bank =
                LaunchBank::from(&words[launch_banks_start + get<ComputeBindlessTexture>().bank * LaunchBank::dwords]);
            say(fmt::format("compute shader: {}", text_at<LaunchDescriptor>(address)), 1);
            print_shader(get<ComputeProgramRegion>().address + launch.program_offset, bank.address,
                         get<ComputeTexHeaderPool>().address, get<ComputeTexSamplerPool>().address);
        }
        return fmt::format("COMPUTE_LAUNCH: {} by {} by {}", launch.grid_x, launch.grid_y, launch.grid_z);
    }

    const Submission* submission_ = nullptr;
    Listing* listing_ = nullptr;
    RegisterState state_;
    MacroEngine macros_{*this, macro_budget};
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> banks_;  // by bind group and number
    std::map<uint64_t, uint32_t> uploaded_;
    uint64_t upload_address_ = 0, vertices_ = 0;
    uint32_t code_pointer_ = 0, constant_offset_ = 0;

    // What has not been printed yet.
    unsigned depth_ = 0;
    std::optional<uint32_t> pending_;
    uint32_t data_method_ = 0;
    std::vector<uint32_t> data_;
};

// A submission's engine is the number of its channel.
class Decoder final : public CaptureDecoder {
public:
    const Table& registers() const override { return table(); }
    Result<void> decode(const Submission& submission, Listing& listing) override {
        constexpr size_t most_channels = 256;  // whose state is remembered
        if (channels_.size() == most_channels && !channels_.contains(submission.engine))
            channels_.erase(channels_.begin());
        return channels_[submission.engine].decode(submission, listing);
    }

private:
    std::map<uint32_t, ChannelDecoder> channels_;
};

}  // namespace

std::unique_ptr<CaptureDecoder> make_decoder() { return std::make_unique<Decoder>(); }

}  // namespace tepui::hw::nvidia
