#pragma once

#include "compiler/baseline/operands.hpp"
#include "compiler/baseline/survey.hpp"

namespace oribi::baseline {

/// Compiles function bodies, one after another, and keeps its buffers between them. Each group of methods is defined in
/// the file that its comment names.
class FunctionCompiler {
public:
    explicit FunctionCompiler(Assembler& out) noexcept : out_{out}, stack_{out} {}

    void begin(const Links& links, std::uint32_t function);
    /// As `Compilation::advance`.
    [[nodiscard]] std::optional<Routine> advance();

private:
    static constexpr std::uint32_t no_handler = ~std::uint32_t{0};

    enum class Phase : std::uint8_t { survey, body, detours };

    /// A block that is open.
    struct Scope {
        std::size_t height;
        wasm::Types params;
        wasm::Types results;
        bool is_loop = false;
        std::uint32_t handler = no_handler;  ///< That of the innermost `try_table` or `try`, which may be this.
        bool is_try = false;
        Label label;
        Label otherwise;  ///< Where an `if` jumps when its condition is false, or a `catch` when it declines.
        Label pad;        ///< Where the current `br_table` moves the values for this block.

        [[nodiscard]] wasm::Types carried() const noexcept { return is_loop ? params : results; }
    };

    /// A `try_table` that has clauses, or a `try`.
    struct Handler {
        std::span<const wasm::Catch> clauses;
        std::uint32_t outer;
        std::uint32_t covered;  ///< The saved operands under its block.
        Label landing;
        bool is_reached = false;
    };

    /// Code after the function's return, for what is rare.
    struct Detour {
        Label start;
        Label back;
        /// The type of an indirect call that the runtime must finish. If it is absent, the detour reports a tick.
        std::optional<std::uint32_t> foreign_type;
        std::uint32_t loop = 0;  ///< As `Links::on_tick` takes it.
    };

    /// The card that the last store marked.
    struct Mark {
        std::uint32_t local = Value::no_local;
        std::uint32_t offset = 0;
    };

    // function.cpp: the frame, locals, and the choice of what follows.
    void enter();
    /// Each of these two does a part of its phase, and returns true after the last.
    [[nodiscard]] bool write_body();
    [[nodiscard]] bool write_detours();
    void leave();
    void restore_registers();
    [[nodiscard]] Routine finish();
    void pass(const Survey::Landmark& landmark);
    void step();
    void get_local();
    void set_local(bool keep);
    [[nodiscard]] const wasm::OpInfo& row() const noexcept { return *step_->info; }
    [[nodiscard]] const wasm::Traits& traits() const noexcept { return links_->module.traits(); }

    // roots.cpp: the root frame. These change `rax` and `rcx`, and not the flags.
    [[nodiscard]] const wasm::Roots& roots() const { return links_->module.body_of(function_).roots; }
    void open_root_frame();
    /// It changes `r11` alone.
    void close_root_frame();
    void follow_roots(std::uint32_t site);
    void cover(std::uint32_t operands);
    void load_root(const Value& to, std::int64_t offset);
    void store_root(std::int64_t offset, const Value& from);

    // tiering.cpp
    void take_notes();
    [[nodiscard]] bool leaves_loops() const noexcept;
    void count_work(const Survey::Block& block);
    /// Comes before a loop, so that all the operands are in their cells if the frame is handed over.
    void store_constant_operands();
    void report_tick(const Detour& detour);
    void hand_over();
    /// Points `rdx` at the counters of the next site in the notes.
    [[nodiscard]] Xbyak::RegExp next_counters();
    void count_entry();
    /// Does what `condition` does, for a branch.
    [[nodiscard]] Condition counted_condition();
    /// Counts the outcome in `eax`, and changes only the other scratch registers.
    void count_outcome();

