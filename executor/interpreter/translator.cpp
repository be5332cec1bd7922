// From stack code to steps. Locals and constants are used where they are, a result goes straight into the local that
// takes it, and a comparison joins the branch that tests it.
#include "compiler/wasm/fuel.hpp"
#include "compiler/wasm/objects.hpp"
#include "compiler/wasm/op_table.hpp"
#include "executor/interpreter/routine.hpp"

#include <algorithm>
#include <list>
#include <utility>

namespace oribi::interpreter {
namespace {

using wasm::Op;

consteval const wasm::OpInfo& row_named(std::string_view name) {
    return *std::ranges::find(wasm::op_table, name, &wasm::OpInfo::name);
}

class Translator final : public Translation {
public:
    Translator(const wasm::Module& module, std::uint32_t function)
        : module_{module}, function_{function}, code_{module, function} {
        const std::uint64_t cells = frame_cells(module, function);
        if (cells > std::numeric_limits<std::uint32_t>::max() / sizeof(Slot))
            throw ResourceError{"a function's frame is too large to interpret"};
        routine_.frame_cells = static_cast<std::uint32_t>(cells);
        routine_.params = static_cast<std::uint32_t>(module.type_of(function).params.size());
        routine_.locals = routine_.params + module.body_of(function).local_count();
        routine_.results = static_cast<std::uint32_t>(module.type_of(function).results.size());
        routine_.wide = module.body_of(function).has_vectors;
        routine_.keeps_site = module.has_source_lines();
        routine_.roots = body_.roots.has_frame ? &body_.roots : nullptr;
        blocks_.push_back({.results = routine_.results});
        // Nothing could interrupt the copy of a vector that grows. Pages that get no step cost nothing.
        routine_.steps.reserve(
            (routine_.keeps_site || module.is_metered() || body_.roots.has_frame ? 4 : 1) * body_.code.size() + 1);
    }

    std::optional<Routine> advance() override {
        constexpr std::size_t most_at_once = 4096;
        for (std::size_t count = 0; !code_.done(); ++count) {
            if (count == most_at_once) return std::nullopt;
            const wasm::Instruction& instruction = code_.next();
            if (!alive_ && !dead_code_.ends_at(instruction.info->op)) continue;
            if (alive_ && body_.roots.operands != 0) follow_roots(instruction.info->op);
            pay_and_keep_site(instruction);
            step(instruction);
        }
        emit({control_.leave});
        if (routine_.steps.size() <= most_at_once) routine_.steps.shrink_to_fit();
        return std::move(routine_);
    }

private:
    /// A value on the operand stack. Until it is materialised in its own cell, it is a constant or is in a local's.
    struct Operand {
        std::uint32_t place;
        std::optional<std::uint64_t> constant;
    };

    struct Block {
        std::size_t height = 0;
        std::size_t params = 0;
        std::size_t results = 0;
        std::optional<std::size_t> head;  ///< The first step of a loop.
        std::optional<std::size_t>
            otherwise;                   ///< The jump of an `if` until its `else`, or that of a `catch` that declines.
        std::vector<std::size_t> exits;  ///< Jumps to its end.
        std::vector<wasm::Catch> clauses;        ///< The catch clauses of a `try_table`.
        std::size_t handlers = 0;                ///< How many of the open ones cover its code, its own included.
        bool is_try = false;                     ///< It is a legacy `try`.
        bool is_catching = false;                ///< That has reached its first `catch`.
        std::list<std::size_t> sites_of_throws;  ///< Those of its `Landing`, once that is reached.

        [[nodiscard]] std::size_t arity() const { return head ? params : results; }
    };

    /// What may throw in a `try_table` or a `try`, until the clauses have a place.
    struct Landing {
        std::uint32_t covered = 0;  ///< The saved operands under its block.
        std::vector<std::size_t> steps;
        /// The moves that keep the sites of this function's own throws. Native code knows no other site for such an
        /// exception than that at which the last clause has declined it.
        std::list<std::size_t> sites_of_throws;
    };

    /// A jump that lacks only its sense and its target.
    struct Test {
        std::array<Handler, 2> handlers;
        Step step;
    };

