// What display lists and glBegin need to know of each command.
#pragma once

#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

// What a display list does with a command.
enum class Listing : uint8_t {
    executes,  // at once, and does not record it
    copies,    // its arguments, with the numbers that the last one may point to
    image,     // copies what it would unpack
    bytes,     // copies as many as its last argument but one says
    expands,   // runs it, and records what it asks of the profile: the vertices of a draw, or the names of lists
    refuses,
};

struct Traits {
    bool is_known = false;
    bool in_primitive = false;   // it may come between glBegin and glEnd
    bool keeps_waiting = false;  // it does not disturb the primitives that wait to be drawn
    Listing listing = Listing::executes;
};

Traits find_traits(const EntryPoint& entry);

inline const Traits& traits_of(Profile& profile, const EntryPoint& entry) {
    if (profile.traits.empty()) profile.traits.resize(entry_points().size());
    Traits& traits = profile.traits[entry.index];
    if (!traits.is_known) traits = find_traits(entry);
    return traits;
}

// Before any command runs, from the application or from a list: refuses it inside glBegin, or draws what waits.
Status admit(Profile& profile, const EntryPoint& entry);
// That, and the command.
Status execute(Profile& profile, const EntryPoint& entry, Word* words);

}  // namespace tepui::gl::legacy
