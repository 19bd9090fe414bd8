// Named objects. A table holds one reference to each; bindings and attachments hold the others.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "gl/error.h"

namespace tepui::gl {

class Object {
public:
    explicit Object(GLuint name) : name_(name) {}
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object() = default;

    GLuint name() const { return name_; }

    std::string label;

private:
    GLuint name_;
};

template <class T>
GLuint name_of(const std::shared_ptr<T>& object) {
    return object ? object->name() : 0;
}

// What a command works on: the object that is bound to a target or, with direct state access, the one of a name.
struct Subject {
    GLuint value = 0;
    bool named = false;
};

// A name is free, reserved (by glGen*), or has an object (from its first bind). Zero is never in the table.
class Names {
public:
    Names();
    ~Names();

    // All of glGen*.
    Status generate(GLsizei count, GLuint* names);
    GLuint reserve();
    bool in_use(GLuint name) const;
    const std::shared_ptr<Object>& object(GLuint name) const;
    void insert(std::shared_ptr<Object> object);
    // Frees the name, if it is in use.
    void erase(GLuint name);
    void clear();

private:
    struct Slots;
    std::unique_ptr<Slots> slots_;
};

template <class T>
class NameTable : public Names {
public:
    // Null unless the name has an object.
    T* find(GLuint name) const { return static_cast<T*>(object(name).get()); }
    std::shared_ptr<T> share(GLuint name) const { return std::static_pointer_cast<T>(object(name)); }

    // What a bind does: the name's object, made as T(name, args...) if it has none.
    template <class... Args>
    std::shared_ptr<T> find_or_create(GLuint name, Args&&... args) {
        if (!object(name)) insert(std::make_shared<T>(name, std::forward<Args>(args)...));
        return share(name);
    }

    // What direct state access asks of a name.
    Result<T&> existing(const char* kind, GLuint name) const {
        if (T* found = find(name)) return *found;
        return invalid_operation("{} is not the name of a {}", name, kind);
    }

    // All of glCreate*.
    template <class... Args>
    Status create(GLsizei count, GLuint* names, const Args&... args) {
        TRY(generate(count, names));
        for (const GLuint name : std::span(names, names ? count : 0)) find_or_create(name, args...);
        return {};
    }

    // All of glDelete*. `unbind(T&)` sees each object before its name goes.
    template <class Unbind>
    Status remove(GLsizei count, const GLuint* names, Unbind unbind) {
        TRY(check_not_negative("the count", count));
        for (const GLuint name : std::span(names, names ? count : 0)) {
            if (T* found = find(name)) unbind(*found);
            erase(name);
        }
        return {};
    }
};

}  // namespace tepui::gl
