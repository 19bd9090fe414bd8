// Query objects and conditional rendering.
#include "gl/query.h"

#include <algorithm>

#include "gl/get.h"
#include "gl/render_state.h"

namespace tepui::gl {
namespace {

struct QueryTarget {
    GLenum name;
    Need need;
    pipe::QueryType type;
    bool boolean = false;
};

constexpr QueryTarget query_targets[] = {
    {GL_SAMPLES_PASSED, need::desktop, pipe::QueryType::samples_passed},
    {GL_ANY_SAMPLES_PASSED, need::always, pipe::QueryType::samples_passed, true},
    {GL_ANY_SAMPLES_PASSED_CONSERVATIVE, need::always, pipe::QueryType::samples_passed, true},
    {GL_PRIMITIVES_GENERATED, need::desktop, pipe::QueryType::primitives_generated},
    {GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, need::es3, pipe::QueryType::primitives_written},
    {GL_TIME_ELAPSED, need::timers, pipe::QueryType::time_elapsed},
    {GL_TIMESTAMP, need::timers, pipe::QueryType::timestamp},
};

Result<const QueryTarget&> find_target(const Context& context, GLenum name) {
    for (const QueryTarget& target : query_targets)
        if (target.name == name && context.has(target.need)) return target;
    return bad_enum("query target", name);
}

Result<const QueryTarget&> find_span_target(const Context& context, GLenum name) {
    if (name == GL_TIMESTAMP) return invalid_enum("a timestamp has no beginning or end: use glQueryCounter");
    return find_target(context, name);
}

std::shared_ptr<Query>& active_query(Context& context, const QueryTarget& target) {
    return context.queries->active[static_cast<size_t>(target.type)];
}

Result<std::shared_ptr<Query>> start(Context& context, const QueryTarget& target, GLuint name) {
    if (name == 0 || (!context.query_names.in_use(name) && !context.is_compatibility()))
        return invalid_operation("{} is not a name from glGenQueries", name);
    std::shared_ptr<Query> query = context.query_names.find_or_create(name, target.name);
    if (query->active) return invalid_operation("query {} is active already", name);
    if (query->target != target.name) return invalid_operation("query {} is a {}", name, enum_name(query->target));
    if (query == context.queries->condition) return invalid_operation("rendering is conditional on query {}", name);
    query->counter = context.pipe->begin_query(target.type);
    return query;
}

void stop(Context& context, std::shared_ptr<Query>& active) {
    context.pipe->end_query(active->counter);
    active->active = false;
    active = nullptr;
}

}  // namespace

// The modes that need not wait may do so, and it keeps the picture independent of timing.
bool render_condition_passes(Context& context) {
    const Query* query = context.queries->condition.get();
    return !query || context.pipe->query_result(*query->counter, true) != 0U;
}

namespace api {

Status gen_queries(Context& context, GLsizei count, GLuint* names) {
    return context.query_names.generate(count, names);
}

Status create_queries(Context& context, GLenum target, GLsizei count, GLuint* names) {
    return context.query_names.create(count, names, TRY(find_target(context, target)).name);
}

Status delete_queries(Context& context, GLsizei count, const GLuint* names) {
    return context.query_names.remove(count, names, [&](Query& query) {
        for (std::shared_ptr<Query>& active : context.queries->active)
            if (active.get() == &query) stop(context, active);
    });
}

GLboolean is_query(Context& context, GLuint name) { return context.query_names.find(name) != nullptr; }

Status begin_query(Context& context, GLenum target_name, GLuint name) {
    const QueryTarget& target = TRY(find_span_target(context, target_name));
    std::shared_ptr<Query>& active = active_query(context, target);
    if (active) return invalid_operation("query {} is active as {}", active->name(), enum_name(active->target));
    active = TRY(start(context, target, name));
    active->active = true;
    return {};
}

Status end_query(Context& context, GLenum target) {
    std::shared_ptr<Query>& active = active_query(context, TRY(find_span_target(context, target)));
    if (!active || active->target != target) return invalid_operation("no {} query is active", enum_name(target));
    stop(context, active);
    return {};
}

Status query_counter(Context& context, GLuint name, GLenum target) {
    if (target != GL_TIMESTAMP) return bad_enum("counter", target);
    if (!context.query_names.in_use(name)) return invalid_operation("{} is not a name from glGenQueries", name);
    context.pipe->end_query(TRY(start(context, TRY(find_target(context, target)), name))->counter);
    return {};
}

Status get_query(Context& context, GLenum target_name, GLenum name, Output out) {
    const QueryTarget& target = TRY(find_target(context, target_name));
    if (name == GL_QUERY_COUNTER_BITS && context.has(need::timers)) return out.put(target.boolean ? 1 : 64);
    if (name != GL_CURRENT_QUERY) return bad_enum("parameter of a query target", name);
    const std::shared_ptr<Query>& active = active_query(context, target);
    return out.put(active && active->target == target_name ? active->name() : 0);
}

Status get_query_object(Context& context, GLuint name, GLenum parameter, Output out) {
    if (parameter == GL_QUERY_TARGET && context.has(Ext::ARB_direct_state_access))
        return out.put(TRY(context.query_names.existing("query", name)).target);
    if (parameter != GL_QUERY_RESULT && parameter != GL_QUERY_RESULT_AVAILABLE)
        return bad_enum("parameter of a query", parameter);
    if (context.lost) return out.put(parameter == GL_QUERY_RESULT_AVAILABLE);
    const Query* query = context.query_names.find(name);
    if (!query) return invalid_operation("{} is not a query that has been used", name);
    if (!query->counter) return out.put(parameter == GL_QUERY_RESULT_AVAILABLE);  // as glCreateQueries leaves it
    if (query->active) return invalid_operation("query {} is active", name);

    const std::optional<uint64_t> result = context.pipe->query_result(*query->counter, parameter == GL_QUERY_RESULT);
    if (parameter == GL_QUERY_RESULT_AVAILABLE) return out.put(result.has_value());
    const bool boolean = TRY(find_target(context, query->target)).boolean;
    const uint64_t greatest = boolean ? 1 : out.type == Scalar::i32 ? INT32_MAX : INT64_MAX;
    return out.put(std::min(result.value_or(0), greatest));
}

Status begin_conditional_render(Context& context, GLuint name, GLenum mode) {
    if (context.queries->condition) return invalid_operation("rendering is conditional already");
    std::shared_ptr<Query> query = context.query_names.share(name);
    if (!query || !query->counter) return invalid_value("{} is not a query that has been used", name);
    if (mode < GL_QUERY_WAIT || mode > GL_QUERY_BY_REGION_NO_WAIT) return bad_enum("mode of waiting", mode);
    if (query->active || TRY(find_target(context, query->target)).type != pipe::QueryType::samples_passed)
        return invalid_operation("query {} is not a finished occlusion query", name);
    context.queries->condition = std::move(query);
    return {};
}

Status end_conditional_render(Context& context) {
    if (!context.queries->condition) return invalid_operation("rendering is not conditional");
    context.queries->condition = nullptr;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
