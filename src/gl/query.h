#pragma once

#include "gl/context.h"

namespace tepui::gl {

class Query : public Object {
public:
    Query(GLuint name, GLenum first_target) : Object(name), target(first_target) {}

    const GLenum target;
    std::shared_ptr<pipe::Query> counter;
    bool active = false;
};

struct QueryState {
    // By pipe::QueryType: the three occlusion targets exclude each other, and a timestamp is never active.
    std::array<std::shared_ptr<Query>, static_cast<size_t>(pipe::QueryType::timestamp) + 1> active;
    std::shared_ptr<Query> condition;
};

}  // namespace tepui::gl
