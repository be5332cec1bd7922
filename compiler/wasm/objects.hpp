#pragma once

// The types of the instructions for which `is_on_objects` holds.

#include "compiler/wasm/instruction.hpp"

namespace oribi::wasm {

/// What an instruction does to the operand stack.
struct Effect {
    std::uint32_t operands;
    std::optional<ValueType> result;
};

/// For a valid instruction, with the two indexes that it has in an `Instruction`.
[[nodiscard]] Effect effect_on_objects(const Module& module, Op op, std::uint32_t index, std::uint32_t second);

/// Checks the immediates, fills `params` with the types of the operands, and returns that of the result if there is
/// one. `top` is the type of the last operand as it is found, which a conversion's result depends on.
std::optional<Type> type_on_objects(const Module& module, const Reader& in, const Instruction& instruction, Type top,
                                    std::vector<Type>& params);

/// The size of what an allocation makes, unless an operand decides that.
[[nodiscard]] std::optional<std::uint64_t> fixed_bytes(const Module& module, Op op, std::uint32_t index,
                                                       std::uint32_t second);

/// Where an operand of `struct.new` or `array.new_fixed` goes.
[[nodiscard]] Field initialised_field(const Definition& definition, std::uint32_t position);

/// What native code tests to tell whether a reference that is not null has a type.
enum class Cast : std::uint8_t {
    always,
    never,
    i31,
    eq,         ///< It is an `i31`, or an object whose header has either form's bit.
    form,       ///< It is an object whose header has the bit of `form_of`.
    header,     ///< Its header is the type's own, since the type is final.
    supertype,  ///< Its supertype at the type's depth is the type.
};

[[nodiscard]] Cast cast_to(const Module& module, Type type);
[[nodiscard]] constexpr Form form_of(Type abstract) {
    return abstract.is(Abstract::struct_) ? Form::struct_ : Form::array;
}

}  // namespace oribi::wasm
