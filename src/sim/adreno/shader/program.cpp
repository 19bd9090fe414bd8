#include "sim/adreno/shader/program.h"

#include <cstring>

#include "hw/adreno/encoding.h"
#include "util/hash.h"

namespace tepui::sim::adreno {
namespace {

constexpr size_t most_cached_programs = 256;

}  // namespace

std::shared_ptr<Program> ProgramCache::find(std::span<const std::byte> code) {
    if (programs_.size() > most_cached_programs) programs_.clear();
    std::shared_ptr<Program>& program = programs_[hash_bytes(code.data(), code.size())];
    if (!program || !program->is(code)) program = std::make_shared<Program>(code);
    return program;
}

bool Program::is(std::span<const std::byte> code) const {
    return size() * sizeof(uint64_t) == code.size() && std::memcmp(words_.data(), code.data(), code.size()) == 0;
}

Program::Program(std::span<const std::byte> code) : words_(code.size() / sizeof(uint64_t)), decoded_(words_.size()) {
    std::memcpy(words_.data(), code.data(), code.size());
}

const hw::adreno::Instruction* Program::decode(uint32_t index) {
    decoded_[index] = hw::adreno::decode(words_[index], hw::adreno::Generation::a6xx);
    return decoded_[index] ? &*decoded_[index] : nullptr;
}

}  // namespace tepui::sim::adreno
