// Which engine runs a module, with the real compiler.
#include "tests/support/guest.hpp"
#include "tests/support/temp_dir.hpp"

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

TEST_F(tiers, the_first_action_is_interpreted_and_later_ones_are_native) {
    const Engine engine{{.compiler = gated_compiler()}};
    Executor executor{engine};
    const Module module = engine.load(adder(1), {}, {.rules = Rules::antelope});
    EXPECT_TRUE(interpreted(executor, module, 1));
    EXPECT_EQ(module.status().state, CompileState::compiling);
    open_gate();
    EXPECT_EQ(module.wait().state, CompileState::optimised);
    EXPECT_FALSE(interpreted(executor, module, 1));
    EXPECT_THAT(read_text("/proc/" + std::to_string(worker()) + "/status"), HasSubstr("Seccomp:\t2"));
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
    EXPECT_EQ(module.status().state, CompileState::interpreted);

    open_gate();
    const Module again = engine.load(adder(3));
    EXPECT_EQ(again.wait().state, CompileState::optimised);
    again.cancel();
    EXPECT_EQ(again.status().state, CompileState::optimised);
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
    const Engine engine{{.compiler = gated_compiler(), .compile_workers = 1, .cache_dir = folder / "cache"}};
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
