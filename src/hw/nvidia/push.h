// Push buffers: headers, each followed by the values of its methods. A header's values may continue in the next entry
// of a submission, which is how a method takes its value from a buffer.
#pragma once

#include <span>

#include "hw/nvidia/methods.h"

namespace tepui::hw::nvidia::classes {

// Since Kepler, each class has its own.
enum class Subchannel : uint32_t { graphics, compute, upload, blit, copy, software = 7 };

constexpr unsigned subchannel_shift = 13;
constexpr uint32_t method_mask = 0xfff, first_class_method = NoOperation::reg;
constexpr uint32_t longest_push = (1 << 13) - 1;  // and the greatest immediate
constexpr unsigned launch_banks_start = 29, launch_bank_count = 8;
constexpr unsigned gob_width = 64, gob_height = 8, gob_bytes = gob_width * gob_height;

constexpr Subchannel subchannel_of(uint32_t method) { return static_cast<Subchannel>(method >> subchannel_shift); }
constexpr uint32_t on(Subchannel subchannel, uint32_t method) {
    return static_cast<uint32_t>(subchannel) << subchannel_shift | (method & method_mask);
}

// Where the tables have a method that several classes share.
constexpr uint32_t table_address(uint32_t method) {
    const uint32_t offset = method & method_mask, upload = on(Subchannel::upload, method);
    if (offset <= WaitForIdle::reg) return offset;
    const bool uploads = upload >= UploadLines::reg && upload <= UploadData::reg;
    return uploads && subchannel_of(method) < Subchannel::upload ? upload : method;
}

// The dword of a register that sets off its action.
template <class Register>
constexpr uint32_t last_of = Register::reg + Register::dwords - 1;

// Which of an array of registers starts at the address, or reg_count.
template <class Register>
constexpr uint32_t index_in(uint32_t address) {
    const uint32_t offset = address - Register::reg, index = offset / Register::reg_stride;
    return offset % Register::reg_stride == 0 && index < Register::reg_count ? index : Register::reg_count;
}

class PushReader {
public:
    // Calls method(address, value) if the word gives a value. False if it should be a header, and is none.
    template <class Method>
    bool read(uint32_t word, const Method& method) {
        if (header_.count > 0) {
            const uint32_t address = header_.method;
            --header_.count;
            header_.method += header_.mode != PushMode::repeat;
            if (header_.mode == PushMode::increment_once) header_.mode = PushMode::repeat;
            method(address, word);
            return true;
        }
        const PushHeader header = PushHeader::unpack(word);
        switch (header.mode) {
        case PushMode::immediate: method(header.method, header.count); return true;
        case PushMode::increment:
        case PushMode::repeat:
        case PushMode::increment_once: header_ = header; return true;
        }
        return word == 0;
    }
    uint32_t values_owed() const { return header_.count; }

private:
    PushHeader header_;
};

}  // namespace tepui::hw::nvidia::classes
