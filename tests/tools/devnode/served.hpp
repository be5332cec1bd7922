#pragma once

#include "tests/support/temp_dir.hpp"
#include "tests/support/wat.hpp"
#include "tools/abi/abi_def.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/devnode/boot.hpp"
#include "tools/devnode/routes.hpp"

#include <gmock/gmock.h>

namespace oribi::devnode {

/// The routes of `oribi serve` without HTTP, and a client of them. The chain's clock stands still unless a test moves
/// it.
class Served : public testing::Test {
protected:
    using Name = antelope::Name;
    using Blob = antelope::Blob;
    using Change = std::function<void(antelope::Transaction&)>;

    void start(ChainOptions options = {});
    void stop();

    Json post(const std::string& path, std::string_view request = "");
    Json post(const std::string& path, const Json& request) { return post(path, dump(request)); }
    /// The name of the error, or nothing.
    std::string error_of(const std::string& path, std::string_view request) {
        return post(path, request)["error"]["name"].text;
    }

    /// `change` may spoil the transaction before it is signed.
    Json packed(Name account, Name action, std::optional<Name> actor, const Blob& data, unsigned signatures = 1,
                const Change& change = nullptr);
    static Json wrapped(const Json& transaction) { return Json::object().add("transaction", transaction); }
    /// The name of the error, or nothing. The reply is in `last`.
    std::string send(const Json& transaction) { return error_of("chain/send_transaction", dump(transaction)); }
    std::string send_native(Name action, Name actor, const auto& data) {
        return send(packed(chain::system_account, action, actor, antelope::to_bytes(data)));
    }

    std::string create(Name name);
    void set_code(Name account, const std::string& wat);
    void set_abi(Name account, const std::string& json);
    /// Creates `token`, `alice` and `bob`, and gives `alice` 10 SYS.
    void deploy();

    /// Creates `later`, which sends its data as a deferred transaction.
    void deploy_later();
    /// Creates `shop` with the contract that has DWARF.
    void open_shop();
    std::string buy(std::uint64_t item, std::uint64_t count);

    static Blob to_bob(const std::string& quantity);
    Json transfer(const std::string& quantity, unsigned signatures = 1, const Change& change = nullptr);
    std::string bobs() { return dump(post("chain/get_currency_balance", R"({"code":"token","account":"bob"})")); }
    /// With the transactions of the open block.
    antelope::Digest hash() { return integrity_hash(node->chain()); }

    test::TempDir folder;
    Engine engine{{.strategy = Strategy::baseline, .metered = true}};
    std::string warnings;
    std::vector<std::string> infos;
    std::optional<DevChain> node;
    std::optional<Routes> routes;
    unsigned status = 0;
    Json last;
};

}  // namespace oribi::devnode
