#pragma once

// What generated code and the runtime agree on about a store's heap, where structs, arrays and exceptions are.
//
// A traced reference has 32 bits, with zeros above them where it is held in 64:
//
//     0            null
//     ...xxx1      an `i31`
//     ...xx10      a small number of the host's
//     ...x000      the offset of an object from the heap's base
//
// Whatever the heap holds, the host is safe. Every offset of 32 bits is mapped, and so is a struct's reach beyond it.
// What code finds there leads only to the tables below the base, with an index that it masks.

#include <cstddef>
#include <cstdint>

namespace oribi::layout {

inline constexpr std::uint32_t i31_tag = 1, small_number_tag = 2, reference_tags = 3;

/// The address space from the base on.
inline constexpr std::uint64_t heap_reach = (std::uint64_t{1} << 32) + (256 << 10);

/// An object's header is four times the number of its type in the store, plus its `wasm::Form`. Null has the header 0.
inline constexpr std::uint32_t header_shift = 2, form_mask = 3;
inline constexpr std::uint32_t max_store_types = 1 << 20;
inline constexpr std::uint32_t header_mask = (max_store_types - 1) << header_shift;

/// In the heap a `funcref` is the function's number in the store, and null is 0.
inline constexpr std::uint32_t max_store_functions = 1 << 22;

/// Code allocates by moving the cursor, and leaves that to the runtime if the object would end beyond the limit.
struct HeapRoom {
    std::uint64_t cursor;
    std::uint64_t limit;
};

/// Before code stores a traced reference in an object, it sets the byte of the *card* that holds the field.
inline constexpr unsigned heap_card_shift = 9;

// These are offsets from the base.
inline constexpr std::int64_t heap_cursor_offset = -std::int64_t{sizeof(HeapRoom)};
inline constexpr std::int64_t heap_limit_offset = heap_cursor_offset + std::int64_t{offsetof(HeapRoom, limit)};
inline constexpr std::int64_t heap_cards_offset = -4096 - (std::int64_t{1} << (32 - heap_card_shift));

/// A table for each depth has, at a type's masked header, the header of its supertype of that depth, or else 0. The
/// tables are a little out of step, so that they do not share their sets in the cache.
inline constexpr unsigned supertype_tables = 64;
[[nodiscard]] constexpr std::int64_t supertypes_offset(unsigned depth) {
    return heap_cards_offset - (depth + std::int64_t{1}) * ((std::int64_t{max_store_types} << header_shift) + 320);
}

/// The address of each function's `FunctionRef`, by its number.
inline constexpr std::int64_t heap_functions_offset =
    supertypes_offset(supertype_tables - 1) - std::int64_t{max_store_functions} * std::int64_t{sizeof(void*)};

/// The header of each of a module's types is this far from its `Instance`.
[[nodiscard]] constexpr std::int64_t type_header_offset(std::uint32_t type) {
    return -(type + std::int64_t{1}) * std::int64_t{sizeof(std::uint32_t)};
}

}  // namespace oribi::layout
