#include "executor/antelope/crypto/ethereum.hpp"
#include "executor/antelope/key_memo.hpp"

#include <oribi/antelope/known_keys.hpp>

namespace oribi::antelope {
namespace {

/// The field of type `bytes` that `data` starts with, or nothing. The action's ABI is part of the state, and unknown.
Bytes leading_bytes(Bytes data) noexcept {
    constexpr std::size_t longest_prefix = 3;
    std::size_t size = 0;
    for (std::size_t used = 0; used < std::min(data.size(), longest_prefix);) {
        const auto byte = std::to_integer<std::size_t>(data[used]);
        size |= (byte & 0x7f) << 7 * used++;
        if (byte < 0x80) return size <= data.size() - used ? data.subspan(used, size) : Bytes{};
    }
    return {};
}

}  // namespace

KnownKeys::KnownKeys() : memo_{std::make_unique<KeyMemo>()} {}
KnownKeys::KnownKeys(KnownKeys&& other) noexcept = default;
KnownKeys& KnownKeys::operator=(KnownKeys&& other) noexcept = default;
KnownKeys::~KnownKeys() = default;

void KnownKeys::guess(const Action& action) {
    // The EVM contracts take a name or two, such as the payer's, and then the transaction.
    constexpr std::size_t most_names = 2;
    for (std::size_t offset = 0; offset <= most_names * sizeof(Name) && offset < action.data.size();
         offset += sizeof(Name))
        if (const auto signing = crypto::ethereum_signing(leading_bytes(action.data.subspan(offset))))
            return memo_->add(signing->signature, signing->digest);
}

void KnownKeys::clear() noexcept { memo_->clear(); }
std::size_t KnownKeys::size() const noexcept { return memo_->size(); }

}  // namespace oribi::antelope
