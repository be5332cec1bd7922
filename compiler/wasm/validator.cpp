#include "compiler/wasm/validator.hpp"

#include "compiler/wasm/objects.hpp"
#include "compiler/wasm/op_table.hpp"
#include "compiler/wasm/root_planner.hpp"
#include "support/cpu.hpp"
#include "support/parallel.hpp"

#include <algorithm>
#include <set>

namespace oribi::wasm {
namespace {

/// What dead code pops from an empty stack. It matches every type.
constexpr Type unknown{};
/// What dead code makes of that when it asserts that it is not null. It matches every reference.
constexpr Type unknown_reference = unknown.non_null();

using Declared = std::span<const Type>;

/// The types of a row's shapes. `unknown` stands for none.
struct RowTypes {
    std::array<Type, 3> params;
    Type result;
};

constexpr auto row_types = [] {
    const auto type = [](Shape shape) { return shape == Shape::none ? unknown : Type{type_of(shape)}; };
    std::array<RowTypes, std::size(op_table)> all{};
    for (std::size_t i = 0; const OpInfo& row : op_table)
        all[i++] = {{type(row.params[0]), type(row.params[1]), type(row.params[2])}, type(row.result)};
    return all;
}();

std::uint64_t most_values_passed(const Module& module, const Dialect& dialect) {
    return dialect.limits_values_passed ? 16 * module.binary.size() + (1 << 22) : Dialect::unlimited;
}

/// The algorithm is that of the specification's appendix.
class Validator {
public:
    Validator(const Module& module, const Dialect& dialect)
        : module_{module}, dialect_{dialect}, most_values_{most_values_passed(module, dialect)} {}

    void validate(std::uint32_t function, Body& body) {
        body_ = &body;
        body.values_passed = 0;
        body.exception_locals.clear();
        body.exception_local_count = 0;
        InstructionReader code{module_, dialect_, Reader{body.code, module_.binary.data()}};
        in_ = &code.reader();
        function_ = function;
        operands_.clear();
        roots_.begin(*in_);
        const Signature& signature = module_.signatures[module_.functions[function].type];
        const Declared params = signature.params;
        first_locals_.assign(params.begin(), params.begin() + std::min(params.size(), body.code.size()));
        for (const auto [end, type] : body.locals)
            first_locals_.resize(std::min(params.size() + end, body.code.size()), type);
        start_tally();
        blocks_.push_back({.op = Op::end, .signature = &signature});
        while (!code.done()) {
            Dialect::limit(*in_, "nested blocks", blocks_.size(), dialect_.control_depth, Limit::nesting);
            const Instruction& instruction = code.next();
            if (blocks_.empty())
                step_after_end(instruction);
            else
                step(instruction);
        }
        if (!blocks_.empty()) in_->malformed("a function ends inside a block");
        body.roots = roots_.finish(body.has_handlers);
    }

private:
    struct Block {
        Op op;  ///< `end` for the function itself.
        bool dead = false;
        Type result;  ///< Without a signature: the one result, or `unknown` for none.
        const Signature* signature = nullptr;
        std::size_t height = 0;
        std::size_t locals_set = 0;  ///< How many of `set_order_` were set before it.
        std::uint32_t site = 0;      ///< Where it starts.
        std::uint32_t catches = 0;   ///< How many arms of a `catch` are open, this one included.

        [[nodiscard]] static Block of(const Instruction& opening) {
            return {opening.info->op, false, opening.results.empty() ? unknown : opening.type, opening.signature};
        }
        [[nodiscard]] Declared params() const { return signature != nullptr ? signature->params : Declared{}; }
        [[nodiscard]] Declared results() const {
            return signature != nullptr ? signature->results : Declared{&result, result == unknown ? 0U : 1U};
        }
        [[nodiscard]] Declared label() const { return op == Op::loop ? params() : results(); }
        [[nodiscard]] bool is_catch() const { return op == Op::catch_ || op == Op::catch_all; }
    };

    [[nodiscard]] bool fits(Type found, Type expected) const {
        if (found == unknown || expected == unknown) return true;
        return found == unknown_reference ? expected.is_reference() : module_.matches(found, expected);
    }

