// Selects the instructions on textures and images. The short forms come first where they exist, because their operands
// and results are pairs, which constrain the allocator far less than fours.
#include "compiler/ir/texture.h"

#include <bit>

#include "compiler/ir/signature.h"
#include "compiler/nv50/select/selector.h"
#include "hw/nvidia/encoding.h"
#include "hw/nvidia/operands.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using I = ir::Op;
using ir::Dimension;
using isa::Argument;
using isa::Level;
using T = isa::Type;

isa::Dimension shape_of(const ir::TextureAccess& access) {
    using D = isa::Dimension;
    switch (access.dimension) {
    case Dimension::buffer:
    case Dimension::d1: return access.array ? D::d1_array : D::d1;
    case Dimension::d3: return D::d3;
    case Dimension::cube: return access.array ? D::cube_array : D::cube;
    default: return access.array ? D::d2_array : D::d2;
    }
}

bool has_form(Op op, isa::Modifiers modifiers) {
    modifiers.set<uint8_t>(mod::mask, op == tld4s ? 15 : 1);
    return isa::encode({.opcode = to_isa(op), .modifiers = modifiers, .src = {{{}, {}, isa::immediate(0)}}})
        .has_value();
}

class TextureSelector {
public:
    TextureSelector(Selector& selector, const ir::Instr& instr)
        : s_(selector), b_(selector.b), instr_(instr), access_(ir::TextureAccess::unpack(instr.immediate)) {}

    void run() {
        if (instr_.op == I::texture_levels) return s_.define(instr_, query(constant(0), 8), 1);
        if (instr_.op == I::texture_size || instr_.op == I::image_size) return query_size();
        from_ = ir::unpack_operands(instr_.op, access_, s_.function.operands(instr_));
        if (is_image()) return access_image();
        instr_.op == I::query_lod ? query_level() : look_up();
    }

private:
    bool is_image() const { return instr_.op >= I::load_image; }
    size_t handle_offset() const {
        return (is_image() ? offsetof(Table, images) : offsetof(Table, textures)) + size_t{4} * access_.entry;
    }
    Operand handle_index() {
        s_.table(handle_offset());
        return constant(static_cast<uint32_t>(handle_offset() / 4));
    }
    unsigned channels() const { return std::max(s_.used_results(instr_), 1U); }

    Instr& query(const Operand& level, unsigned mask) {
        return b_.emit(txq, std::popcount(mask), {level, {}, handle_index()}, mod::mask(mask));
    }

    void query_size() {
        const bool has_levels = !is_image() && access_.dimension < Dimension::multisample;
        s_.define(instr_, query(has_levels ? s_.operand(instr_, 0) : constant(0), channels()), channels());
        if (is_image() && access_.dimension == Dimension::cube && access_.array)
            s_.define(instr_.result(2), b_(imul, {s_[instr_.result(2)], constant(UINT32_MAX / 6 + 1)}, mod::high));
    }

    // Each axis has so many bits, from `first` on.
    Operand with_offsets(Operand base, uint32_t first, uint32_t bits) {
        for (uint32_t axis = 0; access_.offset && axis < access_.axes(); ++axis)
            base = b_.insert(base, s_[from_.offset[axis]], first + bits * axis, bits);
        return base;
    }

    Operand layer() {
        if (from_.layer == ir::Value::none) return constant(0);
        if (instr_.op == I::fetch) return s_[from_.layer];
        return b_(f2i, {s_[from_.layer]}, mod::type(T::u16) | mod::source_type(T::f32));
    }

    Operand argument(Argument which) {
        const auto after = [&](Argument first) { return static_cast<size_t>(which) - static_cast<size_t>(first); };
        switch (which) {
        case Argument::layer: return instr_.op == I::sample_gradient ? with_offsets(layer(), 16, 4) : layer();
        case Argument::x:
        case Argument::y:
        case Argument::z: return s_[from_.coordinates[after(Argument::x)]];
        case Argument::level:
        case Argument::sample: return s_[from_.level];
        case Argument::offsets: return with_offsets(constant(0), 0, instr_.op == I::gather ? 8 : 4);
        case Argument::reference: return s_[from_.reference];
        default: return s_[(after(Argument::dx_dx) % 2 == 0 ? from_.ddx : from_.ddy)[after(Argument::dx_dx) / 2]];
        }
    }

