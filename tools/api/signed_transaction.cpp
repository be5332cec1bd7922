#include "tools/api/signed_transaction.hpp"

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

}  // namespace oribi::node