    [[nodiscard]] bool all_fit(Declared found, Declared expected) const {
        return std::ranges::equal(found, expected, [&](Type one, Type other) { return fits(one, other); });
    }

    // Antelope's limit on a function's bytes includes a tally of the operand stack, with quirks that are consensus:
    // what a jump discards stays counted, and each jump pauses the tally while each dead block resumes it only once.
    void start_tally() {
        paused_ = dialect_.params_are_local_bytes || dialect_.local_bytes == Dialect::unlimited ? 1 : 0;
        tally_ = 0;
        if (dialect_.params_are_local_bytes)
            for (const ValueType type : module_.type_of(function_).params) tally_ += billed_bytes(type);
        std::uint64_t previous = 0;
        for (const auto [end, type] : body_->locals) {
            tally_ += (end - previous) * billed_bytes(type.kind());
            previous = end;
        }
        Dialect::limit(*in_, "bytes of locals", tally_, dialect_.local_bytes, Limit::local_bytes);
    }

    [[gnu::always_inline]] void push(Type type) {
        if (type.is_traced()) [[unlikely]]
            roots_.push(operands_.size());
        operands_.push_back(type);
        if (operands_.size() > body_->max_operands)
            Dialect::limit(*in_, "operands on the stack", body_->max_operands = operands_.size(), dialect_.operands,
                           Limit::operands);
        body_->has_vectors |= type == ValueType::v128;
        if (paused_ != 0) return;
        tally_ += billed_bytes(type.kind());
        Dialect::limit(*in_, "bytes of locals and operands", tally_, dialect_.local_bytes, Limit::operands);
    }

    [[gnu::always_inline]] Type pop(Type expected = unknown) {
        if (operands_.size() == blocks_.back().height) {
            if (!blocks_.back().dead) in_->invalid("type mismatch: an operand is missing");
            return unknown;
        }
        const Type found = operands_.back();
        if (found != expected && !fits(found, expected)) [[unlikely]]
            mismatch(expected, found);
        operands_.pop_back();
        if (found.is_traced()) [[unlikely]]
            roots_.pop();
        if (paused_ == 0) tally_ -= billed_bytes(found.kind());
        return found;
    }

    [[noreturn]] void mismatch(Type expected, Type found) const {
        in_->invalid("type mismatch: expected " + describe(expected) + ", found " +
                     (found == unknown_reference ? "a reference" : describe(found)));
    }

    void require(Type found, Type expected) const {
        if (!fits(found, expected)) mismatch(expected, found);
    }

    Type pop_reference() {
        const Type type = pop();
        if (type.kind() != unknown.kind() && !type.is_reference()) mismatch(ValueType::funcref, type);
        return type;
    }

    /// Counts values before the validator spends time on them. Every engine spends time in the same proportion.
    void pass(std::uint64_t values) {
        body_->values_passed += values;
        Dialect::limit(*in_, "values that calls, blocks and branches pass", values_passed_ += values, most_values_);
    }

    void push(Declared types) {
        pass(types.size());
        for (const Type type : types) push(type);
    }

    void pop(Declared types) {
        // A block that follows the end of a function has none around it, and takes nothing.
        if (types.empty()) return;
        // Dead code finds whatever it likes below its block's operands, so those pops would check nothing.
        if (const Block& block = blocks_.back(); block.dead)
            types = types.last(std::min(types.size(), operands_.size() - block.height));
        pass(types.size());
        for (auto type = types.rbegin(); type != types.rend(); ++type) pop(*type);
    }

    void apply(Declared params, Declared results) {
        pop(params);
        push(results);
    }

    void apply(std::initializer_list<Type> params, std::initializer_list<Type> results = {}) {
        apply(Declared{params}, Declared{results});
    }

    void discard(std::size_t height) {
        operands_.resize(height);
        roots_.discard(height);
    }

    /// Has engines keep room for an operand that only they push.
    void keep_room() {
        push(ValueType::i64);
        discard(operands_.size() - 1);
    }

