// What each part of running an action costs.

#include <oribi/oribi.hpp>
#include "memory/gs.hpp"
#include "tools/wat/assemble.hpp"

#include <benchmark/benchmark.h>

namespace {

using namespace oribi;

constexpr std::string_view contract = R"wat(
  (import "env" "host" (func $host (param i64) (result i64)))
  (memory 17)
  (func (export "nothing") (param i32))
  (func (export "dirty") (param $kib i32)
    (loop (i32.store8 (i32.mul (local.get $kib) (i32.const 4096)) (i32.const 1))
          (br_if 0 (local.tee $kib (i32.sub (local.get $kib) (i32.const 1))))))
  (func (export "call") (param $times i32)
    (loop (drop (call $host (i64.const 1))) (br_if 0 (local.tee $times (i32.sub (local.get $times) (i32.const 1))))))
  (func (export "grow") (param $times i32)
    (loop (drop (memory.grow (i32.const 1))) (br_if 0 (local.tee $times (i32.sub (local.get $times) (i32.const 1))))))
  (func (export "unreachable") (param i32) unreachable)
  (func (export "fault") (param i32) (drop (i32.load (i32.const -4)))))wat";

std::int64_t identity(std::int64_t value) { return value; }

/// Each action does the work `times` times, and the counter is the time for one.
void action(benchmark::State& state, const char* name, int times, bool traps) {
    const Engine engine{{.strategy = Strategy::aot}};
    const Module module =
        engine.load(text::assemble(contract), Imports{}.define("env", "host", host_function<identity>()),
                    {.rules = Rules::antelope});
    const Function function = *module.function(name);
    Executor executor{engine};
    if (const Outcome first = executor.run(function, {times}); first.interpreted || first.ok() == traps)
        return state.SkipWithError("it did not run as it should");
    for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(executor.run(function, {times}));
    using Counter = benchmark::Counter;
    state.counters["each"] = {static_cast<double>(times), Counter::kIsIterationInvariantRate | Counter::kInvert};
}

void gs_switch(benchmark::State& state) {
    const memory::Gs& gs = memory::Gs::get();
    const void* const base = gs.base();
    for ([[maybe_unused]] const auto iteration : state) gs.set_base(base);
    state.SetLabel(gs.uses_fsgsbase() ? "wrgsbase" : "arch_prctl");
}

}  // namespace

int main(int argc, char** argv) {
    benchmark::RegisterBenchmark("GS switch", gs_switch);
    benchmark::RegisterBenchmark("empty action", action, "nothing", 1, false);
    benchmark::RegisterBenchmark("reset of a dirty KiB", action, "dirty", 64, false);
    benchmark::RegisterBenchmark("host call", action, "call", 1000, false);
    benchmark::RegisterBenchmark("grow", action, "grow", 32, false);
    benchmark::RegisterBenchmark("explicit trap", action, "unreachable", 1, true);
    benchmark::RegisterBenchmark("trap by a fault", action, "fault", 1, true);
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
