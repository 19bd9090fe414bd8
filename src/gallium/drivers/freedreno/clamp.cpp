#include "gallium/drivers/freedreno/clamp.h"

#include <utility>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/texture.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using namespace ir;

// The level of detail must not see the clamp.
void make_gradients_explicit(Builder& builder, const TextureAccess& access, TextureOperands& operands) {
    const Value bias = std::exchange(operands.level, Value::none);
    const Float scale = bias == Value::none ? Float(builder, 1.0F) : Float(builder, bias).apply(Op::fexp2);
    for (uint32_t axis = 0; axis < access.axes(); ++axis) {
        operands.ddx[axis] = Float(builder, builder.emit(Op::ddx, {operands.coordinates[axis]})[0]) * scale;
        operands.ddy[axis] = Float(builder, builder.emit(Op::ddy, {operands.coordinates[axis]})[0]) * scale;
    }
}

}  // namespace

Clamps find_clamps(const pipe::Bindings& bindings, uint32_t textures) {
    Clamps clamps;
    for (const unsigned i : SetBits(textures)) {
        const pipe::Sampler& sampler = bindings.samplers[i];
        for (size_t axis = 0; axis < sampler.wrap.size(); ++axis) {
            if (sampler.wrap[axis] != pipe::Wrap::clamp || !blends_border(sampler)) continue;
            clamps.axes[axis] |= 1U << i;
            clamps.unnormalized |= uint32_t{!sampler.normalized} << i;
        }
    }
    return clamps;
}

void clamp_coordinates(Function& function, const Clamps& clamps, bool has_derivatives) {
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (instr.op < Op::sample || instr.op > Op::gather) return;
        const auto access = TextureAccess::unpack(instr.immediate);
        const auto has = [&](uint32_t mask) { return (mask >> access.entry & 1) != 0; };
        if (access.dimension == Dimension::cube || !has(clamps.axes[0] | clamps.axes[1] | clamps.axes[2])) return;

        TextureOperands operands = unpack_operands(instr.op, access, rewriter.operands());
        Op op = instr.op;
        if (has_derivatives && (op == Op::sample || op == Op::sample_bias)) {
            make_gradients_explicit(builder, access, operands);
            op = Op::sample_gradient;
        }
        for (uint32_t axis = 0; axis < access.axes(); ++axis) {
            if (!has(clamps.axes[axis])) continue;
            const Float coordinate(builder, operands.coordinates[axis]);
            if (has(clamps.unnormalized)) {
                const Results size = builder.emit(Op::texture_size, {builder.constant(0)}, instr.immediate, 3);
                operands.coordinates[axis] = clamp(coordinate, 0.0F, to_float(Int(builder, size[axis])));
            } else {
                operands.coordinates[axis] = saturate(coordinate);
            }
        }
        rewriter.replace(builder.emit(op, pack_operands(op, access, operands), instr.immediate, 4));
    });
}

}  // namespace tepui::freedreno
