#pragma once

#include "executor/antelope/serial.hpp"
#include "tools/abi/abi.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::abi {

/// The ABIs that a chain's accounts have stored. Each is read when it is first needed.
class AbiCache {
public:
    void set(antelope::Name account, Bytes stored) {
        entries_.erase(account);
        if (!stored.empty()) entries_[account].stored.assign(stored.begin(), stored.end());
    }

    /// As `Abi::decode`, but it gives the bytes in hex where that gives nothing.
    [[nodiscard]] Json decode(antelope::Name account, Abi::Section section, antelope::Name name, Bytes bytes) {
        const auto found = entries_.find(account);
        Json value = found != entries_.end() ? found->second.get().decode(section, name, bytes) : Json{};
        return value.kind != Json::Kind::null ? std::move(value) : Json::string(antelope::to_hex(bytes));
    }

private:
    struct Entry {
        antelope::Blob stored;
        std::optional<Abi> abi;

        /// A chain stores any bytes as an ABI. Those that are none define nothing.
        const Abi& get() try {
            if (!abi) abi = Abi::from_binary(std::exchange(stored, {}));
            return *abi;
        } catch (const std::invalid_argument&) {
            return abi.emplace();
        }
    };

    std::map<antelope::Name, Entry> entries_;
};

}  // namespace oribi::abi
