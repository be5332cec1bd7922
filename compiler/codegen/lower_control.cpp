// The walk over a function's body: the operand stack, blocks and locals.
#include "compiler/codegen/loop_entries.hpp"
#include "compiler/codegen/lowering.hpp"
#include "compiler/codegen/root_frame.hpp"
#include "compiler/wasm/fuel.hpp"
#include "compiler/wasm/objects.hpp"

namespace oribi::codegen {
namespace {

using wasm::Op;

class BodyLowering {
public:
    BodyLowering(Emitter& out, std::uint32_t function)
        : out_{out}, module_{out.unit.module}, function_{function}, code_{module_, function} {}

    void lower() {
        out_.unit.frequencies.weigh(out_.function, code_.site());
        out_.depth = out_.take_frame();
        const Values parameters = out_.parameters();
        roots_.emplace(out_, body_.roots, parameters.size());
        for (std::uint32_t i = 0; i < parameters.size(); ++i) set_local(i, parameters[i]);
        open({}, module_.type_of(function_).results);
        if (const service::Excerpt* excerpt = out_.unit.excerpt;
            excerpt != nullptr && excerpt->function == function_ && !excerpt->loops.empty())
            entries_.emplace(out_, *excerpt);

        while (!code_.done()) {
            const wasm::Instruction& instruction = code_.next();
            if (!alive() && !dead_code_.ends_at(instruction.info->op)) continue;
            if (alive()) covered_ = roots_->follow(code_.site(), stack_);
            pay_and_keep_site(instruction);
            step(instruction);
        }
        if (!alive()) return;
        roots_->close();
        out_.return_(stack_);
    }

private:
    /// A place to jump to, with the values that a jump brings. Its block is made by the first jump.
    struct Label {
        wasm::Types types;
        llvm::BasicBlock* block = nullptr;
        llvm::SmallVector<llvm::PHINode*, 1> values;
    };

    /// The clauses of a `try_table`, or those that are still to come of a `try`. Calls reach them through the pad.
    struct Handler {
        std::vector<wasm::Catch> clauses;
        llvm::BasicBlock* pad;
        llvm::BasicBlock* start;
        std::uint32_t covered;  ///< The saved operands under its block.
    };

    struct Block {
        std::size_t height;
        Label end;
        std::optional<Label> head;              ///< The start of a loop.
        llvm::BasicBlock* otherwise = nullptr;  ///< The false branch of an `if`, until its `else` is reached.
        Values params;
        bool has_handler = false;
        std::size_t handlers = 0;              ///< How many of the open ones cover its code, its own included.
        llvm::BasicBlock* declined = nullptr;  ///< Where the latest `catch` goes on if it does not catch.
        llvm::SwitchInst* gate = nullptr;      ///< See `LoopEntries`.
    };

    [[nodiscard]] bool alive() const { return out_.GetInsertBlock() != nullptr; }

    llvm::Value* pop() { return stack_.pop_back_val(); }

    Values pop(std::size_t count) {
        Values values{stack_.end() - count, stack_.end()};
        stack_.pop_back_n(count);
        return values;
    }

    void push(llvm::Value* value) {
        if (value != nullptr) stack_.push_back(value);
    }

    llvm::AllocaInst* variable(std::uint32_t local) {
        llvm::AllocaInst*& variable = locals_[local];
        if (variable == nullptr)
            variable = out_.variable(out_.unit.type(module_.local_type(function_, local).kind()), true);
        return variable;
    }

    llvm::Value* get_local(std::uint32_t local) {
        if (roots_->holds(local)) return roots_->get(local);
        llvm::Value*& value = known_locals_[local];
        if (value == nullptr) {
            llvm::AllocaInst* const place = variable(local);
            value = out_.CreateLoad(place->getAllocatedType(), place);
        }
        return value;
    }

    void set_local(std::uint32_t local, llvm::Value* value) {
        if (roots_->holds(local)) return roots_->set(local, value);
        out_.CreateStore(value, variable(local));
        known_locals_[local] = value;
    }

