// The path of every call: a generated stub packs its arguments into words, and `dispatch` does the rest.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

union Word {
    int64_t integer;
    float f32;
    double f64;
    const void* pointer;
};

struct EntryPoint {
    const char* name;
    // Unpacks the arguments and calls the definition. A result goes in the word after the last argument.
    Status (*invoke)(Context& context, Word* words);
    uint16_t index;
    uint8_t arguments;
    uint8_t gl, es;            // the first versions that have it
    bool compatibility;        // the core profile has dropped it
    bool survives_reset;       // it still works in a lost context
    uint16_t first_extension;  // in entry_point_extensions(): those that bring it, up to an Ext::none

    // For display lists, which record calls.
    const char* definition;  // its name in namespace api; "direct" for all of ARB_direct_state_access
    bool is_plain;           // it has no result, and no pointer but that of an Input
    uint8_t input_size;      // the bytes of a scalar behind that pointer, or 0 if there is none
    uint8_t input_scalars;   // how many of them the command's name promises, or 0
};

struct ProcName {
    const char* name;
    Proc proc;
};

struct EnumName {
    GLenum value;
    const char* name;
};

// Generated. Procs are sorted by name and enums by value.
std::span<const EntryPoint> entry_points();
std::span<const Ext> entry_point_extensions();
std::span<const ProcName> proc_names();
std::span<const EnumName> enum_names();
const char* extension_name(Ext extension);

void dispatch(const EntryPoint& entry, Word* words) noexcept;

Context* current_context();
void set_current_context(Context* context);
// The value of Context::available.
std::unique_ptr<bool[]> find_available_entry_points(const Context& context);

class ShareLock {
public:
    explicit ShareLock(ShareGroup& group) : mutex_(group.mutex) { pthread_mutex_lock(&mutex_); }
    ShareLock(const ShareLock&) = delete;
    ShareLock& operator=(const ShareLock&) = delete;
    ~ShareLock() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t& mutex_;
};

}  // namespace tepui::gl