    void jump() {
        discard(blocks_.back().height);
        blocks_.back().dead = true;
        ++paused_;
    }

    void open(Block block) {
        block.height = operands_.size();
        block.locals_set = set_order_.size();
        block.site = static_cast<std::uint32_t>(in_->offset());
        block.catches = (blocks_.empty() ? 0 : blocks_.back().catches) + (block.is_catch() ? 1 : 0);
        roots_.open_block(block.op == Op::try_table || block.op == Op::try_);
        const Block& opened = blocks_.emplace_back(block);
        if (!opened.is_catch()) push(opened.params());
        count_nesting();
    }

    void open(const Instruction& instruction) {
        const Block block = Block::of(instruction);
        pop(block.params());
        open(block);
    }

    Block close() {
        const Block block = blocks_.back();
        pop(block.results());
        if (operands_.size() != block.height) in_->invalid("type mismatch: a block leaves extra values");
        if (block.dead) --paused_;
        for (; set_order_.size() > block.locals_set; set_order_.pop_back()) set_locals_.erase(set_order_.back());
        blocks_.pop_back();
        return block;
    }

    // A legacy producer's count runs on from one function to the next. `else` raises it, and so does an `end` at zero.
    void count_nesting() {
        Dialect::limit(*in_, "nested blocks", ++nesting_, dialect_.producer_nesting, Limit::nesting);
    }

    void end() {
        const Block block = close();
        if (block.op == Op::if_ && !all_fit(block.params(), block.results()))
            in_->invalid("type mismatch: an if without an else must leave what it takes");
        push(block.results());
        if (nesting_ == 0)
            count_nesting();
        else
            --nesting_;
    }

    [[nodiscard]] const Block& block_at(std::uint64_t depth) const {
        if (depth >= blocks_.size()) in_->invalid("unknown label");
        return blocks_[blocks_.size() - 1 - depth];
    }

    [[nodiscard]] Declared label(std::uint32_t depth) const { return block_at(depth).label(); }

    [[nodiscard]] Type local(std::uint32_t index) const {
        if (index < first_locals_.size()) return first_locals_[index];
        if (index >= module_.type_of(function_).params.size() + body_->declared_locals()) in_->invalid("unknown local");
        return module_.local_type(function_, index);
    }

    void get_local(std::uint32_t index) {
        const Type type = local(index);
        if (!type.has_default() && index >= module_.type_of(function_).params.size() && !set_locals_.contains(index))
            in_->invalid("uninitialized local");
        if (type.is_traced()) [[unlikely]]
            roots_.read_local(index);
        push(type);
    }

    Type set_local(std::uint32_t index) {
        const Type type = local(index);
        pop(type);
        if (!type.has_default() && set_locals_.insert(index).second) set_order_.push_back(index);
        return type;
    }

    void branch_table(const Instruction& instruction) {
        pop(ValueType::i32);
        const Declared fallback = label(instruction.index);
        pass(fallback.size() * instruction.labels.size());
        for (const std::uint32_t depth : instruction.labels) {
            const Declared types = label(depth);
            if (std::ranges::equal(types, fallback)) continue;
            // Since 2.0, labels of different types can share operands that fit them all.
            if (!dialect_.has(Feature::reference_types) || types.size() != fallback.size())
                in_->invalid("type mismatch between labels");
            const std::size_t known = std::min(types.size(), operands_.size() - blocks_.back().height);
            for (std::size_t i = 1; i <= known; ++i) require(operands_[operands_.size() - i], types[types.size() - i]);
        }
        apply(fallback, fallback);
        jump();
    }

    void branch_on_non_null(Declared types) {
        if (types.empty()) in_->invalid("type mismatch: the label takes no reference");
        push(pop_reference().non_null());
        apply(types, types);
        pop();
    }

    void branch_on_cast(const Instruction& instruction) {
        const Type from = instruction.source, to = instruction.type, rest = to.has_default() ? from.non_null() : from;
        const Declared types = label(instruction.index);
        if (types.empty()) in_->invalid("type mismatch: the label takes no reference");
        require(to, from);
        const bool on_failure = instruction.info->op == Op::br_on_cast_fail;
        apply({from}, {on_failure ? rest : to});
        apply(types, types);
        pop();
        push(on_failure ? to : rest);
        keep_room();
    }

