#include "sim/nvidia/macro_engine.h"

#include <utility>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::nvidia {
namespace {

constexpr uint32_t budget = 1 << 26;

bool takes_parameter(const nv::MacroInstruction& instruction) {
    using enum nv::MacroUse;
    const nv::MacroUse use = instruction.use;
    return instruction.op != nv::MacroOp::branch &&
           (use == fetch || use == fetch_send || use == fetch_address || use == move_address_send_parameter);
}

}  // namespace

void MacroEngine::load_code(uint32_t address, uint32_t word) {
    if (address >= code_.size()) fault("the macro engine has room for {} instructions", code_.size());
    code_[address] = word;
}

void MacroEngine::set_start(uint32_t macro, uint32_t address) {
    if (macro >= starts_.size()) fault("there is no macro {}", macro);
    starts_[macro] = address;
}

void MacroEngine::start(uint32_t macro, uint32_t parameter) {
    if (!starts_[macro]) fault("macro {} has not been loaded", macro);
    running_ = true;
    next_ = *starts_[macro];
    executed_ = 0;
    after_slot_.reset();
    method_.reset();
    registers_ = {0, parameter};
    run();
}

void MacroEngine::resume(uint32_t parameter) {
    if (!running_) fault("the macro has ended, and takes no more parameters");
    parameter_ = parameter;
    run();
}

void MacroEngine::run() {
    while (running_) {
        if (next_ >= code_.size() || !code_[next_])
            fault("the macro reaches {:#x}, where no code has been loaded", next_);
        if (++executed_ > budget) hang("the macro has run {} instructions and not ended", budget);
        const auto instruction = nv::MacroInstruction::unpack(*code_[next_]);
        if (takes_parameter(instruction) && !parameter_) return;

        const uint32_t address = next_++;
        const std::optional<uint32_t> after = std::exchange(after_slot_, std::nullopt);
        if (instruction.op != nv::MacroOp::branch) {
            use(instruction, evaluate(instruction));
        } else if (after) {
            fault("the macro branches at {:#x}, which is a delay slot", address);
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

uint32_t MacroEngine::evaluate(const nv::MacroInstruction& instruction) {
    const uint32_t a = registers_[instruction.a], b = registers_[instruction.b], mask = low_bits(instruction.bits);
    const auto extract = [&](uint32_t from, uint32_t to) {
        return from < 32 && to < 32 ? (b >> from & mask) << to : 0;
    };
    switch (instruction.op) {
    case nv::MacroOp::alu: return arithmetic(instruction.alu, a, b);
    case nv::MacroOp::add_immediate: return a + instruction.immediate;
    case nv::MacroOp::merge:
        return (a & ~(mask << instruction.to_bit)) | extract(instruction.from_bit, instruction.to_bit);
    case nv::MacroOp::extract_by_register: return extract(a, instruction.to_bit);
    case nv::MacroOp::extract_to_register: return extract(instruction.from_bit, a);
    case nv::MacroOp::read_method: return state_.shadow((a + instruction.immediate) & nv::method_mask);
    default: fault("operation {} of the macro engine is unknown", static_cast<unsigned>(instruction.op));
    }
}

uint32_t MacroEngine::arithmetic(nv::MacroAlu op, uint32_t a, uint32_t b) {
    using enum nv::MacroAlu;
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
    fault("arithmetic operation {} of the macro engine is unknown", static_cast<unsigned>(op));
}

void MacroEngine::use(const nv::MacroInstruction& instruction, uint32_t result) {
    using enum nv::MacroUse;
    const nv::MacroUse how = instruction.use;
    const uint32_t parameter = takes_parameter(instruction) ? *std::exchange(parameter_, std::nullopt) : 0;
    const bool fetches = how == fetch || how == fetch_send || how == fetch_address;
    if (instruction.result != 0) registers_[instruction.result] = fetches ? parameter : result;
    if (how == move_address || how >= fetch_address) {
        method_ = result & nv::method_mask;
        method_step_ = result >> 12 & 63;
    }
    if (how == fetch_send || how == move_send) send(result);
    if (how == move_address_send_parameter) send(parameter);
    if (how == move_address_send_step) send(method_step_);
}

void MacroEngine::send(uint32_t value) {
    if (!method_) fault("the macro sends a value before it has addressed a method");
    call_(*std::exchange(method_, (*method_ + method_step_) & nv::method_mask), value);
}

}  // namespace tepui::sim::nvidia
