// Times what a node on loopback serves, or a mark and its revert. It prints microseconds.

#include "tools/abi/abi_def.hpp"
#include "tools/bench/loopback_client.hpp"
#include "tools/bench/maker_main.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/cli/files.hpp"
#include "tools/devnode/routes.hpp"

#include <future>

namespace oribi::bench {
namespace {

using namespace chain;
using api::Reply;
using Clock = std::chrono::steady_clock;
using Post = std::function<Reply(const std::string& path, const std::string& body)>;

constexpr const char* usage =
    "usage: oribi-bench-node transfers TOKEN PORT\n       oribi-bench-node marks TOKEN\n"
    "       oribi-bench-node requests PATH BODY PORT\n       oribi-bench-node history FIRST LAST PORT\n";
constexpr int rounds = 2000;

/// Deploys a token, and signs transfers of it.
class Client {
public:
    Client(Post post, const std::filesystem::path& token)
        : post_{std::move(post)}, info_{parse_json(call("chain/get_info", "{}"))} {
        const Authority key{.threshold = 1, .keys = {{development_key(), 1}}};
        for (const Name name : {"token"_n, "alice"_n, "bob"_n})
            send(sign(system_account, "newaccount"_n, system_account,
                      to_bytes(NewAccount{system_account, name, key, key})));
        const Blob code = cli::read_module(token, Rules::antelope);
        const Blob abi = abi::abi_def_bytes(read_text(std::filesystem::path{token}.replace_extension(".abi")));
        send(sign(system_account, "setcode"_n, "token"_n, to_bytes(SetCode{.account = "token"_n, .code = code})));
        send(sign(system_account, "setabi"_n, "token"_n, to_bytes(SetAbi{"token"_n, abi})));
        const Blob supply = api::encoded(Json::string("1000000 SYS"), "asset", "");
        send(sign("token"_n, "create"_n, "token"_n, to_bytes("alice"_n, Verbatim{supply})));
        send(sign("token"_n, "issue"_n, "alice"_n, to_bytes("alice"_n, Verbatim{supply}, std::string{})));
    }

    [[nodiscard]] std::string transfer(int memo) const {
        return sign("token"_n, "transfer"_n, "alice"_n,
                    to_bytes("alice"_n, "bob"_n, Verbatim{api::encoded(Json::string("1 SYS"), "asset", "")},
                             std::to_string(memo)));
    }

    void send(const std::string& transaction) const { (void)call("chain/send_transaction", transaction); }

    [[nodiscard]] std::string call(const std::string& route, const std::string& body) const {
        Reply reply = post_("/v1/" + route, body);
        if (reply.status / 100 != 2) throw std::runtime_error{reply.json};
        return std::move(reply.json);
    }

    void expect_received(const std::string& wanted) const {
        if (const std::string found = call("chain/get_currency_balance", R"({"code":"token","account":"bob"})");
            found != wanted)
            throw std::runtime_error{"bob has " + found + ", not " + wanted};
    }

private:
    [[nodiscard]] std::string sign(Name account, Name action, Name actor, const Blob& data) const {
        const PermissionLevel level{actor, active_permission};
        const auto head = api::Fields{info_}.value<Digest>("head_block_id", "checksum256");
        const Blob packed =
            serialize({.expiration = static_cast<std::uint32_t>(
                           api::Fields{info_}.value<Time>("head_block_time", "time_point") / one_second + 3000),
                       .ref_block_num = static_cast<std::uint16_t>(Header::number_of(head)),
                       .ref_block_prefix = block_prefix(head),
                       .actions = {to_bytes(Action{account, action, {&level, 1}, data}), 1}});
        const Digest digest =
            signing_digest(api::Fields{info_}.value<Digest>("chain_id", "checksum256"), {.packed = packed});
        return json_object([&](JsonWriter& out) {
            out.add("signatures", std::vector{sign_with_development_key(digest)}).add("compression", "none");
            out.add("packed_context_free_data", "").add("packed_trx", packed);
        });
    }

