// The macro engine: small programs that take parameters from the push buffer and call methods of the 3D class.
// The simulator runs them, and so does the decoder of captures.
#pragma once

#include <optional>
#include <string>

#include "hw/nvidia/push.h"

namespace tepui::hw::nvidia::classes {

class MacroHost {
public:
    virtual ~MacroHost() = default;
    // The last value, or zero.
    virtual uint32_t read_method(uint32_t method) const = 0;
    virtual void call_method(uint32_t method, uint32_t value) = 0;
    // Throws. The macro has been given up.
    [[noreturn]] virtual void fail(const std::string& why, bool hangs) const = 0;
};

class MacroEngine {
public:
    // A macro hangs once it has run `budget` instructions.
    MacroEngine(MacroHost& host, uint32_t budget) : host_(host), budget_(budget) {}

    void load_code(uint32_t address, uint32_t word);
    void set_start(uint32_t macro, uint32_t address);

    // Each runs until the macro ends, or needs a parameter that has not come.
    void start(uint32_t macro, uint32_t parameter);
    void resume(uint32_t parameter);
    bool is_waiting() const { return running_; }
    // By all macros so far.
    uint64_t executed() const { return executed_; }

private:
    void run();
    uint32_t evaluate(const MacroInstruction& instruction);
    uint32_t arithmetic(MacroAlu op, uint32_t a, uint32_t b);
    void use(const MacroInstruction& instruction, uint32_t result);
    void send(uint32_t value);
    [[noreturn]] void fail(const std::string& why, bool hangs = false);

    MacroHost& host_;
    uint32_t budget_;
    std::array<std::optional<uint32_t>, 0x800> code_;
    std::array<std::optional<uint32_t>, CallMacro::reg_count> starts_;

    bool running_ = false, carry_ = false;
    uint32_t next_ = 0;
    uint64_t executed_ = 0, deadline_ = 0;
    // In a delay slot, what follows it: an address, or the end.
    static constexpr uint32_t end = UINT32_MAX;
    std::optional<uint32_t> after_slot_;
    std::optional<uint32_t> parameter_;
    std::array<uint32_t, 8> registers_{};
    std::optional<uint32_t> method_;
    uint32_t method_step_ = 0;
};

}  // namespace tepui::hw::nvidia::classes
