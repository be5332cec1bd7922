// Gives a simple loop a copy that is vectorised, or that keeps in a register what the loop keeps in memory. Addresses
// that wrap, accesses that may trap and arrays that may overlap keep LLVM from doing either, so the copy has none of
// them. It is a function of its own, so that the passes it needs touch nothing else.
//
//     loop: load and store    =>    if (the ranges are in bounds and apart) { mark the cards; call @loop(...) }
//                                   else the loop as it was
//
// Needs: a `CountedLoop`.
// Keeps: the traps and what is stored before them, since any run that would fault or wrap takes the original. The test
// uses 64 bits and the memory's size, which only a call could change. The copy ends and cannot fault, so its plain
// accesses have no trap to lose, under any semantics. It keeps the bits of floats too: it widens their instructions and
// neither reorders nor fuses any, and `FloatAssembly` fixes the order of their operands again afterwards. The fuel of a
// metered loop only falls, so if the last round's test would pass, they all would.

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/float_assembly.hpp"
#include "compiler/codegen/passes/folded_fuel.hpp"
#include "compiler/codegen/passes/llvm_passes.hpp"
#include "compiler/codegen/passes/passes.hpp"
#include "compiler/codegen/passes/rolled_loop.hpp"
#include "memory/layout.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace oribi::codegen {
namespace {

using llvm::Value;

constexpr std::string_view vectoriser =
    "early-cse,loop-mssa(licm),instcombine<no-verify-fixpoint>,loop-vectorize,instcombine<no-verify-fixpoint>,"
    "vector-combine,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";

constexpr std::size_t most_instructions = 256;
constexpr unsigned most_unrolled = 16;
/// A loop with fewer rounds than this, once it is rolled, does not repay the test and the call.
constexpr std::uint64_t fewest_rounds = 16;
/// A longer step would mark many cards that no store touches.
constexpr std::int64_t longest_step_with_cards = 64;

/// Plain loads and stores are the only accesses that are known to keep their GS prefix.
bool has_unusual_access(llvm::Function& copy) {
    return llvm::any_of(llvm::instructions(copy), [](llvm::Instruction& instruction) {
        return instruction.mayReadOrWriteMemory() && linear_pointer(instruction) == nullptr;
    });
}

bool is_vectorised(llvm::Function& copy) {
    return llvm::any_of(llvm::instructions(copy), [](llvm::Instruction& instruction) {
        return linear_pointer(instruction) != nullptr && llvm::getLoadStoreType(&instruction)->isVectorTy();
    });
}

/// Whether each round waits for the last one's store to come back from memory.
bool carries_through_memory(const CountedLoop& counted) {
    return llvm::any_of(counted.places, [&](const auto& entry) {
        const CountedLoop::Stream& stream = counted.streams[entry.second.stream];
        return stream.step == 0 && stream.stores > 0 && !entry.first->use_empty();
    });
}

bool marks_too_much(const CountedLoop::Stream& stream) {
    return stream.stores > 0 && std::abs(stream.step) > longest_step_with_cards;
}

class LoopCopier {
public:
    LoopCopier(llvm::TargetMachine& machine, bool with_cards)
        : passes_{machine},
          vectorise_{passes_.parse<llvm::FunctionPassManager>(vectoriser)},
          floats_{machine.getTargetFeatureString()},
          with_cards_{with_cards} {}

    void run(llvm::Function& function) {
        // Each one that is tried has the function analysed again.
        constexpr std::size_t most_loops = 32;
        llvm::SmallVector<std::pair<llvm::BasicBlock*, std::unique_ptr<FoldedFuelTest>>> bodies;
        for (llvm::BasicBlock& block : function) {
            std::unique_ptr<FoldedFuelTest> test = FoldedFuelTest::fold(block);
            if (is_small_loop(block)) bodies.emplace_back(&block, std::move(test));
        }
        std::size_t tried = 0;
        for (const auto& [body, test] : bodies) {
            if (!try_loop(*body, test ? &test->note : nullptr)) continue;
            passes_.analyses().clear(function, "");
            if (++tried == most_loops) break;
        }
        // The tests are about to come back.
        passes_.analyses().clear(function, "");
    }

private:
    static bool is_small_loop(const llvm::BasicBlock& block) {
        return llvm::isa<llvm::BranchInst>(block.getTerminator()) && llvm::succ_size(&block) == 2 &&
               llvm::count(llvm::successors(&block), &block) == 1 && block.size() <= most_instructions &&
               llvm::none_of(block, is_real_call);
    }

