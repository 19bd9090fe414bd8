// The rules are those of sections 4.4 and 4.5 of the "Vega" ISA, with what Mesa's README-ISA.md corrects in them.
#include "sim/amd/shader/hazards.h"

#include <algorithm>

#include "hw/amd/disassemble.h"
#include "sim/node/fault.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;
using Queue = Footprint::Queue;
using Unit = Footprint::Unit;

// A number that no operand has stands for the registers of s_setreg.
constexpr RegisterRange hardware_registers{reg::m0 + 1, 1};
constexpr RegisterRange exec_pair{reg::exec, 2}, vcc_pair{reg::vcc, 2}, m0{reg::m0, 1};

bool is_export(Queue queue) { return queue >= Queue::position; }
bool is_vector_memory(Queue queue) { return queue == Queue::memory || queue == Queue::sampler; }

Queue queue_of(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    switch (row.encoding) {
    case Encoding::smem: return Queue::scalar;
    case Encoding::ds: return Queue::lds;
    case Encoding::flat: return Queue::flat;
    case Encoding::mimg: return row.src[2] == Type::none ? Queue::memory : Queue::sampler;
    case Encoding::exp:
        if (instruction.mods.target >= export_target::param0) return Queue::parameter;
        return instruction.mods.target >= export_target::pos0 ? Queue::position : Queue::pixel;
    default: return is_vmem(row.encoding) ? Queue::memory : Queue::none;
    }
}

bool sets_hardware_register(Opcode opcode) {
    return opcode == Opcode::s_setreg_b32 || opcode == Opcode::s_setreg_imm32_b32;
}

// A load owns only the lanes that it was issued for: the other side of a branch may use the rest.
void check_range(RegisterRange used, const char* how, const Footprint& owner, Queue queue, bool shares_lanes) {
    if (is_vgpr(used.first) && !shares_lanes) return;
    for (const RegisterRange held : owner.held) {
        if (!held.overlaps(used)) continue;
        const char* counter = is_export(queue) ? "expcnt" : is_vector_memory(queue) ? "vmcnt" : "lgkmcnt";
        fault("it {} {} while {} may be in flight: s_waitcnt {} is missing", how,
              to_text(std::max(held.first, used.first), 1), is_export(queue) ? "an export of it" : "a load into it",
              counter);
    }
}

}  // namespace

void Footprint::Filter::add(RegisterRange range) {
    for (unsigned reg = range.first; reg < range.end(); ++reg) {
        if (is_vgpr(reg)) {
            vector |= uint64_t{1} << reg % 64;
        } else {
            scalar |= uint64_t{1} << reg / 2;
        }
    }
}

Footprint::Footprint(const Instruction& instruction) : queue(queue_of(instruction)) {
    const OpcodeInfo& row = info(instruction.opcode);
    unit = is_salu(row.encoding) ? Unit::salu : is_valu(row.encoding) ? Unit::valu : Unit::other;
    stores = row.has(property::store | property::atomic);
    if (instruction.opcode == Opcode::s_nop) states = (instruction.mods.offset & 15) + 1;
    add_registers(instruction);
    add_distances(instruction);
    for (const RegisterRange range : reads) touched_filter.add(range);
    for (const RegisterRange range : writes) touched_filter.add(range);
    for (const RegisterRange range : held) held_filter.add(range);
}