    void on_objects(const Instruction& instruction) {
        const Type top = operands_.size() > blocks_.back().height ? operands_.back() : unknown;
        const std::optional<Type> result =
            type_on_objects(module_, *in_, instruction, top == unknown ? unknown_reference : top, params_);
        // Dead code pops nothing, but the list was made all the same.
        if (blocks_.back().dead) pass(params_.size());
        pop(params_);
        if (allocates(instruction.info->op)) roots_.allocate();
        if (result) push(*result);
    }

    void call(const Instruction& instruction) {
        const Op op = instruction.info->op;
        const Signature& callee = module_.signatures[module_.called_type(op, instruction.index)];
        if (calls_reference(op)) {
            pop(module_.reference_to(instruction.index));
        } else if (!is_direct_call(op)) {
            require(module_.tables[instruction.second].type, ValueType::funcref);
            pop(table_address(instruction.second));
        }
        pop(callee.params);
        if (may_collect(op)) roots_.call();
        push(callee.results);
        body_->calls_guest |= !is_direct_call(op) || instruction.index >= module_.imported_functions;
        if (!is_tail_call(op)) return;
        if (!all_fit(callee.results, blocks_[0].results()))
            in_->invalid("type mismatch: a tail call gives other results than its caller");
        body_->has_tail_calls = true;
        jump();
    }

    /// It pushes what each clause passes, so that engines have room for that among the operands.
    void try_table(const Instruction& instruction) {
        if (instruction.signature != nullptr) pop(instruction.signature->params);
        for (const Catch& clause : instruction.catches) {
            const std::size_t height = operands_.size();
            if (clause.tag != Catch::any_tag) push(module_.signatures[module_.tags[clause.tag]].params);
            if (clause.with_reference) push(Type{ValueType::exnref}.non_null());
            if (!all_fit(Declared{operands_}.subspan(height), label(clause.label)))
                in_->invalid("type mismatch between a catch clause and its label");
            discard(height);
            body_->has_handlers = true;
        }
        open(Block::of(instruction));
    }

    void catch_(const Instruction& instruction) {
        const Op op = instruction.info->op;
        if (blocks_.back().op != Op::try_ && blocks_.back().op != Op::catch_) in_->malformed("catch without try");
        const Block block = close();
        open(Block{op, false, block.result, block.signature});
        if (op == Op::catch_) push(module_.signatures[module_.tags[instruction.index]].params);
        keep_room();
    }

    void delegate(std::uint32_t depth) {
        if (blocks_.back().op != Op::try_) in_->malformed("delegate without try");
        (void)block_at(std::uint64_t{depth} + 1);
        end();
    }

    void rethrow(std::uint32_t depth) {
        const Block& block = block_at(depth);
        if (!block.is_catch()) in_->invalid("the label of a rethrow is no catch");
        const auto local = static_cast<std::uint32_t>(module_.type_of(function_).params.size() +
                                                      body_->declared_locals() + block.catches - 1);
        body_->exception_local_count = std::max(body_->exception_local_count, block.catches);
        body_->exception_locals[block.site] = body_->exception_locals[static_cast<std::uint32_t>(in_->offset())] =
            local;
        roots_.read_local(local);
        keep_room();
        jump();
    }

    void select(const Instruction& instruction) {
        const Type named = instruction.results.empty() ? unknown : instruction.type;
        pop(ValueType::i32);
        const Type second = pop(named);
        const Type first = pop(named == unknown ? second : named);
        const auto is_reference = [](Type type) { return type.is_reference() || type == unknown_reference; };
        if (named == unknown && (is_reference(first) || is_reference(second)))
            in_->invalid("type mismatch: select must name a reference type");
        push(named == unknown ? std::max(first, second) : named);
    }

    [[nodiscard]] Type table_address(std::uint32_t table) const { return module_.tables[table].size.address; }
    [[nodiscard]] Type memory_address(std::uint32_t memory) const { return module_.memories[memory].address; }

