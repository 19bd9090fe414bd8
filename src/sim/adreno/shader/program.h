// A shader's machine code, decoded as far as it has been run: constants may follow the last instruction.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "hw/adreno/instruction.h"

namespace tepui::sim::adreno {

class Program {
public:
    explicit Program(std::span<const std::byte> code);

    bool is(std::span<const std::byte> code) const;
    size_t size() const { return words_.size(); }
    uint64_t word(uint32_t index) const { return words_[index]; }

    // Null if the word is no instruction.
    const hw::adreno::Instruction* at(uint32_t index) { return decoded_[index] ? &*decoded_[index] : decode(index); }

private:
    const hw::adreno::Instruction* decode(uint32_t index);

    std::vector<uint64_t> words_;
    std::vector<std::optional<hw::adreno::Instruction>> decoded_;
};

// The same bytes give the same program.
class ProgramCache {
public:
    std::shared_ptr<Program> find(std::span<const std::byte> code);

private:
    std::unordered_map<uint64_t, std::shared_ptr<Program>> programs_;
};

}  // namespace tepui::sim::adreno
