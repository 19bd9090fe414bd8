// A push buffer in the making. It remembers the 3D class's state, and drops what would change nothing.
#pragma once

#include <bit>
#include <bitset>
#include <vector>

#include "gallium/drivers/nouveau/chip.h"
#include "gallium/drm/batch.h"

namespace tepui::nouveau {

// Stores a word once all earlier work has finished.
constexpr nv::ReportSemaphore release_of(uint64_t address, uint32_t value) {
    return {.address = address,
            .payload = value,
            .operation = nv::ReportOperation::release,
            .after_writes = true,
            .location = nv::PipelineLocation::all,
            .one_word = true};
}

// Whatever throws has added nothing.
class Stream {
public:
    // For state.
    template <class Register>
    void set(const Register& value, unsigned index = 0) {
        static_assert(Register::reg <= nv::method_mask);
        set(Register::reg + index * Register::reg_stride, words_of(value));
    }
    template <class Register>
    bool holds(const Register& value) const {
        return holds(Register::reg, words_of(value));
    }
    template <class Register>
    void forget() {
        known_[Register::reg] = false;
    }

    // For actions, and for other classes.
    template <class Register>
    void emit(const Register& value, unsigned index = 0) {
        emit(Register::reg + index * Register::reg_stride, words_of(value));
    }
    void emit(uint32_t method, std::span<const uint32_t> values, nv::PushMode mode = nv::PushMode::increment);
    // The last values are in memory, which must be in the batch.
    void emit(uint32_t method, std::span<const uint32_t> values, const drm::Commands& rest);

    // So that this many more words cannot throw.
    void reserve(size_t words) {
        if (words_.capacity() < words_.size() + words) words_.reserve(2 * words_.size() + words + 1024);
    }
    bool is_full() const { return words_.size() > 1 << 16 || insertions_.size() > 200; }
    std::span<const uint32_t> words() const { return words_; }
    // Puts the words into the batch, and starts afresh. The result lasts until the next close.
    std::span<const drm::Commands> close(drm::Batch& batch);

private:
    struct Insertion {
        size_t position;
        drm::Commands values;
    };

    template <class Register>
    static auto words_of(const Register& value) {
        return std::bit_cast<std::array<uint32_t, Register::dwords>>(value.pack());
    }
    bool holds(uint32_t method, std::span<const uint32_t> values) const;
    void set(uint32_t method, std::span<const uint32_t> values);
    void append(nv::PushHeader header, std::span<const uint32_t> values);

    std::vector<uint32_t> words_;
    std::vector<Insertion> insertions_;
    std::vector<drm::Commands> entries_;
    std::array<uint32_t, nv::method_mask + 1> shadow_{};
    std::bitset<nv::method_mask + 1> known_;  // by a register's first dword
};

}  // namespace tepui::nouveau
