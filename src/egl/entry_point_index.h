// Answers libglvnd's questions about a window system's entry points, by name.
#pragma once

#include <string_view>

#include "egl/entry_point.h"

namespace tepui::egl {

// A name that none of the tables has gives null, or is ignored.
template <EntryPoints (*... tables)()>
class EntryPointIndex {
public:
    static void* function(std::string_view name) {
        const EntryPoint* entry = find(name);
        return entry ? reinterpret_cast<void*>(entry->function) : nullptr;
    }

    static void* stub(std::string_view name) {
        const EntryPoint* entry = find(name);
        return entry ? reinterpret_cast<void*>(entry->stub) : nullptr;
    }

    static void set_stub_index(std::string_view name, int index) {
        const EntryPoint* entry = find(name);
        if (entry && entry->stub_index) *entry->stub_index = index;
    }

private:
    static const EntryPoint* find(std::string_view name) {
        for (const auto table : {tables...})
            for (const EntryPoint& entry : table())
                if (entry.name == name) return &entry;
        return nullptr;
    }
};

}  // namespace tepui::egl
