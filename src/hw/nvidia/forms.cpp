// The one description of the encodings. Bit positions are facts from envytools' gm107.c and Mesa's
// nv50_ir_emit_gm107.cpp; the text is that of NVIDIA's nvdisasm.
//
// A form lists its fields in the order of its text. Bits that no field claims are the opcode's, so a word with any
// other bit set does not decode.
#include <algorithm>

#include "hw/nvidia/form.h"

namespace tepui::hw::nvidia {
namespace {

using Kind = Field::Kind;
using enum Opcode;

constexpr Bits bit(uint8_t at) { return {at, 1}; }
constexpr uint64_t ones(Bits bits) { return bits.mask(); }

// ---- Modifiers

[[gnu::noinline]] Field choose(Bits bits, std::initializer_list<Choice> choices, Kind kind = Kind::suffix) {
    Field field{.kind = kind, .bits = bits, .choices = choices};
    for (const Choice& choice : choices) field.covers |= choice.value.bits;
    return field;
}

// The bits are the modifier's value.
[[gnu::noinline]] Field counted(Bits bits, unsigned shift, std::initializer_list<const char*> texts) {
    Field field{.bits = bits};
    for (const char* text : texts) {
        field.choices.push_back({text, {field.choices.size() << shift}});
        field.covers |= field.choices.back().value.bits;
    }
    return field;
}

template <class T>
Field named(Modifier<T> modifier, Bits bits, std::initializer_list<const char*> texts) {
    return counted(bits, modifier.shift, texts);
}

Field as(Kind kind, Field field) {
    field.kind = kind;
    return field;
}

Field flag(uint8_t at, Modifiers modifier, const char* text) { return choose(bit(at), {{""}, {text, modifier}}); }
Field implied(Modifiers modifiers, const char* text) { return choose({}, {{text, modifiers}}); }
Field literal(const char* text) { return choose({}, {{text}}, Kind::keyword); }

Field long_form() { return implied(mod::long_immediate, "32I"); }
Field sat(uint8_t at) { return flag(at, mod::saturate, ".SAT"); }
Field extended(uint8_t at) { return flag(at, mod::extended, ".X"); }
Field high(uint8_t at) { return flag(at, mod::high, ".HI"); }
Field wide(uint8_t at) { return flag(at, mod::wide_address, ".E"); }
Field ftz(uint8_t at) { return named(mod::denormals, bit(at), {"", ".FTZ"}); }
Field fmz(uint8_t at) { return named(mod::denormals, {at, 2}, {"", ".FTZ", ".FMZ"}); }
Field rounding(uint8_t at) { return named(mod::rounding, {at, 2}, {"", ".RM", ".RP", ".RZ"}); }
Field combine() { return named(mod::combine, {45, 2}, {".AND", ".OR", ".XOR"}); }
Field logic(uint8_t at) { return named(mod::logic, {at, 2}, {".AND", ".OR", ".XOR", ".PASS_B"}); }
Field test(uint8_t at) { return named(mod::test, {at, 2}, {"", ".T", ".Z", ".NZ"}); }
Field sign() { return named(mod::type, bit(48), {".U32", ""}); }

Field float_compare() {
    return named(mod::compare, {48, 4},
                 {".F", ".LT", ".EQ", ".LE", ".GT", ".NE", ".GE", ".NUM", ".NAN", ".LTU", ".EQU", ".LEU", ".GTU",
                  ".NEU", ".GEU", ".T"});
}

Field integer_compare() { return named(mod::compare, {49, 3}, {".F", ".LT", ".EQ", ".LE", ".GT", ".NE", ".GE", ".T"}); }

Field signs(Bits bits) {
    constexpr Modifiers a = mod::type(Type::s32), b = mod::source_type(Type::s32);
    return choose(bits, {{".U32.U32"}, {".S32.U32", a}, {".U32.S32", b}, {"", a | b}});
}

Field float_type(Modifier<Type> type, uint8_t at) {
    return choose({at, 2}, {{}, {".F16", type(Type::f16)}, {".F32", type(Type::f32)}, {".F64", type(Type::f64)}});
}

Field integer_type(Modifier<Type> type, uint8_t at, uint8_t sign_at) {
    using enum Type;
    return choose({at, 2, sign_at, 1}, {{".U8", type(u8)},
                                        {".U16", type(u16)},
                                        {".U32", type(u32)},
                                        {".U64", type(u64)},
                                        {".S8", type(s8)},
                                        {".S16", type(s16)},
                                        {".S32", type(s32)},
                                        {".S64", type(s64)}});
}

Field size(uint8_t at) {
    using enum Type;
    using mod::type;
    return choose({at, 3}, {{".U8", type(u8)},
                            {".S8", type(s8)},
                            {".U16", type(u16)},
                            {".S16", type(s16)},
                            {""},
                            {".64", type(u64)},
                            {".128", type(b128)}});
}

Field attribute_size() {
    using mod::type;
    return choose({47, 2}, {{""}, {".64", type(Type::u64)}, {".96", type(Type::b96)}, {".128", type(Type::b128)}});
}

Field atomic(Bits bits) {
    return named(mod::atomic, bits, {".ADD", ".MIN", ".MAX", ".INC", ".DEC", ".AND", ".OR", ".XOR", ".EXCH"});
}

Field atomic_type(uint8_t at) {
    using enum Type;
    using mod::type;
    return choose(
        {at, 3}, {{""}, {".S32", type(s32)}, {".U64", type(u64)}, {".F32.FTZ.RN", type(f32)}, {}, {".S64", type(s64)}});
}

Field load_cache(uint8_t at) { return named(mod::cache, {at, 2}, {"", ".CG", ".CI", ".CV"}); }
Field store_cache(uint8_t at) { return named(mod::cache, {at, 2}, {"", ".CG", ".CS", ".WT"}); }

// ---- Operands

constexpr uint8_t d = 0, e = 1, a = 2, b = 3, c = 4, f = 5;  // slots

struct Op : Field {
    Op(Kind of, uint8_t in_slot, Bits at) : Field{.kind = of, .bits = at, .slot = in_slot} {}

