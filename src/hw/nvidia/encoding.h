// Instructions to words and back.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hw/nvidia/instruction.h"
#include "util/result.h"

namespace tepui::hw::nvidia {

struct Form;

// In the first form that holds all of the instruction. Its Control is not part of the word.
std::optional<uint64_t> encode(const Instruction& instruction);
// In this form, or why not.
Result<uint64_t> encode(const Instruction& instruction, const Form& form);

struct Decoded {
    Instruction instruction;
    const Form* form;
};
// Nothing for a word that has any bit which forms.cpp does not explain.
std::optional<Decoded> decode(uint64_t word);

// Lays instructions out in groups, behind their control words.
class CodeWriter {
public:
    void add(uint64_t word, Control control);
    // Fills the last group with nops.
    std::vector<uint64_t> finish();

private:
    std::vector<uint64_t> words_;
};

// Of the instruction at `index` among the words of whole groups.
inline Control control_at(std::span<const uint64_t> words, size_t index) {
    return Control::unpack(words[index & ~size_t{3}] >> 21 * (index % 4 - 1));
}

}  // namespace tepui::hw::nvidia
