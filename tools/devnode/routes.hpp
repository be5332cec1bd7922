#pragma once

#include "support/lru.hpp"
#include "support/temporary_folder.hpp"
#include "tools/api/chain_api.hpp"
#include "tools/devnode/dev_chain.hpp"
#include "tools/net/http_server.hpp"

#include <oribi/profiler.hpp>

namespace oribi::devnode {

/// The routes of `oribi serve`, apart from HTTP: nodeos's `/v1/chain`, some of its `/v1/producer`, and `/v1/oribi`.
class Routes final : private api::Node {
public:
    /// With a profiler, which must be older than the chain, reports have profiles.
    Routes(DevChain& chain, const Engine& engine, const Profiler* profiler = nullptr)
        : chain_{chain}, engine_{engine}, profiler_{profiler}, chain_api_{*this, chain.chain(), engine} {}

    /// Whatever is wrong with a request is in its reply.
    [[nodiscard]] api::Reply answer(const net::HttpRequest& request);

private:
    static constexpr std::size_t reports_kept = 1000;
    static constexpr std::size_t report_bytes = 256 << 10;  ///< Larger reports count as several.

    /// What is kept of a transaction for `get_report`.
    struct Report {
        std::string actions;  ///< As JSON.
        std::vector<RowChange> rows;
        std::optional<antelope::Error> error;
        chain::Expense expense;
        std::vector<ProfileEntry> profile;
    };

    struct OwnRoute {
        std::string_view path;
        void (Routes::*answer)(const api::Fields& request, JsonWriter& out);
        unsigned status = 200;
    };

    [[nodiscard]] static std::span<const OwnRoute> own_routes();

    antelope::Blob block(std::uint32_t number) override;
    std::uint32_t earliest_block() const override { return chain_.blocks().first(); }
    api::BlockStamp irreversible() const override;
    api::BlockStamp best_known() const override { return api::BlockStamp::of(chain_.head()); }
    const api::TransactionTracker& transactions() const override { return chain_.transactions(); }
    bool impersonates(antelope::Name account) const override {
        return chain_.options().impersonates || chain_.impersonated().contains(account);
    }
    void submit(const chain::PackedTransaction& transaction, api::Purpose purpose, chain::ChainView& view,
                const std::function<void(const chain::Execution&)>& report) override;
    void keep_report(const chain::Execution& execution, std::vector<RowChange> rows,
                     const std::vector<ProfileEntry>& profile_before);

    // oribi_routes.cpp
    void add_head(JsonWriter& out) const;
    void advance_time(const api::Fields& request, JsonWriter& out);
    void make_blocks(const api::Fields& request, JsonWriter& out);
    void mark(const api::Fields& request, JsonWriter& out);
    void revert(const api::Fields& request, JsonWriter& out);
    void get_report(const api::Fields& request, JsonWriter& out);

    // setup_routes.cpp
    void apply(std::vector<Edit> edits, JsonWriter& out);
    void set_row(const api::Fields& request, JsonWriter& out);
    void erase_row(const api::Fields& request, JsonWriter& out);
    void set_code(const api::Fields& request, JsonWriter& out);
    void set_key(const api::Fields& request, JsonWriter& out);
    void impersonate(const api::Fields& request, JsonWriter& out);

    // producer_routes.cpp
    void pause(const api::Fields& request, JsonWriter& out);
    void resume(const api::Fields& request, JsonWriter& out);
    void paused(const api::Fields& request, JsonWriter& out);
    void get_supported_protocol_features(const api::Fields& request, JsonWriter& out);
    void get_scheduled_protocol_feature_activations(const api::Fields& request, JsonWriter& out);
    void schedule_protocol_feature_activations(const api::Fields& request, JsonWriter& out);
    void get_integrity_hash(const api::Fields& request, JsonWriter& out);
    void create_snapshot(const api::Fields& request, JsonWriter& out);

    DevChain& chain_;
    Engine engine_;
    const Profiler* profiler_;
    api::ChainApi chain_api_;
    const abi::AbiOf abi_of_ = [this](antelope::Name account) -> const abi::Abi& { return chain_api_.abi_of(account); };
    Lru<antelope::Digest, Report, chain::KeyHash> reports_{reports_kept};
    antelope::Digest latest_{};
    std::optional<TemporaryFolder> snapshots_;  ///< For a chain that has no folder.
};

}  // namespace oribi::devnode
