// What gl.xml says of each command's parameters, and the little that it leaves out. signatures.py writes the table.
#pragma once

#include <cstdint>
#include <span>

namespace tepui::fuzzing {

enum class Type : uint8_t { integer, size, byte_count, offset, enumeration, bits, f32, f64, bytes, string, null };

// How large a number may be. What is not refused must be valid, and must not take long.
enum class Range : uint8_t {
    any,
    small,   // it counts work, or the caller's memory
    vertex,  // it picks vertices, which must exist in arrays that are the caller's
};

struct Parameter {
    Type type;
    Range range;
    std::span<const uint32_t> enums;  // that it may well be

    // The rest is for pointers.
    uint8_t element_size;
    bool is_output;
    int8_t counted_by;  // another parameter, or -1
    uint8_t elements;   // for each that it counts, or in all; 0 if only GL can tell
    uint32_t binding;   // of the buffer that makes it an offset
};

// By gl::EntryPoint::index.
std::span<const std::span<const Parameter>> signatures();

}  // namespace tepui::fuzzing
