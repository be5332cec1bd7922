#pragma once

#include <oribi/oribi.hpp>
#include "tests/support/wat.hpp"

#include <gtest/gtest.h>

namespace oribi {

void PrintTo(const Value& value, std::ostream* out);
void PrintTo(Strategy strategy, std::ostream* out);

}  // namespace oribi

namespace oribi::test {

/// One engine for all tests of a program, in its self-checking mode, so that they share its workers.
[[nodiscard]] const Engine& shared_engine();

/// How a call ended, in a form that compares and prints.
struct Ending {
    std::vector<Value> results;
    std::optional<TrapKind> trap;

    friend bool operator==(const Ending&, const Ending&) = default;
    friend std::ostream& operator<<(std::ostream& out, const Ending& ending);
};

template <class... Results>
[[nodiscard]] Ending returned(Results... results) {
    return {{Value{results}...}, std::nullopt};
}
[[nodiscard]] inline Ending trapped(TrapKind kind) { return {{}, kind}; }

/// A module and an executor to run it. Every call gets a fresh instance.
struct Guest {
    [[nodiscard]] Outcome run(std::string_view name, std::initializer_list<Value> arguments = {});

    template <class... Arguments>
    Ending call(std::string_view name, Arguments... arguments) {
        Outcome outcome = run(name, {Value{arguments}...});
        return outcome.trap ? trapped(outcome.trap->kind) : Ending{std::move(outcome.results), std::nullopt};
    }

    Module module;
    Executor& executor;
    Strategy strategy;
    RunOptions options;
};

/// The base of a suite that runs on each engine. Its guests share an executor.
class EngineTest : public testing::TestWithParam<Strategy> {
protected:
    [[nodiscard]] Guest load(std::string_view text, Rules rules = Rules::antelope);

    Imports imports;
    Executor executor{shared_engine()};
};

}  // namespace oribi::test

#define ORIBI_ENGINE_SUITE(name)                                                                              \
    struct name : ::oribi::test::EngineTest {};                                                               \
    INSTANTIATE_TEST_SUITE_P(                                                                                 \
        on, name,                                                                                             \
        testing::Values(::oribi::Strategy::aot, ::oribi::Strategy::baseline, ::oribi::Strategy::interpreter), \
        testing::PrintToStringParamName())
