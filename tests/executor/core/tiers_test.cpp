// Which engine runs a module, with the real compiler.
#include "tests/support/guest.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/support/tiering.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

namespace oribi::test {
namespace {

using testing::HasSubstr;

constexpr const char* compiler = ORIBI_BIN_DIR "/oribi-compile";

/// `f` returns its argument plus `id`, after `steps` divisions that are slow to compile.
std::vector<std::byte> adder(int id, int steps = 0) {
    std::string text = "(memory 1) (func (export \"f\") (param i32) (result i32)";
    for (int step = 0; step < steps; ++step)
        text += "(i32.store (local.get 0) (i32.div_u (local.get 0) (i32.or (i32.load (i32.const " +
                std::to_string(step) + ")) (i32.const 1))))";
    return wat(text + "(i32.add (local.get 0) (i32.const " + std::to_string(id) + ")))");
}

/// Checks the result, and tells whether the interpreter gave it.
bool interpreted(Executor& executor, const Module& module, int id) {
    const Outcome outcome = executor.run(module.function("f").value(), {5});
    EXPECT_EQ(outcome.results, std::vector{Value{5 + id}});
    return outcome.interpreted;
}

class tiers : public testing::Test {
protected:
    /// The real compiler, behind a script that notes its process id and waits for `open_gate`.
    std::string gated_compiler() {
        const std::string script = folder.write("compiler", "#!/bin/sh\ncd '" + folder.path().string() +
                                                                "'\necho $$ > pid.new; mv pid.new pid\n"
                                                                "until [ -e gate ]; do sleep 0.01; done\nexec '" +
                                                                compiler + "'\n");
        std::filesystem::permissions(script, std::filesystem::perms::owner_all);
        return script;
    }

    void open_gate() { folder.write("gate", ""); }

    pid_t worker() const {
        while (!exists(folder / "pid")) std::this_thread::yield();
        return std::stoi(read_text(folder / "pid"));
    }

