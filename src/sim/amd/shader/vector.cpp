// What surrounds a kernel of the vector ALU: sources in, the result out. See alu.h.
#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/amd/shader/bit_operations.h"
#include "sim/amd/shader/step.h"
#include "sim/node/fault.h"
#include "sim/reference/texel.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;
using enum Opcode;
using Source = VectorOperation::Source;

unsigned offset_of(SdwaSelect select) {
    const auto index = static_cast<unsigned>(select);
    return select <= SdwaSelect::byte3 ? 8 * index : select == SdwaSelect::word1 ? 16 : 0;
}

unsigned width_of(SdwaSelect select) { return select <= SdwaSelect::byte3 ? 8 : select == SdwaSelect::dword ? 32 : 16; }

SdwaSelect half(bool high) { return high ? SdwaSelect::word1 : SdwaSelect::word0; }

bool is_one_of(Opcode opcode, std::initializer_list<Opcode> opcodes) {
    return std::ranges::find(opcodes, opcode) != opcodes.end();
}

bool is_class_test(const OpcodeInfo& row) {
    return row.encoding == Encoding::vopc && is_float(row.src[0]) && !is_float(row.src[1]);
}

// What a kernel sees of a type.
Type lane_type(Type type) {
    switch (type) {
    case Type::k16:
    case Type::pk_f16: return Type::f16;
    case Type::k32: return Type::f32;
    case Type::pk_b16: return Type::b16;
    default: return type;
    }
}

// Keeps only the sign of a value whose exponent is zero.
uint32_t flush(uint32_t bits, uint32_t exponent, uint32_t sign) { return bits & exponent ? bits : bits & sign; }

template <size_t Count>
void map(uint32_t* __restrict to, const uint32_t* from, auto function) {
    for (size_t i = 0; i < Count; ++i) to[i] = function(from[i]);
}

void transform(Lanes& lanes, auto function) {
    for (uint32_t& lane : lanes) lane = function(lane);
}

// A source of at most 32 bits, from the register's form to the kernel's.
template <size_t Count>
void convert(uint32_t* to, const uint32_t* from, const Source& source, bool flushes) {
    const bool narrow = is_16bit(lane_type(source.type));
    const uint32_t sign = narrow ? 0x8000 : 0x80000000;
    const uint32_t keep = source.abs ? ~sign : ~0u, flip = source.neg ? sign : 0;
    if (source.select == SdwaSelect::dword && !narrow) {
        const uint32_t exponent = flushes && source.type == Type::f32 ? 0x7f800000 : ~0u;
        return map<Count>(to, from, [=](uint32_t bits) { return flush((bits & keep) ^ flip, exponent, sign); });
    }
    const unsigned offset = offset_of(source.select), width = width_of(source.select);
    const bool is_half = lane_type(source.type) == Type::f16 && !source.as_bits;
    map<Count>(to, from, [&](uint32_t bits) {
        bits = source.sext ? extract_field<int32_t>(bits, offset, width) : extract_field(bits, offset, width);
        bits = (bits & keep) ^ flip;
        if (is_half) return as_bits(half_to_float(flushes ? flush(bits, 0x7c00, sign) : bits));
        return flushes && source.type == Type::f32 ? flush(bits, 0x7f800000, sign) : bits;
    });
}

void flush_doubles(Lanes& low, Lanes& high) {
    for (unsigned lane = 0; lane < wave_size; ++lane) {
        if (high[lane] & 0x7ff00000) continue;
        high[lane] &= 0x80000000;
        low[lane] = 0;
    }
}

// One run of one instruction.
class Execution {
public:
    Execution(Wave& wave, const Step& step) : wave_(wave), step_(step), operation_(step.operation), mode_(wave.mode) {
        if (operation_.always_flushes) mode_.bits &= ~FloatMode::keep_single_denormals;
        if (is_class_test(step.row)) mode_.bits |= FloatMode::keep_single_denormals | FloatMode::keep_other_denormals;
        alu_.active = wave.exec();
        alu_.clamp = step.mods.clamp;
        alu_.wants_flags = step.dst[1] != reg::none;
        alu_.relation = step.row.number & (is_float(step.row.src[0]) ? 15 : 7);
    }

    void run() {
        compute(operation_.sources);
        if (operation_.packed) {
            const Lanes low = alu_.result;
            compute(operation_.high_sources);
            for (unsigned lane = 0; lane < wave_size; ++lane)
                alu_.result[lane] = (low[lane] & 0xffff) | alu_.result[lane] << 16;
        }
        const uint64_t undefined = undefined_lanes();
        if (is_vgpr(step_.dst[0])) write_result(undefined);
        if (operation_.type == Type::mask) write_flags(step_.dst[0], undefined);
        if (alu_.wants_flags) write_flags(step_.dst[1], undefined);
        if (step_.row.has(property::writes_exec)) write_flags(reg::exec, undefined);
    }

private:
    void compute(const VectorOperation::Sources& sources) {
        for (unsigned index = 0; index < operation_.count; ++index) {
            const Source& source = sources[index];
            alu_.low[index] = low_[index].data();
            alu_.high[index] = nullptr;
            if (source.type == Type::b64 || source.type == Type::f64) {
                fetch_wide(index, source);
            } else if (is_vgpr(source.reg)) {
                fetch_vector(index, source);
            } else {
                fetch_scalar(index, source);
            }
        }
        operation_.kernel(alu_);
        if (operation_.type == Type::f64) finish_doubles();
        if (operation_.type == Type::f32 || operation_.type == Type::f16) finish_floats();
    }

