#pragma once

// Lowering, one file for each family of instructions. Operands are in stack order and have their stack types.

#include "compiler/codegen/emitter.hpp"

namespace oribi::codegen {

class RootFrame;

/// lower_control.cpp
void lower_body(Emitter& out, std::uint32_t function);

/// lower_numeric.cpp: what scalars and vectors share. The operands and the result have the shapes of the row.
[[nodiscard]] llvm::Value* lower_numeric(Emitter& out, const wasm::OpInfo& row, Operands operands);
/// lower_vector.cpp: the instructions that only vectors have, with shapes as above. Returns null for any other
/// instruction.
[[nodiscard]] llvm::Value* lower_vector(Emitter& out, const wasm::Instruction& instruction, Operands operands);

/// lower_state.cpp: memory, globals and tables. Null if there is no result.
llvm::Value* lower_access(Emitter& out, const wasm::Instruction& instruction, Operands operands);
llvm::Value* lower_state(Emitter& out, const wasm::Instruction& instruction, Operands operands);
/// The `funcref` of one of the module's functions.
[[nodiscard]] llvm::Value* function_reference(Emitter& out, std::uint32_t function);
/// The address of a table's element, after a trap of `kind` if there is none.
[[nodiscard]] llvm::Value* table_element(Emitter& out, std::uint32_t table, llvm::Value* index, TrapKind kind);

/// lower_objects.cpp: null if there is no result.
llvm::Value* lower_on_objects(Emitter& out, RootFrame& roots, const wasm::Instruction& instruction, Operands operands);
/// Whether a reference has a type, as a condition.
[[nodiscard]] llvm::Value* is_instance(Emitter& out, llvm::Value* reference, wasm::Type type);

/// lower_calls.cpp
Values lower_call(Emitter& out, const wasm::Instruction& instruction, std::uint32_t site, Operands operands);
/// Calls the host itself, whatever builtin the import is, and takes no frame.
Values call_host(Emitter& out, std::uint32_t import, Operands arguments);
void define_import(Emitter& out, std::uint32_t import);
void define_entry(Emitter& out, std::uint32_t type);

/// lower_builtins.cpp: what an import means, if the embedder has declared that and its type agrees.
[[nodiscard]] Builtin builtin_of(const Unit& unit, std::uint32_t import);
Values lower_builtin(Emitter& out, std::uint32_t import, Operands arguments);

/// lower_bulk.cpp: copies or fills (destination, source or byte, length) inline if the length is from 1 to a few dozen,
/// and otherwise calls `general`, a helper that takes the same three. Nothing is written if it traps.
enum class Bulk : std::uint8_t { copy, fill };
void lower_bulk(Emitter& out, Bulk kind, Operands operands, llvm::Function* general);

}  // namespace oribi::codegen
