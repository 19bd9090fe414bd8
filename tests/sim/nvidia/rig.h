// A channel with some memory, and a push buffer that a test writes by hand.
#pragma once

#include <gtest/gtest.h>

#include <bit>

#include "sim/nvidia/channel.h"

namespace tepui::sim::nvidia {

class Rig : public testing::Test {
protected:
    Rig();

    // Of 64 KiB, in pages of this kind.
    uint64_t allocate(uint8_t kind = 0);
    void unlist(uint64_t address);
    uint32_t* words(uint64_t address) const;

    template <class Register>
    void push(const Register& value, unsigned index = 0) {
        push(Register::reg + index * Register::reg_stride,
             std::bit_cast<std::array<uint32_t, Register::dwords>>(value.pack()));
    }
    void push(uint32_t method, std::span<const uint32_t> values, nv::PushMode mode = nv::PushMode::increment);
    // The method's value is an entry of its own.
    void push_from(uint32_t method, uint64_t address, bool prefetched);
    uint32_t pushed() const { return end_; }  // words

    // One thread, with `data` as constant bank 0 and as the bank of handles. The launch invalidates nothing.
    void load_shader(std::string_view text);
    void launch();

    // The fault, or nothing.
    std::string submit();
    testing::AssertionResult faults_with(std::initializer_list<std::string_view> parts);

    AddressSpace addresses_;
    std::vector<BufferUse> list_;
    const uint64_t commands = allocate(), code = allocate(), data = allocate(), pools = allocate();

private:
    void close_entry();

    std::unique_ptr<Channel> channel_ = std::make_unique<Channel>(chips[0]);
    std::vector<PushEntry> entries_;
    uint32_t start_ = 0, end_ = 0;
};

}  // namespace tepui::sim::nvidia
