// Turns a function that returns an Outcome into an EGL entry point with the prototype that the EGL headers give it.
#pragma once

#include <new>
#include <span>

#include "egl/error.h"

namespace tepui::egl {

using Proc = void (*)();

// libglvnd dispatches the functions that it knows. For any other it asks a vendor for a stub, which finds the vendor
// that owns the first argument.
enum class Dispatch : uint8_t { by_glvnd, by_display, by_device };

struct EntryPoint {
    const char* name;
    Proc function;
    Proc stub = nullptr;
    int* stub_index = nullptr;  // in libglvnd's table of each vendor's functions
};
using EntryPoints = std::span<const EntryPoint>;

EntryPoints config_entry_points();
EntryPoints context_entry_points();
EntryPoints debug_entry_points();
EntryPoints device_entry_points();
EntryPoints display_entry_points();
EntryPoints dma_buf_entry_points();
EntryPoints image_entry_points();
EntryPoints surface_entry_points();
EntryPoints sync_entry_points();

// Null, with the error set, if no vendor owns `handle` or its vendor lacks the function.
Proc find_vendor_function(Dispatch dispatch, void* handle, int index);

// The product of the functions that return their error code.
struct ErrorCode {};

// A descriptor for the application to close. A function that returns one fails with -1, and all others with 0.
struct NewFile {
    operator EGLint() const { return number; }

    int number;
};
Outcome<NewFile> duplicate(int file);

template <size_t size>
struct Name {
    constexpr Name(const char (&literal)[size]) {
        for (size_t i = 0; i < size; ++i) text[i] = literal[i];
    }
    char text[size];
};

template <Name name, class Prototype, auto function, Dispatch dispatch>
struct Entry;

template <Name name, class R, class... Args, auto function, Dispatch dispatch>
struct Entry<name, R(Args...), function, dispatch> {
    using Product = decltype(function(std::declval<Args>()...).take());

    static R failed() {
        if constexpr (std::is_same_v<Product, NewFile>) return EGL_NO_NATIVE_FENCE_FD_ANDROID;
        return R{};
    }

    static R call(Args... args) noexcept {
        this_call() = {.command = name.text};
        try {
            auto outcome = function(args...);
            if (!outcome)
                report_error(outcome.error().code, outcome.error().message.c_str());
            else if constexpr (std::is_void_v<Product>)
                return EGL_TRUE;
            else if constexpr (!std::is_same_v<Product, ErrorCode>)
                return outcome.take();
        } catch (const std::bad_alloc&) {
            report_error(EGL_BAD_ALLOC, "out of memory");
        }
        if constexpr (std::is_same_v<Product, ErrorCode>) return this_call().error;
        return failed();
    }

    static R stub(Args... args) {
        void* handle = [](void* first, auto...) { return first; }(args...);
        const Proc target = find_vendor_function(dispatch, handle, stub_index);
        return target ? reinterpret_cast<R (*)(Args...)>(target)(args...) : failed();
    }

    static inline int stub_index = -1;
};

}  // namespace tepui::egl

#define EGL_ENTRY(name, function, dispatch) Entry<#name, decltype(::name), function, Dispatch::dispatch>
#define EXTENSION_ENTRY(name, function, dispatch)                                 \
    EntryPoint {                                                                  \
        #name, reinterpret_cast<Proc>(EGL_ENTRY(name, function, dispatch)::call), \
            reinterpret_cast<Proc>(EGL_ENTRY(name, function, dispatch)::stub),    \
            &EGL_ENTRY(name, function, dispatch)::stub_index                      \
    }
#define ENTRY(name, function) \
    EntryPoint { #name, reinterpret_cast<Proc>(EGL_ENTRY(name, function, by_glvnd)::call) }
