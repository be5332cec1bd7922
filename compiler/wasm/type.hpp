#pragma once

#include <oribi/types.hpp>

#include <optional>

namespace oribi::wasm {

/// A reference of such a type may name an object in the heap, so the collector must be able to find it.
[[nodiscard]] constexpr bool is_traced(ValueType type) {
    return type >= ValueType::exnref && type <= ValueType::externref;
}

[[nodiscard]] constexpr bool is_reference(ValueType type) { return type == ValueType::funcref || is_traced(type); }

/// The heap types that no module defines. Every kind of reference has the first two, and only `anyref` has the rest.
enum class Abstract : std::uint8_t { top, bottom, eq, i31, struct_, array };

/// A value type as a module declares it. Engines test every reference that they use, so the host's safety does not rest
/// on what a typed reference promises.
class Type {
public:
    constexpr Type() = default;
    constexpr Type(ValueType kind) noexcept : bits_{static_cast<std::uint32_t>(kind)} {}

    /// A reference that may be null.
    constexpr Type(ValueType kind, Abstract heap) noexcept : Type{kind} {
        bits_ |= static_cast<std::uint32_t>(heap) << heap_shift;
    }
    /// `(ref null $index)`, of a canonical index.
    [[nodiscard]] static constexpr Type defined(ValueType kind, std::uint32_t index) noexcept {
        return from_bits(Type{kind}.bits_ | (first_defined + index) << heap_shift);
    }

    [[nodiscard]] constexpr std::uint32_t bits() const noexcept { return bits_; }
    [[nodiscard]] static constexpr Type from_bits(std::uint32_t bits) noexcept {
        Type type;
        type.bits_ = bits;
        return type;
    }

    [[nodiscard]] constexpr ValueType kind() const noexcept { return static_cast<ValueType>(bits_ & 0xff); }
    [[nodiscard]] constexpr bool is_reference() const noexcept { return wasm::is_reference(kind()); }
    [[nodiscard]] constexpr bool is_traced() const noexcept { return wasm::is_traced(kind()); }
    /// Zero is a value of it.
    [[nodiscard]] constexpr bool has_default() const noexcept { return (bits_ & non_null_bit) == 0; }
    [[nodiscard]] constexpr bool is(Abstract which) const noexcept {
        return heap() == static_cast<std::uint32_t>(which);
    }
    /// The defined type that it names, if it names one.
    [[nodiscard]] constexpr std::optional<std::uint32_t> index() const noexcept {
        return heap() >= first_defined ? std::optional{heap() - first_defined} : std::nullopt;
    }

    [[nodiscard]] constexpr Type non_null() const noexcept { return from_bits(bits_ | non_null_bit); }
    /// This type, with null if `other` has null and without it otherwise.
    [[nodiscard]] constexpr Type with_null_of(Type other) const noexcept {
        return from_bits((bits_ & ~non_null_bit) | (other.bits_ & non_null_bit));
    }
    /// The same reference, with the defined type that it names replaced by what `map` makes of that.
    [[nodiscard]] constexpr Type renumbered(auto map) const {
        return index() ? defined(kind(), map(*index())).with_null_of(*this) : *this;
    }

    friend constexpr auto operator<=>(Type, Type) = default;

private:
    static constexpr std::uint32_t non_null_bit = 1 << 8, heap_shift = 9;
    static constexpr std::uint32_t first_defined = static_cast<std::uint32_t>(Abstract::array) + 1;

    [[nodiscard]] constexpr std::uint32_t heap() const noexcept { return bits_ >> heap_shift; }

    std::uint32_t bits_ = 0;
};

/// A function type as a module declares it.
struct Signature {
    std::vector<Type> params;
    std::vector<Type> results;
};

/// Each value is the form's bit in the header of an object.
enum class Form : std::uint8_t { function, struct_, array };

inline constexpr std::uint32_t max_subtype_depth = 63;

/// Where a defined type stands among the others.
struct Lineage {
    Form form = Form::function;
    std::uint8_t depth = 0;       ///< How many supertypes it has.
    std::uint32_t supertype = 0;  ///< Unless `depth` is 0.
};

/// `types` has the `Lineage` of each index.
[[nodiscard]] constexpr bool is_subtype(std::uint32_t found, std::uint32_t wanted, const auto& types) {
    while (types[found].depth > types[wanted].depth) found = types[found].supertype;
    return found == wanted;
}

/// Whether every value of `found` is one of `wanted`.
[[nodiscard]] constexpr bool matches(Type found, Type wanted, const auto& types) {
    if (found.kind() != wanted.kind() || (found.has_default() && !wanted.has_default())) return false;
    if (found.non_null() == wanted.non_null() || found.is(Abstract::bottom) || wanted.is(Abstract::top)) return true;
    if (wanted.is(Abstract::eq)) return !found.is(Abstract::top);
    const std::optional<std::uint32_t> index = found.index();
    if (!index) return false;
    if (wanted.index()) return is_subtype(*index, *wanted.index(), types);
    return wanted.is(Abstract::struct_) ? types[*index].form == Form::struct_
                                        : wanted.is(Abstract::array) && types[*index].form == Form::array;
}

/// As in the text format.
[[nodiscard]] std::string describe(Type type);

}  // namespace oribi::wasm
