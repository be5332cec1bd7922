#pragma once

#include "compiler/codegen/emitter.hpp"

namespace oribi::codegen {

/// A function's part of the root stack, as `wasm::Roots` plans it. To LLVM a reference is an integer. That is sound
/// although objects move, because every reference that outlasts a call is loaded again from memory that the call may
/// have written.
///
/// A function that only allocates, and has few references in locals, keeps those in variables. It opens its frame only
/// around a collection, where the collector finds the same roots as it would otherwise.
class RootFrame {
public:
    /// Emits the opening of the frame. The caller then sets the parameters.
    RootFrame(Emitter& out, const wasm::Roots& roots, std::size_t params);

    [[nodiscard]] bool holds(std::uint32_t local) const { return roots_.local_offset(local).has_value(); }
    [[nodiscard]] llvm::Value* get(std::uint32_t local);
    void set(std::uint32_t local, llvm::Value* reference);

    /// Saves and restores operands before the instruction at a site, and returns what `wasm::Roots::follow` does.
    std::uint32_t follow(std::uint32_t site, llvm::MutableArrayRef<llvm::Value*> stack);
    /// Comes before a call.
    void prepare_call();
    void land(std::uint32_t covered);
    /// Emits `allocate`, which calls the runtime.
    void around_collection(llvm::function_ref<void()> allocate);
    /// Comes before the function returns or makes a tail call.
    void close();

private:
    [[nodiscard]] llvm::Value* top();
    [[nodiscard]] llvm::Value* frame();
    void set_top(llvm::Value* top);
    [[nodiscard]] llvm::Value* load(llvm::Value* frame, std::int64_t offset);
    void store(llvm::Value* reference, llvm::Value* frame, std::int64_t offset);

    Emitter& out_;
    const wasm::Roots& roots_;
    llvm::Value* frame_ = nullptr;                    ///< Null if the frame is open only around a collection.
    llvm::SmallVector<llvm::AllocaInst*> variables_;  ///< In that case, one for each local of the frame.
    std::uint32_t covered_ = 0;
};

}  // namespace oribi::codegen
