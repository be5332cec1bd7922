// Turns an addition to an address into an offset. Older compilers reach a field by adding to its pointer, and that sum
// wraps at 32 bits. It then cannot be a displacement, nor can LLVM tell two fields apart.
//
//     load volatile i7, zext(%p)+3          load volatile i7, zext(%p)+3
//     %x = load i32, zext(%p + 16)    =>    %x = load i32, zext(%p)+16
//
// Needs: a probe from `%p` that dominates the access, or that follows it in its straight-line region: code with no
// call, whose every branch goes on or else to a call with `trap_attribute`. And no memory reaches the last
// `layout::unused_top` bytes of the 4 GiB; the executor interprets a run whose limits allow one to.
// Keeps: every address, unless the action is sure to trap before its next call. If `%p` is below the unused top, the
// sum does not wrap. If not, the probe faults, and so does each rewritten access, whose address is then in the guard.

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"
#include "memory/layout.hpp"

#include <oribi/types.hpp>

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace oribi::codegen {
namespace {

using namespace llvm::PatternMatch;

/// An access to `zext(root + addend) + offset`.
struct Access {
    llvm::Instruction* instruction;
    llvm::Value* base;  ///< The extension.
    llvm::Value* root;
    std::int64_t addend;
    std::int64_t offset;

    /// LLVM may yet delete a plain access.
    [[nodiscard]] bool faults() const { return instruction->isVolatile(); }

    [[nodiscard]] bool reachable_from(std::int64_t lower) const {
        return lower <= addend && std::cmp_less(addend - lower, layout::unused_top) &&
               std::cmp_less(addend - lower + offset, layout::max_unchecked_offset);
    }
};

Access decompose(llvm::Instruction& instruction, llvm::Value* address, llvm::Value* base, std::int64_t offset) {
    const auto [root, addend] = split_sum(address);
    return {&instruction, base, root, static_cast<std::int32_t>(addend), offset};
}

/// The call with which a block traps, if it does so before it calls anything else.
const llvm::CallInst* trap_of(const llvm::BasicBlock& block) {
    const auto call = llvm::find_if(block, is_real_call);
    const auto* const first = call == block.end() ? nullptr : llvm::cast<llvm::CallInst>(&*call);
    return first != nullptr && first->hasFnAttr(trap_attribute) ? first : nullptr;
}

/// A builtin's test for a null pointer counts too, with no base: it needs no code if a lower address is in use.
std::optional<Access> as_access(llvm::Instruction& instruction) {
    llvm::Value* address = nullptr;
    llvm::BasicBlock* if_null = nullptr;
    if (match(&instruction, m_Br(m_SpecificICmp(llvm::CmpInst::ICMP_EQ, m_Value(address), m_Zero()),
                                 m_BasicBlock(if_null), m_BasicBlock()))) {
        const llvm::CallInst* const trap = trap_of(*if_null);
        if (trap == nullptr || !match(trap->getArgOperand(1), m_SpecificInt(std::uint64_t(TrapKind::out_of_bounds))))
            return std::nullopt;
        return decompose(instruction, address, nullptr, 0);
    }
    llvm::Value* const pointer = linear_pointer(instruction);
    if (pointer == nullptr) return std::nullopt;
    const auto [base, offset] = split_address(pointer, instruction.getDataLayout());
    if (base == nullptr || offset < 0 || !match(base, m_ZExt(m_Value(address))) || !address->getType()->isIntegerTy(32))
        return std::nullopt;
    return decompose(instruction, address, base, offset);
}

/// The block that follows unless the action traps, if nothing else leads to it.
llvm::BasicBlock* sure_successor(llvm::BasicBlock& block) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch == nullptr || !branch->isConditional()) return nullptr;
    for (const unsigned side : {0, 1}) {
        llvm::BasicBlock* const next = branch->getSuccessor(side);
        if (next->getSinglePredecessor() != nullptr && trap_of(*branch->getSuccessor(1 - side)) != nullptr) return next;
    }
    return nullptr;
}

