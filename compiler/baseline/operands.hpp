#pragma once

#include "compiler/baseline/assembler.hpp"

#include <bit>

namespace oribi::baseline {

/// The operand stack while it is compiled. An operand is a constant, in a register of its own, in the frame's cell for
/// its height, or still in the home of the local that it was read from. Only the top few are ever in a register or a
/// local, so no instruction looks at more than those.
class Operands {
public:
    explicit Operands(Assembler& out) noexcept : out_{out} {}

    /// The cells start this far above the stack pointer.
    void start(std::int64_t cells, std::int64_t cell_bytes) {
        values_.clear();
        spilled_ = held_ = 0;
        cells_ = cells;
        cell_bytes_ = cell_bytes;
    }

    /// Frees the registers of what the last instruction popped. `aim` is the home of the local that gets this one's
    /// result, if that is a register.
    void next_instruction(const Value* aim) noexcept {
        in_use_ = 0;
        aim_ = aim;
    }

    [[nodiscard]] std::size_t height() const noexcept { return values_.size(); }
    [[nodiscard]] std::span<const Value> top(std::size_t count) const noexcept {
        return std::span{values_}.last(count);
    }
    [[nodiscard]] Value cell(ValueType type, std::size_t height) const {
        return Value::at(held_as(type), rsp, cells_ + cell_bytes_ * static_cast<std::int64_t>(height));
    }

    /// It may change the scratch registers.
    void push(const Value& value) {
        if (values_.size() - spilled_ == window) spill(spilled_++);
        held_ |= bit_of(value);
        values_.push_back(value);
    }

    Value pop() noexcept {
        const Value value = values_.back();
        values_.pop_back();
        spilled_ = std::min(spilled_, values_.size());
        held_ &= ~bit_of(value);
        in_use_ |= bit_of(value);
        return value;
    }

    void drop_to(std::size_t height) noexcept {
        while (values_.size() > height) pop();
    }
    /// Makes the stack this high, with values of these types in the cells above that.
    void resume(std::size_t height, std::span<const ValueType> types);

    // None of the following changes the flags.

    /// Leaves nothing in a register or a local, so that the stack is the same on every path through a block.
    void spill_all();
    /// Before a call, whose operands are the top `kept`.
    void free_registers(std::size_t kept);
    /// The operand at a height is in its cell from now on, where the caller puts it.
    [[nodiscard]] Value move_to_cell(std::size_t height);
    /// Before a local changes.
    void detach(std::uint32_t local);

    /// A register that holds no operand.
    [[nodiscard]] Value fresh(ValueType type);
    /// A register that holds the value, and may not be changed.
    [[nodiscard]] Value loaded(const Value& value);
    /// A register for the instruction's result. It may be an operand's, so it is written after they are read.
    [[nodiscard]] Value result(ValueType type);
    /// A register for the instruction's result that starts as `value`. Changing it does not change `other`.
    [[nodiscard]] Value result_from(const Value& value, const Value& other = {});

private:
    static constexpr std::size_t window = 16;
    // A bit for each general register, and then for each vector register.
    static constexpr std::uint32_t integer_pool = 0x0000'0fc0;  // rsi, rdi and r8 to r11
    static constexpr std::uint32_t vector_pool = 0xff00'0000;   // xmm8 to xmm15

    [[nodiscard]] static std::uint32_t pool_of(ValueType type) noexcept {
        return Value{type}.is_integer() ? integer_pool : vector_pool;
    }
    /// 0 unless it has a register of its own.
    [[nodiscard]] static std::uint32_t bit_of(const Value& value) noexcept {
        if (!value.is_register() || value.local != Value::no_local) return 0;
        return 1U << (value.in == Value::In::xmm ? 16 + value.code : value.code);
    }

    Value take(ValueType type, std::uint32_t candidates);
    void spill(std::size_t height);

    Assembler& out_;
    std::vector<Value> values_;
    std::size_t spilled_ = 0;   ///< Below this height there are only constants and cells.
    std::uint32_t held_ = 0;    ///< The registers of the stack's values.
    std::uint32_t in_use_ = 0;  ///< Those of the current instruction.
    const Value* aim_ = nullptr;
    std::int64_t cells_ = 0;
    std::int64_t cell_bytes_ = 0;
};

}  // namespace oribi::baseline
