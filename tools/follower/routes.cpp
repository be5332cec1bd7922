#include "tools/follower/routes.hpp"

#include "support/cpu.hpp"
#include "tools/chain/wall_clock.hpp"

namespace oribi::follower {
namespace {

using namespace chain;

/// Each thread has its own caches and executor.
constinit thread_local api::ChainApi* this_threads_api = nullptr;

double seconds_since(BlockSlot slot) { return static_cast<double>(wall_time() - time_of(slot)) / one_second; }

}  // namespace

Routes::Routes(const Engine& engine, const FollowOptions& options, FollowedChain& chain, const Peers::Status& peers,
               OnChainThread on_chain_thread)
    : chain_{chain},
      peers_{peers},
      on_chain_thread_{std::move(on_chain_thread)},
      chain_threads_api_{chain, chain.chain(), engine},
      listening_{
          net::serve_http(loop_, options.http,
                          {[this](const net::HttpRequest& request) { return answer(request); }, api::refusal_json})} {
    constexpr unsigned fewest = 2, most = 16;
    while (threads_.size() < std::clamp(available_cores(), fewest, most)) {
        threads_.emplace_back([this, &engine] {
            api::ChainApi own{chain_, chain_.chain(), engine};
            this_threads_api = &own;
            loop_.run();
        });
    }
}

net::HttpReply Routes::answer(const net::HttpRequest& request) {
    if (request.path == "/metrics" || request.path == "/v1/prometheus/metrics")
        return {200, metrics(), "text/plain; version=0.0.4"};
    if (request.path == "/health") return health();
    const api::Route* const route = api::find_route(request.path);
    api::Reply reply = route != nullptr                                ? answer(*route, request.body)
                       : request.path == "/v1/node/get_supported_apis" ? api::supported_apis({})
                                                                       : api::unknown_endpoint();
    return {reply.status, std::move(reply.json)};
}

api::Reply Routes::answer(const api::Route& route, std::string_view body) try {
    if (!route.runs_in_a_block) {
        const std::shared_lock lock = chain_.lock_to_read();
        return this_threads_api->answer(route, body);
    }
    api::Reply reply{};
    on_chain_thread_([&] {
        const std::unique_lock lock = chain_.lock_to_write();
        reply = chain_threads_api_.answer(route, body);
    });
    return reply;
} catch (const std::exception&) {
    return api::reply_to_exception();
}

std::string Routes::metrics() const {
    const FollowedChain::Counts& counts = chain_.counts();
    std::string text;
    const auto add = [&](std::string_view name, std::string_view help, auto value) {
        text += concat("# HELP oribi_", name, " ", help, "\n# TYPE oribi_", name,
                       name.ends_with("_total") ? " counter" : " gauge", "\noribi_", name, " ", std::to_string(value),
                       "\n");
    };
    add("head_block", "The number of the last block that was applied.", counts.head.load());
    add("irreversible_block", "The number of the last block in the block log.", counts.irreversible.load());
    add("peers_block", "The highest block that a peer has told of.", peers_.highest_block.load());
    add("head_age_seconds", "How long ago the head was produced.", seconds_since(counts.head_slot));
    add("peers", "The peers that are connected.", peers_.connected.load());
    add("dropped_peers_total", "Connections that have failed or been ended.", peers_.dropped.load());
    add("blocks_total", "Blocks that have been applied.", counts.blocks.load());
    add("transactions_total", "Transactions in those blocks.", counts.transactions.load());
    add("popped_blocks_total", "Blocks that have been taken back for another branch.", counts.popped_blocks.load());
    add("relayed_transactions_total", "Clients' transactions that have been passed to the peers.",
        counts.relayed_transactions.load());
    return text;
}

net::HttpReply Routes::health() const {
    constexpr double oldest_seconds = 30;
    const FollowedChain::Counts& counts = chain_.counts();
    const bool is_recent = seconds_since(counts.newest_slot) <= oldest_seconds;
    const std::string_view status = peers_.connected == 0 ? "no peers" : is_recent ? "ok" : "behind";
    return {
        status == "ok" ? 200U : 503U, json_object([&](JsonWriter& out) {
            out.add("status", status).add("head_block_num", counts.head.load()).add("peers", peers_.connected.load());
        })};
}

}  // namespace oribi::follower