    Label& label(std::uint32_t depth) {
        Block& block = blocks_[blocks_.size() - 1 - depth];
        return block.head ? *block.head : block.end;
    }

    /// Adds an edge from the current block, which carries the top of the stack.
    llvm::BasicBlock* edge_to(Label& label) {
        if (label.block == nullptr) {
            llvm::IRBuilder<> start{label.block = out_.new_block()};
            for (const ValueType type : label.types) label.values.push_back(start.CreatePHI(out_.unit.type(type), 2));
        }
        const Operands values = Operands{stack_}.take_back(label.values.size());
        for (std::size_t i = 0; i < values.size(); ++i) label.values[i]->addIncoming(values[i], out_.GetInsertBlock());
        return label.block;
    }

    void jump(Label& label) {
        if (alive()) out_.CreateBr(edge_to(label));
        out_.ClearInsertionPoint();
    }

    /// Goes on at a block that is reached from elsewhere, with these values on top of the innermost block's base.
    template <class Range>
    void resume(llvm::BasicBlock* block, const Range& values) {
        // Blocks are laid out in the order of the source, which is the best guess at the order they run in.
        block->moveAfter(&out_.function.back());
        out_.SetInsertPoint(block);
        stack_.truncate(blocks_.back().height);
        stack_.append(values.begin(), values.end());
        known_locals_.clear();
    }

    Block& open(wasm::Types params, wasm::Types results) {
        const std::size_t height = stack_.size() - params.size();
        // The operands under a block that is entered from the side wait in variables, which that way in sets too.
        while (entries_ && entries_->is_on_the_way(code_.site()) && waiting_.size() < height) {
            llvm::Value* const operand = stack_[waiting_.size()];
            out_.CreateStore(operand, waiting_.emplace_back(out_.variable(operand->getType(), false)));
        }
        return blocks_.emplace_back(Block{.height = height, .end = {results}, .handlers = handlers_.size()});
    }

    void close() {
        blocks_.pop_back();
        for (; !waiting_.empty() && waiting_.size() > blocks_.back().height; waiting_.pop_back())
            if (alive())
                stack_[waiting_.size() - 1] = out_.CreateLoad(waiting_.back()->getAllocatedType(), waiting_.back());
    }

    void loop(const wasm::Instruction& instruction) {
        Block& block = open(instruction.params, instruction.results);
        Label& head = block.head.emplace(Label{instruction.params});
        jump(head);
        if (entries_ && entries_->is_entered(code_.site())) enter_from_side(head);
        resume(head.block, head.values);
        if (entries_) block.gate = entries_->gate_of(code_.site());
    }

    /// Emits the way from the function's start to the head of the innermost loop.
    void enter_from_side(Label& head) {
        entries_->pass(*entries_->first_gate(), code_.site());
        for (Block& around : blocks_) {
            if (around.gate == nullptr) continue;
            for (const llvm::PHINode* unused : around.head->values)
                push(llvm::Constant::getNullValue(unused->getType()));
            jump(*around.head);
            entries_->pass(*around.gate, code_.site());
        }
        entries_->arrive();
        entries_->load_locals([&](std::uint32_t local, llvm::Value* value) { set_local(local, value); });
        std::size_t height = 0;
        for (llvm::AllocaInst* const variable : waiting_)
            out_.CreateStore(entries_->load_operand(height++, variable->getAllocatedType()), variable);
        for (const llvm::PHINode* param : head.values) push(entries_->load_operand(height++, param->getType()));
        jump(head);
    }

    void if_(const wasm::Instruction& instruction) {
        llvm::Value* const condition = out_.is_true(pop());
        Block& block = open(instruction.params, instruction.results);
        block.params.assign(stack_.begin() + block.height, stack_.end());
        llvm::BasicBlock* const then = out_.new_block();
        weigh(out_.CreateCondBr(condition, then, block.otherwise = out_.new_block()));
        out_.SetInsertPoint(then);
    }

