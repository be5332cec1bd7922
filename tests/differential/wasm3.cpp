// What WebAssembly 3.0 adds to a body: exceptions, tests of references, calls of them, further memories and waits.
#include "tests/differential/body.hpp"

#include <bit>

namespace oribi::differential {

using enum ValueType;

/// Each clause has a block of its own to branch to, or takes one that is there already.
void Body::try_table() {
    struct Clause {
        std::optional<std::uint32_t> tag;
        bool with_reference;
        std::size_t label;
    };
    const std::size_t outermost = labels_.size();
    open("block", {});
    std::vector<Clause> clauses(random_.below(4));
    for (Clause& clause : clauses) {
        if (random_.percent(70)) clause.tag = random_.below(plan_.tags.size());
        clause.with_reference = random_.percent(40);
        Types takes = clause.tag ? plan_.types[plan_.tags[*clause.tag]].params : Types{};
        if (clause.with_reference) takes.push_back(exnref);
        clause.label = labels_.size() - 1 - open_label();
        if (labels_[clause.label].takes == takes) continue;
        clause.label = labels_.size();
        open("block", {{}, takes});
    }

    const Types passed = random_.percent(25) ? Types{random_.pick(plan_.value_types)} : Types{};
    const std::size_t around = labels_.size();
    expressions(passed);
    open("try_table", {passed, passed});
    out_.list(clauses, [&](const Clause& clause) {
        out_.byte((clause.tag ? 0 : 2) + (clause.with_reference ? 1 : 0));
        if (clause.tag) out_.number(*clause.tag);
        out_.number(around - 1 - clause.label);
    });
    ++tries_;
    effort_ += 2;
    if (const auto callee = affordable_callee()) call(*callee);
    statements(3);
    --tries_;
    close();
    consume(passed);

    while (labels_.size() > outermost + 1) {
        out_.op("br", labels_.size() - 1 - outermost);
        const Types caught = labels_.back().takes;
        close();
        consume(caught);
        if (random_.percent(50)) statement();
    }
    close();
}

void Body::legacy_try() {
    const Types passed = random_.percent(25) ? Types{random_.pick(plan_.value_types)} : Types{};
    expressions(passed);
    open("try", {passed, passed});
    ++tries_;
    effort_ += 2;
    if (const auto callee = affordable_callee()) call(*callee);
    statements(3);
    --tries_;
    if (random_.percent(25)) {
        labels_.pop_back();
        out_.op("delegate", random_.below(labels_.size()));
        return consume(passed);
    }
    labels_.back().is_catch = true;
    for (unsigned left = random_.below(4); left > 0; --left) {
        if (left == 1 && random_.percent(50)) {
            out_.op("catch_all");
        } else {
            const std::uint32_t tag = random_.below(plan_.tags.size());
            out_.op("catch", tag);
            consume(Types{plan_.types[plan_.tags[tag]].params});
        }
        statement();
        if (random_.percent(40)) throw_();
        expressions(passed);
    }
    close();
    consume(passed);
}

void Body::wait_or_notify() {
    if (random_.percent(20)) return void(out_.op("atomic.fence").byte(0));
    const auto row = random_.pick<Named>({"memory.atomic.notify", "memory.atomic.wait32", "memory.atomic.wait64"}).row;
    address();
    if (!dare()) out_.i32(-8).op("i32.and");
    leaf(wasm::type_of(row.params[1]));
    if (row.op == wasm::Op::atomic_wait) out_.op("i64.const").signed_number(dare() ? random_.pick({-1, 0, 20}) : 0);
    out_.op(row).number(std::countr_zero(wasm::bytes_of(row.stored))).number(random_.pick({0, 8, 1024}));
    consume({i32});
}

void Body::throw_() {
    condition();
    open("if", {});
    std::vector<std::uint32_t> catches;
    for (std::uint32_t depth = 0; depth < labels_.size(); ++depth)
        if (labels_.rbegin()[depth].is_catch) catches.push_back(depth);
    if (!catches.empty() && random_.percent(70)) {
        out_.op("rethrow", random_.pick(catches));
    } else if (random_.percent(70)) {
        const std::uint32_t tag = random_.below(plan_.tags.size());
        expressions(plan_.types[plan_.tags[tag]].params);
        out_.op("throw", tag);
    } else {
        expression(exnref);
        if (!dare()) out_.op("br_on_null", 0);
        out_.op("throw_ref");
    }
    close();
}

void Body::test_reference() {
    const ValueType type = random_.pick({funcref, externref});
    const Types along = random_.percent(50) ? Types{random_.pick(plan_.value_types)} : Types{};
    Types with_reference = along;
    with_reference.push_back(type);
    const bool on_null = random_.percent(50);
    open("block", {{}, on_null ? along : with_reference});
    expressions(with_reference);
    if (on_null) {
        out_.op("br_on_null", 0);
        if (random_.percent(50)) out_.op("ref.as_non_null");
        consume({type});
    } else {
        out_.op("br_on_non_null", 0);
        expression(type);
        if (dare() && random_.percent(30)) out_.op("ref.as_non_null");
    }
    close();
    consume(on_null ? along : with_reference);
}

void Body::typed_reference(std::uint32_t function) {
    out_.op("ref.func", function);
    if (!dare() || random_.percent(70)) return;
    const std::uint32_t type = plan_.functions[function].type;
    out_.op("ref.null").signed_number(type);
    condition();
    out_.op(typed_select()).number(1).byte(0x63).signed_number(type);
}

void Body::to_address(ValueType type) {
    if (type == i32) return;
    out_.op(random_.percent(80) ? Named{"i64.extend_i32_u"} : Named{"i64.extend_i32_s"});
    if (!dare() || random_.percent(80)) return;
    // Where 32 bits would wrap, where the largest memory ends, and where 64 bits wrap.
    out_.op("i64.const")
        .signed_number(random_.pick<std::int64_t>({1LL << 32, (1LL << 34) - page_size, 1LL << 34, -1024}));
    out_.op("i64.add");
}

void Body::memory_statement() {
    plan_.writes_memory = true;
    const std::uint32_t to = random_.below(plan_.memories.size()), from = random_.below(plan_.memories.size());
    const ValueType type = plan_.memories[to];
    const auto place = [&](std::uint32_t memory) { address(), to_address(plan_.memories[memory]); };
    choose({
        {4,
         [&] {
             place(to), place(from);
             masked(127), to_address(type == plan_.memories[from] ? type : i32);
             out_.op("memory.copy", to).number(from);
         }},
        {2,
         [&] {
             place(to), expression(i32);
             masked(127), to_address(type);
             out_.op("memory.fill", to);
         }},
        {2,
         [&] {
             place(to), masked(63), masked(63);
             out_.op("memory.init", 0).number(to);
         }},
        {1,
         [&] {
             masked(1), to_address(type);
             out_.op("memory.grow", to);
             consume({type});
         }},
        {1,
         [&] {
             out_.op("memory.size", to);
             consume({type});
         }},
    });
}

/// The host sees only the first memory, so the parts of the others that pointers favour are copied there.
void Body::gather_memories() {
    constexpr std::uint32_t size = 2 * hot_size;
    for (std::uint32_t memory = 1, to = 8192; memory < plan_.memories.size(); ++memory)
        for (const std::uint64_t from : {std::uint64_t{hot_begin}, page_size - size}) {
            out_.i32(to += size).constant({plan_.memories[memory], {from, 0}}).i32(size);
            out_.op("memory.copy", 0).number(memory);
        }
}

}  // namespace oribi::differential
