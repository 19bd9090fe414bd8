#include "gallium/drivers/cpu/program.h"

#include <fmt/core.h>

#include "compiler/passes/kernel.h"
#include "gallium/auxiliary/code_cache.h"
#include "gallium/auxiliary/shader_files.h"
#include "gallium/drivers/cpu/lower/loop_budget.h"
#include "gallium/drivers/cpu/lower/stages.h"
#include "gallium/drivers/cpu/trace.h"
#include "util/arithmetic.h"
#include "util/options.h"

namespace tepui::cpu {
namespace {

using ir::Stage;

VertexLayout lay_out_outputs(const passes::Usage& usage) {
    VertexLayout layout{.rows = row::first_output};
    for (uint32_t slot = 0; slot < ir::slot::count; ++slot) {
        if (slot < ir::slot::position + 4) {
            layout.row_of[slot] = row::position + slot - ir::slot::position;
        } else {
            layout.row_of[slot] = usage.outputs[slot] ? layout.rows++ : row::none;
        }
    }
    return layout;
}

// Bit i is set if any of the four slots from first + 4 * i on is.
uint32_t used_vectors(const std::bitset<ir::slot::count>& slots, uint32_t first, uint32_t count) {
    uint32_t mask = 0;
    for (uint32_t i = 0; i < 4 * count; ++i) mask |= uint32_t{slots[first + i]} << i / 4;
    return mask;
}

}  // namespace

Program::Program(ir::Program linked) : source(std::move(linked)) {
    if (debug_enabled("profile") || debug_enabled("perf") || debug_enabled("kernels"))
        name_ = aux::program_file_name(aux::digest_of(source));
    if (!has(Stage::compute) && !has(Stage::fragment))
        source.shaders[Stage::fragment] = ir::Shader{.stage = Stage::fragment};
    for (const Stage stage : all<Stage>) {
        if (!has(stage)) continue;
        ir::Function& function = source.shaders[stage]->function;
        usage[stage] = passes::gather_usage(function);
        writes_memory |= usage[stage].writes_memory;
        passes::fuse_multiply_add(function);
        add_tracing(*source.shaders[stage]);
        if (stage != Stage::compute && usage[stage].has_loop) limit_loops(function, offsetof(StageArguments, endless));
        if (stage == Stage::fragment) passes::delay_inputs(function);
    }
    if (has(Stage::compute)) return;

    attributes = used_vectors(usage[Stage::vertex].inputs, 0, ir::max_attributes);
    color_outputs = used_vectors(usage[Stage::fragment].outputs, ir::target::color, ir::max_color_targets);
    vertex_layout = lay_out_outputs(usage[Stage::vertex]);
    geometry_layout = lay_out_outputs(usage[Stage::geometry]);
    for (uint32_t i = 0; i < ir::max_clip_distances; ++i)
        if (last_layout().row_of[ir::slot::clip_distance + i] != row::none) clip_distances |= 1U << i;
    lay_out_varyings();
}

void Program::lay_out_varyings() {
    const ir::Shader& fragment = shader(Stage::fragment);
    const passes::Usage& used = usage[Stage::fragment];
    per_sample = fragment.per_sample || used.reads(ir::SystemValue::sample_id) ||
                 used.reads(ir::SystemValue::sample_x) || used.reads(ir::SystemValue::sample_y);
    for (uint32_t slot = 0; slot < ir::slot::count; ++slot) {
        has_noperspective |= used.inputs[slot] && !is_flat(fragment, slot) &&
                             fragment.inputs[slot].interpolation != ir::Interpolation::smooth;
    }
    uint32_t size = sizeof(Primitive) + (has_noperspective ? 2 * sizeof(float) : 0);
    for (uint32_t slot = 0; slot < ir::slot::count; ++slot) {
        const uint8_t from = last_layout().row_of[slot];
        if (!used.inputs[slot] || (from == row::none && slot != ir::slot::primitive_id)) continue;
        const bool flat = is_flat(fragment, slot);
        per_sample |= fragment.inputs[slot].sampling == ir::Sampling::sample;
        varyings.push_back({from, flat});
        varying_offset[slot] = size;
        size += (flat ? 1 : 3) * sizeof(float);
    }
    primitive_size = align_up(size, 16);
}

std::string Program::name_kernel(std::string_view stage) const {
    return fmt::format("{} kernel {} of {}", stage, ++kernels_made_, name_);
}

const Kernel& Program::vertex_kernel(const VertexKey& key) const {
    return kernels_[Stage::vertex].find(bytes_of(key), [&] {
        return std::make_unique<Kernel>(name_kernel("vertex"), lower_vertex_stage(*this, key), sizeof(uint32_t));
    });
}

const Kernel& Program::geometry_kernel(const BindingKey& key) const {
    return kernels_[Stage::geometry].find(key.bytes(), [&] {
        return std::make_unique<Kernel>(name_kernel("geometry"), lower_geometry_stage(*this, key), sizeof(uint32_t));
    });
}

const Kernel& Program::fragment_kernel(const FragmentKey& key) const {
    return kernels_[Stage::fragment].find(bytes_of(key), [&] {
        return std::make_unique<Kernel>(name_kernel("fragment"), lower_fragment_stage(*this, key),
                                        sizeof(FragmentItem));
    });
}

const ComputeKernel& Program::compute_kernel(const BindingKey& key) const {
    return compute_kernels_.find(key.bytes(), [&] {
        return std::make_unique<ComputeKernel>(name_kernel("compute"), shader(Stage::compute), key);
    });
}

}  // namespace tepui::cpu
