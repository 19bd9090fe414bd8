// How the text form spells enumerators, in their order.
#pragma once

#include <string_view>

#include "compiler/ir/function.h"

namespace tepui::ir::names {

inline constexpr std::string_view widths[] = {"b1", "b8", "b16", "b32", "b64"};
inline constexpr std::string_view dimensions[] = {"1d", "2d", "3d", "cube", "multisample", "buffer"};
inline constexpr std::string_view kinds[] = {"float", "int", "uint"};
inline constexpr std::string_view components[] = {"red", "green", "blue", "alpha"};
inline constexpr std::string_view atomic_ops[] = {"add",  "imin", "imax", "umin",     "umax",
                                                  "iand", "ior",  "ixor", "exchange", "compare_exchange"};
inline constexpr std::string_view system_values[] = {"vertex_id",
                                                     "instance_id",
                                                     "primitive_id",
                                                     "frag_x",
                                                     "frag_y",
                                                     "frag_z",
                                                     "frag_inverse_w",
                                                     "front_facing",
                                                     "point_s",
                                                     "point_t",
                                                     "helper_invocation",
                                                     "sample_id",
                                                     "sample_x",
                                                     "sample_y",
                                                     "sample_mask_in",
                                                     "local_id_x",
                                                     "local_id_y",
                                                     "local_id_z",
                                                     "workgroup_id_x",
                                                     "workgroup_id_y",
                                                     "workgroup_id_z",
                                                     "workgroup_count_x",
                                                     "workgroup_count_y",
                                                     "workgroup_count_z"};

static_assert(std::size(atomic_ops) == static_cast<size_t>(AtomicOp::count));
static_assert(std::size(system_values) == static_cast<size_t>(SystemValue::count));

}  // namespace tepui::ir::names
