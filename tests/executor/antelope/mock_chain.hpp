#pragma once

#include "executor/antelope/serial.hpp"
#include "tests/executor/antelope/mock_database.hpp"
#include "tests/support/guest.hpp"

#include <oribi/antelope/contract.hpp>

#include <gtest/gtest.h>
#include <oribi/antelope/known_keys.hpp>

namespace oribi::antelope::mock {

/// A chain that answers from its fields and records what it is told.
struct MockChain final : Chain {
    std::uint32_t block_number() const override { return 77; }
    Time block_time() const override { return 5'500'000; }
    FeatureSet features() const override { return active; }
    const Parameters& parameters() const override { return configured; }
    Bytes packed_transaction() const override { return transaction; }
    std::optional<Bytes> context_free_data(std::uint32_t index) const override {
        return index == 0 ? std::optional{Bytes{free_data}} : std::nullopt;
    }
    Time publication_time() const override { return 4'000'000; }
    bool has_account(Name name) const override { return accounts.contains(name); }
    std::optional<AccountInfo> account(Name name) const override {
        return has_account(name) ? std::optional{accounts.at(name)} : std::nullopt;
    }
    std::optional<Time> permission_last_used(PermissionLevel level) const override {
        return has_account(level.actor) && level.permission == "active"_n ? std::optional<Time>{9} : std::nullopt;
    }
    void notify(Name recipient) override { calls.push_back(concat("notify ", recipient)); }
    void send_inline(const Action& action, bool context_free) override {
        calls.push_back(
            concat(context_free ? "free " : "inline ", action.account, " ", action.name, " ", to_hex(action.data)));
    }
    void set_return_value(Bytes value) override { calls.push_back("return " + to_hex(value)); }
    void charge_ram(Name payer, std::int64_t bytes) override { calls.push_back(concat("ram ", payer, " ", bytes)); }
    void set_privileged(Name name, bool privileged) override { accounts.at(name).privileged = privileged; }
    void set_resource_limits(Name name, const ResourceLimits& limits) override { accounts.at(name).limits = limits; }
    void set_parameters(const Parameters& parameters) override { configured = parameters; }
    void preactivate(Feature feature) override { calls.push_back(concat("preactivate ", static_cast<int>(feature))); }

    std::span<const Producer> active_producers() const override { return producers; }
    bool satisfies(const Credentials& given, PermissionLevel level) const override {
        return given.permissions == std::vector{level};
    }
    bool authorizes(const Credentials& given, const ActionList& /*actions*/) const override {
        return given.delay == 3 * one_second;
    }
    void send_deferred(Uint128 /*sender_id*/, Name payer, Transaction /*transaction*/, bool /*replace*/) override {
        calls.push_back(concat("defer ", payer));
    }
    bool cancel_deferred(Uint128 sender_id) override { return sender_id == 0; }
    std::int64_t propose_producers(std::vector<Producer> proposed) override {
        producers = std::move(proposed);
        return 1;
    }
    void propose_finalizers(std::uint64_t threshold, std::vector<Finalizer> /*finalizers*/) override {
        calls.push_back(concat("finalizers ", threshold));
    }

    std::vector<Producer> producers;
    FeatureSet active;
    Parameters configured;
    Blob transaction;
    Blob free_data;
    std::map<Name, AccountInfo> accounts{{"alice"_n, {.created = 123}}, {"bob"_n, {}}, {"self"_n, {}}};
    std::vector<std::string> calls;
};

/// Runs snippets of a contract on each engine. By default `self` receives `self::act`, authorized by `alice@active`.
class HostTest : public testing::TestWithParam<Strategy> {
protected:
    /// Runs `body` as `apply`, with one page of memory that has `data` at address 16. `$name` imports that host
    /// function. `#7` is an i32, `#7L` an i64 and `%alice` a name. `(show X)` and `(show64 X)` print a number and a
    /// space. Returns the console, or the name of the error.
    std::string run(std::string body, Bytes data = {});
    std::string run(std::string body, std::string_view text) {
        return run(std::move(body), std::as_bytes(std::span{text}));
    }

    MockChain chain;
    MockDatabase database;
    KnownKeys keys;
    PermissionLevel authorizer{"alice"_n, "active"_n};
    Delivery delivery{.receiver = "self"_n, .action = {"self"_n, "act"_n, {&authorizer, 1}, {}}};
    std::string message;  ///< The message of the last error.
};

[[nodiscard]] Blob from_hex(std::string_view hex);

}  // namespace oribi::antelope::mock

/// Declares a suite of `HostTest` tests.
#define ORIBI_HOST_SUITE(suite)                                                                     \
    struct suite : HostTest {};                                                                     \
    INSTANTIATE_TEST_SUITE_P(engines, suite, testing::Values(Strategy::aot, Strategy::interpreter), \
                             testing::PrintToStringParamName())
