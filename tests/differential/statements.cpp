// The outline of a function, and the statements that change state.
#include "tests/differential/body.hpp"

namespace oribi::differential {

using enum ValueType;

namespace {

constexpr std::uint32_t index_of(Import import) { return static_cast<std::uint32_t>(import); }

}  // namespace

std::vector<std::byte> generate_body(Random& random, Plan& plan, std::uint32_t function, unsigned effort) {
    return Body{random, plan, function, effort}.write();
}

Body::Body(Random& random, Plan& plan, std::uint32_t function, unsigned effort)
    : random_{random},
      plan_{plan},
      themes_{plan.themes},
      function_{function},
      type_{plan.type_of(function)},
      effort_{static_cast<int>(effort)},
      locals_{type_.params} {
    for (std::uint32_t local = 2; local < locals_.size(); ++local) variables_.push_back(local);
    while (locals_.size() < 2) {
        out_.i32(hot_begin + random_.below(hot_size));
        out_.op("local.set", add_local(i32));
    }
}

std::vector<std::byte> Body::write() && {
    labels_.push_back({type_.results, !is_main()});
    if (themes_.recursion && !is_main() && !type_.params.empty()) recur();

    // Calling the last callee keeps it, and what it calls, from being dead.
    bool owes_call = function_ > import_count && (is_main() || random_.percent(70));
    while (effort_ > 0 || owes_call) {
        if (owes_call && (effort_ <= 0 || random_.percent(40))) {
            owes_call = false;
            themes_.indirect ? budgeted_call() : call(function_ - 1);
        } else {
            statement();
        }
    }
    effort_ = 2;
    is_main() ? show_state() : expressions(type_.results);
    out_.op("end");
    plan_.functions[function_].steps = steps_;

    Writer body;
    body.list(std::span{locals_}.subspan(type_.params.size()), [&](ValueType type) { body.number(1).type(type); });
    return body.raw(out_.bytes).bytes;
}

void Body::choose(std::initializer_list<Option> options) {
    unsigned total = 0;
    for (const Option& option : options) total += option.weight;
    const Option* chosen = options.begin();
    for (unsigned left = random_.below(total); left >= chosen->weight; ++chosen) left -= chosen->weight;
    ++depth_;
    chosen->write();
    --depth_;
}

bool Body::spend() {
    steps_ += repeats_;
    if (effort_ <= 0 || depth_ > 24) return false;
    --effort_;
    return true;
}

std::uint32_t Body::add_local(ValueType type) {
    locals_.push_back(type);
    return locals_.size() - 1;
}

std::uint32_t Body::variable(ValueType type) {
    std::vector<std::uint32_t> found;
    std::ranges::copy_if(variables_, std::back_inserter(found), [&](auto local) { return locals_[local] == type; });
    if (found.empty() || (effort_ > 20 && random_.percent(4))) return variables_.emplace_back(add_local(type));
    return random_.pick(found);
}

void Body::statements(unsigned most) {
    statement();
    for (unsigned count = random_.below(most); count > 0 && effort_ > 0; --count) statement();
}

void Body::statement() {
    const bool nests = spend();
    const auto callee = affordable_callee();
    choose({
        {20,
         [&] {
             const ValueType type = random_.pick(plan_.value_types);
             computation(type);
             consume({type});
         }},
        {4, [&] { assign_global(); }},
        {when(themes_.memory, 24), [&] { access(std::nullopt); }},
        {when(themes_.memory, 12), [&] { discard_load(); }},
        {when(themes_.memory, counters_.empty() ? 2 : 10),
         [&] {
             address();
             out_.op("local.set", random_.below(2));
         }},
        {when(themes_.grow, 18), [&] { grow(); }},
        {when(themes_.bulk, 25), [&] { bulk_call(); }},
        {when(themes_.asserts, 20), [&] { assert_call(); }},
        {when(themes_.int128, 20), [&] { int128_call(); }},
        {when(themes_.host, 15), [&] { host_call(); }},
        {when(themes_.references, 25), [&] { table_statement(); }},
        {when(themes_.branches && nests, 16), [&] { if_else({}); }},
        {when(themes_.branches && nests, 5), [&] { block({}); }},
        {when(themes_.branches && nests, 3), [&] { branch_table(); }},
        {when(themes_.branches, labels_.size() > 1 ? 12 : 1), [&] { branch(); }},
        {when(themes_.branches && nests && plan_.wasm2, 8), [&] { multi_value_block(); }},
        {when(themes_.loops && nests && repeats_ < 100, counters_.empty() ? 35 : 6), [&] { loop(); }},
        {when(themes_.memory, 6), [&] { fields(); }},
        {when(themes_.memory && repeats_ < 20, themes_.loops ? 20 : 2), [&] { sweep(); }},
        {when(themes_.memory && repeats_ < 20, themes_.loops || themes_.floats ? 20 : 2), [&] { stencil(); }},
        {when(themes_.loops && nests && repeats_ < 20, 8), [&] { interpreter_loop(); }},
        {when(themes_.exceptions && nests, is_main() && tries_ == 0 ? 50 : 15),
         [&] { random_.percent(50) ? try_table() : legacy_try(); }},
        {when(themes_.objects, 60), [&] { object_statement(); }},
        {when(themes_.atomics, 5), [&] { wait_or_notify(); }},
        {when(themes_.exceptions, tries_ > 0  ? 40
                                  : is_main() ? 1
                                              : 15),
         [&] { throw_(); }},
        {when(themes_.typed_references && nests, 12), [&] { test_reference(); }},
        {when(themes_.tail_calls && nests, 15), [&] { budgeted_call(); }},
        {when(plan_.memories.size() > 1, 12), [&] { memory_statement(); }},
        {when(callee.has_value(), 10), [&] { call(*callee); }},
        {when(nests && (themes_.indirect || themes_.recursion), 6), [&] { budgeted_call(); }},
    });
}

void Body::consume(const Types& types) {
    for (auto type = types.rbegin(); type != types.rend(); ++type) {
        if (random_.percent(6))
            out_.op("drop");
        else
            out_.op("local.set", *assigned_.insert(variable(*type)).first);
    }
}

void Body::assign_global() {
    const std::uint32_t index = random_.below(plan_.globals.size());
    if (index == call_budget_global || !plan_.globals[index].is_mutable) return void(out_.op("nop"));
    expression(plan_.globals[index].initial.type());
    out_.op("global.set", index);
    plan_.written_globals.insert(index);
}

/// A load of which an optimiser needs little or nothing, and which must trap all the same.
void Body::discard_load() {
    const bool wide = random_.percent(40);
    const ValueType type = wide ? i64 : i32;
    const auto with = [&](Named narrow_op, Named wide_op, std::initializer_list<std::uint64_t> constants) {
        out_.constant({type, {random_.pick(constants), 0}}).op(wide ? wide_op : narrow_op);
    };
    const auto select_against = [&] {
        leaf(type);
        condition();
        out_.op("select");
        consume({type});
    };
    access(type);
    choose({
        {3, [&] { out_.op("drop"); }},
        {3,
         [&] {
             with("i32.and", "i64.and", {0, 1, 0xff, 0xff00, 0xffff, 0xff00'0000});
             consume({type});
         }},
        {1,
         [&] {
             with("i32.shr_u", "i64.shr_u", {8, 16, 24, 31, 56});
             consume({type});
         }},
        {1,
         [&] {
             with("i32.mul", "i64.mul", {0, 1 << 24});
             consume({type});
         }},
        {2,
         [&] {
             with("i32.lt_u", "i64.lt_s", {0, 256, 65536});
             consume({i32});
         }},
        {3, select_against},
        {when(wide, 2),
         [&] {
             out_.op("i32.wrap_i64");
             consume({i32});
         }},
    });
}

void Body::grow() {
    choose({
        {4, [&] { out_.i32(random_.pick({1, 1, 1, 0, 2})); }},
        {when(dare(), 6), [&] { out_.i32(random_.pick({-1, -1, -1, -2})); }},
        {2, [&] { masked(1); }},
        {when(dare(), 3),
         [&] {
             masked(1);
             out_.i32(1).op("i32.sub");
         }},
        {when(dare(), 1), [&] { expression(i32); }},
    });
    out_.op("memory.grow", 0);
    consume({i32});
    plan_.writes_memory = true;
}

void Body::table_statement() {
    const std::uint32_t table = random_.below(2);
    const ValueType type = table == 0 ? funcref : externref;
    const auto narrow = [&] { dare() && random_.percent(40) ? masked(3) : void(out_.i32(random_.below(2))); };
    const auto small = [&] { narrow(), to_address(plan_.table_address); };
    const std::uint32_t segment = random_.percent(70) || !dare() ? 0 : random_.below(plan_.element_segments);
    choose({
        {4,
         [&] {
             small();
             expression(type);
             out_.op("table.set", table);
         }},
        {3,
         [&] {
             expression(type);
             small();
             out_.op("table.grow", table);
             consume({plan_.table_address});
         }},
        {2,
         [&] {
             small();
             expression(type);
             small();
             out_.op("table.fill", table);
         }},
        {2,
         [&] {
             small(), small(), small();
             out_.op("table.copy", table).number(table);
         }},
        {2,
         [&] {
             small(), narrow(), narrow();
             out_.op("table.init", segment).number(0);
         }},
        {when(dare(), 2), [&] { out_.op("elem.drop", segment); }},
        {1,
         [&] {
             out_.op("table.size", table);
             consume({plan_.table_address});
         }},
        {4,
         [&] {
             small();
             out_.op("table.get", table).op("ref.is_null");
             consume({i32});
         }},
    });
}

void Body::host_call() {
    choose({
        {12,
         [&] {
             const ValueType type = random_.pick(plan_.value_types);
             expression(type);
             to_i64(type);
             out_.i32(0).op("call", index_of(Import::observe));
             consume({i64});
         }},
        {when(themes_.memory, 6),
         [&] {
             bulk_operands(true);
             out_.op("call", index_of(Import::scribble));
         }},
        {when(dare(), 2),
         [&] {
             leaf(i32);
             out_.op("call", index_of(Import::exit));
         }},
    });
}

void Body::bulk_operands(bool fills) {
    plan_.writes_memory = true;
    const std::uint32_t to = random_.below(2);
    random_.percent(60) ? void(out_.op("local.get", to)) : address();
    if (fills)
        expression(i32);
    else
        random_.percent(70) ? void(out_.op("local.get", 1 - to)) : address();
    choose({
        {10, [&] { out_.i32(random_.pick({0, 1, 2, 4, 8, 16, 24, 32, 33, 64, 128, 129})); }},
        {10, [&] { out_.i32(random_.below(48)); }},
        {6, [&] { masked(random_.pick({15, 63, 127})); }},
        {when(dare(), 1), [&] { out_.i32(random_.between(100, 5000)); }},
        {when(dare(), 1), [&] { leaf(i32); }},
    });
}

void Body::bulk_call() {
    const auto host = [&](Import import) {
        bulk_operands(import == Import::fill);
        out_.op("call", index_of(import));
        random_.percent(70) ? void(out_.op("drop")) : consume({i32});
    };
    const std::uint32_t segment = random_.percent(70) || !dare() ? 0 : random_.below(plan_.data_segments);
    const auto initialise = [&] {
        plan_.writes_memory = true;
        address(), masked(127), masked(dare() ? 63 : 31);
        out_.op("memory.init", segment).byte(0);
    };
    choose({
        {3, [&] { host(dare() && random_.percent(60) ? Import::copy : random_.pick({Import::move, Import::fill})); }},
        {when(plan_.wasm2, 8),
         [&] {
             bulk_operands(false);
             out_.op("memory.copy", 0).byte(0);
         }},
        {when(plan_.wasm2, 6),
         [&] {
             bulk_operands(true);
             out_.op("memory.fill", 0);
         }},
        {when(plan_.wasm2, 4), initialise},
        {when(plan_.wasm2 && dare(), 2), [&] { out_.op("data.drop", segment); }},
    });
}

void Body::assert_call() {
    expression(i32);
    if (random_.percent(50) || !dare()) out_.i32(random_.pick({77, -77})).op("i32.ne");
    const Import import = random_.pick({Import::check, Import::check, Import::check_message, Import::check_code});
    import == Import::check_code ? leaf(i64) : address();
    if (import == Import::check_message) random_.percent(60) ? void(out_.i32(random_.below(24))) : masked(63);
    out_.op("call", index_of(import));
}

void Body::int128_call() {
    plan_.writes_memory = true;
    const Import import =
        random_.pick({Import::multiply, Import::shift_left, Import::shift_right, Import::shift_right_signed});
    address();
    expressions(Types(import == Import::multiply ? 4 : 2, i64));
    if (import != Import::multiply) random_.percent(40) ? masked(255) : leaf(i32);
    out_.op("call", index_of(import));
}

/// Folds what was assigned into the result, and lets the host see the memory.
void Body::show_state() {
    out_.op("i64.const", 0);
    const auto mix = [&](ValueType type) {
        to_i64(type);
        out_.op("i64.add").op("i64.const", 7).op("i64.rotl");
    };
    for (const std::uint32_t local : assigned_) {
        out_.op("local.get", local);
        mix(locals_[local]);
    }
    for (const auto [type, local] : holders_) {
        out_.op("local.get", local);
        digest_object(2, type);
        mix(i64);
    }
    for (const std::uint32_t global : plan_.written_globals) {
        out_.op("global.get", global);
        mix(plan_.globals[global].initial.type());
    }
    if (plan_.writes_memory) gather_memories();
    if (plan_.writes_memory) out_.i32(1).op("call", index_of(Import::observe));
}

void Body::to_i64(ValueType type) {
    switch (type) {
    case i64: return;
    case f64: return void(out_.op("i64.reinterpret_f64"));
    case v128: {
        const std::uint32_t vector = add_local(v128);
        out_.op("local.tee", vector).op("i64x2.extract_lane", 0).op("i64.const", 13).op("i64.rotl");
        return void(out_.op("local.get", vector).op("i64x2.extract_lane", 1).op("i64.add"));
    }
    case f32: out_.op("i32.reinterpret_f32"); break;
    case i32: break;
    case anyref: return digest_object(2);
    case externref:
        if (themes_.objects) return out_.op("any.convert_extern"), digest_object(1);
        [[fallthrough]];
    default: out_.op("ref.is_null");
    }
    out_.op("i64.extend_i32_u");
}

}  // namespace oribi::differential
