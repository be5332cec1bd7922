#pragma once

#include <oribi/types.hpp>

#include <optional>

namespace oribi::wasm {

[[nodiscard]] constexpr bool is_reference(ValueType type) {
    return type == ValueType::funcref || type == ValueType::externref || type == ValueType::exnref;
}

/// A value type as a module declares it. Only the validator and the linker need more than its `kind`: engines test
/// every reference that they use, so their safety does not rest on what a typed reference promises.
class Type {
public:
    /// Stands for the function type that is being defined, which may name itself.
    static constexpr std::uint32_t self = (1U << 23) - 3;

    constexpr Type() = default;
    constexpr Type(ValueType kind) noexcept : bits_{static_cast<std::uint32_t>(kind)} {}

    /// `(ref null $type)`, of a canonical index.
    [[nodiscard]] static constexpr Type function(std::uint32_t type) noexcept {
        return of(ValueType::funcref, first_function + type);
    }
    /// `nullexnref`.
    [[nodiscard]] static constexpr Type null_exception() noexcept { return of(ValueType::exnref, bottom); }

    [[nodiscard]] constexpr ValueType kind() const noexcept { return static_cast<ValueType>(bits_ & 0xff); }
    [[nodiscard]] constexpr bool is_reference() const noexcept { return wasm::is_reference(kind()); }
    /// Zero is a value of it.
    [[nodiscard]] constexpr bool has_default() const noexcept { return (bits_ & non_null_bit) == 0; }
    [[nodiscard]] constexpr bool is_only_null() const noexcept { return heap() == bottom; }
    [[nodiscard]] constexpr std::optional<std::uint32_t> function_type() const noexcept {
        return heap() >= first_function ? std::optional{heap() - first_function} : std::nullopt;
    }

    [[nodiscard]] constexpr Type non_null() const noexcept {
        Type type = *this;
        type.bits_ |= non_null_bit;
        return type;
    }
    /// The same reference to another function type.
    [[nodiscard]] constexpr Type with_function_type(std::uint32_t type) const noexcept {
        return has_default() ? function(type) : function(type).non_null();
    }

    /// Every value of this type is one of `wanted`.
    [[nodiscard]] constexpr bool matches(Type wanted) const noexcept {
        return kind() == wanted.kind() && (wanted.has_default() || !has_default()) &&
               (heap() == wanted.heap() || heap() == bottom || wanted.heap() == top);
    }

    friend constexpr auto operator<=>(Type, Type) = default;

private:
    static constexpr std::uint32_t non_null_bit = 1 << 8, heap_shift = 9;
    static constexpr std::uint32_t top = 0, bottom = 1, first_function = 2;

    [[nodiscard]] static constexpr Type of(ValueType kind, std::uint32_t heap) noexcept {
        Type type{kind};
        type.bits_ |= heap << heap_shift;
        return type;
    }
    [[nodiscard]] constexpr std::uint32_t heap() const noexcept { return bits_ >> heap_shift; }

    std::uint32_t bits_ = 0;
};

/// A function type as a module declares it.
struct Signature {
    std::vector<Type> params;
    std::vector<Type> results;

    /// Replaces each function type that it names by what `map` makes of that.
    void renumber(auto map) {
        for (std::vector<Type>* const list : {&params, &results})
            for (Type& type : *list)
                if (const auto named = type.function_type()) type = type.with_function_type(map(*named));
    }

    friend auto operator<=>(const Signature&, const Signature&) = default;
};

/// As in the text format.
[[nodiscard]] std::string describe(Type type);

}  // namespace oribi::wasm
