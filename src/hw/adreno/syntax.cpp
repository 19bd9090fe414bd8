#include "hw/adreno/syntax.h"

#include <bit>
#include <cmath>
#include <limits>

#include "util/float16.h"

namespace tepui::hw::adreno {
namespace {

constexpr std::string_view components[] = {"x", "y", "z", "w"};
constexpr std::string_view types[] = {"f16", "f32", "u16", "u32", "s16", "s32", "u8", "u8_32"};
constexpr std::string_view conditions[] = {".lt", ".le", ".gt", ".ge", ".eq", ".ne"};
constexpr std::string_view roundings[] = {"", "(even)", "(pos_infinity)", "(neg_infinity)"};
constexpr std::string_view atomics[] = {".add", ".sub", ".xchg", ".inc", ".dec", ".cmpxchg",
                                        ".min", ".max", ".and",  ".or",  ".xor"};
constexpr std::string_view shuffles[] = {".0", ".xor", ".up", ".down", ".4", ".5", ".rup", ".rdown"};
constexpr std::string_view write_masks[] = {"",  "x",  "y",  "xy",  "z",  "xz",  "yz",  "xyz",
                                            "w", "xw", "yw", "xyw", "zw", "xzw", "yzw", "xyzw"};

class OperandSyntax {
public:
    explicit OperandSyntax(Notation& notation) : n_(notation) {}

    // A register or a constant, direct or relative.
    void place(Operand& operand, bool show_zero_offset = false) {
        if (n_.array_element(operand)) return;
        const bool is_gpr = operand.file == File::gpr;
        operand.half = n_.optional("h", operand.half);
        if (n_.optional("a1.x", false)) return set(operand, gpr(a1, true));
        for (const int first : {a0, p0}) {
            if (!n_.optional(first == a0 ? "a0." : "p0.", is_gpr && operand.value >> 2 == first >> 2)) continue;
            return set(operand, gpr(first + component(operand.value), first == a0));
        }
        const bool is_constant =
            n_.optional("c", operand.file == File::constant || operand.file == File::relative_constant);
        if (!is_constant) n_.text("r");
        if (n_.optional("<a0.x", operand.file == File::relative_gpr || operand.file == File::relative_constant)) {
            operand.file = is_constant ? File::relative_constant : File::relative_gpr;
            if (n_.optional(" + ", operand.value != 0 || show_zero_offset) || n_.before("-", false))
                number("the offset", operand.value);
            return n_.text(">");
        }
        operand.file = is_constant ? File::constant : File::gpr;
        const int64_t vector = n_.integer("the register", operand.value >> 2, {0, 0xffff}, false);
        n_.text(".");
        operand.value = static_cast<int32_t>(vector * 4 + component(operand.value));
    }

protected:
    static void set(Operand& operand, const Operand& to) {
        operand.file = to.file;
        operand.half = to.half;
        operand.value = to.value;
    }

    int component(int value) { return static_cast<int>(n_.choice("x, y, z or w", components, value & 3)); }

    template <class T>
    void number(std::string_view what, T& value) {
        using Limits = std::numeric_limits<T>;
        value = static_cast<T>(n_.integer(what, value, {Limits::min(), Limits::max()}, false));
    }

    template <class T>
    void choice(std::string_view what, std::span<const std::string_view> names, T& value) {
        value = static_cast<T>(n_.choice(what, names, static_cast<unsigned>(value)));
    }

    void place_or_number(Operand& operand, bool show_zero_offset = false) {
        if (!n_.before_number(operand.file == File::immediate)) return place(operand, show_zero_offset);
        operand.file = File::immediate;
        number("the immediate", operand.value);
    }

    // Mesa leaves out the h of some operands whose type gives their width.
    void place_of_width(Operand& operand, bool half) {
        operand.half = false;
        place(operand);
        operand.half |= half;
    }

    void modifiers(Operand& operand) {
        bool both = operand.negate && operand.absolute;
        bool negate = operand.negate && !both, absolute = operand.absolute && !both;
        n_.flags({{"(last)", operand.last_use},
                  {"(neg)", negate},
                  {"(abs)", absolute},
                  {"(absneg)", both},
                  {"(r)", operand.advances}});
        operand.negate = negate || both;
        operand.absolute = absolute || both;
    }

