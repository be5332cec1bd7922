// Turns a store into words whose content is known into a store of the whole words. Contracts clear a buffer, copy a few
// bytes into it and read it back as words, and a load that needs two earlier stores stalls until both reach the cache.
//
//     store i64 0, base              store i64 0, base
//     store i16 %x, base+2     =>    store i64 (zext(%x) << 16), base
//
// Needs: one path from the constant store to this one, with no call and no store from another base on it.
// Keeps: the content of memory, since the extra bytes get what they hold already, and the traps, since it leaves every
// probe alone. The first store's probe covers the whole word, so the wider store adds no fault.

#include "compiler/codegen/passes/passes.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

namespace oribi::codegen {
namespace {

constexpr std::int64_t word = 8;
constexpr std::size_t most_words = 16;

/// Words at one base that were given a constant, and what they hold now.
class KnownWords {
public:
    void visit(llvm::Instruction& instruction) {
        if (is_real_call(instruction)) words_.clear();
        auto* const store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        if (store == nullptr || linear_pointer(*store) == nullptr) return;
        // A volatile store has no probe, and so must stay as it is.
        if (store->isVolatile()) return words_.clear();
        const llvm::DataLayout& layout = store->getDataLayout();
        const Address address = split_address(store->getPointerOperand(), layout);
        if (std::exchange(base_, address.base) != address.base) words_.clear();

        const std::int64_t begin = address.offset;
        const std::int64_t end = begin + std::int64_t(layout.getTypeStoreSize(store->getValueOperand()->getType()));
        const auto first = words_.upper_bound(begin - word), last = words_.lower_bound(end);
        if (first != last && store->getValueOperand()->getType()->isIntegerTy() && covers(first, last, begin, end)) {
            for (auto known = first; known != last; ++known) merge(*store, begin, end, *known);
            store->eraseFromParent();
            return;
        }
        words_.erase(first, last);
        auto* const constant = llvm::dyn_cast<llvm::Constant>(store->getValueOperand());
        llvm::Type* const type = llvm::Type::getInt64Ty(store->getContext());
        for (std::int64_t at = begin; constant != nullptr && at + word <= end && words_.size() < most_words; at += word)
            if (auto* part = llvm::ConstantFoldLoadFromConst(constant, type, {64, std::uint64_t(at - begin)}, layout))
                words_[at] = part;
    }

private:
    using Words = std::map<std::int64_t, llvm::Value*>;

    static bool covers(Words::const_iterator first, Words::const_iterator last, std::int64_t begin, std::int64_t end) {
        const std::int64_t size = word * std::distance(first, last);
        return end - begin <= word && first->first <= begin && std::prev(last)->first + word == first->first + size &&
               first->first + size >= end;
    }

    static void merge(llvm::StoreInst& store, std::int64_t begin, std::int64_t end, Words::value_type& known) {
        llvm::IRBuilder<> out{&store};
        const std::int64_t shift = 8 * (begin - known.first);
        const auto placed = [&](llvm::Value* bits) {
            return shift >= 0 ? out.CreateShl(bits, shift) : out.CreateLShr(bits, -shift);
        };
        llvm::Value* const mask = placed(out.getInt64(~std::uint64_t{0} >> (8 * (word - (end - begin)))));
        known.second = out.CreateOr(out.CreateAnd(known.second, out.CreateNot(mask)),
                                    placed(out.CreateZExt(store.getValueOperand(), out.getInt64Ty())));
        llvm::Value* const pointer = out.CreateConstGEP1_64(out.getInt8Ty(), store.getPointerOperand(), -shift / 8);
        out.CreateAlignedStore(known.second, pointer, llvm::Align{1})->setAAMetadata(store.getAAMetadata());
    }

    llvm::Value* base_ = nullptr;
    Words words_;
};

}  // namespace

void store_whole_words(llvm::Function& function) {
    llvm::DenseMap<const llvm::BasicBlock*, KnownWords> after;
    for (llvm::BasicBlock* block : llvm::depth_first(&function)) {
        KnownWords known = after.lookup(block->getSinglePredecessor());
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) known.visit(instruction);
        after[block] = std::move(known);
    }
}

}  // namespace oribi::codegen