    void fetch_vector(unsigned index, const Source& source) {
        const uint32_t* from = wave_.lanes(source.reg).data();
        undefined_[index] = wave_.undefined(source.reg);
        if (index == 0 && step_.form == Form::dpp) {
            undefined_[0] = permute(step_.mods, wave_, source.reg, high_[0], alu_.active);
            from = high_[0].data();
        }
        if (source.type == Type::b32 && source.select == SdwaSelect::dword && !source.neg && !source.abs) {
            alu_.low[index] = from;
        } else {
            convert<wave_size>(low_[index].data(), from, source, mode_.flushes_inputs(source.type == Type::f32));
        }
    }

    void fetch_scalar(unsigned index, const Source& source) {
        const Scalar scalar = wave_.read(source.reg, source.type, step_.literal);
        if (source.type == Type::mask) {
            undefined_[index] = scalar.undefined;
            return spread(scalar.value, low_[index]);
        }
        const uint32_t bits = scalar.value;
        uint32_t value = 0;
        convert<1>(&value, &bits, source, mode_.flushes_inputs(source.type == Type::f32));
        low_[index].fill(value);
        undefined_[index] = scalar.undefined ? all_lanes : 0;
    }

    void fetch_wide(unsigned index, const Source& source) {
        Lanes &low = low_[index], &high = high_[index];
        if (is_vgpr(source.reg)) {
            low = wave_.lanes(source.reg);
            high = wave_.lanes(source.reg + 1);
            undefined_[index] = wave_.undefined_in(source.reg, 2);
        } else {
            const Scalar scalar = wave_.read(source.reg, source.type, step_.literal);
            low.fill(scalar.value);
            high.fill(scalar.value >> 32);
            undefined_[index] = scalar.undefined ? all_lanes : 0;
        }
        const uint32_t keep = source.abs ? 0x7fffffff : ~0u, flip = source.neg ? 0x80000000 : 0;
        transform(high, [=](uint32_t bits) { return (bits & keep) ^ flip; });
        if (source.type == Type::f64 && mode_.flushes_inputs(false)) flush_doubles(low, high);
        alu_.high[index] = high.data();
    }

    // The scale is ignored where denormals are kept, and in IEEE mode. It turns -0 into 0.
    template <class T>
    T modified(T value) const {
        constexpr T scales[] = {1, 2, 4, 0.5};
        const bool scaled = mode_.flushes_results(operation_.type == Type::f32) && !mode_.ieee();
        if (step_.mods.omod != OutputScale::none && scaled)
            value = value * scales[static_cast<size_t>(step_.mods.omod)] + T{0};
        if (!step_.mods.clamp || (std::isnan(value) && !mode_.dx10_clamp())) return value;
        return value > 0 ? std::min<T>(value, 1) : 0;
    }

    bool has_modifiers() const { return step_.mods.clamp || step_.mods.omod != OutputScale::none; }

    void finish_floats() {
        const bool single = operation_.type == Type::f32, flushes = mode_.flushes_results(single);
        const bool toward_zero = !single && mode_.rounding(single) == FloatMode::Rounding::toward_zero;
        if (!toward_zero) require_nearest(single);
        if (has_modifiers()) transform(alu_.result, [&](uint32_t bits) { return as_bits(modified(as_float(bits))); });
        if (single) {
            if (flushes) transform(alu_.result, [](uint32_t bits) { return flush(bits, 0x7f800000, 0x80000000); });
            return;
        }
        transform(alu_.result, [&](uint32_t bits) {
            return flush(float_to_half(as_float(bits), toward_zero), flushes ? 0x7c00 : ~0u, 0x8000);
        });
    }

    void finish_doubles() {
        require_nearest(false);
        for (unsigned lane = 0; lane < wave_size && has_modifiers(); ++lane) {
            const auto value = std::bit_cast<double>(alu_.result[lane] | uint64_t{alu_.result_high[lane]} << 32);
            const auto bits = std::bit_cast<uint64_t>(modified(value));
            alu_.result[lane] = bits;
            alu_.result_high[lane] = bits >> 32;
        }
        if (mode_.flushes_results(false)) flush_doubles(alu_.result, alu_.result_high);
    }

    void require_nearest(bool single) const {
        if (mode_.rounding(single) != FloatMode::Rounding::nearest)
            fault("the rounding of float mode {:#x} is not simulated", mode_.bits & 255);
    }