    void else_() {
        Block& block = blocks_.back();
        jump(block.end);
        resume(std::exchange(block.otherwise, nullptr), block.params);
    }

    void open_try(const wasm::Instruction& instruction, std::span<const wasm::Catch> clauses) {
        Block& block = open(instruction.params, instruction.results);
        block.has_handler = instruction.info->op == Op::try_ || !clauses.empty();
        if (!block.has_handler) return;
        handlers_.push_back({{clauses.begin(), clauses.end()}, out_.new_block(), out_.new_block(), covered_});
        block.handlers = handlers_.size();
        out_.landing_pad = handlers_.back().pad;
    }

    /// Hands the exception that has stopped the run to the innermost of so many handlers, or to the caller.
    void raise(std::size_t handlers) {
        if (handlers == 0) return out_.rethrow();
        out_.CreateBr(handlers_[handlers - 1].start);
        out_.ClearInsertionPoint();
    }

    void throw_(Op op, std::uint32_t tag) {
        out_.store_cells(out_.transfer_cell(0), pop(op == Op::throw_ ? module_.payload_of(tag).size() : 1));
        out_.execute(op, tag, 0, out_.transfer_cell(0));
        raise(handlers_.size());
    }

    /// To LLVM it is a cleanup that never resumes. Our own unwinder goes there, so the personality is only a name.
    void fill_pad(const Handler& handler) {
        out_.function.setPersonalityFn(
            llvm::cast<llvm::Constant>(out_.unit.ir.getOrInsertFunction("personality", out_.getInt32Ty()).getCallee()));
        resume(handler.pad, Values{});
        out_.CreateLandingPad(llvm::StructType::get(out_.getPtrTy(), out_.getInt32Ty()), 0)->setCleanup(true);
        out_.CreateBr(handler.start);
    }

    /// Ends the code that the innermost block's handler covers. If any of that may throw, this goes on at its landing,
    /// and returns the handler.
    std::optional<Handler> land() {
        Handler handler = std::move(handlers_.back());
        handlers_.pop_back();
        blocks_.back().has_handler = false;
        blocks_.back().handlers = handlers_.size();
        out_.landing_pad = handlers_.empty() ? nullptr : handlers_.back().pad;
        if (!handler.pad->use_empty() || !handler.start->use_empty()) jump(blocks_.back().end);
        handler.pad->use_empty() ? (void)handler.pad->eraseFromParent() : fill_pad(handler);
        if (handler.start->use_empty()) {
            handler.start->eraseFromParent();
            return std::nullopt;
        }
        resume(handler.start, Values{});
        roots_->land(handler.covered);
        return handler;
    }

    /// Goes on where the latest `catch` has declined, and returns false if there is no such place.
    bool go_on_declined() {
        Block& block = blocks_.back();
        if (block.declined == nullptr) return false;
        jump(block.end);
        resume(std::exchange(block.declined, nullptr), Values{});
        return true;
    }

    void catch_(std::uint32_t tag) {
        Block& block = blocks_.back();
        if (block.has_handler ? !land() : !go_on_declined()) return jump(block.end);
        const std::optional<std::uint32_t> kept = body_.exception_local(code_.site());
        out_.execute(Op::try_table, tag, kept ? 1 : 0, out_.transfer_cell(0));
        llvm::BasicBlock* const caught = out_.new_block();
        out_.CreateCondBr(out_.is_stopped(), block.declined = out_.new_block(), caught);
        out_.SetInsertPoint(caught);
        const wasm::Types types = tag != wasm::Catch::any_tag ? module_.payload_of(tag) : wasm::Types{};
        stack_.append(out_.from_cells(out_.transfer_cell(0), types));
        if (kept) set_local(*kept, out_.read(out_.getInt64Ty(), out_.transfer_cell(types.size())));
    }

