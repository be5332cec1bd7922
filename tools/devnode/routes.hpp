#pragma once

#include "support/lru.hpp"
#include "tools/devnode/chain_json.hpp"
#include "tools/net/http_server.hpp"

#include <oribi/profiler.hpp>

namespace oribi::node {

/// The routes of `/v1/chain` and `/v1/oribi`, apart from HTTP.
class Api {
public:
    /// With a profiler, which must be older than the producer, reports have profiles.
    explicit Api(Producer& producer, const Profiler* profiler = nullptr)
        : producer_{producer}, profiler_{profiler}, abis_{producer.chain().state} {}

    /// Whatever is wrong with a request is in its reply.
    [[nodiscard]] Reply handle(std::string_view path, std::string_view body);

private:
    static constexpr std::size_t reports_kept = 1000;

    /// What is kept of a transaction for `get_report`.
    struct Report {
        Json actions;
        std::vector<RowChange> rows;
        std::optional<antelope::Error> error;
        std::vector<ProfileEntry> profile;
    };

    struct Sending {
        Purpose purpose = Purpose::keep;
        bool traces_failure = false;  ///< A failure is a reply with a trace, and not an error.
        bool nested = false;
    };

    [[nodiscard]] std::optional<Reply> route(std::string_view path, std::string_view body);
    [[nodiscard]] Json send(const Json& packed, Sending how);
    [[nodiscard]] Json head() const;
    [[nodiscard]] Json advance_time(const Json& request);
    [[nodiscard]] Json make_blocks(const Json& request);
    [[nodiscard]] Json revert(const Json& request);
    [[nodiscard]] Json get_report(const Json& request);

    Producer& producer_;
    const Profiler* profiler_;
    Abis abis_;
    Lru<antelope::Digest, Report, chain::KeyHash> reports_{reports_kept};
    antelope::Digest latest_{};
};

}  // namespace oribi::node
