#pragma once

#include "compiler/wasm/dialect.hpp"
#include "compiler/wasm/module.hpp"

namespace oribi::wasm {

using Types = std::span<const ValueType>;

/// A clause of a `try_table`.
struct Catch {
    static constexpr std::uint32_t any_tag = ~std::uint32_t{0};

    std::uint32_t tag;
    bool with_reference;  ///< The exception itself follows its values.
    std::uint32_t label;  ///< Counted from outside the `try_table`.
};

/// An instruction with its immediates. Only the fields that its row's `Immediate` names are set.
struct Instruction {
    const OpInfo* info = nullptr;
    /// The first index, or an access's memory. A type's is canonical, and `br_table` has its default here.
    std::uint32_t index = 0;
    /// The table of `call_indirect`, what an `init` writes to, or what a `copy` reads from. For a struct it is a field,
    /// for an array a length, a segment or another array, and for a cast the bits of `type`.
    std::uint32_t second = 0;
    std::uint64_t offset = 0;
    std::uint8_t lane = 0;
    std::array<std::uint64_t, 2> bits{};   ///< A literal, zero-extended, or the lanes of a shuffle.
    Types params;                          ///< A block's parameters.
    Types results;                         ///< A block's results, or the type that `select` or `ref.null` names.
    const Signature* signature = nullptr;  ///< The function type that a block names, if it names one.
    Type type;                             ///< Otherwise the one result as declared, if there is one.
    Type source;                           ///< What `br_on_cast` casts from. It casts to `type`.
    std::span<const std::uint32_t> labels;
    std::span<const Catch> catches;
};

/// Decodes instructions, and checks that their immediates are in range.
class InstructionReader {
public:
    InstructionReader(const Module& module, const Dialect& dialect, Reader in) noexcept
        : module_{module}, dialect_{dialect}, in_{in} {}

    /// For the body of a function in a module that is known to be valid.
    InstructionReader(const Module& module, std::uint32_t function)
        : InstructionReader{module, Dialect{module.traits().widest_rules},
                            Reader{module.body_of(function).code, module.binary.data()}} {}

    [[nodiscard]] bool done() const noexcept { return in_.done(); }
    [[nodiscard]] const Reader& reader() const noexcept { return in_; }

    /// Names the last instruction that was read, or the function before the first, among all those of the module.
    [[nodiscard]] std::uint32_t site() const noexcept { return static_cast<std::uint32_t>(in_.offset()); }

    /// The result is valid until the next call.
    const Instruction& next() {
        // Two instructions in three take one of these two ways, and are not worth a call.
        const std::uint8_t first = in_.byte();
        const OpInfo* const row = current_.info = common_rows[first];
        if (row != nullptr && row->immediate == Immediate::local)
            current_.index = in_.u32();
        else if (row != nullptr && row->immediate == Immediate::none)
            current_.results = {};
        else
            read_rest(first);
        return current_;
    }

private:
    /// The rows of one byte that every rule set has.
    static const std::array<const OpInfo*, 0x100> common_rows;

    void read_rest(std::uint8_t first);
    const OpInfo& rare_opcode(std::uint8_t first);
    void block_type();
    void catches();
    void one_result(Type type);
    void memarg();
    void literal();
    void lane(unsigned lanes);
    void object_immediates();
    void cast_branch();
    std::uint32_t element();
    std::uint32_t memory();
    std::uint32_t table();
    std::uint32_t data();

    const Module& module_;
    Dialect dialect_;
    Reader in_;
    Instruction current_;
    std::vector<std::uint32_t> labels_;
    std::vector<Catch> catches_;
};

/// Lets an engine skip what follows a jump.
class DeadCode {
public:
    /// Takes each instruction from there on. True for the one that ends the arm of a block that the jump is in.
    bool ends_at(Op op) noexcept {
        if (depth_ == 0 && (divides_block(op) || closes_block(op))) return true;
        if (opens_block(op)) ++depth_;
        if (closes_block(op)) --depth_;
        return false;
    }

private:
    std::size_t depth_ = 0;
};

/// Reads the index of a type that must have this form, and returns the canonical one.
[[nodiscard]] std::uint32_t read_type_index(const Module& module, Reader& in, Form form);

/// One type as a list that lives for ever.
[[nodiscard]] Types only(ValueType type);

}  // namespace oribi::wasm
