// Copies, by the copy engine. The GPU waits for idle whenever it turns from one class to another.
#include "gallium/drivers/nouveau/context.h"
#include "gallium/drivers/nouveau/surface.h"

namespace tepui::nouveau {
namespace {

constexpr nv::CopyLaunch in_order{.transfer = nv::CopyTransfer::not_pipelined, .flush = true};

// With this, the engine counts texels instead of bytes, for which its origins would be too small.
nv::CopyRemap whole_texels(uint32_t bytes) {
    const uint32_t components = std::min(bytes, 4U);
    return {nv::Remap::x,           nv::Remap::y,   nv::Remap::z,  nv::Remap::w,
            bytes / components - 1, components - 1, components - 1};
}

// Describes a layer or slice of one end of a copy, and returns its offset in the texture's memory.
uint64_t describe_end(Stream& stream, bool is_source, const Texture& texture, uint32_t level_index, pipe::Box origin) {
    if (texture.is_pitch())
        return texture.surface.levels[0].offset + origin.z * texture.layer_stride + origin.y * texture.row_stride +
               uint64_t{origin.x} * format_info(texture.desc().format).bytes;
    const Level& level = texture.surface.levels[level_index];
    const uint32_t shift = sample_shift(texture.desc().samples);
    stream.emit(nv::CopyBlocks{level.block_height, level.block_depth, true, level.width, level.height, level.depth,
                               texture.is_volume() ? origin.z : 0, origin.x << shift, origin.y << shift},
                is_source);
    return level.offset + (texture.is_volume() ? 0 : origin.z * texture.surface.layer_stride);
}

}  // namespace

void Context::emit_copy(const drm::MemoryRef& to, uint64_t to_offset, const drm::MemoryRef& from, uint64_t from_offset,
                        uint64_t size) {
    if (size == 0) return;
    open_stream();
    nv::CopyLaunch launch = in_order;
    launch.source_is_pitch = launch.destination_is_pitch = true;
    stream_.emit(nv::CopyAddresses{batch().use(from) + from_offset, batch().use(to, drm::Use::write) + to_offset});
    stream_.emit(nv::CopyLineLength{static_cast<uint32_t>(size)});
    stream_.emit(launch);
    needs_barrier_ = true;
}

// The page tables undo the arrangement of depth and stencil, so they are bytes like any other.
void Context::copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from,
                   uint32_t from_level, const pipe::Box& from_box) {
    if (from_box.width == 0 || from_box.height == 0) return;
    const Texture &source = own(from), &destination = own(to);
    const uint32_t shift = sample_shift(from.desc().samples);
    nv::CopyLaunch launch = in_order;
    launch.source_is_pitch = source.is_pitch();
    launch.destination_is_pitch = destination.is_pitch();
    launch.multi_line = launch.remap = true;
    for (uint32_t z = 0; z < from_box.depth; ++z) {
        make_room();
        open_stream();
        stream_.emit(whole_texels(format_info(from.desc().format).bytes));
        const uint64_t in = describe_end(stream_, true, source, from_level, {from_box.x, from_box.y, from_box.z + z});
        const uint64_t out = describe_end(stream_, false, destination, to_level, {to_box.x, to_box.y, to_box.z + z});
        stream_.emit(
            nv::CopyAddresses{batch().use(source.memory) + in, batch().use(destination.memory, drm::Use::write) + out});
        stream_.emit(
            nv::CopyPitches{static_cast<uint32_t>(source.row_stride), static_cast<uint32_t>(destination.row_stride)});
        stream_.emit(nv::CopyLineLength{from_box.width << shift});
        stream_.emit(nv::CopyLineCount{from_box.height << shift});
        stream_.emit(launch);
        needs_barrier_ = true;
    }
}

}  // namespace tepui::nouveau