    void try_clause(const wasm::Catch& clause) {
        Label& target = label(clause.label + 1);
        out_.execute(Op::try_table, clause.tag, clause.with_reference ? 1 : 0, out_.transfer_cell(0));
        stack_.append(out_.from_cells(out_.transfer_cell(0), target.types));
        branch_if(out_.CreateNot(out_.is_stopped()), target);
        stack_.truncate(blocks_.back().height);
    }

    /// `delegate` is the depth from which the handler that comes next is sought, counted from outside the block.
    void end(std::uint32_t delegate = 0) {
        Block& block = blocks_.back();
        const std::optional<Handler> landed = block.has_handler ? land() : std::nullopt;
        if (landed) llvm::for_each(landed->clauses, [&](const wasm::Catch& clause) { try_clause(clause); });
        if (landed || go_on_declined()) raise(blocks_.rbegin()[delegate + 1].handlers);
        if (block.otherwise != nullptr) else_();
        if (block.end.block != nullptr) {
            jump(block.end);
            resume(block.end.block, block.end.values);
        }
        close();
    }

    void weigh(llvm::Instruction* branch) { out_.unit.frequencies.weigh(*branch, code_.site()); }

    void branch_if(llvm::Value* condition, Label& target) {
        llvm::BasicBlock* const next = out_.new_block();
        weigh(out_.CreateCondBr(condition, edge_to(target), next));
        out_.SetInsertPoint(next);
    }

    void branch_table(const wasm::Instruction& instruction) {
        llvm::Value* const index = pop();
        llvm::SwitchInst* const table = out_.CreateSwitch(index, edge_to(label(instruction.index)));
        for (std::uint32_t i = 0; i < instruction.labels.size(); ++i)
            table->addCase(out_.getInt32(i), edge_to(label(instruction.labels[i])));
        weigh(table);
        out_.ClearInsertionPoint();
    }

    /// Integers change their width, and everything else only its shape.
    llvm::Value* as(llvm::Value* value, llvm::Type* type) {
        const bool integers = value->getType()->isIntegerTy() && type->isIntegerTy();
        return integers ? out_.CreateZExtOrTrunc(value, type) : out_.CreateBitCast(value, type);
    }

    /// An instruction that only computes a value from its operands.
    void compute(const wasm::Instruction& instruction) {
        const wasm::OpInfo& row = *instruction.info;
        Values operands = pop(row.arity());
        for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = as(operands[i], out_.unit.type(row.params[i]));
        llvm::Value* result = lower_vector(out_, instruction, operands);
        if (result == nullptr) result = lower_numeric(out_, row, operands);
        push(as(result, out_.unit.type(wasm::type_of(row.result))));
    }

    void pay_and_keep_site(const wasm::Instruction& instruction) {
        const bool pays = module_.is_metered() && stretches_.add(instruction);
        if (keeps_sites_ && (pays || wasm::may_stop(instruction.info->op))) out_.start_site(code_.site());
        if (pays) prices_ = out_.pay(function_, stretches_.tests());
        for (llvm::Use* const price : prices_) price->set(out_.getInt64(stretches_.total()));
    }