    /// The count has the narrower type.
    void copy(Type to, Type from) { apply({to, from, to == from ? to : ValueType::i32}); }

    void access(const OpInfo& row, Type address) {
        const auto& [params, result] = row_types[&row - op_table];
        if (params[2] != unknown) pop(params[2]);
        if (params[1] != unknown) pop(params[1]);
        pop(address);
        if (result != unknown) push(result);
    }

    void by_row(const OpInfo& row) {
        const auto& [params, result] = row_types[&row - op_table];
        for (const Type type : {params[2], params[1], params[0]})
            if (type != unknown) pop(type);
        if (result != unknown) push(result);
    }

    /// The legacy `setcode` lets some instructions that need no enclosing block follow the end of a function.
    void step_after_end(const Instruction& instruction) {
        constexpr std::array tolerated{Op::nop,        Op::block,       Op::loop,    Op::local_get,
                                       Op::global_get, Op::memory_size, Op::constant};
        if (!dialect_.code_after_end || std::ranges::count(tolerated, instruction.info->op) == 0)
            in_->malformed("code after the end of a function");
        body_->has_code_after_end = true;
        step(instruction);
    }

    void step_on_state(const Instruction& instruction) {
        constexpr Type i32 = ValueType::i32;
        const std::uint32_t index = instruction.index, second = instruction.second;
        const auto element = [&] { return module_.tables[index].type; };
        switch (instruction.info->op) {
        case Op::table_get: return apply({table_address(index)}, {element()});
        case Op::table_set: return apply({table_address(index), element()});
        case Op::table_grow: return apply({element(), table_address(index)}, {table_address(index)});
        case Op::table_fill: return apply({table_address(index), element(), table_address(index)});
        case Op::table_size: return push(table_address(index));
        case Op::table_init:
            require(module_.elements[index].type, module_.tables[second].type);
            return apply({table_address(second), i32, i32});
        case Op::table_copy:
            require(module_.tables[second].type, element());
            return copy(table_address(index), table_address(second));
        case Op::memory_size: return push(memory_address(index));
        case Op::memory_grow: return apply({memory_address(index)}, {memory_address(index)});
        case Op::memory_init: return apply({memory_address(second), i32, i32});
        case Op::memory_copy: return copy(memory_address(index), memory_address(second));
        case Op::memory_fill: return apply({memory_address(index), i32, memory_address(index)});
        case Op::atomic_notify:
        case Op::atomic_wait: keep_room(); return access(*instruction.info, memory_address(index));
        default:
            if (is_on_objects(instruction.info->op)) on_objects(instruction);
        }
    }

    void step(const Instruction& instruction) {
        const std::uint32_t index = instruction.index;
        switch (const Op op = instruction.info->op) {
        case Op::unreachable: return jump();
        case Op::nop: return;
        case Op::if_: pop(ValueType::i32); [[fallthrough]];
        case Op::block:
        case Op::loop: return open(instruction);
        case Op::else_: {
            if (blocks_.back().op != Op::if_) in_->malformed("else without if");
            const Block block = close();
            return open(Block{op, false, block.result, block.signature});
        }
        case Op::end: return end();
        case Op::br: apply(label(index), label(index)); return jump();
        case Op::br_if: pop(ValueType::i32); return apply(label(index), label(index));
        case Op::br_table: return branch_table(instruction);
        case Op::return_: apply(blocks_[0].label(), blocks_[0].label()); return jump();
        case Op::try_table: return try_table(instruction);
        case Op::throw_: pop(module_.signatures[module_.tags[index]].params); return jump();
        case Op::throw_ref: pop(ValueType::exnref); return jump();
        case Op::try_: body_->has_handlers = true; return open(instruction);
        case Op::catch_:
        case Op::catch_all: return catch_(instruction);
        case Op::delegate: return delegate(index);
        case Op::rethrow: return rethrow(index);
        case Op::br_on_cast:
        case Op::br_on_cast_fail: return branch_on_cast(instruction);
        case Op::br_on_null: {
            const Type reference = pop_reference();
            apply(label(index), label(index));
            return push(reference.non_null());
        }
        case Op::br_on_non_null: return branch_on_non_null(label(index));
        case Op::ref_as_non_null: return push(pop_reference().non_null());
        case Op::drop: pop(); return;
        case Op::select: return select(instruction);
        case Op::local_get: return get_local(index);
        case Op::local_set: set_local(index); return;
        case Op::local_tee: return push(set_local(index));
        case Op::global_get: return push(module_.globals[index].type);
        case Op::global_set:
            if (!module_.globals[index].is_mutable) in_->invalid("the global is immutable");
            pop(module_.globals[index].type);
            return;
        case Op::ref_null: return push(instruction.type);
        case Op::ref_is_null: pop_reference(); return push(ValueType::i32);
        case Op::ref_func:
            if (!module_.functions[index].referable) in_->invalid("undeclared function reference");
            return push(dialect_.reference_to(module_.functions[index].type));
        default:
            if (op >= Op::constant) return by_row(*instruction.info);
            if (is_access(op)) return access(*instruction.info, memory_address(index));
            return is_call(op) ? call(instruction) : step_on_state(instruction);
        }
    }

