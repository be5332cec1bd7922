#include "executor/antelope/sha256.hpp"
#include "tests/executor/antelope/mock_chain.hpp"
#include "tests/support/wat.hpp"

#include <openssl/sha.h>

#include <fstream>
#include <random>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

TEST(name, survives_a_round_trip_through_text) {
    EXPECT_EQ(static_cast<std::uint64_t>("eosio"_n), 0x5530'ea00'0000'0000);
    for (const std::string text : {"", "a", "a.b", "zzzzzzzzzzzzj", "............1"})
        EXPECT_EQ(to_string(parse_name(text).value()), text);
    for (const char* text : {"A", "a.", "6", "zzzzzzzzzzzzk", "aaaaaaaaaaaaaa"}) EXPECT_FALSE(parse_name(text)) << text;
}

TEST(sha256, every_unit_agrees_with_openssl_however_the_message_is_cut) {
    std::mt19937 random{1};
    Blob data(1100);
    for (std::byte& byte : data) byte = static_cast<std::byte>(random());
    for (const ShaUnit unit : {ShaUnit::portable, std::min(ShaUnit::cpu, best_sha_unit()), best_sha_unit()}) {
        Sha256Batch batch{unit};
        std::vector<Digest> expected(data.size());
        std::vector<Digest> batched(data.size());
        for (std::size_t size = 0; size < data.size(); ++size) {
            SHA256(reinterpret_cast<const unsigned char*>(data.data()), size,
                   reinterpret_cast<unsigned char*>(expected[size].data()));
            const std::size_t cut = random() % (size + 1);
            Sha256 sha{unit};
            sha.append(data.data(), cut);
            sha.append(data.data() + cut, size - cut);
            ASSERT_EQ(sha.finish(), expected[size]) << size;
            batch.add(batched[size], Verbatim{Bytes{data}.first(size)});
        }
        batch.flush();
        EXPECT_EQ(batched, expected);
    }
}

TEST(serial, a_padded_number_is_read_but_not_canonical) {
    for (const auto& [hex, value, canonical] :
         {std::tuple{"8001", 128U, true}, {"8100", 1U, false}, {"ffffffff0f", ~0U, true}, {"ffffffffff", ~0U, false}}) {
        const Blob bytes = from_hex(hex);
        Reader in{bytes};
        EXPECT_EQ(unpacked<VarUint>(in).value, value) << hex;
        EXPECT_EQ(in.canonical, canonical) << hex;
    }
}

TEST(serial, a_length_beyond_the_input_is_an_error) {
    EXPECT_THROW((void)from_bytes<Blob>(from_hex("ffffff0700")), Error);
    EXPECT_THROW((void)from_bytes<std::vector<std::uint64_t>>(from_hex("ffff3f00")), Error);
}

/// Linear memory that has been touched, in KiB.
std::uint64_t resident_shared_memory() {
    std::ifstream status{"/proc/self/status"};
    std::uint64_t size = 0;
    for (std::string word; status >> word && !(word == "RssShmem:" && status >> size);) {
    }
    return size;
}

TEST(host_functions, leave_the_reset_only_what_they_write_and_not_all_that_they_are_offered) {
    const Engine engine{{.strategy = Strategy::interpreter}};
    const Contract contract{engine, wat(R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
        (import "env" "get_active_producers" (func $producers (param i32 i32) (result i32)))
        (import "env" "mod_exp" (func $mod_exp (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
        (import "env" "bls_fp_mod" (func $fp_mod (param i32 i32 i32 i32) (result i32)))
        (import "env" "memcpy" (func $memcpy (param i32 i32 i32) (result i32)))
        (memory 528) (global $all i32 (i32.const 34000000))
        (func (export "apply") (param i64 i64 i64)
          (drop (call $read (i32.const 0) (global.get $all)))
          (drop (call $producers (i32.const 0) (i32.const 4000000)))
          (drop (call $mod_exp (i32.const 0) (i32.const 1) (i32.const 1) (i32.const 1) (i32.const 2) (i32.const 1)
                               (i32.const 64) (global.get $all)))
          (drop (call $fp_mod (i32.const 0) (i32.const 64) (i32.const 64) (global.get $all)))
          (drop (call $memcpy (i32.const 0) (i32.const 1) (global.get $all)))))")};
    MockChain chain;
    MockDatabase database;
    Runner runner{engine, chain, database};
    const std::uint64_t before = resident_shared_memory();
    EXPECT_THROW(runner.deliver(contract, {}), Error);
    EXPECT_GT(resident_shared_memory(), before);
    EXPECT_LT(resident_shared_memory(), before + 1024);
}

TEST(host_functions, are_all_there_and_168_of_them_from_genesis) {
    EXPECT_EQ(host_functions().size(), 197U);
    EXPECT_EQ(std::ranges::count_if(host_functions(), [](const HostFunctionInfo& info) { return !info.gate; }), 168);
}

std::string admission(std::string_view fields, FeatureSet features = {}) try {
    admit(wat(concat("(module ", fields, ")")), features);
    return "admitted";
} catch (const Error& error) {
    return error.what();
}

TEST(admit, names_a_passed_limit_by_its_era) {
    const auto code = [](std::string_view fields, FeatureSet features) {
        try {
            admit(wat(concat(R"((module (func (export "apply") (param i64 i64 i64)) )", fields, ")")), features);
        } catch (const Error& error) {
            return error.name();
        }
        return std::string_view{"admitted"};
    };
    FeatureSet configurable;
    configurable.add(Feature::configurable_wasm_limits2);
    for (const char* fields : {"(memory 529)", "(table 1025 funcref)", R"((memory 2) (data (i32.const 65536) "x"))"}) {
        EXPECT_EQ(code(fields, {}), "wasm_execution_error") << fields;
        EXPECT_EQ(code(fields, configurable), "wasm_serialization_error") << fields;
    }
    EXPECT_EQ(code("(func (result i32))", {}), "wasm_serialization_error");
}

TEST(admit, validates_a_module_again_only_under_other_rules_or_limits) {
    FeatureSet features;
    features.add(Feature::configurable_wasm_limits2);
    const ValidModule first =
        admit(wat(R"((module (memory 2) (func (export "apply") (param i64 i64 i64))))"), features);
    EXPECT_EQ(admit(first, features).binary().data(), first.binary().data());
    EXPECT_EQ(admit(first, {}).rules(), Rules::antelope_legacy);
    EXPECT_THROW(admit(first, features, {.max_pages = 1}), Error);
    EXPECT_THROW(admit(ValidModule{wat("(module)"), Rules::antelope}, features), Error);
}

TEST(admit, gives_a_module_that_runs_in_every_tier) {
    const Blob wasm = wat(R"((module (memory 1) (data (i32.const 0) "\07")
        (func (export "apply") (param i64 i64 i64))
        (func (export "peek") (result i32) (i32.load8_u (i32.const 0)))))");
    const ValidModule module = admit(Blob{wasm}, {});
    for (const Strategy strategy : {Strategy::aot, Strategy::baseline, Strategy::interpreter}) {
        const Engine engine{{.strategy = strategy}};
        const Contract contract{engine, module, sha::digest_of(wasm)};
        EXPECT_EQ(Executor{engine}.run(contract.module().function("peek").value()).results.at(0), Value{7});
    }
}

TEST(admit, lets_code_after_the_end_through_in_the_first_era_but_no_contract_is_made_of_it) {
    // `apply` is `end`, `nop`.
    const Blob wasm = from_hex("0061736d0100000001070160037e7e7e0003020100070901056170706c7900000a050103000b01");
    const ValidModule module = admit(wasm, {});
    EXPECT_THROW((Contract{Engine{}, module, sha::digest_of(wasm)}), Error);
}

TEST(admit, checks_the_imports_and_apply) {
    const std::string apply = R"((func (export "apply") (param i64 i64 i64)))";
    const std::string get_sender = R"((import "env" "get_sender" (func (result i64))))";
    FeatureSet features;
    features.add(Feature::get_sender);
    EXPECT_EQ(admission(get_sender + apply, features), "admitted");
    EXPECT_EQ(admission(get_sender + apply), "get_sender needs the protocol feature GET_SENDER");
    EXPECT_EQ(admission(R"((import "vne" "abort" (func)))" + apply), "there is no host function vne.abort");
    EXPECT_EQ(admission(R"((import "env" "abort" (func (param i32))))" + apply),
              "abort is imported as (i32) -> () but has the type () -> ()");
    EXPECT_EQ(admission(""), "the contract exports no function named apply");
    EXPECT_NE(admission(R"((func (export "apply")))"), "admitted");
}

}  // namespace
}  // namespace oribi::test
