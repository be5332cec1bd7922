#pragma once

// How guest functions call each other: System V's convention as LLVM applies it, with the instance in `r13` and the
// number of frames left in `edi`. Several results travel through the transfer cells.

#include "compiler/baseline/assembler.hpp"

namespace oribi::baseline {

/// What a callee preserves, besides the instance.
inline constexpr std::array preserved_registers{rbx, rbp, r12, r14, r15};
/// The place of each in `layout::SavedRegisters`.
inline constexpr std::array<std::size_t, 5> places_of_preserved{0, 1, 2, 4, 5};

[[nodiscard]] inline Value transfer_cell(const wasm::Module& module, ValueType type, std::size_t position) {
    return Value::at(held_as(type), instance, layout::cell_offset(module.globals.size() + position));
}

/// Says where each argument of a call goes, in order.
class ArgumentPlaces {
public:
    static constexpr std::array<Xbyak::Reg64, layout::integer_argument_registers> integer_registers{rsi, rdx, rcx, r8,
                                                                                                    r9};
    static constexpr int vector_registers = layout::vector_argument_registers;

    /// Those on the stack start this far above the stack pointer.
    ArgumentPlaces(const wasm::Module& module, std::int64_t start) noexcept : module_{module}, start_{start} {}

    [[nodiscard]] Value next(ValueType declared) {
        const ValueType type = held_as(declared);
        if (Value{type}.is_integer()) {
            if (integers_ < integer_registers.size()) return Value::of(type, integer_registers[integers_++]);
        } else if (vectors_ < vector_registers) {
            return Value::of(type, Xbyak::Xmm{vectors_++});
        }
        if (module_.has_tail_calls) return transfer_cell(module_, type, transferred_++);
        const std::size_t size = type == ValueType::v128 ? 16 : 8;
        bytes_ = (bytes_ + size - 1) / size * size + size;
        return Value::at(type, rsp, start_ + bytes_ - size);
    }

    [[nodiscard]] static std::size_t stack_bytes(const wasm::Module& module, std::span<const ValueType> types) {
        ArgumentPlaces places{module, 0};
        for (const ValueType type : types) (void)places.next(type);
        return places.bytes_;
    }

private:
    const wasm::Module& module_;
    std::int64_t start_;
    std::size_t integers_ = 0;
    int vectors_ = 0;
    std::size_t transferred_ = 0;
    std::size_t bytes_ = 0;
};

/// Where a function with these results leaves one of them.
[[nodiscard]] inline Value result_place(const wasm::Module& module, std::span<const ValueType> types,
                                        std::size_t position) {
    const ValueType type = held_as(types[position]);
    if (types.size() > 1) return transfer_cell(module, type, position);
    return Value{type}.is_integer() ? Value::of(type, rax) : Value::of(type, xmm0);
}

}  // namespace oribi::baseline
