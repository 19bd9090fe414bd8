// The one description of the encodings, whose facts are those of Mesa's src/freedreno/isa/ir3-cat*.xml.
//
// `pattern_of` gives the bits that identify an opcode. `Layout` walks over the remaining fields with a Coder, which
// either writes them or reads them. Encoding ends by reading the word back: whatever the instruction asked for and the
// word does not say is an error.
#include "hw/adreno/encoding.h"

#include <fmt/core.h>

#include <bit>

#include "hw/adreno/coder.h"

namespace tepui::hw::adreno {
namespace {

struct Pattern {
    uint64_t mask = 0, bits = 0;

    constexpr Pattern operator()(Bits field, uint64_t value) const {
        return {mask | field.place(~uint64_t{0}), bits | field.place(value)};
    }
};

constexpr Pattern pattern_of(Form form, unsigned code) {
    const Pattern base = Pattern{}({61, 63}, static_cast<unsigned>(category_of(form)));
    const Pattern memory = base({54, 58}, code);
    const Pattern image = base({14, 19}, code)({40}, 0)({22}, 1)({53}, 1);
    const Pattern uniform = image({4, 5, 54, 58}, 0)({49, 50}, 3);
    switch (form) {
    case Form::flow:
    case Form::kill:
    case Form::jump:
    case Form::get_last: return base({55, 58, 49, 49}, code);
    case Form::branch:
    case Form::branch_constant: return base({55, 58, 49, 49}, code)({37, 39}, code >> 5);
    case Form::move: return base({57, 58}, 0);
    case Form::move_lane: return base({57, 58}, 0)({53, 54}, 0)({31}, 1)({11, 22}, 0);
    case Form::swizzle:
    case Form::gather:
    case Form::scatter: return base({57, 58}, 2)({40, 41, 43, 43}, code)({53, 54, 49, 49}, 0);
    case Form::move_mask: return base({57, 58}, 3)({46, 48}, 3)({50, 54}, 3)({0, 31}, 0);
    case Form::alu:
    case Form::compare:
    case Form::special: return base({53, 58}, code);
    case Form::varying: return base({53, 58}, 57)({50}, code);
    case Form::alu3:
    case Form::alu3_half: return base({55, 58}, code)({13}, 0);
    case Form::shift_mask: return base({55, 58}, code)({13}, 1);
    case Form::dot: return base({55, 58}, 13)({13}, 1)({46}, code);
    case Form::sample:
    case Form::query:
    case Form::quad:
    case Form::quad_untyped: return base({54, 58}, code)({18}, 0);
    case Form::fetch:
    case Form::texture_cache: return base({54, 58}, code);
    case Form::broadcast: return base({53, 58}, 62);
    case Form::quad_shuffle: return base({53, 58}, 63)({19, 20}, code);
    case Form::load_global: return memory({0}, 1)({22, 23}, 2)({52, 53}, 0);
    case Form::load_indexed: return memory({0}, 1)({22, 23}, 3)({52, 53}, 0)({11}, 0);
    case Form::load_global_constants: return memory({0}, 1)({22, 23}, 2)({52, 53}, 1);
    case Form::store_global: return memory({23}, 1)({52, 53}, 0);
    case Form::store_indexed: return memory({23}, 1)({52, 53}, 1)({11}, 0);
    case Form::load_local:
    case Form::load_private: return memory({0}, 1)({23}, 1);
    case Form::load_varying: return memory({0}, 0)({14, 23}, 0x300);
    case Form::store_local:
    case Form::store_private: return memory({23}, 1)({40}, 1);
    case Form::store_constants: return memory({14, 23}, 0x200);
    case Form::resource_info: return memory({14, 23, 40, 40}, 0);
    case Form::load_buffer:
    case Form::store_buffer: return memory;
    case Form::atomic_local: return base({58}, 1)({0, 8}, 1)({41, 48}, 0)({52, 53}, 0);
    case Form::atomic_buffer: return base({58}, 1)({52}, 1);
    case Form::atomic_global: return base({58}, 1)({0, 8}, 1)({41, 48}, 0)({52, 53}, 1);
    case Form::shuffle: return memory({9, 22, 0, 0}, 0)({52, 53}, 2);
    case Form::load_uniform: return uniform({52}, 0);
    case Form::load_uniform_constants: return uniform({52}, 1);
    case Form::identifier: return image({4, 5, 54, 58}, 0)({0}, 0);
    case Form::image_info: return image({4, 5, 54, 58}, 0)({20, 23}, 6);
    case Form::load_image:
    case Form::store_image: return image({20, 21}, 2)({52}, 0);
    case Form::atomic_image: return base({18, 23}, 0x19)({40}, 0)({52, 53}, 3)({4, 5, 54, 58}, 0);
    case Form::barrier:
    case Form::sleep:
    case Form::instruction_cache:
    case Form::data_cache: return base({55, 58}, code);
    }
    return base;
}

constexpr Pattern patterns[] = {
#define OP(name, mnemonic, form, code, ...) pattern_of(Form::form, code),
#include "hw/adreno/opcodes.inc"
#undef OP
};

constexpr std::string_view source_names[] = {"src1", "src2", "src3", "src4"};

constexpr Bits byte_at(uint8_t low) { return {low, static_cast<uint8_t>(low + 7)}; }
constexpr Bits bits_at(unsigned low, unsigned width) {
    return {static_cast<uint8_t>(low), static_cast<uint8_t>(low + width - 1)};
}
constexpr bool moves_half(Type type) { return is_half(type) || type == Type::u8_32; }

class Layout {
public:
    Layout(Coder& coder, Instruction& instruction, Generation generation)
        : c_(coder), i_(instruction), info_(info(instruction.opcode)), generation_(generation) {}

