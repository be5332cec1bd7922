#pragma once

#include "tests/support/temp_dir.hpp"
#include "tests/tools/follower/scripted_peer.hpp"
#include "tools/api/signed_transaction.hpp"
#include "tools/chain/controller.hpp"
#include "tools/follower/follower.hpp"

#include <gmock/gmock.h>

#include <future>

namespace oribi::follower {

/// Makes a chain whose three producers all have the development key, so that its last few dozen blocks are reversible.
class Producers {
public:
    explicit Producers(const Engine& engine);

    /// A transaction in which `eosio` stores a row with this key.
    [[nodiscard]] api::SignedTransaction storing(std::uint64_t key, bool is_signed = true) const;
    void make(std::span<const api::SignedTransaction> transactions = {}, chain::BlockSlot slots_missed = 0);
    /// Each stores a row, from this key on.
    void make_several(std::size_t count, std::uint64_t first_key);
    void take_back(std::size_t count);

    [[nodiscard]] const chain::ChainState& chain() const noexcept { return controller_.chain(); }
    [[nodiscard]] const Digest& chain_id() const noexcept { return chain().state.chain_id; }

    std::vector<Blob> blocks;

private:
    [[nodiscard]] api::SignedTransaction transaction(antelope::Name action, const Blob& data,
                                                     bool is_signed = true) const;

    chain::Contracts contracts_;
    chain::Controller controller_;
};

/// A follower on a thread of the test.
class Followed : public testing::Test {
protected:
    Followed();
    ~Followed() override { stop_.request_stop(); }

    void start(std::initializer_list<const ScriptedPeer*> peers);
    /// Returns the integrity hash that it logs, or else what it throws.
    std::string stop();
    /// The same for a follower that is to end by itself.
    std::string ending();

    /// False if that has not come to hold after a long time.
    [[nodiscard]] static bool eventually(const std::function<bool()>& holds);
    [[nodiscard]] bool reaches(const Digest& head);
    [[nodiscard]] bool logs(std::string_view words);
    [[nodiscard]] std::string ask(const std::string& path, const std::string& body = {}) const;

    test::TempDir folder;
    Engine engine{{.strategy = Strategy::baseline}};
    Producers producers{engine};
    FollowOptions options;
    std::uint16_t http_port = 0;
    std::uint16_t history_port = 0;

private:
    std::mutex mutex_;
    std::string log_;
    std::stop_source stop_;
    std::future<void> running_;
};

}  // namespace oribi::follower
