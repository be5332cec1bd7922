#pragma once

// How the parameter types of Spring's host functions are made from WebAssembly arguments. Spring's runtimes check a
// pointer by touching it; here it is compared, and what may be written is marked for the next reset.

#include <oribi/imports.hpp>

#include <eosio/chain/webassembly/interface.hpp>

#include <algorithm>

namespace oribi {
namespace spring {

template <std::size_t count>
inline constexpr auto i32s = [] {
    std::array<ValueType, count> types{};
    types.fill(ValueType::i32);
    return types;
}();

/// Spring's types take a mutable pointer even where they only read.
template <class T>
[[nodiscard]] void* elements(const Caller& caller, const Slot& address, std::uint64_t count) {
    const auto start = address.get<std::uint32_t>();
    if constexpr (std::is_const_v<T>)
        return const_cast<std::byte*>(caller.read(start, count * sizeof(T)).data());
    else
        return caller.write(start, count * sizeof(T)).data();
}

/// Its first byte must be in bounds even if the length is 0.
[[nodiscard]] inline void* destination(const Caller& caller, const Slot& address, std::uint32_t length) {
    return elements<char>(caller, address, std::max(length, 1U));
}

/// A buffer that a function fills from its start. Each of Spring's that takes a `legacy_span<char>` returns at least
/// the count of bytes that it wrote, or -1 for none. Without such a count, as after an exception, all of it is marked.
class SizedOutput {
public:
    SizedOutput(const Caller& caller, const eosio::chain::legacy_span<char>& buffer) noexcept
        : caller_{caller},
          address_{
              static_cast<std::uint32_t>(reinterpret_cast<const std::byte*>(buffer.data()) - caller.memory().data())},
          size_{static_cast<std::uint32_t>(buffer.size())} {}
    SizedOutput(const SizedOutput&) = delete;
    SizedOutput& operator=(const SizedOutput&) = delete;
    ~SizedOutput() { (void)caller_.write(address_, size_); }

    template <std::integral Count>
    Count wrote(Count count) noexcept {
        size_ = std::cmp_equal(count, -1) ? 0 : std::min(size_, static_cast<std::uint32_t>(count));
        return count;
    }

private:
    const Caller& caller_;
    std::uint32_t address_;
    std::uint32_t size_;
};

/// For a struct that holds one number.
template <class T, class Bits, Number Passed = Bits>
struct Wrapped {
    static constexpr std::array types{value_type_of<Passed>};
    static T take(Caller& /*caller*/, const Slot* arguments) noexcept { return T{arguments->get<Bits>()}; }
};

}  // namespace spring

template <>
struct Parameter<eosio::chain::name> : spring::Wrapped<eosio::chain::name, std::uint64_t> {};
template <>
struct Parameter<float32_t> : spring::Wrapped<float32_t, std::uint32_t, float> {};
template <>
struct Parameter<float64_t> : spring::Wrapped<float64_t, std::uint64_t, double> {};

template <class T>
struct Parameter<eosio::vm::span<T>> {
    static constexpr auto types = spring::i32s<2>;
    static eosio::vm::span<T> take(Caller& caller, const Slot* arguments) {
        const auto count = arguments[1].get<std::uint32_t>();
        return {static_cast<T*>(spring::elements<T>(caller, arguments[0], count)), count};
    }
};

template <class T, std::size_t alignment>
struct Parameter<eosio::chain::legacy_span<T, alignment>> {
    static constexpr auto types = spring::i32s<2>;
    static eosio::chain::legacy_span<T, alignment> take(Caller& caller, const Slot* arguments) {
        const auto count = arguments[1].get<std::uint32_t>();
        return {spring::elements<T>(caller, arguments[0], count), count};
    }
};

/// Not marked yet: `SizedOutput` does that once the function has said how much it wrote.
template <>
struct Parameter<eosio::chain::legacy_span<char>> {
    static constexpr auto types = spring::i32s<2>;
    static eosio::chain::legacy_span<char> take(Caller& caller, const Slot* arguments) {
        const auto count = arguments[1].get<std::uint32_t>();
        return {spring::elements<const char>(caller, arguments[0], count), count};
    }
};

template <class T, std::size_t alignment>
struct Parameter<eosio::chain::legacy_ptr<T, alignment>> {
    static constexpr auto types = spring::i32s<1>;
    static eosio::chain::legacy_ptr<T, alignment> take(Caller& caller, const Slot* arguments) {
        if (arguments->get<std::uint32_t>() == 0) caller.trap(TrapKind::out_of_bounds, "a pointer is null");
        return {spring::elements<T>(caller, *arguments, 1)};
    }
};

template <>
struct Parameter<eosio::chain::null_terminated_ptr> {
    static constexpr auto types = spring::i32s<1>;
    static eosio::chain::null_terminated_ptr take(Caller& caller, const Slot* arguments) {
        const auto* const text = static_cast<const char*>(spring::elements<const char>(caller, *arguments, 1));
        if (std::memchr(text, 0, caller.memory().size() - arguments->get<std::uint32_t>()) == nullptr)
            caller.trap(TrapKind::out_of_bounds, "a string has no end");
        return text;
    }
};

template <>
struct Parameter<eosio::chain::memcpy_params> {
    static constexpr auto types = spring::i32s<3>;
    static eosio::chain::memcpy_params take(Caller& caller, const Slot* arguments) {
        const auto length = arguments[2].get<std::uint32_t>();
        return {spring::destination(caller, arguments[0], length),
                spring::elements<const char>(caller, arguments[1], length), length};
    }
};

template <>
struct Parameter<eosio::chain::memcmp_params> {
    static constexpr auto types = spring::i32s<3>;
    static eosio::chain::memcmp_params take(Caller& caller, const Slot* arguments) {
        const auto length = arguments[2].get<std::uint32_t>();
        return {spring::elements<const char>(caller, arguments[0], length),
                spring::elements<const char>(caller, arguments[1], length), length};
    }
};

template <>
struct Parameter<eosio::chain::memset_params> {
    static constexpr auto types = spring::i32s<3>;
    static eosio::chain::memset_params take(Caller& caller, const Slot* arguments) {
        const auto length = arguments[2].get<std::uint32_t>();
        return {spring::destination(caller, arguments[0], length), arguments[1].get<std::int32_t>(), length};
    }
};

}  // namespace oribi