    void describe() {
        c_.flag(59, i_.jp);
        c_.flag(60, i_.sy);
        if (info_.category != Category::texture && info_.category != Category::memory) c_.flag(44, i_.ss);
        switch (info_.category) {
        case Category::flow: return flow();
        case Category::move: return move();
        case Category::alu2:
        case Category::special: return alu2();
        case Category::alu3: return alu3();
        case Category::texture: return texture();
        case Category::memory: return memory();
        case Category::barrier: return barrier();
        }
    }

private:
    bool is(Form form) const { return info_.form == form; }

    // Operands

    void expect(std::string_view name, Operand& operand, File file, bool half) {
        if (c_.is_writing()) c_.require(operand.file == file, name, "is missing or of a kind that cannot stand here");
        operand.file = file;
        operand.half = half;
    }

    void reg(std::string_view name, uint8_t low, Operand& operand, bool half = false) {
        expect(name, operand, File::gpr, half);
        c_.number(name, byte_at(low), operand.value);
    }
    void dst(bool half = false) { reg("dst", 32, i_.dst, half); }
    void src(unsigned n, uint8_t low, bool half = false) { reg(source_names[n], low, i_.src[n], half); }

    void src_or_immediate(unsigned n, uint8_t low, bool is_immediate) {
        expect(source_names[n], i_.src[n], is_immediate ? File::immediate : File::gpr, false);
        c_.number(source_names[n], byte_at(low), i_.src[n].value);
    }
    void flagged_src(unsigned n, uint8_t low, uint8_t immediate_bit) {
        src_or_immediate(n, low, c_.exchange({immediate_bit}, i_.src[n].file == File::immediate));
    }

    // The 12 bits that categories 1 to 4 share for a register, or for either file relative to a0.x.
    void register_or_relative(unsigned n, unsigned low, bool half) {
        Operand& operand = i_.src[n];
        const bool relative = operand.file == File::relative_gpr || operand.file == File::relative_constant;
        if (c_.exchange(bits_at(low + 11, 1), relative)) {
            const bool is_constant = c_.exchange(bits_at(low + 10, 1), operand.file == File::relative_constant);
            expect(source_names[n], operand, is_constant ? File::relative_constant : File::relative_gpr, half);
            c_.signed_number(source_names[n], bits_at(low, 10), operand.value);
        } else {
            src(n, low, half);
            c_.flag(low + 10, operand.last_use);
        }
    }