void Footprint::add_registers(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    for (unsigned index = 0; index < 4; ++index) {
        const Reg source = instruction.src[index];
        const uint16_t count = src_dwords(instruction, index);
        if (count && (is_sgpr(source) || is_vgpr(source))) reads.push_back({source, count});
    }
    for (unsigned index = 0; index < 2; ++index) {
        if (const uint16_t count = dst_dwords(instruction, index)) writes.push_back({instruction.dst[index], count});
    }
    if (instruction.opcode == Opcode::v_swap_b32) writes.push_back(reads[0]);
    if (row.has(property::reads_vcc)) reads.push_back(vcc_pair);
    if (row.has(property::reads_m0)) reads.push_back(m0);
    if (row.encoding == Encoding::scratch) reads.push_back({reg::flat_scratch, 2});
    if (row.has(property::writes_exec)) writes.push_back(exec_pair);
    if (sets_hardware_register(instruction.opcode)) writes.push_back(hardware_registers);

    if (queue != Queue::none) held = is_export(queue) ? reads : writes;
    if (is_export(queue)) held.push_back(exec_pair);

    const bool is_buffer = row.encoding == Encoding::mubuf || row.encoding == Encoding::mtbuf;
    const uint16_t data = src_dwords(instruction, 3);
    if (is_vmem(row.encoding) && row.encoding != Encoding::mimg && data > 2 &&
        !(is_buffer && is_sgpr(instruction.src[2]))) {
        late_data = {instruction.src[3], data};
    }
}

void Footprint::add_distances(const Instruction& instruction) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const OpcodeInfo& row = info(opcode);
    const auto need = [&](uint8_t count, Unit after, RegisterRange registers, const char* rule) {
        distances.push_back({registers, after, count, rule});
    };

    if (row.has(property::reads_m0)) need(1, Unit::salu, m0, "the scalar ALU writes M0 and it is used");
    if (sets_hardware_register(opcode) || opcode == s_getreg_b32)
        need(2, Unit::salu, hardware_registers, "s_setreg and the next s_getreg or s_setreg");
    if (is_vmem(row.encoding)) {
        for (const RegisterRange range : reads) {
            if (is_sgpr(range.first)) need(5, Unit::valu, range, "the vector ALU writes an SGPR and memory reads it");
        }
    }
    if (unit != Unit::valu) return;

    if (instruction.form == Form::dpp) {
        need(2, Unit::valu, {instruction.src[0], 1}, "the vector ALU writes a VGPR and DPP reads it");
        need(5, Unit::valu, exec_pair, "the vector ALU writes EXEC and DPP follows");
    }
    if ((opcode == v_readlane_b32 || opcode == v_writelane_b32) && is_sgpr(instruction.src[1]))
        need(4, Unit::valu, {instruction.src[1], 1}, "the vector ALU writes an SGPR and it selects a lane");
    if (row.has(property::reads_vcc)) need(4, Unit::valu, vcc_pair, "the vector ALU writes VCC and v_div_fmas follows");
    for (const Reg source : instruction.src) {
        if (source == reg::vccz || source == reg::execz)
            need(5, Unit::valu, source == reg::vccz ? vcc_pair : exec_pair, "a mask is written and its zero flag read");
    }
    if (!writes.empty() && is_vgpr(writes[0].first))
        need(1, Unit::wide_store, writes[0], "a store of more than 64 bits and a write of its data");
}

void Hazards::reset(bool xnack) {
    in_flight_.clear();
    busy_ = {};
    clock_ += 16;  // past every distance, so that old stamps may stay
    xnack_ = xnack;
}

void Hazards::issue(const Footprint& footprint, uint64_t exec) {
    if (busy_.meets(footprint.touched_filter)) check_in_flight(footprint, exec);
    for (const Footprint::Distance& distance : footprint.distances) {
        for (unsigned reg = distance.registers.first; reg < distance.registers.end(); ++reg) {
            const uint64_t passed = clock_ - stamps_[reg].clock;
            if (stamps_[reg].unit == distance.unit && passed < distance.states)
                fault("it has {} of the {} wait states needed when {}", passed, distance.states, distance.rule);
        }
    }
    if (footprint.queue == Queue::scalar && xnack_) check_clause(footprint);

    clock_ += footprint.states;
    for (const RegisterRange range : footprint.writes)
        std::fill_n(&stamps_[range.first], range.count, Stamp{clock_, footprint.unit});
    if (footprint.queue != Queue::none) enqueue(footprint, exec);
}

