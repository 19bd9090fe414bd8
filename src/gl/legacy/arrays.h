// The conventional vertex arrays, and reading any array on the host.
#pragma once

#include "gl/legacy/vertices.h"

namespace tepui::gl::legacy {

// The attribute that a name of glEnableClientState stands for.
std::optional<uint32_t> find_client_array(const Profile& profile, GLenum capability);
std::optional<Value> get_array_state(const Profile& profile, GLenum name);
std::optional<const void*> get_array_pointer(const Profile& profile, GLenum name);

// The elements that a draw uses, cut where its primitive restarts.
std::vector<std::vector<uint32_t>> read_runs(Context& context, const DrawCall& call);
// Those elements of the enabled arrays that step with the vertex.
Vertices gather_vertices(Context& context, std::span<const uint32_t> elements);

}  // namespace tepui::gl::legacy
