#include "tests/support/guest.hpp"

namespace oribi {

void PrintTo(const Value& value, std::ostream* out) {
    *out << to_string(value.type()) << ":0x" << std::hex;
    if (value.type() == ValueType::v128) *out << value.bits().high << '_';
    *out << value.bits().low << std::dec;
}

void PrintTo(Strategy strategy, std::ostream* out) {
    *out << std::array{"tiered", "aot", "interpreter", "baseline"}.at(static_cast<std::size_t>(strategy));
}

}  // namespace oribi

namespace oribi::test {

const Engine& shared_engine() {
    static const Engine engine{[] {
        EngineOptions options;
        options.compiler = ORIBI_BIN_DIR "/oribi-compile";
        options.self_check = true;
        return options;
    }()};
    return engine;
}

std::ostream& operator<<(std::ostream& out, const Ending& ending) {
    return ending.trap ? out << "trap: " << to_string(*ending.trap) : out << testing::PrintToString(ending.results);
}

Outcome Guest::run(std::string_view name, std::initializer_list<Value> arguments) {
    Outcome outcome = executor.run(module.function(name).value(), arguments, options);
    EXPECT_EQ(outcome.interpreted, strategy == Strategy::interpreter);
    return outcome;
}

Guest EngineTest::load(std::string_view text, Rules rules) {
    Module module = shared_engine().load(wat(text), imports, {.rules = rules, .strategy = GetParam()});
    const CompileStatus status = module.wait();
    EXPECT_EQ(status.state, GetParam() == Strategy::aot ? CompileState::optimised : CompileState::idle)
        << status.reason;
    return {std::move(module), executor, GetParam(), {}};
}

}  // namespace oribi::test
