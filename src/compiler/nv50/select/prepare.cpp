// The texture unit wants a cube's direction scaled to a largest component of one. It takes gradients only on two axes
// and without a comparison; elsewhere the shader works out the level.
#include "compiler/nv50/select/prepare.h"

#include <algorithm>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/texture.h"

namespace tepui::nv50 {
namespace {

using namespace ir;
using Vector = std::array<Value, 3>;

constexpr Op native_ops[] = {Op::fsign,     Op::umul_high, Op::imul_high,    Op::bit_reverse,  Op::find_lsb,
                             Op::ufind_msb, Op::ifind_msb, Op::ubit_extract, Op::ibit_extract, Op::bit_insert};

bool needs_level(Op op, const TextureAccess& access) {
    return op == Op::sample_gradient && (access.axes() == 3 || access.shadow);
}

bool needs_lowering(const Instr& instr) {
    if (instr.op < Op::sample || instr.op > Op::query_lod) return false;
    const auto access = TextureAccess::unpack(instr.immediate);
    return access.dimension == Dimension::cube || needs_level(instr.op, access);
}

class Lookup {
public:
    Lookup(Builder& builder, const Instr& instr, std::span<const Value> operands, uint32_t unnormalized)
        : b_(builder),
          op_(instr.op),
          access_(TextureAccess::unpack(instr.immediate)),
          from_(unpack_operands(op_, access_, operands)),
          in_texels_((unnormalized >> access_.entry & 1) != 0) {}

    Results lower() {
        if (access_.dimension == Dimension::cube) scale_direction();
        if (needs_level(op_, access_)) {
            const TextureAccess whole{access_.entry, access_.dimension, access_.kind, access_.array};
            const Results size = b_.emit(Op::texture_size, {b_.constant(0)}, whole.pack());
            from_.level = max(squared_length(from_.ddx, size), squared_length(from_.ddy, size)).apply(Op::flog2) * 0.5F;
            op_ = Op::sample_level;
        }
        return b_.emit(op_, pack_operands(op_, access_, from_), access_.pack());
    }

private:
    Float real(Value value) const { return {b_, value}; }

    // A face's coordinates are half of the scaled direction, whose gradient follows from the quotient rule. It is zero
    // along the major axis.
    void scale_direction() {
        Vector& direction = from_.coordinates;
        const Float x = abs(real(direction[0])), y = abs(real(direction[1])), z = abs(real(direction[2]));
        const Float scale = x.apply(Op::fmax, y).apply(Op::fmax, z).apply(Op::frcp);
        for (Value& part : direction) part = real(part) * scale;
        if (op_ != Op::sample_gradient) return;
        const Bool is_z = (z >= x) & (z >= y), is_y = y >= x;
        for (Vector* gradient : {&from_.ddx, &from_.ddy}) {
            const auto along = [&](size_t axis) { return real((*gradient)[axis]) * real(direction[axis]); };
            const Float growth = select(is_z, along(2), select(is_y, along(1), along(0)));
            for (size_t axis = 0; axis < 3; ++axis)
                (*gradient)[axis] = (real((*gradient)[axis]) - real(direction[axis]) * growth) * (scale * 0.5F);
        }
    }

    Float squared_length(const Vector& gradient, Results size) const {
        Float sum(b_, 0.0F);
        for (uint32_t axis = 0; axis < access_.axes(); ++axis) {
            Float texels = real(gradient[axis]);
            if (!in_texels_) texels = texels * to_float(Int(b_, size[access_.dimension == Dimension::cube ? 0 : axis]));
            sum = sum + texels * texels;
        }
        return sum;
    }

    Builder& b_;
    Op op_;
    const TextureAccess access_;
    TextureOperands from_;
    const bool in_texels_;
};

}  // namespace

Function prepare(const Shader& shader, const passes::Slots& wanted, const ResourceKey& resources) {
    const bool emits = shader.stage == Stage::geometry;
    Function function = emits ? passes::store_outputs_at_emit(shader, wanted) : Function{};
    function = passes::drop_outputs_and_guard_locals(emits ? function : shader.function, wanted);
    if (std::ranges::any_of(function.instrs, needs_lowering)) {
        rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
            if (needs_lowering(instr))
                rewriter.replace(Lookup(builder, instr, rewriter.operands(), resources.unnormalized_textures).lower());
        });
    }
    if (shader.stage == Stage::compute) passes::guard_shared_memory(function, shader);
    passes::lower_for_gpu(function, native_ops);
    return function;
}

}  // namespace tepui::nv50
