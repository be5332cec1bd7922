#pragma once

#include "tests/support/guest.hpp"

#include <fstream>

namespace oribi::test {

inline constexpr Strategy every_strategy[] = {Strategy::aot, Strategy::baseline, Strategy::interpreter};

/// A module that wabt cannot assemble.
[[nodiscard]] inline std::vector<std::byte> stored_module(const std::string& name) {
    std::ifstream file{ORIBI_SOURCE_DIR "/tests/data/wasm3/" + name + ".wasm", std::ios::binary};
    const std::string binary{std::istreambuf_iterator<char>{file}, {}};
    const Bytes bytes = std::as_bytes(std::span{binary});
    return {bytes.begin(), bytes.end()};
}

/// The base of a suite whose instances share a store. They may import `env.host`.
class StoreTest : public EngineTest {
protected:
    StoreTest() {
        imports.define("env", "host", [this](Caller& caller) { host(caller); });
    }

    [[nodiscard]] Module module_of(Bytes binary, Strategy strategy = GetParam(), Rules rules = Rules::wasm3) const {
        return shared_engine().load(binary, imports, {.rules = rules, .strategy = strategy});
    }
    [[nodiscard]] Module stored(const std::string& name, Strategy strategy = GetParam()) const {
        return module_of(stored_module(name), strategy);
    }
    [[nodiscard]] Instance instantiate(const Module& module) {
        return store.instantiate(executor, module).instance.value();
    }

    Outcome run(const Instance& instance, const char* name, const std::vector<Value>& arguments = {}) {
        return instance.call(executor, instance.module().function(name).value(), arguments, options);
    }
    std::vector<Value> call(const Instance& instance, const char* name, const std::vector<Value>& arguments = {}) {
        const Outcome outcome = run(instance, name, arguments);
        EXPECT_TRUE(outcome.ok()) << name << ": " << to_string(outcome.trap->kind);
        return outcome.results;
    }

    Store store;
    RunOptions options;
    std::function<void(Caller&)> host = [](Caller& /*caller*/) {};
};

}  // namespace oribi::test
