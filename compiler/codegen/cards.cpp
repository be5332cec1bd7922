#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes.hpp"
#include "memory/layout.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace oribi::codegen {
namespace {

/// Cards are found modulo 2^32, so constants can be taken out from under extensions too.
Address split_further(Address address) {
    using namespace llvm::PatternMatch;
    while (address.base != nullptr) {
        llvm::Value* inner = nullptr;
        llvm::ConstantInt* constant = nullptr;
        if (match(address.base, m_AddLike(m_Value(inner), m_ConstantInt(constant))))
            address.offset += static_cast<std::uint32_t>(constant->getZExtValue());
        else if (!match(address.base, m_ZExt(m_Value(inner))) || !inner->getType()->isIntegerTy(32))
            break;
        address.base = inner;
    }
    return address;
}

class CardMarker {
public:
    explicit CardMarker(llvm::Function& function) : function_{function}, tree_{function}, loops_{tree_} {}

    void run() {
        for (const llvm::DomTreeNode* node : llvm::depth_first(tree_.getRootNode())) {
            for (llvm::Instruction& instruction : *node->getBlock()) {
                auto* const store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
                if (store != nullptr && store->getPointerAddressSpace() == gs_address_space) mark(*store);
                if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) check(*intrinsic);
            }
        }
    }

private:
    /// A write without a mark would leak into the next action, so any form of it that this pass does not know is
    /// refused.
    static void check(const llvm::IntrinsicInst& intrinsic) {
        if (intrinsic.mayWriteToMemory() && !intrinsic.isAssumeLikeIntrinsic())
            throw std::logic_error{"unexpected write by " + intrinsic.getCalledFunction()->getName().str()};
    }

    /// A mark lasts for the whole action and a needless one is harmless, so it leaves every loop that it can.
    llvm::Instruction* place_for(llvm::StoreInst& store, llvm::Value* base) const {
        llvm::Instruction* place = &store;
        for (const llvm::Loop* loop = loops_.getLoopFor(store.getParent());
             loop != nullptr && (base == nullptr || loop->isLoopInvariant(base)); loop = loop->getParentLoop())
            place = tree_.getNode(loop->getHeader())->getIDom()->getBlock()->getTerminator();
        return place;
    }

    void mark(llvm::StoreInst& store) {
        const llvm::DataLayout& data_layout = function_.getParent()->getDataLayout();
        if (data_layout.getTypeStoreSize(store.getValueOperand()->getType()) > layout::max_store_bytes)
            throw std::logic_error{"a store is wider than a card's reach"};
        const auto [base, exact] = split_further(split_address(store.getPointerOperand(), data_layout));
        const auto offset = static_cast<std::uint32_t>(exact & -static_cast<std::int64_t>(layout::card_offset_span));

        llvm::SmallVector<llvm::BasicBlock*, 1>& earlier = marked_in_[{base, offset}];
        while (!earlier.empty() && !tree_.dominates(earlier.back(), store.getParent())) earlier.pop_back();
        if (!earlier.empty()) return;

        llvm::IRBuilder<> out{place_for(store, base)};
        earlier.push_back(out.GetInsertBlock());
        llvm::Value* address = out.getInt32(offset);
        if (base != nullptr) {
            llvm::Value* const low = base->getType()->isPointerTy() ? out.CreatePtrToInt(base, out.getInt32Ty())
                                                                    : out.CreateZExtOrTrunc(base, out.getInt32Ty());
            address = out.CreateAdd(out.CreateFreeze(low), address);
        }
        llvm::Value* const card = out.CreateZExt(out.CreateLShr(address, MemoryView::card_shift), out.getInt64Ty());
        llvm::Value* const past_table = out.CreateGEP(out.getInt8Ty(), function_.getArg(0), card);
        out.CreateStore(out.getInt8(1), out.CreateConstGEP1_64(out.getInt8Ty(), past_table, -layout::card_table_bytes));
    }

    llvm::Function& function_;
    llvm::DominatorTree tree_;
    llvm::LoopInfo loops_;
    llvm::DenseMap<std::pair<llvm::Value*, std::uint64_t>, llvm::SmallVector<llvm::BasicBlock*, 1>> marked_in_;
};

}  // namespace

void mark_cards(llvm::Function& function) { CardMarker{function}.run(); }

}  // namespace oribi::codegen
