#include "hw/nvidia/macro_engine.h"

#include <fmt/core.h>

#include <utility>

#include "util/arithmetic.h"

namespace tepui::hw::nvidia::classes {
namespace {

bool takes_parameter(const MacroInstruction& instruction) {
    using enum MacroUse;
    const MacroUse use = instruction.use;
    return instruction.op != MacroOp::branch &&
           (use == fetch || use == fetch_send || use == fetch_address || use == move_address_send_parameter);
}

}  // namespace

void MacroEngine::fail(const std::string& why, bool hangs) {
    running_ = false;
    host_.fail(why, hangs);
    __builtin_unreachable();
}

void MacroEngine::load_code(uint32_t address, uint32_t word) {
    if (address >= code_.size()) fail(fmt::format("the macro engine has room for {} instructions", code_.size()));
    code_[address] = word;
}

void MacroEngine::set_start(uint32_t macro, uint32_t address) {
    if (macro >= starts_.size()) fail(fmt::format("there is no macro {}", macro));
    starts_[macro] = address;
}

void MacroEngine::start(uint32_t macro, uint32_t parameter) {
    if (!starts_[macro]) fail(fmt::format("macro {} has not been loaded", macro));
    running_ = true;
    next_ = *starts_[macro];
    deadline_ = executed_ + budget_;
    after_slot_.reset();
    method_.reset();
    registers_ = {0, parameter};
    run();
}

void MacroEngine::resume(uint32_t parameter) {
    if (!running_) fail("the macro has ended, and takes no more parameters");
    parameter_ = parameter;
    run();
}

void MacroEngine::run() {
    while (running_) {
        if (next_ >= code_.size() || !code_[next_])
            fail(fmt::format("the macro reaches {:#x}, where no code has been loaded", next_));
        if (++executed_ > deadline_)
            fail(fmt::format("the macro has run {} instructions and not ended", budget_), true);
        const auto instruction = MacroInstruction::unpack(*code_[next_]);
        if (takes_parameter(instruction) && !parameter_) return;

        const uint32_t address = next_++;
        const std::optional<uint32_t> after = std::exchange(after_slot_, std::nullopt);
        if (instruction.op != MacroOp::branch) {
            use(instruction, evaluate(instruction));
        } else if (after) {
            fail(fmt::format("the macro branches at {:#x}, which is a delay slot", address));
        } else if ((registers_[instruction.a] != 0) == instruction.if_not_zero) {
            if (instruction.no_delay_slot)
                next_ = address + instruction.immediate;
            else
                after_slot_ = address + instruction.immediate;
            continue;
        }
        if (after)
            next_ = *after;
        else if (instruction.exit)
            after_slot_ = end;
        running_ = after != end;
    }
}

uint32_t MacroEngine::evaluate(const MacroInstruction& instruction) {
    const uint32_t a = registers_[instruction.a], b = registers_[instruction.b], mask = low_bits(instruction.bits);
    const auto extract = [&](uint32_t from, uint32_t to) {
        return from < 32 && to < 32 ? (b >> from & mask) << to : 0;
    };
    switch (instruction.op) {
    case MacroOp::alu: return arithmetic(instruction.alu, a, b);
    case MacroOp::add_immediate: return a + instruction.immediate;
    case MacroOp::merge: return (a & ~(mask << instruction.to_bit)) | extract(instruction.from_bit, instruction.to_bit);
    case MacroOp::extract_by_register: return extract(a, instruction.to_bit);
    case MacroOp::extract_to_register: return extract(instruction.from_bit, a);
    case MacroOp::read_method: return host_.read_method((a + instruction.immediate) & method_mask);
    default: fail(fmt::format("operation {} of the macro engine is unknown", static_cast<unsigned>(instruction.op)));
    }
}

uint32_t MacroEngine::arithmetic(MacroAlu op, uint32_t a, uint32_t b) {
    using enum MacroAlu;
    const auto carrying = [&](uint64_t wide) {
        carry_ = wide >> 32;
        return static_cast<uint32_t>(wide);
    };
    switch (op) {
    case add: return carrying(uint64_t{a} + b);
    case add_carry: return carrying(uint64_t{a} + b + carry_);
    case subtract: return carrying(uint64_t{a} - b);
    case subtract_borrow: return carrying(uint64_t{a} - b - carry_);
    case bit_xor: return a ^ b;
    case bit_or: return a | b;
    case bit_and: return a & b;
    case and_not: return a & ~b;
    case nand: return ~(a & b);
    }
    fail(fmt::format("arithmetic operation {} of the macro engine is unknown", static_cast<unsigned>(op)));
}

void MacroEngine::use(const MacroInstruction& instruction, uint32_t result) {
    using enum MacroUse;
    const MacroUse how = instruction.use;
    const uint32_t parameter = takes_parameter(instruction) ? *std::exchange(parameter_, std::nullopt) : 0;
    const bool fetches = how == fetch || how == fetch_send || how == fetch_address;
    if (instruction.result != 0) registers_[instruction.result] = fetches ? parameter : result;
    if (how == move_address || how >= fetch_address) {
        method_ = result & method_mask;
        method_step_ = result >> 12 & 63;
    }
    if (how == fetch_send || how == move_send) send(result);
    if (how == move_address_send_parameter) send(parameter);
    if (how == move_address_send_step) send(method_step_);
}

void MacroEngine::send(uint32_t value) {
    if (!method_) fail("the macro sends a value before it has addressed a method");
    host_.call_method(*std::exchange(method_, (*method_ + method_step_) & method_mask), value);
}

}  // namespace tepui::hw::nvidia::classes
