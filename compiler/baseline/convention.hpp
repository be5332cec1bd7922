#pragma once

// How guest functions call each other: System V's convention as LLVM applies it, with the instance in `r13` and the
// number of frames left in `edi`. Several results travel through `Instance::results`.

#include "compiler/baseline/assembler.hpp"

namespace oribi::baseline {

/// What a callee preserves, besides the instance.
inline constexpr std::array preserved_registers{rbx, rbp, r12, r14, r15};

/// Says where each argument of a call goes, in order.
class ArgumentPlaces {
public:
    static constexpr std::array integer_registers{rsi, rdx, rcx, r8, r9};
    static constexpr int vector_registers = 8;

    /// Those that find no register start this far above the stack pointer.
    explicit ArgumentPlaces(std::int64_t start) noexcept : start_{start} {}

    [[nodiscard]] Value next(ValueType declared) {
        const ValueType type = held_as(declared);
        if (Value{type}.is_integer()) {
            if (integers_ < integer_registers.size()) return Value::of(type, integer_registers[integers_++]);
        } else if (vectors_ < vector_registers) {
            return Value::of(type, Xbyak::Xmm{vectors_++});
        }
        const std::size_t size = type == ValueType::v128 ? 16 : 8;
        bytes_ = (bytes_ + size - 1) / size * size + size;
        return Value::at(type, rsp, start_ + bytes_ - size);
    }

    [[nodiscard]] static std::size_t stack_bytes(std::span<const ValueType> types) {
        ArgumentPlaces places{0};
        for (const ValueType type : types) (void)places.next(type);
        return places.bytes_;
    }

private:
    std::int64_t start_;
    std::size_t integers_ = 0;
    int vectors_ = 0;
    std::size_t bytes_ = 0;
};

/// Calls `visit` with the position and the place of each of a function's results.
void for_each_result(Assembler& out, std::span<const ValueType> types, auto visit) {
    if (types.size() == 1) {
        const ValueType type = held_as(types[0]);
        return visit(0, Value{type}.is_integer() ? Value::of(type, rax) : Value::of(type, xmm0));
    }
    if (!types.empty()) out.mov(rax, ptr[instance + offsetof(layout::Instance, results)]);
    for (std::size_t i = 0; i < types.size(); ++i) visit(i, Value::at(held_as(types[i]), rax, i * sizeof(Slot)));
}

}  // namespace oribi::baseline
