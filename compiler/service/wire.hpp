#pragma once

#include <oribi/types.hpp>

#include <cstring>
#include <optional>
#include <stdexcept>
#include <type_traits>

// The encoding of what crosses a process boundary. A record takes part by having a function
// `transfer(archive, record)` that passes its fields to the archive, so one list serves both directions.
namespace oribi::service {

/// Thrown when the bytes from another process are malformed.
class FormatError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A type that is stored as its raw bytes: it has no padding, and any bits are safe to read.
template <class T>
concept Plain = std::has_unique_object_representations_v<T> && !std::is_same_v<T, bool>;

/// A type that is stored as a count followed by its elements.
template <class T>
concept PlainSequence = Plain<typename T::value_type> && requires(T sequence) { sequence.data(); };

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

class Encoder {
public:
    template <class... T>
    void operator()(const T&... values) {
        (put(values), ...);
    }

    std::vector<std::byte> bytes;

private:
    template <class T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }

    template <class T>
    void put(const T& value) {
        if constexpr (PlainSequence<T>) {
            put(std::uint64_t{value.size()});
            append(std::as_bytes(std::span{value}));
        } else if constexpr (Plain<T> || std::is_same_v<T, bool>) {
            append(std::as_bytes(std::span{&value, 1}));
        } else if constexpr (is_vector<T>) {
            put(std::uint64_t{value.size()});
            for (const auto& element : value) put(element);
        } else {
            transfer(*this, value);
        }
    }

    void append(Bytes more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
};

/// Throws `FormatError`. What it decodes into a `Bytes` points into its input.
class Decoder {
public:
    explicit Decoder(Bytes input) noexcept : rest_{input} {}

    template <class... T>
    void operator()(T&... values) {
        (get(values), ...);
    }

    void expect_end() const {
        if (!rest_.empty()) throw FormatError{"bytes follow the message"};
    }

private:
    void get(bool& value) {
        const std::byte byte = take(1)[0];
        if (byte > std::byte{1}) throw FormatError{"a flag is neither 0 nor 1"};
        value = byte == std::byte{1};
    }

    void get(Bytes& value) { value = take_sequence(1); }

    template <class T>
    void get(std::optional<T>& value) {
        bool present = false;
        get(present);
        if (present) get(value.emplace());
    }

    template <class T>
    void get(T& value) {
        if constexpr (PlainSequence<T>) {
            const Bytes elements = take_sequence(sizeof(typename T::value_type));
            value.resize(elements.size() / sizeof(typename T::value_type));
            if (!elements.empty()) std::memcpy(value.data(), elements.data(), elements.size());
        } else if constexpr (Plain<T>) {
            std::memcpy(&value, take(sizeof value).data(), sizeof value);
        } else if constexpr (is_vector<T>) {
            std::uint64_t count = 0;
            for (get(count); count > 0; --count) get(value.emplace_back());
        } else {
            transfer(*this, value);
        }
    }

    Bytes take_sequence(std::size_t element_size) {
        std::uint64_t count = 0;
        get(count);
        if (count > rest_.size() / element_size) throw FormatError{"a count is larger than the message"};
        return take(count * element_size);
    }

    Bytes take(std::size_t size) {
        if (size > rest_.size()) throw FormatError{"the message ends early"};
        const Bytes taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }

    Bytes rest_;
};

/// `T` is `Record`, const when it is being encoded.
template <class T, class Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

}  // namespace oribi::service
