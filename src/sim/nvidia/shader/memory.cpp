// Loads, stores and atomics on constant, local, shared and global memory.
#include <algorithm>
#include <cstring>

#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
namespace mod = isa::mod;

class Access {
public:
    explicit Access(Execution& run) : run_(run), bytes_(bytes_of(run[mod::type])), words_((bytes_ + 3) / 4) {
        lower_ = run.read(0);
        if (run[mod::wide_address]) upper_ = run.read(0, 1);
    }

    void load_constants() {
        const isa::Operand& operand = run_.step.src[0];
        const bool segmented = run_[mod::indexing] == isa::Indexing::segmented;
        if (!segmented && run_[mod::indexing] != isa::Indexing::offset) fault("this indexing is not simulated");
        load([&](unsigned lane, Channels& to) {
            const uint32_t offset = (segmented ? lower_[lane] & 0xffff : lower_[lane]) + operand.value;
            // The field has a sign, but an offset within the bank wraps at its 64 KiB.
            const uint32_t within = offset + 0x8000 < 0x18000 ? offset & 0xffff : offset;
            const unsigned bank = operand.bank + (segmented ? lower_[lane] >> 16 : 0);
            if (has_lane(run_.defined, lane)) check_alignment(within);
            for (unsigned word = 0; word < words_; ++word) to[word] = run_.context.constant(bank, within + 4 * word);
            to[0] >>= 8 * (within % 4);
        });
    }

    void load_local() {
        std::array<LaneMask, 4> written{};
        gather([&](unsigned lane, Channels& to) {
            const Register* from = local(lane);
            for (unsigned word = 0; from != nullptr && word < words_; ++word) {
                to[word] = from[word].lanes[lane] >> 8 * (address(lane) % 4);
                written[word] |= from[word].defined & 1U << lane;
            }
        });
        const LaneMask placed = run_.defined;
        for (unsigned word = 0; word < words_; ++word) {
            run_.defined = placed & written[word];
            run_.write(results_[word], word);
        }
    }

    void store_local() {
        for_each_lane(run_.lanes, [&](unsigned lane) {
            Register* to = local(lane);
            const unsigned shift = 8 * (address(lane) % 4);
            const uint32_t mask = bytes_ < 4 ? ((1U << 8 * bytes_) - 1) << shift : ~0U;
            for (unsigned word = 0; to != nullptr && word < words_; ++word) {
                const Register& from = run_.peek(1, word);
                to[word].lanes[lane] = (to[word].lanes[lane] & ~mask) | (from.lanes[lane] << shift & mask);
                to[word].defined = (to[word].defined & ~(1U << lane)) | (from.defined & 1U << lane);
            }
        });
    }

    void load_memory() {
        run_.require_defined("the address");
        load([&](unsigned lane, Channels& to) {
            if (!has_lane(run_.defined, lane)) return;
            check_alignment(address(lane));
            const std::byte* from = is_shared() ? shared(lane) : run_.context.memory.read(address(lane), bytes_);
            if (from != nullptr) std::memcpy(to.data(), from, bytes_);
        });
    }

    // GLSL may copy what it has not written, so the value need not be defined.
    void store_memory() {
        run_.require_defined("the address");
        for_each_lane(run_.storing_lanes(), [&](unsigned lane) {
            Channels value{};
            for (unsigned word = 0; word < words_; ++word) value[word] = run_.peek(1, word).lanes[lane];
            if (std::byte* to = writable(lane)) std::memcpy(to, value.data(), bytes_);
        });
    }

    void atomic() {
        run_.require_defined("the address");
        const auto operand = [&](unsigned source, unsigned lane) {
            return run_.peek(source).lanes[lane] | (words_ > 1 ? uint64_t{run_.peek(source, 1).lanes[lane]} << 32 : 0);
        };
        run_.defined &= ~run_.warp.helpers;
        load([&](unsigned lane, Channels& to) {
            std::byte* place = has_lane(run_.warp.helpers, lane) ? nullptr : writable(lane);
            if (place == nullptr) return;
            uint64_t old = 0;
            std::memcpy(&old, place, bytes_);
            const uint64_t updated = apply_atomic(run_.step.modifiers, old, operand(1, lane), operand(2, lane));
            std::memcpy(place, &updated, bytes_);
            std::memcpy(to.data(), &old, bytes_);
        });
    }

private:
    uint64_t address(unsigned lane) const {
        const uint64_t sum =
            (uint64_t{upper_[lane]} << 32 | lower_[lane]) + static_cast<int32_t>(run_.step.src[0].value);
        return run_[mod::wide_address] ? sum : sum & 0xffffffff;
    }

