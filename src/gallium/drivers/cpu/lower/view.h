// A bound texture or image as generated code sees it: where its texels lie, and what they mean.
#pragma once

#include "compiler/ir/texture.h"
#include "gallium/auxiliary/texel_code.h"
#include "gallium/drivers/cpu/bindings.h"
#include "gallium/drivers/cpu/descriptors.h"

namespace tepui::cpu {

struct ViewLevel {
    std::array<ir::Int, 3> size;    // texels; the last is the slices or the layers
    std::array<ir::Int, 3> stride;  // bytes
    ir::Int offset;
    bool is_top;  // known to be the first level, and so the same in all lanes
};

class View {
public:
    View(const TextureKey& key, ir::TextureAccess access, ir::Address table, int32_t descriptor_offset)
        : key(key), access(access), format(format_info(key.format)), table_(table), offset_(descriptor_offset) {}

    const TextureKey& key;
    const ir::TextureAccess access;
    const FormatInfo& format;

    ir::Builder& builder() const { return *table_.builder; }
    bool is_bound() const { return key.format != Format::none; }
    // Of the ViewDescriptor.
    template <class E>
    E field(size_t offset) const {
        return ir::read<E>(table_, offset_ + static_cast<int32_t>(offset));
    }
    ir::Address base() const { return field<ir::Address>(offsetof(ViewDescriptor, base)); }
    ir::Int last_level() const { return field<ir::Int>(offsetof(ViewDescriptor, last_level)); }

    // The index must be in range.
    ViewLevel level(ir::Int index) const;
    ViewLevel top_level() const { return level(ir::Int(builder(), 0)); }

    // `op` is `read` or `load_global`. Bits beyond the texel's are arbitrary.
    aux::Words load(ir::Int offset, ir::Op op = ir::Op::read) const;
    // The texel at `offset` and the one after it.
    std::array<aux::Words, 2> load_pair(ir::Int offset) const;

    aux::Channels unpack(const aux::Words& texel) const;
    aux::Channels swizzle(const aux::Channels& color) const;
    aux::Channels zeros() const;

private:
    ir::Address table_;
    int32_t offset_;
};

}  // namespace tepui::cpu
