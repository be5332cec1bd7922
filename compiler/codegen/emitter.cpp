#include "compiler/codegen/emitter.hpp"

#include "compiler/codegen/conventions.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/MDBuilder.h>

namespace oribi::codegen {
namespace {

/// What `Runtime::unwind` takes in place of a trap when the reason is already recorded.
constexpr std::uint32_t stopped = 0;
/// The same, where the reason may be an exception.
constexpr std::uint32_t thrown = 0x100;

}  // namespace

Emitter::Emitter(Unit& unit, llvm::Function& function, wasm::Types params)
    : IRBuilder{function.getContext()},
      unit{unit},
      function{function},
      depth{function.getArg(1)},
      variables_{new_block()} {
    start_site(line_of_no_site);
    llvm::BasicBlock* const body = new_block();
    SetInsertPoint(variables_);
    CreateBr(body);
    SetInsertPoint(body);
    receive(params);
}

void Emitter::start_site(std::uint32_t site) {
    SetCurrentDebugLocation(llvm::DILocation::get(Context, site, 0, function.getSubprogram()));
}

llvm::AllocaInst* Emitter::variable(llvm::Type* type, bool zeroed) {
    llvm::IRBuilder<> start{variables_->getTerminator()};
    llvm::AllocaInst* const variable = start.CreateAlloca(type);
    if (zeroed) start.CreateStore(llvm::Constant::getNullValue(type), variable);
    return variable;
}

llvm::Constant* Emitter::constant(ValueType type, std::array<std::uint64_t, 2> bits) {
    if (type == ValueType::v128) return llvm::ConstantDataVector::get(Context, llvm::ArrayRef<std::uint64_t>{bits});
    llvm::Type* const scalar = unit.type(type);
    return llvm::ConstantExpr::getBitCast(getIntN(scalar->getScalarSizeInBits(), bits[0]), scalar);
}

llvm::Value* Emitter::is_true(llvm::Value* value) {
    const auto* extension = llvm::dyn_cast<llvm::ZExtInst>(value);
    if (extension != nullptr && extension->getSrcTy()->isIntegerTy(1)) return extension->getOperand(0);
    return CreateIsNotNull(value);
}

llvm::BasicBlock* Emitter::unwind_block(std::uint32_t reason) {
    llvm::BasicBlock*& block = unwind_blocks_[{reason, getCurrentDebugLocation().get()}];
    if (block != nullptr) return block;
    const InsertPointGuard guard{*this};
    SetInsertPoint(block = new_block());
    // Without a call first, LLVM would delete even volatile accesses that lead to an `unreachable`.
    const std::uint32_t trap = reason == thrown ? stopped : reason;
    llvm::CallInst* const call = call_runtime(offsetof(layout::Runtime, unwind), {getInt32(trap)});
    // Inlining into a `try_table` then gives the call a landing.
    if (reason == thrown && unit.module.has_handlers) call->removeFnAttr(llvm::Attribute::NoUnwind);
    // One call for two inlined functions would have the backtrace of neither.
    call->setCannotMerge();
    call->setDoesNotReturn();
    call->addFnAttr(llvm::Attribute::Cold);
    const bool lacks_fuel = trap == static_cast<std::uint32_t>(TrapKind::out_of_fuel);
    if (trap != stopped)
        call->addFnAttr(llvm::Attribute::get(Context, lacks_fuel ? out_of_fuel_attribute : trap_attribute));
    // The frame that a builtin counts must not keep a small wrapper of `memcpy` from being inlined.
    if (trap == static_cast<std::uint32_t>(TrapKind::call_depth) && getCurrentDebugLocation().getInlinedAt() != nullptr)
        discount(*call, 0);
    // Nor must the tests that come with every use of an object. The probe and the load of the target are left out too.
    if (unit.module.has_heap_types) discount(*call, 2);
    // A trap does not read what is left of the fuel, so that need not be stored ahead of each check.
    if (trap != stopped) call->setMetadata(llvm::LLVMContext::MD_tbaa, unit.tag(Region::all_but_fuel));
    CreateUnreachable();
    return block;
}

void Emitter::discount(llvm::CallInst& call, std::size_t instructions) {
    const auto cost = -static_cast<std::int64_t>(instructions) * llvm::InlineConstants::getInstrCost();
    call.addFnAttr(llvm::Attribute::get(Context, "call-inline-cost", std::to_string(cost)));
}

void Emitter::branch_rarely(llvm::Value* condition, llvm::BasicBlock* rare, llvm::BasicBlock* usual) {
    CreateCondBr(condition, rare, usual, llvm::MDBuilder{Context}.createUnlikelyBranchWeights());
}

void Emitter::trap(TrapKind kind) {
    CreateBr(unwind_block(static_cast<std::uint32_t>(kind)));
    ClearInsertionPoint();
}

void Emitter::trap_if(llvm::Value* condition, TrapKind kind) {
    if (condition == getFalse()) return;
    llvm::BasicBlock* const next = new_block();
    branch_rarely(condition, unwind_block(static_cast<std::uint32_t>(kind)), next);
    SetInsertPoint(next);
}

void Emitter::leave_if(llvm::Value* condition, llvm::function_ref<void()> then) {
    llvm::BasicBlock *const rare = new_block(), *const next = new_block();
    branch_rarely(condition, rare, next);
    SetInsertPoint(rare);
    then();
    SetInsertPoint(next);
}

void Emitter::rarely(llvm::Value* condition, llvm::function_ref<void()> then) {
    llvm::BasicBlock* last = nullptr;
    leave_if(condition, [&] {
        then();
        last = GetInsertBlock();
    });
    llvm::IRBuilder<>{last}.CreateBr(GetInsertBlock());
}

void Emitter::rethrow() {
    CreateBr(unwind_block(thrown));
    ClearInsertionPoint();
}

llvm::Value* Emitter::take_frame() {
    trap_if(CreateIsNull(depth), TrapKind::call_depth);
    return CreateSub(depth, getInt32(1));
}

// LLVM may add up the prices of several stretches in a register. What a trap reports is the volatile copy, which keeps
// its order with the accesses that may fault.
llvm::SmallVector<llvm::Use*, 2> Emitter::pay(std::uint32_t index, bool tests) {
    llvm::SmallVector<llvm::Use*, 2> prices;
    const auto update = [&](llvm::Instruction::BinaryOps operation, llvm::Value* counter, bool is_volatile) {
        llvm::Instruction* const after =
            Insert(llvm::BinaryOperator::Create(operation, read(getInt64Ty(), counter, Region::fuel), getInt64(0)));
        write(after, counter, Region::fuel)->setVolatile(is_volatile);
        prices.push_back(&after->getOperandUse(1));
        return after;
    };
    llvm::Value* const left =
        update(llvm::Instruction::Sub, at(instance(), offsetof(layout::Instance, fuel.left)), false);
    if (tests) {
        write(left, at(instance(), offsetof(layout::Instance, fuel.tested)), Region::fuel)->setVolatile(true);
        trap_if(CreateIsNeg(left), TrapKind::out_of_fuel);
    }
    if (unit.module.metering == wasm::Metering::by_function)
        update(llvm::Instruction::Add,
               at(pointer_at(instance(), offsetof(layout::Instance, fuel_by_function)), index * sizeof(std::uint64_t)),
               true);
    return prices;
}

Values Emitter::as_function(std::uint32_t index, llvm::function_ref<Values()> body) {
    const llvm::DebugLoc outside = getCurrentDebugLocation();
    SetCurrentDebugLocation(llvm::DILocation::get(
        Context, line_of_no_site, 0, unit.subprogram(function_prefix + std::to_string(index)), outside.get()));
    Values results = body();
    SetCurrentDebugLocation(outside);
    return results;
}

bool Emitter::is_all_volatile() const { return function.hasFnAttribute(all_volatile_attribute); }

void Emitter::probe_stack() {
    if (unit.traits().stack_always_suffices) return;
    const auto below = -static_cast<std::int64_t>(layout::host_stack_bytes);
    read(getInt8Ty(), CreateConstGEP1_64(getInt8Ty(), CreateStackSave(), below))->setVolatile(true);
}

llvm::Value* Emitter::is_stopped() {
    llvm::LoadInst* const stop = read(getInt8Ty(), pointer_at(instance(), offsetof(layout::Instance, stop)));
    stop->setVolatile(true);
    return CreateIsNotNull(stop);
}

void Emitter::check_stop(bool may_throw) {
    llvm::Value* const condition = is_stopped();
    llvm::BasicBlock* const next = new_block();
    branch_rarely(condition, unwind_block(may_throw ? thrown : stopped), next);
    SetInsertPoint(next);
}

llvm::Value* Emitter::to_cells(Operands values, std::size_t results) {
    const std::size_t count = std::max({values.size(), results, std::size_t{1}});
    llvm::AllocaInst* const cells = variable(llvm::ArrayType::get(getInt8Ty(), count * sizeof(Slot)), false);
    cells->setAlignment(llvm::Align{alignof(Slot)});
    store_cells(cells, values);
    return cells;
}

void Emitter::store_cells(llvm::Value* cells, Operands values) {
    for (std::size_t i = 0; i < values.size(); ++i) write(values[i], at(cells, i * sizeof(Slot)));
}

Values Emitter::from_cells(llvm::Value* cells, wasm::Types types) {
    Values values;
    for (std::size_t i = 0; i < types.size(); ++i)
        values.push_back(read(unit.type(types[i]), at(cells, i * sizeof(Slot))));
    return values;
}

llvm::CallInst* Emitter::call_runtime(std::size_t offset, Operands arguments) {
    Values all{instance()};
    all.append(arguments.begin(), arguments.end());
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* argument : all) types.push_back(argument->getType());
    probe_stack();
    llvm::Value* const target = pointer_at(instance(), offsetof(layout::Instance, runtime) + offset);
    llvm::CallInst* const call = CreateCall(llvm::FunctionType::get(getVoidTy(), types, false), target, all);
    call->setDoesNotThrow();
    return call;
}

