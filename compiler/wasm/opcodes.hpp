#pragma once

#include <oribi/types.hpp>

#include <array>

namespace oribi::wasm {

/// What an instruction does. Its row adds the shapes that it works on, so `add` serves ten instructions.
// clang-format off
enum class Op : std::uint8_t {
    // Typed by their context.
    unreachable, nop, block, loop, if_, else_, end, br, br_if, br_table, return_,
    call, call_indirect, call_ref, return_call, return_call_indirect, return_call_ref,
    try_table, throw_, throw_ref, try_, catch_, catch_all, delegate, rethrow,
    br_on_null, br_on_non_null, br_on_cast, br_on_cast_fail, ref_as_non_null, drop, select,
    local_get, local_set, local_tee, global_get, global_set, ref_null, ref_is_null, ref_func,
    table_get, table_set, table_grow, table_fill,
    // Typed by the struct, the array or the reference type that they name.
    struct_new, struct_new_default, array_new_fixed, array_new, array_new_default, array_new_data, array_new_elem,
    struct_get, struct_get_s, struct_get_u, struct_set, array_get, array_get_s, array_get_u, array_set, array_len,
    array_fill, array_copy, array_init_data, array_init_elem,
    ref_test, ref_cast, ref_eq, ref_i31, i31_get_s, i31_get_u, any_convert_extern, extern_convert_any,
    // Typed by their row, and by the width of their addresses.
    table_size, table_init, table_copy, elem_drop,
    memory_size, memory_grow, memory_init, memory_copy, memory_fill, data_drop, atomic_notify, atomic_wait,
    load, load_extend, load_splat, load_zero, load_lane, store, store_lane,
    atomic_add, atomic_sub, atomic_and, atomic_or, atomic_xor, exchange, compare_exchange,
    constant,
    eqz, eq, ne, lt, gt, le, ge,
    clz, ctz, popcnt, add, sub, mul, div, rem, and_, or_, xor_, shl, shr, rotl, rotr,
    abs, neg, ceil, floor, trunc, nearest, sqrt, min, max, copysign,
    wrap, extend, extend_low_bits, to_int, to_int_sat, to_float, demote, promote, reinterpret,
    // Vectors only.
    shuffle, swizzle, splat, extract_lane, replace_lane, not_, andnot, bitselect, any_true, all_true, bitmask,
    add_sat, sub_sat, avgr, q15mulr_sat, pmin, pmax, narrow, widen, extmul, extadd_pairwise, dot,
    madd, nmadd, dot_sat, dot_add,
};

enum class Shape : std::uint8_t { none, i8, i16, i32, i64, f32, f64, i8x16, i16x8, i32x4, i64x2, f32x4, f64x2 };

enum class Immediate : std::uint8_t {
    none, block_type, block_type_and_catches, label, labels, function, type, type_and_table, value_types, heap_type,
    local, global, tag, zero,
    struct_type, field, array_type, array_and_length, array_and_data, array_and_element, two_arrays,
    non_null_heap_type, label_and_cast,
    table, two_tables, element, element_and_table, memory, two_memories, data, data_and_memory,
    memarg, memarg_and_lane, lane, literal, shuffle,
};

/// What came after WebAssembly 1.0. The first line makes up 2.0, the second adds 3.0, and the third has two
/// proposals that programs use with it. Oribi does not run the last line.
enum class Feature : std::uint8_t {
    mvp, sign_extension, saturating_conversion, multi_value, bulk_memory, reference_types, simd,
    tail_calls, exceptions, function_references, memory64, multi_memory, relaxed_simd, extended_constants, garbage_collection,
    threads, legacy_exceptions,
    components,
};
// clang-format on

[[nodiscard]] constexpr bool is_call(Op op) { return op >= Op::call && op <= Op::return_call_ref; }
[[nodiscard]] constexpr bool is_tail_call(Op op) { return op >= Op::return_call && op <= Op::return_call_ref; }
/// Its index is a function's, and not a type's.
[[nodiscard]] constexpr bool is_direct_call(Op op) { return op == Op::call || op == Op::return_call; }
[[nodiscard]] constexpr bool calls_reference(Op op) { return op == Op::call_ref || op == Op::return_call_ref; }

[[nodiscard]] constexpr bool opens_block(Op op) {
    return (op >= Op::block && op <= Op::if_) || op == Op::try_table || op == Op::try_;
}
/// It ends one arm of a block and starts the next.
[[nodiscard]] constexpr bool divides_block(Op op) { return op == Op::else_ || op == Op::catch_ || op == Op::catch_all; }
[[nodiscard]] constexpr bool closes_block(Op op) { return op == Op::end || op == Op::delegate; }

[[nodiscard]] constexpr bool throws(Op op) { return op == Op::throw_ || op == Op::throw_ref || op == Op::rethrow; }

/// The instruction after it is not reached from it.
[[nodiscard]] constexpr bool never_goes_on(Op op) {
    return op == Op::unreachable || op == Op::br || op == Op::br_table || op == Op::return_ || is_tail_call(op) ||
           throws(op);
}

/// It may go on to the instruction after it, or jump.
[[nodiscard]] constexpr bool may_branch(Op op) {
    return op == Op::if_ || op == Op::br_if || (op >= Op::br_on_null && op <= Op::br_on_cast_fail);
}

/// An instruction of garbage collection, other than a branch.
[[nodiscard]] constexpr bool is_on_objects(Op op) { return op >= Op::struct_new && op <= Op::extern_convert_any; }
[[nodiscard]] constexpr bool allocates(Op op) { return op >= Op::struct_new && op <= Op::array_new_elem; }
/// The collector may move objects before the next instruction runs.
[[nodiscard]] constexpr bool may_collect(Op op) { return allocates(op) || (is_call(op) && !is_tail_call(op)); }

/// A load, a store, or both.
[[nodiscard]] constexpr bool is_access(Op op) { return op >= Op::load && op <= Op::compare_exchange; }
/// It loads a value, stores another in its place, and gives the first.
[[nodiscard]] constexpr bool is_modification(Op op) { return op >= Op::atomic_add && op <= Op::compare_exchange; }

/// Its result depends on its operands and immediates alone.
[[nodiscard]] constexpr bool is_computation(Op op) { return op > Op::constant; }

/// A backtrace may show a function at it, because it calls, throws or traps. An exception that no clause of a
/// `try_table` or a `try` takes goes on from its end.
[[nodiscard]] constexpr bool may_stop(Op op) {
    return op == Op::unreachable || closes_block(op) || is_call(op) || throws(op) || op == Op::ref_as_non_null ||
           (op >= Op::table_get && op < Op::constant) || op == Op::div || op == Op::rem || op == Op::to_int;
}

[[nodiscard]] constexpr bool is_vector(Shape shape) { return shape >= Shape::i8x16; }

/// The shape of one lane; a scalar is its own lane.
[[nodiscard]] constexpr Shape lane_of(Shape shape) {
    constexpr int distance = static_cast<int>(Shape::i8x16) - static_cast<int>(Shape::i8);
    return is_vector(shape) ? static_cast<Shape>(static_cast<int>(shape) - distance) : shape;
}

[[nodiscard]] constexpr bool is_float(Shape shape) { return lane_of(shape) >= Shape::f32; }

[[nodiscard]] constexpr unsigned bytes_of(Shape shape) {
    constexpr std::array<unsigned, 7> scalars{0, 1, 2, 4, 8, 4, 8};
    return is_vector(shape) ? 16 : scalars[static_cast<unsigned>(shape)];
}

[[nodiscard]] constexpr unsigned lanes_of(Shape shape) { return is_vector(shape) ? 16 / bytes_of(lane_of(shape)) : 1; }

/// The type that holds a shape on the operand stack.
[[nodiscard]] constexpr ValueType type_of(Shape shape) {
    if (is_vector(shape)) return ValueType::v128;
    if (is_float(shape)) return shape == Shape::f32 ? ValueType::f32 : ValueType::f64;
    return shape == Shape::i64 ? ValueType::i64 : ValueType::i32;
}

/// Everything that is known about one instruction.
struct OpInfo {
    std::uint32_t opcode = 0;  ///< Its prefix, if any, and then two hexadecimal digits, or three where it needs them.
    std::string_view name;
    Feature feature = Feature::mvp;  ///< The proposal that introduced the instruction.
    Op op = Op::nop;
    Immediate immediate = Immediate::none;
    std::array<Shape, 3> params{};  ///< Ended by `none`.
    Shape result = Shape::none;
    Shape stored = Shape::none;  ///< What a load or store has in memory, or the bits that are sign-extended.

    [[nodiscard]] constexpr unsigned arity() const {
        return (params[0] != Shape::none) + (params[1] != Shape::none) + (params[2] != Shape::none);
    }
    [[nodiscard]] constexpr bool is_signed() const { return name.ends_with("_s") || name.ends_with("_s_zero"); }
    /// An atomic access traps unless it is aligned. Only one thread uses a memory, so it is otherwise a plain one.
    [[nodiscard]] constexpr bool is_atomic() const { return feature == Feature::threads; }
    [[nodiscard]] constexpr bool takes_high_half() const { return name.find("_high_") != std::string_view::npos; }

    /// The vector that a lane immediate indexes.
    [[nodiscard]] constexpr Shape indexed() const { return params[immediate == Immediate::memarg_and_lane ? 1 : 0]; }
};

}  // namespace oribi::wasm