    // The sources of categories 2 and 4.
    void alu2_source(Operand& operand) {
        modifiers(operand);
        const bool from_table = operand.file == File::float_table, is_immediate = operand.file == File::immediate;
        const bool half = n_.before("h(", (from_table || is_immediate) && operand.half);
        if (!half && !n_.before("(", from_table)) return place_or_number(operand);
        operand.half = n_.optional("h", half);
        for (int32_t index = 0; const TableFloat& entry : float_table) {
            if (n_.optional(entry.text, from_table && operand.value == index))
                return set(operand, {.file = File::float_table, .half = half, .value = index});
            ++index;
        }
        n_.text("(");
        operand.file = File::immediate;
        number("an immediate that is not in the float table", operand.value);
        n_.text(")");
    }

    Notation& n_;
};

class Syntax : OperandSyntax {
public:
    Syntax(Notation& notation, Instruction& instruction)
        : OperandSyntax(notation), i_(instruction), info_(info(instruction.opcode)) {}

    void describe() {
        prefixes();
        if (i_.opcode == Opcode::mov) return move();
        if (is(Form::load_uniform_constants)) return load_uniform_constants();
        n_.text(info_.mnemonic);
        switch (info_.category) {
        case Category::flow: return flow();
        case Category::move: return other_move();
        case Category::alu2:
        case Category::alu3:
        case Category::special: return alu();
        case Category::texture: return texture();
        case Category::memory: return memory();
        case Category::barrier: return barrier();
        }
    }

private:
    bool is(Form form) const { return info_.form == form; }
    void flag(std::string_view text, bool& value, bool shown = true) { value |= n_.optional(text, value && shown); }
    void comma() { n_.text(", "); }
    void type(Type& value) { choice("a type", types, value); }

    // Mesa writes (sat) ahead of some instructions and before the destination of the others. Both are read.
    bool saturates_first() const { return is(Form::compare) || is(Form::varying) || is(Form::special); }

    // Further rounds print nothing, and read what stands in another order.
    void prefixes() {
        for (unsigned round = 0; round < 8; ++round) {
            flag("(sy)", i_.sy);
            flag("(ss)", i_.ss);
            flag("(eq)", i_.eq);
            flag("(jp)", i_.jp);
            flag("(sat)", i_.saturate, saturates_first());
            if (n_.optional("(rpt", i_.repeat != 0)) {
                number("the repeat", i_.repeat);
                n_.text(")");
            }
            if (n_.optional("(nop", i_.nops != 0)) {
                number("the nop count", i_.nops);
                n_.text(") ");
            }
            flag("(ul)", i_.ul);
            if (!n_.before("(", false)) return;
        }
    }

    void destination_flags() {
        flag("(sat)", i_.saturate, !saturates_first());
        flag("(ei)", i_.ei);
    }

    void width() {
        n_.text(".w");
        number("the width", i_.count);
    }

    void flow() {
        if (is(Form::flow)) return;
        if (is(Form::get_last)) width();
        if (is(Form::branch_constant)) {
            n_.text(".");
            number("the index", i_.count);
        }
        n_.text(" ");
        for (unsigned n = 0; n < info_.sources; ++n) {
            i_.src[n].negate = n_.optional("!", i_.src[n].negate);
            place(i_.src[n]);
            if (!is(Form::kill)) comma();
        }
        if (is(Form::kill)) return;
        n_.text("#");
        i_.offset = n_.target(i_.offset);
    }

    // Category 1

    void move_types() {
        n_.text(".");
        type(i_.source_type);
        type(i_.type);
    }

    void move_flags() {
        n_.text(" ");
        choice("a rounding", roundings, i_.rounding);
        destination_flags();
    }

    bool moves_to(int address, Type with) const {
        return i_.dst == gpr(address, true) && i_.type == with && i_.source_type == with;
    }

