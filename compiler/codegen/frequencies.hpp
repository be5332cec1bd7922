#pragma once

#include "compiler/service/code_options.hpp"

#include <llvm/IR/Instructions.h>

#include <span>

namespace oribi::codegen {

/// Tells LLVM what baseline code has counted. LLVM lays out, inlines and allocates registers by it, and may never
/// conclude from it that something cannot happen. So any counts at all give the same results.
///
/// A function or a site with no counts gets no weights, and is compiled as if there were none. A contract may yet be
/// used in ways that it was not while it was counted.
class Frequencies {
public:
    explicit Frequencies(service::BranchCounts counts);

    /// Whether a site is among the most frequent.
    [[nodiscard]] bool is_hot(std::uint32_t site) const { return total_at(site) >= least_hot_count_; }

    void weigh(llvm::Function& function, std::uint32_t site) const;
    /// For a branch whose first successor is that of a true condition, or a switch with a case for each index in turn.
    void weigh(llvm::Instruction& branch, std::uint32_t site) const;
    /// Tells the inliner which counts are high.
    void summarise(llvm::Module& module) const;

    /// An outcome that is frequent enough to be tested for, with the weights of a branch on that test.
    struct Guess {
        std::uint32_t outcome;
        llvm::MDNode* weights;
    };
    /// The few most frequent outcomes of a site, in the order in which to test for them.
    [[nodiscard]] llvm::SmallVector<Guess> guesses(llvm::LLVMContext& context, std::uint32_t site) const;

private:
    [[nodiscard]] std::span<const service::Count> at(std::uint32_t site) const;
    [[nodiscard]] std::uint64_t total_at(std::uint32_t site) const;

    service::BranchCounts counts_;
    std::uint64_t least_hot_count_ = ~std::uint64_t{0};
};

}  // namespace oribi::codegen