    Instr& emit(Op op, isa::Modifiers modifiers, unsigned mask) {
        modifiers |= mod::mask(mask);
        const isa::TextureLayout layout = isa::texture_layout({.opcode = to_isa(op), .modifiers = modifiers});
        Words arguments, sources;
        for (unsigned i = 0; i < layout.count; ++i) arguments.push_back(argument(layout.arguments[i]));
        append_run(sources, Operands(arguments).first(layout.in_first));
        append_run(sources, Operands(arguments).subspan(layout.in_first));
        sources.push_back(handle_index());
        Instr& instr = b_.emit(op, std::popcount(mask), sources, modifiers);
        if (op >= texs && instr.defs.size() > 2) instr.defs[2].set(joined, 0);
        return instr;
    }

    // The hardware gives the level of detail and then the level, each in 8.8 bits.
    void query_level() {
        const Instr& levels = emit(tmml, mod::dimension(shape_of(access_)), 3);
        for (const uint32_t i : {0, 1}) {
            const isa::Modifiers types = mod::type(T::f32) | mod::source_type(i == 0 ? T::u16 : T::s16);
            s_.define(instr_.result(i), b_(fmul, {b_(i2f, {levels.defs[1 - i].value()}, types), real(1.0F / 256)}));
        }
    }

    Level level() const {
        if (instr_.op == I::gather || instr_.op == I::sample_gradient) return Level::automatic;
        const bool has_number = from_.level != ir::Value::none && access_.dimension < Dimension::multisample &&
                                ir::constant_value(s_.function, from_.level) != 0U;
        if (instr_.op >= I::sample_level || s_.stage != ir::Stage::fragment)
            return has_number ? Level::given : Level::zero;
        return has_number ? Level::bias : Level::automatic;
    }

    void look_up() {
        const bool gathers = instr_.op == I::gather, compares = from_.reference != ir::Value::none;
        const isa::Modifiers modifiers = mod::dimension(shape_of(access_)) | mod::level(level()) |
                                         mod::shadow(compares) |
                                         mod::offsets(access_.offset ? isa::Offsets::one : isa::Offsets::none) |
                                         mod::multisample(access_.dimension == Dimension::multisample) |
                                         mod::component(gathers && !compares ? access_.component : 0);
        Op op = instr_.op == I::sample_gradient ? txd : gathers ? tld4 : instr_.op == I::fetch ? tld : tex;
        unsigned mask = channels();
        if (const Op brief = gathers ? tld4s : op == tld ? tlds : texs; op != txd && has_form(brief, modifiers)) {
            op = brief;
            mask = gathers ? 15 : mask == 5 || mask == 6 ? 7 : mask;
        }
        s_.define(instr_, emit(op, modifiers, mask), mask);
    }

    isa::Dimension locate_texel(Words& address) {
        for (uint32_t axis = 0; axis < access_.axes(); ++axis) address.push_back(s_[from_.coordinates[axis]]);
        if (access_.dimension == Dimension::cube) {
            if (access_.array) address[2] = b_.multiply_add(s_[from_.layer], constant(6), address[2]);
            return isa::Dimension::d2_array;
        }
        if (access_.array) {
            address.push_back(s_[from_.layer]);
        } else if (access_.dimension == Dimension::d2 && (s_.resources.sliced_images >> access_.entry & 1) != 0) {
            address.push_back(s_.table(offsetof(Table, image_slices) + size_t{4} * access_.entry));
            return isa::Dimension::d3;
        }
        return access_.dimension == Dimension::buffer ? isa::Dimension::buffer : shape_of(access_);
    }

    // A load gives one, two or four channels.
    void access_image() {
        Words address, data, sources;
        const isa::Modifiers shape = mod::dimension(locate_texel(address));
        for (const ir::Value value : from_.data) {
            if (value != ir::Value::none) data.push_back(s_[value]);
        }
        if (instr_.op == I::atomic_image) std::ranges::reverse(data);
        append_run(sources, address);
        append_run(sources, data);
        sources.push_back(s_.table(handle_offset()));
        if (instr_.op == I::atomic_image)
            return s_.define(instr_.result(), b_(suatom, sources, shape | mod::raw | atomic_modifiers(access_.atomic)));
        const unsigned words = data.empty() ? std::bit_ceil<unsigned>(std::bit_width(channels())) : 0;
        const unsigned mask = data.empty() ? (1U << words) - 1 : 15;
        Instr& instr = b_.emit(data.empty() ? suld : sust, words, sources,
                               shape | mod::mask(mask) | mod::cache(s_.usage.writes_memory));
        s_.define(instr_, instr, mask);
    }

    Selector& s_;
    Builder& b_;
    const ir::Instr& instr_;
    const ir::TextureAccess access_;
    ir::TextureOperands from_;
};

}  // namespace

void select_texture(Selector& s, const ir::Instr& instr) { TextureSelector(s, instr).run(); }

}  // namespace tepui::nv50
