#include "sim/adreno/shader/issue.h"

#include <algorithm>
#include <bit>

#include "hw/adreno/disassemble.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

using namespace hw::adreno;

constexpr unsigned alu_delay = 3;
constexpr unsigned long_delay = 6;  // to another unit, across widths, and for address and predicate registers
constexpr LaneMask all_lanes = ~LaneMask{0};

bool is_alu(const Instruction& instruction) {
    const Category category = info(instruction.opcode).category;
    return category >= Category::move && category <= Category::alu3;
}

// Replaces the bits of `field` in the lanes of `where`.
void merge(Lanes& __restrict row, const Lanes& __restrict values, unsigned shift, uint32_t field, LaneMask where) {
    static constexpr auto lane_bits = [] {
        std::array<uint32_t, 32> bits{};
        for (unsigned lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
        return bits;
    }();
    for (unsigned first = 0; first < wave_lanes; first += 32) {
        const auto mask = static_cast<uint32_t>(where >> first);
        if (!mask) continue;
        for (unsigned lane = 0; lane < 32; ++lane) {
            const uint32_t changed = mask & lane_bits[lane] ? field : 0;
            row[first + lane] = (row[first + lane] & ~changed) | (values[first + lane] << shift & changed);
        }
    }
}

}  // namespace

std::string name_of(Register reg) { return to_text(gpr(reg.number, reg.half)); }

std::string describe_instruction(const Stage& stage, uint32_t index) {
    const Instruction* instruction = stage.program->at(index);
    return fmt::format("{} shader, instruction {} at {:#x}, `{}`", stage.state.stage, index,
                       stage.state.address + index * sizeof(uint64_t),
                       instruction ? to_text(*instruction) : fmt::format("raw {:#018x}", stage.program->word(index)));
}

void Issue::report_busy(Register reg, const Cell& cell, LaneMask where) const {
    if ((cell.written_until_ss | cell.written_until_sy) & where)
        fault("missing ({}): the result of instruction {} is still on its way to {}",
              cell.written_until_ss & where ? "ss" : "sy", cell.writer, name_of(reg));
    fault("missing (ss): it overwrites {}, which instruction {} may not have read yet", name_of(reg), cell.reader);
}

void Issue::require_defined(LaneMask where, std::string_view what) const {
    if (!(where & ~defined_)) return;
    if (!origin_) fault("{} depends on memory or a register that nothing has written", what);
    fault("{} depends on {}, which nothing had written when instruction {} read it", what, name_of(origin_->source),
          origin_->instruction);
}

void Issue::begin(Completion completion) {
    completion_ = completion;
    defined_ = all_lanes;
    origin_.reset();
    source_count_ = 0;
}

// From the a650 on, a unit of its own runs what names only shared registers and constants.
bool Issue::is_scalar() const {
    const auto is_per_lane = [](const Operand& operand) {
        return operand.file == File::relative_gpr ||
               (operand.file == File::gpr && !is_shared({operand.value, operand.half}));
    };
    return stage.state.has_scalar_alu && is_alu(instruction) && !is_per_lane(instruction.dst) &&
           std::ranges::none_of(instruction.src, is_per_lane);
}

RegisterFile::Place Issue::place(Register reg) const {
    const auto found = wave.registers.place(reg);
    if (!found) fault("{} is beyond the shader's register footprint", name_of(reg));
    return *found;
}

void Issue::check_read(Register reg, RegisterFile::Place place, LaneMask where, unsigned late) {
    for (const Cell& cell : wave.registers.cells(place)) {
        if ((cell.written_until_ss | cell.written_until_sy) & where && !waits_by_itself(cell))
            report_busy(reg, cell, where);
        const uint64_t slots = wave.slot + late - cell.alu_slot - 1;
        if ((cell.alu_lanes & where) && wave.slot + late <= cell.alu_slot + long_delay) {
            const bool forwarded = is_alu(instruction) && cell.alu_half == reg.half && reg.number < a0;
            const unsigned needed = forwarded ? alu_delay : long_delay;
            if (wave.slot + late <= cell.alu_slot + needed)
                fault("missing delay slots: {} is read {} after instruction {} wrote it, and needs {}", name_of(reg),
                      static_cast<int64_t>(slots) - late, cell.writer, needed - late);
        }
        if (where & ~cell.defined) {
            defined_ &= cell.defined | ~where;
            if (!origin_) origin_ = cell.origin.value_or(Origin{reg, wave.pc});
        }
    }
    if (source_count_ < sources_.size()) sources_[source_count_++] = place;
}

