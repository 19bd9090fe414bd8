// The allocator's picture of the register files around one instruction, and its ways of finding room in them.
//
// `owner` is the state in which the instruction reads: what is moved gets there by a parallel copy ahead of it. Results
// are `claims` laid over that. They may cover operands that die, but nothing that lives on.
#pragma once

#include "compiler/machine/affinity.h"

namespace tepui::machine {

class Registers {
public:
    // Something that needs a place.
    struct Request {
        uint32_t id = 0;
        unsigned file = 0, bytes = 0, alignment = 0, reach = 0;
        bool is_result = false, early = false;
    };

    struct Move {
        uint32_t id;
        Reg from;
    };

    Registers(Program& program, const Liveness& liveness, const Pressure& goal, const Pressure& limit);

    const Timeline& timeline() const { return timeline_; }
    Reg reg(uint32_t id) const { return values_[id].reg; }
    bool is_special(unsigned file, Reg reg) const { return reg >= program_.target->files[file].first_special; }

    Request request_to_move(uint32_t id) const;
    Request request_for_result(const Def& def, Access access) const;
    uint32_t add_copy(Type type);  // a value that only the present instruction reads

    void clear();  // all files, for a new block
    void begin(uint32_t now) { now_ = now; }
    void put(uint32_t id, Reg reg);  // into free registers
    void lift(uint32_t id);          // out of its registers, noting the move
    void release(uint32_t id);       // for good
    void set_dying(uint32_t id) { values_[id].dying = true; }
    bool is_dying(uint32_t id) const { return values_[id].dying; }
    void pin(uint32_t id) { values_[id].pinned = true; }
    void unpin(uint32_t id) { values_[id].pinned = false; }
    void claim(const Request& request, Reg reg);
    void drop_claims();
    std::vector<Move> take_moves();

    bool fits(const Request& request, int reg) const;  // as things are, and within the limit or among special registers
    bool fits_in_goal(const Request& request, int reg) const;
    // Lifts what is in the way, and lists it.
    void evict(const Request& request, Reg reg, std::vector<uint32_t>& lifted);
    void lift_all(std::vector<uint32_t>& lifted);
    // The bytes that would have to move, or -1 if they cannot.
    int cost_of_clearing(const Request& request, int reg) const;
    // Moves what is in the way to other registers within the goal, or changes nothing.
    bool clear_for(const Request& request, Reg reg);

    Reg place_in_group(const Request& request) const;  // or no_reg
    Reg wish(uint32_t id) const { return affinities_.of[id].wish; }
    Reg first_fit(const Request& request) const;  // within the limit, or no_reg
    Reg find_room(const Request& request);        // the best place, moving others if need be, or no_reg

    // Tells the value's group where it was defined. The group stays there until `until` at least.
    void settle(uint32_t id, uint32_t until = 0);

private:
    struct State {
        Reg reg = no_reg;
        bool dying = false, pinned = false, moved = false;
    };
    struct Group {
        int base = 0;
        bool has_base = false;
        uint32_t until = 0;     // before this time, a member that sits elsewhere does not move the base
        uint32_t reserved = 0;  // the place in Affinities::members up to which registers are reserved
    };
    enum class Claim : uint8_t { none, late, early };
    struct FileState {
        std::vector<uint32_t> owner;  // by byte
        std::vector<Claim> claims;
        std::vector<Timeline::Span> reserved;  // by dword: when values that are yet to be defined want it
        unsigned goal = 0, limit = 0, turn = 0;
    };
    struct Claimed {
        unsigned file, reg, bytes;
    };

    void fill(uint32_t id, uint32_t owner);
    bool blocks(const Request& request, uint32_t owner) const;
    bool is_claimed(const Request& request, unsigned reg) const;
    bool in_range(const Request& request, int reg, unsigned bound) const;
    bool is_free(const Request& request, unsigned reg) const;
    unsigned conflicts(unsigned file, int reg, uint32_t id) const;
    unsigned cost_at(const Request& request, unsigned reg) const;
    Reg best_free(const Request& request) const;
    Reg make_room(const Request& request);
    bool resettle(const Request& request, Reg reg, bool with_dying);
    void reserve(unsigned file, int reg, uint32_t id);
    std::span<const uint32_t> upcoming(uint32_t id) const;

    Program& program_;
    Timeline timeline_;
    Affinities affinities_;
    std::vector<State> values_;
    std::vector<Group> groups_;
    std::array<FileState, max_files> files_;
    std::vector<Claimed> claimed_;
    std::vector<Move> moves_;
    uint32_t now_ = 0;
};

}  // namespace tepui::machine
