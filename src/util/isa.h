// The instruction sets that hot code is built for. Such a file is compiled once for each entry of `isa_variants` in
// src/meson.build, with TEPUI_ISA defined as the entry's name:
//
//     TEPUI_DECLARE_FOR_EACH_ISA(void fill(Tile& tile);)               in a header
//     namespace TEPUI_ISA { void fill(Tile& tile) { ... } }            in the file
//     TEPUI_FOR_ISA(host_isa(), fill)(tile);                           in a caller
//
// The linker keeps one copy of an inline function or template, which could be the one built for the widest set. So all
// that such a file instantiates must be in its namespace, or be inlined ([[gnu::flatten]]).
#pragma once

#include <cstdint>
#include <string_view>

namespace tepui {

// avx2 is x86-64-v3 (with FMA and F16C) and avx512 is x86-64-v4. On aarch64 the baseline is NEON.
enum class Isa : uint8_t { baseline, avx2, avx512 };

// The widest that the CPU has and TEPUI_ISA allows.
Isa host_isa();
std::string_view name_of(Isa isa);

}  // namespace tepui

// clang-format off
#ifdef __x86_64__
#define TEPUI_DECLARE_FOR_EACH_ISA(...) \
    namespace baseline { __VA_ARGS__ } namespace avx2 { __VA_ARGS__ } namespace avx512 { __VA_ARGS__ }
#define TEPUI_FOR_ISA(isa, name) \
    ((isa) == ::tepui::Isa::avx512 ? avx512::name : (isa) == ::tepui::Isa::avx2 ? avx2::name : baseline::name)
#else
#define TEPUI_DECLARE_FOR_EACH_ISA(...) namespace baseline { __VA_ARGS__ }
#define TEPUI_FOR_ISA(isa, name) (static_cast<void>(isa), baseline::name)
#endif
// clang-format on