    Post post_;
    Json info_;
};

void print_each(Clock::duration total) {
    std::printf("%.1f\n", std::chrono::duration<double, std::micro>{total}.count() / rounds);
}

void time_transfers(const std::filesystem::path& token, std::uint16_t port) {
    HttpClient http{port};
    const auto post = [&](const std::string& path, const std::string& body) {
        auto [status, json] = http.post(path, body);
        return Reply{status, std::move(json)};
    };
    const Client client{post, token};
    std::vector<std::string> transfers(rounds);
    for (int i = 0; i < rounds; ++i) transfers[i] = client.transfer(i);
    const Clock::time_point start = Clock::now();
    for (const std::string& transfer : transfers) client.send(transfer);
    const Clock::duration total = Clock::now() - start;
    client.expect_received(concat("[\"", rounds, " SYS\"]"));
    print_each(total);
}

/// Four clients share the requests.
void time_requests(const std::string& path, const std::string& body, std::uint16_t port) {
    constexpr int clients = 4;
    const auto ask = [&] {
        HttpClient http{port};
        for (int i = 0; i < rounds / clients; ++i)
            if (const auto [status, json] = http.post(path, body); status != 200) throw std::runtime_error{json};
    };
    const Clock::time_point start = Clock::now();
    std::array<std::future<void>, clients> running;
    for (std::future<void>& client : running) client = std::async(std::launch::async, ask);
    for (std::future<void>& client : running) client.get();
    print_each(Clock::now() - start);
}

/// Streams blocks with their traces and deltas, and prints the whole time and the bytes.
void time_history(std::uint32_t first, std::uint32_t last, std::uint16_t port) {
    WebSocketClient client{port};
    (void)client.receive();
    const Clock::time_point start = Clock::now();
    client.send(to_bytes(VarUint{1}, first, last + 1, last, VarUint{0}, false, true, true, true));
    std::size_t bytes = 0;
    for (std::uint32_t block = first; block <= last; ++block) bytes += client.receive().size();
    std::printf("%.1f %zu\n", std::chrono::duration<double, std::micro>{Clock::now() - start}.count(), bytes);
}

/// A transfer comes between each mark and its revert, and is not timed.
void time_marks(const std::filesystem::path& token) {
    const Engine engine{{.strategy = Strategy::baseline, .metered = true}};
    devnode::DevChain node{engine, {}, devnode::Use::serve};
    // The rows are in no block, which only a replay of this chain would miss.
    Tables& tables = node.controller().actions().state().tables;
    const TableHandle table = tables.create_table({system_account, system_account, "rows"_n}, system_account);
    for (std::uint64_t key = 0; key < 1'000'000; ++key)
        tables.insert(table, Index::primary, {key, system_account, to_bytes(key)});
    devnode::Routes routes{node, engine};
    const Client client{
        [&](const std::string& path, const std::string& body) { return routes.answer({path, body, true}); }, token};
    const std::string transfer = client.transfer(0);
    Clock::duration total{};
    for (int i = 0; i < rounds; ++i) {
        const Clock::time_point start = Clock::now();
        const std::string mark = client.call("oribi/mark", "");
        const Clock::time_point marked = Clock::now();
        client.send(transfer);
        const Clock::time_point sent = Clock::now();
        (void)client.call("oribi/revert", mark);
        total += (marked - start) + (Clock::now() - sent);
    }
    client.expect_received("[]");
    print_each(total);
}

}  // namespace
}  // namespace oribi::bench

int main(int argc, char** argv) {
    using namespace oribi;
    return bench::maker_main(bench::usage, [&] {
        const std::vector<std::string> words{argv + 1, argv + argc};
        if (words.size() == 2 && words[0] == "marks") return bench::time_marks(words[1]);
        const auto number = [&]<class T>(T value, std::size_t place) {
            return cli::assign(value, words[place]), value;
        };
        const auto port = [&] { return number(std::uint16_t{}, words.size() - 1); };
        if (words.size() == 3 && words[0] == "transfers") return bench::time_transfers(words[1], port());
        if (words.size() == 4 && words[0] == "requests") return bench::time_requests(words[1], words[2], port());
        if (words.size() != 4 || words[0] != "history")
            throw std::invalid_argument{"transfers, marks, requests or history"};
        bench::time_history(number(0U, 1), number(0U, 2), port());
    });
}
