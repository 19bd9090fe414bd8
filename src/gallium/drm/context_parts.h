// What the files that implement drm::Context share.
#pragma once

#include "gallium/drm/context.h"

namespace tepui::drm {

struct Context::Query final : pipe::Query {
    struct Period {
        MemoryRef memory;
        Upload place;
    };

    explicit Query(pipe::QueryType of_type) : type(of_type) {}

    pipe::QueryType type;
    std::vector<Period> periods;  // those that are not in `sum` yet
    bool open = false;            // the last period is
    std::optional<uint64_t> done_at;
    uint64_t sum = 0;
};

// A mapping of a staging texture, which goes to the real one at the unmap.
struct Context::Transfer {
    pipe::Texture* texture;
    std::shared_ptr<Texture> texels;
    uint32_t level = 0;
    pipe::Box box;
    bool written = true;
};

}  // namespace tepui::drm
