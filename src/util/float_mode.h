#pragma once

#ifdef __x86_64__
#include <cstdint>
#else
#include <cfenv>
#endif

namespace tepui {

// Rounds to nearest, keeps denormals and masks traps for as long as it lives, whatever mode the host had chosen.
class DefaultFloatMode {
public:
#ifdef __x86_64__
    DefaultFloatMode() : host_(__builtin_ia32_stmxcsr()) {
        if (differs()) __builtin_ia32_ldmxcsr(default_mode);
    }
    ~DefaultFloatMode() {
        if (differs()) __builtin_ia32_ldmxcsr(host_);
    }
#else
    DefaultFloatMode() {
        std::fegetenv(&host_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatMode() { std::fesetenv(&host_); }
#endif
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

private:
#ifdef __x86_64__
    // MXCSR alone, as nothing here uses the x87: cheap enough for every entry point.
    static constexpr uint32_t default_mode = 0x1f80;
    static constexpr uint32_t status_flags = 0x3f;
    bool differs() const { return (host_ & ~status_flags) != default_mode; }
    uint32_t host_;
#else
    std::fenv_t host_;
#endif
};

}  // namespace tepui
