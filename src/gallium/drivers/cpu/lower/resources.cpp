#include "gallium/drivers/cpu/lower/resources.h"

#include "gallium/drivers/cpu/lower/buffers.h"
#include "gallium/drivers/cpu/lower/sample.h"
#include "gallium/drivers/cpu/lower/texel_access.h"

namespace tepui::cpu {
namespace {

using namespace ir;

MemoryRange buffer_at(Address table, int32_t descriptor) {
    const auto at = [&](size_t field) { return descriptor + static_cast<int32_t>(field); };
    return {read<Address>(table, at(offsetof(BufferDescriptor, base))),
            read<UInt>(table, at(offsetof(BufferDescriptor, offset))),
            read<UInt>(table, at(offsetof(BufferDescriptor, size)))};
}

bool lower_buffer_access(const ResourceLowering& resources, Rewriter& rewriter, const Instr& instr, Bool may_write) {
    const uint32_t entry = AtomicAccess::unpack(instr.immediate).entry;
    const auto storage = [&] { return buffer_at(resources.table, resources.key.storage_buffer_offset(entry)); };
    switch (instr.op) {
    case Op::load_constant: {
        const UInt offset(*resources.table.builder, rewriter.operands()[0]);
        load_in_pieces(rewriter, Op::read, resources.constants, instr.result_count,
                       [&](uint32_t first, uint32_t) { return min(offset + 4 * first, resources.constants_size); });
        return true;
    }
    case Op::load_uniform:
        buffer_at(resources.table, resources.key.uniform_buffer_offset(entry)).lower_load(rewriter, instr, Op::read);
        return true;
    case Op::load_storage: storage().lower_load(rewriter, instr, Op::load_global); return true;
    case Op::store_storage: storage().lower_store(rewriter, may_write); return true;
    case Op::atomic_storage: storage().lower_atomic(rewriter, instr, may_write); return true;
    case Op::storage_size: rewriter.replace({storage().size}); return true;
    // Kernels access memory in the order of their instructions.
    case Op::memory_barrier: rewriter.replace(); return true;
    default: return false;
    }
}

// The results of an instruction, if it is one for textures or images.
std::optional<aux::Channels> lower_view_access(const ResourceLowering& resources, Values values, const Instr& instr,
                                               Bool may_write) {
    Builder& builder = *resources.table.builder;
    const BindingKey& key = resources.key;
    const auto access = [&] { return TextureAccess::unpack(instr.immediate); };
    const auto entry = [&] { return access().entry; };
    const auto texture = [&] {
        return View(key.texture(entry()), access(), resources.table, key.texture_offset(entry()));
    };
    const auto image = [&] { return View(key.image(entry()), access(), resources.table, key.image_offset(entry())); };
    const auto operands = [&] { return unpack_operands(instr.op, access(), values); };
    switch (instr.op) {
    case Op::ddx:
    case Op::ddy: return {{derivative(resources.stage, Float(builder, values[0]), instr.op == Op::ddy).as<UInt>()}};
    case Op::sample:
    case Op::sample_bias:
    case Op::sample_level:
    case Op::sample_gradient:
    case Op::gather:
    case Op::query_lod: return sample_texture(texture(), resources.stage, instr.op, operands());
    case Op::fetch: return load_texel(texture(), operands(), Op::read);
    case Op::texture_size: return view_size(texture(), Int(builder, values[0]));
    case Op::texture_levels:
        return texture().is_bound() ? aux::Channels{texture().last_level().as<UInt>() + 1U} : texture().zeros();
    case Op::load_image: return load_texel(image(), operands(), Op::load_global);
    case Op::store_image: store_texel(image(), operands(), may_write); return aux::Channels{};
    case Op::atomic_image: return {{atomic_texel(image(), operands(), may_write)}};
    case Op::image_size: return view_size(image(), Int(builder, 0));
    default: return std::nullopt;
    }
}

}  // namespace

bool ResourceLowering::lower(Rewriter& rewriter, const Instr& instr, Bool may_write) const {
    if (info(instr.op).is(OpInfo::alu | OpInfo::control)) return false;
    if (lower_buffer_access(*this, rewriter, instr, may_write)) return true;
    const std::optional<aux::Channels> results = lower_view_access(*this, rewriter.operands(), instr, may_write);
    if (results) rewriter.replace(std::vector<Value>(results->begin(), results->begin() + instr.result_count));
    return results.has_value();
}

}  // namespace tepui::cpu