    /// Returns whether it has changed the function.
    bool try_loop(llvm::BasicBlock& body, llvm::StoreInst* fuel_note) {
        llvm::Function& function = *body.getParent();
        llvm::FunctionAnalysisManager& analyses = passes_.analyses();
        auto& loops = analyses.getResult<llvm::LoopAnalysis>(function);
        llvm::Loop* const loop = loops.getLoopFor(&body);
        if (loop == nullptr || loop->getNumBlocks() != 1 || loop->getLoopPredecessor() == nullptr) return false;
        auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
        CountedLoop counted{*loop, evolution, fuel_note};
        if (!counted.analyse() || (with_cards_ && llvm::any_of(counted.streams, marks_too_much))) return false;

        llvm::SmallVector<llvm::Instruction*> outputs;
        for (llvm::Instruction& instruction : body)
            if (llvm::any_of(instruction.users(), [&](llvm::User* user) { return loop->isLoopInvariant(user); }))
                outputs.push_back(&instruction);
        for (unsigned factor = most_unrolled; factor > 0 && counted.most_rounds() * factor >= fewest_rounds; --factor) {
            RolledLoop rolled{counted, outputs, factor};
            if (!rolled.match()) continue;
            auto& tree = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
            if (loop->getLoopPreheader() == nullptr) llvm::InsertPreheaderForLoop(loop, &tree, &loops, nullptr, false);
            llvm::Function& copy = optimised(rolled.build());
            if (has_unusual_access(copy) || !(is_vectorised(copy) || carries_through_memory(counted))) {
                copy.eraseFromParent();
                return true;
            }
            llvm::formDedicatedExitBlocks(loop, &tree, &loops, nullptr, false);
            llvm::formLCSSA(*loop, tree, &loops, &evolution);
            divert(counted, llvm::divideCeil(fewest_rounds, factor), copy, rolled.inputs(), outputs);
            return true;
        }
        return false;
    }

    llvm::Function& optimised(llvm::Function& copy) {
        // It takes no attribute from the original: what LLVM has inferred there, such as `noreturn`, is not true here.
        set_up_definition(copy);
        copy.setDoesNotThrow();
        copy.addFnAttr(range_tested_attribute);
        copy.addFnAttr("prefer-vector-width", "256");
        floats_.offer_to_vectoriser(copy);
        vectorise_.run(copy, passes_.analyses());
        passes_.analyses().clear(copy, "");
        floats_.take_back(copy);
        return copy;
    }

    /// The loop has a block of its own to leave through, where all that is used later passes a phi.
    void divert(CountedLoop& counted, std::uint64_t fewest, llvm::Function& copy, llvm::ArrayRef<Value*> inputs,
                llvm::ArrayRef<llvm::Instruction*> outputs) const {
        llvm::BasicBlock &body = counted.body, &after = *counted.loop.getExitBlock();
        llvm::Function& function = *body.getParent();
        llvm::Instruction* const old_end = counted.loop.getLoopPreheader()->getTerminator();
        llvm::IRBuilder<> out{old_end};
        const auto field = [&](llvm::Type* type, Value* base, std::uint64_t offset) {
            return out.CreateLoad(type, out.CreateConstGEP1_64(out.getInt8Ty(), base, offset));
        };
        Value* const view = field(out.getPtrTy(), function.getArg(0), offsetof(layout::Instance, memory));
        const CountedLoop::Test test =
            counted.test(out, field(out.getInt64Ty(), view, offsetof(MemoryView, size)), fewest);
        llvm::BasicBlock* const fast = llvm::BasicBlock::Create(body.getContext(), "", &function, &after);
        out.CreateCondBr(test.holds, fast, &body);
        old_end->eraseFromParent();

        out.SetInsertPoint(fast);
        if (test.fuel_at_end != nullptr)
            out.CreateStore(
                test.fuel_at_end,
                out.CreateConstGEP1_64(out.getInt8Ty(), function.getArg(0), offsetof(layout::Instance, fuel.tested)),
                true);
        if (with_cards_)
            for (const auto& [begin, end] : test.written) mark_range(out, begin, end);
        Value* const results = out.CreateCall(&copy, inputs);
        for (llvm::PHINode& phi : after.phis()) {
            Value* value = phi.getIncomingValueForBlock(&body);
            if (const auto* const found = llvm::find(outputs, value); found != outputs.end())
                value = out.CreateBitCast(out.CreateExtractValue(results, found - outputs.begin()), phi.getType());
            phi.addIncoming(value, out.GetInsertBlock());
        }
        out.CreateBr(&after);
    }

    LlvmPasses passes_;
    llvm::FunctionPassManager vectorise_;
    FloatAssembly floats_;
    bool with_cards_;
};

}  // namespace

void vectorise_loops(llvm::Module& module, llvm::TargetMachine& machine, bool with_cards) {
    if (module.getNamedMetadata(far_memory_metadata) != nullptr) return;
    LoopCopier copier{machine, with_cards};
    for (llvm::Function* function : definitions(module)) copier.run(*function);
}

}  // namespace oribi::codegen