const Lanes& Issue::read(Register reg, Lanes& scratch, unsigned late) {
    const RegisterFile::Place from = place(reg);
    check_read(reg, from, lanes, late);
    const Lanes& row = wave.registers.row(from);
    if (from.cells == 2) return row;
    const unsigned shift = from.first_cell % 2 * 16;
    Lanes halves;
    for (unsigned lane = 0; lane < wave_lanes; ++lane) halves[lane] = row[lane] >> shift & 0xffff;
    return scratch = halves;
}

uint32_t Issue::constant(int index) {
    const auto word = static_cast<uint32_t>(index);
    for (const Progress::PendingConstants& pending : wave.pending_constants)
        if (word - pending.first < pending.count)
            fault("missing ({}): {} is still being loaded", pending.until_sy ? "sy" : "ss",
                  to_text(hw::adreno::constant(index)));
    return word < stage.state.constants.size() ? stage.state.constants[word] : 0;
}

// Visits each value of a0.x, with the lanes that have it.
template <class Visit>
void Issue::for_each_address(Visit visit) {
    Lanes scratch;
    const Lanes& address = read(Register{a0, true}, scratch);
    for (LaneMask left = lanes; left;) {
        const uint32_t value = address[std::countr_zero(left)];
        LaneMask alike = 0;
        for (const unsigned lane : SetBits(left)) alike |= LaneMask{address[lane] == value} << lane;
        visit(static_cast<int16_t>(value), alike);
        left &= ~alike;
    }
}

// GLSL lets an index be out of bounds, so that is no fault.
const Lanes& Issue::read_relative(const Operand& operand, int base, Lanes& scratch, unsigned late) {
    scratch.fill(0);
    for_each_address([&](int address, LaneMask alike) {
        const Register reg{base + address, operand.half};
        if (operand.file == File::relative_constant) {
            const uint32_t value = constant(reg.number);
            for (const unsigned lane : SetBits(alike)) scratch[lane] = value;
        } else if (const auto from = wave.registers.place(reg); from && reg.number < first_shared) {
            check_read(reg, *from, alike, late);
            const Lanes& row = wave.registers.row(*from);
            for (const unsigned lane : SetBits(alike))
                scratch[lane] = reg.half ? row[lane] >> (from->first_cell % 2 * 16) & 0xffff : row[lane];
        }
    });
    return scratch;
}

const Lanes& Issue::read(const Operand& operand, unsigned component, Lanes& scratch, unsigned late) {
    const int index = operand.value + static_cast<int>(component);
    switch (operand.file) {
    case File::gpr: return read(Register{index, operand.half}, scratch, late);
    case File::relative_gpr:
    case File::relative_constant: return read_relative(operand, index, scratch, late);
    case File::constant:
        if (static_cast<size_t>(index) >= stage.state.constants.size())
            fault("{} is beyond the shader's {} constants", to_text(hw::adreno::constant(index)),
                  stage.state.constants.size() / 4);
        scratch.fill(constant(index));
        break;
    case File::float_table: scratch.fill(std::bit_cast<uint32_t>(float_table[operand.value].value)); break;
    default: scratch.fill(index);
    }
    return scratch;
}

Lanes Issue::read(const Operand& operand, unsigned component) {
    Lanes scratch;
    return read(operand, component, scratch);
}

uint32_t Issue::read_uniform(const Operand& operand, std::string_view what) {
    const Lanes values = read(operand);
    require_defined(lanes, what);
    return values[std::countr_zero(lanes)];
}

