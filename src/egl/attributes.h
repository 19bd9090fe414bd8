#pragma once

#include <iterator>
#include <vector>

#include "egl/error.h"

namespace tepui::egl {

struct Attribute {
    EGLAttrib name, value;

    Error unknown() const { return error(EGL_BAD_ATTRIBUTE, "{:#x} is not an attribute of this call", name); }
    Error bad_value(EGLint code = EGL_BAD_ATTRIBUTE) const {
        return error(code, "attribute {:#x} cannot be {:#x}", name, value);
    }
    // The value, if it is among `choices`.
    Outcome<EGLint> one_of(std::initializer_list<EGLint> choices, EGLint code = EGL_BAD_ATTRIBUTE) const {
        for (const EGLint choice : choices)
            if (value == choice) return choice;
        return bad_value(code);
    }
    Outcome<EGLint> boolean() const { return one_of({EGL_FALSE, EGL_TRUE}); }
};

// An attribute list of either width, so that one function serves EGL 1.5 and the extension that it absorbed.
// It is read only as far as it is valid, since programs pass bad names without a value or an end.
class Attributes {
public:
    template <class Integer>
    Attributes(const Integer* list) : list_(list), wide_(sizeof(Integer) == sizeof(EGLAttrib)) {}

    struct Iterator {
        const Attributes& of;
        size_t index = 0;

        Attribute operator*() const { return {of.at(index), of.at(index + 1)}; }
        void operator++() { index += 2; }
        bool operator==(std::default_sentinel_t) const { return !of.list_ || of.at(index) == EGL_NONE; }
    };
    Iterator begin() const { return {*this}; }
    std::default_sentinel_t end() const { return {}; }
    Status expect_none() const { return begin() == end() ? Status() : (*begin()).unknown(); }

private:
    EGLAttrib at(size_t index) const {
        return wide_ ? static_cast<const EGLAttrib*>(list_)[index] : static_cast<const EGLint*>(list_)[index];
    }

    const void* list_;
    bool wide_;
};

// Hands the answer of a query to the application.
template <class T>
Status store(T* destination, std::type_identity_t<T> value) {
    if (!destination) return error(EGL_BAD_PARAMETER, "the pointer for the result is null");
    *destination = value;
    return {};
}

// Hands over a list, or only its length if there is no `destination`.
Status store_list(const std::vector<void*>& handles, void** destination, EGLint capacity, EGLint* count);

}  // namespace tepui::egl