    void move() {
        const bool to_a1 = n_.optional("mova1", moves_to(a1, Type::u16));
        if (to_a1 || n_.optional("mova", moves_to(a0, Type::s16))) {
            i_.type = i_.source_type = to_a1 ? Type::u16 : Type::s16;
            n_.flags({{".u", i_.src[0].advances}});
            move_flags();
            n_.text(to_a1 ? "a1.x" : "a0.x");
            i_.dst = gpr(to_a1 ? a1 : a0, true);
        } else {
            if (!n_.optional("cov", i_.type != i_.source_type)) n_.text("mov");
            move_types();
            move_flags();
            place(i_.dst);
        }
        comma();
        move_source();
    }

    void move_source() {
        Operand& source = i_.src[0];
        const bool is_immediate = source.file == File::immediate;
        if (!is_immediate) modifiers(source);
        if (float_immediate(source)) return;
        if (!n_.before_number(is_immediate)) return place(source);
        const bool is_s16 = i_.source_type == Type::s16;
        int64_t value = static_cast<uint32_t>(source.value);
        if (i_.source_type == Type::s32) value = source.value;
        if (is_s16) value = static_cast<int16_t>(source.value);
        const bool hexadecimal = i_.source_type <= Type::f32 || (i_.source_type == Type::u32 && value > 0x1000);
        const Notation::Range range = is_half(i_.source_type) && i_.source_type != Type::u16
                                          ? Notation::Range{INT16_MIN, UINT16_MAX}
                                          : Notation::Range{INT32_MIN, UINT32_MAX};
        value = n_.integer("the immediate", value, range, hexadecimal);
        set(source, immediate(static_cast<int32_t>(is_s16 ? value & 0xffff : value), is_half(i_.source_type)));
    }

    // A NaN is left to be written as bits, since its text would lose them.
    bool float_immediate(Operand& source) {
        if (i_.source_type > Type::f32) return false;
        const bool half = i_.source_type == Type::f16;
        float value = half ? static_cast<float>(std::bit_cast<Float16>(static_cast<uint16_t>(source.value)))
                           : std::bit_cast<float>(source.value);
        if (!n_.optional(half ? "h(" : "(", source.file == File::immediate && !std::isnan(value))) return false;
        value = n_.real(value, half);
        n_.text(")");
        set(source,
            immediate(half ? std::bit_cast<uint16_t>(static_cast<Float16>(value)) : std::bit_cast<int32_t>(value),
                      half));
        return true;
    }

    void other_move() {
        if (is(Form::move_mask)) {
            width();
            n_.text(" ");
            return place(i_.dst);
        }
        move_types();
        move_flags();
        place(i_.dst);
        for (unsigned n = 0; n < (is(Form::scatter) ? 3 : is(Form::swizzle)); ++n) {
            comma();
            place(i_.other_dst[n]);
        }
        for (unsigned n = 0; n < info_.sources; ++n) {
            comma();
            modifiers(i_.src[n]);
            if (n_.optional("a0.x", i_.src[n] == gpr(a0, true)))
                i_.src[n] = gpr(a0, true);
            else
                place_or_number(i_.src[n]);
        }
    }

    // Categories 2 to 4

    void alu() {
        if (is(Form::compare)) choice("a condition", conditions, i_.condition);
        if (is(Form::dot)) {
            either(".mixed", ".unsigned", i_.mixed_signs);
            either(".high", ".low", i_.high_bytes);
        }
        n_.text(" ");
        destination_flags();
        place(i_.dst);
        for (unsigned n = 0; n < info_.sources; ++n) {
            comma();
            if (info_.category != Category::alu3) {
                alu2_source(i_.src[n]);
            } else {
                modifiers(i_.src[n]);
                place_or_number(i_.src[n], true);
            }
        }
    }

    void either(std::string_view set, std::string_view clear, bool& value) {
        value = n_.optional(set, value);
        if (!value) n_.text(clear);
    }

    // Category 5

    void descriptor_set() {
        i_.bindless = n_.optional(".base", i_.bindless);
        if (i_.bindless) number("the base", i_.base);
    }