    const Module& module_;
    const Dialect& dialect_;
    const std::uint64_t most_values_;
    std::uint64_t values_passed_ = 0;
    const Reader* in_ = nullptr;
    std::uint32_t function_ = 0;
    Body* body_ = nullptr;
    std::vector<Type> operands_;
    std::vector<Type> first_locals_;  ///< No more of them than the code has bytes, so that it stays linear.
    std::vector<Block> blocks_;
    std::vector<Type> params_;  ///< Those of the latest instruction on objects.
    RootPlanner roots_;
    /// The locals without a default that are sure to have been set, and the order in which they were.
    std::set<std::uint32_t> set_locals_;
    std::vector<std::uint32_t> set_order_;
    std::uint64_t tally_ = 0;
    std::uint64_t paused_ = 0;
    std::uint64_t nesting_ = 0;
};

/// Shares the bodies of a large program among the cores. Returns false if it has not shown them all to be valid.
bool validate_in_parallel(Module& module, const Dialect& dialect) try {
    constexpr std::size_t least_bytes_for_a_thread = 1 << 20, most_threads = 8;
    const std::size_t threads =
        module.binary.size() < 2 * least_bytes_for_a_thread
            ? 1
            : std::min<std::size_t>({module.binary.size() / least_bytes_for_a_thread, most_threads, available_cores()});
    if (threads == 1) return false;
    std::atomic<std::size_t> next = 0;
    for_each_in_parallel(threads, threads, [&](std::size_t /*thread*/) {
        constexpr std::size_t batch = 32;
        Validator validator{module, dialect};
        for (std::size_t first = 0; (first = next.fetch_add(batch)) < module.bodies.size();)
            for (std::size_t i = first; i < std::min(first + batch, module.bodies.size()); ++i)
                validator.validate(module.imported_functions + i, module.bodies[i]);
    });
    std::uint64_t values = 0;
    for (const Body& body : module.bodies) values += body.values_passed;
    return values <= most_values_passed(module, dialect);
} catch (const std::runtime_error&) {
    // One thread then finds the first fault, so that the message does not depend on timing.
    return false;
}

void note_in_module(Module& module, const Body& body) {
    module.has_tail_calls |= body.has_tail_calls;
    module.has_handlers |= body.has_handlers;
    module.has_code_after_end |= body.has_code_after_end;
}

}  // namespace

void validate_bodies(Module& module, const Dialect& dialect, Threads threads) {
    if (threads == Threads::one || !validate_in_parallel(module, dialect)) {
        Validator validator{module, dialect};
        for (std::uint32_t function = module.imported_functions; Body& body : module.bodies)
            validator.validate(function++, body);
    }
    for (const Body& body : module.bodies) note_in_module(module, body);
}

void validate_body(Module& module, const Dialect& dialect, std::uint32_t function) {
    Body& body = module.bodies.at(function - module.imported_functions);
    Validator{module, dialect}.validate(function, body);
    note_in_module(module, body);
}

}  // namespace oribi::wasm
