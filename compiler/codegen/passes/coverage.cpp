// Checks that LLVM has moved no plain access to where it could fault though the module would not trap. Whatever LLVM
// did, and for whatever reason, it is judged by the result: a function that fails is compiled again with every access
// volatile. So a move that nobody foresaw costs speed and never a result.
//
// The volatile accesses are the module's own, since LLVM may not add one, drop one or move one past a call or a loop.
// Memory is one prefix of the address space. So a plain access is *covered* by a volatile one from the same base that
// reaches at least as far, in either of two ways:
//
//     load volatile i7, base+7         %x = load i64, base
//     ...   ; nothing that resizes     ...   ; no call and no loop, or else a trap
//     %x = load i64, base              load volatile i7, base+7
//
// On the left, the probe has run on every path, so the access cannot fault. On the right, the probe or a trap is sure
// to follow before the host sees anything, so the action traps whenever the access faults.
//
// Needs: to run after the last of LLVM's passes on IR, and `make_accesses_volatile` to follow, so that the back end has
// nothing left to move. It changes nothing. Whatever it cannot show within its budget counts as not covered.

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <unordered_map>

namespace oribi::codegen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// How many blocks the search for one access may look into. These keep the time about linear.
constexpr std::size_t most_blocks_behind = 4096;
constexpr std::size_t most_blocks_ahead = 64;

/// The bytes below `root + addend + end`, where the first sum wraps at 32 bits if the root has that type.
struct Reach {
    Value* root = nullptr;  ///< Null if the address is constant.
    std::uint32_t addend = 0;
    std::int64_t end = 0;

    using Base = std::pair<Value*, std::uint32_t>;
    [[nodiscard]] Base base() const { return {root, addend}; }

    [[nodiscard]] bool is_defined_in(const BasicBlock& block) const {
        const auto* const instruction = llvm::dyn_cast_or_null<llvm::Instruction>(root);
        return instruction != nullptr && instruction->getParent() == &block;
    }
};

/// Takes the constants out of the root, so that the ways in which LLVM writes one address come out equal.
Reach normalised(Reach reach, const llvm::DataLayout& layout) {
    using namespace llvm::PatternMatch;
    if (reach.root->getType()->isPointerTy()) {
        const Address address = split_address(reach.root, layout);
        reach = {address.base, 0, reach.end + address.offset};
    }
    if (Value* narrow = nullptr;
        reach.root != nullptr && match(reach.root, m_ZExt(m_Value(narrow))) && narrow->getType()->isIntegerTy(32))
        reach.root = narrow;
    if (reach.root != nullptr && reach.root->getType()->isIntegerTy(32)) {
        const Sum sum = split_sum(reach.root);
        reach = {sum.root, reach.addend + sum.addend, reach.end};
    }
    if (const auto* const constant = llvm::dyn_cast_or_null<llvm::ConstantInt>(reach.root))
        return {nullptr, 0,
                reach.end + static_cast<std::int64_t>((constant->getValue() + reach.addend).getZExtValue())};
    return reach;
}

/// The same bytes, as the end of `from` knows them. Nothing if their address is first computed in `to`.
std::optional<Reach> before_edge(Reach reach, BasicBlock& from, const BasicBlock& to) {
    if (!reach.is_defined_in(to)) return reach;
    const auto* const phi = llvm::dyn_cast<llvm::PHINode>(reach.root);
    if (phi == nullptr) return std::nullopt;
    reach.root = phi->getIncomingValueForBlock(&from);
    return normalised(reach, to.getDataLayout());
}

class CoverageCheck {
public:
    explicit CoverageCheck(llvm::Function& function)
        : function_{function}, tree_{function}, resizes_{llvm::any_of(llvm::instructions(function), may_resize)} {}

    [[nodiscard]] bool run() {
        for (BasicBlock* const block : llvm::depth_first(&function_))
            if (!summarise(*block)) return false;
        return llvm::all_of(open_, [&](const Open& access) {
            if (access.may_look_back && is_probed_at_start(*access.block, access.reach)) return true;
            blocks_ahead_ = 0;
            path_.assign(1, access.block);
            return access.may_look_ahead && is_probed_after_path(access.reach);
        });
    }

private:
    /// How far the volatile accesses from each base reach.
    class Probed {
    public:
        void add(const Reach& reach) {
            std::int64_t& end = ends_.try_emplace(reach.base(), reach.end).first->second;
            end = std::max(end, reach.end);
        }
        [[nodiscard]] bool covers(const Reach& reach) const {
            const auto found = ends_.find(reach.base());
            return found != ends_.end() && found->second >= reach.end;
        }

    private:
        llvm::SmallDenseMap<Reach::Base, std::int64_t, 2> ends_;
    };

    struct Summary {
        llvm::SmallVector<Reach, 2> before_call;  ///< The volatile accesses up to its first call.
        const llvm::CallBase* first_call = nullptr;
        // What is known to be in bounds there.
        Probed at_start;
        Probed at_end;
        bool resizes = false;
    };

    /// A plain access that its own block does not cover.
    struct Open {
        BasicBlock* block;
        Reach reach;
        bool may_look_back;   ///< Nothing before it in the block resizes.
        bool may_look_ahead;  ///< No call follows it in the block.
    };

