// A dispatch: a launch descriptor in memory, and two methods.
#include <cstring>

#include "gallium/drivers/nouveau/context.h"
#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

struct Launch {
    std::array<uint32_t, nv::LaunchDescriptor::dwords> descriptor;
    nv50::Table table;
};

// Of the grid's size in the descriptor: its width has 32 bits, and its height and depth 16.
constexpr uint64_t grid_offsets[] = {48, 52, 54}, grid_bytes[] = {4, 2, 2};

nv::LaunchDescriptor descriptor_of(const Shader& shader, const ir::Shader& source,
                                   const std::array<uint32_t, 3>& groups) {
    const uint32_t shared = align_up(shader.shared_bytes, 256);
    return {.invalidate_headers = true,
            .invalidate_samplers = true,
            .invalidate_textures = true,
            .invalidate_data = true,
            .invalidate_instructions = true,
            .invalidate_constants = true,
            .program_offset = shader.offset,
            .release_barrier = true,
            .memory_barrier = 1,
            .unchecked_calls = true,
            .grid_x = groups[0],
            .grid_y = groups[1],
            .grid_z = groups[2],
            .shared_bytes = shared,
            .threads_x = source.workgroup_size[0],
            .threads_y = source.workgroup_size[1],
            .threads_z = source.workgroup_size[2],
            .l1_configuration = std::max(divide_up(shared, 16 << 10), 1U),
            .local_bytes = shader.local_bytes,
            .barriers = shader.barriers,
            .registers = shader.registers,
            .stack_bytes = shader.stack_bytes,
            .sass_version = 0x30};
}

}  // namespace

void Context::emit_dispatch(const pipe::Program& bound, const pipe::Bindings& bindings,
                            const pipe::Dispatch& dispatch) {
    const Program& program = own(bound);
    const Variant& variant =
        program.variant(device_, nv50::ComputeKey{resource_key(program.info(ir::Stage::compute), bindings)});
    // The GPU fills in an indirect grid, so that launch cannot share its memory with the push buffer.
    const drm::MemoryRef patched =
        dispatch.indirect ? device_.allocator().allocate(sizeof(Launch), drm::Heap::commands) : nullptr;
    open_stream();
    stop_feedback();
    emit_barrier();
    const drm::Upload upload =
        patched ? drm::Upload{patched->data, patched->address} : batch().upload(sizeof(Launch), constant_alignment);
    Launch& launch = *upload.as<Launch>();
    std::ranges::copy(dispatch.groups, launch.table.workgroup_count.begin());
    const Binder::Banks banks = binder_.bind_compute(
        program, variant, bindings, {upload.data + offsetof(Launch, table), upload.address + offsetof(Launch, table)});

    nv::LaunchDescriptor descriptor =
        descriptor_of(variant.shaders[0], *program.source().shaders[ir::Stage::compute], dispatch.groups);
    for (size_t i = 0; i < banks.size(); ++i) descriptor.valid_banks |= uint32_t{banks[i].has_value()} << i;
    launch.descriptor = descriptor.pack();
    for (const unsigned i : SetBits(descriptor.valid_banks))
        std::ranges::copy(banks[i]->pack(), &launch.descriptor[nv::launch_banks_start + i * nv::LaunchBank::dwords]);

    if (patched) {
        const drm::MemoryRef& arguments = drm::own(*dispatch.indirect).memory;
        for (size_t axis = 0; axis < 3; ++axis)
            emit_copy(patched, grid_offsets[axis], arguments, dispatch.indirect_offset + 4 * axis, grid_bytes[axis]);
        emit_copy(patched, offsetof(Launch, table.workgroup_count), arguments, dispatch.indirect_offset,
                  sizeof dispatch.groups);
    }
    stream_.emit(nv::ComputeDescriptor{upload.address});
    stream_.emit(nv::ComputeLaunch{.invalidate = true, .schedule = true});
    // The next launch may move the program region and local memory, which this one uses.
    stream_.emit(nv::on(nv::Subchannel::compute, nv::WaitForIdle::reg), std::array{0U});
}

}  // namespace tepui::nouveau
