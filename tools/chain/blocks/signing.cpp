#include "tools/chain/blocks/signing.hpp"

#include "executor/antelope/crypto/signature.hpp"
#include "support/parallel.hpp"

namespace oribi::chain {

Digest signing_digest(const Digest& chain_id, const InputTransaction& input) {
    const Bytes data = input.context_free_data;
    const bool has_data = !data.empty() && from_bytes<VarUint>(data).value != 0;
    return hash_of(chain_id, Verbatim{input.packed}, has_data ? sha256(data) : Digest{});
}

std::vector<PublicKey> signing_keys(std::span<const Signature> signatures, const Digest& digest) {
    std::vector<PublicKey> keys;
    keys.reserve(signatures.size());
    for (const Signature& signature : signatures) keys.push_back(antelope::crypto::recover(signature, digest, [] {}));
    std::ranges::sort(keys);
    require(std::ranges::adjacent_find(keys) == keys.end(), ErrorCode::tx_duplicate_sig, "a key has signed twice");
    return keys;
}

std::vector<PublicKey> signing_keys(const Digest& chain_id, const TransactionReceipt& receipt) {
    const std::vector<Signature> signatures = receipt.packed.value().signature_list();
    require_canonical(signatures);
    return signing_keys(signatures, signing_digest(chain_id, receipt.input));
}

void recover_keys(const Digest& chain_id, std::span<BlockBatch* const> batches, unsigned threads) {
    std::vector<std::pair<TransactionReceipt*, std::vector<PublicKey>*>> signed_ones;
    for (BlockBatch* const batch : batches) {
        batch->keys.resize(batch->transactions.size());
        for (std::size_t i = 0; i < batch->keys.size(); ++i)
            if (batch->transactions[i].packed) signed_ones.emplace_back(&batch->transactions[i], &batch->keys[i]);
    }
    constexpr std::size_t worth_a_thread = 16;
    for_each_in_parallel(signed_ones.size(), std::min<std::size_t>(threads, signed_ones.size() / worth_a_thread),
                         [&](std::size_t i) {
                             const auto [receipt, keys] = signed_ones[i];
                             try {
                                 receipt->keys = &(*keys = signing_keys(chain_id, *receipt));
                             } catch (const Error&) {
                                 return;  // Executing the transaction meets the same error, and reports it.
                             }
                         });
}

bool is_canonical(const Signature& signature) noexcept {
    const auto has_full_size = [&](std::size_t start) {
        constexpr std::byte top{0x80};
        const std::byte first = signature.compact[start];
        return first < top && (first != std::byte{} || signature.compact[start + 1] >= top);
    };
    return signature.type != KeyType::k1 || (has_full_size(1) && has_full_size(1 + sizeof(Digest)));
}

void require_canonical(std::span<const Signature> signatures) {
    require(std::ranges::all_of(signatures, is_canonical), ErrorCode::assert_exception, "a signature is not canonical");
}

}  // namespace oribi::chain
