// The macro engine: small programs that take parameters from the push buffer and call methods of the 3D class.
#pragma once

#include <functional>
#include <optional>

#include "sim/nvidia/method_state.h"

namespace tepui::sim::nvidia {

class MacroEngine {
public:
    using Call = std::function<void(uint32_t method, uint32_t value)>;
    MacroEngine(const MethodState& state, Call call) : state_(state), call_(std::move(call)) {}

    void load_code(uint32_t address, uint32_t word);
    void set_start(uint32_t macro, uint32_t address);

    // Each runs until the macro ends, or needs a parameter that has not come.
    void start(uint32_t macro, uint32_t parameter);
    void resume(uint32_t parameter);
    bool is_waiting() const { return running_; }

private:
    void run();
    uint32_t evaluate(const nv::MacroInstruction& instruction);
    uint32_t arithmetic(nv::MacroAlu op, uint32_t a, uint32_t b);
    void use(const nv::MacroInstruction& instruction, uint32_t result);
    void send(uint32_t value);

    const MethodState& state_;
    Call call_;
    std::array<std::optional<uint32_t>, 0x800> code_;
    std::array<std::optional<uint32_t>, nv::CallMacro::reg_count> starts_;

    bool running_ = false, carry_ = false;
    uint32_t next_ = 0, executed_ = 0;
    // In a delay slot, what follows it: an address, or the end.
    static constexpr uint32_t end = UINT32_MAX;
    std::optional<uint32_t> after_slot_;
    std::optional<uint32_t> parameter_;
    std::array<uint32_t, 8> registers_{};
    std::optional<uint32_t> method_;
    uint32_t method_step_ = 0;
};

}  // namespace tepui::sim::nvidia
