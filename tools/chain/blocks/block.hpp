#pragma once

#include "tools/chain/arena.hpp"
#include "tools/chain/blocks/merkle.hpp"
#include "tools/chain/state/usage.hpp"

namespace oribi::chain {

/// A producer schedule as it was before producers had authorities.
struct OldSchedule {
    std::uint32_t version = 0;
    OldProducers producers;

    [[nodiscard]] Schedule upgraded() const { return {version, with_authorities(producers)}; }
};

struct Header {
    static constexpr std::uint32_t proper_version = 0x8000'0000;

    BlockSlot slot = 0;
    Name producer{};
    std::uint16_t confirmed = 0;
    Digest previous{};
    Digest transaction_root{};
    Digest action_root{};
    std::uint32_t schedule_version = 0;
    std::optional<OldSchedule> new_producers;
    std::vector<Extension> extensions;

    [[nodiscard]] std::uint32_t number() const noexcept { return number_of(previous) + 1; }
    [[nodiscard]] Digest id() const;
    /// A Savanna block after the transition.
    [[nodiscard]] bool proper() const noexcept { return schedule_version == proper_version; }

    /// A block id starts with the block's number, big-endian.
    [[nodiscard]] static std::uint32_t number_of(const Digest& id) noexcept {
        return __builtin_bswap32(from_bytes<std::uint32_t>(id));
    }
};

/// The part of a block's id that a transaction repeats, to tie itself to that block.
[[nodiscard]] inline std::uint32_t block_prefix(const Digest& id) {
    return from_bytes<std::uint32_t>(Bytes{id}.subspan(8));
}

/// Throws `Error` for a header or a header state that is malformed.
void require_header(bool condition, const auto&... fault) { require(condition, ErrorCode::assert_exception, fault...); }

enum class HeaderExtension : std::uint16_t { features, schedule, finality };
enum class BlockExtension : std::uint16_t { signatures = 2, quorum_certificate };

/// The decoded extension with that id, if there is one.
template <class T>
[[nodiscard]] std::optional<T> find_extension(std::span<const Extension> extensions, auto id) {
    const auto found = std::ranges::find(extensions, static_cast<std::uint16_t>(id), &Extension::id);
    return found == extensions.end() ? std::nullopt : std::optional{from_bytes<T>(found->data)};
}

/// Appends an extension. A list must have them in the order of their ids.
void add_extension(std::vector<Extension>& extensions, auto id, Blob data) {
    extensions.push_back({static_cast<std::uint16_t>(id), std::move(data)});
}

[[nodiscard]] bool has_extension(std::span<const Extension> extensions, auto id) {
    return std::ranges::count(extensions, static_cast<std::uint16_t>(id), &Extension::id) != 0;
}

enum class Status : std::uint8_t { executed, soft_fail, hard_fail, delayed, expired };

[[nodiscard]] std::string_view to_string(Status status) noexcept;

/// A transaction that someone sent.
struct InputTransaction {
    Digest id{};
    Bytes packed;             ///< Inflated, and in canonical form.
    Bytes context_free_data;  ///< A serialised list of byte strings, or empty.
    Transaction view;

    /// Views `bytes`, or their canonical form in `arena`. It leaves the id to the caller. Throws `Error`.
    void decode(Bytes bytes, Arena& arena);
};

/// A transaction as a block carries it.
struct PackedTransaction {
    std::uint32_t signature_count = 0;
    Bytes signatures;
    std::uint8_t compression = 0;
    Bytes context_free_data;
    Bytes transaction;

    /// Throws `Error`.
    [[nodiscard]] static PackedTransaction read(Reader& in, Arena& arena);
    void write(Writer& out) const;
    [[nodiscard]] std::vector<Signature> signature_list() const;
};

/// A part of a `PackedTransaction` whose compression is zlib.
[[nodiscard]] Blob compressed(Bytes plain);

/// A block's entry for a transaction.
struct TransactionReceipt {
    Status status = Status::executed;
    std::uint32_t cpu = 0;
    VarUint net_words;
    std::optional<PackedTransaction> packed;  ///< Nothing for a stored transaction, which has only its id in `input`.
    InputTransaction input;
    const std::vector<PublicKey>* keys = nullptr;  ///< The keys that signed it, if they were recovered beforehand.

    [[nodiscard]] Cost cost() const noexcept { return {cpu, net_word * net_words.value}; }
};

/// The transactions of a block.
using Receipts = std::span<const TransactionReceipt>;

struct Block {
    Header header;
    Digest id{};
    Signature signature;
    std::size_t first_transaction = 0;  ///< In its batch.
    std::size_t transaction_count = 0;
    std::vector<Extension> extensions;

    /// Those of its producer besides `signature`. Throws `Error`.
    [[nodiscard]] std::vector<Signature> more_signatures() const;
};

/// A block as logs and peers serialise it.
[[nodiscard]] Blob block_bytes(const Block& block, Receipts receipts);

/// Consecutive blocks. They are views of the bytes that the batch holds, and a batch is reused.
struct BlockBatch {
    Blob bytes;
    Arena inflated;
    std::vector<Block> blocks;
    std::vector<TransactionReceipt> transactions;
    std::vector<std::vector<PublicKey>> keys;  ///< Those that `transactions` point to.

    [[nodiscard]] Receipts transactions_of(const Block& block) const noexcept {
        return std::span{transactions}.subspan(block.first_transaction, block.transaction_count);
    }

    void clear() noexcept {
        inflated.clear();
        blocks.clear();
        transactions.clear();
    }
};

/// Turns the bytes of a block into views. Its methods throw `Error` for malformed bytes.
class BlockDecoder {
public:
    /// The most that a block may take, as stored and again inflated. Real chains allow a few MiB.
    static constexpr std::size_t max_block_size = 256 * 1024 * 1024;

    BlockDecoder();
    ~BlockDecoder();

    /// Finds the parts of a block, and appends its transactions to `batch`.
    [[nodiscard]] static Block split(Reader& in, BlockBatch& batch);

    /// Computes the ids, checks the transaction root and decodes the transactions. Returns how many bytes it inflated.
    std::size_t expand(Block& block, BlockBatch& batch);

    /// Computes the id of a transaction that is in no block yet, and decodes it.
    void expand(TransactionReceipt& receipt, Arena& arena);

    [[nodiscard]] Digest transaction_root(Tree tree, std::span<const TransactionReceipt> receipts);

private:
    struct Work;
    std::unique_ptr<Work> work_;
};

}  // namespace oribi::chain