    /// Only this many operands from the top can be lazy, which keeps translation linear.
    static constexpr std::size_t lazy_depth = 8;

    static std::uint32_t place_of_local(std::size_t local) { return static_cast<std::uint32_t>(local * sizeof(Slot)); }
    [[nodiscard]] std::uint32_t place_at(std::size_t height) const { return place_of_local(routine_.locals + height); }

    std::size_t emit(const Step& step) {
        producer_ = nullptr;
        comparison_ = nullptr;
        routine_.steps.push_back(step);
        return routine_.steps.size() - 1;
    }

    void emit_move(std::uint32_t to, const Operand& from) {
        if (from.constant)
            emit({.handler = control_.constant, .out = to, .immediate = *from.constant});
        else if (from.place != to)
            emit({control_.move[routine_.wide], to, from.place});
    }

    void materialise(std::size_t height) {
        emit_move(place_at(height), stack_[height]);
        stack_[height] = {place_at(height)};
    }

    void materialise_top(std::size_t count = lazy_depth) {
        for (count = std::min({count, lazy_depth, stack_.size()}); count > 0; --count)
            materialise(stack_.size() - count);
    }

    /// Call it before emitting the step that makes an operand.
    void make_room() {
        if (stack_.size() >= lazy_depth) materialise(stack_.size() - lazy_depth);
    }

    void push(Operand operand) {
        make_room();
        stack_.push_back(operand);
    }

    void push_materialised(std::size_t count) {
        while (count-- > 0) push({place_at(stack_.size())});
    }

    /// Pops an operand, and returns where it is.
    std::uint32_t pop() {
        if (stack_.back().constant) materialise(stack_.size() - 1);
        const std::uint32_t place = stack_.back().place;
        stack_.pop_back();
        return place;
    }

    /// Pops operands that must lie side by side, and returns where the first is.
    std::uint32_t pop_materialised(std::size_t count) {
        materialise_top(count);
        stack_.resize(stack_.size() - count);
        return place_at(stack_.size());
    }

    /// Emits a step whose `out` is the new top of the stack.
    void produce(Step step) {
        push_materialised(1);
        step.out = stack_.back().place;
        producer_ = &routine_.steps[emit(step)];
    }

    [[nodiscard]] bool top_was_just_produced() const {
        return producer_ != nullptr && !stack_.back().constant && producer_->out == stack_.back().place;
    }

    void push_constant(ValueType type, std::array<std::uint64_t, 2> bits) {
        if (type != ValueType::v128) return push({0, bits[0]});
        push_materialised(1);
        emit_move(stack_.back().place, {0, bits[0]});
        emit_move(stack_.back().place + sizeof(Slot::low), {0, bits[1]});
    }

    [[nodiscard]] Step on_root(Handler handler, std::int64_t offset, std::uint32_t out = 0, std::uint32_t a = 0) const {
        return {handler, out, a, place_of_local(routine_.frame_cells - 2), 0, static_cast<std::uint64_t>(offset)};
    }

    void cover(std::uint32_t operands) { emit(on_root(control_.cover, wasm::Roots::covering(operands))); }

    void follow_roots(Op op) {
        covered_ = body_.roots.follow(code_.site(), [&](const wasm::Roots::Note& note) {
            const std::int64_t offset = wasm::Roots::operand_offset(note.slot);
            if (note.kind == wasm::Roots::Note::Kind::restore) {
                stack_[note.height] = {place_at(note.height)};
                emit(on_root(control_.load_root, offset, place_at(note.height)));
            } else {
                materialise(note.height);
                emit(on_root(control_.store_root, offset, 0, place_at(note.height)));
            }
        });
        if (wasm::may_collect(op)) cover(covered_);
    }

    void get_local(std::uint32_t local) {
        const std::optional<std::int64_t> root = body_.roots.local_offset(local);
        root ? produce(on_root(control_.load_root, *root)) : push({place_of_local(local)});
    }

