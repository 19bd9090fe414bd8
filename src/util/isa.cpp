#include "util/isa.h"

#include <iterator>

#include "util/log.h"
#include "util/options.h"

namespace tepui {
namespace {

constexpr std::string_view names[] = {"baseline", "avx2", "avx512"};

Isa detect() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("x86-64-v4")) return Isa::avx512;
    if (__builtin_cpu_supports("x86-64-v3")) return Isa::avx2;
#endif
    return Isa::baseline;
}

Isa apply_option(Isa detected) {
    const std::string_view wanted = option_text(Option::isa);
    if (wanted.empty()) return detected;
    for (size_t i = 0; i < std::size(names); ++i) {
        if (wanted == names[i]) return static_cast<Isa>(i) < detected ? static_cast<Isa>(i) : detected;
    }
    log("ignoring TEPUI_ISA={}: it is none of avx512, avx2 and baseline", wanted);
    return detected;
}

}  // namespace

Isa host_isa() {
    static const Isa isa = apply_option(detect());
    return isa;
}

std::string_view name_of(Isa isa) { return names[static_cast<size_t>(isa)]; }

}  // namespace tepui
