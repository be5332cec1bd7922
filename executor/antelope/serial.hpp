#pragma once

// Antelope's binary format. An aggregate is its fields in order, so a struct's definition is its format. A type that
// needs more specialises `Format`.

#include "executor/antelope/fail.hpp"

#include <boost/pfr/core.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace oribi::antelope {

inline constexpr std::uint32_t max_string_size = 20 * 1024 * 1024;
inline constexpr std::uint32_t max_list_size = 1024 * 1024;

using Blob = std::vector<std::byte>;

/// A source that reads from memory. A source is anything with `read`; only this one can give views.
class Reader {
public:
    explicit Reader(Bytes bytes) noexcept : next_{bytes.data()}, end_{bytes.data() + bytes.size()} {}

    Bytes take(std::size_t size) {
        require(size <= static_cast<std::size_t>(end_ - next_), ErrorCode::out_of_range_exception,
                "the data ends too early");
        return {std::exchange(next_, next_ + size), size};
    }

    void read(void* out, std::size_t size) { std::memcpy(out, take(size).data(), size); }

    [[nodiscard]] Bytes rest() const noexcept { return {next_, end_}; }
    [[nodiscard]] const std::byte* position() const noexcept { return next_; }
    [[nodiscard]] Bytes since(const std::byte* start) const noexcept { return {start, next_}; }

    bool canonical = true;  ///< Writing what was read would give the same bytes.

private:
    const std::byte* next_;
    const std::byte* end_;
};

/// A sink that collects its bytes. A sink is anything with `append`.
struct Writer {
    Blob bytes;

    void append(const void* data, std::size_t size) {
        const auto* first = static_cast<const std::byte*>(data);
        bytes.insert(bytes.end(), first, first + size);
    }
};

/// A sink that only measures.
struct Counter {
    std::size_t size = 0;

    void append(const void* /*data*/, std::size_t more) noexcept { size += more; }
};

/// A sink that fills memory which a `Counter` has measured.
struct Cursor {
    std::byte* next;

    void append(const void* data, std::size_t size) noexcept {
        std::memcpy(std::exchange(next, next + size), data, size);
    }
};

template <class T>
struct Format;

template <class... T>
[[gnu::always_inline]] inline void pack(auto& sink, const T&... values) {
    (Format<T>::write(sink, values), ...);
}

template <class... T>
[[gnu::always_inline]] inline void unpack(auto& source, T&... values) {
    (Format<T>::read(source, values), ...);
}

template <class T>
[[nodiscard]] T unpacked(auto& source) {
    T value{};
    unpack(source, value);
    return value;
}

/// Bytes that are left over are ignored.
template <class T>
[[nodiscard]] T from_bytes(Bytes bytes) {
    Reader reader{bytes};
    return unpacked<T>(reader);
}

[[nodiscard]] Blob to_bytes(const auto&... values) {
    Writer writer;
    pack(writer, values...);
    return std::move(writer.bytes);
}

[[nodiscard]] std::size_t packed_size(const auto&... values) {
    Counter counter;
    pack(counter, values...);
    return counter.size;
}

template <class T>
struct Format {
    static void write(auto& sink, const T& value) {
        std::apply([&](const auto&... fields) { pack(sink, fields...); }, boost::pfr::structure_tie(value));
    }
    static void read(auto& source, T& value) {
        std::apply([&](auto&... fields) { unpack(source, fields...); }, boost::pfr::structure_tie(value));
    }
};

// These aggregates have formats of their own, in key_format.hpp and producer_format.hpp. Declaring them here makes it
// an error to forget the header.
template <>
struct Format<struct PublicKey>;
template <>
struct Format<struct Signature>;
template <>
struct Format<struct SigningAuthority>;

/// For types that are serialised as they lie in memory.
template <class T>
struct RawFormat {
    static void write(auto& sink, const T& value) { sink.append(&value, sizeof value); }
    static void read(auto& source, T& value) { source.read(&value, sizeof value); }
};

template <class T>
    requires std::integral<T> || std::is_enum_v<T> || std::same_as<T, Uint128> || std::same_as<T, PermissionLevel>
struct Format<T> : RawFormat<T> {};

template <std::size_t size>
struct Format<std::array<std::byte, size>> : RawFormat<std::array<std::byte, size>> {};

template <>
struct Format<bool> : RawFormat<bool> {
    static void read(auto& source, bool& value) {
        const auto byte = unpacked<std::uint8_t>(source);
        require(byte <= 1, ErrorCode::assert_exception, "a boolean has the value ", byte);
        value = byte != 0;
    }
};

/// A u32 in LEB128. Reading stops after five bytes, accepts padding and drops excess bits.
struct VarUint {
    std::uint32_t value = 0;
};

