#include "tools/abi/abi_cache.hpp"

namespace oribi::abi {
namespace {

Abi read_stored(Bytes stored) try {
    return stored.empty() ? Abi{} : Abi::from_binary(stored);
} catch (const std::invalid_argument& error) {
    return {.node_refusal = antelope::Error{antelope::ErrorCode::unsupported_abi_version_exception, error.what()}};
}

}  // namespace

const Abi& AbiCache::of(const chain::SharedBlob& stored) {
    if (const Entry* const known = entries_.find(stored.identity())) return known->abi;
    return entries_.add(stored.identity(), {stored, read_stored(stored.bytes())}, stored.bytes().size() + sizeof(Entry))
        .abi;
}

const Abi& AbiCache::of(const chain::State& state, antelope::Name account) {
    const chain::Account* const found = state.find_account(account);
    return found != nullptr ? of(found->abi) : of({});
}

}  // namespace oribi::abi
