#pragma once

#include "tools/api/signed_transaction.hpp"
#include "tools/chain/block_runner.hpp"
#include "tools/chain/chain_state.hpp"
#include "tools/devnode/block_store.hpp"
#include "tools/devnode/row_changes.hpp"

#include <list>

namespace oribi::node {

struct ProducerOptions {
    std::optional<std::filesystem::path> snapshot;
    std::optional<std::filesystem::path> data_dir;
    std::optional<antelope::PublicKey> key;  ///< Of `eosio` on a new chain, in place of the development key.
    chain::Network network = chain::Network::antelope;
    bool impersonate = false;                                    ///< Declared authorizations count as signed.
    std::chrono::nanoseconds timeout = std::chrono::seconds{5};  ///< Of a transaction.
};

/// What becomes of a transaction that succeeds.
enum class Purpose : std::uint8_t {
    keep,       ///< It gets a block.
    try_out,    ///< It is undone, and needs no signatures.
    read_only,  ///< Likewise. It may have no authorization and may write nothing.
};

/// What a transaction did. Its views last as long as that transaction, and until the producer's next call.
struct Execution {
    chain::TransactionReceipt receipt;
    std::uint32_t block = 0;
    chain::BlockSlot slot = 0;
    std::span<const chain::ActionTrace> actions;
    std::span<const chain::ActionReceipt> receipts;
    std::vector<RowChange> rows;
    std::chrono::nanoseconds elapsed{};
    std::optional<antelope::Error> error;
    chain::Failure failure;  ///< Of that error.
    std::uint64_t net = 0;   ///< So far, if it failed.
    antelope::FeatureSet features;
};

/// A chain that makes its own blocks, one for each transaction, with the code that replays them.
class Producer {
public:
    /// Clients refer to a block a few behind the head.
    static constexpr std::uint32_t lead_blocks = 8;
    static constexpr std::size_t max_marks = 10'000;

    /// Throws `InputError`, `Divergence` and `std::system_error`.
    Producer(const Engine& engine, ProducerOptions options);
    ~Producer();

    [[nodiscard]] chain::ChainState& chain() noexcept { return *chain_; }
    [[nodiscard]] const BlockStore& blocks() const noexcept { return blocks_; }
    [[nodiscard]] bool impersonates() const noexcept { return options_.impersonate; }

    /// A failure changes nothing. It throws `Error` only for what is no transaction.
    [[nodiscard]] Execution submit(const SignedTransaction& transaction, Purpose purpose);

    /// Makes an empty block that is so many slots after the head, and others before it so that the last few are recent.
    void advance(std::uint64_t slots);
    /// Advances by the real time that has passed since the head was made, if that is a second or more.
    void catch_up();

    /// Returns a number for `revert`.
    [[nodiscard]] std::uint64_t mark();
    /// Goes back to a mark, which stays, and drops the later ones. False if there is no such mark.
    [[nodiscard]] bool revert(std::uint64_t number);

private:
    using Clock = std::chrono::steady_clock;

    /// Takes the chain back to where it was, unless it is kept.
    class Checkpoint {
    public:
        explicit Checkpoint(Producer& producer);
        Checkpoint(const Checkpoint&) = delete;
        Checkpoint& operator=(const Checkpoint&) = delete;
        ~Checkpoint();

        void keep() noexcept;

    private:
        Producer& producer_;
        chain::Session session_;
        std::optional<chain::HeaderState> head_;
        chain::FinalityTree finality_;
    };

    /// Half a second after the head, or as much later as real time has passed.
    [[nodiscard]] chain::BlockSlot next_slot() const;
    [[nodiscard]] chain::Header open_block(chain::BlockSlot slot, std::vector<antelope::Digest> features = {});
    void close_block(chain::Header header, BlockStore::Receipts receipts);
    void bound_block();
    void make_block_at(chain::BlockSlot slot);
    void replay(const chain::Block& block, BlockStore::Receipts receipts);
    void run(Execution& execution, const SignedTransaction& transaction, Purpose purpose, bool checks_keys);
    /// Brings a new chain to where every feature is active and `eosio` has its key.
    void boot();

    ProducerOptions options_;
    std::optional<chain::Genesis> genesis_;  ///< Unless it is a fork.
    std::unique_ptr<chain::ChainState> chain_;
    chain::Contracts contracts_;
    chain::BlockRunner runner_;
    BlockStore blocks_;
    chain::BlockDecoder decoder_;
    chain::ReceiptHasher hasher_;
    chain::ReceiptLog log_{.detail = chain::Detail::timing};
    chain::Arena arena_;
    Clock::time_point head_made_ = Clock::now();
    std::list<std::pair<std::uint64_t, Checkpoint>> marks_;
    std::uint64_t marks_made_ = 0;
};

}  // namespace oribi::node
