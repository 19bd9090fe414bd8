#include "compiler/llvm/helper/flatten.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>

#include "util/arithmetic.h"

namespace tepui::jit {
namespace {

template <class T>
std::vector<T> read_array(std::span<const std::byte> object, size_t offset, size_t count) {
    std::vector<T> array(count);
    std::memcpy(array.data(), &object[offset], count * sizeof(T));
    return array;
}

template <class T>
std::vector<T> read_section(std::span<const std::byte> object, const Elf64_Shdr& section) {
    return read_array<T>(object, section.sh_offset, section.sh_size / sizeof(T));
}

// The word at `place`, once it refers to `target`. The formulas are those of the two processors' ELF supplements.
std::optional<uint32_t> relocate(uint32_t type, uint32_t word, uint64_t place, uint64_t target) {
    const auto low_12_bits = [&](unsigned scale) { return word | (target & 0xfff) >> scale << 10; };
    const uint32_t pages = (target >> 12) - (place >> 12);
    switch (type) {
    case R_X86_64_PC32: return target - place;
    case R_AARCH64_ADR_PREL_PG_HI21: return word | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5;
    case R_AARCH64_ADD_ABS_LO12_NC: return low_12_bits(0);
    case R_AARCH64_LDST16_ABS_LO12_NC: return low_12_bits(1);
    case R_AARCH64_LDST32_ABS_LO12_NC: return low_12_bits(2);
    case R_AARCH64_LDST64_ABS_LO12_NC: return low_12_bits(3);
    case R_AARCH64_LDST128_ABS_LO12_NC: return low_12_bits(4);
    default: return std::nullopt;
    }
}

}  // namespace

Result<Bytes> flatten(std::span<const std::byte> object) {
    const auto header = read_array<Elf64_Ehdr>(object, 0, 1)[0];
    const auto sections = read_array<Elf64_Shdr>(object, header.e_shoff, header.e_shnum);

    Bytes image;
    std::vector<std::optional<uint64_t>> starts(sections.size());
    for (bool code : {true, false}) {
        for (size_t i = 0; i < sections.size(); ++i) {
            const Elf64_Shdr& section = sections[i];
            if (section.sh_type != SHT_PROGBITS || !(section.sh_flags & SHF_ALLOC)) continue;
            if (((section.sh_flags & SHF_EXECINSTR) != 0) != code) continue;
            image.resize(align_up(image.size(), section.sh_addralign));
            starts[i] = image.size();
            const auto contents = object.subspan(section.sh_offset, section.sh_size);
            image.insert(image.end(), contents.begin(), contents.end());
        }
    }

    for (const Elf64_Shdr& section : sections) {
        if (section.sh_type != SHT_RELA || !starts[section.sh_info]) continue;
        const auto symbols = read_section<Elf64_Sym>(object, sections[section.sh_link]);
        for (const Elf64_Rela& relocation : read_section<Elf64_Rela>(object, section)) {
            const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
            if (symbol.st_shndx >= starts.size() || !starts[symbol.st_shndx])
                return Failure{"the code needs a symbol from outside"};
            const uint32_t type = ELF64_R_TYPE(relocation.r_info);
            const uint64_t place = *starts[section.sh_info] + relocation.r_offset;
            const uint64_t target = *starts[symbol.st_shndx] + symbol.st_value + relocation.r_addend;
            const std::optional<uint32_t> word =
                relocate(type, read_array<uint32_t>(image, place, 1)[0], place, target);
            if (!word) return Failure{fmt::format("the code has a relocation of type {}", type)};
            std::memcpy(&image[place], &*word, sizeof *word);
        }
    }
    return image;
}

}  // namespace tepui::jit
