#include "compiler/wasm/validator.hpp"

#include "compiler/wasm/instruction.hpp"
#include "compiler/wasm/op_table.hpp"

#include <algorithm>

namespace oribi::wasm {
namespace {

/// What dead code pops from an empty stack. It matches every type.
constexpr ValueType unknown{};

/// The types of a row's shapes. `unknown` stands for none.
struct RowTypes {
    std::array<ValueType, 3> params;
    ValueType result;
};

constexpr auto row_types = [] {
    const auto type = [](Shape shape) { return shape == Shape::none ? unknown : type_of(shape); };
    std::array<RowTypes, std::size(op_table)> all{};
    for (std::size_t i = 0; const OpInfo& row : op_table)
        all[i++] = {{type(row.params[0]), type(row.params[1]), type(row.params[2])}, type(row.result)};
    return all;
}();

/// The algorithm is that of the specification's appendix.
class Validator {
public:
    Validator(const Module& module, const Dialect& dialect) : module_{module}, dialect_{dialect} {}

    void validate(std::uint32_t function, Body& body) {
        body_ = &body;
        InstructionReader code{module_, dialect_, Reader{body.code, module_.binary.data()}};
        in_ = &code.reader();
        function_ = function;
        operands_.clear();
        const Types params = module_.type_of(function).params;
        first_locals_.assign(params.begin(), params.begin() + std::min(params.size(), body.code.size()));
        for (const auto [end, type] : body.locals)
            first_locals_.resize(std::min(params.size() + end, body.code.size()), type);
        start_tally();
        blocks_.push_back({Op::block, {}, module_.type_of(function).results});
        while (!code.done()) {
            Dialect::limit(*in_, "nested blocks", blocks_.size(), dialect_.control_depth, Limit::nesting);
            const Instruction& instruction = code.next();
            if (blocks_.empty())
                step_after_end(instruction);
            else
                step(instruction);
        }
        if (!blocks_.empty()) in_->malformed("a function ends inside a block");
    }

private:
    struct Block {
        Op op;
        Types params;
        Types results;
        std::size_t height = 0;
        bool dead = false;

        [[nodiscard]] Types label() const { return op == Op::loop ? params : results; }
    };

    // Antelope's limit on a function's bytes includes a tally of the operand stack, with quirks that are consensus:
    // what a jump discards stays counted, and each jump pauses the tally while each dead block resumes it only once.
    void start_tally() {
        paused_ = dialect_.params_are_local_bytes || dialect_.local_bytes == Dialect::unlimited ? 1 : 0;
        tally_ = 0;
        if (dialect_.params_are_local_bytes)
            for (const ValueType type : module_.type_of(function_).params) tally_ += billed_bytes(type);
        std::uint64_t previous = 0;
        for (const auto [end, type] : body_->locals) {
            tally_ += (end - previous) * billed_bytes(type);
            previous = end;
        }
        Dialect::limit(*in_, "bytes of locals", tally_, dialect_.local_bytes, Limit::local_bytes);
    }

    [[gnu::always_inline]] void push(ValueType type) {
        operands_.push_back(type);
        if (operands_.size() > body_->max_operands)
            Dialect::limit(*in_, "operands on the stack", body_->max_operands = operands_.size(), dialect_.operands,
                           Limit::operands);
        body_->has_vectors |= type == ValueType::v128;
        if (paused_ != 0) return;
        tally_ += billed_bytes(type);
        Dialect::limit(*in_, "bytes of locals and operands", tally_, dialect_.local_bytes, Limit::operands);
    }

    [[gnu::always_inline]] ValueType pop(ValueType expected = unknown) {
        if (operands_.size() == blocks_.back().height) {
            if (!blocks_.back().dead) in_->invalid("type mismatch: an operand is missing");
            return unknown;
        }
        const ValueType found = operands_.back();
        if (found != expected && found != unknown && expected != unknown) [[unlikely]]
            mismatch(expected, found);
        operands_.pop_back();
        if (paused_ == 0) tally_ -= billed_bytes(found);
        return found;
    }

    [[noreturn]] void mismatch(ValueType expected, ValueType found) const {
        in_->invalid("type mismatch: expected " + std::string{to_string(expected)} + ", found " +
                     std::string{to_string(found)});
    }

    void push(Types types) {
        body_->values_passed += types.size();
        for (const ValueType type : types) push(type);
    }

    void pop(Types types) {
        body_->values_passed += types.size();
        for (auto type = types.rbegin(); type != types.rend(); ++type) pop(*type);
    }

    void apply(Types params, Types results) {
        pop(params);
        push(results);
    }

    void jump() {
        operands_.resize(blocks_.back().height);
        blocks_.back().dead = true;
        ++paused_;
    }

    void open(Op op, Types params, Types results) {
        blocks_.push_back({op, params, results, operands_.size()});
        push(params);
        count_nesting();
    }

    Block close() {
        const Block block = blocks_.back();
        pop(block.results);
        if (operands_.size() != block.height) in_->invalid("type mismatch: a block leaves extra values");
        if (block.dead) --paused_;
        blocks_.pop_back();
        return block;
    }

    // A legacy producer's count runs on from one function to the next. `else` raises it, and so does an `end` at zero.
    void count_nesting() {
        Dialect::limit(*in_, "nested blocks", ++nesting_, dialect_.producer_nesting, Limit::nesting);
    }

    void end() {
        const Block block = close();
        if (block.op == Op::if_ && !std::ranges::equal(block.params, block.results))
            in_->invalid("type mismatch: an if without an else must leave what it takes");
        push(block.results);
        if (nesting_ == 0)
            count_nesting();
        else
            --nesting_;
    }

