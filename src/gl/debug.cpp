#include "gl/debug.h"

#include <cstring>

#include "util/log.h"
#include "util/options.h"

namespace tepui::gl {
namespace {

bool is_application(GLenum source) {
    return source == GL_DEBUG_SOURCE_APPLICATION || source == GL_DEBUG_SOURCE_THIRD_PARTY;
}

bool is_source(GLenum source) { return source >= GL_DEBUG_SOURCE_API && source <= GL_DEBUG_SOURCE_OTHER; }

bool is_type(GLenum type) {
    return (type >= GL_DEBUG_TYPE_ERROR && type <= GL_DEBUG_TYPE_OTHER) ||
           (type >= GL_DEBUG_TYPE_MARKER && type <= GL_DEBUG_TYPE_POP_GROUP);
}

bool is_severity(GLenum severity) {
    return (severity >= GL_DEBUG_SEVERITY_HIGH && severity <= GL_DEBUG_SEVERITY_LOW) ||
           severity == GL_DEBUG_SEVERITY_NOTIFICATION;
}

Result<std::string> message_text(GLsizei length, const GLchar* text) {
    if (!text) return std::string();
    const size_t size = length < 0 ? std::strlen(text) : length;
    if (size >= DebugLog::max_message_length)
        return invalid_value("the message has {} characters, and must have fewer than {}", size,
                             DebugLog::max_message_length);
    return std::string(text, size);
}

}  // namespace

bool DebugLog::Rule::covers(const Rule& other) const {
    const auto matches = [](GLenum pattern, GLenum value) { return pattern == GL_DONT_CARE || pattern == value; };
    return matches(source, other.source) && matches(type, other.type) && matches(severity, other.severity) &&
           (!id || id == other.id);
}

DebugLog::DebugLog(bool debug_context) : enabled(debug_context), groups(1), print_errors_(debug_enabled("errors")) {}

bool DebugLog::wants(const DebugMessage& message) const {
    bool wanted = message.severity != GL_DEBUG_SEVERITY_LOW;
    for (const Rule& rule : groups.back().rules)
        if (rule.covers({message.source, message.type, message.severity, message.id})) wanted = rule.enabled;
    return wanted;
}

void DebugLog::post(DebugMessage message) {
    if (!enabled || !wants(message)) return;
    if (callback) {
        callback(message.source, message.type, message.id, message.severity, static_cast<GLsizei>(message.text.size()),
                 message.text.c_str(), user_parameter);
    } else if (messages.size() < max_messages) {
        messages.push_back(std::move(message));
    }
}

void DebugLog::report_error(Error error, const char* function) noexcept {
    if (!enabled && !print_errors_) return;
    try {
        std::string text = fmt::format("{} in {}: {}", enum_name(error.code), function, error_sentence());
        if (print_errors_) log("{}", text);
        post({GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, error.code, GL_DEBUG_SEVERITY_HIGH, std::move(text)});
    } catch (const std::bad_alloc&) {
        // The error flag is set all the same.
    }
}

void DebugLog::add_rule(const Rule& rule) {
    std::vector<Rule>& rules = groups.back().rules;
    std::erase_if(rules, [&](const Rule& older) { return rule.covers(older); });
    rules.push_back(rule);
}

namespace api {

Status debug_message_control(Context& context, GLenum source, GLenum type, GLenum severity, GLsizei count,
                             const GLuint* ids, GLboolean enabled) {
    if (source != GL_DONT_CARE && !is_source(source)) return bad_enum("message source", source);
    if (type != GL_DONT_CARE && !is_type(type)) return bad_enum("message type", type);
    if (severity != GL_DONT_CARE && !is_severity(severity)) return bad_enum("severity", severity);
    TRY(check_not_negative("the count", count));
    if (count > 0 && (source == GL_DONT_CARE || type == GL_DONT_CARE || severity != GL_DONT_CARE))
        return invalid_operation("ids need one source, one type and GL_DONT_CARE as the severity");

    if (count == 0) context.debug->add_rule({source, type, severity, std::nullopt, enabled != 0});
    for (const GLuint id : std::span(ids, ids ? count : 0))
        context.debug->add_rule({source, type, severity, id, enabled != 0});
    return {};
}

Status debug_message_insert(Context& context, GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                            const GLchar* text) {
    if (!is_application(source)) return bad_enum("source for an application's message", source);
    if (!is_type(type)) return bad_enum("message type", type);
    if (!is_severity(severity)) return bad_enum("severity", severity);
    context.debug->post({source, type, id, severity, TRY(message_text(length, text))});
    return {};
}

void debug_message_callback(Context& context, GLDEBUGPROC callback, const void* user_parameter) {
    context.debug->callback = callback;
    context.debug->user_parameter = user_parameter;
}

Result<GLuint> get_debug_message_log(Context& context, GLuint count, GLsizei capacity, GLenum* sources, GLenum* types,
                                     GLuint* ids, GLenum* severities, GLsizei* lengths, GLchar* texts) {
    if (texts) TRY(check_not_negative("the buffer's size", capacity));
    std::vector<DebugMessage>& messages = context.debug->messages;
    GLuint fetched = 0;
    for (; fetched < count && fetched < messages.size(); ++fetched) {
        const DebugMessage& message = messages[fetched];
        const auto size = static_cast<GLsizei>(message.text.size() + 1);
        if (texts) {
            if (size > capacity) break;
            copy_string(message.text, size, nullptr, texts);
            texts += size;
            capacity -= size;
        }
        if (sources) sources[fetched] = message.source;
        if (types) types[fetched] = message.type;
        if (ids) ids[fetched] = message.id;
        if (severities) severities[fetched] = message.severity;
        if (lengths) lengths[fetched] = size;
    }
    messages.erase(messages.begin(), messages.begin() + fetched);
    return fetched;
}

Status push_debug_group(Context& context, GLenum source, GLuint id, GLsizei length, const GLchar* text) {
    DebugLog& log = *context.debug;
    if (!is_application(source)) return bad_enum("source for a debug group", source);
    const DebugMessage message{source, GL_DEBUG_TYPE_PUSH_GROUP, id, GL_DEBUG_SEVERITY_NOTIFICATION,
                               TRY(message_text(length, text))};
    if (log.groups.size() == DebugLog::max_group_depth)
        return stack_overflow("there are {} debug groups already", log.groups.size());
    DebugLog::Group group{message, log.groups.back().rules};
    log.groups.reserve(DebugLog::max_group_depth);
    context.pipe->push_group(message.text);
    log.groups.push_back(std::move(group));
    log.post(message);
    return {};
}

Status pop_debug_group(Context& context) {
    DebugLog& log = *context.debug;
    if (log.groups.size() == 1) return stack_underflow("no debug group has been pushed");
    context.pipe->pop_group();
    DebugMessage message = std::move(log.groups.back().message);
    message.type = GL_DEBUG_TYPE_POP_GROUP;
    log.groups.pop_back();
    log.post(std::move(message));
    return {};
}

}  // namespace api
}  // namespace tepui::gl
