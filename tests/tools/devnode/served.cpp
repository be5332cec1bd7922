#include "tests/tools/devnode/served.hpp"

namespace oribi::devnode {

using namespace chain;

namespace {

Blob asset(const std::string& text) { return api::encoded(Json::string(text), "asset", ""); }

}  // namespace

void Served::start(ChainOptions options) {
    stop();
    options.log = [this](LogLevel level, std::string_view text) {
        level == LogLevel::info ? void(infos.emplace_back(text)) : void(warnings += text);
    };
    routes.emplace(node.emplace(engine, std::move(options), Use::serve), engine);
    node->clock().stop();
    node->catch_up();
}

void Served::stop() {
    routes.reset();
    node.reset();
}

Json Served::post(const std::string& path, std::string_view request) {
    const api::Reply reply = routes->answer({"/v1/" + path, request, true});
    status = reply.status;
    return last = parse_json(reply.json);
}

Json Served::packed(Name account, Name action, std::optional<Name> actor, const Blob& data, unsigned signatures,
                    const Change& change) {
    const PermissionLevel level{actor.value_or(Name{}), active_permission};
    const Blob bytes = to_bytes(Action{account, action, {&level, actor ? 1U : 0U}, data});
    Transaction transaction = transaction_for(node->head(), node->next_slot(), {bytes, 1});
    transaction.expiration = time_of(node->next_slot()) / one_second + 600;
    if (change) change(transaction);
    const Blob whole = serialize(transaction);
    const Signature signature =
        sign_with_development_key(signing_digest(node->chain().state.chain_id, {.packed = whole}));
    return Json::object()
        .add("signatures",
             {.kind = Json::Kind::array, .items = std::vector(signatures, abi::as("signature", signature))})
        .add("compression", Json::string("none"))
        .add("packed_trx", Json::string(to_hex(whole)));
}

std::string Served::create(Name name) {
    const Authority key{.threshold = 1, .keys = {{development_key(), 1}}};
    return send_native("newaccount"_n, system_account, NewAccount{system_account, name, key, key});
}

void Served::set_code(Name account, const std::string& wat) {
    ASSERT_EQ(send_native("setcode"_n, account, SetCode{.account = account, .code = test::wat(wat)}), "") << dump(last);
}

void Served::set_abi(Name account, const std::string& json) {
    ASSERT_EQ(send_native("setabi"_n, account, SetAbi{account, abi::abi_def_bytes(json)}), "") << dump(last);
}

void Served::deploy() {
    for (const Name name : {"token"_n, "alice"_n, "bob"_n}) ASSERT_EQ(create(name), "") << dump(last);
    set_code("token"_n, read_text(ORIBI_SOURCE_DIR "/tests/data/token/token.wat"));
    set_abi("token"_n, read_text(ORIBI_SOURCE_DIR "/tests/data/token/token.abi"));
    ASSERT_EQ(send(packed("token"_n, "create"_n, "token"_n, to_bytes("alice"_n, Verbatim{asset("100 SYS")}))), "");
    ASSERT_EQ(
        send(packed("token"_n, "issue"_n, "alice"_n, to_bytes("alice"_n, Verbatim{asset("10 SYS")}, std::string{}))),
        "");
}

void Served::deploy_later() {
    ASSERT_EQ(create("later"_n), "");
    set_code("later"_n, R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
        (import "env" "send_deferred" (func $send (param i32 i64 i32 i32 i32))) (memory 1) (func (export "apply") (param i64 i64 i64)
          (call $send (i32.const 16) (local.get 0) (i32.const 32) (call $read (i32.const 32) (i32.const 999)) (i32.const 0))))");
    const Authority by_code{
        .threshold = 1, .keys = {{development_key(), 1}}, .accounts = {{{"later"_n, "eosio.code"_n}, 1}}};
    ASSERT_EQ(
        send_native("updateauth"_n, "later"_n, UpdateAuth{"later"_n, active_permission, owner_permission, by_code}),
        "");
}

void Served::open_shop() {
    ASSERT_EQ(create("shop"_n), "");
    const std::string files = ORIBI_SOURCE_DIR "/tests/data/shop/shop.";
    post("oribi/set_code", Json::object()
                               .add("account", Json::string("shop"))
                               .add("code", Json::string(to_hex(read_file(files + "wasm"))))
                               .add("abi", parse_json(read_text(files + "abi"))));
    ASSERT_EQ(status, 200) << dump(last);
}

std::string Served::buy(std::uint64_t item, std::uint64_t count) {
    return send(packed("shop"_n, "buy"_n, "shop"_n, to_bytes(item, count)));
}

Blob Served::to_bob(const std::string& quantity) {
    return to_bytes("alice"_n, "bob"_n, Verbatim{asset(quantity)}, std::string{});
}

Json Served::transfer(const std::string& quantity, unsigned signatures, const Change& change) {
    return packed("token"_n, "transfer"_n, "alice"_n, to_bob(quantity), signatures, change);
}

}  // namespace oribi::devnode
