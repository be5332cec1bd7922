// Rolls an unrolled loop up again, since a vectoriser wants neighbouring rounds to touch neighbouring elements.
//
//     a[i] += x * b[i];  a[i + 1] += x * b[i + 1];  i += 2    =>    a[j] += x * b[j];  j += 1
//
// A *pack* names one value of the body for each of the short rounds. It is a value of the rolled loop if its lanes are
// - one value from outside the loop;
// - integers that rise by one amount from lane to lane, and from the last lane to the first of the next round;
// - accesses of one stream and type whose addresses do that;
// - the same operation on operands that are packs, in the same order, so that a NaN comes out as before; or
// - a phi and others, which are the pack of those others and the phi's next value, one short round later.
// By induction on the short rounds, each pack then has the value of its lane, provided that loads see the same bytes.
// Streams are tested not to overlap, so that only asks for the accesses of one stream that overlap to keep their order.
//
// Every store and every output must be in a pack. What they do not need is left out, such as probes and loads whose
// value is dropped: the test of the ranges has shown that those cannot fault.

#include "compiler/codegen/passes/rolled_loop.hpp"

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace oribi::codegen {
namespace {

using llvm::Instruction;
using llvm::SCEV;
using llvm::Value;

constexpr std::size_t most_packs = 512;

}  // namespace

const CountedLoop::Place& RolledLoop::place_of(Value* access) const {
    return counted_.places.find(llvm::cast<Instruction>(access))->second;
}

std::int64_t RolledLoop::short_step(const CountedLoop::Place& place) const {
    return counted_.streams[place.stream].step / factor_;
}

const llvm::SCEVAddRecExpr* RolledLoop::as_induction(Value* value) const {
    if (!value->getType()->isIntegerTy()) return nullptr;
    const auto* const sum = llvm::dyn_cast<llvm::SCEVAddRecExpr>(counted_.evolution.getSCEV(value));
    const bool is_usable = sum != nullptr && sum->getLoop() == &counted_.loop && sum->isAffine() &&
                           counted_.can_expand(sum->getStart()) && counted_.can_expand(sum->getOperand(1));
    return is_usable ? sum : nullptr;
}

bool RolledLoop::match() {
    const auto divides = [&](const CountedLoop::Stream& stream) {
        return stream.step % factor_ == 0 && stream.stores % factor_ == 0;
    };
    return llvm::all_of(counted_.streams, divides) && match_stores() &&
           llvm::all_of(outputs_, [&](Instruction* output) { return match_output(*output); }) &&
           keeps_order_of_accesses();
}

bool RolledLoop::match_stores() {
    llvm::SmallVector<Value*> left;
    for (const auto& [instruction, place] : counted_.places)
        if (llvm::isa<llvm::StoreInst>(instruction)) left.push_back(instruction);
    // The store that is furthest behind in its stream starts a pack.
    const auto lead = [&](Value* store) { return place_of(store).offset * short_step(place_of(store)); };
    while (!left.empty()) {
        const CountedLoop::Place first = place_of(*std::ranges::min_element(left, {}, lead));
        Lanes lanes;
        for (std::int64_t lane = 0; lane < factor_; ++lane) {
            Value** const next = llvm::find_if(left, [&](Value* store) {
                const CountedLoop::Place& place = place_of(store);
                return place.stream == first.stream && place.offset == first.offset + lane * short_step(first);
            });
            if (next == left.end()) return false;
            lanes.push_back(*next);
            left.erase(next);
        }
        if (pack(lanes) == nullptr) return false;
    }
    return true;
}

bool RolledLoop::match_output(Instruction& output) {
    const auto ends_in_it = [&](const Pack* pack) { return pack->lanes.back() == &output; };
    if (as_induction(&output) != nullptr || llvm::any_of(found_, ends_in_it)) return true;
    // An unrolled reduction is a chain of one operation, in which each takes the one before.
    Lanes lanes{&output};
    while (lanes.size() < factor_) {
        const auto operands = llvm::cast<Instruction>(lanes.front())->operands();
        const auto* const before = llvm::find_if(operands, [&](Value* operand) {
            const auto* const instruction = llvm::dyn_cast<Instruction>(operand);
            return instruction != nullptr && instruction->isSameOperationAs(&output);
        });
        if (before == operands.end()) return false;
        lanes.insert(lanes.begin(), *before);
    }
    return pack(lanes) != nullptr;
}

RolledLoop::Pack* RolledLoop::pack(const Lanes& lanes) {
    // One that is met again is on a cycle through a phi, or is finished. Any failure ends the whole match.
    const auto [known, is_new] = packs_.try_emplace(lanes, Pack{lanes});
    if (is_new) found_.push_back(&known->second);
    return !is_new || (found_.size() <= most_packs && classify(known->second)) ? &known->second : nullptr;
}

bool RolledLoop::add_operand(Pack& user, const Lanes& lanes) {
    user.operands.push_back(pack(lanes));
    return user.operands.back() != nullptr;
}

bool RolledLoop::classify(Pack& pack) {
    const auto is_inside = [&](Value* value) { return !counted_.loop.isLoopInvariant(value); };
    if (!llvm::all_of(pack.lanes, is_inside)) return llvm::all_equal(pack.lanes);
    if (is_induction(pack)) return true;

    const auto operands = [&](unsigned position) {
        Lanes lanes;
        for (Value* const lane : pack.lanes) lanes.push_back(llvm::cast<Instruction>(lane)->getOperand(position));
        return lanes;
    };
    auto& first = llvm::cast<Instruction>(*pack.lanes.front());
    if (const auto* const phi = llvm::dyn_cast<llvm::PHINode>(&first)) {
        pack.kind = Pack::Kind::recurrence;
        Lanes next{llvm::drop_begin(pack.lanes)};
        next.push_back(phi->getIncomingValueForBlock(&counted_.body));
        return add_operand(pack, next);
    }
    if (linear_pointer(first) != nullptr) {
        pack.kind = Pack::Kind::access;
        return is_access(pack) && (llvm::isa<llvm::LoadInst>(first) || add_operand(pack, operands(0)));
    }
    pack.kind = Pack::Kind::operation;
    const auto is_alike = [&](Value* lane) { return llvm::cast<Instruction>(lane)->isSameOperationAs(&first); };
    return llvm::all_of(pack.lanes, is_alike) &&
           llvm::all_of(llvm::seq(first.getNumOperands()),
                        [&](unsigned position) { return add_operand(pack, operands(position)); });
}

bool RolledLoop::is_induction(Pack& pack) const {
    llvm::ScalarEvolution& evolution = counted_.evolution;
    const llvm::SCEVAddRecExpr* const first = as_induction(pack.lanes.front());
    const auto is_like_first = [&](Value* lane) { return lane->getType() == first->getType(); };
    if (first == nullptr || !llvm::all_of(pack.lanes, is_like_first)) return false;
    const auto lane = [&](std::size_t i) {
        return i < factor_ ? evolution.getSCEV(pack.lanes[i]) : first->getPostIncExpr(evolution);
    };
    const SCEV* const step = evolution.getMinusSCEV(lane(1), lane(0));
    for (std::size_t i = 1; i < factor_; ++i)
        if (evolution.getMinusSCEV(lane(i + 1), lane(i)) != step) return false;
    if (!evolution.isLoopInvariant(step, &counted_.loop) || !counted_.can_expand(step)) return false;
    pack.kind = Pack::Kind::induction;
    pack.start = first->getStart();
    pack.step = step;
    return true;
}

bool RolledLoop::is_access(const Pack& pack) const {
    const auto& first = llvm::cast<Instruction>(*pack.lanes.front());
    const CountedLoop::Place& start = place_of(pack.lanes.front());
    for (std::int64_t offset = start.offset; Value* const lane : pack.lanes) {
        if (llvm::cast<Instruction>(lane)->getOpcode() != first.getOpcode() ||
            llvm::getLoadStoreType(lane) != llvm::getLoadStoreType(pack.lanes.front()) ||
            place_of(lane).stream != start.stream || place_of(lane).offset != offset)
            return false;
        offset += short_step(start);
    }
    return true;
}

// The rolled loop runs lane by lane, and within a lane in the order that the last lanes have in the body.
bool RolledLoop::keeps_order_of_accesses() const {
    struct Access {
        const Pack* pack;
        std::size_t lane;
        Instruction* original;
    };
    llvm::SmallVector<Access> accesses;
    for (const Pack* const pack : found_)
        for (std::size_t lane = 0; lane < factor_ && pack->kind == Pack::Kind::access; ++lane)
            accesses.push_back({pack, lane, llvm::cast<Instruction>(pack->lanes[lane])});
    for (const Access& store : accesses) {
        if (!llvm::isa<llvm::StoreInst>(store.original)) continue;
        const CountedLoop::Place& written = place_of(store.original);
        for (const Access& other : accesses) {
            const CountedLoop::Place& place = place_of(other.original);
            if (&other == &store || place.stream != written.stream || place.offset >= written.offset + written.size ||
                written.offset >= place.offset + place.size)
                continue;
            const bool comes_first = store.lane != other.lane ? store.lane < other.lane
                                                              : store.pack->last()->comesBefore(other.pack->last());
            if (comes_first != store.original->comesBefore(other.original)) return false;
        }
    }
    return true;
}

Value* RolledLoop::input(Value* outside) {
    if (!llvm::isa<Instruction, llvm::Argument>(outside)) return outside;
    if (inputs_.insert(outside))
        placeholders_.push_back(new llvm::FreezeInst{llvm::PoisonValue::get(outside->getType())});
    return placeholders_[llvm::find(inputs_, outside) - inputs_.begin()];
}

Value* RolledLoop::induction(llvm::IRBuilder<>& out, const SCEV* start, const SCEV* step, Value* round) {
    Value* const moved = out.CreateMul(out.CreateZExtOrTrunc(round, start->getType()), input(counted_.expand(step)));
    return out.CreateAdd(input(counted_.expand(start)), moved);
}

Instruction* RolledLoop::access(llvm::IRBuilder<>& out, const Pack& pack, Value* round,
                                llvm::ArrayRef<llvm::Metadata*> scopes) {
    const CountedLoop::Place& place = place_of(pack.lanes.front());
    Value* pointer = counted_.body.getModule()->getNamedGlobal(memory_symbol);
    for (Value* const bytes :
         {input(counted_.start_of(counted_.streams[place.stream])),
          out.CreateNSWMul(round, out.getInt64(short_step(place))), static_cast<Value*>(out.getInt64(place.offset))})
        pointer = out.CreateInBoundsGEP(out.getInt8Ty(), pointer, bytes);
    Instruction* const made =
        pack.operands.empty()
            ? static_cast<Instruction*>(out.CreateAlignedLoad(pack.last()->getType(), pointer, llvm::Align{1}))
            : out.CreateAlignedStore(pack.operands[0]->built, pointer, llvm::Align{1});
    llvm::SmallVector<llvm::Metadata*> others{scopes};
    others.erase(others.begin() + place.stream);
    made->setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(out.getContext(), scopes[place.stream]));
    made->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(out.getContext(), others));
    return made;
}

