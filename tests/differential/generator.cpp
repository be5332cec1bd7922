// Plans a module, writes its sections, and chooses its trials.
#include "tests/differential/generator.hpp"

#include "tests/differential/comparison.hpp"
#include "tests/differential/plan.hpp"

namespace oribi::differential {
namespace {

using enum ValueType;

enum class Section : std::uint8_t {
    type = 1,
    import_,
    function,
    table,
    memory,
    global,
    export_,
    start,
    element,
    code,
    data,
    data_count,
    tag
};

class Generator {
public:
    Generator(std::uint64_t seed, Mix mix)
        : random_{seed}, effort_{mix.effort != 0 ? mix.effort : usual_effort()}, mix_{mix} {}

    Case generate() && {
        choose_themes();
        if (plan_.themes.objects) plan_heap_types(random_, plan_);
        plan_functions();
        plan_state();
        Case result{.wasm = write()};
        result.options.rules = plan_.wasm3 ? Rules::wasm3 : plan_.wasm2 ? Rules::wasm2 : Rules::antelope;
        result.options.optimise = !random_.percent(mix_.unoptimised);
        result.options.baseline_cpu = random_.percent(plan_.themes.floats || plan_.themes.vectors ? 25 : 5);
        result.allocates = plan_.themes.objects || plan_.themes.exceptions;
        result.self_check = random_.percent(10);
        // A fresh instance costs much more under 2.0.
        for (unsigned count = plan_.wasm2 ? 5 : 12; count > 0; --count) result.trials.push_back(trial(count % 2 == 0));
        return result;
    }

private:
    /// Each doubling is a quarter as likely.
    unsigned usual_effort() {
        unsigned effort = random_.between(4, 10);
        while (effort < 2000 && random_.percent(25)) effort *= 2;
        return effort;
    }

    void choose_themes() {
        plan_.effort = effort_;
        const bool has_objects = random_.percent(mix_.objects);
        plan_.wasm2 = has_objects || random_.percent(40);
        plan_.wasm3 = has_objects || (plan_.wasm2 && random_.percent(65));
        const unsigned boost = std::min(effort_ / 4, 50U);
        const auto theme = [&](unsigned chance) { return random_.percent(chance + boost); };
        const bool memory = theme(75);
        plan_.themes = {.memory = memory,
                        .floats = theme(25),
                        .branches = theme(55),
                        .loops = theme(30),
                        .grow = memory && theme(15),
                        .bulk = memory && theme(15),
                        .asserts = theme(8),
                        .int128 = memory && theme(5),
                        .host = theme(15),
                        .indirect = theme(6),
                        .recursion = theme(6),
                        .vectors = plan_.wasm2 && theme(60),
                        .references = plan_.wasm2 && theme(20),
                        .exceptions = plan_.wasm3 && theme(45),
                        .tail_calls = plan_.wasm3 && theme(30)};
        plan_.themes.typed_references = plan_.wasm3 && plan_.themes.references;
        plan_.themes.objects = has_objects || (plan_.wasm3 && random_.percent(45));
        plan_.themes.atomics = plan_.wasm3 && memory && random_.percent(25);
        plan_.value_types = {i32, i64};
        const auto add = [&](bool wanted, const Types& types) {
            if (wanted) plan_.value_types.insert(plan_.value_types.end(), types.begin(), types.end());
        };
        add(plan_.themes.floats, {f32, f64});
        add(plan_.themes.vectors, {v128, v128, v128});
        add(plan_.themes.references, {funcref, externref});
        add(plan_.themes.exceptions, {exnref});
        add(plan_.themes.objects, {anyref, anyref});
    }

    Types some_types(unsigned most) {
        Types types(random_.between(0, most));
        for (ValueType& type : types) type = random_.pick(plan_.value_types);
        return types;
    }

    /// But for the start function, each takes two pointers first.
    void add_function(Types params, Types results) {
        params.insert(params.begin(), {i32, i32});
        plan_.functions.push_back({plan_.intern({std::move(params), std::move(results)})});
    }

    void plan_functions() {
        for (const std::string_view name : import_names)
            plan_.functions.push_back({plan_.intern(host_imports().find("env", name)->type)});

        const Themes& themes = plan_.themes;
        const bool needs_callee = themes.objects || themes.indirect || themes.recursion || random_.percent(15);
        const unsigned least = themes.tail_calls ? 3 : themes.exceptions ? 2 : needs_callee ? 1 : 0;
        const unsigned callees = std::min(40U, least + random_.below(effort_ / 20 + 1));
        for (unsigned count = 0; count < callees; ++count) {
            if (count > 0 && random_.percent(50)) {
                plan_.functions.push_back(plan_.functions.back());
            } else if (count > 0 && themes.tail_calls) {
                // Enough at times to run out of registers of both kinds.
                add_function(some_types(random_.percent(50) ? 24 : 3),
                             plan_.type_of(plan_.functions.size() - 1).results);
            } else {
                Types params = some_types(random_.percent(10) ? 12 : 3);
                add_function(std::move(params), some_types(plan_.wasm2 ? 4 : 1));
            }
        }
        if (random_.percent(4)) {
            start_ = plan_.functions.size();
            plan_.functions.push_back({plan_.intern({})});
        }
        Types params = plan_.value_types;
        std::erase(params, funcref);
        std::erase(params, exnref);
        std::erase(params, anyref);
        if (plan_.themes.floats) params.insert(params.end(), {f32, f64});
        add_function(std::move(params), {i64});
    }

