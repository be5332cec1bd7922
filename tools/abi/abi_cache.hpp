#pragma once

#include "executor/antelope/serial.hpp"
#include "tools/abi/abi.hpp"

namespace oribi::abi {

/// The ABIs that a chain's accounts have stored. Each is read when it is first needed.
class AbiCache {
public:
    void set(antelope::Name account, Bytes stored) {
        entries_.erase(account);
        if (!stored.empty()) entries_[account].stored.assign(stored.begin(), stored.end());
    }

    /// An account without one has an ABI that defines nothing.
    [[nodiscard]] const Abi& of(antelope::Name account) {
        const auto found = entries_.find(account);
        return found != entries_.end() ? found->second.get() : none_;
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
    Abi none_;
};

}  // namespace oribi::abi