    [[nodiscard]] Types label(std::uint32_t depth) const {
        if (depth >= blocks_.size()) in_->invalid("unknown label");
        return blocks_[blocks_.size() - 1 - depth].label();
    }

    [[nodiscard]] ValueType local(std::uint32_t index) const {
        if (index < first_locals_.size()) return first_locals_[index];
        if (index >= module_.type_of(function_).params.size() + body_->local_count()) in_->invalid("unknown local");
        return module_.local_type(function_, index);
    }

    void branch_table(const Instruction& instruction) {
        pop(ValueType::i32);
        const Types fallback = label(instruction.index);
        body_->values_passed += fallback.size() * instruction.labels.size();
        for (const std::uint32_t depth : instruction.labels) {
            const Types types = label(depth);
            if (std::ranges::equal(types, fallback)) continue;
            // Since 2.0, labels of different types can share operands that are unknown.
            if (!dialect_.wasm2 || types.size() != fallback.size()) in_->invalid("type mismatch between labels");
            const std::size_t known = std::min(types.size(), operands_.size() - blocks_.back().height);
            for (std::size_t i = 1; i <= known; ++i) {
                const ValueType found = operands_[operands_.size() - i];
                if (found != unknown && found != types[types.size() - i]) mismatch(types[types.size() - i], found);
            }
        }
        apply(fallback, fallback);
        jump();
    }

    void select(Types named) {
        pop(ValueType::i32);
        const ValueType second = pop(named.empty() ? unknown : named[0]);
        const ValueType first = pop(named.empty() ? second : named[0]);
        if (named.empty() && (is_reference(first) || is_reference(second)))
            in_->invalid("type mismatch: select must name a reference type");
        push(named.empty() ? std::max(first, second) : named[0]);
    }

    void same_elements(ValueType source, std::uint32_t table) const {
        if (source != module_.tables[table].type) mismatch(module_.tables[table].type, source);
    }

    void by_row(const OpInfo& row) {
        const auto& [params, result] = row_types[&row - op_table];
        for (const ValueType type : {params[2], params[1], params[0]})
            if (type != unknown) pop(type);
        if (result != unknown) push(result);
    }

    /// The legacy `setcode` lets some instructions that need no enclosing block follow the end of a function.
    void step_after_end(const Instruction& instruction) {
        constexpr std::array tolerated{Op::nop,        Op::block,       Op::loop,    Op::local_get,
                                       Op::global_get, Op::memory_size, Op::constant};
        if (!dialect_.code_after_end || std::ranges::count(tolerated, instruction.info->op) == 0)
            in_->malformed("code after the end of a function");
        step(instruction);
    }

    void step(const Instruction& instruction) {
        using enum ValueType;
        const std::uint32_t index = instruction.index;
        const auto element = [&] { return module_.tables[index].type; };
        switch (const Op op = instruction.info->op) {
        case Op::unreachable: return jump();
        case Op::if_: pop(i32); [[fallthrough]];
        case Op::block:
        case Op::loop: pop(instruction.params); return open(op, instruction.params, instruction.results);
        case Op::else_: {
            if (blocks_.back().op != Op::if_) in_->malformed("else without if");
            const Block block = close();
            return open(op, block.params, block.results);
        }
        case Op::end: return end();
        case Op::br: apply(label(index), label(index)); return jump();
        case Op::br_if: pop(i32); return apply(label(index), label(index));
        case Op::br_table: return branch_table(instruction);
        case Op::return_: apply(blocks_[0].label(), blocks_[0].label()); return jump();
        case Op::call: return apply(module_.type_of(index).params, module_.type_of(index).results);
        case Op::call_indirect:
            same_elements(funcref, instruction.second);
            pop(i32);
            return apply(module_.types[index].params, module_.types[index].results);
        case Op::drop: pop(); return;
        case Op::select: return select(instruction.results);
        case Op::local_get: return push(local(index));
        case Op::local_set: pop(local(index)); return;
        case Op::local_tee: pop(local(index)); return push(local(index));
        case Op::global_get: return push(module_.globals[index].type);
        case Op::global_set:
            if (!module_.globals[index].is_mutable) in_->invalid("the global is immutable");
            pop(module_.globals[index].type);
            return;
        case Op::ref_null: return push(instruction.results);
        case Op::ref_is_null:
            if (const ValueType type = pop(); type != unknown && !is_reference(type)) mismatch(funcref, type);
            return push(i32);
        case Op::ref_func:
            if (!module_.functions[index].referable) in_->invalid("undeclared function reference");
            return push(funcref);
        case Op::table_get: return apply(only(i32), only(element()));
        case Op::table_set: return pop(std::array{i32, element()});
        case Op::table_grow: return apply(std::array{element(), i32}, only(i32));
        case Op::table_fill: return pop(std::array{i32, element(), i32});
        case Op::table_init: same_elements(module_.elements[index].type, instruction.second); break;
        case Op::table_copy: same_elements(module_.tables[instruction.second].type, index); break;
        default: break;
        }
        by_row(*instruction.info);
    }

    const Module& module_;
    const Dialect& dialect_;
    const Reader* in_ = nullptr;
    std::uint32_t function_ = 0;
    Body* body_ = nullptr;
    std::vector<ValueType> operands_;
    std::vector<ValueType> first_locals_;  ///< No more of them than the code has bytes, so that it stays linear.
    std::vector<Block> blocks_;
    std::uint64_t tally_ = 0;
    std::uint64_t paused_ = 0;
    std::uint64_t nesting_ = 0;
};

}  // namespace

void validate_bodies(Module& module, const Dialect& dialect) {
    Validator validator{module, dialect};
    for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function)
        validator.validate(function, module.bodies[function - module.imported_functions]);
}

}  // namespace oribi::wasm
