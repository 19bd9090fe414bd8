#pragma once

#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

// Those that follow the current colour.
PropertyMask tracked_properties(const State& state);
// Side 0 is the front.
Material material(const Profile& profile, uint32_t side);
// Before a change to what is tracked: the properties keep the colour that they have now.
void commit_tracked_color(Profile& profile);

}  // namespace tepui::gl::legacy
