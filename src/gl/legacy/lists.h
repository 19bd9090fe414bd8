// Display lists. A list holds calls as `dispatch` received them, with copies of what their pointers led to, and runs
// them through the same definitions. So only a command that reads other client state needs to know of lists.
#pragma once

#include <functional>

#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

using Action = std::function<Status(Profile& profile)>;

class DisplayList : public Object {
public:
    using Object::Object;

    struct Call {
        const EntryPoint* entry;
        size_t first_word;  // its arguments, then its data; or the index of its action
        enum class Kind : uint8_t { plain, with_data, action } kind;
    };

    std::vector<Call> calls;
    std::vector<Word> words;
    std::vector<Action> actions;
};

struct ListState {
    std::shared_ptr<DisplayList> open;  // between glNewList and glEndList
    GLenum mode = GL_NONE;
    const EntryPoint* expanding = nullptr;  // the command that runs only to say what to record
    uint32_t depth = 0;                     // of the lists that are running
    uint32_t calls_too_deep = 0;            // that the outermost has led to
};

inline bool is_compiling(const Profile& profile) { return profile.lists && profile.lists->open; }
inline bool is_expanding(const Profile& profile) { return profile.lists && profile.lists->expanding; }

// Takes the place of execute() while a list is open.
Status compile(Profile& profile, const EntryPoint& entry, Word* words);
Status record_action(Profile& profile, Action action);

// How a command with Listing::expands ends, once it has read all that it needs of the client's memory.
template <class Function>
Status run_or_record(Profile& profile, Function action) {
    return is_expanding(profile) ? record_action(profile, std::move(action)) : action(profile);
}

std::optional<Value> get_list_state(const Profile& profile, GLenum name);

}  // namespace tepui::gl::legacy
