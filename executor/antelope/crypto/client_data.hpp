#pragma once

#include "executor/antelope/crypto/poll.hpp"
#include "executor/antelope/serial.hpp"

namespace oribi::antelope::crypto {

/// What a node reads from the JSON text of a WebAuthn signature. A missing member is empty.
struct ClientData {
    std::string type;
    std::string challenge;
    std::string origin;
};

/// Fails unless the text is an object whose members of those names are strings. The last of a name counts.
[[nodiscard]] ClientData parse_client_data(const std::string& json, const Poll& poll);

/// As lax as a node: padding is optional, spare bits are ignored, and groups may follow a padded one.
[[nodiscard]] Blob decode_base64url(std::string_view text);

}  // namespace oribi::antelope::crypto