    void constant_src(unsigned n, unsigned low, bool half) {
        expect(source_names[n], i_.src[n], File::constant, half);
        c_.number(source_names[n], bits_at(low, 11), i_.src[n].value);
    }

    // A power of two, stored as its logarithm less one.
    void cluster_size(Bits bits) {
        unsigned log = std::countr_zero(i_.count);
        c_.number("the logarithm of the width", bits, log, 1);
        i_.count = 1U << log;
    }

    // Category 0

    void predicate(unsigned n, uint8_t low) {
        expect(source_names[n], i_.src[n], File::gpr, false);
        c_.flag(low, i_.src[n].negate);
        c_.number(source_names[n], bits_at(low + 1, 2), i_.src[n].value, p0);
    }

    void flow() {
        if (info_.sources > 0) predicate(0, 52);
        if (info_.sources > 1) predicate(1, 45);
        if (!is(Form::jump) && !is(Form::get_last)) c_.flag(48, i_.eq);
        if (is(Form::flow)) return c_.number("repeat", {40, 42}, i_.repeat);
        if (is(Form::kill)) return;
        if (is(Form::get_last)) cluster_size({52, 54});
        if (is(Form::branch_constant)) c_.number("index", {32, 36}, i_.count);
        const unsigned width = generation_ == Generation::a3xx ? 16 : generation_ == Generation::a4xx ? 20 : 32;
        c_.signed_number("offset", {0, 31}, i_.offset, width);
    }

    // Category 1

    void move() {
        c_.flag(45, i_.ul);
        if (is(Form::move_mask)) {
            unsigned words = i_.count / 32;
            c_.number("the width in words", {40, 41}, words, 1);
            i_.count = words * 32;
            return dst();
        }
        c_.number("type", {46, 48}, i_.type);
        c_.number("source type", {50, 52}, i_.source_type);
        c_.number("rounding", {55, 56}, i_.rounding);
        const bool half = moves_half(i_.source_type), half_dst = moves_half(i_.type);
        c_.flag(42, i_.saturate);
        if (is(Form::move) || is(Form::move_lane)) return single_move(half, half_dst);

        dst(half_dst);
        for (unsigned n = 0; n < info_.sources; ++n) src(n, n * 8, half);
        if (is(Form::swizzle)) reg("dst2", 16, i_.other_dst[0], half_dst);
        if (is(Form::scatter))
            for (unsigned n = 0; n < 3; ++n) reg("a later dst", 8 + n * 8, i_.other_dst[n], half_dst);
    }

    void single_move(bool half, bool half_dst) {
        c_.number("repeat", {40, 41}, i_.repeat);
        const bool relative = c_.exchange({49}, i_.dst.file == File::relative_gpr);
        expect("dst", i_.dst, relative ? File::relative_gpr : File::gpr, half_dst);
        c_.number("dst", {32, 39}, i_.dst.value);

        Operand& source = i_.src[0];
        c_.flag(43, source.advances);
        if (is(Form::move_lane)) return lane_source(half);
        switch (c_.exchange({53, 54}, source.file == File::immediate ? 2 : source.file == File::constant)) {
        case 0:
            c_.require(c_.exchange({12, 31}, 0) == 0, "src1", "has unknown bits");
            return register_or_relative(0, 0, half);
        case 1: return constant_src(0, 0, half);
        case 2: expect("src1", source, File::immediate, half); return c_.signed_number("src1", {0, 31}, source.value);
        default: return c_.require(false, "src1", "is of no known kind");
        }
    }

    void lane_source(bool half) {
        register_or_relative(0, 0, half);
        if (c_.exchange({30}, i_.src[1].file == File::gpr)) {
            i_.src[1] = gpr(a0, true);
        } else {
            expect("src2", i_.src[1], File::immediate, false);
            c_.number("src2", {23, 29}, i_.src[1].value);
        }
    }

    // Categories 2 to 4

    // The width of the first source that has one of its own.
    bool sources_are_half() const {
        for (unsigned n = 0; n < info_.sources; ++n)
            if (i_.src[n].file != File::immediate) return i_.src[n].half;
        return i_.src[0].half;
    }

