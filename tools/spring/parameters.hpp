#pragma once

// How the parameter types of Spring's host functions are made from WebAssembly arguments.

#include "tools/spring/guest_buffers.hpp"

#include <eosio/chain/webassembly/interface.hpp>

namespace oribi {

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
