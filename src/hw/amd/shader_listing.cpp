#include "hw/amd/shader_listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hw/amd/disassemble.h"
#include "hw/amd/pm4.h"

namespace tepui::hw::amd {
namespace {

using Words = std::vector<uint32_t>;

constexpr uint64_t longest_shader = 1 << 20;

class Scalars {
public:
    Scalars(const Submission& submission, KnownScalars known) : submission_(submission), known_(std::move(known)) {}

    // Empty unless all are known.
    Words words(const Instruction& instruction, unsigned source) const {
        const Reg first = instruction.src[source];
        const unsigned count = src_dwords(instruction, source);
        if (count == 1 && first == reg::literal) return {instruction.literal};
        if (is_inline_constant(first)) {
            const uint64_t value = value_of_inline_constant(first, count == 1 ? Type::s32 : Type::s64);
            return count == 1 ? Words{uint32_t(value)} : Words{uint32_t(value), uint32_t(value >> 32)};
        }
        Words values;
        for (unsigned i = 0; i < count; ++i) {
            const auto found = known_.find(first + i);
            if (found == known_.end()) return {};
            values.push_back(found->second);
        }
        return values;
    }

    void step(const Instruction& instruction) {
        const Words values = result_of(instruction);
        for (unsigned result = 0; result < 2; ++result)
            for (unsigned i = 0; i < dst_dwords(instruction, result); ++i) known_.erase(instruction.dst[result] + i);
        for (unsigned i = 0; i < values.size(); ++i) known_[instruction.dst[0] + i] = values[i];
    }

private:
    Words result_of(const Instruction& instruction) const {
        const Words first = words(instruction, 0), second = words(instruction, 1);
        if (instruction.opcode == Opcode::s_movk_i32) return {uint32_t(int16_t(instruction.mods.offset))};
        if (first.empty() || instruction.opcode == Opcode::s_mov_b32 || instruction.opcode == Opcode::s_mov_b64)
            return first;
        const OpcodeInfo& row = info(instruction.opcode);
        if (row.encoding != Encoding::smem || !row.has(property::load) || first.size() != 2) return {};
        if (instruction.src[1] != reg::none && second.empty()) return {};
        const uint64_t base = first[0] | uint64_t{first[1]} << 32;
        return submission_.read(gpu_address(base + instruction.mods.offset + (second.empty() ? 0 : second[0])),
                                dst_dwords(instruction, 0));
    }

    const Submission& submission_;
    KnownScalars known_;
};

// Null if that source is no descriptor.
const Layout* descriptor_layout(const Instruction& instruction, unsigned source) {
    const Encoding encoding = info(instruction.opcode).encoding;
    if (!is_sgpr(instruction.src[source]) || src_dwords(instruction, source) < 4 || source > 2) return nullptr;
    if (encoding == Encoding::mimg) return table().find_layout(source ? "SAMPLER_DESCRIPTOR" : "IMAGE_DESCRIPTOR");
    return source == 0 ? table().find_layout("BUFFER_DESCRIPTOR") : nullptr;
}

}  // namespace

Words read_shader(const Submission& submission, uint64_t address) {
    Words code;
    for (size_t position = 0, farthest_target = 0; position < longest_shader;) {
        if (position + 2 > code.size()) code = submission.read(address, 2 * position + 256);
        const std::optional<Instruction> instruction = decode(std::span(code).subspan(position));
        if (!instruction) {
            code.resize(std::min(position + 1, code.size()));
            break;
        }
        position += size_in_dwords(*instruction);
        if (const auto offset = static_cast<int16_t>(instruction->mods.offset);
            info(instruction->opcode).has(property::branch) && offset >= 0)
            farthest_target = std::max(farthest_target, position + offset);
        if (instruction->opcode == Opcode::s_endpgm && position > farthest_target) {
            code.resize(position);
            break;
        }
    }
    return code;
}

std::vector<std::string> find_descriptors(const Submission& submission, std::span<const uint32_t> code,
                                          KnownScalars known) {
    Scalars scalars(submission, std::move(known));
    std::vector<std::string> lines;
    std::set<Words> seen;
    while (const std::optional<Instruction> instruction = decode(code)) {
        for (unsigned source = 0; source < std::size(instruction->src); ++source) {
            const Layout* layout = descriptor_layout(*instruction, source);
            const Words words = layout ? scalars.words(*instruction, source) : Words{};
            if (words.empty() || !seen.insert(words).second) continue;
            lines.push_back(fmt::format("{} in {}: {}", layout->name, to_text(instruction->src[source], words.size()),
                                        describe(*layout, words)));
        }
        scalars.step(*instruction);
        code = code.subspan(size_in_dwords(*instruction));
    }
    return lines;
}

}  // namespace tepui::hw::amd
