#pragma once

#include "compiler/codegen/emitter.hpp"

#include <llvm/ADT/DenseSet.h>

namespace oribi::codegen {

/// The ways into the loops of an excerpt, for a frame that baseline code hands over.
///
/// LLVM optimises only loops that are entered at their heads. So the function and each loop around an entered one start
/// with a *gate*, a switch on the site that is being entered, which leads straight to the head of the next loop
/// inwards. The last gate leads to a block that loads the frame and clears the site. Nothing else runs on the way, so
/// the frame goes on exactly where baseline code left it. In an ordinary call the site is 0 and every gate falls
/// through.
class LoopEntries {
public:
    /// Emits the function's own gate.
    LoopEntries(Emitter& out, const service::Excerpt& excerpt);

    [[nodiscard]] bool is_entered(std::uint32_t site) const { return llvm::is_contained(excerpt_.loops, site); }
    /// Whether the block that a site opens is an entered loop or is around one.
    [[nodiscard]] bool is_on_the_way(std::uint32_t site) const { return around_.contains(site) || is_entered(site); }

    /// Emits a gate at the head of a loop that is around an entered one, and returns it. Returns null for other loops.
    [[nodiscard]] llvm::SwitchInst* gate_of(std::uint32_t loop);
    [[nodiscard]] llvm::SwitchInst* first_gate() const noexcept { return first_gate_; }
    /// Goes on in a new block, which a gate leads to when that site is being entered.
    void pass(llvm::SwitchInst& gate, std::uint32_t site);

    // These three are for the block after the last gate.
    void arrive() { out_.CreateStore(out_.getInt32(0), site_); }
    /// Calls `set` with each local that was handed over.
    void load_locals(llvm::function_ref<void(std::uint32_t local, llvm::Value*)> set);
    [[nodiscard]] llvm::Value* load_operand(std::size_t height, llvm::Type* type);

private:
    [[nodiscard]] llvm::SwitchInst* emit_gate();
    [[nodiscard]] llvm::Value* load_cell(std::size_t cell, llvm::Type* type);

    Emitter& out_;
    const service::Excerpt& excerpt_;
    llvm::DenseSet<std::uint32_t> around_;
    llvm::AllocaInst* site_;
    llvm::Value* frame_ = nullptr;
    llvm::SwitchInst* first_gate_ = nullptr;
};

}  // namespace oribi::codegen