    TempDir folder;
};

TEST_F(tiers, the_first_action_runs_on_baseline_code_and_later_ones_on_optimised) {
    const Engine engine{{.compiler = gated_compiler()}};
    Executor executor{engine};
    const Module module = engine.load(adder(1), {}, {.rules = Rules::antelope});
    EXPECT_FALSE(interpreted(executor, module, 1));
    EXPECT_EQ(module.tier(), Tier::baseline);
    EXPECT_EQ(module.status().state, CompileState::idle);
    module.optimise();
    EXPECT_EQ(module.status().state, CompileState::compiling);
    open_gate();
    EXPECT_EQ(module.wait().state, CompileState::optimised);
    EXPECT_FALSE(interpreted(executor, module, 1));
    EXPECT_EQ(module.tier(), Tier::optimised);
    EXPECT_THAT(read_text("/proc/" + std::to_string(worker()) + "/status"), HasSubstr("Seccomp:\t2"));
}

/// `main` calls `inner` through `middle` until the host says stop, and then `inner` traps.
std::vector<std::byte> program() {
    return wat(R"wat(
        (import "host" "go_on" (func $go_on (param i64) (result i32)))
        (table funcref (elem $inner))
        (func $inner (param i32 f64 i64) (result i64 f64)
          (if (i32.eqz (local.get 0)) (then unreachable))
          (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
          (i64.add (local.get 2) (i64.const 1)) (f64.add (local.get 1) (f64.const 2)))
        (func $middle (param i32 i64) (result i64)
          (call_indirect (param i32 f64 i64) (result i64 f64) (local.get 0) (f64.const 1) (local.get 1) (i32.const 0))
          (i64.add (i64.trunc_f64_s)))
        (func (export "main") (local $sum i64)
          (loop (local.set $sum (call $middle (call $go_on (local.get $sum)) (local.get $sum))) (br 0)))
    )wat");
}

/// Runs it while `go_on` holds, checks each sum, and returns the backtrace.
std::vector<std::uint32_t> run_program(const Engine& engine, const std::function<bool(const Module&)>& go_on) {
    std::optional<Module> module;
    std::uint64_t expected = 0;
    Imports imports;
    imports.define("host", "go_on", [&](std::uint64_t sum) {
        EXPECT_EQ(sum, std::exchange(expected, expected + 4));
        return go_on(*module) ? 100'000 : 0;
    });
    module = engine.load(program(), imports, {.piece_bytes = 1});
    const Outcome outcome = Executor{engine}.run(module->function("main").value(), {});
    std::vector<std::uint32_t> functions;
    for (const auto& frame : outcome.trap.value().backtrace) functions.push_back(frame.function);
    return functions;
}

TEST_F(tiers, what_runs_briefly_never_meets_llvm) {
    const Engine engine{{.compiler = gated_compiler()}};
    Executor executor{engine};
    const Module module = engine.load(adder(1, 100), {}, {.rules = Rules::antelope});
    for (int action = 0; action < 1000; ++action) ASSERT_FALSE(interpreted(executor, module, 1));
    EXPECT_EQ(module.status().state, CompileState::idle);
    // Had the first been asked for, it would have started a worker before the second.
    const Module other = engine.load(adder(2), {}, {.strategy = Strategy::aot});
    open_gate();
    other.wait();
    EXPECT_EQ(module.tier(), Tier::baseline);
}

TEST_F(tiers, many_short_runs_make_a_module_hot) {
    const Engine engine{{.compiler = compiler}};
    Executor executor{engine};
    const auto wasm = wat(R"((func (export "f") (param i32)
        (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))");
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        const Module module = engine.load(wasm, {}, {.rules = rules});
        while (module.tier() != Tier::optimised) ASSERT_TRUE(executor.run(module.function("f").value(), {10'000}).ok());
    }
}

TEST_F(tiers, a_running_program_mixes_tiers_in_every_way) {
    const Engine engine{{.compiler = compiler}};
    for (unsigned optimised = 0; optimised < 8; ++optimised) {
        unsigned turn = 0;
        const auto go_on = [&](const Module& module) {
            ++turn;
            if (turn <= 3 && (optimised >> (turn - 1) & 1) != 0) optimise(module, turn);
            return turn < 6;
        };
        EXPECT_THAT(run_program(engine, go_on), testing::ElementsAre(1, 2, 3)) << optimised;
    }
}

TEST_F(tiers, a_running_program_takes_the_pieces_of_the_whole_and_the_next_load_their_image) {
    const EngineOptions options{.compiler = compiler, .cache_dir = folder / "cache"};
    for (const bool warm : {false, true}) {
        unsigned turn = 0;
        const auto go_on = [&](const Module& module) {
            if (++turn == 2) EXPECT_EQ(module.wait().from_cache, warm);
            return turn < 4;
        };
        EXPECT_THAT(run_program(Engine{options}, go_on), testing::ElementsAre(1, 2, 3));
    }
}

TEST_F(tiers, the_cache_keeps_the_code_of_single_functions) {
    const std::string gated = gated_compiler();
    open_gate();
    for (const bool warm : {false, true}) {
        (void)run_program(Engine{{.compiler = gated, .cache_dir = folder / "cache"}}, [](const Module& module) {
            optimise(module, 1);
            return false;
        });
        EXPECT_EQ(remove(folder / "pid"), !warm) << "a worker starts only the first time";
    }
}

TEST_F(tiers, a_contract_counts_its_branches_before_it_is_optimised_and_the_cache_keeps_that_code) {
    const auto wasm = wat(R"wat((table funcref (elem $odd $even)) (memory 1)
        (func $odd (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
        (func $even (param i32) (result i32) (i32.add (local.get 0) (i32.const 2)))
        (func (export "f") (param $n i32) (param $which i32) (result i32) (local $sum i32)
          (loop (local.set $sum (call_indirect (param i32) (result i32) (local.get $sum) (local.get $which)))
                (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
          (local.get $sum)))wat");
    for (const bool warm : {false, true}) {
        const Engine engine{{.compiler = compiler, .cache_dir = folder / "cache"}};
        Executor executor{engine};
        const Module module = engine.load(wasm, {}, {.rules = Rules::antelope});
        const auto run = [&](int which) { return executor.run(module.function("f").value(), {10'000, which}); };
        EXPECT_EQ(module.tier() == Tier::optimised, warm);
        while (module.tier() != Tier::optimised) ASSERT_EQ(run(1).results, std::vector<Value>{20'000});
        // What was never seen while it counted still works.
        EXPECT_EQ(run(0).results, std::vector<Value>{10'000});
        EXPECT_EQ(run(2).trap.value().kind, TrapKind::indirect_call);
    }
}

TEST_F(tiers, an_import_that_is_missing_is_refused_before_anything_compiles) {
    const Engine engine{{.strategy = Strategy::aot, .compiler = gated_compiler()}};
    for (const char* import : {"(func)", "(memory 1)", "(global i32)", "(table 1 funcref)"})
        EXPECT_THROW(std::ignore =
                         engine.load(wat("(import \"a\" \"b\" " + std::string{import} + ")"), {}, {.standalone = true}),
                     ModuleError);
    EXPECT_FALSE(exists(folder / "pid"));
}

TEST_F(tiers, threads_compile_the_same_functions_at_once) {
    const Engine engine{{.strategy = Strategy::baseline}};
    for (int id = 0; id < 20; ++id) {
        const Module module = engine.load(adder(id, 200), {}, {.rules = Rules::antelope});
        std::array<std::jthread, 3> threads;
        for (std::jthread& thread : threads) {
            thread = std::jthread{[&] {
                Executor executor{engine};
                EXPECT_FALSE(interpreted(executor, module, id));
            }};
        }
    }
}

TEST_F(tiers, cached_code_serves_the_first_action) {
    for (const bool warm : {false, true}) {
        const Engine engine{{.compiler = compiler, .cache_dir = folder / "cache"}};
        Executor executor{engine};
        const Module module = engine.load(adder(2), {}, {.rules = Rules::antelope_deployed});
        EXPECT_EQ((warm ? module.status() : module.wait()).from_cache, warm);
        EXPECT_FALSE(interpreted(executor, module, 2));
    }
}

TEST_F(tiers, a_cache_admits_nothing_that_the_rules_refuse) {
    const Engine engine{{.compiler = compiler, .cache_dir = folder / "cache"}};
    for (const Rules rules : {Rules::wasm2, Rules::antelope_deployed})
        EXPECT_THROW(std::ignore = engine.load(wat("(func (result i32))"), {}, {.rules = rules}), ModuleError);

    const auto wasm = wat("(func (local i64 i64))");
    EXPECT_EQ(engine.load(wasm, {}, {.rules = Rules::antelope_deployed}).wait().state, CompileState::optimised);
    EXPECT_TRUE(engine.load(wasm, {}, {.rules = Rules::antelope}).status().from_cache);
    const ModuleOptions strict{.rules = Rules::antelope, .limits = {.max_func_local_bytes = 8}};
    EXPECT_THROW(std::ignore = engine.load(wasm, {}, strict), ModuleError);
}

TEST_F(tiers, cancelling_wakes_who_waits_and_leaves_the_interpreter) {
    const Engine engine{{.strategy = Strategy::aot, .compiler = gated_compiler()}};
    const Module module = engine.load(adder(3));
    std::jthread waiting{[&] {
        Executor executor{engine};
        EXPECT_TRUE(interpreted(executor, module, 3));
    }};
    module.cancel();
    waiting.join();
    EXPECT_EQ(module.status().state, CompileState::idle);

    open_gate();
    const Module again = engine.load(adder(3));
    EXPECT_EQ(again.wait().state, CompileState::optimised);
    again.cancel();
    EXPECT_EQ(again.status().state, CompileState::optimised);
}

TEST_F(tiers, a_deadline_ends_the_wait_for_llvm_and_not_the_compilation) {
    const Engine engine{{.strategy = Strategy::aot, .compiler = gated_compiler()}};
    Executor executor{engine};
    const auto soon = [] {
        return RunOptions{.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{5}};
    };
    const Module contract = engine.load(adder(5), {}, {.rules = Rules::antelope}), program = engine.load(adder(5));
    for (const Module& module : {contract, program}) {
        EXPECT_EQ(executor.run(module.function("f").value(), {5}, soon()).trap.value().kind, TrapKind::deadline);
        EXPECT_FALSE(module.prepare(std::chrono::milliseconds{1}));
    }
    EXPECT_EQ(Store{}.instantiate(executor, program, soon()).outcome.trap.value().kind, TrapKind::deadline);
    open_gate();
    for (const Module& module : {contract, program}) EXPECT_FALSE(interpreted(executor, module, 5));
}

TEST_F(tiers, a_module_past_a_limit_stays_on_the_interpreter) {
    const std::pair<CompileLimits, const char*> cases[] = {{{.cpu_time = std::chrono::milliseconds{1}}, "CPU time"},
                                                           {{.code_bytes = 20}, "native code passes"}};
    for (const auto& [limits, reason] : cases) {
        const Engine engine{{.strategy = Strategy::aot, .compiler = compiler, .compile_limits = limits}};
        Executor executor{engine};
        const Module module = engine.load(adder(4, limits.code_bytes == 20 ? 0 : 3000));
        EXPECT_TRUE(interpreted(executor, module, 4));
        EXPECT_EQ(module.status().state, CompileState::failed);
        EXPECT_THAT(module.status().reason, HasSubstr(reason));
    }
}

TEST_F(tiers, five_hundred_modules_complete_unattended_though_a_worker_is_killed) {
    const Engine engine{
        {.strategy = Strategy::aot, .compiler = gated_compiler(), .compile_workers = 1, .cache_dir = folder / "cache"}};
    std::vector<Module> modules;
    modules.reserve(500);
    for (int id = 0; id < 500; ++id) modules.push_back(engine.load(adder(id), {}, {.rules = Rules::antelope}));
    const auto cached = [&] { return std::distance(std::filesystem::directory_iterator{folder / "cache"}, {}); };
    open_gate();
    while (cached() < 20) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    ASSERT_EQ(::kill(worker(), SIGKILL), 0);
    while (cached() < 500) std::this_thread::sleep_for(std::chrono::milliseconds{20});

    Executor executor{engine};
    for (int id = 0; const Module& module : modules) {
        ASSERT_EQ(module.wait().state, CompileState::optimised);
        ASSERT_FALSE(interpreted(executor, module, id++));
    }
}

}  // namespace
}  // namespace oribi::test
