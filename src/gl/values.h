// Numbers of any GL type on their way in and out, so that one function serves glColor3ub and glColor4fv, or
// glGetTexParameteriv and glGetTexParameterfv. generate/entry_points.py says how such a family is declared.
#pragma once

#include <array>
#include <string_view>

#include "gl/error.h"

namespace tepui::gl {

enum class Scalar : uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

size_t size_of(Scalar type);

// The last arguments of a command, whether it took them one by one or through a pointer.
struct Input {
    const void* data;  // never null
    Scalar type;
    uint8_t size = 0;         // the digit in the name (rows, for a matrix), else how many scalars came, else 0
    uint8_t columns = 1;      // of a matrix
    bool normalized = false;  // the N of glVertexAttrib4Nub
    bool pure = false;        // the I of glTexParameterIiv

    double as_double(size_t i = 0) const;
    float as_float(size_t i = 0) const { return static_cast<float>(as_double(i)); }
    // Floats are rounded and clamped.
    GLint as_int(size_t i = 0) const;
    GLenum as_enum(size_t i = 0) const { return static_cast<GLenum>(as_int(i)); }
    // Integers are mapped to [0, 1] or [-1, 1], as for colours.
    float as_normalized(size_t i = 0) const;
};

// An answer to a query, in the type that the state has.
class Value {
public:
    template <class T>
        requires std::is_arithmetic_v<T>
    Value(T value) : Value(&value, 1) {}
    template <class T, size_t n>
    Value(const std::array<T, n>& values) : Value(values.data(), n) {}
    template <class T>
    Value(const T* values, size_t count) : size_(count) {
        kind_ = std::is_floating_point_v<T> ? Kind::real : Kind::integer;
        for (size_t i = 0; i < count; ++i) {
            if constexpr (std::is_floating_point_v<T>) {
                items_[i].real = values[i];
            } else {
                items_[i].integer = static_cast<int64_t>(values[i]);
            }
        }
    }

    // For colours, depths and normals: an integer query maps [-1, 1] to its whole range instead of rounding.
    Value normalized() const {
        Value copy = *this;
        copy.kind_ = Kind::normalized;
        return copy;
    }
    size_t size() const { return size_; }

    static constexpr size_t capacity = 64;

private:
    friend struct Output;
    enum class Kind : uint8_t { integer, real, normalized };
    union Item {
        int64_t integer;
        double real;
    };
    Kind kind_;
    size_t size_;
    Item items_[capacity];
};

// The pointer that a query writes through. A null one takes nothing.
struct Output {
    void* data;
    Scalar type;
    bool pure = false;  // the I of glGetTexParameterIiv

    // Converts as the specification's "State Query Conversions" say, and never fails: `return out.put(width);`
    Status put(const Value& value) const;
};

// How every query returns a string: cut to fit with its terminator, which `length` does not count.
void copy_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* out);

}  // namespace tepui::gl
