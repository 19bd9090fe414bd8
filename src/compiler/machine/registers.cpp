#include "compiler/machine/registers.h"

namespace tepui::machine {

namespace {

constexpr size_t lookahead = 12;      // members of a group that the choice of its base considers
constexpr size_t windows_to_try = 6;  // stretches that make_room() tries to clear

}  // namespace

Registers::Registers(Program& program, const Liveness& liveness, const Pressure& goal, const Pressure& limit)
    : program_(program),
      timeline_(program, liveness),
      affinities_(program, liveness),
      values_(program.value_count()),
      groups_(affinities_.group_end.size()) {
    for (unsigned f = 0; f < program.target->files.size(); ++f) {
        const File& file = program.target->files[f];
        FileState& state = files_[f];
        state.owner.resize(file.bytes);
        state.claims.resize(file.bytes);
        state.reserved.resize((file.bytes + 3) / 4);
        state.limit = std::min<unsigned>(limit[f], std::min(file.first_special, file.temporary));
        state.goal = std::min<unsigned>(state.limit, std::max(goal[f], liveness.pressure[f]));
    }
}

// A part of a dword moves to the start of one, where every instruction can read it.
Registers::Request Registers::request_to_move(uint32_t id) const {
    const Type type = program_.types[id];
    const Kind& kind = program_.target->kinds[type.kind];
    return {id, kind.file, type.bytes, kind.sub_dword ? 4 : program_.target->alignment(type), kind.reach};
}

Registers::Request Registers::request_for_result(const Def& def, Access access) const {
    const Kind& kind = program_.target->kinds[def.type.kind];
    return {def.id, kind.file, std::max(def.type.bytes, access.bytes), access.alignment, kind.reach, true, def.early};
}

uint32_t Registers::add_copy(Type type) {
    values_.push_back({.dying = true});
    affinities_.of.emplace_back();
    timeline_.spans.push_back({now_, now_});
    return program_.new_value(type).id;
}

void Registers::clear() {
    for (FileState& file : files_) std::fill(file.owner.begin(), file.owner.end(), 0);
}

void Registers::fill(uint32_t id, uint32_t owner) {
    const Type type = program_.types[id];
    std::fill_n(files_[program_.file_of(type)].owner.begin() + values_[id].reg, type.bytes, owner);
}

void Registers::put(uint32_t id, Reg reg) {
    values_[id].reg = reg;
    fill(id, id);
}

void Registers::lift(uint32_t id) {
    State& value = values_[id];
    if (value.reg == no_reg) return;
    if (!std::exchange(value.moved, true)) moves_.push_back({id, value.reg});
    fill(id, 0);
    value.reg = no_reg;
}

void Registers::release(uint32_t id) {
    State& value = values_[id];
    if (value.reg != no_reg) fill(id, 0);
    value = {};
}

void Registers::claim(const Request& request, Reg reg) {
    std::fill_n(files_[request.file].claims.begin() + reg, request.bytes, request.early ? Claim::early : Claim::late);
    claimed_.push_back({request.file, reg, request.bytes});
}

void Registers::drop_claims() {
    for (const auto& [file, reg, bytes] : claimed_) std::fill_n(files_[file].claims.begin() + reg, bytes, Claim::none);
    claimed_.clear();
}

std::vector<Registers::Move> Registers::take_moves() {
    for (const Move& move : moves_) values_[move.id].moved = false;
    std::erase_if(moves_, [&](const Move& move) { return values_[move.id].reg == move.from; });
    return std::exchange(moves_, {});
}

bool Registers::blocks(const Request& request, uint32_t owner) const {
    return owner != 0 && !(request.is_result && !request.early && values_[owner].dying);
}

bool Registers::is_claimed(const Request& request, unsigned reg) const {
    const Claim claim = files_[request.file].claims[reg];
    return claim == Claim::early || (claim == Claim::late && (request.is_result || !values_[request.id].dying));
}

bool Registers::in_range(const Request& request, int reg, unsigned bound) const {
    return reg >= 0 && (reg & (request.alignment - 1)) == 0 && reg + request.bytes <= std::min(bound, request.reach);
}

bool Registers::is_free(const Request& request, unsigned reg) const {
    const uint32_t* owner = files_[request.file].owner.data();
    for (unsigned byte = reg; byte < reg + request.bytes; ++byte) {
        if (blocks(request, owner[byte]) || is_claimed(request, byte)) return false;
    }
    return true;
}

bool Registers::fits(const Request& request, int reg) const {
    const FileState& file = files_[request.file];
    const bool special = reg >= program_.target->files[request.file].first_special;
    return (special ? reg + request.bytes <= file.owner.size() : in_range(request, reg, file.limit)) &&
           is_free(request, reg);
}

bool Registers::fits_in_goal(const Request& request, int reg) const {
    return in_range(request, reg, files_[request.file].goal) && is_free(request, reg);
}

void Registers::evict(const Request& request, Reg reg, std::vector<uint32_t>& lifted) {
    for (unsigned byte = reg; byte < reg + request.bytes; ++byte) {
        const uint32_t owner = files_[request.file].owner[byte];
        if (!blocks(request, owner)) continue;
        lift(owner);
        lifted.push_back(owner);
    }
}

void Registers::lift_all(std::vector<uint32_t>& lifted) {
    for (unsigned f = 0; f < program_.target->files.size(); ++f) {
        const unsigned bytes = program_.target->files[f].first_special;
        evict({.file = f, .bytes = bytes}, 0, lifted);
    }
}

int Registers::cost_of_clearing(const Request& request, int reg) const {
    const FileState& file = files_[request.file];
    if (!in_range(request, reg, file.goal)) return -1;
    int cost = 0;
    uint32_t previous = 0;
    for (unsigned byte = reg; byte < reg + request.bytes; ++byte) {
        const uint32_t owner = file.owner[byte];
        if (is_claimed(request, byte)) return -1;
        if (!blocks(request, owner) || std::exchange(previous, owner) == owner) continue;
        if (values_[owner].pinned) return -1;
        cost += std::max<int>(program_.types[owner].bytes, 4);
    }
    return cost;
}

// Where registers are tight, the only room is that of the operands that die. They then change places with the values
// that are in a result's way.
bool Registers::resettle(const Request& request, Reg reg, bool with_dying) {
    const FileState& file = files_[request.file];
    std::vector<Move> before;
    for (unsigned byte = with_dying ? 0 : reg; byte < (with_dying ? file.goal : reg + request.bytes); ++byte) {
        const uint32_t owner = file.owner[byte];
        const bool inside = byte - reg < request.bytes;
        if (inside ? !blocks(request, owner) : owner == 0 || !values_[owner].dying || values_[owner].pinned) continue;
        before.push_back({owner, values_[owner].reg});
        lift(owner);
    }
    std::stable_sort(before.begin(), before.end(), [&](const Move& a, const Move& b) {
        return std::pair(!values_[a.id].dying, program_.types[a.id].bytes) >
               std::pair(!values_[b.id].dying, program_.types[b.id].bytes);
    });

    Request window = request;
    window.early |= !request.is_result;
    const std::vector<Claim> claims(file.claims.begin() + reg, file.claims.begin() + reg + request.bytes);
    claim(window, reg);
    const bool placed = std::all_of(before.begin(), before.end(), [&](const Move& move) {
        const Request other = request_to_move(move.id);
        const Reg to = fits_in_goal(other, move.from) ? move.from : best_free(other);
        if (to != no_reg) put(move.id, to);
        return to != no_reg;
    });
    claimed_.pop_back();
    std::copy(claims.begin(), claims.end(), files_[request.file].claims.begin() + reg);
    if (placed) return true;
    for (const Move& move : before) lift(move.id);
    for (const Move& move : before) put(move.id, move.from);
    return false;
}

bool Registers::clear_for(const Request& request, Reg reg) { return resettle(request, reg, false); }

std::span<const uint32_t> Registers::upcoming(uint32_t id) const {
    const Affinities::Member& member = affinities_.of[id];
    if (member.group == Affinities::no_group) return {};
    const size_t left = affinities_.group_end[member.group] - member.place - 1;
    return {affinities_.members.data() + member.place + 1, std::min(left, lookahead)};
}

// How many dwords of a value, if it sat there, are likely to be another's at some time in its life.
unsigned Registers::conflicts(unsigned f, int reg, uint32_t id) const {
    const FileState& file = files_[f];
    const Type type = program_.types[id];
    if (reg < 0 || reg + unsigned{type.bytes} > file.goal || reg % program_.target->alignment(type) != 0)
        return (type.bytes + 3) / 4;
    const Timeline::Span span = timeline_.spans[id];
    const uint32_t start = std::max(span.start, now_);
    unsigned count = 0;
    for (int byte = reg; byte < reg + type.bytes; byte += 4) {
        const Timeline::Span other = file.reserved[byte / 4];
        const uint32_t owner = file.owner[byte];
        const bool taken = start > now_ && owner != 0 && timeline_.spans[owner].end > start &&
                           affinities_.of[owner].group != affinities_.of[id].group;
        count += taken || (other.start < span.end && start < other.end);
    }
    return count;
}

unsigned Registers::cost_at(const Request& request, unsigned reg) const {
    unsigned cost = conflicts(request.file, static_cast<int>(reg), request.id);
    const Affinities::Member& member = affinities_.of[request.id];
    if (!request.is_result || member.group == Affinities::no_group || groups_[member.group].until > now_) return cost;
    for (const uint32_t id : upcoming(request.id)) {
        cost += conflicts(request.file, static_cast<int>(reg) - member.offset + affinities_.of[id].offset, id);
    }
    return cost;
}

Reg Registers::best_free(const Request& request) const {
    const FileState& file = files_[request.file];
    const unsigned bound = std::min(file.goal, request.reach);
    if (request.bytes > bound) return no_reg;
    const unsigned places = (bound - request.bytes) / request.alignment + 1;
    unsigned place = (file.turn + request.alignment - 1) / request.alignment, least = ~0U;
    Reg best = no_reg;
    for (unsigned left = places; left > 0 && least > 0; --left, ++place) {
        if (place >= places) place = 0;
        const unsigned reg = place * request.alignment;
        if (!is_free(request, reg)) continue;
        const unsigned cost = cost_at(request, reg);
        if (cost < least) least = cost, best = static_cast<Reg>(reg);
    }
    return best;
}

Reg Registers::first_fit(const Request& request) const {
    for (int reg = 0; in_range(request, reg, files_[request.file].limit); reg += static_cast<int>(request.alignment)) {
        if (is_free(request, reg)) return static_cast<Reg>(reg);
    }
    return no_reg;
}

Reg Registers::make_room(const Request& request) {
    std::vector<std::pair<int, Reg>> windows;
    for (unsigned reg = 0; reg < files_[request.file].goal; reg += request.alignment) {
        const int cost = cost_of_clearing(request, static_cast<int>(reg));
        if (cost >= 0) windows.emplace_back(cost, reg);
    }
    std::sort(windows.begin(), windows.end());
    windows.resize(std::min(windows.size(), windows_to_try));
    for (const bool with_dying : {false, true}) {
        for (const auto& [cost, reg] : windows) {
            if (resettle(request, reg, with_dying)) return reg;
        }
    }
    return no_reg;
}

Reg Registers::find_room(const Request& request) {
    Reg reg = best_free(request);
    if (reg == no_reg) reg = make_room(request);
    if (reg == no_reg) return first_fit(request);
    if (program_.target->files[request.file].round_robin) files_[request.file].turn = reg + request.bytes;
    return reg;
}

Reg Registers::place_in_group(const Request& request) const {
    const Affinities::Member& member = affinities_.of[request.id];
    if (member.group == Affinities::no_group || !groups_[member.group].has_base) return no_reg;
    const int reg = groups_[member.group].base + member.offset;
    return fits_in_goal(request, reg) ? static_cast<Reg>(reg) : no_reg;
}

void Registers::reserve(unsigned f, int reg, uint32_t id) {
    const Timeline::Span span = timeline_.spans[id];
    const int end = std::min<int>(reg + program_.types[id].bytes, static_cast<int>(files_[f].goal));
    for (int byte = std::max(reg, 0); byte < end; byte += 4) {
        Timeline::Span& other = files_[f].reserved[byte / 4];
        other =
            other.end <= now_ ? span : Timeline::Span{std::min(other.start, span.start), std::max(other.end, span.end)};
    }
}

void Registers::settle(uint32_t id, uint32_t until) {
    const Affinities::Member& member = affinities_.of[id];
    const unsigned file = program_.file_of(program_.types[id]);
    if (member.group == Affinities::no_group || is_special(file, reg(id))) return;
    Group& group = groups_[member.group];
    const int base = reg(id) - member.offset;
    if (!group.has_base || (base != group.base && group.until <= now_)) group = {.base = base, .has_base = true};
    if (base == group.base) group.until = std::max({group.until, until, timeline_.spans[id].end});
    for (const uint32_t other : upcoming(id)) {
        if (affinities_.of[other].place < group.reserved) continue;
        reserve(file, group.base + affinities_.of[other].offset, other);
        group.reserved = affinities_.of[other].place + 1;
    }
}

}  // namespace tepui::machine
