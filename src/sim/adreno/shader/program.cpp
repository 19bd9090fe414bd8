#include "sim/adreno/shader/program.h"

#include <cstring>
#include <unordered_map>

#include "hw/adreno/encoding.h"
#include "util/hash.h"

namespace tepui::sim::adreno {
namespace {

constexpr size_t most_cached_programs = 256;

}  // namespace

std::shared_ptr<Program> Program::of(std::span<const std::byte> code) {
    static thread_local std::unordered_map<uint64_t, std::shared_ptr<Program>> cache;
    if (cache.size() > most_cached_programs) cache.clear();
    std::shared_ptr<Program>& program = cache[hash_bytes(code.data(), code.size())];
    if (!program || program->size() * sizeof(uint64_t) != code.size() ||
        std::memcmp(program->words_.data(), code.data(), code.size()) != 0)
        program = std::make_shared<Program>(code);
    return program;
}

Program::Program(std::span<const std::byte> code) : words_(code.size() / sizeof(uint64_t)), decoded_(words_.size()) {
    std::memcpy(words_.data(), code.data(), code.size());
}

const hw::adreno::Instruction* Program::decode(uint32_t index) {
    decoded_[index] = hw::adreno::decode(words_[index], hw::adreno::Generation::a6xx);
    return decoded_[index] ? &*decoded_[index] : nullptr;
}

}  // namespace tepui::sim::adreno