class BaseSharer {
public:
    explicit BaseSharer(llvm::Function& function)
        : tree_{function}, memory_{function.getParent()->getNamedGlobal(memory_symbol)} {}

    void run() {
        for (const llvm::DomTreeNode* node : llvm::depth_first(tree_.getRootNode())) {
            // The rest of a region is handled with its first block.
            for (llvm::BasicBlock* block = node->getBlock(); block != nullptr && visited_.insert(block).second;
                 block = sure_successor(*block)) {
                for (llvm::Instruction& instruction : *block) {
                    if (is_real_call(instruction)) finish_region();
                    if (const std::optional<Access> access = as_access(instruction)) region_.push_back(*access);
                }
            }
            finish_region();
        }
        llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced_);
    }

private:
    /// From `since` on, either `base` is below the unused top or the action is sure to trap.
    struct Anchor {
        llvm::Instruction* since;
        llvm::Value* base;
        std::int64_t addend;
    };

    /// In a region, every access runs unless one traps, and nobody sees which. So the lowest serves the earlier too.
    void finish_region() {
        llvm::SmallDenseMap<llvm::Value*, std::int64_t> lowest;
        for (const Access& access : region_) {
            if (!access.faults()) continue;
            std::int64_t& addend = lowest.try_emplace(access.root, access.addend).first->second;
            addend = std::min(addend, access.addend);
        }
        for (const Access& access : region_) {
            llvm::SmallVector<Anchor, 1>& anchors = anchors_[access.root];
            while (!anchors.empty() && !holds_at(anchors.back(), access)) anchors.pop_back();
            const auto low = lowest.find(access.root);
            if (low != lowest.end() && (anchors.empty() || low->second < anchors.back().addend))
                anchors.push_back(make_anchor(access, low->second));
            if (!anchors.empty() && access.reachable_from(anchors.back().addend)) rebase(access, anchors.back());
        }
        region_.clear();
    }

    [[nodiscard]] bool holds_at(const Anchor& anchor, const Access& access) const {
        return tree_.dominates(anchor.since, access.instruction);
    }

    static Anchor make_anchor(const Access& access, std::int64_t addend) {
        if (addend == access.addend && access.base != nullptr) return {access.instruction, access.base, addend};
        llvm::IRBuilder<> out{access.instruction};
        llvm::Value* const sum = out.CreateAdd(access.root, out.getInt32(static_cast<std::uint32_t>(addend)));
        return {access.instruction, out.CreateZExt(sum, out.getInt64Ty()), addend};
    }

    void rebase(const Access& access, const Anchor& anchor) {
        if (access.base == anchor.base) return;
        llvm::IRBuilder<> out{access.instruction};
        if (auto* null_test = llvm::dyn_cast<llvm::BranchInst>(access.instruction)) {
            if (access.addend != anchor.addend) null_test->setCondition(out.getFalse());
            return;
        }
        llvm::Value* const start = out.CreateGEP(out.getInt8Ty(), memory_, anchor.base);
        llvm::Use& pointer = access.instruction->getOperandUse(llvm::isa<llvm::StoreInst>(access.instruction) ? 1 : 0);
        replaced_.emplace_back(pointer.get());
        pointer = out.CreateConstGEP1_64(out.getInt8Ty(), start, access.addend - anchor.addend + access.offset);
    }

    llvm::DominatorTree tree_;
    llvm::GlobalVariable* memory_;
    llvm::SmallPtrSet<llvm::BasicBlock*, 32> visited_;
    std::vector<Access> region_;
    /// Each is lower than the one under it, and dominated by it.
    llvm::DenseMap<llvm::Value*, llvm::SmallVector<Anchor, 1>> anchors_;
    llvm::SmallVector<llvm::WeakTrackingVH> replaced_;
};

}  // namespace

void share_bases(llvm::Function& function) { BaseSharer{function}.run(); }

}  // namespace oribi::codegen
