// Gives a simple loop a vectorised copy. Addresses that wrap and accesses that may trap keep LLVM from vectorising, so
// the copy has neither. It is a function of its own, so that the passes it needs touch nothing else.
//
//     loop: probe, load and store    =>    if (every range is in bounds) { mark the cards; call @loop(...) }
//                                          else the loop as it was
//
// Needs: a loop of one block with no call, whose count is known before it starts, and whose every address moves by a
// constant step. Every address is in the first memory, and has 32 bits.
// Keeps: the traps and what is stored before them, since any run that would fault or wrap takes the original. The test
// uses 64 bits and the memory's size, which only a call could change. The copy ends and cannot fault, so its plain
// accesses have no trap to lose, under any semantics. LLVM itself tests whether the ranges overlap.

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/llvm_passes.hpp"
#include "compiler/codegen/passes/passes.hpp"
#include "memory/layout.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace oribi::codegen {
namespace {

using llvm::Value;

constexpr std::string_view vectoriser =
    "instcombine<no-verify-fixpoint>,adce,loop-vectorize,instcombine<no-verify-fixpoint>,vector-combine,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg";

constexpr std::size_t most_instructions = 128;
constexpr std::size_t most_streams = 4;
constexpr std::uint64_t fewest_rounds = 16;
constexpr std::int64_t longest_step = 64;

/// Accesses that move together: each is at `start + round * step` plus a constant.
struct Stream {
    const llvm::SCEV* start;
    std::int64_t step;
    std::int64_t low = 0;   ///< The least that is added to `start` in 32 bits.
    std::int64_t high = 0;  ///< Just past the last byte.
    bool written = false;
    Value* value = nullptr;  ///< `start`, in 64 bits and before the loop.
};

struct Place {
    std::size_t stream;
    std::int64_t offset;
};

/// A loop of one block with a known count, whose every access is in a stream.
class SimpleLoop {
public:
    SimpleLoop(llvm::Loop& loop, llvm::ScalarEvolution& evolution)
        : loop_{loop}, body_{*loop.getHeader()}, evolution_{evolution} {}

    [[nodiscard]] bool analyse() {
        repeats_ = evolution_.getBackedgeTakenCount(&loop_);
        if (llvm::isa<llvm::SCEVCouldNotCompute>(repeats_) || repeats_->getType()->getIntegerBitWidth() > 32 ||
            evolution_.getUnsignedRangeMax(repeats_).ult(fewest_rounds))
            return false;
        for (llvm::Instruction& instruction : body_) {
            if (Value* const pointer = linear_pointer(instruction)) {
                if (!place(instruction, pointer)) return false;
            } else if (instruction.mayReadOrWriteMemory() || is_opaque(instruction)) {
                return false;
            }
        }
        const llvm::SCEVExpander expander = make_expander();
        const auto expands = [&](const Stream& stream) { return expander.isSafeToExpand(stream.start); };
        return !streams_.empty() && expander.isSafeToExpand(repeats_) && llvm::all_of(streams_, expands);
    }

    /// Makes the copy, which takes the values from outside and returns those that are used after the loop.
    llvm::Function& copy(llvm::BasicBlock& before) {
        llvm::IRBuilder<> out{before.getTerminator()};
        llvm::SCEVExpander expander = make_expander();
        const auto expand = [&](const llvm::SCEV* value) {
            return out.CreateZExt(expander.expandCodeFor(value, value->getType(), before.getTerminator()),
                                  out.getInt64Ty());
        };
        last_round_ = expand(repeats_);
        add_input(last_round_);
        for (Stream& stream : streams_) add_input(stream.value = expand(stream.start));
        llvm::SmallVector<llvm::Type*> inputs, outputs;
        const auto is_outside = [&](llvm::User* user) { return !loop_.contains(llvm::cast<llvm::Instruction>(user)); };
        for (llvm::Instruction& instruction : body_) {
            for (Value* operand : instruction.operands()) add_input(operand);
            if (llvm::any_of(instruction.users(), is_outside))
                outputs.push_back(outputs_.emplace_back(&instruction)->getType());
        }
        for (const Value* input : inputs_) inputs.push_back(input->getType());

        llvm::Function& original = *body_.getParent();
        auto* const type = llvm::FunctionType::get(llvm::StructType::get(body_.getContext(), outputs), inputs, false);
        auto& function =
            *llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "loop", original.getParent());
        // It takes no attribute from the original: what LLVM has inferred there, such as `noreturn`, is not true here.
        set_up_definition(function);
        function.setDoesNotThrow();
        function.addFnAttr(range_tested_attribute);
        function.addFnAttr("prefer-vector-width", "256");
        fill(function, before);
        return function;
    }

