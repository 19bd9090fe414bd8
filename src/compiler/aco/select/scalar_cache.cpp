#include "compiler/aco/select/scalar_cache.h"

#include <bit>

namespace tepui::aco {
namespace {

constexpr uint32_t widest_load = 16;
constexpr uint32_t horizon = 160;  // how far ahead a use counts as soon

}  // namespace

Value load_scalars(Builder& b, const Operand& base, const Operand& offset, uint32_t immediate, uint32_t words) {
    const Op narrowest = base.type == s2 ? Op::s_load_dword : Op::s_buffer_load_dword;
    const bool fits = immediate <= field::offset.mask();
    Instr& load = b.emit(static_cast<Op>(static_cast<int>(narrowest) + std::countr_zero(words)),
                         {base, fits ? offset : constant(immediate)});
    load.set(field::offset, fits ? immediate : 0);
    return load.defs[0].value();
}

void ScalarCache::begin(ir::Stage stage, Value table_address, Value constants_descriptor) {
    stage_ = stage;
    table_address_ = table_address;
    constants_descriptor_ = constants_descriptor;
    units_.clear();
    resident_.clear();
}

ScalarCache::Unit& ScalarCache::unit(uint32_t source, uint32_t offset, uint32_t words) {
    return units_.try_emplace({source, offset}, Unit{.source = source, .offset = offset, .words = words}).first->second;
}

ScalarCache::Unit& ScalarCache::unit(Resource resource, uint32_t index) {
    auto entry = std::ranges::find_if(binary_.table, [&](const TableEntry& other) {
        return other.resource == resource && other.stage == stage_ && other.index == index;
    });
    if (entry == binary_.table.end()) {
        entry = binary_.table.insert(
            entry, {resource, stage_, static_cast<uint8_t>(index), static_cast<uint16_t>(binary_.table_words)});
        binary_.table_words += words_of(resource);
    }
    return unit(table, entry->offset, words_of(resource));
}

void ScalarCache::expect_word(uint32_t source, uint32_t word, uint32_t time) {
    if (source != constants) expect(Resource::uniform_buffer, source, time);
    unit(source, word, 1).uses.push_back(time);
}

void ScalarCache::expect(Resource resource, uint32_t index, uint32_t time) {
    unit(resource, index).uses.push_back(time);
}

Operand ScalarCache::buffer(uint32_t source) {
    return source == constants ? constants_descriptor_ : descriptor(Resource::uniform_buffer, source);
}

uint32_t ScalarCache::next_use(const Unit& unit) const {
    const auto next = std::ranges::lower_bound(unit.uses, now_);
    return next == unit.uses.end() ? no_use : *next;
}

std::vector<ScalarCache::Unit*> ScalarCache::wanted_near(Unit& needed) {
    std::vector<Unit*> wanted;
    const auto end = units_.lower_bound({needed.source, needed.offset + widest_load});
    for (auto at = units_.lower_bound({needed.source, needed.offset - std::min(needed.offset, widest_load - 1)});
         at != end; ++at) {
        Unit& other = at->second;
        const bool soon = next_use(other) <= std::min(now_ + horizon, scope_end_);
        if (&other == &needed || (soon && !flow_.is_open(other.loaded.scope))) wanted.push_back(&other);
    }
    return wanted;
}

// Descriptors keep the alignment of their registers, and nothing is read past the table, which has no bounds check.
ScalarCache::Window ScalarCache::choose_window(const Unit& needed, std::span<Unit* const> wanted) const {
    Window best{needed.offset, needed.words};
    uint32_t most = needed.words;
    for (uint32_t words = 2 * needed.words; words <= widest_load; words *= 2) {
        for (const Unit* first : wanted) {
            const uint32_t start = first->offset, end = start + words;
            if (start > needed.offset || end < needed.offset + needed.words) continue;
            bool possible = needed.source != table || end <= binary_.table_words;
            uint32_t useful = 0;
            for (const Unit* other : wanted) {
                if (other->offset < start || other->offset + other->words > end) continue;
                useful += other->words;
                possible &= (other->offset - start) % std::min(other->words, 4U) == 0;
            }
            if (possible && useful > most && 3 * useful >= words) best = {start, words}, most = useful;
        }
    }
    return best;
}

void ScalarCache::make_room(uint32_t words) {
    std::erase_if(resident_, [&](Unit* unit) {
        if (next_use(*unit) == no_use) unit->loaded = {};
        return !flow_.is_open(unit->loaded.scope);
    });
    for (const Unit* unit : resident_) words += unit->words;
    while (words > budget_ && !resident_.empty()) {
        const auto last = std::ranges::max_element(resident_, {}, [&](const Unit* unit) { return next_use(*unit); });
        words -= (*last)->words;
        (*last)->loaded = {};
        resident_.erase(last);
    }
}

Operand ScalarCache::get(Unit& needed) {
    if (flow_.is_open(needed.loaded.scope)) return needed.loaded.operand;
    const Operand base = needed.source == table ? table_address_ : buffer(needed.source);
    const std::vector<Unit*> wanted = wanted_near(needed);
    const Window window = choose_window(needed, wanted);
    make_room(window.words);
    const Value whole = load_scalars(b_, base, {}, 4 * window.offset, window.words);

    std::vector<Def> parts;
    uint32_t offset = window.offset;
    const auto skip_to = [&](uint32_t end) {
        for (; offset < end; ++offset) parts.emplace_back(b_.program.new_value(s1));
    };
    for (Unit* unit : wanted) {
        if (unit->offset < window.offset || unit->offset + unit->words > window.offset + window.words) continue;
        skip_to(unit->offset);
        const Value part = unit->words == window.words ? whole : b_.program.new_value(sgprs(unit->words));
        parts.emplace_back(part);
        offset += unit->words;
        unit->loaded = {part, flow_.scope()};
        resident_.push_back(unit);
    }
    skip_to(window.offset + window.words);
    if (parts.size() > 1) {
        Instr& split = b_.add(Op::split, {}, {whole});
        split.defs = b_.program.arena.array<Def>(parts.size());
        std::ranges::copy(parts, split.defs.begin());
    }
    return needed.loaded.operand;
}

}  // namespace tepui::aco