llvm::CallInst* Emitter::execute(wasm::Op op, std::uint32_t index, std::uint32_t second, llvm::Value* cells) {
    return call_runtime(offsetof(layout::Runtime, execute),
                        {getInt32(static_cast<std::uint32_t>(op)), getInt32(index), getInt32(second), cells});
}

llvm::Value* Emitter::at(llvm::Value* base, std::uint64_t offset) {
    return offset == 0 ? base : CreateConstGEP1_64(getInt8Ty(), base, offset);
}

llvm::LoadInst* Emitter::read(llvm::Type* type, llvm::Value* pointer, Region region) {
    llvm::LoadInst* const load = CreateAlignedLoad(type, pointer, llvm::Align{1});
    load->setMetadata(llvm::LLVMContext::MD_tbaa, unit.tag(region));
    return load;
}

llvm::StoreInst* Emitter::write(llvm::Value* value, llvm::Value* pointer, Region region) {
    llvm::StoreInst* const store = CreateAlignedStore(value, pointer, llvm::Align{1});
    store->setMetadata(llvm::LLVMContext::MD_tbaa, unit.tag(region));
    // Under 2.0 the state at a trap is visible, so writes keep their order with the accesses that may trap.
    store->setVolatile(region == Region::linear ? !uses_probes()
                                                : region == Region::global && !unit.traits().discards_state_at_trap);
    return store;
}