    void set_local(std::uint32_t local) {
        if (const std::optional<std::int64_t> root = body_.roots.local_offset(local))
            return void(emit(on_root(control_.store_root, *root, 0, pop())));
        const std::uint32_t place = place_of_local(local);
        for (std::size_t height = stack_.size() - std::min(stack_.size(), lazy_depth); height + 1 < stack_.size();
             ++height)
            if (!stack_[height].constant && stack_[height].place == place) materialise(height);
        if (top_was_just_produced())
            producer_->out = place;
        else
            emit_move(place, stack_.back());
        producer_ = nullptr;
        stack_.pop_back();
    }

    void apply_row(const wasm::OpInfo& row, const wasm::Instruction& instruction) {
        const RowHandlers& handlers = handlers_of(row);
        Step step{handlers.plain};
        if (row.immediate == wasm::Immediate::lane || row.immediate == wasm::Immediate::memarg_and_lane)
            step.immediate = instruction.lane;
        if (wasm::is_access(row.op) && module_.is_plain(instruction.index)) {
            step.c = static_cast<std::uint32_t>(instruction.offset);
        } else if (wasm::is_access(row.op)) {
            step.handler = handlers.far;
            step.c = 256 * instruction.index + std::exchange(step.immediate, instruction.offset);
        }
        if (row.op == Op::shuffle) push_constant(ValueType::v128, instruction.bits);
        if (row.op == Op::compare_exchange) {
            step.b = pop_materialised(2);
            step.a = pop();
            return produce(step);
        }
        if (row.op == Op::shuffle || row.arity() == 3) step.c = pop();

        const bool constant = handlers.with_constant != nullptr && stack_.back().constant;
        if (constant) {
            step.handler = handlers.with_constant;
            step.immediate = *stack_.back().constant;
            stack_.pop_back();
        } else if (row.arity() >= 2) {
            step.b = pop();
        }
        step.a = pop();
        if (row.result == wasm::Shape::none) {
            emit(step);
            return;
        }
        produce(step);
        if (handlers.branch[0][0] != nullptr) comparison_ = &handlers.branch[constant];
    }

    Test pop_test() {
        if (comparison_ == nullptr || !top_was_just_produced())
            return {handlers_of(row_named("i32.ne")).branch[1], {.a = pop()}};
        const Test test{*std::exchange(comparison_, nullptr), *std::exchange(producer_, nullptr)};
        routine_.steps.pop_back();
        stack_.pop_back();
        return test;
    }

    std::size_t emit_test(Test test, bool on_false) {
        test.step.handler = test.handlers[on_false];
        return emit(test.step);
    }

    void aim(std::size_t jump, std::size_t target) {
        routine_.steps[jump].out = static_cast<std::uint32_t>(target - jump);
    }

    void aim(std::size_t jump, Block& block) {
        if (block.head)
            aim(jump, *block.head);
        else
            block.exits.push_back(jump);
    }

    /// The next step is the target of a jump, so no earlier one may be merged with it.
    std::size_t label() {
        producer_ = nullptr;
        return routine_.steps.size();
    }

    Block& block_at(std::uint32_t depth) { return blocks_[blocks_.size() - 1 - depth]; }

    /// Moves a block's values to where it expects them. More than one must be materialised.
    void jump(Block& block) {
        const std::size_t count = block.arity(), from = stack_.size() - count;
        if (count == 1) emit_move(place_at(block.height), stack_.back());
        if (count > 1 && from != block.height)
            emit({control_.move_many, place_at(block.height), place_at(from), static_cast<std::uint32_t>(count)});
        if (&block == &blocks_.front())
            emit({control_.leave});
        else
            aim(emit({control_.jump}), block);
    }

    void branch(Block& block) {
        if (block.arity() > 1) materialise_top(block.arity());
        jump(block);
        alive_ = false;
    }

    void branch_if(Block& block) {
        const Test test = pop_test();
        materialise_top(block.arity());
        if (block.arity() == 0 || stack_.size() == block.height + block.arity())
            return aim(emit_test(test, false), block);
        const std::size_t skip = emit_test(test, true);
        jump(block);
        aim(skip, label());
    }

