// Marks the card of every store to linear memory, so that the reset knows what to undo.
//
//                                    store i8 1, cards + (%p >> 10)
//     store i32 %x, zext(%p)   =>    store i32 %x, zext(%p)
//     store i32 %y, zext(%p)+8       store i32 %y, zext(%p)+8      ; shares the mark
//
// Needs: to run last, so that no store is added or widened afterwards. A store of any other form is refused.
// Keeps: each byte that is written lies in a marked card or in the `layout::card_reach` bytes after one. Cards are
// found modulo 2^32, so a mark stays inside the table whatever the address. The back end may put a store before its
// mark, but not past a call; a run that is left anywhere else has all of its memory cleared. A mark may be made early,
// before a loop, where it is harmless if no store follows. Pages that the action reaches for the first time come with
// their cards cleared, so an early mark serves only as far as the next call that may resize.

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"
#include "memory/layout.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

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

void set_card(llvm::IRBuilder<>& out, llvm::Value* card) {
    llvm::Value* const past_table = out.CreateGEP(out.getInt8Ty(), out.GetInsertBlock()->getParent()->getArg(0), card);
    out.CreateStore(out.getInt8(1), out.CreateConstGEP1_64(out.getInt8Ty(), past_table, -layout::card_table_bytes));
}

class CardMarker {
public:
    explicit CardMarker(llvm::Function& function) : function_{function}, tree_{function}, loops_{tree_} {
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            if (!may_resize(instruction)) continue;
            resizes_ = true;
            const llvm::Loop* loop = loops_.getLoopFor(instruction.getParent());
            while (loop != nullptr && resizing_loops_.insert(loop).second) loop = loop->getParentLoop();
        }
    }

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
    struct Mark {
        llvm::BasicBlock* block;
        std::uint32_t offset;
        const llvm::Loop* only_for;  ///< Null if it serves every store that it dominates.
    };

    /// A write without a mark would leak into the next action, so any form of it that this pass does not know is
    /// refused.
    static void check(const llvm::IntrinsicInst& intrinsic) {
        if (intrinsic.mayWriteToMemory() && !intrinsic.isAssumeLikeIntrinsic())
            throw std::logic_error{"unexpected write by " + intrinsic.getCalledFunction()->getName().str()};
    }

    /// The outermost loop around a store that its mark can leave, if there is one.
    const llvm::Loop* loop_to_leave(const llvm::StoreInst& store, llvm::Value* base) const {
        const auto can_leave = [&](const llvm::Loop& loop) {
            // With several ways into the loop, a call could lie on one of them.
            if (resizes_ && (resizing_loops_.contains(&loop) || loop.getLoopPredecessor() == nullptr)) return false;
            return base == nullptr || loop.isLoopInvariant(base);
        };
        const llvm::Loop* left = nullptr;
        for (const llvm::Loop* loop = loops_.getLoopFor(store.getParent()); loop != nullptr && can_leave(*loop);
             loop = loop->getParentLoop())
            left = loop;
        return left;
    }

    void mark(llvm::StoreInst& store) {
        const llvm::DataLayout& data_layout = function_.getParent()->getDataLayout();
        if (data_layout.getTypeStoreSize(store.getValueOperand()->getType()) > layout::max_store_bytes)
            throw std::logic_error{"a store is wider than a card's reach"};
        const Address near = split_address(store.getPointerOperand(), data_layout);
        const auto [base, exact] = split_further(near);
        if (base != nullptr && base->getType()->isIntegerTy() && loop_to_leave(store, nullptr) != nullptr) {
            // An index into a small array: marking all of that before the loops is cheaper than marking within them.
            const llvm::KnownBits bits = llvm::computeKnownBits(base, data_layout);
            const std::uint64_t least = bits.getMinValue().getZExtValue(), most = bits.getMaxValue().getZExtValue();
            if (constexpr std::uint64_t card = 1U << MemoryView::card_shift; most - least < 4 * card) {
                const std::uint64_t first = least + exact;
                for (std::uint64_t i = 0; i <= (first % card + most - least) / card; ++i) {
                    const Address start{nullptr, static_cast<std::int64_t>((first / card + i) * card)};
                    mark(store, start, start);
                }
                return;
            }
        }
        mark(store, near, {base, exact});
    }

    /// `near` is the address as the store has it, and `far` the same from the base that most stores share.
    void mark(llvm::StoreInst& store, Address near, Address far) {
        constexpr auto span = static_cast<std::uint32_t>(layout::card_offset_span);
        llvm::SmallVector<Mark, 2>& earlier = marks_[far.base];
        while (!earlier.empty() && !tree_.dominates(earlier.back().block, store.getParent())) earlier.pop_back();
        // The latest few are the likeliest, and looking at all would take quadratic time.
        for (const Mark& mark : llvm::ArrayRef<Mark>(earlier).take_back(16))
            if (static_cast<std::uint32_t>(far.offset) - mark.offset < span &&
                tree_.dominates(mark.block, store.getParent()) &&
                (mark.only_for == nullptr || mark.only_for->contains(&store)))
                return;

        const llvm::Loop* const left = loop_to_leave(store, far.base);
        llvm::IRBuilder<> out{
            left == nullptr ? &store : tree_.getNode(left->getHeader())->getIDom()->getBlock()->getTerminator()};
        const auto slack = static_cast<std::uint32_t>(near.offset) % span;
        earlier.push_back(
            {out.GetInsertBlock(), static_cast<std::uint32_t>(far.offset) - slack, resizes_ ? left : nullptr});
        // The store's own base is in a register already, but may not exist outside its loop.
        const auto [base, exact] = out.GetInsertBlock() == store.getParent() ? near : far;
        const std::uint32_t offset = static_cast<std::uint32_t>(exact) - slack;
        llvm::Value* address = out.getInt32(offset);
        if (base != nullptr) {
            llvm::Value* const low = base->getType()->isPointerTy() ? out.CreatePtrToInt(base, out.getInt32Ty())
                                                                    : out.CreateZExtOrTrunc(base, out.getInt32Ty());
            address = out.CreateAdd(out.CreateFreeze(low), address);
        }
        set_card(out, out.CreateZExt(out.CreateLShr(address, MemoryView::card_shift), out.getInt64Ty()));
    }

    llvm::Function& function_;
    llvm::DominatorTree tree_;
    llvm::LoopInfo loops_;
    bool resizes_ = false;
    llvm::SmallPtrSet<const llvm::Loop*, 4> resizing_loops_;
    llvm::DenseMap<llvm::Value*, llvm::SmallVector<Mark, 2>> marks_;
};

}  // namespace

void mark_cards(llvm::Function& function) {
    if (!function.hasFnAttribute(range_tested_attribute)) CardMarker{function}.run();
}

void mark_range(llvm::IRBuilder<>& out, llvm::Value* begin, llvm::Value* end) {
    llvm::Value* const first = out.CreateLShr(begin, MemoryView::card_shift);
    llvm::Value* const last = out.CreateLShr(out.CreateSub(end, out.getInt64(1)), MemoryView::card_shift);
    llvm::BasicBlock* const before = out.GetInsertBlock();
    const auto block = [&] { return llvm::BasicBlock::Create(out.getContext(), "", before->getParent()); };
    llvm::BasicBlock *const each = block(), *const after = block();
    out.CreateBr(each);
    out.SetInsertPoint(each);
    llvm::PHINode* const card = out.CreatePHI(out.getInt64Ty(), 2);
    set_card(out, card);
    card->addIncoming(first, before);
    card->addIncoming(out.CreateAdd(card, out.getInt64(1)), each);
    out.CreateCondBr(out.CreateICmpEQ(card, last), after, each);
    out.SetInsertPoint(after);
}

}  // namespace oribi::codegen