    // One bit says that the result's width is not that of the sources. A predicate has no width.
    void converted_dst(bool half) {
        const bool half_dst = i_.dst.half;
        dst();
        const bool predicate = i_.dst.value >= p0 && i_.dst.value < no_register;
        i_.dst.half = c_.exchange({46}, !predicate && half != half_dst) != half && !predicate;
    }

    // Without a repeat, the (r) bits of the first two sources count idle slots instead.
    void repeat_or_nops(Bits bits) {
        c_.number("repeat", {40, 41}, i_.repeat);
        if (i_.repeat == 0 && !is(Form::special)) return c_.number("nop", bits, i_.nops);
        c_.flag(bits.low, i_.src[0].advances);
        if (info_.sources > 1) c_.flag(bits.upper_low, i_.src[1].advances);
    }

    void alu2_src(unsigned n, bool half) {
        Operand& operand = i_.src[n];
        const unsigned low = n * 16;
        c_.flag(low + 14, operand.negate);
        c_.flag(low + 15, operand.absolute);
        if (c_.exchange(bits_at(low + 12, 1), operand.file == File::constant)) return constant_src(n, low, half);
        if (!c_.exchange(bits_at(low + 13, 1), operand.file == File::immediate || operand.file == File::float_table))
            return register_or_relative(n, low, half);
        if (c_.exchange(bits_at(low + 11, 1), operand.file == File::float_table)) {
            operand.file = File::float_table;
            c_.flag(low + 10, operand.half);
            c_.choice(source_names[n], bits_at(low, 10), operand.value, static_cast<int32_t>(float_table.size() - 1));
        } else {
            expect(source_names[n], operand, File::immediate, half);
            c_.signed_number(source_names[n], bits_at(low, 11), operand.value);
        }
    }

    void alu2() {
        c_.flag(42, i_.saturate);
        c_.flag(45, i_.ul);
        if (!is(Form::special)) c_.flag(47, i_.ei);
        if (is(Form::compare)) c_.choice("condition", {48, 50}, i_.condition, Condition::ne);
        repeat_or_nops({43, 43, 51, 51});
        const bool half = !c_.exchange({52}, !sources_are_half());
        converted_dst(half);
        for (unsigned n = 0; n < info_.sources; ++n) alu2_src(n, half);
    }

    void alu3_src(unsigned n, unsigned low, bool half) {
        Operand& operand = i_.src[n];
        const File other = is(Form::shift_mask) ? File::immediate : File::constant;
        if (!c_.exchange(bits_at(low + 12, 1), operand.file == other)) return register_or_relative(n, low, half);
        if (other == File::constant) return constant_src(n, low, half);
        expect(source_names[n], operand, File::immediate, half);
        c_.number(source_names[n], bits_at(low, 12), operand.value);
    }

    void alu3() {
        c_.flag(45, i_.ul);
        repeat_or_nops({43, 43, 15, 15});
        c_.flag(29, i_.src[2].advances);
        c_.flag(31, i_.src[2].negate);
        c_.flag(14, is(Form::dot) ? i_.mixed_signs : i_.src[0].negate);
        c_.flag(30, is(Form::dot) ? i_.high_bytes : i_.src[1].negate);
        bool half = is(Form::alu3_half);
        if (is(Form::shift_mask))
            half = !c_.exchange({42}, !i_.src[1].half);
        else
            c_.flag(42, i_.saturate);
        is(Form::dot) ? dst() : converted_dst(half);
        alu3_src(0, 0, half);
        src(1, 47, half);
        alu3_src(2, 16, half);
    }

    // Category 5

    void texture() {
        if (is(Form::texture_cache)) return;
        if (is(Form::quad_untyped))
            c_.customary({44, 46}, static_cast<unsigned>(i_.type = Type::f32));
        else
            c_.number("type", {44, 46}, i_.type);
        dst(is_half(i_.type));
        c_.number("write mask", {40, 43}, i_.write_mask);
        const bool half = !c_.exchange({0}, info_.sources > 0 && !i_.src[0].half);
        if (info_.sources > 0) src(0, 1, half);
        if (is(Form::broadcast)) return cluster_size({19, 20});
        if (!is(Form::quad_shuffle)) texture_modifiers();
        if (info_.sources > 1 || i_.has_offsets)
            src(1, 9, half);
        else if (is(Form::fetch) && c_.exchange({53}, i_.offset != 0))
            c_.number("offset", {9, 16}, i_.offset);
        if (is(Form::sample) || is(Form::fetch) || is(Form::query)) texture_descriptors();
    }

