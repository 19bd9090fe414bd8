// Each stage of the pipeline as a kernel: its shader, with the fixed functions before and after it.
#pragma once

#include "gallium/drivers/cpu/lower/resources.h"
#include "gallium/drivers/cpu/program.h"

namespace tepui::cpu {

ir::Function lower_vertex_stage(const Program& program, const VertexKey& key);
ir::Function lower_geometry_stage(const Program& program, const BindingKey& key);
ir::Function lower_fragment_stage(const Program& program, const FragmentKey& key);

inline bool is_flat(const ir::Shader& fragment, uint32_t slot) {
    return fragment.inputs[slot].interpolation == ir::Interpolation::flat || slot == ir::slot::primitive_id ||
           slot == ir::slot::layer;
}

// What every stage's kernel starts from.
struct KernelBuilder {
    ir::Function function;
    ir::Builder builder{function};
    const ir::Address arguments{builder, builder.emit(ir::Op::arguments)[0]};
    const ir::Address item{builder, builder.emit(ir::Op::item)[0]};

    template <class E>
    E argument(size_t offset) const {
        return ir::read<E>(arguments, static_cast<int32_t>(offset));
    }

    ResourceLowering resources(const BindingKey& key, ir::Stage stage) const {
        return {key, stage, argument<ir::Address>(offsetof(StageArguments, table)),
                argument<ir::Address>(offsetof(StageArguments, constants)),
                argument<ir::UInt>(offsetof(StageArguments, constants_size))};
    }
};

}  // namespace tepui::cpu
