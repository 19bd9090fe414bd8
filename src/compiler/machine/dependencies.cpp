#include "compiler/machine/dependencies.h"

namespace tepui::machine {

namespace {

constexpr size_t memory_classes = 8, side_effects = memory_classes;

}  // namespace

Dependencies::Dependencies(const Program& program, bool allocated)
    : program_(program), allocated_(allocated), sources_(allocated ? 0 : program.value_count()) {
    const std::span<const File> files = program.target->files;
    first_dword_[0] = side_effects + 1;
    for (size_t f = 0; f < files.size(); ++f) first_dword_[f + 1] = first_dword_[f] + (files[f].bytes + 3) / 4;
    resources_.resize(first_dword_[files.size()]);
}

Dependencies::Resource& Dependencies::resource(size_t index) {
    Resource& resource = resources_[index];
    if (std::exchange(resource.region, region_) != region_) {
        resource.writer = nobody;
        resource.readers.clear();
        resource.clobberers.clear();
    }
    return resource;
}

// Values in a special register keep their order too: interleaved, they would have to be copied out and in again.
bool Dependencies::is_tracked(Type type, Reg reg, bool is_value, bool fixed) const {
    if (reg == no_reg) return false;
    return allocated_ || !is_value || (fixed && reg >= program_.target->files[program_.file_of(type)].first_special);
}

void Dependencies::add(uint32_t from, uint32_t latency) {
    if (from == nobody || from == node_) return;
    if (edges_.size() > first_into_.back() && edges_.back().from == from) {
        edges_.back().latency = std::max(edges_.back().latency, latency);
    } else {
        edges_.push_back({from, node_, latency});
    }
}

void Dependencies::add_data(uint32_t from, unsigned operand) {
    if (from == nobody) return;
    const Instr& producer = *instrs_[from];
    const auto hook = program_.target->latency;
    add(from, hook != nullptr ? hook(producer, *instrs_[node_], operand) : program_.info(producer).latency);
}

void Dependencies::read(size_t index) {
    Resource& state = resource(index);
    add(state.writer);
    if (state.readers.empty() || state.readers.back() != node_) state.readers.push_back(node_);
}

void Dependencies::write(size_t index, bool unused) {
    constexpr size_t few = 8;
    Resource& state = resource(index);
    add(state.writer);
    for (const uint32_t reader : state.readers) add(reader);
    if (unused && state.readers.size() <= few) {
        state.clobberers.push_back(node_);
        return;
    }
    for (const uint32_t clobberer : state.clobberers) add(clobberer);
    state.writer = node_;
    state.readers.clear();
    state.clobberers.clear();
}

void Dependencies::add_operands(const Instr& instr) {
    for (unsigned i = 0; i < instr.operands.size(); ++i) {
        const Operand& operand = instr.operands[i];
        const bool is_false = operand.tag == Operand::Tag::after;
        if (!allocated_ && (operand.is_value() || is_false) && sources_[operand.id].region == region_) {
            is_false ? add(sources_[operand.id].node) : add_data(sources_[operand.id].node, i);
        }
        if (!operand.is_register() || !is_tracked(operand.type, operand.reg, operand.is_value(), operand.fixed))
            continue;
        const size_t first = first_dword_[program_.file_of(operand.type)];
        for (unsigned dword = operand.reg / 4; 4 * dword < operand.reg + unsigned{operand.type.bytes}; ++dword) {
            add_data(resource(first + dword).writer, i);
            read(first + dword);
        }
    }
    const NamedReg& mask = program_.target->lane_mask;
    if (mask.reg != no_reg && program_.has(instr, property::masked)) read(first_dword_[mask.file] + mask.reg / 4);
    for (size_t bit = 0; instr.reads >> bit != 0; ++bit) {
        if ((instr.reads >> bit & 1) != 0) read(bit);
    }
}

void Dependencies::add_results(const Instr& instr) {
    for (const Def& def : instr.defs) {
        if (!allocated_) sources_[def.id] = {region_, node_};
        if (!is_tracked(def.type, def.reg, def.is_value(), def.fixed)) continue;
        const unsigned file = program_.file_of(def.type);
        const bool clobbers = def.is_value() && def.unused && def.reg >= program_.target->files[file].first_special;
        for (unsigned dword = def.reg / 4; 4 * dword < def.reg + unsigned{def.type.bytes}; ++dword)
            write(first_dword_[file] + dword, clobbers);
    }
    for (size_t bit = 0; instr.writes >> bit != 0; ++bit) {
        if ((instr.writes >> bit & 1) != 0) write(bit);
    }
    if (program_.has(instr, property::side_effects)) write(side_effects);
}

void Dependencies::sort_by_source() {
    first_out_.assign(instrs_.size() + 2, 0);
    for (const Edge& edge : edges_) ++first_out_[edge.from + 2];
    for (size_t i = 2; i < first_out_.size(); ++i) first_out_[i] += first_out_[i - 1];
    by_source_.resize(edges_.size());
    for (const Edge& edge : edges_) by_source_[first_out_[edge.from + 1]++] = edge;
}

void Dependencies::build(std::span<Instr* const> region) {
    ++region_;
    instrs_ = region;
    edges_.clear();
    first_into_.assign(1, 0);
    for (node_ = 0; node_ < region.size(); ++node_) {
        add_operands(*region[node_]);
        add_results(*region[node_]);
        first_into_.push_back(static_cast<uint32_t>(edges_.size()));
    }
    sort_by_source();
}

}  // namespace tepui::machine
