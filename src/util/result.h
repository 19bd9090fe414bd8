// Errors as values. A function returns its product or an error, and TRY hands an error on to the caller:
//
//     Buffer& buffer = TRY(context.bound_buffer(target));
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace tepui {

// The error of layers that have nothing to say but a sentence for a person.
struct Failure {
    std::string message;
};

template <class T, class E = Failure>
class [[nodiscard]] Result {
public:
    template <class U = T>
        requires(std::is_convertible_v<U, T> && !std::is_same_v<std::remove_cvref_t<U>, Result>)
    Result(U&& value) : value_(std::forward<U>(value)) {}
    Result(E error) : error_(std::move(error)) {}

    explicit operator bool() const { return value_.has_value(); }
    T& operator*() { return *value_; }
    const T& operator*() const { return *value_; }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }
    E& error() { return *error_; }
    const E& error() const { return *error_; }
    T take() { return std::move(*value_); }

private:
    std::optional<T> value_;
    std::optional<E> error_;
};

template <class T, class E>
class [[nodiscard]] Result<T&, E> {
public:
    Result(T& value) : value_(&value) {}
    Result(E error) : error_(std::move(error)) {}

    explicit operator bool() const { return value_ != nullptr; }
    T& operator*() const { return *value_; }
    T* operator->() const { return value_; }
    E& error() { return *error_; }
    const E& error() const { return *error_; }
    T& take() { return *value_; }

private:
    T* value_ = nullptr;
    std::optional<E> error_;
};

template <class E>
class [[nodiscard]] Result<void, E> {
public:
    Result() = default;
    Result(E error) : error_(std::move(error)) {}

    explicit operator bool() const { return !error_; }
    E& error() { return *error_; }
    const E& error() const { return *error_; }
    void take() {}

private:
    std::optional<E> error_;
};

}  // namespace tepui

// A statement expression cannot yield a reference, so it yields the Result and take() unwraps that.
#define TRY(...)                                  \
    ({                                            \
        auto try_result = (__VA_ARGS__);          \
        if (!try_result) [[unlikely]]             \
            return std::move(try_result.error()); \
        std::move(try_result);                    \
    }).take()
