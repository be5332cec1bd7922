#pragma once

#include "tools/chain/controller.hpp"
#include "tools/chain/execution/execution.hpp"

namespace oribi::chain {

/// A block that `Controller::build` has opened. Unless it is sealed, its end undoes it.
class OpenBlock {
public:
    enum class Keep : bool { never, if_it_succeeds };
    using Signer = Signature (*)(const Digest&);

    OpenBlock(Controller& controller, BlockSlot slot, std::vector<Digest> features, const Intervention& intervention);

    /// Its header lacks the roots, and its signature is blank, until it is sealed.
    [[nodiscard]] const Block& block() const noexcept { return block_; }
    [[nodiscard]] Receipts receipts() const noexcept { return receipts_; }
    /// Why `onblock` failed, if it did.
    [[nodiscard]] const std::optional<Error>& onblock_error() const noexcept { return onblock_error_; }

    /// Runs a client's transaction, of which it takes a copy, and bills it as `TransactionRunner::apply` does for a
    /// receipt with this `cost`. A failure changes nothing. `on_success` is called before the transaction is kept or
    /// undone, and if it throws, the transaction is undone. Throws `Error` only for bytes that are no transaction.
    Execution push(const PackedTransaction& transaction, Checks checks, Cost cost, Keep keep = Keep::if_it_succeeds,
                   const std::function<void(const Execution&)>& on_success = {});

    /// Runs or expires a stored transaction. False if no block may hold it now, or it passes the runner's bounds.
    [[nodiscard]] bool push_deferred(const Digest& id, std::uint32_t cpu, Keep keep = Keep::if_it_succeeds);

    /// Completes the header, signs it, and makes the block the head. `store` is shown the block first, and if it
    /// throws, the block is left unfit for anything but its end. Under Savanna the block claims its parent without a
    /// certificate.
    void seal(Signer sign, std::vector<Extension> extensions, const std::function<void(const Block&, Receipts)>& store);

private:
    /// A place in the controller's log.
    struct Place {
        LogMark mark;
        std::size_t traces = 0;
        Arena::Mark arena;
    };

    /// Drops what the last transaction left in the log if it was not kept, and marks the start of the next.
    void start_transaction();
    void complete_header();
    [[nodiscard]] std::optional<FinalityExtension> finality_extension() const;

    Controller& controller_;
    ReceiptLog& log_;
    Block block_;
    std::vector<TransactionReceipt> receipts_;
    std::shared_ptr<HeaderState> next_;
    std::optional<Session> session_;
    std::optional<Error> onblock_error_;
    std::optional<Place> to_drop_;
    BlockDecoder decoder_;
    ReceiptHasher hasher_;
};

}  // namespace oribi::chain
