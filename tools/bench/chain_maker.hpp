#pragma once

#include "support/output_file.hpp"
#include "tools/chain/block_runner.hpp"
#include "tools/chain/chain_state.hpp"

namespace oribi::chain {

/// Produces an unsigned chain of any length, for measurements and tests.
class ChainMaker {
public:
    ChainMaker(const Engine& engine, const std::filesystem::path& log, const Genesis& genesis = {});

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
    void write(const Header& header);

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
