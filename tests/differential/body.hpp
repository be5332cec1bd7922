#pragma once

#include "tests/differential/plan.hpp"

#include <functional>
#include <map>

namespace oribi::differential {

/// Writes one function as a random tree. A statement leaves the stack as it was, and an expression pushes one value.
class Body {
public:
    Body(Random& random, Plan& plan, std::uint32_t function, unsigned effort);

    [[nodiscard]] std::vector<std::byte> write() &&;

private:
    struct Option {
        unsigned weight;  ///< 0 rules it out.
        std::function<void()> write;
    };

    struct Label {
        Types takes;
        bool open = true;  ///< A branch to it cannot escape a loop's counter.
        bool is_catch = false;
    };

    static constexpr unsigned when(bool possible, unsigned weight) { return possible ? weight : 0; }
    void choose(std::initializer_list<Option> options);
    /// False once the effort is used up, or the tree is deep enough.
    [[nodiscard]] bool spend();
    /// Whether to write something that is likely to trap. A module of any size has about as many such places.
    [[nodiscard]] bool dare() { return random_.below(plan_.effort) < 6; }
    [[nodiscard]] bool is_main() const { return function_ + 1 == plan_.functions.size(); }
    std::uint32_t add_local(ValueType type);
    [[nodiscard]] std::uint32_t variable(ValueType type);

    // statements.cpp
    void statements(unsigned most);
    void statement();
    void consume(const Types& types);
    void assign_global();
    void discard_load();
    void grow();
    void table_statement();
    void host_call();
    void bulk_operands(bool fills);
    void bulk_call();
    void assert_call();
    void int128_call();
    void show_state();
    void to_i64(ValueType type);

    // control.cpp
    void open(Named kind, const FunctionType& type, bool open_label = true);
    void close();
    void block(const Types& results);
    void if_else(const Types& results);
    void multi_value_block();
    void loop();
    void branch();
    void branch_table();
    [[nodiscard]] std::uint32_t open_label();
    [[nodiscard]] std::optional<std::uint32_t> affordable_callee();
    void arguments(std::uint32_t function);
    void call(std::uint32_t function);
    void budgeted_call();
    void table_index(std::uint32_t function);
    void recur();

    // idioms.cpp
    void sweep();
    void stencil();
    void fields();
    void interpreter_loop();

    // wasm3.cpp
    void try_table();
    void legacy_try();
    void throw_();
    void wait_or_notify();
    void test_reference();
    void typed_reference(std::uint32_t function);
    /// Converts the i32 on the stack.
    void to_address(ValueType type);
    void memory_statement();
    void gather_memories();

    // objects.cpp
    /// An array whose elements pass the test, if there is one.
    [[nodiscard]] std::optional<std::uint32_t> some_array(const std::function<bool(const wasm::Field&)>& wanted);
    void allocation(std::uint32_t type);
    /// Pushes a reference to this type, which is seldom null.
    void object(std::uint32_t type);
    void any_reference();
    /// Writes a heap type at random, for a cast of an `anyref`.
    void cast_target();
    void element_index();
    void read_field(std::uint32_t type, std::uint32_t field);
    /// Pushes a value that has to do with an object, or else a leaf.
    void from_object(ValueType type);
    void object_statement();
    void array_statement();
    void cast_statement();
    /// Makes an i64 of the `anyref` on the stack, and of some of what it refers to.
    void digest_object(unsigned depth, std::optional<std::uint32_t> likely = {});

    // expressions.cpp
    void expression(ValueType type);
    void expressions(const Types& types);
    void leaf(ValueType type);
    void condition();
    void masked(std::uint32_t mask);
    void pointer();
    void address(bool daring);
    void address() { address(dare()); }
    void select(ValueType type);
    void reference(ValueType type);
    void computation(ValueType type);
    void access(std::optional<ValueType> loaded);
    void operand(const wasm::OpInfo& row, unsigned index);
    void instruction(const wasm::OpInfo& row);
    [[nodiscard]] std::uint32_t offset();
    [[nodiscard]] std::vector<const wasm::OpInfo*> rows(const std::function<bool(const wasm::OpInfo&)>& wanted) const;

    Random& random_;
    Plan& plan_;
    const Themes& themes_;
    const std::uint32_t function_;
    const FunctionType type_;
    Writer out_;
    int effort_;
    unsigned depth_ = 0;
    unsigned tries_ = 0;  // Around this point.

    Types locals_;                          // The first two are pointers.
    std::vector<std::uint32_t> variables_;  // The locals that hold any value.
    std::vector<std::uint32_t> counters_;   // The counters of the loops around this point.
    std::set<std::uint32_t> assigned_;
    std::map<std::uint32_t, std::uint32_t> holders_;  // By type, a local that mostly holds an object of it.
    std::vector<Label> labels_;

    std::uint64_t repeats_ = 1;  // How often this point runs at most in one call.
    std::uint64_t steps_ = 0;
};

}  // namespace oribi::differential
