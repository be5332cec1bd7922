#pragma once

// What instructions cost in fuel, and where it is paid. Every engine takes both from here.

#include "compiler/wasm/bulk_fuel.hpp"
#include "compiler/wasm/instruction.hpp"

#include <utility>

namespace oribi::wasm {

/// The most that a stretch or a call of a host function costs, so that it fits in an instruction.
inline constexpr std::uint32_t highest_price = 1 << 30;

/// Cuts a function into *stretches*, each of which is paid for as a whole before its first instruction. A stretch has
/// no label and no branch inside it, so a run that ends well has paid for exactly the instructions that it has
/// executed.
///
/// Only some stretches then *test* whether the fuel has run out: the first of each loop, the first of a function that
/// calls guest code, and one that starts at each call of a host function. Whatever never ends passes a test again and
/// again.
class Stretches {
public:
    Stretches(const Module& module, std::uint32_t function) noexcept
        : module_{&module}, next_tests_{module.body_of(function).calls_guest} {}

    /// Takes each instruction that can be reached, in turn. True if it is the first of a stretch.
    [[nodiscard]] bool add(const Instruction& instruction) noexcept {
        const Op op = instruction.info->op;
        const Function* const callee = is_direct_call(op) ? &module_->functions[instruction.index] : nullptr;
        const std::uint32_t price = own_price(instruction) + (callee != nullptr ? callee->price : 0);
        next_tests_ |= callee != nullptr && callee->tests_fuel;
        const bool starts = price != 0 && (is_closed_ || next_tests_ || total_ + std::uint64_t{price} > highest_price);
        total_ = starts ? price : total_ + price;
        is_closed_ =
            (is_closed_ && !starts) || op == Op::loop || divides_block(op) || closes_block(op) || may_branch(op);
        if (starts) tests_ = std::exchange(next_tests_, false);
        next_tests_ |= op == Op::loop;
        return starts;
    }

    /// What the latest stretch costs so far.
    [[nodiscard]] std::uint32_t total() const noexcept { return total_; }
    [[nodiscard]] bool tests() const noexcept { return tests_; }

private:
    // A `try` has a price, so that a test which is due is made before its handlers, which some engines find dead.
    [[nodiscard]] std::uint32_t own_price(const Instruction& instruction) const noexcept {
        const Op op = instruction.info->op;
        if (op == Op::nop || op == Op::block || op == Op::loop || op == Op::try_table || divides_block(op) ||
            closes_block(op))
            return 0;
        if (op != Op::struct_new_default) return 1;
        return 1 + static_cast<std::uint32_t>(fuel_for_bytes(module_->definitions[instruction.index].bytes));
    }

    const Module* module_;
    std::uint32_t total_ = 0;
    bool is_closed_ = true;
    bool tests_ = false;
    bool next_tests_;
};

}  // namespace oribi::wasm
