#pragma once

// A host function is plain C++ plus one `row`. Its WebAssembly type and its pointer checks follow from its parameters:
//
//   Host&, Caller&         nothing
//   numbers, bool, Name    one value
//   Uint128                two i64, the low half first
//   Bytes, Buffer          an address and a length; a Buffer may be written
//   Array<T>               an address and a number of elements
//   Pointer<T>             an address other than 0; may be written unless T is const
//   CString                the address of text that ends in a zero byte
//
// All of them are checked before the function runs, and then the caller's class.

#include "executor/antelope/host.hpp"

#include <algorithm>

namespace oribi::antelope {

/// Guest memory that a function is offered for its output. Only the part that it takes needs a reset afterwards.
class Buffer {
public:
    Buffer(const Caller& caller, std::uint32_t address, std::uint64_t length)
        : caller_{caller}, address_{address}, offered_{caller.read(address, length)} {}

    [[nodiscard]] std::size_t size() const noexcept { return offered_.size(); }
    [[nodiscard]] bool empty() const noexcept { return offered_.empty(); }
    operator Bytes() const noexcept { return offered_; }

    /// The first `count` bytes, to write. There must be that many.
    [[nodiscard]] std::span<std::byte> take(std::size_t count) const { return caller_.write(address_, count); }

private:
    const Caller& caller_;
    std::uint32_t address_;
    Bytes offered_;
};

/// Guest memory that holds a `T`, at any alignment.
template <class T>
class Pointer {
public:
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;

    explicit Pointer(Byte* address) noexcept : address_{address} {}

    [[nodiscard]] std::remove_const_t<T> load() const noexcept {
        std::remove_const_t<T> value;
        std::memcpy(&value, address_, sizeof value);
        return value;
    }
    void store(const T& value) const noexcept { std::memcpy(address_, &value, sizeof value); }
    [[nodiscard]] std::span<Byte> bytes() const noexcept { return {address_, sizeof(T)}; }