    template <class T, class U>
    Op&& with(T Field::* member, U value) {
        this->*member = value;
        return std::move(*this);
    }
    Op&& neg(uint8_t at) { return with(&Field::negate, bit(at)); }
    Op&& inv(uint8_t at) { return neg(at).with(&Field::is_bits, true); }
    Op&& abs(uint8_t at) { return with(&Field::absolute, bit(at)); }
    Op&& part(Bits at) { return with(&Field::select, at); }
    Op&& cc(uint8_t at) { return with(&Field::sets_flags, bit(at)); }
    Op&& with_sign() { return with(&Field::is_signed, true); }
    Op&& scaled(uint8_t by) { return with(&Field::shift, by); }
    Op&& after(std::string_view text) { return with(&Field::prefix, text); }
    Op&& omitted() { return with(&Field::optional, true); }
};

Op reg(uint8_t slot, uint8_t at) { return Op(Kind::gpr, slot, {at, 8}).with(&Field::absent, rz); }
Op pred(uint8_t slot, uint8_t at) { return Op(Kind::predicate, slot, {at, 3}).with(&Field::absent, pt); }
Op integer(uint8_t slot, Bits bits) { return {Kind::integer, slot, bits}; }
Op rd() { return reg(d, 0); }
Op rd_cc() { return rd().cc(47); }
Op ra() { return reg(a, 8); }
Op rc() { return reg(c, 39); }
Op pc() { return pred(c, 39).neg(42); }
Op long_real() { return {Kind::real, b, {20, 32}}; }
Op long_integer() { return integer(b, {20, 32}); }
Op lanes(uint8_t at) { return integer(b, {at, 4}).with(&Field::absent, 15).omitted(); }

Op word(uint8_t slot) { return Op(Kind::constant, slot, {20, 14}).scaled(2).with(&Field::bank, Bits{34, 5}); }
Op memory(Bits offset) { return Op(Kind::address, a, offset).with(&Field::index, Bits{8, 8}).with_sign(); }
Op attribute(uint8_t at) { return Op(Kind::address, a, {at, 10}).after("a"); }

// The forms of an arithmetic instruction differ in what bits 20 and up hold.
enum class Source : uint8_t { reg, constant, immediate, constant_last };

struct Variant {
    Source source;

    Op as_integer(uint8_t slot = b) const {
        if (source == Source::immediate) return integer(slot, {20, 19, 56, 1}).with_sign();
        return source == Source::constant ? word(slot) : reg(slot, source == Source::reg ? 20 : 39);
    }
    Op as_float(uint8_t slot = b) const {
        return source == Source::immediate ? Op(Kind::real, slot, {20, 19, 56, 1}).scaled(12) : as_integer(slot);
    }
    Op as_double() const { return as_float().with(&Field::is_double, true); }
    Op last() const { return source == Source::constant_last ? word(c) : rc(); }
};

// The upper 16 bits of each Source's form, or zero.
struct Codes {
    uint16_t of[4];

    struct Entry : Variant {
        uint16_t code;
    };
    std::vector<Entry> each() const {
        std::vector<Entry> entries;
        for (unsigned i = 0; i < 4; ++i)
            if (of[i] != 0) entries.push_back({{static_cast<Source>(i)}, of[i]});
        return entries;
    }
};

// Most have two sources, and the same three prefixes.
std::vector<Codes::Entry> usual(uint16_t low) {
    return Codes{
        {static_cast<uint16_t>(0x5c00 | low), static_cast<uint16_t>(0x4c00 | low), static_cast<uint16_t>(0x3800 | low)}}
        .each();
}

std::vector<Codes::Entry> ternary(uint16_t low, bool constant_last) {
    return Codes{{static_cast<uint16_t>(0x5b00 | low), static_cast<uint16_t>(0x4b00 | low),
                  static_cast<uint16_t>(0x3600 | low), static_cast<uint16_t>(constant_last ? 0x5300 | low : 0)}}
        .each();
}

class Table {
public:
    Table() {
        moves();
        floats();
        doubles();
        conversions();
        sums();
        products();
        comparisons();
        bits();
        loads_and_stores();
        atomics();
        attributes();
        textures();
        short_textures();
        surfaces();
        flow();
        std::ranges::stable_sort(forms, {}, &Form::opcode);
        for (const Form& form : forms) ++first[static_cast<unsigned>(form.opcode) + 1];
        for (unsigned i = 0; i < opcode_count; ++i) first[i + 1] += first[i];
    }

