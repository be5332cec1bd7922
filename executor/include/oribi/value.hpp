#pragma once

#include <oribi/memory_view.hpp>
#include <oribi/source_line.hpp>
#include <oribi/types.hpp>

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>

namespace oribi {

/// A C++ type that is passed as one WebAssembly number. `bool` is an i32, and an enum is its underlying type.
template <class T>
concept Number = std::same_as<T, bool> || std::same_as<T, float> || std::same_as<T, double> ||
                 ((std::integral<T> || std::is_enum_v<T>) && (sizeof(T) == 4 || sizeof(T) == 8));

template <Number T>
inline constexpr ValueType value_type_of = std::floating_point<T> ? (sizeof(T) == 4 ? ValueType::f32 : ValueType::f64)
                                                                  : (sizeof(T) == 8 ? ValueType::i64 : ValueType::i32);

/// A typed WebAssembly value. Equality compares bits, so a NaN equals itself.
class Value {
public:
    template <Number T>
    Value(T number) noexcept : type_{value_type_of<T>} {
        bits_.set(number);
    }

    Value(ValueType type, Slot bits) noexcept : bits_{bits}, type_{type} {
        if (type != ValueType::v128) bits_.high = 0;
        if (type == ValueType::i32 || type == ValueType::f32) bits_.low &= 0xffff'ffff;
    }

    [[nodiscard]] ValueType type() const noexcept { return type_; }
    [[nodiscard]] const Slot& bits() const noexcept { return bits_; }

    template <class T>
    [[nodiscard]] T as() const noexcept {
        return bits_.get<T>();
    }

    friend bool operator==(const Value& a, const Value& b) noexcept {
        return a.type_ == b.type_ && a.bits_.low == b.bits_.low && a.bits_.high == b.bits_.high;
    }

private:
    Slot bits_{};
    ValueType type_;
};

/// What a reference refers to.
enum class Referent : std::uint8_t { null, function, host, i31, struct_, array, exception };

namespace detail {

/// The top 16 bits of a handle or an `i31` say what it refers to. No address has them.
inline constexpr unsigned referent_shift = 48;
[[nodiscard]] constexpr std::uint64_t marked(Referent referent, std::uint64_t bits) noexcept {
    return (0x9f60 + static_cast<std::uint64_t>(referent)) << referent_shift | bits;
}

}  // namespace detail

/// For a value of a reference type. It reads only the bits, so it needs no store.
[[nodiscard]] inline Referent referent_of(const Value& reference) noexcept {
    const auto bits = reference.as<std::uint64_t>();
    if (bits == 0) return Referent::null;
    if (reference.type() == ValueType::funcref) return Referent::function;
    if (reference.type() == ValueType::exnref) return Referent::exception;
    for (const Referent referent : {Referent::i31, Referent::struct_, Referent::array})
        if ((bits ^ detail::marked(referent, 0)) >> detail::referent_shift == 0) return referent;
    return Referent::host;
}

/// An `anyref` that holds the low 31 bits of a number.
[[nodiscard]] inline Value make_i31(std::int32_t number) noexcept {
    return {ValueType::anyref, {detail::marked(Referent::i31, static_cast<std::uint32_t>(number) << 1), 0}};
}

/// The number in a reference whose referent is an `i31`, with its sign extended.
[[nodiscard]] inline std::int32_t i31_of(const Value& reference) noexcept { return reference.as<std::int32_t>() >> 1; }

/// A reference as a parameter or the result of a host function.
template <ValueType type>
struct Reference {
    std::uint64_t bits = 0;

    operator Value() const noexcept { return {type, {bits, 0}}; }
};
using AnyRef = Reference<ValueType::anyref>;
using ExternRef = Reference<ValueType::externref>;

namespace core {
struct DebugInfo;
}

struct StackFrame {
    std::uint32_t function = 0;  ///< Its index in the module, imports first.
    std::string name;            ///< From the name section, an export or an import. May be empty, and is not escaped.
    /// If the module has DWARF, the offset in its binary of the last byte of the frame's instruction. Otherwise 0.
    std::uint32_t offset = 0;
    /// Empty until `Engine::add_source_lines`. If the module's compiler has inlined calls, the innermost comes first.
    std::vector<SourceLine> source;
    std::shared_ptr<const core::DebugInfo> debug_info;  ///< What that function reads.
};

struct Trap {
    TrapKind kind = TrapKind::host;
    std::string detail;                    ///< More than the kind says, or empty.
    std::optional<std::uint64_t> address;  ///< The first byte found out of bounds.
    std::vector<StackFrame> backtrace;     ///< Innermost first.
};

/// How a run ended.
struct Outcome {
    std::vector<Value> results;
    std::optional<std::int32_t> exit_code;  ///< Set if a host function called `Caller::exit`.
    std::optional<Trap> trap;
    bool interpreted = false;  ///< The interpreter ran it, and not native code.
    std::uint64_t fuel = 0;  ///< What it has used, if its engine is metered. After a trap, that is as of the last test.

    [[nodiscard]] bool ok() const noexcept { return !trap; }
};

}  // namespace oribi