    uint64_t undefined_lanes() const {
        const auto [a, b, c] = undefined_;
        if (!(a | b | c)) return 0;
        if (step_.opcode == v_cndmask_b32) {
            const uint64_t second = collect(low_[2]);
            return (a & ~second) | (b & second) | c;
        }
        if (step_.opcode == v_bfi_b32) return a | (b & c);
        return operation_.merges ? (a & b) | c : a | b | c;
    }

    void write_result(uint64_t undefined) {
        const Reg dst = step_.dst[0];
        if (operation_.place != SdwaSelect::dword) {
            const unsigned offset = offset_of(operation_.place), width = width_of(operation_.place);
            const uint32_t kept = operation_.rest == Unused::preserve ? ~(low_bits(width) << offset) : 0;
            const Lanes& old = wave_.lanes(dst);
            for (unsigned lane = 0; lane < wave_size; ++lane) {
                const uint32_t value = alu_.result[lane];
                const uint32_t part = operation_.rest == Unused::sext ? extract_field<int32_t>(value, 0, width)
                                                                      : extract_field(value, 0, width);
                alu_.result[lane] = part << offset | (old[lane] & kept);
            }
            if (kept) undefined &= wave_.undefined(dst);
        }
        wave_.write_lanes(dst, alu_.result, alu_.active, undefined);
        if (operation_.type == Type::b64 || operation_.type == Type::f64)
            wave_.write_lanes(dst + 1, alu_.result_high, alu_.active, undefined);
    }

    void write_flags(Reg dst, uint64_t undefined) {
        wave_.write(dst, 2, {collect(alu_.flags) & alu_.active, undefined & alu_.active & ~wave_.helpers});
    }

    Wave& wave_;
    const Step& step_;
    const VectorOperation& operation_;
    FloatMode mode_;
    std::array<uint64_t, 3> undefined_{};
    Alu alu_;
    alignas(64) std::array<Lanes, 3> low_, high_;
};

Source source_of(const Instruction& instruction, unsigned index, bool high) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Modifiers& mods = instruction.mods;
    const auto bit = [&](uint8_t mask) { return (mask >> index & 1) != 0; };
    Source source{instruction.src[index], row.src[index], SdwaSelect::dword,
                  bit(mods.sext),         bit(mods.neg),  bit(mods.abs)};
    if (source.type == Type::k32) source.type = Type::f32;
    source.as_bits = instruction.opcode == v_pack_b32_f16;
    if (instruction.form == Form::sdwa && index < 2) source.select = mods.src_sel[index];
    if (row.has(property::selects_halves) && is_16bit(source.type)) source.select = half(bit(mods.op_sel));
    if (row.encoding != Encoding::vop3p) return source;

    if (source.type != Type::f32) {
        return {source.reg, source.type, half(bit(high ? mods.op_sel_hi : mods.op_sel)), false,
                bit(high ? mods.abs : mods.neg)};
    }
    if (bit(mods.op_sel_hi)) return {source.reg, Type::f16, half(bit(mods.op_sel)), false, source.neg, source.abs};
    return source;
}

}  // namespace

VectorOperation::VectorOperation(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const OpcodeInfo& row = info(opcode);
    kernel = integer_kernel(opcode);
    if (!kernel) kernel = float_kernel(opcode);
    if (!kernel) fault("the instruction is not simulated");

    for (; count < 3 && row.src[count] != Type::none; ++count) {
        sources[count] = source_of(instruction, count, false);
        high_sources[count] = source_of(instruction, count, true);
    }
    if (opcode == v_mac_f32 || opcode == v_mac_f16) sources[count++] = {instruction.dst[0], row.dst[0]};

    packed = row.encoding == Encoding::vop3p && row.src[0] != Type::f32;
    type = packed ? lane_type(row.dst[0]) : row.dst[0];
    always_flushes = is_one_of(opcode, {v_mad_f32, v_mac_f32, v_madmk_f32, v_madak_f32, v_mad_legacy_f32});
    merges = is_one_of(opcode, {v_pack_b32_f16, v_perm_b32, v_alignbit_b32, v_alignbyte_b32, v_cvt_pkrtz_f16_f32,
                                v_cvt_pknorm_i16_f32, v_cvt_pknorm_u16_f32, v_cvt_pk_i16_i32, v_cvt_pk_u16_u32});

    // The 16-bit instructions that GFX9 inherited clear the upper half. Its own, and the accumulating ones, keep it.
    if (is_16bit(row.dst[0])) {
        const bool keeps = row.has(property::selects_halves | property::reads_dst | property::one_form);
        place = half(opcode == v_mad_mixhi_f16 || instruction.mods.op_sel & 8);
        rest = keeps ? Unused::preserve : Unused::pad;
    }
    if (instruction.form == Form::sdwa && instruction.mods.dst_sel != SdwaSelect::dword) {
        place = instruction.mods.dst_sel;
        rest = instruction.mods.dst_unused;
    }
}

void run_vector_alu(Wave& wave, const Step& step) { Execution(wave, step).run(); }

}  // namespace tepui::sim::amd