    void check_alignment(uint64_t at) const {
        if (at % bytes_ != 0) fault("the address {:#x} is not aligned to the {} bytes of the access", at, bytes_);
    }

    // GLSL may index past an array's end, but only a compiler's mistake puts a fixed address out of range.
    bool fits(unsigned lane, size_t size, const char* memory) const {
        if (address(lane) + bytes_ <= size) return true;
        if (run_.step.src[0].reg == isa::rz) fault("the address is beyond the {} bytes of {} memory", size, memory);
        return false;
    }

    Register* local(unsigned lane) const {
        if (!has_lane(run_.defined, lane)) return nullptr;
        check_alignment(address(lane));
        return fits(lane, run_.warp.local.size() * 4, "local") ? &run_.warp.local[address(lane) / 4] : nullptr;
    }

    bool is_shared() const {
        const Opcode opcode = run_.step.opcode;
        return opcode == Opcode::lds || opcode == Opcode::sts || opcode == Opcode::atoms;
    }

    std::byte* shared(unsigned lane) const {
        const std::span<std::byte> all = run_.warp.launch.shared;
        return fits(lane, all.size(), "shared") ? &all[address(lane)] : nullptr;
    }

    std::byte* writable(unsigned lane) const {
        check_alignment(address(lane));
        if (is_shared()) return shared(lane);
        if (!run_.context.state.may_store) fault("the shader's header does not allow global stores");
        return run_.context.memory.write(address(lane), bytes_);
    }

    template <class Fetch>
    void gather(const Fetch& fetch) {
        const unsigned unused = bytes_ < 4 ? 32 - 8 * bytes_ : 0;
        for_each_lane(run_.lanes, [&](unsigned lane) {
            Channels value{};
            fetch(lane, value);
            const uint32_t top = value[0] << unused;
            value[0] = is_signed(run_[mod::type]) ? static_cast<int32_t>(top) >> unused : top >> unused;
            for (unsigned word = 0; word < words_; ++word) results_[word][lane] = value[word];
        });
    }

    template <class Fetch>
    void load(const Fetch& fetch) {
        gather(fetch);
        for (unsigned word = 0; word < words_; ++word) run_.write(results_[word], word);
    }

    Execution& run_;
    unsigned bytes_, words_;
    Lanes lower_, upper_{};
    std::array<Lanes, 4> results_;
};

}  // namespace

uint64_t apply_atomic(isa::Modifiers modifiers, uint64_t old, uint64_t operand, uint64_t replacement) {
    using enum isa::Atomic;
    const isa::Type type = modifiers[mod::type];
    const uint64_t sign = is_signed(type) ? uint64_t{1} << (8 * bytes_of(type) - 1) : 0;
    const bool less = (old ^ sign) < (operand ^ sign);
    const auto as_float = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
    switch (modifiers[mod::atomic]) {
    case add:
        return type == isa::Type::f32 ? std::bit_cast<uint32_t>(as_float(old) + as_float(operand)) : old + operand;
    case min: return less ? old : operand;
    case max: return less ? operand : old;
    case inc: return old >= operand ? 0 : old + 1;
    case dec: return old == 0 || old > operand ? operand : old - 1;
    case bit_and: return old & operand;
    case bit_or: return old | operand;
    case bit_xor: return old ^ operand;
    case exchange: return operand;
    case compare_and_swap: break;
    }
    return old == operand ? replacement : old;
}

void execute_memory(Execution& run) {
    switch (run.step.opcode) {
    case Opcode::ldc: return Access(run).load_constants();
    case Opcode::ldl: return Access(run).load_local();
    case Opcode::stl: return Access(run).store_local();
    case Opcode::lds:
    case Opcode::ldg:
    case Opcode::ld: return Access(run).load_memory();
    case Opcode::sts:
    case Opcode::stg:
    case Opcode::st: return Access(run).store_memory();
    case Opcode::atom:
    case Opcode::atoms:
    case Opcode::red: return Access(run).atomic();
    case Opcode::bar:
        if (run.context.state.stage != Stage::compute) fault("only a compute shader has barriers");
        run.warp.at_barrier = true;
        return;
    default: return;  // memory is always up to date
    }
}

}  // namespace tepui::sim::nvidia
