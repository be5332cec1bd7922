#pragma once

// Lets a `JsonWriter` write the chain's own values, as a node does. They are in the writer's namespace so that it finds
// them.

#include "support/json_writer.hpp"
#include "tools/abi/builtin_types.hpp"
#include "tools/chain/types.hpp"

namespace oribi {

inline void write_json(JsonWriter& out, antelope::Name name) { out.value(to_string(name)); }
inline void write_json(JsonWriter& out, antelope::VarUint number) { out.value(number.value); }
inline void write_json(JsonWriter& out, const antelope::PublicKey& key) { out.value(abi::as("public_key", key)); }
inline void write_json(JsonWriter& out, const antelope::Signature& signature) {
    out.value(abi::as("signature", signature));
}

inline void write_json(JsonWriter& out, antelope::PermissionLevel level) {
    out.object(
        [&] { out.add("actor", antelope::Name{level.actor}).add("permission", antelope::Name{level.permission}); });
}

inline void write_json(JsonWriter& out, const antelope::Extension& extension) {
    out.array([&] { out.value(extension.id).value(extension.data); });
}

template <class T>
    requires(!std::same_as<T, std::byte>)
void write_json(JsonWriter& out, const std::vector<T>& items) {
    out.list(items);
}

namespace abi {

[[nodiscard]] inline Json slot_json(chain::BlockSlot slot) { return as("block_timestamp_type", slot); }
[[nodiscard]] inline Json time_json(antelope::Time time) { return as("time_point", time); }

}  // namespace abi
}  // namespace oribi
