#pragma once

#include "compiler/codegen/passes/counted_loop.hpp"

#include <llvm/ADT/SetVector.h>

#include <map>

namespace oribi::codegen {

/// A counted loop with each of its rounds taken as `factor` shorter ones, which undoes a compiler's unrolling. A factor
/// of 1 gives the loop as it is. rolled_loop.cpp has the argument.
class RolledLoop {
public:
    /// `outputs` are the loop's values that are used after it.
    RolledLoop(CountedLoop& counted, llvm::ArrayRef<llvm::Instruction*> outputs, unsigned factor) noexcept
        : counted_{counted}, outputs_{outputs}, factor_{factor} {}

    /// False if the body is not that many copies of one.
    [[nodiscard]] bool match();

    /// Makes a function that runs the loop with plain accesses, and returns the bits of the outputs. It may be called
    /// only where the counted loop's test holds.
    [[nodiscard]] llvm::Function& build();
    /// What that function must be called with.
    [[nodiscard]] llvm::ArrayRef<llvm::Value*> inputs() const { return inputs_.getArrayRef(); }

private:
    using Lanes = llvm::SmallVector<llvm::Value*, 4>;

    /// One value of the rolled loop, and which of the original's it is in each of the short rounds.
    struct Pack {
        enum class Kind : std::uint8_t { invariant, induction, recurrence, access, operation };

        Lanes lanes;
        Kind kind = Kind::invariant;
        llvm::SmallVector<Pack*, 2> operands;
        const llvm::SCEV* start = nullptr;  ///< An induction starts at this value, and adds the next each round.
        const llvm::SCEV* step = nullptr;
        llvm::Value* built = nullptr;

        [[nodiscard]] llvm::Instruction* last() const { return llvm::cast<llvm::Instruction>(lanes.back()); }
    };

    /// Returns null if the lanes are not one value of a rolled loop.
    [[nodiscard]] Pack* pack(const Lanes& lanes);
    [[nodiscard]] bool classify(Pack& pack);
    [[nodiscard]] bool is_induction(Pack& pack) const;
    [[nodiscard]] bool is_access(const Pack& pack) const;
    [[nodiscard]] bool add_operand(Pack& pack, const Lanes& lanes);
    [[nodiscard]] bool match_stores();
    [[nodiscard]] bool match_output(llvm::Instruction& output);
    [[nodiscard]] bool keeps_order_of_accesses() const;
    [[nodiscard]] const llvm::SCEVAddRecExpr* as_induction(llvm::Value* value) const;
    [[nodiscard]] std::int64_t short_step(const CountedLoop::Place& place) const;
    [[nodiscard]] const CountedLoop::Place& place_of(llvm::Value* access) const;

    /// The function's own name for a value from before the loop.
    [[nodiscard]] llvm::Value* input(llvm::Value* outside);
    [[nodiscard]] llvm::Value* induction(llvm::IRBuilder<>& out, const llvm::SCEV* start, const llvm::SCEV* step,
                                         llvm::Value* round);
    [[nodiscard]] llvm::Instruction* access(llvm::IRBuilder<>& out, const Pack& pack, llvm::Value* round,
                                            llvm::ArrayRef<llvm::Metadata*> scopes);
    void fill(llvm::Function& function);

    CountedLoop& counted_;
    llvm::ArrayRef<llvm::Instruction*> outputs_;
    unsigned factor_;
    std::map<Lanes, Pack> packs_;
    std::vector<Pack*> found_;  ///< The same packs, in an order that no address decides.
    llvm::SmallSetVector<llvm::Value*, 8> inputs_;
    llvm::SmallVector<llvm::Instruction*> placeholders_;  ///< One for each input, until the function has its type.
};

}  // namespace oribi::codegen
