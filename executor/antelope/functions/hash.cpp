#include "executor/antelope/binding.hpp"
#include "executor/antelope/crypto/blake2.hpp"
#include "executor/antelope/crypto/keccak.hpp"
#include "executor/antelope/functions/primitive.hpp"
#include "executor/antelope/sha256.hpp"

#include <openssl/ripemd.h>
#include <openssl/sha.h>

namespace oribi::antelope {
namespace {

template <class Context, std::size_t size, auto start, auto update, auto end>
class LibraryHash {
public:
    LibraryHash() { require_success(start(&context_)); }

    void append(const void* data, std::size_t length) { require_success(update(&context_, data, length)); }

    std::array<std::byte, size> finish() {
        std::array<std::byte, size> digest;
        require_success(end(reinterpret_cast<unsigned char*>(digest.data()), &context_));
        return digest;
    }

private:
    static void require_success(int status) {
        if (status != 1) throw ResourceError{"OpenSSL could not compute a hash"};
    }

    Context context_;
};

using Sha1 = LibraryHash<SHA_CTX, SHA_DIGEST_LENGTH, SHA1_Init, SHA1_Update, SHA1_Final>;
using Sha512 = LibraryHash<SHA512_CTX, SHA512_DIGEST_LENGTH, SHA512_Init, SHA512_Update, SHA512_Final>;
using Ripemd160 =
    LibraryHash<RIPEMD160_CTX, RIPEMD160_DIGEST_LENGTH, RIPEMD160_Init, RIPEMD160_Update, RIPEMD160_Final>;

template <class Hash>
void hash(Caller& caller, Bytes data, Pointer<DigestOf<Hash>> out) {
    out.store(digest_of<Hash>(caller, data));
}

template <class Hash>
void assert_hash(Caller& caller, Bytes data, Pointer<const DigestOf<Hash>> expected) {
    require(digest_of<Hash>(caller, data) == expected.load(), ErrorCode::crypto_api_exception, "hash mismatch");
}

void sha3(Caller& caller, Bytes data, Buffer out, std::int32_t keccak) {
    using crypto::KeccakPadding;
    require_disjoint({data, out});
    copy_some(crypto::keccak256(data, keccak == 1 ? KeccakPadding::keccak : KeccakPadding::sha3, poll_of(caller)), out);
}

std::int32_t blake2_f(Caller& caller, std::uint32_t rounds, Bytes state_bytes, Bytes message, Bytes offset_low,
                      Bytes offset_high, std::int32_t last, Buffer out) {
    require_disjoint({state_bytes, message, offset_low, offset_high, out});
    crypto::Blake2State state;
    crypto::Blake2Block block{.last = last == 1};
    if (!load_exactly(state_bytes, state) || !load_exactly(message, block.message) ||
        !load_exactly(offset_low, block.offset_low) || !load_exactly(offset_high, block.offset_high))
        return status(false);
    crypto::blake2_compress(state, block, rounds, poll_of(caller));
    return give(std::optional{state}, out);
}

constexpr HostRow hash_rows[] = {
    row<hash<Sha1>>("sha1"),
    row<assert_hash<Sha1>>("assert_sha1"),
    row<hash<Sha256>>("sha256"),
    row<assert_hash<Sha256>>("assert_sha256"),
    row<hash<Sha512>>("sha512"),
    row<assert_hash<Sha512>>("assert_sha512"),
    row<hash<Ripemd160>>("ripemd160"),
    row<assert_hash<Ripemd160>>("assert_ripemd160"),
    row<sha3>("sha3", Feature::crypto_primitives),
    row<blake2_f>("blake2_f", Feature::crypto_primitives),
};

}  // namespace

std::span<const HostRow> hash_functions() { return hash_rows; }

}  // namespace oribi::antelope