    void texture_modifiers() {
        c_.flag(48, i_.is_3d);
        c_.flag(49, i_.is_array);
        c_.flag(52, i_.has_offsets);
        if (is(Form::fetch)) {
            i_.is_1d = !c_.exchange({18}, !i_.is_1d);
            c_.flag(50, i_.is_vector);
        } else {
            c_.flag(50, i_.is_shadow);
            c_.flag(53, i_.projected);
        }
    }

    void texture_descriptors() {
        const bool has_sampler = !is(Form::query);
        if (!c_.exchange({51}, i_.bindless || i_.src[2])) {
            if (has_sampler) c_.number("sampler", {21, 24}, i_.sampler);
            return c_.number("texture", {25, 31}, i_.texture);
        }

        struct Mode {
            bool indirect, bindless, nonuniform, uses_a1;
            bool operator==(const Mode&) const = default;
        };
        static constexpr Mode modes[] = {
            {true, false, false, false}, {true, true, false, true},  {true, true, true, false},
            {true, true, true, true},    {true, false, true, false}, {true, true, false, false},
            {false, true, false, false}, {false, true, false, true},
        };
        const Mode wanted{bool(i_.src[2]), i_.bindless, i_.nonuniform, i_.uses_a1};
        unsigned index = 0;
        while (index < 7 && modes[index] != wanted) ++index;
        const Mode mode = modes[c_.exchange({29, 31}, index)];
        i_.bindless = mode.bindless;
        i_.nonuniform = mode.nonuniform;
        i_.uses_a1 = mode.uses_a1;

        if (mode.bindless) c_.number("base", {47, 47, 19, 20}, i_.base);
        if (mode.indirect) return src(2, 21, !mode.bindless);
        if (has_sampler) c_.number("sampler", bits_at(21, mode.uses_a1 ? 8 : 4), i_.sampler);
        if (!mode.uses_a1) c_.number("texture", {25, 28}, i_.texture);
    }

    // Category 6

    bool half_data() const { return is_half(i_.type); }

    void memory() {
        if (is(Form::load_uniform) || is(Form::load_uniform_constants)) return load_uniform();
        c_.number("type", {49, 51}, i_.type);
        switch (info_.form) {
        case Form::load_global:
        case Form::load_indexed:
        case Form::load_local:
        case Form::load_private: return load();
        case Form::store_global:
        case Form::store_indexed:
        case Form::store_local:
        case Form::store_private: return store();
        case Form::load_global_constants:
            constant_dst();
            src(0, 14);
            c_.signed_number("offset", {1, 13}, i_.offset);
            return c_.number("size", {24, 31}, i_.count, 1);
        case Form::store_constants:
            constant_dst();
            src(0, 1, half_data());
            return c_.number("size", {24, 26}, i_.count);
        case Form::load_varying:
            dst(half_data());
            c_.number("offset", {1, 13}, i_.offset);
            return c_.number("size", {24, 31}, i_.count);
        case Form::shuffle:
            dst(half_data());
            src(0, 1, half_data());
            flagged_src(1, 24, 23);
            return c_.number("mode", {45, 47}, i_.shuffle);
        case Form::identifier: c_.customary({23}, i_.opcode == Opcode::getfiberid); return dst(half_data());
        case Form::resource_info:
            dst();
            flagged_src(0, 41, 53);
            return c_.number("dimensions", {9, 10}, i_.dimensions, 1);
        case Form::load_buffer:
        case Form::store_buffer: return buffer();
        case Form::atomic_local:
        case Form::atomic_global:
        case Form::atomic_buffer: return atomic();
        default: return image();
        }
    }

    void constant_dst() {
        c_.number("dst", {32, 39}, i_.constant);
        c_.flag(40, i_.uses_a1);
    }

