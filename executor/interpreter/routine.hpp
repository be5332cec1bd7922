#pragma once

// The interpreter's form of a function: steps on a frame of cells, which holds the locals and then the operand stack.

#include "compiler/wasm/opcodes.hpp"
#include "executor/interpreter/interpreter.hpp"

namespace oribi::interpreter {

struct Step;

/// A function, and the type that its caller expects.
struct Callee {
    const layout::FunctionRef* reference = nullptr;
    std::uint32_t type = 0;
};

/// The interpreter's state during one activation, which is one entry of a run into an instance.
struct Machine {
    const Program& program;
    layout::Instance& instance;
    Supervisor& supervisor;
    std::uint32_t depth;  ///< Frames left.
    wasm::Traits traits;
    Callee successor;  ///< The function that was just tail-called, if any. Its arguments are in the transfer cells.
    std::uint32_t site = 0;  ///< Where the function that has just been left was, if its module has source lines.
};

/// Executes a step and perhaps its successors. Returns the step to go on with, or null to leave the function.
/// It never throws, but `noexcept` would rule out guaranteed tail calls.
using Handler = const Step* (*)(const Step* step, std::byte* frame, Machine& machine, const MemoryView& memory,
                                const std::atomic<bool>& stop);

/// Unless its handler says otherwise, `out`, `a`, `b` and `c` are offsets in bytes into the frame.
struct Step {
    Handler handler = nullptr;
    std::uint32_t out = 0;  ///< For a jump, the signed distance to its target in steps.
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t c = 0;
    std::uint64_t immediate = 0;
};

struct Routine {
    std::vector<Step> steps;
    std::uint32_t params = 0;
    std::uint32_t locals = 0;  ///< Parameters included. The results end up after them.
    std::uint32_t results = 0;
    std::uint32_t frame_cells = 0;
    const wasm::Roots* roots = nullptr;  ///< Set if it has a root frame, whose address is in the last cell but one.
    bool keeps_site = false;             ///< The frame's last cell has the site that it is at.
    bool wide = false;                   ///< It handles vectors, so it moves whole cells and not just their low halves.
};

/// An upper bound that needs no translation.
[[nodiscard]] std::uint64_t frame_cells(const wasm::Module& module, std::uint32_t function);

/// Makes the routine of a function, a little at a time.
class Translation {
public:
    virtual ~Translation() = default;
    /// Does a few thousand instructions. After the last it returns the routine.
    [[nodiscard]] virtual std::optional<Routine> advance() = 0;
};

[[nodiscard]] std::unique_ptr<Translation> start_translation(const wasm::Module& module, std::uint32_t function);

/// The handlers of a row that computes or accesses memory. Those of the forms that it lacks are null.
struct RowHandlers {
    /// `out` = `a`, `b`, `c`. An access has its static offset in `c`, and a lane is in `immediate`. The third operand
    /// of an access follows `b`.
    Handler plain = nullptr;
    /// `immediate` takes the place of `b`.
    Handler with_constant = nullptr;
    /// An access to any memory. It has its static offset in `immediate`, and `c` is 256 times the memory plus the lane.
    Handler far = nullptr;
    /// A comparison that jumps, by whether `b` is constant and whether the jump is on false.
    std::array<std::array<Handler, 2>, 2> branch{};
};

[[nodiscard]] const RowHandlers& handlers_of(const wasm::OpInfo& row) noexcept;

/// The handlers that no row describes. Pairs are indexed by `Routine::wide`.
struct ControlHandlers {
    Handler constant;                   ///< The eight bytes at `out` = `immediate`.
    std::array<Handler, 2> move;        ///< `out` = `a`.
    Handler move_many;                  ///< `b` cells from `a` down to `out`.
    std::array<Handler, 2> select;      ///< `out` = `c` ? `a` : `b`.
    std::array<Handler, 2> global_get;  ///< `out` = global `b`, which is imported if `c`.
    std::array<Handler, 2> global_set;  ///< That global = `a`.
    Handler jump;
    Handler
        jump_table;  ///< Takes jump `a` of the `b` + 1 after it, with `immediate` cells from `c` to that jump's `a`.
    Handler leave;
    Handler unreachable;
    // These three have a distance from the root frame in `immediate`.
    Handler load_root;   ///< `out` = that slot. The frame's address is at `b`.
    Handler store_root;  ///< That slot = `a`.
    Handler cover;       ///< The root stack's top is set there.
    Handler pay;         ///< Function `b` pays the fuel in `immediate`, and tests it if `c` is set.
    Handler state;       ///< The `wasm::Op` in `immediate` with indexes `b` and `c`. Operands and result are at `a`.
};

[[nodiscard]] const ControlHandlers& control_handlers() noexcept;

/// Calls function `b`; or with type `b`, the reference at `c` or the element `c` of table `immediate`. The arguments
/// start at `a`, and so will the results. `out` is how many there are for a tail call, and otherwise the landing.
[[nodiscard]] Handler call_handler(wasm::Op op, const wasm::Traits& traits) noexcept;

/// A landing is the distance to the steps of the clauses around it, or 0 if there are none.
struct ExceptionHandlers {
    Handler throw_;      ///< The `wasm::Op` in `immediate`, with tag `b` and operands at `a`. `out` is the landing.
    Handler try_clause;  ///< Jumps if it catches tag `b`, with the values at `a`, and the reference too if `c`.
    Handler decline;     ///< Follows the last clause. `out` is the landing.
};

[[nodiscard]] const ExceptionHandlers& exception_handlers() noexcept;

}  // namespace oribi::interpreter
