#pragma once

#include "tools/chain/blocks/log_writer.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/chain/open_block.hpp"

namespace oribi::chain {

/// Produces a chain of any length, for measurements and tests. Its blocks are signed, and its transactions are not.
class ChainMaker {
public:
    /// What `prepare` changes in the first state is in no block, so the log can then be replayed only from a later
    /// snapshot.
    ChainMaker(const Engine& engine, const std::filesystem::path& log,
               const Genesis& genesis = {.key = development_key()}, const std::function<void(State&)>& prepare = {});

    /// Adds a transaction to the next block. Throws `Error` if it fails.
    void push(const Action& action);
    /// Adds one of `eosio`'s own actions.
    void push(Name action, const Blob& data);
    void set_code(Bytes wasm);
    void finish_block();

    [[nodiscard]] const ChainState& chain() const noexcept { return controller_.chain(); }

private:
    OpenBlock& open_block();

    BlockLogWriter log_;
    Contracts contracts_;
    Controller controller_;
    std::unique_ptr<OpenBlock> open_;
};

}  // namespace oribi::chain