    /// The loop has a block of its own to leave through, where all that is used later passes a phi.
    void divert(llvm::BasicBlock& before, llvm::Function& copy, bool with_cards) {
        llvm::BasicBlock& after = *loop_.getExitBlock();
        llvm::Function& function = *body_.getParent();
        llvm::Instruction* const old_end = before.getTerminator();
        llvm::IRBuilder<> out{old_end};
        const auto field = [&](llvm::Type* type, Value* base, std::uint64_t offset) {
            return out.CreateLoad(type, out.CreateConstGEP1_64(out.getInt8Ty(), base, offset));
        };
        Value* const view = field(out.getPtrTy(), function.getArg(0), offsetof(layout::Instance, memory));
        Value* const size = field(out.getInt64Ty(), view, offsetof(MemoryView, size));
        Value* fits = out.CreateICmpUGE(last_round_, out.getInt64(fewest_rounds - 1));
        llvm::SmallVector<std::pair<Value*, Value*>> written;
        for (const Stream& stream : streams_) {
            Value* const last = out.CreateAdd(stream.value, out.CreateMul(last_round_, out.getInt64(stream.step)));
            Value* const begin = out.CreateAdd(stream.step < 0 ? last : stream.value, out.getInt64(stream.low));
            Value* const end = out.CreateAdd(stream.step < 0 ? stream.value : last, out.getInt64(stream.high));
            fits = out.CreateAnd({fits, out.CreateIsNotNeg(begin), out.CreateICmpSLE(end, size)});
            if (stream.written && with_cards) written.emplace_back(begin, end);
        }
        llvm::BasicBlock* const fast = llvm::BasicBlock::Create(body_.getContext(), "", &function, &after);
        out.CreateCondBr(fits, fast, &body_);
        old_end->eraseFromParent();

        out.SetInsertPoint(fast);
        for (const auto& [begin, end] : written) mark_range(out, begin, end);
        Value* const results = out.CreateCall(&copy, inputs_.getArrayRef());
        for (llvm::PHINode& phi : after.phis()) {
            Value* value = phi.getIncomingValueForBlock(&body_);
            if (const auto* found = llvm::find(outputs_, value); found != outputs_.end())
                value = out.CreateExtractValue(results, found - outputs_.begin());
            phi.addIncoming(value, out.GetInsertBlock());
        }
        out.CreateBr(&after);
    }

private:
    /// Float arithmetic is assembly, which the vectoriser cannot take, and a float may not be returned in a struct.
    static bool is_opaque(const llvm::Instruction& instruction) {
        return !instruction.getType()->isIntOrPtrTy() && !instruction.getType()->isVoidTy();
    }

    [[nodiscard]] llvm::SCEVExpander make_expander() const {
#if LLVM_VERSION_MAJOR >= 22
        return llvm::SCEVExpander{evolution_, "", false};
#else
        return llvm::SCEVExpander{evolution_, body_.getDataLayout(), "", false};
#endif
    }