    void texture() {
        if (is(Form::texture_cache)) return;
        if (is(Form::broadcast)) width();
        bool indirect = bool(i_.src[2]), uniform = indirect && !i_.nonuniform;
        n_.flags({{".3d", i_.is_3d},
                  {".a", i_.is_array},
                  {".o", i_.has_offsets},
                  {".p", i_.projected},
                  {".s", i_.is_shadow},
                  {".v", i_.is_vector},
                  {".s2en", indirect},
                  {".uniform", uniform},
                  {".nonuniform", i_.nonuniform}});
        descriptor_set();
        n_.flags({{".1d", i_.is_1d}});
        n_.text(" (");
        if (is(Form::quad_untyped)) {
            i_.type = Type::f32;
        } else {
            type(i_.type);
            n_.text(")(");
        }
        choice("a write mask", write_masks, i_.write_mask);
        n_.text(")");
        place(i_.dst);
        for (unsigned n = 0; n < 2; ++n) {
            if (n >= info_.sources && !(n == 1 && i_.has_offsets)) continue;
            comma();
            place(i_.src[n]);
        }
        if (is(Form::fetch)) offset();
        if (is(Form::sample) || is(Form::fetch) || is(Form::query)) texture_descriptors(indirect);
    }

    void texture_descriptors(bool indirect) {
        if (indirect) {
            comma();
            place(i_.src[2]);
        } else if (!is(Form::query)) {
            n_.text(", s#");
            number("the sampler", i_.sampler);
        }
        i_.uses_a1 = n_.optional(", a1.x", i_.uses_a1);
        if (indirect || i_.uses_a1) return;
        n_.text(", t#");
        number("the texture", i_.texture);
    }

    // Category 6

    void offset() {
        if (n_.optional("+", i_.offset > 0) || n_.before("-", i_.offset < 0)) number("the offset", i_.offset);
    }

    void address(std::string_view space) {
        n_.text(space);
        place(i_.src[0]);
        if (is(Form::load_indexed) || is(Form::store_indexed))
            scaled_index(i_.src[info_.sources - 1]);
        else
            offset();
        n_.text("]");
    }

    // The index is shifted, offset, and shifted by the type's size. Steps that do nothing are left out.
    void scaled_index(Operand& index) {
        const int64_t scale = i_.type >= Type::u8 ? 0 : is_half(i_.type) ? 1 : 2;
        const auto shift_by = [&](int64_t value, int64_t least, int64_t most) {
            n_.text("<<");
            return n_.integer("the shift", value, {least, most}, false);
        };
        n_.text("+");
        const bool both = n_.optional("(((", i_.offset != 0 && i_.shift != 0);
        const bool with_offset = both || n_.optional("((", i_.offset != 0 && scale != 0);
        const bool shifted = with_offset || n_.optional("(", i_.shift + scale != 0);
        place(index);
        if (!shifted) return offset();
        if (both) {
            i_.shift = shift_by(i_.shift, 0, 3);
            n_.text(")");
        }
        if (with_offset) {
            offset();
            n_.text(")");
            shift_by(scale, scale, scale);
        } else {
            i_.shift = shift_by(i_.shift + scale, scale, scale + 3) - scale;
        }
        n_.text(")");
    }

    void size() {
        comma();
        number("the size", i_.count);
    }

    void dotted_type() {
        n_.text(".");
        type(i_.type);
    }

    void dimensions() {
        n_.text(".");
        number("the dimensions", i_.dimensions);
        n_.text("d");
    }

    void shape() {
        either(".typed", ".untyped", i_.typed);
        dimensions();
        dotted_type();
        n_.text(".");
        number("the size", i_.count);
    }

    void descriptor_mode() {
        if (n_.optional(".imm", i_.src[0].file == File::immediate))
            i_.src[0].file = File::immediate;
        else
            either(".nonuniform", ".uniform", i_.nonuniform);
        descriptor_set();
        n_.text(" ");
    }

    void descriptor() {
        comma();
        i_.src[0].file == File::immediate ? number("the descriptor", i_.src[0].value) : place(i_.src[0]);
    }

    void sources(std::initializer_list<unsigned> order) {
        for (const unsigned n : order) {
            comma();
            place_or_number(i_.src[n]);
        }
    }

    void bracketed(std::string_view opening, Operand& operand) {
        n_.text(opening);
        place_or_number(operand);
        n_.text("]");
    }