    /// A node gives a misaligned output to the function as a copy, and writes it back after all the aligned ones. That
    /// only shows where outputs overlap.
    [[nodiscard]] bool aligned() const noexcept { return reinterpret_cast<std::uintptr_t>(address_) % alignof(T) == 0; }

private:
    Byte* address_;
};

/// Guest memory that holds `count` values of `T`, at any alignment.
template <class T>
struct Array {
    std::conditional_t<std::is_const_v<T>, Bytes, Buffer> bytes;
    std::uint32_t count;
};

struct CString {
    std::string_view text;
};

[[nodiscard]] inline std::string_view as_text(Bytes bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Copies as much as fits and returns that amount. An empty buffer asks for the whole size.
inline std::uint32_t copy_some(Bytes source, const Buffer& out) {
    const std::size_t size = out.empty() ? source.size() : std::min(source.size(), out.size());
    if (!out.empty()) std::copy_n(source.data(), size, out.take(size).data());
    return static_cast<std::uint32_t>(size);
}

/// Copies all or nothing, and returns the whole size.
inline std::uint32_t copy_if_it_fits(Bytes source, const Buffer& out) {
    if (source.size() <= out.size()) std::copy_n(source.data(), source.size(), out.take(source.size()).data());
    return static_cast<std::uint32_t>(source.size());
}

/// Calls `step(offset, size)` for each piece of a long range in order, and stops between two if the run is stopping.
[[gnu::always_inline]] inline void in_steps(const Caller& caller, std::size_t length, const auto& step) {
    constexpr std::size_t bytes_per_poll = 64 * 1024;
    for (std::size_t offset = 0;; caller.poll()) {
        const std::size_t size = std::min(length - offset, bytes_per_poll);
        step(offset, size);
        offset += size;
        if (offset == length) [[likely]]
            return;
    }
}

/// Fails if two of the spans share a byte, as the newer functions demand.
void require_disjoint(std::initializer_list<Bytes> spans);

/// A host function and what is known about it.
struct HostRow {
    HostFunctionInfo info;
    Builtin builtin;
    HostFunction (*bind)(Builtin);
};

namespace detail {

[[noreturn]] void deny(Access access);

template <Access access>
struct Permit {};

template <auto function, Access access>
struct Guarded;

template <class R, class... Params, R (*function)(Params...), Access access>
struct Guarded<function, access> {
    [[gnu::always_inline]] static R call(Params... arguments, Permit<access> /*permit*/) {
        return function(arguments...);
    }
};

}  // namespace detail

template <auto function, Access access = Access::anywhere>
constexpr HostRow row(std::string_view name, std::optional<Feature> gate = {}) {
    return {{name, access, gate}, Builtin::none, &host_function<&detail::Guarded<function, access>::call>};
}

/// A function that native code may inline.
template <auto function>
constexpr HostRow row(std::string_view name, Builtin builtin) {
    return {{name}, builtin, &host_function<function>};
}

// The families, one a file in functions/.
std::span<const HostRow> action_functions();
std::span<const HostRow> algebra_functions();
std::span<const HostRow> assert_functions();
std::span<const HostRow> authority_functions();
std::span<const HostRow> chain_functions();
std::span<const HostRow> console_functions();
std::span<const HostRow> float128_functions();
std::span<const HostRow> hash_functions();
std::span<const HostRow> int128_functions();
std::span<const HostRow> memory_functions();
std::span<const HostRow> privileged_functions();
std::span<const HostRow> producer_functions();
std::span<const HostRow> signature_functions();
std::span<const HostRow> table_functions();
std::span<const HostRow> transaction_functions();
/// Only chains that list these allow them.
std::span<const HostRow> wax_functions();

}  // namespace oribi::antelope

namespace oribi {

template <>
struct Parameter<antelope::Host&> {
    static constexpr std::array<ValueType, 0> types{};
    static antelope::Host& take(Caller& caller, const Slot* /*arguments*/) noexcept {
        return *caller.context<antelope::Host>();
    }
};

template <>
struct Parameter<antelope::Uint128> {
    static constexpr std::array types{ValueType::i64, ValueType::i64};
    static antelope::Uint128 take(Caller& /*caller*/, const Slot* arguments) noexcept {
        return antelope::Uint128{arguments[1].get<std::uint64_t>()} << 64 | arguments[0].get<std::uint64_t>();
    }
};

template <class T>
struct Parameter<antelope::Pointer<T>> {
    static constexpr std::array types{ValueType::i32};
    static antelope::Pointer<T> take(Caller& caller, const Slot* arguments) {
        const auto address = arguments->get<std::uint32_t>();
        if (address == 0) [[unlikely]]
            caller.trap(TrapKind::out_of_bounds, "a null pointer was given to a host function");
        if constexpr (std::is_const_v<T>)
            return antelope::Pointer<T>{caller.read(address, sizeof(T)).data()};
        else
            return antelope::Pointer<T>{caller.write(address, sizeof(T)).data()};
    }
};

template <>
struct Parameter<antelope::Buffer> {
    static constexpr std::array types{ValueType::i32, ValueType::i32};
    static antelope::Buffer take(Caller& caller, const Slot* arguments) {
        return {caller, arguments[0].get<std::uint32_t>(), arguments[1].get<std::uint32_t>()};
    }
};

template <class T>
struct Parameter<antelope::Array<T>> {
    static constexpr std::array types{ValueType::i32, ValueType::i32};
    static antelope::Array<T> take(Caller& caller, const Slot* arguments) {
        const auto count = arguments[1].get<std::uint32_t>();
        return {antelope::Buffer{caller, arguments[0].get<std::uint32_t>(), count * sizeof(T)}, count};
    }
};

template <>
struct Parameter<antelope::CString> {
    static constexpr std::array types{ValueType::i32};
    static antelope::CString take(Caller& caller, const Slot* arguments) {
        const auto address = arguments->get<std::uint32_t>();
        (void)caller.read(address, 1);
        const std::string_view rest = antelope::as_text(caller.memory().subspan(address));
        const std::size_t length = rest.find('\0');
        if (length == std::string_view::npos) [[unlikely]]
            caller.trap(TrapKind::out_of_bounds, "a string runs to the end of memory");
        return {rest.substr(0, length)};
    }
};

template <antelope::Access access>
struct Parameter<antelope::detail::Permit<access>> {
    static constexpr std::array<ValueType, 0> types{};
    static antelope::detail::Permit<access> take(Caller& caller, const Slot* /*arguments*/) {
        using antelope::Access;
        if constexpr (access != Access::anywhere) {
            const antelope::Delivery& delivery = *caller.context<antelope::Host>()->delivery;
            if (delivery.context_free != (access == Access::context_free) ||
                (access == Access::privileged && !delivery.privileged)) [[unlikely]]
                antelope::detail::deny(access);
        }
        return {};
    }
};

}  // namespace oribi