    // control.cpp
    /// Pops an integer, and returns what holds if it is not zero.
    [[nodiscard]] Condition condition();
    /// Pushes a truth, or leaves it in the flags if the next instruction only tests it.
    void conclude(Condition holds);
    void open();
    void else_();
    void end();
    [[nodiscard]] Scope& scope(std::uint32_t depth) { return scopes_[scopes_.size() - 1 - depth]; }
    [[nodiscard]] Value place_of_carried(const Scope& target, std::size_t position) const;
    void carry(const Scope& target);
    void branch(Scope& target);
    void branch_if(Condition holds);
    void test_reference();
    void branch_table();
    void select();

    // calls.cpp
    void pass_arguments(const FunctionType& type);
    void finish_call(const FunctionType& type);
    void call();
    void call_indirect();
    /// Its cells are in `r8`.
    void call_execute(wasm::Op op, std::uint32_t index, std::uint32_t second);
    void execute_in_runtime(std::size_t operands, std::optional<ValueType> result = std::nullopt);

    // exceptions.cpp
    [[nodiscard]] Label& landing(std::uint32_t handler);
    void execute_on_transfer(wasm::Op op, std::uint32_t index, std::uint32_t second);
    void open_try();
    void throw_();
    /// Goes on at the landing of the innermost block's own handler.
    void land();
    void try_clauses();
    void catch_();
    void end_try();

    // objects.cpp
    void on_objects();
    void allocate();
    void execute_on_objects();
    /// Traps on null. It leaves the object's offset in `eax` and the heap's base in `rdx`.
    void find_object(const Value& reference);
    /// The same, for an array that is shifted so that this element is its first.
    void find_element(const Value& array, const Value& index);
    void load_field(const Value& to, const wasm::Field& field);
    void store_field(const wasm::Field& field, const Value& from);
    void get_field();
    void set_field();
    void jump_unless_instance(const Value& reference, Label& fails);
    void branch_on_cast();

    // state.cpp: memory, globals and tables.
    [[nodiscard]] Xbyak::RegExp address(const Value& base);
    void check_alignment(const Value& base);
    void load();
    void store();
    void modify();
    void mark_card(const Value& base, const Xbyak::RegExp& written);
    [[nodiscard]] Value global();
    /// Leaves the table's record in `rdx`.
    void find_table(std::uint32_t table);
    [[nodiscard]] Value table_element(std::uint32_t table, const Value& index, TrapKind kind);
    void state();

    // integers.cpp
    void integer();
    void compare();
    void arithmetic();
    void shift();
    void divide();
    void count_bits();
    void resize();

    // floats.cpp: scalars, and what vectors do in the same way.
    void floating();
    void compare_floats();
    void min_or_max(const Xbyak::Xmm& a, const Xbyak::Xmm& b);
    void multiply_and_add();
    void to_integer();
    void to_float();

    // vectors.cpp
    void vector();
    void load_vector(const Xbyak::RegExp& from, const Value& into);
    void store_lane(const Xbyak::RegExp& to, const Value& from);

    Assembler& out_;
    Operands stack_;
    Survey survey_;
    const Links* links_ = nullptr;
    std::uint32_t function_ = 0;
    Phase phase_ = Phase::survey;
    const Step* step_ = nullptr;
    std::span<const Survey::Landmark> landmarks_;  ///< Those that are still ahead.
    std::vector<Scope> scopes_;
    std::vector<Detour> detours_;  ///< Those that are still to be written.
    std::vector<Handler> handlers_;
    std::vector<Frame::Landing> landings_;  ///< Until `finish`, each has a handler in place of its offset.
    Label tail_exit_;
    Label hand_over_;
    const Notes* notes_ = nullptr;
    std::size_t counted_ = 0;       ///< How many of the sites in the notes have their code.
    std::vector<Value> arguments_;  ///< Where the function finds its own.
    std::size_t saved_registers_ = 0;
    std::int64_t locals_at_ = 0;
    std::int64_t saved_at_ = 0;
    Value depth_;                ///< How many frames are left for callees.
    Value root_frame_;           ///< Where the address of the root frame is kept.
    std::uint32_t covered_ = 0;  ///< What `wasm::Roots::follow` has given for the current step.
    std::optional<Condition> flags_;
    Mark mark_;
    bool alive_ = true;
};

}  // namespace oribi::baseline
