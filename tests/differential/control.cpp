// Blocks, branches and calls. Every loop counts, and every call that might recur draws on a budget, so a run always
// ends.
#include "tests/differential/body.hpp"

#include <utility>

namespace oribi::differential {

using enum ValueType;

void Body::open(Named kind, const FunctionType& type, bool open_label) {
    out_.op(kind);
    if (!type.params.empty() || type.results.size() > 1)
        out_.signed_number(plan_.intern(type));
    else
        type.results.empty() ? out_.byte(0x40) : out_.type(type.results[0]);
    labels_.push_back({kind.row.op == wasm::Op::loop ? type.params : type.results, open_label});
}

void Body::close() {
    out_.op("end");
    labels_.pop_back();
}

void Body::block(const Types& results) {
    open("block", {{}, results});
    statements(3);
    expressions(results);
    close();
}

void Body::if_else(const Types& results) {
    const auto arm = [&] {
        if (results.empty() || random_.percent(30)) statements(2);
        expressions(results);
    };
    condition();
    open("if", {{}, results});
    arm();
    if (!results.empty() || random_.percent(40)) {
        out_.op("else");
        arm();
    }
    close();
}

/// Values pass through a block, an `if` without `else`, or twice round a loop.
void Body::multi_value_block() {
    Types types(random_.between(1, 3));
    for (ValueType& type : types) type = random_.pick(plan_.value_types);
    expressions(types);
    const std::uint32_t again = add_local(i32);
    const bool loops = random_.percent(33);
    const std::uint64_t repeats = std::exchange(repeats_, repeats_ * (loops ? 2 : 1));
    if (loops) {
        open("loop", {types, types}, false);
    } else if (random_.percent(50)) {
        open("block", {types, types});
    } else {
        condition();
        open("if", {types, types});
    }
    const Types replaced(types.begin() + random_.below(types.size()), types.end());
    consume(replaced);
    statement();
    expressions(replaced);
    if (loops) out_.op("local.get", again).op("i32.eqz").op("local.tee", again).op("br_if", 0);
    close();
    repeats_ = repeats;
    consume(types);
}

void Body::loop() {
    const std::uint32_t counter = add_local(i32), bound = add_local(i32);
    const std::uint32_t most = repeats_ == 1 ? random_.pick({3, 3, 7, 15, 15, 63, 127}) : random_.pick({3, 7});
    random_.percent(50) ? masked(most) : void(out_.i32(random_.between(1, most)));
    out_.op("local.set", bound).i32(0).op("local.set", counter);
    const auto count = [&] {
        out_.op("local.get", counter).i32(1).op("i32.add").op("local.tee", counter).op("local.get", bound);
    };

    const std::uint64_t repeats = std::exchange(repeats_, repeats_ * most);
    const bool counts_first = random_.percent(40);
    open("block", {});
    open("loop", {}, counts_first);
    if (counts_first) count(), out_.op("i32.gt_u").op("br_if", 1);
    counters_.push_back(counter);
    effort_ += 2;
    statements(3);
    counters_.pop_back();
    counts_first ? out_.op("br", 0) : (count(), out_.op("i32.lt_u").op("br_if", 0));
    close();
    close();
    repeats_ = repeats;
}

/// The depth of a label that may be branched to. The innermost must be one.
std::uint32_t Body::open_label() {
    const std::uint32_t depth = random_.below(labels_.size());
    return labels_.rbegin()[depth].open ? depth : 0;
}

void Body::branch() {
    const bool conditional = random_.percent(60);
    if (!conditional) condition();
    open(conditional ? Named{"block"} : Named{"if"}, {});
    const std::uint32_t depth = open_label();
    const Types takes = labels_.rbegin()[depth].takes;
    expressions(takes);
    if (conditional) {
        condition();
        out_.op("br_if", depth);
        consume(takes);
    } else {
        choose({
            {8, [&] { out_.op("br", depth); }},
            {when(depth + 1 == labels_.size(), 16), [&] { out_.op("return"); }},
            {when(dare(), 2), [&] { out_.op("unreachable"); }},
        });
    }
    if (depth == 0 || random_.percent(15)) statement();
    close();
}

void Body::branch_table() {
    const unsigned cases = random_.between(2, 4);
    for (unsigned count = 0; count < cases; ++count) open("block", {});
    const std::uint32_t entries = random_.pick({1, 3, 7, 15});
    random_.percent(60) ? masked(entries) : expression(i32);
    out_.op("br_table", entries);
    for (std::uint32_t entry = 0; entry <= entries; ++entry) {
        const std::uint32_t outer = open_label();
        out_.number(labels_.rbegin()[outer].takes.empty() && random_.percent(30) ? outer : random_.below(cases));
    }
    for (unsigned left = cases; left-- > 0;) {
        close();
        if (left > 0) statement();
        if (left > 1 && random_.percent(60)) out_.op("br", left - 1);
    }
}

std::optional<std::uint32_t> Body::affordable_callee() {
    constexpr std::uint64_t most_steps = 3000;
    if (function_ == import_count || effort_ <= 0) return std::nullopt;
    const std::uint32_t callee = random_.between(import_count, function_ - 1);
    return plan_.functions[callee].steps * repeats_ <= most_steps ? std::optional{callee} : std::nullopt;
}

void Body::arguments(std::uint32_t function) {
    for (std::size_t index = 0; const ValueType type : plan_.type_of(function).params)
        index++ < 2 && type == i32 ? address() : expression(type);
}

void Body::call(std::uint32_t function) {
    steps_ += plan_.functions[function].steps * repeats_;
    arguments(function);
    out_.op("call", function);
    consume(plan_.type_of(function).results);
}

/// Calls any function, directly or through the table.
void Body::budgeted_call() {
    auto in_table = themes_.indirect && random_.percent(85) ? random_.pick(plan_.table) : std::nullopt;
    if (in_table && *in_table < import_count && !dare()) in_table.reset();
    const std::uint32_t function = in_table ? *in_table : random_.between(import_count, plan_.functions.size() - 2);
    plan_.writes_memory |= function < import_count;

    out_.op("global.get", call_budget_global);
    open("if", {});
    out_.op("global.get", call_budget_global).i32(1).op("i32.sub").op("global.set", call_budget_global);
    arguments(function);
    const std::uint32_t type = plan_.functions[function].type;
    const bool tail =
        themes_.tail_calls && !is_main() && plan_.types[type].results == type_.results && random_.percent(75);
    if (themes_.typed_references && random_.percent(40)) {
        typed_reference(function);
        out_.op(tail ? Named{"return_call_ref"} : Named{"call_ref"}, type);
    } else if (in_table) {
        table_index(function);
        to_address(plan_.table_address);
        out_.op(tail ? Named{"return_call_indirect"} : Named{"call_indirect"}, type).number(0);
    } else {
        out_.op(tail ? Named{"return_call"} : Named{"call"}, function);
    }
    consume(plan_.type_of(function).results);
    close();
}

void Body::table_index(std::uint32_t function) {
    const auto element = [&] { out_.i32(std::ranges::find(plan_.table, function) - plan_.table.begin()); };
    const auto either = [&] {
        element();
        const std::uint32_t other = random_.below(plan_.table.size() + 1);
        const bool fits = other < plan_.table.size() && plan_.table[other] &&
                          plan_.functions[*plan_.table[other]].type == plan_.functions[function].type;
        fits || dare() ? void(out_.i32(other)) : element();
        condition();
        out_.op("select");
    };
    const bool daring = dare();
    choose({{4, element}, {5, either}, {when(daring, 1), [&] { masked(3); }}, {when(daring, 1), [&] {
                                                                                   element();
                                                                                   leaf(i32);
                                                                                   out_.op("i32.add");
                                                                               }}});
}

/// A function calls itself until the low bits of its second pointer run out, within the budget, or until the depth
/// limit.
void Body::recur() {
    const auto pass_on = [&](bool count_down) {
        for (std::uint32_t local = 0; local < type_.params.size(); ++local) {
            out_.op("local.get", local);
            if (local == 1 && count_down) out_.i32(1).op("i32.sub");
        }
        out_.op("call", function_);
    };
    const auto counted = [&] {
        const std::uint32_t mask = effort_ < 50 ? random_.pick({3, 15, 15, 255}) : 3;
        out_.op("local.get", 1).i32(mask).op("i32.and");
        open("if", {});
        pass_on(true);
        random_.percent(30) ? void(out_.op("return")) : consume(type_.results);
        close();
        repeats_ = mask;
    };
    // Deeper than one function, the counts would multiply.
    choose({
        {when(function_ == import_count, 10), counted},
        {10, [&] { budgeted_call(); }},
        {when(function_ == import_count && !plan_.wasm2 && dare(), 2),
         [&] {
             pass_on(false);
             consume(type_.results);
         }},
    });
}

}  // namespace oribi::differential
