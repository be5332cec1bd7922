#pragma once

// The chain's values as nodeos writes and reads them.

#include "tools/abi/abi.hpp"
#include "tools/abi/builtin_types.hpp"
#include "tools/devnode/dev_chain.hpp"

namespace oribi::node {

struct Member {
    std::string_view key;
    mutable Json value;  ///< So that it can be moved out of a list.
};

[[nodiscard]] Json object_of(std::initializer_list<Member> members);

[[nodiscard]] Json array_of(const auto& items, auto convert) {
    Json list = Json::array();
    for (const auto& item : items) list.items.push_back(convert(item));
    return list;
}

/// A value as the ABI's built-in type of that name.
[[nodiscard]] Json as(std::string_view type, const auto& value) {
    const antelope::Blob bytes = antelope::to_bytes(value);
    antelope::Reader in{bytes};
    return abi::find_builtin(type)->decode(in);
}

[[nodiscard]] inline Json json_of(antelope::Name name) { return Json::string(to_string(name)); }
[[nodiscard]] inline Json json_of(Bytes bytes) { return Json::string(antelope::to_hex(bytes)); }
[[nodiscard]] inline Json json_of(std::same_as<bool> auto value) {
    return {Json::Kind::boolean, value ? "true" : "false"};
}
[[nodiscard]] inline Json json_of(std::uint64_t number) { return as("uint64", number); }
[[nodiscard]] inline Json json_of(std::uint32_t number) { return Json::number(number); }
[[nodiscard]] inline Json json_of(std::int64_t number) { return as("int64", number); }
[[nodiscard]] inline Json slot_json(chain::BlockSlot slot) { return as("block_timestamp_type", slot); }
[[nodiscard]] Json json_of(const antelope::PublicKey& key);
[[nodiscard]] Json json_of(antelope::PermissionLevel level);
[[nodiscard]] Json json_of(const chain::Authority& authority);

/// The reverse of `as`. Throws `std::invalid_argument`, which names `what`.
[[nodiscard]] antelope::Blob encoded(const Json& value, std::string_view type, std::string_view what);

/// A member of a request. One that is absent is `T{}`, as for a node.
template <class T>
[[nodiscard]] T member(const Json& request, std::string_view key, std::string_view type) {
    const Json& value = request[key];
    return value.kind == Json::Kind::null ? T{} : antelope::from_bytes<T>(encoded(value, type, key));
}

/// The ABIs that accounts have now. Each is read again only if it has changed.
class Abis {
public:
    explicit Abis(const chain::State& state) noexcept : state_{state} {}

    /// It defines nothing if the account has none that can be read.
    [[nodiscard]] const abi::Abi& of(antelope::Name account);

    /// Call it when changes to the state may have been undone, after which a sequence number can be another ABI's.
    void recheck() noexcept { ++round_; }

private:
    struct Entry {
        antelope::Blob stored;
        abi::Abi abi;
        /// The round and the account's sequence number when `stored` was last compared. Comparing it for each action
        /// would cost their number times its size.
        std::pair<std::uint64_t, std::uint64_t> checked;
    };

    const chain::State& state_;
    std::map<antelope::Name, Entry> entries_;
    std::uint64_t round_ = 1;
    abi::Abi none_;
};

/// The members that every view of a header starts with.
[[nodiscard]] Json header_json(const chain::Header& header);
[[nodiscard]] Json block_json(Bytes stored, Abis& abis);

/// With `nested`, an action's trace holds those of the actions that it caused, as `push_transaction` has it.
[[nodiscard]] Json trace_json(const Execution& execution, Abis& abis, bool nested);

// These two throw `std::invalid_argument`.
[[nodiscard]] antelope::Blob transaction_from(const Json& transaction, Abis& abis);
[[nodiscard]] SignedTransaction signed_transaction_from(const Json& packed, Abis& abis);

/// The message of a failed transaction. Clients pick a contract's assertion out of it by the words before that.
[[nodiscard]] std::string message_of(const Execution& execution);

/// The words of an error's name, in place of a node's title for it.
[[nodiscard]] std::string title_of(const antelope::Error& error);

}  // namespace oribi::node
