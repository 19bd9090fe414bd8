// Uniform blocks, storage blocks and atomic counter buffers.
#include <algorithm>

#include "compiler/link/linker.h"
#include "util/arithmetic.h"

namespace tepui::link {
namespace {

using ir::Storage;

// Bounds the lists, which are made before the driver's limits are checked.
constexpr uint32_t max_blocks = 1024;

Variable reflect_member(const Leaf& leaf, StageMask referenced_by, uint32_t block) {
    Variable variable = leaf.reflect(referenced_by);
    const bool is_matrix = variable.type->is_matrix();
    variable.location = -1;
    variable.block = static_cast<int32_t>(block);
    variable.offset = static_cast<int32_t>(leaf.offset);
    variable.array_stride = variable.is_array ? static_cast<int32_t>(leaf.layout.array_stride(leaf.type)) : 0;
    variable.matrix_stride = is_matrix ? static_cast<int32_t>(leaf.layout.matrix_stride(variable.type)) : 0;
    variable.row_major = is_matrix && leaf.layout.row_major;
    return variable;
}

Result<void> add_block(Linker& linker, const Resource& resource) {
    const ir::Symbol& symbol = resource.symbol;
    const Options& options = linker.options;
    const bool storage = symbol.storage == Storage::buffer;
    std::vector<Block>& blocks = storage ? linker.program.storage_blocks : linker.program.uniform_blocks;
    std::vector<Variable>& variables = storage ? linker.program.buffer_variables : linker.program.uniforms;

    const ir::Type* type = symbol.type->without_arrays();
    for (const ir::Member& member : type->members.first(type->members.size() - 1)) {
        if (member.type->is_unsized())
            return error("`{}` needs a size, as it is not the last member of {}", member.name, describe(symbol));
    }
    const uint64_t size = ir::Layout{type->packing}.size(type);
    const uint32_t count = symbol.type->array_elements();
    const int32_t binding = symbol.qualifiers.binding;
    TRY(check_limit(size, storage ? options.limits.storage_buffer_size : options.limits.uniform_buffer_size,
                    "bytes in " + describe(symbol)));
    TRY(check_limit(blocks.size() + count, max_blocks, "blocks"));
    const uint32_t bindings = storage ? options.storage_buffer_bindings : options.uniform_buffer_bindings;
    if (binding >= 0 && !range_fits(binding, count, bindings))
        return error("the binding of {} is beyond the {} binding points", describe(symbol), bindings);

    resource.set_base(blocks.size());
    Block block{.size = static_cast<uint32_t>(size)};
    for (const Leaf& leaf : TRY(leaves_of(symbol))) {
        block.variables.push_back(variables.size());
        variables.push_back(reflect_member(leaf, resource.active_in, blocks.size()));
    }
    for (uint32_t i = 0; i < count; ++i) {
        block.name = std::string(type->name) + subscripts(symbol.type, i);
        block.binding = binding < 0 ? 0 : binding + i;
        blocks.push_back(block);
    }
    return {};
}

Result<void> add_counter(Program& program, const Resource& resource) {
    const ir::Qualifiers& qualifiers = resource.symbol.qualifiers;
    const uint32_t binding = std::max(qualifiers.binding, 0);
    if (program.counter_buffers.empty() || program.counter_buffers.back().binding != binding)
        program.counter_buffers.push_back({.binding = binding});
    Block& buffer = program.counter_buffers.back();
    buffer.size = qualifiers.offset + 4 * resource.symbol.type->scalars;
    resource.set_base(program.counter_buffers.size() - 1);
    for (const Leaf& leaf : TRY(leaves_of(resource.symbol))) {
        buffer.variables.push_back(program.uniforms.size());
        Variable& variable = program.uniforms.emplace_back(leaf.reflect(resource.active_in));
        variable.location = -1;
        variable.counter_buffer = static_cast<int32_t>(program.counter_buffers.size() - 1);
        variable.offset = qualifiers.offset + static_cast<int32_t>(4 * leaf.scalar);
        variable.array_stride = variable.is_array ? 4 : 0;
        variable.matrix_stride = 0;
    }
    return {};
}

}  // namespace

// A block whose layout the application may rely on is active, with all its members, even if nothing uses it.
Result<void> assign_blocks(Linker& linker) {
    for (const Resource& resource : linker.resources) {
        if (!resource.symbol.is_block()) continue;
        if (resource.active_in != 0 || resource.symbol.type->without_arrays()->packing != ir::Packing::packed)
            TRY(add_block(linker, resource));
    }
    return {};
}

Result<void> assign_counters(Linker& linker) {
    std::vector<const Resource*> counters;
    for (const Resource& resource : linker.resources) {
        if (resource.symbol.type->without_arrays()->is_atomic_counter()) counters.push_back(&resource);
    }
    std::ranges::sort(counters, {}, [](const Resource* of) {
        return std::pair(of->symbol.qualifiers.binding, of->symbol.qualifiers.offset);
    });
    const ir::Symbol* previous = nullptr;
    const auto end_of = [](const ir::Symbol& of) { return of.qualifiers.offset + int64_t{4} * of.type->scalars; };
    for (const Resource* counter : counters) {
        const ir::Symbol& symbol = counter->symbol;
        if (previous && previous->qualifiers.binding == symbol.qualifiers.binding &&
            end_of(*previous) > symbol.qualifiers.offset)
            return error("atomic counters `{}` and `{}` overlap", previous->name, symbol.name);
        previous = &symbol;
        if (symbol.qualifiers.binding >= static_cast<int32_t>(linker.options.counter_buffer_bindings))
            return error("the binding of {} is beyond the {} binding points", describe(symbol),
                         linker.options.counter_buffer_bindings);
        TRY(check_limit(end_of(symbol), linker.options.limits.atomic_buffer_size, "bytes in an atomic counter buffer"));
        if (counter->active_in != 0) TRY(add_counter(linker.program, *counter));
    }
    return {};
}

}  // namespace tepui::link