    void scaled_index(unsigned n, uint8_t low) {
        src(n, low);
        c_.number("offset", {9, 10}, i_.offset);
        c_.number("shift", {12, 13}, i_.shift);
    }

    void load() {
        dst(half_data());
        src(0, 14);
        c_.number("size", bits_at(24, is(Form::load_global) || is(Form::load_indexed) ? 3 : 8), i_.count);
        is(Form::load_indexed) ? scaled_index(1, 1) : c_.signed_number("offset", {1, 13}, i_.offset);
    }

    void store() {
        src(0, 41);
        src(1, 1, half_data());
        c_.customary({40}, 1);
        c_.number("size", bits_at(24, is(Form::store_global) || is(Form::store_indexed) ? 3 : 8), i_.count);
        is(Form::store_indexed) ? scaled_index(2, 32) : c_.signed_number("offset", {32, 39, 9, 13}, i_.offset);
    }

    void shape() {
        c_.number("dimensions", {9, 10}, i_.dimensions, 1);
        c_.flag(11, i_.typed);
        c_.number("size", {12, 13}, i_.count, 1);
    }

    void buffer() {
        const bool a5xx = generation_ >= Generation::a5xx;
        shape();
        flagged_src(0, 41, 53);
        flagged_src(2, 24, 23);
        if (is(Form::load_buffer)) {
            c_.customary({0}, i_.opcode == Opcode::ldib || !a5xx);
            dst(half_data());
            flagged_src(1, 14, 22);
        } else {
            c_.customary({0}, a5xx);
            src(1, 1, half_data());
            flagged_src(3, 32, 40);
        }
    }

    void atomic() {
        c_.choice("operation", {54, 57}, i_.atomic, Atomic::bit_xor);
        shape();
        dst();
        const unsigned first = is(Form::atomic_buffer);
        flagged_src(first, 14, 22);
        flagged_src(first + 1, 24, 23);
        if (!is(Form::atomic_buffer)) return;
        c_.customary({0}, generation_ >= Generation::a5xx);
        flagged_src(0, 41, 53);
        src(3, 1);
    }

    // From a6xx on, src[0] picks a descriptor.
    void descriptor() {
        enum Mode : uint8_t { direct, uniform, nonuniform };
        Mode mode = i_.src[0].file == File::immediate ? direct : i_.nonuniform ? nonuniform : uniform;
        c_.choice("mode", {6, 7}, mode, nonuniform);
        i_.nonuniform = mode == nonuniform;
        src_or_immediate(0, 41, mode == direct);
        c_.flag(8, i_.bindless);
        if (i_.bindless) c_.number("base", {1, 3}, i_.base);
    }

    void load_uniform() {
        descriptor();
        flagged_src(1, 24, 23);
        i_.type = Type::u32;
        if (is(Form::load_uniform_constants)) {
            c_.number("size", {32, 39}, i_.count, 1);
            return c_.customary({12, 13}, i_.count - 1);
        }
        dst();
        c_.number("offset", {9, 10}, i_.offset);
        c_.flag(11, i_.to_shared);
        c_.number("size", {12, 13}, i_.count, 1);
    }

    void image() {
        descriptor();
        shape();
        if (is(Form::image_info)) return dst();
        src(1, 24);
        if (is(Form::atomic_image)) {
            c_.choice("operation", {14, 17}, i_.atomic, Atomic::bit_xor);
            return src(2, 32);
        }
        is(Form::load_image) ? dst(half_data()) : src(2, 32, half_data());
        if (c_.exchange({23}, i_.offset != 0)) c_.number("offset", {54, 58, 4, 5}, i_.offset);
    }

    // Category 7

    void barrier() {
        if (is(Form::sleep) || is(Form::data_cache)) c_.flag(51, i_.wide);
        if (!is(Form::barrier)) return;
        c_.customary({49}, 1);
        c_.flag(51, i_.writes);
        c_.flag(52, i_.reads);
        c_.flag(53, i_.local);
        c_.flag(54, i_.global);
    }

