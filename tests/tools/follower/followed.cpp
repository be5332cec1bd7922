#include "tests/tools/follower/followed.hpp"

#include "tests/support/wat.hpp"
#include "tools/abi/genesis_json.hpp"
#include "tools/bench/loopback_client.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/chain/open_block.hpp"

namespace oribi::follower {

using namespace chain;
using namespace std::chrono_literals;

Producers::Producers(const Engine& engine)
    : contracts_{engine}, controller_{ChainState::at(abi::default_genesis()), contracts_, Validation::signed_blocks} {
    // Eight bytes of data are the key of a row, and 127 are three producers.
    const Blob code = test::wat(R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
        (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
        (import "env" "set_proposed_producers" (func $propose (param i32 i32) (result i64))) (memory 1)
        (func (export "apply") (param $self i64) (param i64 i64) (local $size i32)
          (local.set $size (call $read (i32.const 8) (i32.const 999)))
          (if (i32.eq (local.get $size) (i32.const 8)) (then
            (drop (call $store (local.get $self) (local.get 2) (local.get $self) (i64.load (i32.const 8)) (i32.const 8) (i32.const 8)))))
          (if (i32.eq (local.get $size) (i32.const 127)) (then (drop (call $propose (i32.const 8) (i32.const 127)))))))");
    const Authority key{.threshold = 1, .keys = {{development_key(), 1}}};
    std::vector<api::SignedTransaction> setup;
    OldProducers schedule;
    for (const Name name : {"ann"_n, "ben"_n, "cat"_n}) {
        setup.push_back(transaction("newaccount"_n, to_bytes(NewAccount{system_account, name, key, key})));
        schedule.push_back({name, development_key()});
    }
    setup.push_back(transaction("setcode"_n, to_bytes(SetCode{.account = system_account, .code = code})));
    setup.push_back(transaction("propose"_n, to_bytes(schedule)));
    make(setup);
    make_several(100, 0);
}

api::SignedTransaction Producers::transaction(Name action, const Blob& data, bool is_signed) const {
    const PermissionLevel level{system_account, active_permission};
    const Blob bytes = to_bytes(Action{system_account, action, {&level, 1}, data});
    const HeaderState& head = controller_.head();
    api::SignedTransaction made{
        .transaction =
            serialize({.expiration = static_cast<std::uint32_t>(time_of(head.header().slot) / one_second + 600),
                       .ref_block_num = static_cast<std::uint16_t>(head.number()),
                       .ref_block_prefix = block_prefix(head.id()),
                       .actions = {bytes, 1}})};
    if (is_signed) made.add(sign_with_development_key(signing_digest(chain_id(), {.packed = made.transaction})));
    return made;
}

api::SignedTransaction Producers::storing(std::uint64_t key, bool is_signed) const {
    return transaction(key % 2 == 0 ? "even"_n : "odd"_n, to_bytes(key), is_signed);
}

void Producers::make(std::span<const api::SignedTransaction> transactions, BlockSlot slots_missed) {
    const std::unique_ptr<OpenBlock> open = controller_.build(controller_.head().header().slot + 1 + slots_missed);
    for (const api::SignedTransaction& one : transactions)
        if (const std::optional<Error> error = open->push(one.packed(), checks::impersonate, {.cpu = 100}).error)
            throw Error{*error};
    open->seal(sign_with_development_key, {},
               [&](const Block& block, Receipts receipts) { blocks.push_back(block_bytes(block, receipts)); });
}

void Producers::make_several(std::size_t count, std::uint64_t first_key) {
    for (std::uint64_t key = first_key; key < first_key + count; ++key) make(std::array{storing(key)});
}

void Producers::take_back(std::size_t count) {
    for (; count != 0; --count, blocks.pop_back()) controller_.pop();
}

Followed::Followed() {
    options.folder = folder / "data";
    options.genesis = folder.write("genesis.json", R"({"initial_timestamp":"2018-06-01T12:00:00.000"})");
    options.hash_on_stop = true;
    options.http.address = "127.0.0.1:0";
    options.log = [this](LogLevel /*level*/, std::string_view text) {
        const std::scoped_lock lock{mutex_};
        (log_ += text) += '\n';
    };
}

void Followed::start(std::initializer_list<const ScriptedPeer*> peers) {
    options.peers.clear();
    for (const ScriptedPeer* const peer : peers) options.peers.push_back(peer->address());
    log_.clear();
    stop_ = {};
    const auto listening = std::make_shared<std::promise<Endpoints>>();
    std::future<Endpoints> endpoints = listening->get_future();
    running_ = std::async(std::launch::async, [this, listening, stop = stop_.get_token()] {
        follow(engine, options, stop, [&](const Endpoints& found) { listening->set_value(found); });
    });
    while (endpoints.wait_for(1ms) != std::future_status::ready)
        if (running_.wait_for(0s) == std::future_status::ready) return;
    const auto port_of = [](const net::Listening& one) {
        return std::stoi(one.address.substr(one.address.rfind(':') + 1));
    };
    const Endpoints found = endpoints.get();
    http_port = port_of(found.http);
    if (found.history) history_port = port_of(*found.history);
}

std::string Followed::stop() {
    stop_.request_stop();
    return ending();
}

std::string Followed::ending() try {
    if (running_.wait_for(1min) != std::future_status::ready) return "it still runs";
    running_.get();
    const std::string_view words = "stopped with hash: ";
    return log_.substr(log_.find(words) + words.size(), 2 * sizeof(Digest));
} catch (const std::exception& error) {
    return error.what();
}

bool Followed::eventually(const std::function<bool()>& holds) {
    for (const auto deadline = std::chrono::steady_clock::now() + 1min; !holds(); std::this_thread::sleep_for(2ms))
        if (std::chrono::steady_clock::now() > deadline) return false;
    return true;
}

bool Followed::reaches(const Digest& head) {
    return eventually([&] { return parse_json(ask("/v1/chain/get_info"))["head_block_id"].text == to_hex(head); });
}

bool Followed::logs(std::string_view words) {
    return eventually([&] {
        const std::scoped_lock lock{mutex_};
        return log_.find(words) != std::string::npos;
    });
}

std::string Followed::ask(const std::string& path, const std::string& body) const {
    return bench::HttpClient{http_port}.post(path, body).body;
}

}  // namespace oribi::follower
