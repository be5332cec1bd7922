#pragma once

#include <oribi/engine.hpp>

namespace fc {
class sha256;
}

namespace eosio::chain {
class controller;
}

namespace oribi::spring {

struct AdapterOptions {
    EngineOptions engine;
    /// Past this many bytes of wasm, the contracts that ran longest ago are unloaded.
    std::uint64_t loaded_bytes = 256 * 1024 * 1024;
};

struct Counts {
    std::uint64_t actions = 0;      ///< Deliveries to a contract.
    std::uint64_t interpreted = 0;  ///< Those that ended without an exception on the interpreter.
};

/// Runs the contracts of a Spring node, against Spring's own host functions and state. Copies share it.
class Adapter {
public:
    explicit Adapter(const AdapterOptions& options = {});

    /// From now on the controller runs no contract itself, on any thread. It keeps the adapter alive.
    void install(eosio::chain::controller& controller) const;

    /// In place of `wasm_interface::is_code_cached`.
    [[nodiscard]] bool is_loaded(const fc::sha256& code_hash) const;
    [[nodiscard]] Counts counts() const noexcept;

private:
    class State;
    std::shared_ptr<State> state_;
};

}  // namespace oribi::spring