    void branch_table(const wasm::Instruction& instruction) {
        const std::uint32_t index = pop();
        const std::size_t count = block_at(instruction.index).arity();
        emit({control_.jump_table, 0, index, static_cast<std::uint32_t>(instruction.labels.size()),
              pop_materialised(count), count});
        const auto add = [&](Block& block) { aim(emit({.a = place_at(block.height)}), block); };
        for (const std::uint32_t depth : instruction.labels) add(block_at(depth));
        add(block_at(instruction.index));
        alive_ = false;
    }

    /// Everything is materialised first: a local may be set on only some paths through the block.
    Block& open(const wasm::Instruction& instruction) {
        materialise_top();
        const std::size_t params = instruction.params.size();
        return blocks_.emplace_back(Block{.height = stack_.size() - params,
                                          .params = params,
                                          .results = instruction.results.size(),
                                          .handlers = landings_.size()});
    }

    void resume(const Block& block, std::size_t values) {
        stack_.resize(block.height);
        push_materialised(values);
        alive_ = true;
    }

    void else_() {
        Block& block = blocks_.back();
        if (alive_) branch(block);
        aim(*std::exchange(block.otherwise, std::nullopt), label());
        resume(block, block.params);
    }

    void branch_on_null(Block& block, bool when_null) {
        materialise_top();
        const Operand reference = stack_.back();
        if (when_null) stack_.pop_back();
        materialise_top(block.arity());
        const std::size_t skip =
            emit_test({handlers_of(row_named("i64.eq")).branch[1], {.a = reference.place}}, when_null);
        jump(block);
        aim(skip, label());
        if (when_null)
            stack_.push_back(reference);
        else
            stack_.pop_back();
    }

    void branch_on_cast(const wasm::Instruction& instruction) {
        materialise_top();
        push(Operand{stack_.back()});
        in_place({control_.state, 0, 0, 0, instruction.second, static_cast<std::uint64_t>(Op::ref_test)}, 1, 1);
        if (instruction.info->op == Op::br_on_cast_fail) apply_row(row_named("i32.eqz"), instruction);
        branch_if(block_at(instruction.index));
    }

    /// The last step may throw.
    void await_landing() {
        if (!landings_.empty()) landings_.back().steps.push_back(routine_.steps.size() - 1);
    }

    void open_handler(Block& block) {
        landings_.push_back({covered_});
        block.handlers = landings_.size();
    }

    /// Ends the code that a block's handler covers. If any of that may throw, this goes on at its landing, and returns
    /// true.
    bool land(Block& block) {
        Landing landing = std::move(landings_.back());
        landings_.pop_back();
        block.handlers = landings_.size();
        if (landing.steps.empty()) return false;
        if (alive_) branch(block);
        for (const std::size_t step : landing.steps) aim(step, label());
        cover(landing.covered);
        block.sites_of_throws = std::move(landing.sites_of_throws);
        return true;
    }

    /// Sends what the block's clauses have declined with this step to the innermost of so many handlers.
    void pass_on(Block& block, std::size_t step, std::size_t handlers) {
        if (handlers == 0) {
            for (const std::size_t move : block.sites_of_throws) routine_.steps[move].immediate = code_.site();
            return;
        }
        Landing& outer = landings_[handlers - 1];
        outer.steps.push_back(step);
        outer.sites_of_throws.splice(outer.sites_of_throws.end(), block.sites_of_throws);
    }

    void try_clauses(Block& block) {
        if (!land(block)) return;
        for (const wasm::Catch& clause : block.clauses) {
            Block& target = block_at(clause.label + 1);
            aim(emit({exception_handlers().try_clause, 0, place_at(target.height), clause.tag, clause.with_reference}),
                target);
        }
        pass_on(block, emit({exception_handlers().decline}), landings_.size());
    }

    /// The clauses of a legacy `try` follow each other as the arms of an `if` do.
    void catch_(std::uint32_t tag) {
        Block& block = blocks_.back();
        const bool is_reached = !std::exchange(block.is_catching, true) ? land(block) : block.otherwise.has_value();
        if (alive_) branch(block);
        if (!is_reached) return;
        if (block.otherwise) aim(*block.otherwise, label());
        const std::optional<std::uint32_t> kept = body_.exception_local(code_.site());
        emit({exception_handlers().try_clause, 2, place_at(block.height), tag, kept.has_value()});
        block.otherwise = emit({exception_handlers().decline});
        resume(block, (tag != wasm::Catch::any_tag ? module_.payload_of(tag).size() : 0) + (kept ? 1 : 0));
        if (kept) set_local(*kept);
    }

