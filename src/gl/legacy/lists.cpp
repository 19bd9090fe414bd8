// The names of display lists, and running them.
#include "gl/legacy/lists.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "gl/legacy/commands.h"

namespace tepui::gl {

struct SharedLegacyState {
    std::map<GLuint, std::shared_ptr<legacy::DisplayList>> lists;  // null for one that is only generated
};

namespace legacy {
namespace {

constexpr GLsizei max_generated = 1 << 24;
constexpr size_t max_arguments = 16;

auto& lists_of(const Context& context) { return made(context.shared->legacy).lists; }

Status run_call(Profile& profile, const DisplayList& list, const DisplayList::Call& call) {
    using Kind = DisplayList::Call::Kind;
    const EntryPoint& entry = *call.entry;
    if (call.kind == Kind::action) {
        TRY(admit(profile, entry));
        return list.actions[call.first_word](profile);
    }
    const Word* saved = list.words.data() + call.first_word;
    std::array<Word, max_arguments> words;
    for (size_t i = 0; i < entry.arguments; ++i) words[i] = saved[i];
    if (call.kind == Kind::with_data) words[entry.arguments - 1].pointer = saved + entry.arguments;
    return execute(profile, entry, words.data());
}

void run_list(Profile& profile, GLuint name) {
    const auto& lists = lists_of(profile.context);
    const auto found = lists.find(name);
    uint32_t &depth = made(profile.lists).depth, &too_deep = made(profile.lists).calls_too_deep;
    if (found == lists.end() || !found->second) return;
    // A list that calls itself twice would make 2^64 calls within the nesting limit.
    constexpr uint32_t most_too_deep = 1 << 16;
    if (depth == 0) too_deep = 0;
    if (too_deep == most_too_deep) return;
    if (depth == max_list_nesting) {
        ++too_deep;
        return;
    }
    const std::shared_ptr<const DisplayList> list = found->second;  // a debug callback may delete it
    struct Nesting {
        uint32_t& depth;
        ~Nesting() { --depth; }
    } const nesting{++depth};
    for (const DisplayList::Call& call : list->calls)
        if (const Status status = run_call(profile, *list, call); !status)
            profile.context.record(status.error(), call.entry->name);
}

Result<std::vector<GLuint>> read_names(GLsizei count, GLenum type, const void* data) {
    // By type, from GL_BYTE to GL_FLOAT.
    constexpr Scalar scalars[] = {Scalar::i8,  Scalar::u8,  Scalar::i16, Scalar::u16,
                                  Scalar::i32, Scalar::u32, Scalar::f32};
    if (type < GL_BYTE || type > GL_4_BYTES) return bad_enum("type of names", type);
    TRY(check_not_negative("the count", count));
    std::vector<GLuint> names(data ? count : 0);
    for (size_t i = 0; i < names.size(); ++i) {
        if (type <= GL_FLOAT) {
            names[i] = Input{data, scalars[type - GL_BYTE]}.as_int(i);
            continue;
        }
        const size_t bytes = type - GL_2_BYTES + 2;
        for (const GLubyte byte : std::span(static_cast<const GLubyte*>(data) + i * bytes, bytes))
            names[i] = names[i] << 8 | byte;
    }
    return names;
}

// The first of `count` free names in a row, or zero.
GLuint find_gap(const Context& context, GLuint count) {
    const auto& lists = lists_of(context);
    const GLuint last = lists.empty() ? 0 : lists.rbegin()->first;
    if (count <= UINT32_MAX - last) return last + 1;
    GLuint used = 0;
    for (const auto& [name, list] : lists) {
        if (name - used > count) return used + 1;
        used = name;
    }
    return 0;
}

}  // namespace

std::optional<Value> get_list_state(const Profile& profile, GLenum name) {
    if (name == GL_LIST_INDEX) return is_compiling(profile) ? profile.lists->open->name() : 0;
    if (name == GL_LIST_MODE) return is_compiling(profile) ? profile.lists->mode : 0;
    return std::nullopt;
}

Result<Object&> Profile::find_list(GLuint name) {
    const auto found = lists_of(context).find(name);
    if (found == lists_of(context).end()) return invalid_value("{} is not the name of a display list", name);
    if (!found->second) found->second = std::make_shared<DisplayList>(name);
    return *found->second;
}

}  // namespace legacy

namespace api {

using namespace legacy;

Result<GLuint> gen_lists(Context& context, GLsizei count) {
    TRY(check_not_negative("the count", count));
    const GLuint first = count > 0 && count <= max_generated ? find_gap(context, count) : 0;
    for (GLsizei i = 0; first && i < count; ++i) lists_of(context).emplace(first + i, nullptr);
    return first;
}

Status delete_lists(Context& context, GLuint first, GLsizei count) {
    TRY(check_not_negative("the count", count));
    auto& lists = lists_of(context);
    for (auto at = lists.lower_bound(first); at != lists.end() && at->first - first < static_cast<GLuint>(count);)
        at = lists.erase(at);
    return {};
}

GLboolean is_list(Context& context, GLuint name) { return lists_of(context).contains(name); }

Status new_list(Context& context, GLuint name, GLenum mode) {
    Profile& profile = profile_of(context);
    if (name == 0) return invalid_value("no list has the name 0");
    TRY(one_of("list mode", mode, {GL_COMPILE, GL_COMPILE_AND_EXECUTE}));
    if (is_compiling(profile)) return invalid_operation("list {} is still open", profile.lists->open->name());
    made(profile.lists).open = std::make_shared<DisplayList>(name);
    profile.lists->mode = mode;
    profile.update_intercepting();
    return {};
}

Status end_list(Context& context) {
    Profile& profile = profile_of(context);
    if (!is_compiling(profile)) return invalid_operation("no list is open");
    std::shared_ptr<DisplayList>& named = lists_of(context)[profile.lists->open->name()];
    if (named) profile.lists->open->label = named->label;
    named = std::move(profile.lists->open);
    profile.update_intercepting();
    return {};
}

void call_list(Context& context, GLuint name) { run_list(profile_of(context), name); }

Status call_lists(Context& context, GLsizei count, GLenum type, const void* data) {
    return run_or_record(profile_of(context), [names = TRY(read_names(count, type, data))](Profile& profile) {
        const GLuint base = profile.state.list_base;
        for (const GLuint name : names) run_list(profile, base + name);
        return Status{};
    });
}

void list_base(Context& context, GLuint base) { profile_of(context).state.list_base = base; }

}  // namespace api
}  // namespace tepui::gl