void RolledLoop::fill(llvm::Function& function) {
    llvm::LLVMContext& context = function.getContext();
    llvm::MDBuilder metadata{context};
    llvm::MDNode* const domain = metadata.createAnonymousAliasScopeDomain();
    llvm::SmallVector<llvm::Metadata*> scopes(counted_.streams.size());
    for (llvm::Metadata*& scope : scopes) scope = metadata.createAnonymousAliasScope(domain);

    const auto block = [&] { return llvm::BasicBlock::Create(context, "", &function); };
    llvm::BasicBlock *const entry = block(), *const body = block(), *const exit = block();
    llvm::IRBuilder<> out{entry};
    Value* const last_round = input(counted_.last_round());
    Value* const rounds = out.CreateNUWMul(out.CreateNUWAdd(last_round, out.getInt64(1)), out.getInt64(factor_));
    out.CreateBr(body);
    out.SetInsertPoint(body);
    llvm::PHINode* const round = out.CreatePHI(out.getInt64Ty(), 2);

    // Phis come first, then what needs only the round, and then the rest in the order of the body.
    std::multimap<std::ptrdiff_t, Pack*> by_position;
    for (Pack* const pack : found_)
        by_position.emplace(pack->kind == Pack::Kind::recurrence ? -2
                            : pack->kind < Pack::Kind::access
                                ? -1
                                : std::distance(counted_.body.begin(), pack->last()->getIterator()),
                            pack);
    for (Pack* const pack : llvm::make_second_range(by_position)) {
        switch (pack->kind) {
        case Pack::Kind::invariant: pack->built = input(pack->lanes.front()); break;
        case Pack::Kind::induction: pack->built = induction(out, pack->start, pack->step, round); break;
        case Pack::Kind::recurrence: pack->built = out.CreatePHI(pack->lanes.front()->getType(), 2); break;
        case Pack::Kind::access: pack->built = access(out, *pack, round, scopes); break;
        case Pack::Kind::operation:
            Instruction* const clone = out.Insert(pack->last()->clone());
            // What LLVM has inferred of one lane need not hold for the others.
            clone->dropPoisonGeneratingAnnotations();
            clone->dropUnknownNonDebugMetadata();
            clone->setDebugLoc({});
            for (const auto [position, operand] : llvm::enumerate(pack->operands))
                clone->setOperand(position, operand->built);
            pack->built = clone;
        }
    }
    for (const Pack* const pack : found_) {
        if (pack->kind != Pack::Kind::recurrence) continue;
        const auto& original = llvm::cast<llvm::PHINode>(*pack->lanes.front());
        auto& phi = llvm::cast<llvm::PHINode>(*pack->built);
        phi.addIncoming(input(original.getIncomingValueForBlock(counted_.loop.getLoopPreheader())), entry);
        phi.addIncoming(pack->operands[0]->built, body);
    }
    Value* const next = out.CreateAdd(round, out.getInt64(1), "", true, true);
    round->addIncoming(out.getInt64(0), entry);
    round->addIncoming(next, body);
    out.CreateCondBr(out.CreateICmpEQ(next, rounds), exit, body);

    out.SetInsertPoint(exit);
    Value* results = llvm::PoisonValue::get(function.getReturnType());
    for (const auto [position, output] : llvm::enumerate(outputs_)) {
        const llvm::SCEVAddRecExpr* const sum = as_induction(output);
        const auto ends_in_it = [&](const Pack* pack) { return pack->lanes.back() == output; };
        Value* const value = sum != nullptr ? induction(out, sum->getStart(), sum->getOperand(1), last_round)
                                            : (*llvm::find_if(found_, ends_in_it))->built;
        results = out.CreateInsertValue(
            results, out.CreateBitCast(value, function.getReturnType()->getStructElementType(position)), position);
    }
    out.CreateRet(results);
}