    /// `delegate` is the depth from which the handler that comes next is sought, counted from outside the block.
    void end(std::uint32_t delegate = 0) {
        Block& block = blocks_.back();
        if (!block.clauses.empty()) try_clauses(block);
        if (block.is_try && !block.is_catching && land(block)) block.otherwise = emit({exception_handlers().decline});
        if (block.otherwise && block.is_try)
            pass_on(block, *block.otherwise, block_at(delegate + 1).handlers);
        else if (block.otherwise)
            block.exits.push_back(*block.otherwise);
        if (alive_ && (!block.exits.empty() || blocks_.size() == 1)) materialise_top(block.results);
        for (const std::size_t exit : block.exits) aim(exit, label());
        if (!block.exits.empty()) resume(block, block.results);
        blocks_.pop_back();
    }

    /// Emits a step that takes its operands side by side at `a`, and leaves its results there.
    void in_place(Step step, std::size_t params, std::size_t results) {
        step.a = pop_materialised(params);
        emit(step);
        push_materialised(results);
    }

    void call(const wasm::Instruction& instruction) {
        const Op op = instruction.info->op;
        const FunctionType& type = module_.types[module_.called_type(op, instruction.index)];
        const auto params = static_cast<std::uint32_t>(type.params.size());
        const std::uint32_t callee = wasm::is_direct_call(op) ? 0 : pop();
        alive_ = !wasm::is_tail_call(op);
        emit({call_handler(op, module_.traits()), alive_ ? 0 : params, pop_materialised(params), instruction.index,
              callee, instruction.second});
        if (!alive_) return;
        await_landing();
        push_materialised(type.results.size());
    }

    void throw_(Op op, std::uint32_t tag) {
        const std::uint32_t operands = pop_materialised(op == Op::throw_ ? module_.payload_of(tag).size() : 1);
        emit({exception_handlers().throw_, 0, operands, tag, 0, static_cast<std::uint64_t>(op)});
        await_landing();
        alive_ = false;
    }

    void keep_site() {
        if (routine_.keeps_site) emit_move(place_of_local(routine_.frame_cells - 1), {0, code_.site()});
    }

    void pay_and_keep_site(const wasm::Instruction& instruction) {
        const bool pays = module_.is_metered() && stretches_.add(instruction);
        const Op op = instruction.info->op;
        if (pays || (wasm::may_stop(op) && !wasm::closes_block(op))) keep_site();
        if (routine_.keeps_site && !landings_.empty() && wasm::throws(op))
            landings_.back().sites_of_throws.push_back(routine_.steps.size() - 1);
        if (pays) paying_ = emit({.handler = control_.pay, .b = function_, .c = stretches_.tests()});
        if (stretches_.total() != 0) routine_.steps[paying_].immediate = stretches_.total();
    }

