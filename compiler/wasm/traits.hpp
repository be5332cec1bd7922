#pragma once

#include <oribi/rules.hpp>

namespace oribi::wasm {

/// What each `Semantics` implies, so that a compiler or the runtime asks for the property that it relies on and never
/// for a name. The defaults are those of WebAssembly 2.0.
struct Traits {
    /// The rule set that admits every module that may run with these semantics.
    Rules widest_rules = Rules::wasm2;

    // How instructions behave.

    /// `min`, `max` and the rounding operators return a NaN operand unchanged, even a signalling one.
    bool keeps_signalling_nans = false;
    /// A signed truncation checks its lower bound before it drops the fraction, so -2147483648.5 traps as an `i32`.
    bool checks_bound_before_truncating = false;
    /// `memory.grow` reads its operand as signed, and a negative one shrinks the memory.
    bool memory_may_shrink = false;
    /// A function may end in a tail call, even of a function in another instance.
    bool allows_tail_calls = false;

    // What an instance is.

    /// Every run gets a fresh instance, so the module cannot be in a store.
    bool fresh_instance_per_run = false;
    /// Nobody sees the memory or the globals after a trap, nor which access trapped, so writes may be reordered.
    bool discards_state_at_trap = false;
    /// The table never changes, and only the module's own code calls through it.
    bool constant_table = false;
    /// Every import is a host function, so a call of one never enters another instance and never throws into the guest.
    bool imports_only_host_functions = false;

    // How a run is bounded.

    /// A run that names no limits gets the pages and the call depth of a default `Limits`.
    bool defaults_to_chain_limits = false;
    /// The stack is sized for the largest frame at the greatest depth, so code need not probe it and it cannot run out.
    bool stack_always_suffices = false;

    // What native code does.

    /// Each store to linear memory marks a card, which tells the reset what to restore.
    bool marks_cards = false;
    /// Optimised code handles the common cases of an import that is a `Builtin` without calling the host.
    bool inlines_builtins = false;
    /// A hot function moves to optimised code on its own, even while it runs. Otherwise the module changes tier as a
    /// whole, after baseline code has counted its branches.
    bool tiers_by_function = true;
};

inline constexpr Traits wasm2_traits{};

inline constexpr Traits wasm3_traits{.widest_rules = Rules::wasm3, .allows_tail_calls = true};

inline constexpr Traits antelope_traits{
    .widest_rules = Rules::antelope_deployed,
    .keeps_signalling_nans = true,
    .checks_bound_before_truncating = true,
    .memory_may_shrink = true,
    .fresh_instance_per_run = true,
    .discards_state_at_trap = true,
    .constant_table = true,
    .imports_only_host_functions = true,
    .defaults_to_chain_limits = true,
    .stack_always_suffices = true,
    .marks_cards = true,
    .inlines_builtins = true,
    .tiers_by_function = false,
};

[[nodiscard]] constexpr const Traits& traits_of(Semantics semantics) noexcept {
    if (semantics == Semantics::antelope) return antelope_traits;
    return semantics == Semantics::wasm2 ? wasm2_traits : wasm3_traits;
}

}  // namespace oribi::wasm