    void memory() {
        if (is(Form::load_uniform)) return load_uniform();
        if (info_.form >= Form::atomic_local && info_.form <= Form::atomic_global) return atomic();
        if (info_.form >= Form::image_info) return image();
        if (is(Form::load_buffer) || is(Form::store_buffer)) return buffer();
        if (is(Form::shuffle)) choice("a mode", shuffles, i_.shuffle);
        dotted_type();
        if (is(Form::resource_info)) dimensions();
        n_.text(" ");
        const bool half = is_half(i_.type);
        switch (info_.form) {
        case Form::load_global:
        case Form::load_indexed: place(i_.dst), address(", g["); return size();
        case Form::load_private: place(i_.dst), address(", p["); return size();
        case Form::load_local: place_of_width(i_.dst, half), address(", l["); return size();
        case Form::store_global:
        case Form::store_indexed: address("g["), sources({1}); return size();
        case Form::store_private:
        case Form::store_local:
            address(is(Form::store_local) ? "l[" : "p[");
            comma();
            place_of_width(i_.src[1], half);
            return size();
        case Form::load_varying:
            place_of_width(i_.dst, half);
            n_.text(", l[");
            number("the location", i_.offset);
            n_.text("]");
            return size();
        case Form::load_global_constants: constant_destination(), address("g["); return size();
        case Form::store_constants: constant_destination(), place_of_width(i_.src[0], half); return size();
        case Form::resource_info: place(i_.dst); return bracketed(", g[", i_.src[0]);
        case Form::shuffle: place(i_.dst); return sources({0, 1});
        default: return place_of_width(i_.dst, half);
        }
    }

    void constant_destination() {
        n_.text("c[");
        i_.uses_a1 = n_.optional("a1.x", i_.uses_a1);
        if (!i_.uses_a1 || n_.optional("+", i_.constant != 0)) number("the constant", i_.constant);
        n_.text("], ");
    }

    void buffer() {
        shape();
        n_.text(" ");
        if (is(Form::load_buffer)) {
            place_of_width(i_.dst, is_half(i_.type));
            bracketed(", g[", i_.src[0]);
            return sources({1, 2});
        }
        bracketed("g[", i_.src[0]);
        comma();
        place_of_width(i_.src[1], is_half(i_.type));
        sources({2, 3});
    }

    void atomic() {
        choice("an operation", atomics, i_.atomic);
        shape();
        n_.text(is(Form::atomic_local) ? ".l " : ".g ");
        place(i_.dst);
        if (is(Form::atomic_global)) return sources({0, 1});
        bracketed(is(Form::atomic_local) ? ", l[" : ", g[", i_.src[0]);
        is(Form::atomic_local) ? sources({1}) : sources({1, 2, 3});
    }

    void load_uniform() {
        n_.flags({{".u", i_.to_shared}});
        n_.text(".offset");
        number("the offset", i_.offset);
        n_.text(".");
        number("the size", i_.count);
        descriptor_mode();
        place(i_.dst);
        sources({1});
        descriptor();
    }

    void load_uniform_constants() {
        n_.text("ldc.");
        number("the size", i_.count);
        n_.text(".k");
        descriptor_mode();
        n_.text("c[a1.x]");
        sources({1});
        descriptor();
    }

    void image() {
        if (is(Form::atomic_image)) choice("an operation", atomics, i_.atomic);
        shape();
        descriptor_mode();
        place(is(Form::image_info) || is(Form::load_image) ? i_.dst : i_.src[2]);
        if (!is(Form::image_info)) {
            sources({1});
            offset();
        }
        descriptor();
    }

    void barrier() {
        if (is(Form::barrier)) n_.flags({{".g", i_.global}, {".l", i_.local}, {".r", i_.reads}, {".w", i_.writes}});
        if (is(Form::sleep)) either(".l", ".s", i_.wide);
        if (is(Form::data_cache)) either(".all", ".shr", i_.wide);
    }

    Instruction& i_;
    const OpcodeInfo& info_;
};

}  // namespace

void notate(Notation& notation, Instruction& instruction) { Syntax(notation, instruction).describe(); }

void notate(Notation& notation, Operand& operand) { OperandSyntax(notation).place(operand); }

}  // namespace tepui::hw::adreno
