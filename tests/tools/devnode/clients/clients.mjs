// `oribi serve` as its users meet it: through unchanged clients, and over HTTP.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { ABI, PrivateKey, Serializer, Session } from "@wharfkit/session";
import { WalletPluginPrivateKey } from "@wharfkit/wallet-plugin-privatekey";
import { Api, JsonRpc } from "eosjs";
import { JsSignatureProvider } from "eosjs/dist/eosjs-jssig.js";

const developmentKey = "5KQwrPbwdL6PhXujxW37FSSQZ1JiwsST4cqQzDeyXtP79zkvFD3";
const userKey = PrivateKey.generate("K1");
const code = readFileSync("token.wasm").toString("hex");
const abi = Serializer.encode({ object: ABI.from(readFileSync("token.abi", "utf8")) }).hexString;

async function serve(context, ...options) {
    const child = spawn(process.env.ORIBI, ["serve", "--http-server-address", "127.0.0.1:0", ...options], {
        stdio: ["ignore", "pipe", "pipe"],
    });
    context.after(() => child.kill());
    const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
    const url = /http:\S+/.exec(line)[0];
    const post = async (path, body = {}) =>
        (await fetch(`${url}/v1/${path}`, { method: "POST", body: JSON.stringify(body) })).json();
    return { child, url, post, chainId: (await post("chain/get_info")).chain_id };
}

// Each gives a function that sends an action, signed by one key.
const clients = {
    wharfkit: (node, key) => (account, name, actor, data) =>
        new Session(
            { chain: { id: node.chainId, url: node.url }, actor, permission: "active", walletPlugin: new WalletPluginPrivateKey(key) },
            { fetch },
        ).transact({ action: { account, name, authorization: [{ actor, permission: "active" }], data } }),
    eosjs: (node, key) => (account, name, actor, data) =>
        new Api({ rpc: new JsonRpc(node.url, { fetch }), signatureProvider: new JsSignatureProvider([key]) }).transact(
            { actions: [{ account, name, authorization: [{ actor, permission: "active" }], data }] },
            { blocksBehind: 3, expireSeconds: 30 },
        ),
};

async function deploy(node, client) {
    const system = client(node, developmentKey);
    const user = client(node, userKey.toWif());
    const owner = { threshold: 1, keys: [{ key: String(userKey.toPublic()), weight: 1 }], accounts: [], waits: [] };
    for (const name of ["token", "alice", "bob"])
        await system("eosio", "newaccount", "eosio", { creator: "eosio", name, owner, active: owner });
    await user("eosio", "setcode", "token", { account: "token", vmtype: 0, vmversion: 0, code });
    await user("eosio", "setabi", "token", { account: "token", abi });
    await user("token", "create", "token", { issuer: "alice", maximum_supply: "1000.0000 SYS" });
    await user("token", "issue", "alice", { to: "alice", quantity: "100.0000 SYS", memo: "" });
    return (quantity, send = user, memo = "") => send("token", "transfer", "alice", { from: "alice", to: "bob", quantity, memo });
}

const balance = (node, account) => node.post("chain/get_currency_balance", { code: "token", account });

for (const [name, client] of Object.entries(clients)) {
    test(`${name} deploys a token, transfers, and sees an overdraft and a wrong key refused`, async (context) => {
        const node = await serve(context);
        const transfer = await deploy(node, client);
        await transfer("2.5000 SYS");
        await assert.rejects(transfer("98.0000 SYS"), /overdrawn balance/);
        await assert.rejects(transfer("1.0000 SYS", client(node, developmentKey)), /alice@active|unsatisfied/);
        assert.deepEqual(await balance(node, "alice"), ["97.5000 SYS"]);
        assert.deepEqual(await balance(node, "bob"), ["2.5000 SYS"]);
    });
}

test("a client goes on after the clock has moved, and after a revert", async (context) => {
    const node = await serve(context);
    const transfer = await deploy(node, clients.eosjs);
    const { mark, head_block_time: before } = await node.post("oribi/mark");
    const { head_block_time: after } = await node.post("oribi/advance_time", { seconds: 86400 });
    assert.equal(Date.parse(`${after}Z`) - Date.parse(`${before}Z`), 86400_000);
    await transfer("1.0000 SYS");
    assert.equal((await node.post("oribi/revert", { mark })).head_block_time, before);
    await transfer("2.0000 SYS");
    assert.deepEqual(await balance(node, "bob"), ["2.0000 SYS"]);
});

test("every acknowledged transaction survives kill -9", async (context) => {
    const folder = mkdtempSync("data-");
    context.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
    let node = await serve(context, "--data-dir", folder);
    const transfer = await deploy(node, clients.wharfkit);
    for (let round = 1; round <= 3; ++round) {
        await transfer("1.0000 SYS", clients.wharfkit(node, userKey.toWif()));
        node.child.kill("SIGKILL");
        await once(node.child, "exit");
        node = await serve(context, "--data-dir", folder);
        assert.deepEqual(await balance(node, "bob"), [`${round}.0000 SYS`]);
    }
});

async function answer(node, headers, body = "") {
    const [response] = await once(request(`${node.url}/v1/chain/get_info`, { method: "POST", headers }).end(body), "response");
    response.resume();
    return [response.statusCode, response.headers["access-control-allow-origin"]];
}

test("it answers only under its own names, and to the pages that it was told of", async (context) => {
    const node = await serve(context, "--http-alias", "chain.test", "--access-control-allow-origin", "http://app.test");
    for (const host of ["localhost:1", "[::1]:8888", "CHAIN.test"]) assert.deepEqual(await answer(node, { host }), [200, undefined]);
    assert.deepEqual(await answer(node, { host: "other.test" }), [400, undefined]);
    assert.deepEqual(await answer(node, { origin: "http://app.test" }), [200, "http://app.test"]);
    assert.deepEqual(await answer(node, { origin: "http://other.test" }), [403, undefined]);
    assert.equal((await fetch(`${node.url}/v1/oribi/make_blocks`)).status, 405);
});

test("it logs an origin that it refuses once, and does not wait for a reader of its log", async (context) => {
    const node = await serve(context);
    for (const origin of ["http://one.test", "http://one.test", "http://two.test"]) await answer(node, { origin });
    for (let count = 0; count < 2000; ++count) await answer(node, { origin: `http://${count}.${"long".repeat(40)}.test` });
    assert.match(String(node.child.stderr.read()), /^.*refused a page of http:..one.test.*\n.*two.test/);
});

test("a bad request gets an error and harms nothing", async (context) => {
    const node = await serve(context);
    assert.equal((await answer(node, {}, " ".repeat(4 << 20)))[0], 200);
    assert.equal((await answer(node, {}, " ".repeat((4 << 20) + 1)))[0], 413);
    assert.equal((await answer(node, {}, "[".repeat(100_000)))[0], 400);
    const socket = connect(new URL(node.url).port, "127.0.0.1").end("no request\r\n\r\n");
    assert.match(String(await once(socket, "data")), /^HTTP\S+ 400/);
    assert.equal((await node.post("chain/get_info")).chain_id, node.chainId);
});
