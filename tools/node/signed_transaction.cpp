#include "tools/node/signed_transaction.hpp"

#include "executor/antelope/crypto/signature.hpp"

namespace oribi::node {

using namespace chain;

TransactionReceipt SignedTransaction::decode(BlockDecoder& decoder, Arena& arena) const {
    Writer all;
    for (const Signature& signature : signatures) pack(all, signature);
    TransactionReceipt receipt{.packed = PackedTransaction{static_cast<std::uint32_t>(signatures.size()),
                                                           arena.copy(all.bytes), compression, context_free_data,
                                                           transaction}};
    decoder.expand(receipt, arena);
    return receipt;
}

Digest signing_digest(const Digest& chain_id, const InputTransaction& input) {
    const Bytes data = input.context_free_data;
    const bool has_data = !data.empty() && from_bytes<VarUint>(data).value != 0;
    return hash_of(chain_id, Verbatim{input.packed}, has_data ? sha256(data) : Digest{});
}

std::vector<PublicKey> signing_keys(std::span<const Signature> signatures, const Digest& digest) {
    std::vector<PublicKey> keys;
    keys.reserve(signatures.size());
    for (const Signature& signature : signatures) keys.push_back(crypto::recover(signature, digest, [] {}));
    std::ranges::sort(keys);
    require(std::ranges::adjacent_find(keys) == keys.end(), ErrorCode::tx_duplicate_sig, "a key has signed twice");
    return keys;
}

}  // namespace oribi::node
