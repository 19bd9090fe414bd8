// What `tepui decode` and the report of a hang need of a vendor. A capture may hold anything: a decoder prints what is
// wrong, and goes on.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>

#include "hw/capture/submission.h"
#include "hw/table.h"
#include "util/result.h"

namespace tepui::hw {

// Values by address, of those that have been written.
using RegisterState = std::map<uint32_t, uint32_t>;

class Listing {
public:
    virtual ~Listing() = default;
    // False while lines are thrown away, so that a decoder can spare itself descriptors and shaders.
    virtual bool wanted() const = 0;
    // Text of one or more lines, indented by `depth`.
    virtual void print(unsigned depth, std::string_view text) = 0;
    // After the lines of a draw, a dispatch or a blit: "DRAW_INDEX_AUTO index_count=3". Draws are numbered from 0.
    virtual void end_draw(std::string_view summary, const RegisterState& registers) = 0;
    // After the line of a packet that stores a word once all before it has finished.
    virtual void released(uint64_t /*address*/, uint32_t /*value*/) {}
};

// What print() receives, as whole lines.
std::string indented(unsigned depth, std::string_view text);

// The value of a register, with zeros for what has not been written.
template <class Register>
Register register_in(const RegisterState& state, unsigned index = 0) {
    std::array<uint32_t, Register::dwords> words{};
    for (uint32_t i = 0; i < words.size(); ++i)
        if (const auto found = state.find(Register::reg + index * Register::reg_stride + i); found != state.end())
            words[i] = found->second;
    return Register::from(words.data());
}

// Their addresses: of one with several dwords, the first.
std::set<uint32_t> written_registers(const Table& table, const RegisterState& state);
// The fields of one of those, or "never written".
std::string describe_register(const Table& table, const RegisterState& state, uint32_t address);
// A line for each.
std::string describe_state(const Table& table, const RegisterState& state);

// Keeps the GPU's state from one submission to the next.
class CaptureDecoder {
public:
    virtual ~CaptureDecoder() = default;
    virtual const Table& registers() const = 0;
    // Fails where calls or macros make far more work of a submission than any driver sends.
    virtual Result<void> decode(const Submission& submission, Listing& listing) = 0;
};

}  // namespace tepui::hw
