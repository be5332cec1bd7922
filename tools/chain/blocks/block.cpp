#include "tools/chain/blocks/block.hpp"

#include "support/json_writer.hpp"

#include <zlib.h>

namespace oribi::chain {
namespace {

constexpr ErrorCode bad_block = ErrorCode::assert_exception;

enum Compression : std::uint8_t { none, zlib };

/// Inflates a part of a transaction as a node does. It uses zlib, since faster libraries take streams that a node
/// refuses. Bytes after the stream are ignored.
class TransactionInflater {
public:
    TransactionInflater() {
        if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc{};
    }
    TransactionInflater(const TransactionInflater&) = delete;
    TransactionInflater& operator=(const TransactionInflater&) = delete;
    ~TransactionInflater() { inflateEnd(&stream_); }

    /// The result lasts until the next call.
    Bytes operator()(Bytes stored) {
        if (inflateReset(&stream_) != Z_OK) throw std::logic_error{"zlib has lost its state"};
        stream_.next_in = reinterpret_cast<const Bytef*>(stored.data());
        stream_.avail_in = static_cast<uInt>(stored.size());
        stream_.next_out = reinterpret_cast<Bytef*>(out_.get());
        stream_.avail_out = most_accepted;
        const int result = inflate(&stream_, Z_FINISH);
        if (result == Z_MEM_ERROR) throw std::bad_alloc{};
        require(result == Z_STREAM_END, ErrorCode::tx_decompression_error,
                "a compressed transaction is damaged or inflates to over 1 MiB");
        return {out_.get(), std::min<std::size_t>(stream_.total_out, most_kept)};
    }

private:
    static constexpr std::size_t most_kept = 1024 * 1024;
    /// A node checks its limit behind a buffer of 128 bytes, and loses the error when it empties that buffer for the
    /// last time. So that many more bytes pass, and are dropped.
    static constexpr std::size_t most_accepted = most_kept + 128;

