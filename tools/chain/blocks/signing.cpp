#include "tools/chain/blocks/signing.hpp"

#include "executor/antelope/crypto/signature.hpp"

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
    std::vector<Signature> signatures;
    for (Reader in{receipt.packed.value().signatures}; !in.rest().empty();) unpack(in, signatures.emplace_back());
    require_canonical(signatures);
    return signing_keys(signatures, signing_digest(chain_id, receipt.input));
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
