// Values and addresses. Every instruction that its row describes in full comes straight from the table.
#include "tests/differential/body.hpp"

#include "compiler/wasm/type.hpp"

#include <bit>

namespace oribi::differential {

using enum ValueType;
using wasm::Immediate;
using wasm::is_reference;
using wasm::Op;
using wasm::OpInfo;

void Body::expressions(const Types& types) {
    for (const ValueType type : types) expression(type);
}

void Body::expression(ValueType type) {
    if (random_.percent(std::min(35 + 6 * depth_, 70U)) || !spend()) return leaf(type);
    choose({
        {50, [&] { computation(type); }},
        {when(themes_.memory && !is_reference(type), 35), [&] { access(type); }},
        {when(themes_.objects, 30), [&] { from_object(type); }},
        {8, [&] { select(type); }},
        {3,
         [&] {
             expression(type);
             out_.op("local.tee", *assigned_.insert(variable(type)).first);
         }},
        {when(themes_.branches, 6), [&] { if_else({type}); }},
        {when(themes_.branches, 2), [&] { block({type}); }},
        {when(themes_.grow && type == i32, 5), [&] { out_.op("memory.size", 0); }},
    });
}

void Body::leaf(ValueType type) {
    const std::uint32_t global = random_.below(plan_.globals.size());
    choose({
        {12, [&] { out_.op("local.get", variable(type)); }},
        {4, [&] { out_.constant(random_.edgy(type)); }},
        {1, [&] { out_.constant(random_.tame(type)); }},
        {when(plan_.globals[global].initial.type() == type, 3), [&] { out_.op("global.get", global); }},
        {when(type == i32, 2), [&] { out_.op("local.get", random_.below(2)); }},
        {when(type == i32 && !counters_.empty(), 5), [&] { out_.op("local.get", random_.pick(counters_)); }},
    });
}

/// An i32 that is about as often zero as not.
void Body::condition() {
    const auto compare = [&] {
        --effort_;
        instruction(*random_.pick(rows([](const OpInfo& row) {
            return row.op >= Op::eqz && row.op <= Op::ge && row.result == wasm::Shape::i32;
        })));
    };
    choose({{4, compare}, {4, [&] { masked(1 << random_.below(3)); }}, {1, [&] { expression(i32); }}});
}

void Body::masked(std::uint32_t mask) {
    if (random_.percent(40))
        expression(i32);
    else
        out_.op("local.get", random_.percent(60) ? variable(i32) : random_.below(2));
    out_.i32(mask).op("i32.and");
}

/// The trials put the two pointers on the edges, so most addresses come from them, and more from the first.
void Body::pointer() { out_.op("local.get", random_.percent(65) ? 0 : 1); }

void Body::address(bool daring) {
    const auto plus = [&](auto distance) {
        return [this, distance] {
            pointer();
            distance();
            out_.op(random_.percent(80) || !dare() ? Named{"i32.add"} : Named{"i32.sub"});
        };
    };
    const auto scaled = [&] { out_.i32(random_.below(4)).op("i32.shl"); };
    const auto near_end = [&] {
        out_.op("memory.size", 0).i32(16).op("i32.shl").i32(random_.between(1, 64)).op("i32.sub");
    };
    choose({
        {40, [&] { pointer(); }},
        {14, plus([&] { out_.i32(random_.pick({1, 2, 4, 4, 8, 8, 16, 24, -8, -32})); })},
        {5, plus([&] {
             masked(7);
             scaled();
         })},
        {when(!counters_.empty(), 60), plus([&] {
             out_.op("local.get", random_.pick(counters_));
             scaled();
         })},
        {6, [&] { out_.i32(hot_begin + 120 + random_.below(16)); }},
        {when(daring, 3),
         [&] { out_.i32(random_.percent(20) ? random_.below(8) : page_size - random_.between(1, 64)); }},
        {when(daring, 2), [&] { masked(random_.pick({0xff, 0x7ff, 0xfff8})); }},
        {3,
         [&] {
             out_.op("local.get", 0).op("local.get", 1);
             condition();
             out_.op("select");
         }},
        {when(daring && themes_.grow, 10), near_end},
        // These wrap at 32 bits.
        {when(daring, 1), [&] { out_.op("local.get", 0).i32(0x8000'0000).op("i32.or").i32(1).op("i32.shl"); }},
        {when(daring, 1), plus([&] {
             leaf(i32);
             out_.i32(random_.pick({2, 30, 31})).op("i32.shl");
         })},
    });
}

std::uint32_t Body::offset() {
    const unsigned kind = random_.below(200);
    if (kind < 70) return 0;
    if (kind < 140) return random_.pick({4, 8, 8, 12, 16, 24});
    if (kind < 190) return random_.below(20);
    if (kind < 197 || !dare()) return random_.pick({56, 120, 248, 1016, 4088}) + random_.below(16);
    // The end of a page, of the guard, and of the offsets.
    return random_.pick<std::uint32_t>({page_size, 64 << 20, 0x8000'0000, 0}) - random_.below(24);
}

void Body::select(ValueType type) {
    expressions({type, type});
    condition();
    if (is_reference(type) || (plan_.wasm2 && random_.percent(20)))
        out_.op(typed_select()).number(1).type(type);
    else
        out_.op("select");
}

void Body::reference(ValueType type) {
    if (type == anyref) return any_reference();
    choose({
        {when(type == externref && themes_.objects, 3), [&] { any_reference(), out_.op("extern.convert_any"); }},
        {when(type == funcref, 3), [&] { out_.op("ref.func", random_.below(plan_.functions.size() - 1)); }},
        {when(type != exnref, 2),
         [&] {
             masked(dare() ? 3 : 0);
             to_address(plan_.table_address);
             out_.op("table.get", type == funcref ? 0 : 1);
         }},
        {1, [&] { leaf(type); }},
    });
}

std::vector<const OpInfo*> Body::rows(const std::function<bool(const OpInfo&)>& wanted) const {
    const auto in_use = [&](wasm::Shape shape) {
        return std::ranges::find(plan_.value_types, wasm::type_of(shape)) != plan_.value_types.end();
    };
    using wasm::Feature;
    const Feature latest = themes_.atomics ? Feature::threads
                           : plan_.wasm3   ? Feature::relaxed_simd
                           : plan_.wasm2   ? Feature::simd
                                           : Feature::mvp;
    std::vector<const OpInfo*> found;
    for (const OpInfo& row : wasm::op_table)
        if (row.feature <= latest && wanted(row) && in_use(row.result) && std::ranges::all_of(row.params, in_use))
            found.push_back(&row);
    return found;
}

void Body::computation(ValueType type) {
    if (is_reference(type)) return reference(type);
    instruction(*random_.pick(
        rows([&](const OpInfo& row) { return wasm::is_computation(row.op) && wasm::type_of(row.result) == type; })));
}

void Body::access(std::optional<ValueType> loaded) {
    plan_.writes_memory |= !loaded || themes_.atomics;
    instruction(*random_.pick(rows([&](const OpInfo& row) {
        return wasm::is_access(row.op) &&
               (row.result == wasm::Shape::none ? !loaded : wasm::type_of(row.result) == loaded);
    })));
}

void Body::operand(const OpInfo& row, unsigned index) {
    const ValueType type = wasm::type_of(row.params[index]);
    const bool divisor = index == 1 && (row.op == Op::div || row.op == Op::rem) && !wasm::is_float(row.result);
    if (index == 0 && wasm::is_access(row.op)) return address();
    const bool guarded = (divisor || row.op == Op::to_int) && !(dare() && random_.percent(70));
    if (guarded && !divisor) {
        masked(0xffff);
        return void(out_.op(type == f32 ? Named{"f32.convert_i32_u"} : Named{"f64.convert_i32_u"}));
    }
    // A comparison would seldom find the value that it expects, if that were not often zero.
    row.op == Op::compare_exchange&& index == 1 && random_.percent(50)
        ? void(out_.constant({type, {random_.pick({0U, 0x1'0000U}), 0}}))
        : expression(type);
    if (guarded) out_.constant({type, {1, 0}}).op(type == i32 ? Named{"i32.or"} : Named{"i64.or"});
}

void Body::instruction(const OpInfo& row) {
    const std::uint32_t memory = wasm::is_access(row.op) ? random_.below(plan_.memories.size()) : 0;
    const bool is_aligned = row.is_atomic() && !(dare() && random_.percent(30));
    for (unsigned index = 0; index < row.arity(); ++index) {
        operand(row, index);
        if (index == 0 && is_aligned) out_.i32(-wasm::bytes_of(row.stored)).op("i32.and");
        if (index == 0 && memory != 0) to_address(plan_.memories[memory]);
    }
    out_.op(row);
    if (wasm::is_access(row.op)) {
        const int alignment =
            !row.is_atomic() && random_.percent(50) ? 0 : std::countr_zero(wasm::bytes_of(row.stored));
        memory == 0 ? out_.number(alignment) : out_.number(0x40 + alignment).number(memory);
        // Adding this to an address that is small would wrap.
        const bool is_huge = plan_.memories[memory] == i64 && dare() && random_.percent(5);
        out_.number(is_huge ? ~std::uint64_t{0} - hot_begin : offset() & (is_aligned ? ~7U : ~0U));
    }
    if (row.immediate == Immediate::lane || row.immediate == Immediate::memarg_and_lane)
        out_.byte(random_.below(wasm::lanes_of(row.indexed())));
    if (row.immediate == Immediate::shuffle) {
        // Moving whole lanes of some width gives the patterns that have instructions of their own.
        const unsigned width = 1 << random_.below(4);
        for (unsigned byte = 0, first = 0; byte < 16; ++byte) {
            if (byte % width == 0) first = random_.below(32 / width) * width;
            out_.byte(first + byte % width);
        }
    }
}

}  // namespace oribi::differential