void Issue::store(Register reg, RegisterFile::Place place, LaneMask where, const Lanes& values, unsigned late) {
    const bool shared = is_shared(reg);
    const unsigned first = std::countr_zero(where);
    const LaneMask defined = !shared ? defined_ : defined_ >> first & 1 ? all_lanes : 0;
    if (shared) where = all_lanes;
    // Whatever unit writes a shared register, its readers wait by a flag.
    const Completion completion = shared && completion_ == Completion::slots ? Completion::ss : completion_;

    for (Cell& cell : wave.registers.cells(place)) {
        if ((cell.written_until_ss | cell.written_until_sy | cell.read_until_ss | cell.read_until_sync) & where &&
            !waits_by_itself(cell))
            report_busy(reg, cell, where);
        cell.defined = (cell.defined & ~where) | (defined & where);
        if (where & ~defined) cell.origin = origin_;
        cell.writer = wave.pc;
        cell.alu_lanes = completion == Completion::slots ? where : 0;
        cell.alu_slot = wave.slot + late;
        cell.alu_half = reg.half;
        cell.by_scalar_alu = shared && is_scalar();
        if (completion == Completion::slots) continue;
        wave.registers.mark_busy(cell);
        (completion == Completion::sy ? cell.written_until_sy : cell.written_until_ss) |= where;
    }

    for (Trace& trace : wave.launch.traces) {
        const unsigned bits = reg.half ? 16 : 32;
        if (where >> trace.lane & 1 && !trace.is_full())
            trace.result(name_of(reg), values[shared ? first : trace.lane] & low_bits(bits), bits);
    }
    Lanes& row = wave.registers.row(place);
    if (!shared && place.cells == 2 && where == wave.launch.lanes) {
        row = values;
        return;
    }
    Lanes copy = values;
    if (shared) copy.fill(values[first]);
    const unsigned shift = place.first_cell % 2 * 16;
    merge(row, copy, shift, place.cells == 2 ? ~0U : 0xffffU << shift, where);
}

void Issue::write(Register reg, const Lanes& values, unsigned late) {
    if (reg.number < no_register) store(reg, place(reg), lanes, values, late);
}

void Issue::write(const Operand& operand, unsigned component, const Lanes& values, unsigned late) {
    const int index = operand.value + static_cast<int>(component);
    if (operand.file == File::gpr) return write(Register{index, operand.half}, values, late);

    const LaneMask value_defined = std::exchange(defined_, all_lanes);
    const std::optional<Origin> value_origin = std::exchange(origin_, std::nullopt);
    const Lanes copy = values;
    for_each_address([&](int address, LaneMask alike) {
        const LaneMask address_defined = defined_;
        require_defined(storing_lanes(), "the register that is written");
        defined_ = value_defined;
        origin_ = value_origin;
        const Register reg{index + address, operand.half};
        if (const auto to = wave.registers.place(reg); to && reg.number < first_shared && (alike &= address_defined))
            store(reg, *to, alike, copy, late);
        defined_ = address_defined;
    });
}

void Issue::write_constants(uint32_t first, std::span<const uint32_t> words) {
    // The driver may shorten the constant file of a binning shader, whose preamble still fills all of it.
    const std::span<uint32_t> constants = stage.state.constants;
    if (first < constants.size())
        std::copy_n(words.begin(), std::min(words.size(), constants.size() - first), &constants[first]);
    wave.pending_constants.push_back({first, static_cast<uint32_t>(words.size()), completion_ == Completion::sy});
}

void Issue::hold_sources() {
    for (const RegisterFile::Place source : std::span(sources_).first(source_count_)) {
        for (Cell& cell : wave.registers.cells(source)) {
            wave.registers.mark_busy(cell);
            (completion_ == Completion::ss ? cell.read_until_ss : cell.read_until_sync) |= lanes;
            cell.reader = wave.pc;
        }
    }
}

}  // namespace tepui::sim::adreno