    void plan_state() {
        const Themes& themes = plan_.themes;
        plan_.globals.push_back({random_.percent(60) ? random_.below(12) : random_.between(247, 252), true});
        for (const ValueType type : some_types(3)) plan_.globals.push_back({random_.edgy(type), random_.percent(80)});

        if (themes.memory || random_.percent(80))
            plan_.pages = random_.percent(1) ? 0 : random_.percent(themes.grow ? 60 : 5) ? 2 : 1;
        if (plan_.pages) plan_.data_segments = plan_.wasm2 ? 3 : 2;
        if (plan_.pages) plan_.memories = {i32};
        while (plan_.wasm3 && themes.memory && plan_.memories.size() < 4 && random_.percent(45))
            plan_.memories.push_back(random_.pick({i32, i64}));
        for (unsigned count = themes.exceptions ? random_.between(1, 3) : 0; count > 0; --count)
            plan_.tags.push_back(plan_.intern({some_types(3), {}}));
        if (plan_.wasm3 && random_.percent(30)) plan_.table_address = i64;

        if (!themes.indirect && !themes.references) return;
        for (std::uint32_t function = import_count; function + 1 < plan_.functions.size(); ++function)
            plan_.table.emplace_back(function);
        if (random_.percent(30)) plan_.table.emplace_back(random_.below(import_count));
        plan_.table.insert(plan_.table.begin() + random_.below(plan_.table.size() + 1), std::nullopt);
        plan_.element_segments = plan_.table.size() - 1 + (plan_.wasm2 ? 1 : 0);
    }

    /// Tame trials test values. The others put a pointer, a number or a limit on an edge.
    Trial trial(bool tame) {
        Trial trial;
        const bool edgy_values = !tame || random_.percent(40);
        for (const ValueType type : plan_.type_of(plan_.functions.size() - 1).params)
            trial.arguments.push_back(edgy_values && random_.percent(80) ? random_.edgy(type) : random_.tame(type));
        for (std::uint32_t index = 0; index < 2; ++index)
            trial.arguments[index] = hot_begin + index * hot_size / 2 + random_.below(128);

        const std::uint32_t pages = plan_.pages ? *plan_.pages + plan_.memories.size() - 1 : 0;
        trial.limits.max_pages = pages + 3;
        if (tame) return trial;
        const std::uint32_t moved = random_.below(2);
        if (random_.percent(70)) trial.arguments[moved] = edgy_pointer();
        if (random_.percent(20))
            trial.arguments[1 - moved] = trial.arguments[moved].as<std::uint32_t>() + random_.below(48) - 24;
        if (random_.percent(20)) trial.limits.max_pages = random_.between(pages == 0 ? 0 : pages - 1, pages + 6);
        if (random_.percent(25)) trial.limits.max_call_depth = random_.pick({1, 2, 2, 3, 3, 4, 5, 12, 250, 252});
        if ((plan_.themes.objects || plan_.themes.exceptions) && random_.percent(40))
            trial.limits.max_heap_bytes = random_.below(random_.pick({100, 400, 2000}));
        return trial;
    }