    Coder& c_;
    Instruction& i_;
    const OpcodeInfo& info_;
    Generation generation_;
};

std::optional<Instruction> decode_as(Opcode opcode, uint64_t word, Generation generation) {
    Instruction instruction{.opcode = opcode};
    Coder coder = Coder::reading(word);
    Layout(coder, instruction, generation).describe();
    if (coder.failed()) return std::nullopt;
    return instruction;
}

std::string_view lost_in(const Operand& asked, const Operand& held) {
    if (asked.file != held.file || asked.value != held.value) return "cannot be encoded";
    if (asked.half != held.half && asked.file != File::immediate)
        return asked.half ? "must be a full register" : "must be a half register";
    if (asked.negate != held.negate) return "cannot take (neg)";
    if (asked.absolute != held.absolute) return "cannot take (abs)";
    if (asked.advances != held.advances) return "cannot take (r)";
    if (asked.last_use != held.last_use) return "cannot take (last)";
    return {};
}

// What an instruction asks for and its word does not hold. Empty if nothing.
std::string lost_in(const Instruction& asked, const Instruction& held) {
    if (const auto loss = lost_in(asked.dst, held.dst); !loss.empty()) return fmt::format("dst {}", loss);
    for (unsigned n = 0; n < asked.other_dst.size(); ++n)
        if (const auto loss = lost_in(asked.other_dst[n], held.other_dst[n]); !loss.empty())
            return fmt::format("dst{} {}", n + 2, loss);
    for (unsigned n = 0; n < asked.src.size(); ++n)
        if (const auto loss = lost_in(asked.src[n], held.src[n]); !loss.empty())
            return fmt::format("{} {}", source_names[n], loss);
#define KEPT(member) \
    if (asked.member != held.member) return #member " cannot be encoded"
    // clang-format off
    KEPT(ss); KEPT(ul); KEPT(ei); KEPT(eq); KEPT(saturate); KEPT(repeat); KEPT(nops);
    KEPT(type); KEPT(source_type); KEPT(condition); KEPT(rounding); KEPT(offset); KEPT(count);
    KEPT(mixed_signs); KEPT(high_bytes); KEPT(write_mask); KEPT(sampler); KEPT(texture); KEPT(is_3d); KEPT(is_array);
    KEPT(is_shadow); KEPT(has_offsets); KEPT(projected); KEPT(is_1d); KEPT(is_vector);
    KEPT(bindless); KEPT(base); KEPT(nonuniform); KEPT(uses_a1);
    KEPT(atomic); KEPT(shuffle); KEPT(dimensions); KEPT(shift); KEPT(constant); KEPT(typed); KEPT(to_shared);
    KEPT(global); KEPT(local); KEPT(reads); KEPT(writes); KEPT(wide);
    // clang-format on
#undef KEPT
    return {};
}

bool exists(const OpcodeInfo& opcode, Generation generation) {
    return generation >= opcode.first && generation <= opcode.last;
}

}  // namespace

Result<uint64_t> encode(const Instruction& instruction, Generation generation) {
    const OpcodeInfo& opcode = info(instruction.opcode);
    const auto refuse = [&](std::string_view why) { return Failure{fmt::format("{}: {}", opcode.mnemonic, why)}; };
    if (!exists(opcode, generation)) return refuse(fmt::format("a{}xx lacks it", static_cast<int>(generation)));

    Coder coder = Coder::writing(patterns[static_cast<unsigned>(instruction.opcode)].bits);
    Instruction scratch = instruction;
    Layout(coder, scratch, generation).describe();
    if (coder.failed()) return refuse(coder.complaint());

    const Instruction held = *decode_as(instruction.opcode, coder.word(), generation);
    if (const std::string loss = lost_in(instruction, held); !loss.empty()) return refuse(loss);
    return coder.word();
}

std::optional<Instruction> decode(uint64_t word, Generation generation) {
    for (unsigned index = 0; index < opcode_count; ++index) {
        if ((word & patterns[index].mask) != patterns[index].bits || !exists(opcode_table[index], generation)) continue;
        if (auto instruction = decode_as(static_cast<Opcode>(index), word, generation)) return instruction;
    }
    return std::nullopt;
}

}  // namespace tepui::hw::adreno
