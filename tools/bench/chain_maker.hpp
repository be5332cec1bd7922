#pragma once

#include "support/output_file.hpp"
#include "tools/chain/block_runner.hpp"
#include "tools/chain/chain_state.hpp"
#include "tools/chain/development_key.hpp"

namespace oribi::chain {

/// Produces a chain of any length, for measurements and tests. Its blocks are signed, and its transactions are not.
class ChainMaker {
public:
    ChainMaker(const Engine& engine, const std::filesystem::path& log,
               const Genesis& genesis = {.key = development_key()});

    /// Adds a transaction to the next block.
    void push(const Action& action);
    /// One of `eosio`'s own.
    void push(Name action, const Blob& data);
    void set_code(Bytes wasm);
    void finish_block();

    [[nodiscard]] const ChainState& chain() const noexcept { return *chain_; }
    /// What is changed here is in no block, so the log can then be replayed only from a later snapshot.
    [[nodiscard]] State& state() noexcept { return chain_->state; }

private:
    void write(const Header& header, const Signature& signature);

    OutputFile log_;
    OutputFile index_;
    std::unique_ptr<ChainState> chain_;
    Contracts contracts_;
    BlockRunner blocks_;
    BlockDecoder decoder_;
    ReceiptHasher hasher_;
    ReceiptLog receipts_;
    std::vector<TransactionReceipt> transactions_;
};

}  // namespace oribi::chain
