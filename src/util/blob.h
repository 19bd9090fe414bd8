// Bytes that the same build reads back: values are in the host's own layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tepui {

// Padding would make equal values differ as bytes, and leak what was in memory.
template <class T>
concept PlainBytes = std::has_unique_object_representations_v<T> || std::is_floating_point_v<T>;

class BlobWriter {
public:
    void write_bytes(const void* data, size_t size);

    template <PlainBytes T>
    void write(const T& value) {
        write_bytes(&value, sizeof value);
    }
    // With its length.
    template <PlainBytes T>
    void write_vector(const std::vector<T>& values) {
        write<uint32_t>(values.size());
        write_bytes(values.data(), values.size() * sizeof(T));
    }
    void write_string(std::string_view text);

    std::span<const std::byte> bytes() const { return bytes_; }
    std::vector<std::byte> take() { return std::move(bytes_); }

private:
    std::vector<std::byte> bytes_;
};

// Once a read fails, it and all later ones give zeros, so that a caller need only ask ok() at the end.
class BlobReader {
public:
    explicit BlobReader(std::span<const std::byte> bytes) : rest_(bytes) {}

    bool ok() const { return ok_; }
    bool at_end() const { return rest_.empty(); }
    void fail();

    // A view of the blob; empty if that is too short.
    std::span<const std::byte> read_bytes(size_t size);

    // Any bytes must be a valid T, unless it is a bool, or an enum with a `count`: those are checked.
    template <PlainBytes T>
    T read() {
        if constexpr (std::is_same_v<T, bool>) {
            return read<uint8_t>() != 0;
        } else {
            T value{};
            if (const auto bytes = read_bytes(sizeof value); ok_) std::memcpy(&value, bytes.data(), sizeof value);
            if constexpr (std::is_enum_v<T> && requires { T::count; }) {
                if (value >= T::count) fail();
            }
            return ok_ ? value : T{};
        }
    }
    // A length, which fails unless that many elements of at least `element_size` bytes can follow.
    uint32_t read_count(size_t element_size = 1);
    template <PlainBytes T>
    std::vector<T> read_vector() {
        std::vector<T> values(read_count(sizeof(T)));
        for (T& value : values) value = read<T>();
        return values;
    }
    // A view of the blob.
    std::string_view read_string();

private:
    std::span<const std::byte> rest_;
    bool ok_ = true;
};

}  // namespace tepui
