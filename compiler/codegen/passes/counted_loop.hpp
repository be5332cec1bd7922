#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace oribi::codegen {

/// A loop of one block with no call, whose count is known before it starts and whose every address moves by a constant
/// step, which may be 0. Every address is in the first memory, and has 32 bits.
class CountedLoop {
public:
    /// Accesses that move together: each is at `start + round * step` plus a constant.
    struct Stream {
        const llvm::SCEV* start;
        std::int64_t step;
        std::int64_t least_addend = 0;  ///< The least that is added to `start` in 32 bits.
        unsigned stores = 0;
    };

    /// Where an access is in the first round.
    struct Place {
        std::size_t stream;
        std::int64_t offset;
        std::int64_t size;
    };

    /// The addresses from `begin` up to `end`, as two i64s.
    struct Extent {
        llvm::Value* begin;
        llvm::Value* end;
    };

    struct Test {
        llvm::Value* holds;
        llvm::SmallVector<Extent> written;
        llvm::Value* fuel_at_end = nullptr;  ///< What the last round of a metered loop would find.
    };

    /// A metered loop has the `note` of a `FoldedFuelTest`, whose value must fall by a constant step.
    CountedLoop(llvm::Loop& loop, llvm::ScalarEvolution& evolution, llvm::StoreInst* fuel_note);

    /// False if the loop is not of that kind.
    [[nodiscard]] bool analyse();

    /// Computes a value that the loop does not change at the end of its preheader.
    [[nodiscard]] llvm::Value* expand(const llvm::SCEV* value);
    [[nodiscard]] bool can_expand(const llvm::SCEV* value) const { return expander_.isSafeToExpand(value); }
    // These two are i64s.
    [[nodiscard]] llvm::Value* start_of(const Stream& stream) { return expand_wide(stream.start); }
    [[nodiscard]] llvm::Value* last_round() { return expand_wide(repeats_); }

    [[nodiscard]] std::uint64_t most_rounds() const {
        return evolution.getUnsignedRangeMax(repeats_).getZExtValue() + 1;
    }

    /// Emits the test that the loop ends after `last_round`, has at least so many rounds, neither wraps nor leaves a
    /// memory of `size` bytes, stores through no stream to where another reads or writes, and does not run out of fuel.
    [[nodiscard]] Test test(llvm::IRBuilder<>& out, llvm::Value* size, std::uint64_t fewest_rounds);

    llvm::Loop& loop;
    llvm::BasicBlock& body;
    llvm::ScalarEvolution& evolution;
    llvm::SmallVector<Stream> streams;
    llvm::MapVector<llvm::Instruction*, Place> places;  ///< Of the loads, stores and probes, in order.

private:
    /// Accesses of one stream that are close together.
    struct Cluster {
        std::size_t stream;
        std::int64_t low;
        std::int64_t high;
        bool is_written;
    };

    [[nodiscard]] bool count();
    [[nodiscard]] bool follow_fuel();
    [[nodiscard]] bool place(llvm::Instruction& access, llvm::Value* pointer);
    [[nodiscard]] llvm::Value* expand_wide(const llvm::SCEV* value);

    llvm::SCEVExpander expander_;
    llvm::StoreInst* fuel_note_;
    const llvm::SCEVAddRecExpr* fuel_ = nullptr;
    llvm::SmallDenseMap<const llvm::SCEV*, llvm::Value*> widened_;
    const llvm::SCEV* repeats_ = nullptr;
    const llvm::SCEV* remainder_ = nullptr;  ///< If this is set, `repeats_` is right only if this is 0.
    llvm::SmallVector<Cluster> clusters_;
};

}  // namespace oribi::codegen
