// The GPU back ends, as `tepui compile`, `asm` and `disasm` see them. Each has a file, and a row for each of its chips
// in backends.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "util/result.h"

namespace tepui::ir {
struct Program;
}

namespace tepui::tools {

// Machine code is held as the bytes of its file.
using Code = std::string;

struct MachineShader {
    std::string_view stage;  // "vertex", or whatever else the hardware runs
    Code code;
    std::string ir;                 // the machine IR, if that was asked for
    std::vector<uint32_t> figures;  // by Backend::columns
};

struct Backend {
    // Of the statistics. They begin with "instructions", and have "waves" and "spills".
    std::span<const std::string_view> columns;
    size_t word_bytes;

    // For the most common state: all attributes are floats, and all targets are 8-bit UNORM with one sample. Any of
    // the program's stages may be missing.
    Result<std::vector<MachineShader>> (*compile)(std::string_view chip, const ir::Program& program, bool with_ir);
    // A failure begins with the number of its line, and a colon.
    Result<Code> (*assemble)(std::string_view chip, std::string_view text);
    std::string (*disassemble)(std::string_view chip, const Code& whole_words);
};

extern const Backend aco_backend, ir3_backend, nv50_backend;

std::vector<std::string> compiler_chips();
// One of those that a driver has, or nothing.
std::string_view compiler_chip_of(std::string_view driver);
// Of one of those.
const Backend& backend_of(std::string_view chip);

template <class Word>
Code to_code(const std::vector<Word>& words) {
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
}

template <class Word>
std::vector<Word> to_words(const Code& code) {
    std::vector<Word> words(code.size() / sizeof(Word));
    code.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
    return words;
}

}  // namespace tepui::tools
