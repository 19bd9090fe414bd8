#pragma once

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
class Attributes {
public:
    template <class Integer>
    Attributes(const Integer* list) {
        for (; list && list[0] != EGL_NONE; list += 2) attributes_.push_back({list[0], list[1]});
    }

    auto begin() const { return attributes_.begin(); }
    auto end() const { return attributes_.end(); }
    Status expect_none() const { return attributes_.empty() ? Status() : attributes_.front().unknown(); }

private:
    std::vector<Attribute> attributes_;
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
