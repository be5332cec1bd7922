#include "compiler/codegen/frequencies.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfileSummary.h>

#include <numeric>

namespace oribi::codegen {
namespace {

using service::Count;

/// With this, no sum of counts overflows.
constexpr std::uint64_t largest_count = std::uint64_t{1} << 30;
/// The hot sites make up this many in a hundred of all that was counted. With more, what is inlined into them crowds
/// the processor's cache of instructions.
constexpr std::uint64_t hot_percent = 60;

constexpr std::size_t most_guesses = 2;
/// An outcome is guessed if it makes up one in this many of those that are left.
constexpr std::uint64_t least_share_to_guess = 3;

/// No weight is 0, since what did not happen in a short time may still happen.
std::uint32_t weight_of(std::uint64_t count) { return std::min(count, largest_count) + 1; }

}  // namespace

Frequencies::Frequencies(service::BranchCounts counts) : counts_{std::move(counts)} {
    for (Count& count : counts_) count.count = std::min(count.count, largest_count);
    std::ranges::sort(counts_, {},
                      [](const Count& count) { return std::tuple{count.site, ~count.count, count.outcome}; });

    std::vector<std::uint64_t> sizes;
    for (const Count& count : counts_) sizes.push_back(count.count);
    std::ranges::sort(sizes, std::greater{});
    const std::uint64_t wanted = std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0}) / 100 * hot_percent;
    for (std::uint64_t sum = 0; const std::uint64_t size : sizes) {
        if (sum >= wanted) break;
        sum += size;
        least_hot_count_ = size;
    }
}

std::span<const Count> Frequencies::at(std::uint32_t site) const {
    return std::ranges::equal_range(counts_, site, {}, &Count::site);
}

std::uint64_t Frequencies::total_at(std::uint32_t site) const {
    std::uint64_t total = 0;
    for (const Count& count : at(site)) total += count.count;
    return total;
}

void Frequencies::weigh(llvm::Function& function, std::uint32_t site) const {
    if (const std::uint64_t calls = total_at(site); calls != 0) function.setEntryCount(calls);
}

void Frequencies::weigh(llvm::Instruction& branch, std::uint32_t site) const {
    const std::span<const Count> counts = at(site);
    if (counts.empty()) return;
    // A true condition and a switch's default are the last outcome, and the first successor.
    llvm::SmallVector<std::uint32_t> weights(branch.getNumSuccessors(), weight_of(0));
    for (const Count& count : counts)
        weights[(count.outcome + std::size_t{1}) % weights.size()] = weight_of(count.count);
    branch.setMetadata(llvm::LLVMContext::MD_prof, llvm::MDBuilder{branch.getContext()}.createBranchWeights(weights));
}

void Frequencies::summarise(llvm::Module& module) const {
    if (counts_.empty()) return;
    // LLVM reads the least hot count at the first cutoff, and the greatest cold one at the last. Nothing is cold.
    constexpr std::uint32_t hot_cutoff = 990'000, cold_cutoff = 999'999;
    const llvm::SummaryEntryVector cutoffs{{hot_cutoff, least_hot_count_, 1}, {cold_cutoff, 0, 1}};
    llvm::ProfileSummary summary{llvm::ProfileSummary::PSK_Instr, cutoffs, 0, 0, 0, 0, 0, 0};
    module.setProfileSummary(summary.getMD(module.getContext()), summary.getKind());
}

llvm::SmallVector<Frequencies::Guess> Frequencies::guesses(llvm::LLVMContext& context, std::uint32_t site) const {
    llvm::SmallVector<Guess> found;
    std::uint64_t left = total_at(site);
    for (const Count& count : at(site)) {
        if (found.size() == most_guesses || count.count * least_share_to_guess < left) break;
        left -= count.count;
        found.push_back(
            {count.outcome, llvm::MDBuilder{context}.createBranchWeights(weight_of(count.count), weight_of(left))});
    }
    return found;
}

}  // namespace oribi::codegen