    void step(const wasm::Instruction& instruction) {
        const wasm::OpInfo& row = *instruction.info;
        const std::uint32_t index = instruction.index;
        const auto state = [&](std::size_t params, std::size_t results) {
            in_place({control_.state, 0, 0, index, instruction.second, static_cast<std::uint64_t>(row.op)}, params,
                     results);
        };
        switch (row.op) {
        case Op::nop: return;
        case Op::unreachable:
            emit({control_.unreachable});
            alive_ = false;
            return;
        case Op::block: open(instruction); return;
        case Op::loop: {
            Block& block = open(instruction);
            block.head = label();
            return;
        }
        case Op::if_: {
            const Test test = pop_test();
            Block& block = open(instruction);
            block.otherwise = emit_test(test, true);
            return;
        }
        case Op::else_: return else_();
        case Op::end: return end();
        case Op::br: return branch(block_at(index));
        case Op::br_if: return branch_if(block_at(index));
        case Op::br_table: return branch_table(instruction);
        case Op::return_: return branch(blocks_.front());
        case Op::try_table:
            open(instruction).clauses.assign(instruction.catches.begin(), instruction.catches.end());
            if (!instruction.catches.empty()) open_handler(blocks_.back());
            return;
        case Op::try_: open(instruction).is_try = true; return open_handler(blocks_.back());
        case Op::catch_: return catch_(index);
        case Op::catch_all: return catch_(wasm::Catch::any_tag);
        case Op::delegate: return end(index);
        case Op::rethrow: get_local(body_.exception_local(code_.site()).value()); return throw_(Op::throw_ref, 0);
        case Op::br_on_cast:
        case Op::br_on_cast_fail: return branch_on_cast(instruction);
        case Op::atomic_notify:
        case Op::atomic_wait:
            push({0, instruction.offset});
            return in_place(
                {control_.state, 0, 0, index, wasm::bytes_of(row.stored), static_cast<std::uint64_t>(row.op)},
                row.arity() + 1, 1);
        case Op::throw_:
        case Op::throw_ref: return throw_(row.op, index);
        case Op::br_on_null:
        case Op::br_on_non_null: return branch_on_null(block_at(index), row.op == Op::br_on_null);
        case Op::drop: return stack_.pop_back();
        case Op::select: {
            const std::uint32_t condition = pop(), second = pop(), first = pop();
            return produce({control_.select[routine_.wide], 0, first, second, condition});
        }
        case Op::local_get: return get_local(index);
        case Op::local_set: return set_local(index);
        case Op::local_tee: set_local(index); return get_local(index);
        case Op::global_get:
            if (module_.is_constant_global(index))
                return push_constant(module_.globals[index].type.kind(), module_.globals[index].initial.bits);
            return produce({control_.global_get[routine_.wide], 0, 0, index, index < module_.imported_globals});
        case Op::global_set:
            emit({control_.global_set[routine_.wide], 0, pop(), index, index < module_.imported_globals});
            return;
        case Op::constant: return push_constant(wasm::type_of(row.result), instruction.bits);
        case Op::ref_null: return push({0, 0});
        case Op::ref_is_null: return apply_row(row_named("i64.eqz"), instruction);
        case Op::ref_func: return state(0, 1);
        case Op::ref_as_non_null:
        case Op::table_get: return state(1, 1);
        case Op::table_set: return state(2, 0);
        case Op::table_grow: return state(2, 1);
        case Op::table_fill: return state(3, 0);
        default:
            if (wasm::is_call(row.op)) return call(instruction);
            if (wasm::is_on_objects(row.op)) {
                const auto [operands, result] = effect_on_objects(module_, row.op, index, instruction.second);
                return state(operands, result ? 1 : 0);
            }
            if (handlers_of(row).plain != nullptr) return apply_row(row, instruction);
            return state(row.arity(), row.result == wasm::Shape::none ? 0 : 1);
        }
    }

    const wasm::Module& module_;
    std::uint32_t function_;
    const wasm::Body& body_ = module_.body_of(function_);
    wasm::InstructionReader code_;
    wasm::Stretches stretches_{module_, function_};
    std::size_t paying_ = 0;  ///< The step that pays for the latest stretch.
    const ControlHandlers& control_ = control_handlers();
    Routine routine_;
    std::vector<Operand> stack_;
    std::vector<Block> blocks_;
    std::vector<Landing> landings_;  ///< One for each open handler.
    std::uint32_t covered_ = 0;      ///< What `wasm::Roots::follow` has given for the latest instruction.
    bool alive_ = true;
    wasm::DeadCode dead_code_;
    Step* producer_ = nullptr;                            ///< The last step, if it may still be changed.
    const std::array<Handler, 2>* comparison_ = nullptr;  ///< Its forms as a jump, if it has any.
};

}  // namespace

std::uint64_t frame_cells(const wasm::Module& module, std::uint32_t function) {
    const wasm::Body& body = module.body_of(function);
    // Three more, for the lanes of a shuffle, the root frame and the site.
    return module.type_of(function).params.size() + body.local_count() + body.max_operands + 3;
}

std::unique_ptr<Translation> start_translation(const wasm::Module& module, std::uint32_t function) {
    return std::make_unique<Translator>(module, function);
}

}  // namespace oribi::interpreter
