#pragma once

#include "compiler/codegen/unit.hpp"
#include "memory/layout.hpp"

#include <llvm/IR/IRBuilder.h>

namespace oribi::codegen {

using Values = llvm::SmallVector<llvm::Value*, 4>;
using Operands = llvm::ArrayRef<llvm::Value*>;

/// Builds one LLVM function: an IR builder that also knows traps, the instance and linear memory.
class Emitter : public llvm::IRBuilder<> {
public:
    Emitter(Unit& unit, llvm::Function& function, wasm::Types params);

    [[nodiscard]] llvm::Value* instance() const { return function.getArg(0); }
    [[nodiscard]] Values parameters() const { return parameters_; }
    [[nodiscard]] llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(Context, "", &function); }
    /// Makes backtraces show what follows as the instruction at a site.
    void start_site(std::uint32_t site);
    /// A variable in the frame.
    [[nodiscard]] llvm::AllocaInst* variable(llvm::Type* type, bool zeroed);
    [[nodiscard]] llvm::Constant* constant(ValueType type, std::array<std::uint64_t, 2> bits);
    /// An integer as a condition.
    [[nodiscard]] llvm::Value* is_true(llvm::Value* value);

    // Control. After `trap`, `return_`, `tail_call` and `rethrow` there is no block to emit into.
    void trap(TrapKind kind);
    void trap_if(llvm::Value* condition, TrapKind kind);
    /// Emits `then`, which must leave the function, for a condition that is rarely true.
    void leave_if(llvm::Value* condition, llvm::function_ref<void()> then);
    /// Emits `then` for a condition that is rarely true, and goes on in either case.
    void rarely(llvm::Value* condition, llvm::function_ref<void()> then);
    void return_(Operands results);
    /// Leaves the function with the exception that has stopped the run.
    void rethrow();

    /// Pays for a stretch of that function. Returns the operands that are to be set to its price.
    [[nodiscard]] llvm::SmallVector<llvm::Use*, 2> pay(std::uint32_t index, bool tests);

    // Calls.
    /// Traps if no frame is left, and otherwise returns how many are left after this one.
    llvm::Value* take_frame();
    /// Emits `body` so that backtraces show it as a call of that function.
    Values as_function(std::uint32_t index, llvm::function_ref<Values()> body);
    /// Calls guest code or a helper with `depth`. Several results stay in the instance unless their types are given.
    Values call(llvm::FunctionCallee callee, Operands arguments, wasm::Types results = {});
    /// Returns what `callee` does. The function has no frame during the call: for certain in a module with tail calls,
    /// and otherwise if LLVM can do that.
    llvm::CallInst* tail_call(llvm::FunctionCallee callee, Operands arguments);
    /// True if a host function, the runtime or a deadline has stopped the run.
    [[nodiscard]] llvm::Value* is_stopped();
    /// Unwinds if so. It `may_throw` after a call that may have entered another instance.
    void check_stop(bool may_throw = false);
    [[nodiscard]] llvm::Value* transfer_cell(std::size_t position);
    /// Puts values into the cells that host calls and the runtime take, with room for `results` of them.
    [[nodiscard]] llvm::Value* to_cells(Operands values, std::size_t results);
    void store_cells(llvm::Value* cells, Operands values);
    [[nodiscard]] Values from_cells(llvm::Value* cells, wasm::Types types);
    /// Comes before each call of the host or the runtime. See `layout::host_stack_bytes`.
    void probe_stack();
    /// Calls the member of `layout::Runtime` at `offset`, with the instance first.
    llvm::CallInst* call_runtime(std::size_t offset, Operands arguments);
    llvm::CallInst* execute(wasm::Op op, std::uint32_t index, std::uint32_t second, llvm::Value* cells);
    /// Makes the inliner count neither a rare call nor so many instructions that only lead to it. There must be as
    /// many, or code could have a cost below zero and be inlined without end.
    void discount(llvm::CallInst& call, std::size_t instructions);

    // The instance and what it points to.
    [[nodiscard]] llvm::Value* at(llvm::Value* base, std::uint64_t offset);
    [[nodiscard]] llvm::LoadInst* read(llvm::Type* type, llvm::Value* pointer, Region region = Region::runtime);
    llvm::StoreInst* write(llvm::Value* value, llvm::Value* pointer, Region region = Region::runtime);
    [[nodiscard]] llvm::Value* pointer_at(llvm::Value* base, std::uint64_t offset);
    /// Reads what does not change once the instance is linked.
    [[nodiscard]] llvm::LoadInst* read_constant(llvm::Type* type, llvm::Value* pointer);
    [[nodiscard]] llvm::Value* memory_bytes(std::uint32_t memory = 0);

    // Linear memory. `address` has the memory's type, or is an i64 made of an i32 and less than
    // `layout::max_store_bytes`.
    [[nodiscard]] llvm::Value* load(llvm::Type* type, llvm::Value* address, std::uint64_t offset,
                                    std::uint32_t memory = 0);
    void store(llvm::Value* value, llvm::Value* address, std::uint64_t offset, std::uint32_t memory = 0);

    Unit& unit;
    llvm::Function& function;
    llvm::Value* depth;                       ///< Frames left for what this function calls.
    llvm::BasicBlock* landing_pad = nullptr;  ///< Where `call` goes on if the callee throws.
    /// What each `funcref` that was read from a struct is likely to be.
    llvm::DenseMap<const llvm::Value*, const LikelyCallees::Functions*> likely_callees;

private:
    [[nodiscard]] llvm::BasicBlock* unwind_block(std::uint32_t reason);
    void branch_rarely(llvm::Value* condition, llvm::BasicBlock* rare, llvm::BasicBlock* usual);
    [[nodiscard]] llvm::Value* pointer(llvm::Value* address, std::uint64_t offset, std::uint32_t memory);
    [[nodiscard]] llvm::Value* memory_record(std::uint32_t memory);
    void receive(wasm::Types params);
    llvm::CallBase* pass(llvm::FunctionCallee callee, Operands arguments, llvm::BasicBlock* pad);
    [[nodiscard]] bool is_all_volatile() const;
    /// Probes are sound only if a trap discards the state, and cheap only if the optimiser removes most of them again.
    [[nodiscard]] bool uses_probes() const {
        return unit.traits().discards_state_at_trap && unit.options.optimise && !is_all_volatile();
    }
    void probe(llvm::Value* first, llvm::Type* type);

    llvm::BasicBlock* variables_;
    Values parameters_;
    /// By reason and by location, since each has one backtrace.
    llvm::SmallDenseMap<std::pair<std::uint32_t, const llvm::DILocation*>, llvm::BasicBlock*> unwind_blocks_;
};

}  // namespace oribi::codegen