    std::uint32_t edgy_pointer() {
        const std::uint32_t distance = random_.below(random_.pick({10, 24, 48, 160}));
        if (random_.percent(20)) return random_.pick<std::uint32_t>({0, 0, 16, 0x8000'0000}) - distance / 2;
        const int beyond = plan_.themes.grow ? random_.pick({-1, 0, 0, 1}) : 0;
        return (plan_.pages.value_or(0) + beyond) * page_size - distance;
    }

    void section(Section id, auto write) {
        Writer content;
        write(content);
        module_.byte(static_cast<std::uint8_t>(id)).sized(content.bytes);
    }

    std::vector<std::byte> write() {
        // Bodies add types, so they come first.
        std::vector<std::vector<std::byte>> bodies;
        const std::uint32_t main = plan_.functions.size() - 1;
        const unsigned share = effort_ / (main - import_count + 1) + 1;
        for (std::uint32_t function = import_count; function <= main; ++function)
            bodies.push_back(generate_body(random_, plan_, function, share));

        module_.raw(std::as_bytes(std::span{"\0asm\1\0\0\0", 8}));
        write_declarations();
        section(Section::export_, [&](Writer& out) { out.number(1).name("main").byte(0).number(main); });
        if (start_) section(Section::start, [&](Writer& out) { out.number(*start_); });
        if (!plan_.table.empty()) section(Section::element, [&](Writer& out) { write_elements(out); });
        if (plan_.wasm2) section(Section::data_count, [&](Writer& out) { out.number(plan_.data_segments); });
        section(Section::code, [&](Writer& out) { out.list(bodies, [&](Bytes body) { out.sized(body); }); });
        if (plan_.pages) section(Section::data, [&](Writer& out) { write_data(out); });
        return std::move(module_.bytes);
    }

    static std::uint8_t flags(ValueType address, bool has_maximum) {
        return (address == i64 ? 4 : 0) + (has_maximum ? 1 : 0);
    }

    void write_declarations() {
        section(Section::type, [&](Writer& out) {
            const auto write_type = [&](ValueType type) { out.type(type); };
            write_heap_types(random_, plan_, out);
            for (const FunctionType& type : std::span{plan_.types}.subspan(plan_.heap_types.size()))
                out.byte(0x60).list(type.params, write_type).list(type.results, write_type);
        });
        section(Section::import_, [&](Writer& out) {
            const Plan::Function* function = plan_.functions.data();
            out.list(import_names,
                     [&](std::string_view name) { out.name("env").name(name).byte(0).number(function++->type); });
        });
        section(Section::function, [&](Writer& out) {
            out.list(std::span{plan_.functions}.subspan(import_count), [&](const auto& one) { out.number(one.type); });
        });
        if (const std::size_t size = plan_.table.size(); size != 0) {
            const Types tables = plan_.themes.references ? Types{funcref, externref} : Types{funcref};
            section(Section::table, [&](Writer& out) {
                out.list(tables, [&](ValueType type) {
                    out.type(type).byte(flags(plan_.table_address, true)).number(size).number(size + 5);
                });
            });
        }
        if (plan_.pages) {
            section(Section::memory, [&](Writer& out) {
                const bool is_shared = plan_.themes.atomics && random_.percent(70);
                const bool has_maximum = is_shared || random_.percent(25);
                out.number(plan_.memories.size())
                    .byte(flags(i32, has_maximum) + (is_shared ? 2 : 0))
                    .number(*plan_.pages);
                if (has_maximum) out.number(*plan_.pages + random_.below(3));
                for (const ValueType address : std::span{plan_.memories}.subspan(1))
                    out.byte(flags(address, false)).number(1);
            });
        }
        if (!plan_.tags.empty())
            section(Section::tag,
                    [&](Writer& out) { out.list(plan_.tags, [&](std::uint32_t type) { out.byte(0).number(type); }); });
        section(Section::global, [&](Writer& out) {
            out.list(plan_.globals, [&](const Plan::Global& global) {
                out.type(global.initial.type()).byte(global.is_mutable ? 1 : 0);
                global.initial.type() == anyref ? write_constant_object(random_, plan_, out)
                                                : void(out.constant(global.initial));
                if (plan_.wasm3 && global.initial.type() == i64)
                    out.constant(random_.edgy(i64)).op(random_.pick<Named>({"i64.add", "i64.sub", "i64.mul"}));
                out.op("end");
            });
        });
    }

    /// Under 2.0 the first segment is passive, and names every function so that `ref.func` may.
    void write_elements(Writer& out) {
        out.number(plan_.element_segments);
        if (plan_.wasm2) {
            out.byte(1).byte(0).number(plan_.functions.size());
            for (std::uint32_t function = 0; function < plan_.functions.size(); ++function) out.number(function);
        }
        for (std::uint32_t element = 0; element < plan_.table.size(); ++element)
            if (plan_.table[element])
                out.byte(0)
                    .constant({plan_.table_address, {element, 0}})
                    .op("end")
                    .number(1)
                    .number(*plan_.table[element]);
    }

    /// Under 2.0 the first segment is passive. The last may end the first page without ending a string.
    void write_data(Writer& out) {
        const auto content = [&](std::size_t size) {
            Writer data;
            while (data.bytes.size() < size) {
                const Value value = random_.edgy(v128);
                data.raw(std::as_bytes(std::span{&value.bits(), 1}));
            }
            out.sized(data.bytes);
        };
        const auto active = [&](std::uint32_t begin, std::uint32_t size) {
            const bool fits = *plan_.pages > 0;
            out.byte(0).i32(fits ? begin : 0).op("end");
            content(fits ? size : 0);
        };
        out.number(plan_.data_segments);
        if (plan_.wasm2) {
            out.byte(1);
            content(160);
        }
        active(hot_begin, hot_size);
        active(random_.percent(50) ? page_size - 64 : 0, 64);
    }

    Random random_;
    unsigned effort_;
    Mix mix_;
    Plan plan_;
    std::optional<std::uint32_t> start_;
    Writer module_;
};

}  // namespace

Case generate(std::uint64_t seed, Mix mix) { return Generator{seed, mix}.generate(); }

}  // namespace oribi::differential