    void step(const wasm::Instruction& instruction) {
        const std::uint32_t index = instruction.index;
        const wasm::OpInfo& row = *instruction.info;
        switch (row.op) {
        case Op::unreachable: return out_.trap(TrapKind::unreachable);
        case Op::nop: return;
        case Op::block: open(instruction.params, instruction.results); return;
        case Op::loop: return loop(instruction);
        case Op::if_: return if_(instruction);
        case Op::else_: return else_();
        case Op::end: return end();
        case Op::br: return jump(label(index));
        case Op::br_if: return branch_if(out_.is_true(pop()), label(index));
        case Op::br_table: return branch_table(instruction);
        case Op::return_: return jump(blocks_.front().end);
        case Op::try_table: return open_try(instruction, instruction.catches);
        case Op::try_: return open_try(instruction, {});
        case Op::catch_: return catch_(index);
        case Op::catch_all: return catch_(wasm::Catch::any_tag);
        case Op::delegate: return end(index);
        case Op::rethrow: push(get_local(body_.exception_local(code_.site()).value())); return throw_(Op::throw_ref, 0);
        case Op::br_on_cast:
        case Op::br_on_cast_fail: {
            llvm::Value* const passes = is_instance(out_, stack_.back(), instruction.type);
            return branch_if(row.op == Op::br_on_cast ? passes : out_.CreateNot(passes), label(index));
        }
        case Op::throw_:
        case Op::throw_ref: return throw_(row.op, index);
        case Op::br_on_null: {
            llvm::Value* const reference = pop();
            branch_if(out_.CreateIsNull(reference), label(index));
            return push(reference);
        }
        case Op::br_on_non_null:
            branch_if(out_.CreateIsNotNull(stack_.back()), label(index));
            pop();
            return;
        case Op::ref_as_non_null: return out_.trap_if(out_.CreateIsNull(stack_.back()), TrapKind::null_reference);
        case Op::drop: pop(); return;
        case Op::select: {
            const Values operands = pop(3);
            return push(out_.CreateSelect(out_.is_true(operands[2]), operands[0], operands[1]));
        }
        case Op::local_get: return push(get_local(index));
        case Op::local_set: return set_local(index, pop());
        case Op::local_tee: return set_local(index, stack_.back());
        case Op::constant: return push(out_.constant(wasm::type_of(row.result), instruction.bits));
        case Op::ref_null: return push(out_.getInt64(0));
        case Op::ref_is_null: return push(out_.CreateZExt(out_.CreateIsNull(pop()), out_.getInt32Ty()));
        case Op::global_set:
        case Op::table_get: return push(lower_state(out_, instruction, pop(1)));
        case Op::table_set:
        case Op::table_grow: return push(lower_state(out_, instruction, pop(2)));
        case Op::table_fill: return push(lower_state(out_, instruction, pop(3)));
        default: break;
        }
        if (wasm::is_computation(row.op)) return compute(instruction);
        if (wasm::is_on_objects(row.op))
            return push(lower_on_objects(out_, *roots_, instruction,
                                         pop(effect_on_objects(module_, row.op, index, instruction.second).operands)));
        if (wasm::is_call(row.op)) {
            wasm::is_tail_call(row.op) ? roots_->close() : roots_->prepare_call();
            const std::size_t params = module_.types[module_.called_type(row.op, index)].params.size();
            return stack_.append(
                lower_call(out_, instruction, code_.site(), pop(wasm::is_direct_call(row.op) ? params : params + 1)));
        }
        const Values operands = pop(row.arity());
        push(wasm::is_access(row.op) ? lower_access(out_, instruction, operands)
                                     : lower_state(out_, instruction, operands));
    }

    Emitter& out_;
    const wasm::Module& module_;
    std::uint32_t function_;
    const wasm::Body& body_ = module_.body_of(function_);
    wasm::InstructionReader code_;
    std::optional<RootFrame> roots_;
    std::uint32_t covered_ = 0;  ///< What `RootFrame::follow` has given for the latest instruction.
    bool keeps_sites_ = module_.has_source_lines();
    wasm::Stretches stretches_{module_, function_};
    llvm::SmallVector<llvm::Use*, 2> prices_;  ///< Of the latest stretch.
    std::optional<LoopEntries> entries_;
    llvm::SmallVector<llvm::AllocaInst*> waiting_;  ///< By height. See `open`.
    llvm::SmallVector<llvm::Value*, 32> stack_;
    std::vector<Block> blocks_;
    std::vector<Handler> handlers_;
    wasm::DeadCode dead_code_;
    llvm::DenseMap<std::uint64_t, llvm::AllocaInst*> locals_;
    /// Values since the last join. They spare most loads, and show constants to the builtins.
    llvm::DenseMap<std::uint64_t, llvm::Value*> known_locals_;
};

}  // namespace

void lower_body(Emitter& out, std::uint32_t function) { BodyLowering{out, function}.lower(); }

}  // namespace oribi::codegen
