#pragma once

#include "compiler/baseline/assembler.hpp"
#include "compiler/wasm/fuel.hpp"

#include <map>

namespace oribi::baseline {

/// An instruction that can be reached. The fields are those of `wasm::Instruction`, except as noted.
struct Step {
    const wasm::OpInfo* info;
    /// A place in `Survey::locals` or `Survey::blocks`.
    std::uint32_t index;
    /// A lane, or how many labels a `br_table` has or clauses a `try_table`.
    std::uint32_t second;
    /// The low bits of a literal, whose high ones are the two fields above; a static offset; a place in
    /// `Survey::labels` or `Survey::catches`; or one more than the place in the root frame of a `catch`'s exception.
    std::uint64_t bits;

    [[nodiscard]] std::uint64_t high_bits() const noexcept { return index | std::uint64_t{second} << 32; }
};

/// Decodes a function once, and notes what its frame will need. One object serves many functions.
class Survey {
public:
    /// One that the code uses. Others, which may be billions, cost nothing.
    struct Local {
        std::uint32_t index;
        Value home;
        std::uint64_t weight = 0;  ///< Its uses, of which those in loops count for more.
        bool read_unset = false;   ///< Some path may read its initial value.
        std::uint32_t set_in = 0;  ///< A block that sets it. What follows the set in that block reads no initial value.
        /// Its place in the root frame, if it lives there. `home` then serves only on entry and to hand it over.
        std::optional<std::int64_t> root;
    };

    struct Block {
        wasm::Types params;
        wasm::Types results;
        bool is_loop = false;
        bool open = true;
        bool is_outer_loop = false;  ///< It is a loop, and in no other.
        bool has_inner_loop = false;
        std::uint32_t site = 0;   ///< Set for a loop.
        std::uint32_t steps = 0;  ///< For a loop, or the function's own block: those that are in no inner loop.
    };

    /// A step that pays for a stretch, or whose site a backtrace or the root frame may need.
    struct Landmark {
        std::uint32_t step;
        std::uint32_t site;
        bool starts_site;  ///< Backtraces need it.
        std::uint32_t fuel;
        bool tests_fuel;
    };

    void begin(const wasm::Module& module, std::uint32_t function, bool counts_branches);
    /// Reads at most so many instructions. True after the last.
    [[nodiscard]] bool advance(std::size_t instructions);

    std::vector<Step> steps;
    std::vector<Local> locals;
    std::vector<Block> blocks;  ///< The first is never open, and the second is the function's.
    std::vector<std::uint32_t> labels;
    std::vector<wasm::Catch> catches;
    std::vector<Landmark> landmarks;
    std::vector<std::uint32_t> outer_loops;  ///< Their sites.
    std::vector<Notes::Counted> counted;     ///< Empty unless the code counts branches.
    std::uint32_t counters = 0;
    std::size_t outgoing_bytes = 0;  ///< The most that a call needs at the stack pointer.
    bool calls = false;

private:
    void note_landmark(const wasm::Instruction& instruction);
    void note(const wasm::Instruction& instruction, Step& step);
    void open(wasm::Types params, wasm::Types results, bool is_loop);
    void open_loop(const wasm::Instruction& instruction);
    void close();
    void count(std::uint32_t outcomes);
    void note_call(const FunctionType& type);
    Local& use(std::uint32_t index, Step& step);

    const wasm::Module* module_ = nullptr;
    std::uint32_t function_ = 0;
    std::optional<wasm::InstructionReader> code_;
    wasm::DeadCode dead_code_;
    std::optional<wasm::Stretches> stretches_;
    std::size_t paying_ = 0;  ///< The landmark that pays for the latest stretch.
    bool has_source_lines_ = false;
    bool saves_operands_ = false;
    bool counts_branches_ = false;
    bool alive_ = true;
    std::vector<std::uint32_t> open_;
    std::vector<std::uint32_t> loops_;
    // By a local's index, 1 + its place in `locals`. The vector is never longer than the code.
    std::vector<std::uint32_t> near_locals_;
    std::map<std::uint32_t, std::uint32_t> far_locals_;
};

}  // namespace oribi::baseline