    /// False if the block reaches linear memory in a way that this check does not know.
    [[nodiscard]] bool summarise(BasicBlock& block) {
        Summary& summary = summaries_[&block];
        // Between two calls it does not matter whether the probe or the access comes first.
        llvm::SmallVector<Reach> plain;
        const auto judge = [&](bool at_end) {
            for (const Reach& reach : std::exchange(plain, {}))
                if (!summary.at_end.covers(reach)) open_.push_back({&block, reach, !summary.resizes, at_end});
        };
        for (llvm::Instruction& instruction : block) {
            if (Value* const pointer = linear_pointer(instruction)) {
                const llvm::DataLayout& layout = block.getDataLayout();
                const auto size = layout.getTypeStoreSize(llvm::getLoadStoreType(&instruction));
                const Reach reach = normalised({pointer, 0, static_cast<std::int64_t>(size)}, layout);
                if (instruction.isVolatile()) {
                    summary.at_end.add(reach);
                    if (summary.first_call == nullptr) summary.before_call.push_back(reach);
                } else {
                    if (std::cmp_less(reach.end, size.getFixedValue())) return false;
                    plain.push_back(reach);
                }
            } else if (instruction.mayReadOrWriteMemory() && llvm::any_of(instruction.operands(), is_linear)) {
                return false;
            } else if (is_real_call(instruction)) {
                const auto& call = llvm::cast<llvm::CallBase>(instruction);
                call.hasFnAttr(trap_attribute) ? plain.clear() : judge(false);
                if (summary.first_call == nullptr) summary.first_call = &call;
                if (may_resize(call)) summary.at_end = {};
                summary.resizes |= may_resize(call);
            }
        }
        judge(true);
        return true;
    }

    static bool is_linear(const Value* value) {
        const llvm::Type* const type = value->getType();
        return type->isPtrOrPtrVectorTy() && type->getPointerAddressSpace() == gs_address_space;
    }

    /// Whether every path to the start of a block has shown these bytes to be in bounds.
    [[nodiscard]] bool is_probed_at_start(BasicBlock& start, const Reach& wanted) {
        // Each claim rests on those about the predecessors. One that is met again round a loop holds by induction.
        std::vector<std::pair<BasicBlock*, Reach>> claims{{&start, wanted}};
        llvm::SmallDenseMap<const BasicBlock*, Probed> claimed;
        for (std::size_t next = 0; next < claims.size(); ++next) {
            const auto [block, reach] = claims[next];
            if (summaries_[block].at_start.covers(reach) || (!resizes_ && is_probed_by_dominator(*block, reach)))
                continue;
            if (block->isEntryBlock() || next >= most_blocks_behind) return false;
            for (BasicBlock* const from : llvm::predecessors(block)) {
                if (!tree_.isReachableFromEntry(from)) continue;
                const std::optional<Reach> earlier = before_edge(reach, *from, *block);
                if (!earlier) return false;
                if (summaries_[from].at_end.covers(*earlier) || claimed[from].covers(*earlier)) continue;
                if (summaries_[from].resizes) return false;
                claimed[from].add(*earlier);
                claims.emplace_back(from, *earlier);
            }
        }
        for (const auto& [block, reach] : claims) summaries_[block].at_start.add(reach);
        return true;
    }

    /// A short cut for a function in which the memory keeps its size.
    [[nodiscard]] bool is_probed_by_dominator(BasicBlock& block, const Reach& reach) {
        for (const llvm::DomTreeNode* node = tree_.getNode(&block);
             node->getIDom() != nullptr && !reach.is_defined_in(*node->getBlock());) {
            node = node->getIDom();
            const Summary& summary = summaries_[node->getBlock()];
            if (summary.at_end.covers(reach) || summary.at_start.covers(reach)) return true;
        }
        return false;
    }

    /// Whether every way on from the end of `path_` comes to a trap or to a probe of these bytes, with no call and no
    /// block twice. `reach` is as the first block of the path knows it.
    [[nodiscard]] bool is_probed_after_path(const Reach& reach) {
        BasicBlock* const last = path_.back();
        return !llvm::succ_empty(last) && llvm::all_of(llvm::successors(last), [&](BasicBlock* next) {
            if (llvm::is_contained(path_, next) || ++blocks_ahead_ > most_blocks_ahead) return false;
            path_.push_back(next);
            const Summary& summary = summaries_[next];
            const bool probed =
                llvm::any_of(summary.before_call, [&](const Reach& probe) { return covers_from_path(probe, reach); }) ||
                (summary.first_call != nullptr ? summary.first_call->hasFnAttr(trap_attribute)
                                               : is_probed_after_path(reach));
            path_.pop_back();
            return probed;
        });
    }

    /// For a probe in the last block of `path_`.
    [[nodiscard]] bool covers_from_path(std::optional<Reach> probe, const Reach& reach) const {
        for (std::size_t i = path_.size() - 1; probe && i > 0; --i)
            probe = before_edge(*probe, *path_[i - 1], *path_[i]);
        return probe && probe->base() == reach.base() && probe->end >= reach.end;
    }

    llvm::Function& function_;
    llvm::DominatorTree tree_;
    bool resizes_;
    std::unordered_map<const BasicBlock*, Summary> summaries_;
    std::vector<Open> open_;
    llvm::SmallVector<BasicBlock*> path_;
    std::size_t blocks_ahead_ = 0;
};

}  // namespace

bool accesses_are_covered(llvm::Function& function) { return CoverageCheck{function}.run(); }

void make_accesses_volatile(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (linear_pointer(instruction) == nullptr) continue;
        if (auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
            load->setVolatile(true);
        else
            llvm::cast<llvm::StoreInst>(instruction).setVolatile(true);
    }
}

}  // namespace oribi::codegen