template <>
struct Format<VarUint> {
    static void write(auto& sink, VarUint number) {
        for (; number.value >= 0x80; number.value >>= 7) pack(sink, static_cast<std::uint8_t>(number.value | 0x80));
        pack(sink, static_cast<std::uint8_t>(number.value));
    }
    static void read(auto& source, VarUint& number) {
        number.value = 0;
        for (unsigned shift = 0; shift < 32; shift += 7) {
            const std::uint32_t byte = unpacked<std::uint8_t>(source);
            number.value |= (byte & 0x7f) << shift;
            if constexpr (requires { source.canonical; }) {
                if ((shift != 0 && byte == 0) || (shift == 28 && byte > 0x0f)) source.canonical = false;
            }
            if (byte < 0x80) [[likely]]
                return;
        }
    }
};

void pack_count(auto& sink, std::size_t count) { pack(sink, VarUint{static_cast<std::uint32_t>(count)}); }

[[nodiscard]] std::uint32_t unpack_count(auto& source, std::uint32_t limit = max_list_size) {
    const std::uint32_t count = unpacked<VarUint>(source).value;
    require(count <= limit, ErrorCode::assert_exception, "a length of ", count, " is over the limit of ", limit);
    return count;
}

/// A view of raw elements.
template <class T>
    requires(alignof(T) == 1)
struct Format<std::span<const T>> {
    static void write(auto& sink, std::span<const T> view) {
        pack_count(sink, view.size());
        if (!view.empty()) sink.append(view.data(), view.size_bytes());
    }
    static void read(Reader& source, std::span<const T>& view) {
        const std::size_t count = unpack_count(source, sizeof(T) == 1 ? max_string_size : max_list_size);
        view = {reinterpret_cast<const T*>(source.take(count * sizeof(T)).data()), count};
    }
};

/// Bytes without a length before them. They can only be written.
struct Verbatim {
    Bytes bytes;
};

template <>
struct Format<Verbatim> {
    static void write(auto& sink, const Verbatim& value) {
        if (!value.bytes.empty()) sink.append(value.bytes.data(), value.bytes.size());
    }
};

// Containers grow as their content arrives, so a false length allocates no more than the input can fill.
template <class T>
struct StringFormat {
    static void write(auto& sink, const T& text) { pack(sink, std::as_bytes(std::span{text})); }
    static void read(auto& source, T& text, std::uint32_t limit = max_string_size) {
        text.clear();
        for (const std::size_t size = unpack_count(source, limit); text.size() < size;) {
            const std::size_t done = text.size();
            text.resize(std::min(size, 2 * done + 1024));
            source.read(text.data() + done, text.size() - done);
        }
    }
};

template <>
struct Format<Blob> : StringFormat<Blob> {};

template <>
struct Format<std::string> : StringFormat<std::string> {};

/// Reads bytes that a contract put into the state, which can be as many as its memory holds.
void unpack_stored(auto& source, Blob& bytes) { Format<Blob>::read(source, bytes, ~std::uint32_t{0}); }

template <class T, class Element>
struct ListFormat {
    static void write(auto& sink, const T& list) {
        pack_count(sink, list.size());
        for (const auto& element : list) pack(sink, element);
    }
    static void read(auto& source, T& list) {
        list.clear();
        for (auto left = unpack_count(source); left != 0; --left) list.insert(list.end(), unpacked<Element>(source));
    }
};

template <class T>
struct Format<std::vector<T>> : ListFormat<std::vector<T>, T> {};

template <class K, class V, class Order>
struct Format<std::map<K, V, Order>> : ListFormat<std::map<K, V, Order>, std::pair<K, V>> {};

template <class A, class B>
struct Format<std::pair<A, B>> {
    static void write(auto& sink, const std::pair<A, B>& pair) { pack(sink, pair.first, pair.second); }
    static void read(auto& source, std::pair<A, B>& pair) { unpack(source, pair.first, pair.second); }
};

template <class T>
struct Format<std::optional<T>> {
    static void write(auto& sink, const std::optional<T>& value) {
        pack(sink, value.has_value());
        if (value) pack(sink, *value);
    }
    static void read(auto& source, std::optional<T>& value) {
        value.reset();
        if (unpacked<bool>(source)) value = unpacked<T>(source);
    }
};

template <>
struct Format<ActionList> {
    static void write(auto& sink, const ActionList& list) {
        pack_count(sink, list.size());
        for (const Action& action : list) pack(sink, action);
    }
    static void read(Reader& source, ActionList& list) {
        const std::uint32_t count = unpack_count(source);
        const std::byte* start = source.position();
        for (std::uint32_t i = 0; i < count; ++i) (void)unpacked<Action>(source);
        list = {source.since(start), count};
    }
};

template <>
struct Format<Transaction> {
    static void write(auto& sink, const Transaction& t) {
        pack(sink, t.expiration, t.ref_block_num, t.ref_block_prefix, VarUint{t.max_net_usage_words},
             t.max_cpu_usage_ms, VarUint{t.delay_sec}, t.context_free_actions, t.actions, t.extensions);
    }
    static void read(Reader& source, Transaction& t) {
        VarUint net;
        VarUint delay;
        unpack(source, t.expiration, t.ref_block_num, t.ref_block_prefix, net, t.max_cpu_usage_ms, delay,
               t.context_free_actions, t.actions, t.extensions);
        t.max_net_usage_words = net.value;
        t.delay_sec = delay.value;
    }
};

}  // namespace oribi::antelope
