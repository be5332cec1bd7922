#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace oribi::codegen {
namespace {

bool may_shrink(const llvm::Instruction& instruction) {
    if (!is_real_call(instruction)) return false;
    // An indirect call goes to the runtime, which may be growing the memory, unless it unwinds.
    const auto& call = llvm::cast<llvm::CallInst>(instruction);
    return call.getCalledFunction() != nullptr ? call.hasFnAttr(may_shrink_attribute) : !call.doesNotReturn();
}

/// Being volatile does not keep a vector load whole, unless it is only stored again.
bool may_be_narrowed(const llvm::Instruction& access) {
    return access.getType()->isVectorTy() && !llvm::all_of(access.users(), llvm::IsaPred<llvm::StoreInst>);
}

class ProbeMerger {
public:
    ProbeMerger(llvm::Function& function, bool final)
        : layout_{function.getParent()->getDataLayout()},
          tree_{function},
          final_{final},
          shrinks_{llvm::any_of(llvm::instructions(function), may_shrink)},
          probe_kind_{function.getContext().getMDKindID(probe_metadata)} {}

    void run() {
        for (const llvm::DomTreeNode* node : llvm::depth_first(tree_.getRootNode())) visit(*node->getBlock());
        llvm::SmallVector<llvm::WeakTrackingVH> addresses;
        for (llvm::Instruction* probe : redundant_) {
            addresses.emplace_back(probe->getOperand(0));
            probe->eraseFromParent();
        }
        llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(addresses);
    }

private:
    /// Unless `instruction` faults, the bytes from its base up to `end` are in bounds, for as long as `era` lasts.
    struct Access {
        llvm::Instruction* instruction;
        std::int64_t end;
        unsigned era;
    };

    void visit(llvm::BasicBlock& block) {
        // A path that joins here may have shrunk the memory.
        const llvm::BasicBlock* const before = block.getSinglePredecessor();
        if (shrinks_) era_ = before != nullptr ? era_after_[before] : ++eras_;
        waiting_.clear();
        for (llvm::Instruction& instruction : block) {
            if (is_real_call(instruction)) waiting_.clear();
            if (may_shrink(instruction)) era_ = ++eras_;
            if (llvm::Value* pointer = linear_pointer(instruction)) visit(instruction, split_address(pointer, layout_));
        }
        era_after_[&block] = era_;
    }

    void visit(llvm::Instruction& instruction, Address address) {
        const bool is_probe = instruction.hasMetadata(probe_kind_);
        if (is_probe && !instruction.use_empty()) throw std::logic_error{"the value of a probe is in use"};
        if (!is_probe && (!final_ || may_be_narrowed(instruction))) return;
        const auto bytes = static_cast<std::int64_t>(layout_.getTypeStoreSize(llvm::getLoadStoreType(&instruction)));
        const Access access{&instruction, address.offset + bytes, era_};

        // Each entry reaches at least as far as the one under it, or is from a later era.
        llvm::SmallVector<Access, 2>& earlier = earlier_[address.base];
        while (!earlier.empty() && !tree_.dominates(earlier.back().instruction->getParent(), instruction.getParent()))
            earlier.pop_back();
        if (!earlier.empty() && earlier.back().era == era_ && earlier.back().end >= access.end) {
            const bool replaces_last = !is_probe && earlier.back().end == access.end && waiting_.contains(address.base);
            if (is_probe) stand_in(earlier.back(), instruction);
            if (!replaces_last) return;
        }

        if (const auto probe = waiting_.find(address.base);
            probe != waiting_.end() && probe->second.end <= access.end) {
            stand_in(access, *probe->second.instruction);
            waiting_.erase(probe);
        }
        if (is_probe) waiting_[address.base] = access;
        earlier.push_back(access);
    }

    void stand_in(const Access& access, llvm::Instruction& probe) {
        // The back end narrows and sinks plain loads too.
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(access.instruction)) load->setVolatile(true);
        redundant_.push_back(&probe);
    }

    const llvm::DataLayout& layout_;
    llvm::DominatorTree tree_;
    bool final_;
    bool shrinks_;
    unsigned probe_kind_;
    unsigned era_ = 0;
    unsigned eras_ = 0;
    llvm::DenseMap<const llvm::BasicBlock*, unsigned> era_after_;
    llvm::DenseMap<llvm::Value*, llvm::SmallVector<Access, 2>> earlier_;
    /// Probes that a later access can replace, as no call or branch has come since.
    llvm::SmallDenseMap<llvm::Value*, Access> waiting_;
    std::vector<llvm::Instruction*> redundant_;
};

}  // namespace

void merge_probes(llvm::Function& function, bool final) { ProbeMerger{function, final}.run(); }

}  // namespace oribi::codegen
