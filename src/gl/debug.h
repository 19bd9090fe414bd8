// KHR_debug: which messages are wanted, and where they go.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

struct DebugMessage {
    GLenum source, type;
    GLuint id;
    GLenum severity;
    std::string text;
};

class DebugLog {
public:
    static constexpr GLsizei max_message_length = 4096, max_messages = 64, max_group_depth = 64, max_label_length = 256;

    // One call of glDebugMessageControl, for one id or for all. The last rule that matches a message decides.
    struct Rule {
        GLenum source, type, severity;  // or GL_DONT_CARE
        std::optional<GLuint> id;
        bool enabled;

        bool covers(const Rule& other) const;
    };
    struct Group {
        DebugMessage message;
        std::vector<Rule> rules;
    };

    explicit DebugLog(bool debug_context);

    void post(DebugMessage message);
    void report_error(Error error, const char* function) noexcept;
    void add_rule(const Rule& rule);

    bool enabled, synchronous = false;
    GLDEBUGPROC callback = nullptr;
    const void* user_parameter = nullptr;
    std::vector<DebugMessage> messages;  // oldest first
    std::vector<Group> groups;           // never empty

private:
    bool wants(const DebugMessage& message) const;

    bool print_errors_;
};

}  // namespace tepui::gl