llvm::Value* Emitter::pointer_at(llvm::Value* base, std::uint64_t offset) { return read(getPtrTy(), at(base, offset)); }

llvm::LoadInst* Emitter::read_constant(llvm::Type* type, llvm::Value* pointer) {
    llvm::LoadInst* const load = read(type, pointer);
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(Context, {}));
    return load;
}

llvm::Value* Emitter::memory_record(std::uint32_t memory) {
    return at(pointer_at(instance(), offsetof(layout::Instance, memories)), memory * sizeof(layout::Memory));
}

llvm::Value* Emitter::memory_bytes(std::uint32_t memory) {
    llvm::Value* const view = memory == 0 ? pointer_at(instance(), offsetof(layout::Instance, memory))
                                          : pointer_at(memory_record(memory), offsetof(layout::Memory, view));
    return read(getInt64Ty(), at(view, offsetof(MemoryView, size)));
}

llvm::Value* Emitter::pointer(llvm::Value* address, std::uint64_t offset, std::uint32_t memory) {
    llvm::Value* index = CreateZExt(address, getInt64Ty());
    if (unit.module.memories[memory].is_64()) {
        trap_if(CreateICmpUGE(index, getInt64(layout::address_bound(offset))), TrapKind::out_of_bounds);
    } else if (offset >= layout::max_unchecked_offset) {
        // The guard does not reach this far. The first byte past 4 GiB is in it, and faults just as well.
        index = CreateBinaryIntrinsic(llvm::Intrinsic::umin, CreateAdd(index, getInt64(std::exchange(offset, 0))),
                                      getInt64(std::uint64_t{1} << 32));
    }
    if (memory != 0)
        index = CreateAdd(index, read(getInt64Ty(), at(memory_record(memory), offsetof(layout::Memory, distance))));
    return at(CreateGEP(getInt8Ty(), unit.memory(), index), offset);
}

// LLVM may delete, narrow, split or sink a plain access, in the back end too, and the trap would go with it. So either
// the access is volatile, or a probe of its last byte comes first, which leaves LLVM free to do all that.
void Emitter::probe(llvm::Value* first, llvm::Type* type) {
    const std::uint64_t bytes = type->getPrimitiveSizeInBits() / 8;
    // Stores move across a probe, so its value must serve no load: none has seven bits.
    llvm::LoadInst* const probe = read(getIntNTy(7), at(first, bytes - 1), Region::probe);
    probe->setVolatile(true);
    probe->setMetadata(probe_metadata, llvm::MDNode::get(Context, {}));
}

llvm::Value* Emitter::load(llvm::Type* type, llvm::Value* address, std::uint64_t offset, std::uint32_t memory) {
    llvm::Value* const first = pointer(address, offset, memory);
    if (uses_probes()) probe(first, type);
    llvm::LoadInst* const value = read(type, first, Region::linear);
    value->setVolatile(!uses_probes());
    if (uses_probes()) return value;
    // LLVM would make one load of two that feed a phi, though they are from two inlined functions. See `thaw_loads`.
    if (!type->isVectorTy()) return unit.options.optimise ? CreateFreeze(value) : value;
    // Instruction selection folds even a volatile vector load into an instruction that reads only half of it.
    llvm::CallInst* const whole =
        CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(type, {type}, false), "", "=x,0", false), {value});
    whole->setDoesNotAccessMemory();
    whole->setDoesNotThrow();
    return whole;
}

void Emitter::store(llvm::Value* value, llvm::Value* address, std::uint64_t offset, std::uint32_t memory) {
    llvm::Value* const first = pointer(address, offset, memory);
    if (uses_probes()) probe(first, value->getType());
    write(value, first, Region::linear);
}

}  // namespace oribi::codegen
