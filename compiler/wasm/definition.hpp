#pragma once

// The types that a module defines, and how their objects are laid out.

#include "compiler/wasm/opcodes.hpp"
#include "compiler/wasm/type.hpp"

namespace oribi::wasm {

/// An object starts with a header of 32 bits. An array's length comes next, and then its elements.
inline constexpr std::uint32_t length_offset = 4, elements_offset = 8;
/// Every object starts at a multiple of this many bytes, and takes a multiple of them.
inline constexpr std::uint32_t granule_bytes = 8;

/// In a struct, and among the operands of `array.new_fixed`.
inline constexpr std::uint32_t max_fields = 10'000;

[[nodiscard]] constexpr std::uint64_t whole_granules(std::uint64_t bytes) {
    return (bytes + granule_bytes - 1) / granule_bytes * granule_bytes;
}

/// A field of a struct, or the elements of an array.
struct Field {
    Type type;  ///< Its type on the operand stack.
    /// What it is in the heap. A reference takes 32 bits there.
    Shape stored = Shape::none;
    bool is_mutable = false;
    std::uint32_t offset = 0;

    [[nodiscard]] static Field of(Type type) noexcept;

    [[nodiscard]] unsigned bytes() const noexcept { return bytes_of(stored); }
    [[nodiscard]] bool is_packed() const noexcept { return stored < Shape::i32; }
    /// The size of an array that has so many of these.
    [[nodiscard]] std::uint64_t array_bytes(std::uint64_t length) const noexcept {
        return whole_granules(elements_offset + length * bytes());
    }
};

/// Gives each field its offset, and returns the size of the struct. An offset depends only on the fields before it, so
/// a subtype has the offsets of its supertype.
std::uint32_t lay_out(std::span<Field> fields) noexcept;

/// The type of a function, a struct or an array. That of a function also has a `Signature`.
struct Definition : Lineage {
    bool is_final = true;
    bool has_default = true;       ///< Every field has one.
    std::uint32_t base = 0;        ///< The supertype that has no other, or its own canonical index.
    std::uint32_t group_size = 0;  ///< The number of types in its recursion group, if it is the first of them.
    std::uint32_t bytes = 0;       ///< The size of a struct.
    std::vector<Field> fields;     ///< An array has one.

    /// The kind of the references to it.
    [[nodiscard]] ValueType kind() const noexcept {
        return form == Form::function ? ValueType::funcref : ValueType::anyref;
    }
};

}  // namespace oribi::wasm
