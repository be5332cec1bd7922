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
        const bool is_free = op == Op::nop || op == Op::else_ || op == Op::end || (opens_block(op) && op != Op::if_);
        const Function* const callee = is_direct_call(op) ? &module_->functions[instruction.index] : nullptr;
        const std::uint32_t price = is_free ? 0 : 1 + (callee != nullptr ? callee->price : 0);
        next_tests_ |= callee != nullptr && callee->tests_fuel;
        const bool starts = price != 0 && (is_closed_ || next_tests_ || total_ + std::uint64_t{price} > highest_price);
        total_ = starts ? price : total_ + price;
        is_closed_ = (is_closed_ && !starts) || op == Op::loop || op == Op::else_ || op == Op::end || may_branch(op);
        if (starts) tests_ = std::exchange(next_tests_, false);
        next_tests_ |= op == Op::loop;
        return starts;
    }

    /// What the latest stretch costs so far.
    [[nodiscard]] std::uint32_t total() const noexcept { return total_; }
    [[nodiscard]] bool tests() const noexcept { return tests_; }

private:
    const Module* module_;
    std::uint32_t total_ = 0;
    bool is_closed_ = true;
    bool tests_ = false;
    bool next_tests_;
};

}  // namespace oribi::wasm