    std::vector<Form> forms;
    std::array<uint16_t, opcode_count + 1> first{};

private:
    [[gnu::noinline]] Form& add(Opcode opcode, uint16_t code, std::initializer_list<Field> fields, uint64_t rest = 0) {
        Form& form =
            forms.emplace_back(Form{.opcode = opcode, .pattern = uint64_t{code} << 48 | rest, .fields = fields});
        uint64_t claimed = ones({16, 4});
        for (const Field& field : fields) {
            for (const Bits of :
                 {field.bits, field.index, field.bank, field.negate, field.absolute, field.select, field.sets_flags})
                claimed |= of.mask();
        }
        form.mask = ~claimed;
        return form;
    }

    void add_unguarded(Opcode opcode, uint16_t code, std::initializer_list<Field> fields) {
        Form& form = add(opcode, code, fields);
        form.guarded = false;
        form.mask |= ones({16, 4});
    }

    void moves();
    void floats();
    void doubles();
    void conversions();
    void sums();
    void products();
    void comparisons();
    void bits();
    void loads_and_stores();
    void atomics();
    void attributes();
    void textures();
    void short_textures();
    void surfaces();
    void flow();
};

// clang-format off

void Table::moves() {
    add(nop, 0x50b0, {}, ones({8, 4}));
    add(nop, 0x50b0, {choose({}, {{"CC.F", mod::sets_flags}}, Kind::keyword)});
    for (const auto& v : usual(0x98)) add(mov, v.code, {rd(), v.as_integer(a), lanes(39)});
    add(mov, 0x0100, {long_form(), rd(), integer(a, {20, 32}), lanes(12)});
    for (const auto& v : usual(0xa0)) add(sel, v.code, {rd(), ra(), v.as_integer(), pc()});
    add(s2r, 0xf0c8, {rd(), Op(Kind::special, a, {20, 8})});
    add(cs2r, 0x50c8, {rd(), Op(Kind::special, a, {20, 8})});
    for (unsigned immediates = 0; immediates < 4; ++immediates) {
        add(shfl, 0xef10, {named(mod::shuffle, {30, 2}, {".IDX", ".UP", ".DOWN", ".BFLY"}), pred(e, 48), rd(), ra(),
                           immediates & 1 ? integer(b, {20, 5}) : reg(b, 20), immediates & 2 ? integer(c, {34, 13}) : rc()},
            immediates << 28);
    }
    add(vote, 0x50d8, {named(mod::vote, {48, 2}, {".ALL", ".ANY", ".EQ"}), rd().omitted(), pred(e, 45), pred(a, 39).neg(42)});
}

void Table::floats() {
    for (const auto& v : usual(0x58))
        add(fadd, v.code, {ftz(44), rounding(39), sat(50), rd_cc(), ra().neg(48).abs(46), v.as_float().neg(45).abs(49)});
    add(fadd, 0x0800, {long_form(), ftz(55), rd().cc(52), ra().neg(56).abs(54), long_real().neg(53).abs(57)});
    for (const auto& v : usual(0x68)) {
        add(fmul, v.code, {fmz(44), named(mod::scale, {41, 3}, {"", ".D2", ".D4", ".D8", ".M8", ".M4", ".M2"}), rounding(39),
                           sat(50), rd_cc(), ra(), v.as_float().neg(48)});
    }
    add(fmul, 0x1e00, {long_form(), fmz(53), sat(55), rd().cc(52), ra(), long_real()});
    for (const auto& v : Codes{{0x5980, 0x4980, 0x3280, 0x5180}}.each())
        add(ffma, v.code, {fmz(53), rounding(51), sat(50), rd_cc(), ra(), v.as_float().neg(48), v.last().neg(49)});
    add(ffma, 0x0c00, {long_form(), fmz(53), sat(55), rd().cc(52), ra().neg(56), long_real(), reg(c, 0).neg(57)});
    for (const auto& v : usual(0x60))
        add(fmnmx, v.code, {ftz(44), rd_cc(), ra().neg(48).abs(46), v.as_float().neg(45).abs(49), pc()});
    add(fswzadd, 0x50f8, {ftz(44), rounding(39), flag(38, mod::whole_quad, ".NDV"), rd_cc(), ra(), reg(b, 20),
                          Op(Kind::swizzle, c, {28, 8})});
    for (const auto& v : usual(0x90))
        add(rro, v.code, {named(mod::for_ex2, bit(39), {".SINCOS", ".EX2"}), rd(), v.as_float(a).neg(45).abs(49)});
    add(mufu, 0x5080, {named(mod::function, {20, 4}, {".COS", ".SIN", ".EX2", ".LG2", ".RCP", ".RSQ", ".RCP64H", ".RSQ64H", ".SQRT"}),
                       sat(50), rd(), ra().neg(48).abs(46)});
}

void Table::doubles() {
    for (const auto& v : usual(0x70))
        add(dadd, v.code, {rounding(39), rd_cc(), ra().neg(48).abs(46), v.as_double().neg(45).abs(49)});
    for (const auto& v : usual(0x80)) add(dmul, v.code, {rounding(39), rd_cc(), ra(), v.as_double().neg(48)});
    for (const auto& v : ternary(0x70, true))
        add(dfma, v.code, {rounding(50), rd_cc(), ra(), v.as_double().neg(48), v.last().neg(49)});
    for (const auto& v : usual(0x50))
        add(dmnmx, v.code, {rd_cc(), ra().neg(48).abs(46), v.as_double().neg(45).abs(49), pc()});
    for (const auto& v : Codes{{0x5900, 0x4900, 0x3200}}.each()) {
        add(dset, v.code, {flag(52, mod::as_float, ".BF"), float_compare(), combine(), rd_cc(), ra().neg(43).abs(54),
                           v.as_double().neg(53).abs(44), pc()});
    }
    for (const auto& v : ternary(0x80, false)) {
        add(dsetp, v.code, {float_compare(), combine(), pred(d, 3), pred(e, 0), ra().neg(43).abs(7),
                            v.as_double().neg(6).abs(44), pc()});
    }
}

void Table::conversions() {
    using mod::source_type, mod::type;
    Field to_float = named(mod::rounding, {39, 2, 42, 1}, {"", ".RM", ".RP", ".RZ"});
    unsigned mode = 0;
    for (const char* text : {".ROUND", ".FLOOR", ".CEIL", ".TRUNC"})
        to_float.choices.push_back({text, mod::integral | mod::rounding(static_cast<Rounding>(mode++))});
    to_float.covers |= mod::integral.mask();

    for (const auto& v : usual(0xa8)) {
        add(f2f, v.code, {ftz(44), float_type(type, 8), float_type(source_type, 10), to_float, sat(50), rd_cc(),
                          v.as_float(a).neg(45).abs(49).part(bit(41))});
    }
    for (const auto& v : usual(0xb0)) {
        add(f2i, v.code, {ftz(44), integer_type(type, 8, 12), float_type(source_type, 10),
                          named(mod::rounding, {39, 2}, {"", ".FLOOR", ".CEIL", ".TRUNC"}),
                          as(Kind::hidden, flag(42, mod::integral, "")), rd_cc(), v.as_float(a).neg(45).abs(49).part(bit(41))});
    }
    for (const auto& v : usual(0xb8)) {
        add(i2f, v.code, {float_type(type, 8), integer_type(source_type, 10, 13), rounding(39), rd_cc(),
                          v.as_integer(a).neg(45).abs(49).part({41, 2})});
    }
    for (const auto& v : usual(0xe0)) {
        add(i2i, v.code, {integer_type(type, 8, 12), integer_type(source_type, 10, 13), sat(50), rd_cc(),
                          v.as_integer(a).neg(45).abs(49).part({41, 2})});
    }
}

// Where both terms are negated, the hardware adds one instead.
void Table::sums() {
    for (const auto& v : usual(0x10))
        add(iadd, v.code, {sat(50), extended(43), rd_cc(), ra().neg(49), v.as_integer().neg(48)}).never = ones({48, 2});
    add(iadd, 0x1c00, {long_form(), sat(54), extended(53), rd().cc(52), ra().neg(56), long_integer().with_sign()});
    for (const auto& v : usual(0xc0)) add(iadd3, v.code, {rd(), ra().neg(51), v.as_integer().neg(50), rc().neg(49)});
    for (const auto& v : usual(0x18))
        add(iscadd, v.code, {rd_cc(), ra().neg(49), v.as_integer().neg(48), integer(c, {39, 5})}).never = ones({48, 2});
    add(iscadd, 0x1400, {long_form(), rd().cc(52), ra(), long_integer().with_sign(), integer(c, {53, 5})});
}

void Table::products() {
    for (const auto& v : usual(0x38)) add(imul, v.code, {signs({40, 2}), high(39), rd_cc(), ra(), v.as_integer()});
    add(imul, 0x1f00, {long_form(), signs({54, 2}), high(53), rd().cc(52), ra(), long_integer().with_sign()});
    for (const auto& v : Codes{{0x5a00, 0x4a00, 0x3400, 0x5200}}.each()) {
        add(imad, v.code, {signs({48, 1, 53, 1}), high(54), sat(50), extended(49), rd_cc(), ra().neg(52), v.as_integer(),
                           v.last().neg(51)}).never = ones({51, 2});
    }

    constexpr Modifiers signed_a = mod::type(Type::s32), signed_b = mod::source_type(Type::s32);
    const Field halves = choose({48, 2}, {{""}, {".S16.U16", signed_a}, {".U16.S16", signed_b}, {".S16.S16", signed_a | signed_b}});
    const auto addend = [](uint8_t width) { return named(mod::addend, {50, width}, {"", ".CLO", ".CHI", ".CSFU", ".CBCC"}); };
    const auto psl = [](uint8_t at) { return flag(at, mod::shift_product, ".PSL"); };
    const auto mrg = [](uint8_t at) { return flag(at, mod::merge, ".MRG"); };
    const Field half_a = ra().part(bit(53));
    add(xmad, 0x5b00, {halves, psl(36), addend(3), mrg(37), extended(38), rd_cc(), half_a, reg(b, 20).part(bit(35)), rc()});
    add(xmad, 0x3600, {halves, psl(36), addend(3), mrg(37), extended(38), rd_cc(), half_a, integer(b, {20, 16}), rc()});
    add(xmad, 0x4e00, {halves, psl(55), addend(2), mrg(56), extended(54), rd_cc(), half_a, word(b).part(bit(52)), rc()});
    add(xmad, 0x5100, {halves, addend(2), extended(54), rd_cc(), half_a, reg(b, 39).part(bit(52)), word(c)});
}

void Table::comparisons() {
    for (const auto& v : Codes{{0x5800, 0x4800, 0x3000}}.each()) {
        add(fset, v.code, {flag(52, mod::as_float, ".BF"), float_compare(), ftz(55), combine(), rd_cc(), ra().neg(43).abs(54),
                           v.as_float().neg(53).abs(44), pc()});
    }
    for (const auto& v : ternary(0xb0, false)) {
        add(fsetp, v.code, {float_compare(), ftz(47), combine(), pred(d, 3), pred(e, 0), ra().neg(43).abs(7),
                            v.as_float().neg(6).abs(44), pc()});
    }
    Field greater_unless_named = float_compare();
    greater_unless_named.choices[static_cast<size_t>(Compare::gt)].text = "";
    for (const auto& v : ternary(0xa0, true)) add(fcmp, v.code, {greater_unless_named, ftz(47), rd(), ra(), v.as_float(), v.last()});
    for (const auto& v : ternary(0x50, false)) {
        add(iset, v.code, {flag(44, mod::as_float, ".BF"), integer_compare(), sign(), extended(43), combine(), rd_cc(), ra(),
                           v.as_integer(), pc()});
    }
    for (const auto& v : ternary(0x60, false))
        add(isetp, v.code, {integer_compare(), sign(), extended(43), combine(), pred(d, 3), pred(e, 0), ra(), v.as_integer(), pc()});
    for (const auto& v : ternary(0x40, true)) add(icmp, v.code, {integer_compare(), sign(), rd(), ra(), v.as_integer(), v.last()});
    for (const auto& v : usual(0x20))
        add(imnmx, v.code, {sign(), named(mod::part, {43, 2}, {"", ".XLO", ".XMED", ".XHI"}), rd_cc(), ra(), v.as_integer(), pc()});

    const Field of_predicates = named(mod::logic, {24, 2}, {".AND", ".OR", ".XOR"});
    add(pset, 0x5088, {flag(44, mod::as_float, ".BF"), of_predicates, combine(), rd_cc(), pred(a, 12).neg(15), pred(b, 29).neg(32), pc()});
    add(psetp, 0x5090, {of_predicates, combine(), pred(d, 3), pred(e, 0), pred(a, 12).neg(15), pred(b, 29).neg(32), pc()});
}

void Table::bits() {
    const Field wrap = flag(39, mod::wrap, ".W"), brev = flag(40, mod::reverse, ".BREV"), lut = implied({}, ".LUT");
    for (const auto& v : usual(0x40))
        add(lop, v.code, {logic(41), extended(43), test(44), pred(e, 48).omitted(), rd_cc(), ra().inv(39), v.as_integer().inv(40)});
    add(lop, 0x0400, {long_form(), logic(53), extended(57), rd().cc(52), ra().inv(55), long_integer().inv(56)});
    add(lop3, 0x5be7, {lut, rd(), ra(), reg(b, 20), rc(), integer(f, {28, 8})});
    for (const auto& v : Codes{{0, 0x0200, 0x3c00}}.each()) add(lop3, v.code, {lut, rd(), ra(), v.as_integer(), rc(), integer(f, {48, 8})});
    for (const auto& v : usual(0x48)) add(shl, v.code, {wrap, extended(43), rd_cc(), ra(), v.as_integer()});
    for (const auto& v : usual(0x28)) add(shr, v.code, {sign(), wrap, extended(44), brev, rd_cc(), ra(), v.as_integer()});
    for (const bool right : {false, true}) {
        for (const auto& v : (right ? Codes{{0x5cf8, 0, 0x38f8}} : Codes{{0x5bf8, 0, 0x36f8}}).each()) {
            add(shf, v.code, {implied(mod::reverse(right), right ? ".R" : ".L"), flag(50, mod::wrap, ".W"),
                              choose({37, 2}, {{""}, {}, {".U64", mod::type(Type::u64)}, {".S64", mod::type(Type::s64)}}), high(48),
                              rd_cc(), ra(), v.source == Source::reg ? reg(b, 20) : integer(b, {20, 6}), rc()});
        }
    }
    for (const auto& v : usual(0x08)) add(popc, v.code, {rd(), v.as_integer(a).inv(40)});
    for (const auto& v : usual(0x30)) add(flo, v.code, {sign(), flag(41, mod::reverse, ".SH"), rd_cc(), v.as_integer(a).inv(40)});
    for (const auto& v : usual(0x00)) add(bfe, v.code, {sign(), brev, rd_cc(), ra(), v.as_integer()});
    for (const auto& v : ternary(0xf0, true)) add(bfi, v.code, {rd_cc(), ra(), v.as_integer(), v.last()});
    for (const auto& v : ternary(0xc0, true)) add(prmt, v.code, {rd(), ra(), v.as_integer(), v.last()});
}

void Table::loads_and_stores() {
    const Field near = memory({20, 24}), far = memory({20, 32}), data = reg(b, 0);
    add(ldc, 0xef90, {size(48), named(mod::indexing, {44, 2}, {"", ".IL", ".IS", ".ISL"}), rd(),
                      Op(Kind::constant, a, {20, 16}).with_sign().with(&Field::index, Bits{8, 8}).with(&Field::bank, Bits{36, 5})})
        .never = ones({49, 2});
    add(ldl, 0xef40, {named(mod::cache, {44, 2}, {"", ".LU", ".CI", ".CV"}), size(48), rd(), near});
    add(lds, 0xef48, {size(48), rd(), near});
    add(ldg, 0xeed0, {wide(45), load_cache(46), size(48), rd(), near});
    add(ld, 0x9c00, {wide(52), load_cache(56), size(53), rd(), far});
    add(stl, 0xef50, {store_cache(44), size(48), near, data});
    add(sts, 0xef58, {size(48), near, data});
    add(stg, 0xeed8, {wide(45), store_cache(46), size(48), near, data});
    add(st, 0xbc00, {wide(52), store_cache(56), size(53), far, data});
    add(cctl, 0xef60, {wide(52), implied({}, ".IV"), memory({22, 30}).scaled(2)}, 5);
    add(cctl, 0xef60, {implied({}, ".IVALL")}, 0xff06);
    add(membar, 0xef98, {named(mod::scope, {8, 2}, {".CTA", ".GL", ".SYS"})});
    constexpr uint64_t meet = uint64_t{0x380} << 32;
    add(bar, 0xf0a8, {implied({}, ".SYNC"), integer(a, {8, 8}), integer(b, {20, 12}).omitted()}, meet | ones({43, 2}));
    add(bar, 0xf0a8, {implied({}, ".SYNC"), ra(), reg(b, 20)}, meet);
}

void Table::atomics() {
    using mod::type;
    const Field global = memory({28, 20}), shared = memory({30, 22}).scaled(2);
    add(atom, 0xed00, {wide(48), atomic({52, 4}), atomic_type(49), rd(), global, reg(b, 20)});
    add(atoms, 0xec00, {atomic({52, 4}), choose({28, 2}, {{""}, {".S32", type(Type::s32)}, {".U64", type(Type::u64)}, {".S64", type(Type::s64)}}),
                        rd(), shared, reg(b, 20)});
    for (const bool pair : {false, true}) {
        const Field swap = implied(mod::atomic(Atomic::compare_and_swap) | type(pair ? Type::u64 : Type::u32), pair ? ".CAS.64" : ".CAS");
        const Field next = reg(c, 20).with(&Field::bias, pair ? 2 : 1);
        add(atom, pair ? 0xeef2 : 0xeef0, {wide(48), swap, rd(), global, reg(b, 20), next}).never = ones({21, 7});
        add(atoms, pair ? 0xee50 : 0xee40, {swap, rd(), shared, reg(b, 20), next}).never = ones({21, 7});
    }
    add(red, 0xebf8, {wide(48), atomic({23, 3}), atomic_type(20), global, reg(b, 0)});
}

void Table::attributes() {
    constexpr uint64_t no_index = ones({8, 8});
    const Field output = flag(32, mod::output, ".O"), width = attribute_size();
    const Field physical = Op(Kind::address, a, {}).after("a").with(&Field::index, Bits{8, 8});
    const Field per_patch = attribute(20).with(&Field::index, Bits{8, 8});
    const auto both = [&](const Field& kind, const Field& place, uint64_t rest, uint64_t never) {
        add(ald, 0xefd8, {output, kind, width, rd(), place, reg(b, 39).omitted()}, rest).never = never;
        add(ast, 0xeff0, {kind, width, place, reg(b, 0), rc().omitted()}, rest).never = never;
    };
    both(implied({}, ""), attribute(20), no_index, 0);
    both(implied(mod::physical, ".PHYS"), physical, 0, no_index);
    both(implied(mod::patch, ".P"), per_patch, ones(bit(31)), 0);
    add(al2p, 0xefa0, {output, width, rd(), ra().omitted(), integer(b, {20, 11}).with_sign().omitted()}, ones({44, 3}));
    add(isberd, 0xefd0, {rd(), memory({})});
    for (const auto& v : Codes{{0xfbe0, 0xebe0, 0xf6e0}}.each())
        add(out, v.code, {named(mod::emit, {39, 2}, {nullptr, ".EMIT", ".CUT", ".EMIT_THEN_CUT"}), rd(), ra(), v.as_integer()});

    const Field how = named(mod::interpolation, {54, 2}, {".PASS", "", ".CONSTANT", ".SC"});
    const Field where = named(mod::location, {52, 2}, {"", ".CENTROID", ".OFFSET"});
    add(ipa, 0xe000, {how, where, sat(51), rd(), attribute(28), reg(b, 20), rc().omitted()}, no_index | ones({47, 3}));
    add(ipa, 0xe000, {implied(mod::physical, ".IDX"), how, where, sat(51), rd(), physical, reg(b, 20), rc().omitted(), literal("PT")},
        ones(bit(38)) | ones({47, 3}));
    add(pixld, 0xefe8, {named(mod::pixel, {31, 3}, {"", ".COVMASK", ".COVERED", ".OFFSET", ".CENTROID_OFFSET", ".MY_INDEX"}), rd(),
                        memory({20, 8})}, ones({45, 3}));
}

Field texture_dimension(Bits bits) {
    return as(Kind::keyword, named(mod::dimension, bits, {"1D", "ARRAY_1D", "2D", "ARRAY_2D", "3D", nullptr, "CUBE", "ARRAY_CUBE"}));
}
Field level(Bits bits) { return named(mod::level, bits, {"", ".LZ", ".LB", ".LL"}); }
Field offsets(Bits bits) { return named(mod::offsets, bits, {"", ".AOFFI", ".PTP"}); }
Field component(uint8_t at) { return named(mod::component, {at, 2}, {".R", ".G", ".B", ".A"}); }
Field nodep() { return flag(49, mod::live_only, ".NODEP"); }
Field shadow() { return flag(50, mod::shadow, ".DC"); }

void Table::textures() {
    const Field ndv = flag(35, mod::whole_quad, ".NDV"), shape = texture_dimension({28, 3}), second = reg(b, 20).omitted();
    const Field mask = as(Kind::keyword, named(mod::mask, {31, 4}, {"0x0", "0x1", "0x2", "0x3", "0x4", "0x5", "0x6", "0x7", "0x8",
                                                                    "0x9", "0xa", "0xb", "0xc", "0xd", "0xe", "0xf"}));
    const Field fetched = choose(bit(55), {{".LZ", mod::level(Level::zero)}, {".LL", mod::level(Level::given)}});
    const Field query = choose({22, 6}, {{}, {"TEX_HEADER_DIMENSION"}, {"TEX_HEADER_TEXTURE_TYPE", mod::query(Query::texture_type)}, {}, {},
                                         {"TEX_HEADER_SAMPLER_POS", mod::query(Query::sample_position)}}, Kind::keyword);
    for (const bool bindless : {false, true}) {
        const auto pick = [&](auto plain, decltype(plain) other) { return bindless ? other : plain; };
        const Field kind = implied(mod::bindless(bindless), bindless ? ".B" : "");
        const Field handle = bindless ? literal("0x0") : integer(c, {36, 13});
        add(tex, pick(0xc038, 0xdeb8), {kind, level(pick(Bits{55, 2}, {37, 2})), offsets(bit(pick(54, 36))), shadow(), ndv, nodep(),
                                        rd(), ra(), second, handle, shape, mask});
        add(tld, pick(0xdc38, 0xdd38), {kind, fetched, offsets(bit(35)), flag(50, mod::multisample, ".MS"), nodep(),
                                        rd(), ra(), second, handle, shape, mask});
        add(tld4, pick(0xc838, 0xdef8), {component(pick(56, 38)), kind, offsets(pick(Bits{54, 2}, {36, 2})), shadow(), ndv, nodep(),
                                         rd(), ra(), second, handle, shape, mask});
        add(txd, pick(0xde38, 0xde78), {kind, offsets(bit(35)), nodep(), rd(), ra(), reg(b, 20), handle, shape, mask});
        add(tmml, pick(0xdf58, 0xdf60), {kind, implied({}, ".LOD"), ndv, nodep(), rd(), ra(), second, handle, shape, mask});
        add(txq, pick(0xdf48, 0xdf50), {kind, nodep(), rd(), ra(), query, handle, mask});
    }
}

void Table::short_textures() {
    using enum Dimension;
    const auto on = [](Dimension dimension, Modifiers rest = {}) { return Choice{"", mod::dimension(dimension) | rest}; };
    constexpr Modifiers lz = mod::level(Level::zero), ll = mod::level(Level::given), dc = mod::shadow, aoffi = mod::offsets(Offsets::one);
    const Field samples = choose({53, 4}, {on(d1, lz), on(d2), on(d2, lz), on(d2, ll), on(d2, dc), on(d2, ll | dc), on(d2, lz | dc), on(d2_array),
                                           on(d2_array, lz), on(d2_array, lz | dc), on(d3), on(d3, lz), on(cube), on(cube, ll)}, Kind::hidden);
    const Field fetches = choose({53, 4}, {on(d1, lz), on(d1, ll), on(d2, lz), {}, on(d2, lz | aoffi), on(d2, ll), on(d2, lz | mod::multisample),
                                           on(d3, lz), on(d2_array, lz), {}, {}, {}, on(d2, ll | aoffi)}, Kind::hidden);
    using mod::mask;
    const Field few = choose({50, 3}, {{"R", mask(1)}, {"G", mask(2)}, {"B", mask(4)}, {"A", mask(8)}, {"RG", mask(3)}, {"RA", mask(9)},
                                       {"GA", mask(10)}, {"BA", mask(12)}}, Kind::keyword);
    const Field many = choose({50, 3}, {{"RGB", mask(7)}, {"RGA", mask(11)}, {"RBA", mask(13)}, {"GBA", mask(14)}, {"RGBA", mask(15)}}, Kind::keyword);
    const Field handle = integer(c, {36, 13}), second = reg(b, 20).omitted();
    for (const bool both : {false, true}) {
        const Field rest = both ? reg(e, 28) : literal("RZ");
        const uint64_t unused = both ? 0 : ones({28, 8}), never = both ? ones({28, 8}) : 0;
        add(texs, 0xd800, {samples, level({}), named(mod::shadow, {}, {"", ".DC"}), nodep(),
                           rest, rd(), ra(), second, handle, texture_dimension({}), both ? many : few}, unused).never = never;
        add(tlds, 0xda00, {fetches, level({}), offsets({}), named(mod::multisample, {}, {"", ".MS"}), nodep(),
                           rest, rd(), ra(), second, handle, texture_dimension({}), both ? many : few}, unused).never = never;
    }
    add(tld4s, 0xdf00, {implied(mod::dimension(d2) | mask(15), ""), component(52), offsets(bit(51)), shadow(), nodep(),
                        reg(e, 28), rd(), ra(), reg(b, 20), handle});
}

void Table::surfaces() {
    using enum Dimension;
    using mod::dimension;
    const Field shape = choose({33, 3}, {{".1D"}, {".1D_BUFFER", dimension(buffer)}, {".1D_ARRAY", dimension(d1_array)}, {".2D", dimension(d2)},
                                         {".2D_ARRAY", dimension(d2_array)}, {".3D", dimension(d3)}});
    const Field bounds = named(mod::bounds, {49, 2}, {".IGN", "", ".TRAP"}), place = memory({});
    const Field channels = named(mod::mask, {20, 4}, {nullptr, ".R", ".G", ".RG", ".B", ".RB", ".GB", ".RGB", ".A", ".RA", ".GA", ".RGA", ".BA",
                                                      ".RBA", ".GBA", ""});
    for (const bool raw : {false, true}) {
        const Field kind = implied(mod::raw(raw), raw ? ".D" : ".P"), amount = raw ? size(20) : channels;
        const uint64_t is_raw = uint64_t{raw} << 52;
        for (const bool indexed : {false, true}) {
            const Field handle = indexed ? integer(c, {36, 13}) : rc();
            const uint64_t rest = is_raw | uint64_t{indexed} << 51;
            add(suld, 0xeb00, {kind, shape, load_cache(24), amount, bounds, rd(), place, handle}, rest);
            add(sust, 0xeb20, {kind, shape, store_cache(24), amount, bounds, place, reg(b, 0), handle}, rest);
        }
        add(suatom, 0xea60, {kind, shape, atomic({29, 4}), atomic_type(36), bounds, rd(), place, reg(b, 20), rc()}, is_raw);
        add(suatom, 0xeac0, {kind, shape, implied(mod::atomic(Atomic::compare_and_swap), ".CAS"), atomic_type(36), bounds, rd(), place,
                             reg(b, 20), rc()}, is_raw);
    }
}

void Table::flow() {
    constexpr uint64_t always = 15;  // of the condition codes
    const Field target = Op(Kind::target, a, {20, 24}).with_sign(), counts = named(mod::counted, bit(6), {".NOINC", ""});
    add(bra, 0xe240, {target}, always);
    add_unguarded(ssy, 0xe290, {target});
    add_unguarded(pbk, 0xe2a0, {target});
    add_unguarded(pcnt, 0xe2b0, {target});
    add_unguarded(pret, 0xe270, {counts, target});
    add_unguarded(cal, 0xe260, {counts, target});
    add_unguarded(jcal, 0xe220, {counts, integer(a, {20, 32})});
    add(Opcode::sync, 0xf0f8, {}, always);
    add(Opcode::brk, 0xe340, {}, always);
    add(cont, 0xe350, {}, always);
    add(ret, 0xe320, {}, always);
    add(Opcode::exit, 0xe300, {}, always);
    add(kil, 0xe330, {}, always);
    add_unguarded(sam, 0xe370, {});
    add_unguarded(ram, 0xe380, {});
}

// clang-format on

const Table& table() {
    static const Table* const built = new Table;  // never destroyed: the library has no global destructors
    return *built;
}

}  // namespace

File Field::file() const {
    switch (kind) {
    case Kind::gpr: return File::gpr;
    case Kind::predicate: return File::predicate;
    case Kind::constant: return File::constant;
    case Kind::address: return File::address;
    case Kind::special: return File::special;
    case Kind::target: return File::target;
    default: return File::immediate;
    }
}

std::span<const Form> all_forms() { return table().forms; }

std::span<const Form> forms_of(Opcode opcode) {
    const Table& all = table();
    const auto i = static_cast<unsigned>(opcode);
    return std::span(all.forms).subspan(all.first[i], all.first[i + 1] - all.first[i]);
}

std::span<const SpecialName> special_names() {
    using enum Special;
    static constexpr SpecialName names[] = {
        {lane, "SR_LANEID"},
        {primitive_type, "SR_PRIM_TYPE"},
        {invocation, "SR_INVOCATION_ID"},
        {y_direction, "SR_Y_DIRECTION"},
        {helper, "SR_THREAD_KILL"},
        {invocation_info, "SR_INVOCATION_INFO"},
        {thread_x, "SR_TID.X"},
        {thread_y, "SR_TID.Y"},
        {thread_z, "SR_TID.Z"},
        {thread, "SR_TID"},
        {workgroup_x, "SR_CTAID.X"},
        {workgroup_y, "SR_CTAID.Y"},
        {workgroup_z, "SR_CTAID.Z"},
        {lanes_equal, "SR_EQMASK"},
        {lanes_less, "SR_LTMASK"},
        {lanes_less_equal, "SR_LEMASK"},
        {lanes_greater, "SR_GTMASK"},
        {lanes_greater_equal, "SR_GEMASK"},
        {clock_low, "SR_CLOCKLO"},
        {clock_high, "SR_CLOCKHI"},
    };
    return names;
}

}  // namespace tepui::hw::nvidia
