// The immediate and the operands of texture and image instructions.
#pragma once

#include <bit>

#include "compiler/ir/function.h"
#include "compiler/ir/stage.h"

namespace tepui::ir {

struct TextureAccess {
    uint8_t entry = 0;  // of the stage's textures and samplers, or images
    Dimension dimension = Dimension::d2;
    ScalarKind kind = ScalarKind::floating;
    bool array = false;
    bool shadow = false;  // the comparison's result takes the depth's place, before the view's swizzle
    bool offset = false;
    uint8_t component = 0;  // what a gather reads
    AtomicOp atomic = AtomicOp::add;

    constexpr uint64_t pack() const { return std::bit_cast<uint64_t>(*this); }
    static constexpr TextureAccess unpack(uint64_t bits) { return std::bit_cast<TextureAccess>(bits); }

    // Coordinates without the layer. A cube image's third is its face.
    constexpr uint32_t axes() const {
        if (dimension == Dimension::d1 || dimension == Dimension::buffer) return 1;
        return dimension == Dimension::d3 || dimension == Dimension::cube ? 3 : 2;
    }
};

// An instruction lists, in this order, those that its opcode and TextureAccess call for. Projection is already done.
struct TextureOperands {
    static constexpr Value none = Value::none;

    std::array<Value, 3> coordinates{none, none, none};
    Value layer = none;      // not for query_lod
    Value reference = none;  // nor this
    Value level = none;      // a bias, a level or a sample; fetch always has one, an image only if multisampled
    std::array<Value, 3> ddx{none, none, none}, ddy{none, none, none};
    std::array<Value, 3> offset{none, none, none};
    std::array<Value, 4> data{none, none, none, none};  // the texel to store; an atomic's value[, expected]
};

// For every such opcode that has coordinates.
TextureOperands unpack_operands(Op op, const TextureAccess& access, std::span<const Value> operands);
std::vector<Value> pack_operands(Op op, const TextureAccess& access, const TextureOperands& operands);

}  // namespace tepui::ir