void Hazards::check_in_flight(const Footprint& footprint, uint64_t exec) const {
    for (const auto& [owner, queue, lanes] : in_flight_) {
        if (!owner->held_filter.meets(footprint.touched_filter)) continue;
        const bool shares_lanes = (lanes & exec) != 0;
        if (!is_export(queue)) {
            for (const RegisterRange range : footprint.reads) check_range(range, "reads", *owner, queue, shares_lanes);
        }
        // A load may follow another into the same register where they return in order.
        if (footprint.queue == queue && queue != Queue::scalar) continue;
        for (const RegisterRange range : footprint.writes) check_range(range, "writes", *owner, queue, shares_lanes);
    }
}

void Hazards::check_read(RegisterRange range, uint64_t exec, const Footprint& reader) const {
    for (const InFlight& entry : in_flight_) {
        const bool is_reader = &entry == &in_flight_.back() && entry.footprint == &reader;
        if (!is_reader && !is_export(entry.queue))
            check_range(range, "reads", *entry.footprint, entry.queue, (entry.lanes & exec) != 0);
    }
}

// After a page fault, a whole run of scalar loads is issued again.
void Hazards::check_clause(const Footprint& footprint) {
    if (clause_end_ != clock_) clause_reads_.reset();
    clause_end_ = clock_ + 1;
    for (const RegisterRange range : footprint.writes) {
        for (unsigned reg = range.first; reg < range.end(); ++reg) {
            if (clause_reads_[reg])
                fault("it writes {}, which its clause of scalar loads needs for an XNACK replay", to_text(reg, 1));
        }
    }
    for (const RegisterRange range : footprint.reads) {
        for (unsigned reg = range.first; reg < range.end(); ++reg) clause_reads_[reg] = true;
    }
}

void Hazards::enqueue(const Footprint& footprint, uint64_t exec) {
    std::fill_n(&stamps_[footprint.late_data.first], footprint.late_data.count, Stamp{clock_, Unit::wide_store});

    // A full counter stalls the wave, as a wait for its greatest value would.
    if (in_flight_.size() >= 256) wait({});
    // Whether a flat address is in memory or in LDS is not known in advance, so it needs both waits.
    const bool flat = footprint.queue == Queue::flat;
    if ((flat || footprint.queue == Queue::scalar) && !footprint.held.empty())
        in_flight_.push_back({&footprint, Queue::scalar, exec});
    if (footprint.queue != Queue::scalar)
        in_flight_.push_back({&footprint, flat ? Queue::memory : footprint.queue, exec});
    busy_.scalar |= footprint.held_filter.scalar;
    busy_.vector |= footprint.held_filter.vector;
}

// An operation is known to be complete when as many as the count allows come after it in its own order.
void Hazards::wait(WaitCounts counts) {
    std::array<unsigned, static_cast<size_t>(Queue::pixel) + 1> younger{};
    busy_ = {};
    auto kept = in_flight_.end();
    for (auto entry = in_flight_.end(); entry != in_flight_.begin();) {
        const Queue queue = (--entry)->queue;
        const unsigned allowed = is_export(queue) ? counts.exp : is_vector_memory(queue) ? counts.vm : counts.lgkm;
        const Queue order = is_vector_memory(queue) ? Queue::memory : queue;
        if ((queue == Queue::scalar ? 0 : younger[static_cast<size_t>(order)]++) >= allowed) continue;
        *--kept = *entry;
        busy_.scalar |= kept->footprint->held_filter.scalar;
        busy_.vector |= kept->footprint->held_filter.vector;
    }
    in_flight_.erase(in_flight_.begin(), kept);
}

void Hazards::check_barrier() const {
    for (const InFlight& entry : in_flight_) {
        if (entry.queue == Queue::lds && entry.footprint->stores)
            fault("a store to LDS may be in flight: s_waitcnt lgkmcnt is missing");
    }
}

}  // namespace tepui::sim::amd