llvm::Function& RolledLoop::build() {
    llvm::Module& module = *counted_.body.getModule();
    const auto create = [&](llvm::ArrayRef<llvm::Type*> params) {
        // A struct of floats could be returned on the x87 stack, which changes a signalling NaN.
        llvm::SmallVector<llvm::Type*> results;
        for (const Instruction* const output : outputs_)
            results.push_back(output->getType()->isFloatingPointTy()
                                  ? llvm::Type::getIntNTy(module.getContext(), output->getType()->getScalarSizeInBits())
                                  : output->getType());
        auto* const type = llvm::FunctionType::get(llvm::StructType::get(module.getContext(), results), params, false);
        return llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "loop", module);
    };
    // The parameters are known only once the body is.
    llvm::Function* const draft = create({});
    fill(*draft);
    llvm::SmallVector<llvm::Type*> params;
    for (const Value* const input : inputs_) params.push_back(input->getType());
    llvm::Function& function = *create(params);
    function.splice(function.end(), draft);
    function.takeName(draft);
    draft->eraseFromParent();
    for (const auto [placeholder, argument] : llvm::zip(placeholders_, function.args())) {
        placeholder->replaceAllUsesWith(&argument);
        placeholder->deleteValue();
    }
    return function;
}

}  // namespace oribi::codegen
