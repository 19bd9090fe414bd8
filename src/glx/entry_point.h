// Turns a function that returns an Outcome into a GLX entry point with the prototype that the GLX headers give it.
#pragma once

#include <new>
#include <span>
#include <tuple>

#include "egl/entry_point.h"
#include "glx/error.h"

namespace tepui::glx {

using egl::EntryPoint;
using egl::EntryPoints;
using egl::Proc;

EntryPoints config_entry_points();
EntryPoints context_entry_points();
EntryPoints drawable_entry_points();
EntryPoints font_entry_points();
EntryPoints renderer_entry_points();
EntryPoints string_entry_points();

// libglvnd dispatches the functions that it knows. For any other it asks a vendor for a stub, which finds the vendor of
// the drawable or screen that follows the display, or else that of the current context. Null if it has no such
// function.
Proc find_vendor_function(int index, Display* display, GLXDrawable drawable);
Proc find_vendor_function(int index, Display* display, int screen);
Proc find_vendor_function(int index);

// Null and negative without a current context.
Display* current_display();
int current_screen();

template <egl::Name name, class Prototype, auto function, Request request>
struct Entry;

template <egl::Name name, class R, class... Args, auto function, Request request>
struct Entry<name, R(Args...), function, request> {
    static constexpr bool takes_display = std::is_same_v<std::tuple_element_t<0, std::tuple<Args..., void>>, Display*>;

    static R call(Args... args) noexcept {
        Display* display = current_display();
        if constexpr (takes_display) display = std::get<0>(std::tuple(args...));
        try {
            auto outcome = function(args...);
            if (outcome) return outcome.take();
            report_error(display, name.text, request, outcome.error().code, outcome.error().message.c_str());
        } catch (const std::bad_alloc&) {
            report_error(display, name.text, request, Code::bad_alloc, "out of memory");
        }
        return R();
    }

    static R stub(Args... args) {
        Proc target = nullptr;
        if constexpr (takes_display)
            target =
                find_vendor_function(stub_index, std::get<0>(std::tuple(args...)), std::get<1>(std::tuple(args...)));
        else
            target = find_vendor_function(stub_index);
        return target ? reinterpret_cast<R (*)(Args...)>(target)(args...) : R();
    }

    static inline int stub_index = -1;
};

}  // namespace tepui::glx

#define GLX_ENTRY_TYPE(name, function, request) Entry<#name, decltype(::name), function, Request::request>
#define GLX_ENTRY(name, function, request) \
    EntryPoint { #name, reinterpret_cast<Proc>(GLX_ENTRY_TYPE(name, function, request)::call) }
#define GLX_EXTENSION_ENTRY(name, function, request)                                  \
    EntryPoint {                                                                      \
        #name, reinterpret_cast<Proc>(GLX_ENTRY_TYPE(name, function, request)::call), \
            reinterpret_cast<Proc>(GLX_ENTRY_TYPE(name, function, request)::stub),    \
            &GLX_ENTRY_TYPE(name, function, request)::stub_index                      \
    }