    bool place(llvm::Instruction& access, Value* pointer) {
        const auto [base, offset] = split_address(pointer, access.getDataLayout());
        const auto* const wide = llvm::dyn_cast_or_null<llvm::ZExtInst>(base);
        if (wide == nullptr || !wide->getSrcTy()->isIntegerTy(32) || offset < 0 || is_opaque(access)) return false;
        const auto* const address = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(wide->getOperand(0)));
        if (address == nullptr || address->getLoop() != &loop_) return false;
        const auto* const step = llvm::dyn_cast<llvm::SCEVConstant>(address->getStepRecurrence(evolution_));
        if (step == nullptr || step->getAPInt().abs().ugt(longest_step)) return false;

        const auto distance_from = [&](const Stream& stream) {
            const auto* distance =
                llvm::dyn_cast<llvm::SCEVConstant>(evolution_.getMinusSCEV(address->getStart(), stream.start));
            return stream.step == step->getAPInt().getSExtValue() ? distance : nullptr;
        };
        Stream* stream = llvm::find_if(streams_, distance_from);
        if (stream == streams_.end())
            stream = &streams_.emplace_back(Stream{address->getStart(), step->getAPInt().getSExtValue()});
        const std::int64_t distance = distance_from(*stream)->getAPInt().getSExtValue();
        const auto size =
            static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access)));
        stream->low = std::min(stream->low, distance);
        stream->high = std::max(stream->high, distance + offset + size);
        stream->written |= llvm::isa<llvm::StoreInst>(access);
        places_[&access] = {static_cast<std::size_t>(stream - streams_.begin()), distance + offset};
        return streams_.size() <= most_streams;
    }

    void add_input(Value* value) {
        const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(value);
        if (instruction != nullptr ? instruction->getParent() != &body_ : llvm::isa<llvm::Argument>(value))
            inputs_.insert(value);
    }

    void fill(llvm::Function& function, llvm::BasicBlock& before) {
        llvm::ValueToValueMapTy mapped;
        for (auto [input, argument] : llvm::zip(inputs_, function.args())) mapped[input] = &argument;
        const auto block = [&] { return llvm::BasicBlock::Create(body_.getContext(), "", &function); };
        llvm::BasicBlock *const entry = block(), *const body = block(), *const exit = block();
        mapped[&before] = entry;
        mapped[&body_] = body;
        llvm::IRBuilder<> out{entry};
        out.CreateBr(body);
        out.SetInsertPoint(body);
        llvm::PHINode* const round = out.CreatePHI(out.getInt64Ty(), 2);
        Value* const memory = function.getParent()->getNamedGlobal(memory_symbol);

        llvm::SmallVector<llvm::Instruction*> clones;
        for (llvm::Instruction& instruction : llvm::drop_end(body_)) {
            if (instruction.hasMetadata(probe_metadata)) continue;
            const auto place = places_.find(&instruction);
            if (place == places_.end()) {
                mapped[&instruction] = clones.emplace_back(out.Insert(instruction.clone()));
                continue;
            }
            const Stream& stream = streams_[place->second.stream];
            const auto step = [&](Value* from, Value* bytes) {
                return out.CreateInBoundsGEP(out.getInt8Ty(), from, bytes);
            };
            Value* const moved = out.CreateNSWAdd(llvm::MapValue(stream.value, mapped),
                                                  out.CreateNSWMul(round, out.getInt64(stream.step)));
            Value* const pointer = step(step(memory, moved), out.getInt64(place->second.offset));
            if (auto* const store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
                out.CreateAlignedStore(llvm::MapValue(store->getValueOperand(), mapped), pointer, llvm::Align{1});
            else
                mapped[&instruction] = out.CreateAlignedLoad(instruction.getType(), pointer, llvm::Align{1});
        }
        for (llvm::Instruction* clone : clones) {
            clone->setDebugLoc({});
            llvm::RemapInstruction(clone, mapped, llvm::RF_NoModuleLevelChanges);
        }
        round->addIncoming(out.getInt64(0), entry);
        round->addIncoming(out.CreateAdd(round, out.getInt64(1), "", true, true), body);
        out.CreateCondBr(out.CreateICmpEQ(round, llvm::MapValue(last_round_, mapped)), exit, body);

        out.SetInsertPoint(exit);
        Value* results = llvm::PoisonValue::get(function.getReturnType());
        for (const auto [i, output] : llvm::enumerate(outputs_))
            results = out.CreateInsertValue(results, mapped[output], i);
        out.CreateRet(results);
    }

    llvm::Loop& loop_;
    llvm::BasicBlock& body_;
    llvm::ScalarEvolution& evolution_;
    const llvm::SCEV* repeats_ = nullptr;
    Value* last_round_ = nullptr;
    llvm::SmallVector<Stream, most_streams + 1> streams_;
    llvm::DenseMap<const llvm::Instruction*, Place> places_;
    llvm::SmallSetVector<Value*, 8> inputs_;
    llvm::SmallVector<Value*> outputs_;
};

