// Removes a probe when another access from the same base reaches at least as far. That access *stands in* for it.
//
//     load volatile i7, base+7        ; the probe
//     store i64 %x, base        =>    store volatile i64 %x, base
//
// Needs: an access that dominates the probe, with no call between the two that may resize the memory. Or else one later
// in the probe's block with no call at all between, since a host call is visible and may end the action well. Nor may
// a test of the fuel lie between, since a trap reports what the last one found.
// Keeps: whether the action traps. Memory is one prefix of the address space, so an access faults whenever a lower one
// from its base would.
// A load that stands in becomes volatile, as the back end could otherwise narrow it to the bytes that are used. So does
// every store: the back end narrows a plain one to the bytes that change, and takes even a volatile load along with it.
// That would hinder LLVM's other passes, so until they are done only probes stand in.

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
          resizes_{llvm::any_of(llvm::instructions(function), may_resize)},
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
    /// Unless `instruction` faults, the bytes from its base up to `end` are in bounds while the memory keeps its size.
    struct Access {
        llvm::Instruction* instruction;
        std::int64_t end;
        unsigned size_version;  ///< A new one starts wherever the size may have changed.
    };

    void visit(llvm::BasicBlock& block) {
        // A path that joins here may have shrunk the memory.
        const llvm::BasicBlock* const before = block.getSinglePredecessor();
        if (resizes_) size_version_ = before != nullptr ? version_after_[before] : ++last_version_;
        waiting_.clear();
        for (llvm::Instruction& instruction : block) {
            const bool notes_fuel = instruction.isVolatile() && llvm::isa<llvm::StoreInst>(instruction) &&
                                    linear_pointer(instruction) == nullptr;
            if (is_real_call(instruction) || notes_fuel) waiting_.clear();
            if (may_resize(instruction)) size_version_ = ++last_version_;
            if (llvm::Value* pointer = linear_pointer(instruction)) visit(instruction, split_address(pointer, layout_));
        }
        version_after_[&block] = size_version_;
    }

    void visit(llvm::Instruction& instruction, Address address) {
        const bool is_probe = instruction.hasMetadata(probe_kind_);
        if (is_probe && !instruction.use_empty()) throw std::logic_error{"the value of a probe is in use"};
        if (!is_probe && (!final_ || may_be_narrowed(instruction))) return;
        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) store->setVolatile(true);
        const auto bytes = static_cast<std::int64_t>(layout_.getTypeStoreSize(llvm::getLoadStoreType(&instruction)));
        const Access access{&instruction, address.offset + bytes, size_version_};

        // Each entry reaches at least as far as the one under it, or has a later size version.
        llvm::SmallVector<Access, 2>& earlier = earlier_[address.base];
        while (!earlier.empty() && !tree_.dominates(earlier.back().instruction->getParent(), instruction.getParent()))
            earlier.pop_back();
        if (!earlier.empty() && earlier.back().size_version == size_version_ && earlier.back().end >= access.end) {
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
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(access.instruction)) load->setVolatile(true);
        redundant_.push_back(&probe);
    }

    const llvm::DataLayout& layout_;
    llvm::DominatorTree tree_;
    bool final_;
    bool resizes_;
    unsigned probe_kind_;
    unsigned size_version_ = 0;
    unsigned last_version_ = 0;
    llvm::DenseMap<const llvm::BasicBlock*, unsigned> version_after_;
    llvm::DenseMap<llvm::Value*, llvm::SmallVector<Access, 2>> earlier_;
    /// Probes that a later access can replace, as no call or branch has come since.
    llvm::SmallDenseMap<llvm::Value*, Access> waiting_;
    std::vector<llvm::Instruction*> redundant_;
};

}  // namespace

void merge_probes(llvm::Function& function, bool final) { ProbeMerger{function, final}.run(); }

}  // namespace oribi::codegen
