#pragma once

#include <oribi/caller.hpp>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

namespace oribi {

/// How a parameter of a host function is made from WebAssembly arguments. Specialise it to add a type: `types` lists
/// the arguments that it consumes, and `take` returns the parameter or something that converts to it. What `take`
/// returns lives until the host function has returned.
template <class T>
struct Parameter;

template <Number T>
struct Parameter<T> {
    static constexpr std::array types{value_type_of<T>};
    static T take(Caller& /*caller*/, const Slot* arguments) noexcept {
        if constexpr (std::same_as<T, bool>)
            return arguments->get<std::uint32_t>() != 0;
        else
            return arguments->get<T>();
    }
};

template <ValueType type>
struct Parameter<Reference<type>> {
    static constexpr std::array types{type};
    static Reference<type> take(Caller& /*caller*/, const Slot* arguments) noexcept { return {arguments->low}; }
};

template <>
struct Parameter<Caller&> {
    static constexpr std::array<ValueType, 0> types{};
    static Caller& take(Caller& caller, const Slot* /*arguments*/) noexcept { return caller; }
};

/// A span of bytes is an address and a length, checked against the memory.
template <class Byte>
    requires(sizeof(Byte) == 1)
struct Parameter<std::span<Byte>> {
    static constexpr std::array types{ValueType::i32, ValueType::i32};
    static std::span<Byte> take(Caller& caller, const Slot* arguments) {
        const auto address = arguments[0].get<std::uint32_t>();
        const auto length = arguments[1].get<std::uint32_t>();
        if constexpr (std::is_const_v<Byte>)
            return {reinterpret_cast<Byte*>(caller.read(address, length).data()), length};
        else
            return {reinterpret_cast<Byte*>(caller.write(address, length).data()), length};
    }
};

/// How the result of a host function becomes a WebAssembly value. Specialise it to add a type.
template <class T>
struct Result;

template <>
struct Result<void> {
    static constexpr std::array<ValueType, 0> types{};
};

template <Number T>
struct Result<T> {
    static constexpr std::array types{value_type_of<T>};
    static void put(T value, Slot* results) noexcept {
        results->set(std::conditional_t<std::same_as<T, bool>, std::uint32_t, T>{value});
    }
};

template <ValueType type>
struct Result<Reference<type>> {
    static constexpr std::array types{type};
    static void put(Reference<type> value, Slot* results) noexcept { results->low = value.bits; }
};

/// What a call of a host function costs in fuel, besides the instruction that makes it.
struct Price {
    std::uint32_t call = 0;  ///< At most 2^30.
    /// Gives what it costs on top of that. For a `Builtin` it is ignored, and bytes cost as for `memory.copy`.
    std::uint64_t (*by_arguments)(const Slot* arguments) noexcept = nullptr;
};

/// A host function in its raw form. `call` finds the arguments in `slots` and writes the results over them.
struct HostFunction {
    FunctionType type;
    void (*call)(void* state, Caller& caller, Slot* slots) noexcept = nullptr;
    std::shared_ptr<void> state;
    Builtin builtin = Builtin::none;
    Price price{};
};

namespace detail {

template <class Signature>
struct Binding;

template <class R, class... Params>
struct Binding<std::function<R(Params...)>> {
    static FunctionType type() {
        FunctionType type{{}, {Result<R>::types.begin(), Result<R>::types.end()}};
        [[maybe_unused]] const auto append = [&](std::span<const ValueType> types) {
            for (const ValueType param : types) type.params.push_back(param);
        };
        (append(Parameter<Params>::types), ...);
        return type;
    }

    template <class F>
    [[gnu::always_inline]] static void call(F& function, Caller& caller, Slot* slots) noexcept {
        try {
            take<0>(function, caller, slots, slots);
        } catch (...) {
            caller.fail_with_current_exception();
        }
    }

private:
    // One parameter a level, so that they are checked from left to right and destroyed from right to left.
    template <std::size_t index, class F, class... Taken>
    [[gnu::always_inline]] static void take(F& function, Caller& caller, Slot* slots, [[maybe_unused]] const Slot* next,
                                            Taken&&... taken) {
        if constexpr (index < sizeof...(Params)) {
            using Next = Parameter<std::tuple_element_t<index, std::tuple<Params...>>>;
            take<index + 1>(function, caller, slots, next + Next::types.size(), std::forward<Taken>(taken)...,
                            Next::take(caller, next));
        } else if constexpr (std::is_void_v<R>) {
            function(std::forward<Taken>(taken)...);
        } else {
            Result<R>::put(function(std::forward<Taken>(taken)...), slots);
        }
    }
};

template <class F>
using BindingOf = Binding<decltype(std::function{std::declval<F>()})>;

}  // namespace detail

/// Makes a host function of a callable. Its WebAssembly type and pointer checks follow from its parameters. Executors
/// on several threads may call it at once.
template <class F>
[[nodiscard]] HostFunction host_function(F callable, Builtin builtin = Builtin::none) {
    using Binding = detail::BindingOf<F>;
    return {Binding::type(),
            [](void* state, Caller& caller, Slot* slots) noexcept {
                Binding::call(*static_cast<F*>(state), caller, slots);
            },
            std::make_shared<F>(std::move(callable)), builtin};
}

/// The same for a function known at compile time, which is then called directly.
template <auto function>
[[nodiscard]] HostFunction host_function(Builtin builtin = Builtin::none) {
    using Binding = detail::BindingOf<decltype(function)>;
    return {Binding::type(),
            [](void* /*state*/, Caller& caller, Slot* slots) noexcept { Binding::call(*function, caller, slots); },
            nullptr, builtin};
}

/// The host functions that modules may import.
class ORIBI_API Imports {
public:
    /// Adds a function, or replaces the one of that name.
    Imports& define(std::string_view module, std::string_view name, HostFunction function);

    template <class F>
    Imports& define(std::string_view module, std::string_view name, F callable, Builtin builtin = Builtin::none) {
        return define(module, name, host_function(std::move(callable), builtin));
    }

    /// Throws `std::invalid_argument` if there is no such function, or the price is too high.
    Imports& set_price(std::string_view module, std::string_view name, Price price);

    [[nodiscard]] const HostFunction* find(std::string_view module, std::string_view name) const;

private:
    std::map<std::string, std::map<std::string, HostFunction, std::less<>>, std::less<>> modules_;
};

}  // namespace oribi