/// Plain loads and stores are the only accesses that are known to keep their GS prefix.
bool is_worth_keeping(llvm::Function& copy) {
    const auto instructions = llvm::instructions(copy);
    const auto unusual = [](llvm::Instruction& i) { return i.mayReadOrWriteMemory() && linear_pointer(i) == nullptr; };
    const auto wide = [](llvm::Instruction& i) {
        return linear_pointer(i) != nullptr && llvm::getLoadStoreType(&i)->isVectorTy();
    };
    return llvm::any_of(instructions, wide) && llvm::none_of(instructions, unusual);
}

bool is_small_loop(const llvm::BasicBlock& block) {
    return llvm::isa<llvm::BranchInst>(block.getTerminator()) && llvm::succ_size(&block) == 2 &&
           llvm::count(llvm::successors(&block), &block) == 1 && block.size() <= most_instructions &&
           llvm::none_of(block, is_real_call);
}

void vectorise_in(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                  llvm::FunctionPassManager& vectorise, bool with_cards) {
    // Each one that is taken has the function analysed again.
    constexpr std::size_t most_loops = 32;
    llvm::SmallVector<llvm::BasicBlock*> bodies;
    for (llvm::BasicBlock& block : function)
        if (is_small_loop(block)) bodies.push_back(&block);
    std::size_t taken = 0;
    for (llvm::BasicBlock* body : bodies) {
        auto& loops = analyses.getResult<llvm::LoopAnalysis>(function);
        llvm::Loop* const loop = loops.getLoopFor(body);
        if (loop == nullptr || loop->getNumBlocks() != 1 || loop->getLoopPredecessor() == nullptr) continue;
        auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
        SimpleLoop simple{*loop, evolution};
        if (!simple.analyse()) continue;

        auto& tree = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
        if (loop->getLoopPreheader() == nullptr) llvm::InsertPreheaderForLoop(loop, &tree, &loops, nullptr, false);
        llvm::formDedicatedExitBlocks(loop, &tree, &loops, nullptr, false);
        llvm::formLCSSA(*loop, tree, &loops, &evolution);
        llvm::BasicBlock& before = *loop->getLoopPreheader();
        llvm::Function& copy = simple.copy(before);
        vectorise.run(copy, analyses);
        analyses.clear(copy, "");
        is_worth_keeping(copy) ? simple.divert(before, copy, with_cards) : copy.eraseFromParent();
        analyses.clear(function, "");
        if (++taken == most_loops) return;
    }
}

}  // namespace

void vectorise_loops(llvm::Module& module, llvm::TargetMachine& machine, bool with_cards) {
    if (module.getNamedMetadata(far_memory_metadata) != nullptr) return;
    LlvmPasses passes{machine};
    auto vectorise = passes.parse<llvm::FunctionPassManager>(vectoriser);
    for (llvm::Function* function : definitions(module))
        vectorise_in(*function, passes.analyses(), vectorise, with_cards);
}

}  // namespace oribi::codegen
