// What `tepui decode` needs of a vendor. A capture may hold anything: a decoder prints what is wrong, and goes on.
#pragma once

#include "hw/capture/capture.h"
#include "hw/table.h"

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
};

// Keeps the GPU's state from one submission to the next.
class CaptureDecoder {
public:
    virtual ~CaptureDecoder() = default;
    virtual const Table& registers() const = 0;
    virtual void decode(const Submission& submission, Listing& listing) = 0;
};

}  // namespace tepui::hw
