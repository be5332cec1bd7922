#pragma once

#include "tools/api/queries.hpp"
#include "tools/api/reply.hpp"

namespace oribi::api {

struct Route {
    std::string_view path;
    void (*answer)(const Query&);
    Takes takes = Takes::parameters;
    unsigned status = 200;
    bool runs_in_a_block = false;  ///< It changes the chain, if only to undo that, so no reader may run beside it.
};

/// The routes of nodeos's chain_api_plugin.
[[nodiscard]] std::span<const Route> chain_routes();
/// Null if there is none.
[[nodiscard]] const Route* find_route(std::string_view path);

/// Answers those routes for one thread. The chain's state must keep the indexes for queries.
class ChainApi {
public:
    ChainApi(Node& node, const chain::ChainState& chain, const Engine& engine) : node_{node}, view_{chain, engine} {}

    /// Whatever is wrong with the request is in the reply.
    [[nodiscard]] Reply answer(const Route& route, std::string_view body);

    [[nodiscard]] const abi::Abi& abi_of(antelope::Name account) { return abis_.of(view_.state(), account); }

private:
    Node& node_;
    chain::ChainView view_;
    abi::AbiCache abis_;
};

/// The reply of `/v1/node/get_supported_apis`, for a node that has these routes besides.
[[nodiscard]] Reply supported_apis(std::span<const std::string_view> more);
[[nodiscard]] Reply unknown_endpoint();

}  // namespace oribi::api