    z_stream stream_{};
    std::unique_ptr<std::byte[]> out_ = std::make_unique_for_overwrite<std::byte[]>(most_accepted);
};

/// A node reads the list at once, and from then on knows nothing of odd lengths in it or of bytes after it.
Bytes canonical_free_data(Bytes data, Arena& arena) {
    if (data.empty()) return data;
    Reader in{data};
    const auto list = unpacked<std::vector<Bytes>>(in);
    return in.canonical ? in.since(data.data()) : arena.store(list);
}

void read_receipt(Reader& in, TransactionReceipt& receipt, Arena& arena) {
    VarUint form;
    unpack(in, receipt.status, receipt.cpu, receipt.net_words, form);
    require(receipt.status <= Status::expired && form.value <= 1, bad_block,
            "a transaction has an unknown status or form");
    if (form.value == 0) return unpack(in, receipt.input.id);

    receipt.packed = PackedTransaction::read(in, arena);
}

/// The hash of the stored bytes is the id, unless they are compressed.
std::string describe(std::uint32_t block, const TransactionReceipt& receipt) {
    return json_object([&](JsonWriter& out) {
               out.add("block", block).add("status", to_string(receipt.status)).add("cpu_usage_us", receipt.cpu);
               out.add("net_usage_words", receipt.net_words.value);
               out.add("hash", receipt.packed ? sha256(receipt.packed->transaction) : receipt.input.id);
           }) +
           '\n';
}

}  // namespace

PackedTransaction PackedTransaction::read(Reader& in, Arena& arena) {
    PackedTransaction packed{.signature_count = unpack_count(in)};
    const std::byte* signatures = in.position();
    in.canonical = true;
    for (std::uint32_t i = 0; i < packed.signature_count; ++i) (void)unpacked<Signature>(in);
    packed.signatures = in.since(signatures);
    // A node logs the bytes that a peer sent, but hashes and bills the signatures as it would write them itself.
    if (!in.canonical) {
        Writer rewritten;
        for (const Signature& signature : packed.signature_list()) pack(rewritten, signature);
        packed.signatures = arena.copy(rewritten.bytes);
    }
    unpack(in, packed.compression, packed.context_free_data, packed.transaction);
    return packed;
}

void PackedTransaction::write(Writer& out) const {
    pack(out, VarUint{signature_count}, Verbatim{signatures}, compression, context_free_data, transaction);
}

std::vector<Signature> PackedTransaction::signature_list() const {
    std::vector<Signature> list;
    for (Reader in{signatures}; !in.rest().empty();) unpack(in, list.emplace_back());
    return list;
}

Blob compressed(Bytes plain) {
    uLongf size = compressBound(plain.size());
    Blob stored(size);
    if (compress2(reinterpret_cast<Bytef*>(stored.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
                  plain.size(), Z_BEST_COMPRESSION) != Z_OK)
        throw std::bad_alloc{};
    stored.resize(size);
    return stored;
}

Blob block_bytes(const Block& block, Receipts receipts) {
    Writer out;
    pack(out, block.header, block.signature);
    pack_count(out, receipts.size());
    for (const TransactionReceipt& receipt : receipts) {
        pack(out, receipt.status, receipt.cpu, receipt.net_words, VarUint{receipt.packed ? 1U : 0U});
        receipt.packed ? receipt.packed->write(out) : pack(out, receipt.input.id);
    }
    pack(out, block.extensions);
    return std::move(out.bytes);
}

Digest Header::id() const {
    Digest id = hash_of(*this);
    const std::uint32_t big_endian = __builtin_bswap32(number());
    std::memcpy(id.data(), &big_endian, sizeof big_endian);
    return id;
}

std::vector<Signature> Block::more_signatures() const {
    return find_extension<std::vector<Signature>>(extensions, BlockExtension::signatures)
        .value_or(std::vector<Signature>{});
}

std::string_view to_string(Status status) noexcept {
    constexpr std::array<std::string_view, 5> names{"executed", "soft_fail", "hard_fail", "delayed", "expired"};
    return names[static_cast<std::size_t>(status)];
}

void InputTransaction::decode(Bytes bytes, Arena& arena) {
    Reader in{bytes};
    unpack(in, view);
    packed = in.canonical ? in.since(bytes.data()) : arena.store(view);
}

struct BlockDecoder::Work {
    Sha256Batch sha;
    std::vector<Digest> leaves;
    TransactionInflater inflater;
    std::size_t inflated = 0;  ///< In this block.

    Digest transaction_root(Tree tree, std::span<const TransactionReceipt> receipts) {
        leaves.resize(receipts.size());
        const auto for_each = [&](const auto& step) {
            for (std::size_t i = 0; i < receipts.size(); ++i) step(leaves[i], receipts[i]);
            sha.flush();
        };
        for_each([&](Digest& leaf, const TransactionReceipt& receipt) {
            if (const auto& p = receipt.packed)
                sha.add(leaf, VarUint{p->signature_count}, Verbatim{p->signatures}, p->context_free_data);
        });
        for_each([&](Digest& leaf, const TransactionReceipt& receipt) {
            if (const auto& p = receipt.packed) sha.add(leaf, p->compression, p->transaction, leaf);
        });
        for_each([&](Digest& leaf, const TransactionReceipt& receipt) {
            sha.add(leaf, receipt.status, receipt.cpu, receipt.net_words, receipt.packed ? leaf : receipt.input.id);
        });
        return merkle_root(tree, leaves, sha);
    }

    Bytes plain(std::uint8_t compression, Bytes stored, Arena& arena) {
        require(compression <= zlib, bad_block, "a transaction has the unknown compression ", compression);
        if (compression == none || stored.empty()) return stored;
        const Bytes bytes = inflater(stored);
        inflated += bytes.size();
        require(inflated <= max_block_size, bad_block, "the block inflates to over 256 MiB");
        return arena.copy(bytes);
    }

    void decode(const PackedTransaction& packed, InputTransaction& input, Arena& arena) {
        input.decode(plain(packed.compression, packed.transaction, arena), arena);
        input.context_free_data =
            canonical_free_data(plain(packed.compression, packed.context_free_data, arena), arena);
    }
};

BlockDecoder::BlockDecoder() : work_{std::make_unique<Work>()} {}

BlockDecoder::~BlockDecoder() = default;

Block BlockDecoder::split(Reader& in, BlockBatch& batch) {
    Block block{.first_transaction = batch.transactions.size()};
    unpack(in, block.header, block.signature);
    block.transaction_count = unpack_count(in);
    for (std::size_t i = 0; i < block.transaction_count; ++i)
        read_receipt(in, batch.transactions.emplace_back(), batch.inflated);
    unpack(in, block.extensions);
    return block;
}

Digest BlockDecoder::transaction_root(Tree tree, std::span<const TransactionReceipt> receipts) {
    return work_->transaction_root(tree, receipts);
}

void BlockDecoder::expand(TransactionReceipt& receipt, Arena& arena) {
    work_->inflated = 0;
    work_->decode(receipt.packed.value(), receipt.input, arena);
    receipt.input.id = sha256(receipt.input.packed);
}

std::size_t BlockDecoder::expand(Block& block, BlockBatch& batch) {
    const Header& header = block.header;
    const auto receipts = std::span{batch.transactions}.subspan(block.first_transaction, block.transaction_count);
    block.id = header.id();
    try {
        BlockCheck{header.number()}.equal(Rule::transaction_root, header.transaction_root,
                                          transaction_root(header.proper() ? Tree::savanna : Tree::legacy, receipts));
    } catch (Divergence& divergence) {
        for (const TransactionReceipt& receipt : receipts) divergence.receipts += describe(header.number(), receipt);
        throw;
    }

    work_->inflated = 0;
    for (TransactionReceipt& receipt : receipts)
        if (receipt.packed) work_->decode(*receipt.packed, receipt.input, batch.inflated);
    for (TransactionReceipt& receipt : receipts)
        if (receipt.packed) work_->sha.add(receipt.input.id, Verbatim{receipt.input.packed});
    work_->sha.flush();
    return work_->inflated;
}

}  // namespace oribi::chain
