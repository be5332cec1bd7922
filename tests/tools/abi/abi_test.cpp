#include "tools/abi/abi.hpp"

#include "tools/abi/abi_def.hpp"
#include "tools/chain/state/genesis.hpp"

#include <oribi/antelope/digest.hpp>

#include <gmock/gmock.h>

namespace oribi::abi {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view definitions = R"({
    "version": "eosio::abi/1.2",
    "types": [{"new_type_name": "who", "type": "name"}, {"new_type_name": "loop", "type": "loop"}],
    "variants": [{"name": "either", "types": ["uint8", "string"]}],
    "structs": [
        {"name": "base", "fields": [{"name": "a", "type": "uint8"}]},
        {"name": "more", "base": "base", "fields": [{"name": "b", "type": "uint8$"}, {"name": "c", "type": "uint8$"}]},
        {"name": "outer", "fields": [{"name": "list", "type": "base[]"}, {"name": "maybe", "type": "who?"}]}]})";

/// Hex, or the complaint.
std::string encode(std::string_view type, std::string_view json) try {
    return antelope::to_hex(Abi::parse(definitions).encode(type, parse_json(json), "x"));
} catch (const std::invalid_argument& error) {
    return error.what();
}

std::string decode(std::string_view type, std::string_view hex) try {
    std::vector<std::byte> bytes(hex.size() / 2);
    EXPECT_TRUE(antelope::parse_hex(hex, bytes));
    return dump(Abi::parse(definitions).decode(type, bytes));
} catch (const std::invalid_argument& error) {
    return error.what();
}

TEST(abi, each_kind_of_type_converts_both_ways) {
    const std::array<std::string_view, 3> cases[] = {
        {"bool", "true", "01"},
        {"int8", "-128", "80"},
        {"uint32", "4294967295", "ffffffff"},
        {"uint64", R"("4294967296")", "0000000001000000"},
        {"int128", R"("-170141183460469231731687303715884105728")", "00000000000000000000000000000080"},
        {"varint32", "-65", "8101"},
        {"varuint32", "128", "8001"},
        {"float32", R"("0.1")", "cdcccc3d"},
        {"float64", R"("-Infinity")", "000000000000f0ff"},
        {"float128", R"("0x000102030405060708090a0b0c0d0e0f")", "000102030405060708090a0b0c0d0e0f"},
        {"time_point", R"("1969-12-31T23:59:59.999999")", "ffffffffffffffff"},
        {"time_point", R"("9223372036854775807")", "ffffffffffffff7f"},
        {"time_point_sec", R"("2020-01-01T00:00:00")", "00e10b5e"},
        {"block_timestamp_type", R"("2000-01-01T00:00:01.500")", "03000000"},
        {"who", R"("eosio")", "0000000000ea3055"},
        {"bitset", R"("1011001110")", "0ace02"},
        {"bitset", R"("")", "00"},
        {"bytes", R"("00ff")", "0200ff"},
        {"string", R"("\u00e9\u001b")", "03c3a91b"},
        {"symbol", R"("4,SYS")", "0453595300000000"},
        {"symbol_code", R"("SYS")", "5359530000000000"},
        {"asset", R"("-0.0001 SYS")", "ffffffffffffffff0453595300000000"},
        {"extended_asset", R"({"quantity":"5 A","contract":""})", "050000000000000000410000000000000000000000000000"},
        {"public_key", R"("PUB_K1_6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5BoDq63")",
         "0002c0ded2bc1f1305fb0faac5e6c03ee3a1924234985427b6167ca569d13df435cf"},
        {"either", R"(["string","a"])", "010161"},
        {"uint8[2]", "[1,2]", "0102"},
        {"more", R"({"a":1,"b":2})", "0102"},
        {"outer", R"({"list":[{"a":7}],"maybe":null})", "010700"},
    };
    for (const auto& [type, json, hex] : cases) {
        EXPECT_EQ(encode(type, json), hex) << type;
        EXPECT_EQ(decode(type, hex), json) << type;
    }
}

TEST(abi, other_spellings_give_the_same_bytes) {
    using namespace std::string_view_literals;
    EXPECT_EQ(encode("uint8", "\xef\xbb\xbf\r\n\"7\"\r\n"), "07");
    EXPECT_EQ(encode("uint8", "\xff\xfe\x37\x00"sv), "07");
    EXPECT_EQ(encode("uint128", "340282366920938463463374607431768211455"), std::string(32, 'f'));
    EXPECT_EQ(encode("outer", R"([[[7]]])"), "010700");
    EXPECT_EQ(encode("time_point_sec", R"("2020-01-01T00:00:00.000Z")"), "00e10b5e");
    EXPECT_THAT(encode("public_key", R"("EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV")"),
                StartsWith("0002c0de"));
}

TEST(abi, a_wrong_value_is_named_with_its_path_and_type) {
    EXPECT_THAT(encode("outer", R"({"list":[{"a":1},{"a":256}]})"), StartsWith("x.list[1].a: expected uint8"));
    EXPECT_EQ(encode("base", "{}"), "x.a: expected uint8, but it is missing");
    EXPECT_EQ(encode("base", "[1,2]"), "x: expected 1 fields, but found 2");
    EXPECT_THAT(encode("base", R"({"a":1,"a":2})"), HasSubstr("appears twice"));
    EXPECT_THAT(encode("more", R"({"a":1,"c":2})"), StartsWith("x.c: it cannot follow"));
    EXPECT_THAT(encode("more[]", R"([{"a":1}])"), StartsWith("x[0].b: expected uint8$"));
    EXPECT_THAT(encode("either", "3"), HasSubstr("one of the types uint8, string"));
    const std::pair<const char*, const char*> bad[] = {
        {"uint8", "-1"},
        {"int8", "128"},
        {"uint8", "1.5"},
        {"uint128", "340282366920938463463374607431768211456"},
        {"name", R"("Alice")"},
        {"asset", R"("1,5 SYS")"},
        {"symbol", R"("19,A")"},
        {"string", "null"},
        {"bitset", R"("102")"},
        {"uint8", R"("0x100")"},
        {"time_point_sec", R"("2021-02-29T00:00:00")"},
        {"time_point_sec", R"("2020-01-01T00:00:00.5")"},
        {"public_key", R"("EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CW")"},
        {"signature", R"("SIG_K1_")"}};
    for (const auto& [type, json] : bad)
        EXPECT_THAT(encode(type, json), StartsWith(std::string{"x: expected "} + type));
}

TEST(abi, a_key_that_is_no_field_is_skipped_and_listed) {
    std::vector<std::string> skipped;
    const Json value = parse_json(R"({"list":[{"z":2,"a":7}]})");
    EXPECT_EQ(antelope::to_hex(Abi::parse(definitions).encode("outer", value, "x", &skipped)), "010700");
    EXPECT_THAT(skipped, testing::ElementsAre("x.list[0].z"));
}

TEST(abi, a_precision_over_18_does_not_decode) {
    EXPECT_EQ(decode("symbol", "1241000000000000"), R"("18,A")");
    EXPECT_THAT(decode("symbol", "1341000000000000"), HasSubstr("a precision of 19"));
    EXPECT_THAT(decode("asset", "0900000000000000c841420000000000"), HasSubstr("a precision of 200"));
}

TEST(abi, may_define_its_own_bitset) {
    const Abi abi = Abi::parse(R"({"types":[{"new_type_name":"bitset","type":"uint8"}]})");
    EXPECT_EQ(dump(abi.decode("bitset", std::array{std::byte{9}})), "9");
}

TEST(relaxed_json, takes_what_cleos_takes) {
    using namespace std::string_view_literals;
    const std::pair<std::string_view, std::string_view> cases[] = {
        {R"({from:"alice",to:bob.x,})", R"({"from":"alice","to":"bob.x"})"},
        {"\xef\xbb\xbf[,alice bob,,\r\n[] {}]", R"(["alice","bob",[],{}])"},
        {"[1, -2.5e3, 007, 1a, 0x1f, true, null, nullx]", R"([1,-2.5e3,"007","1a","0x1f",true,null,"nullx"])"},
        {R"({1 : 'a"b\'', true: "x, y:\"\n"})", R"({"1":"a\"b'","true":"x, y:\"\n"})"},
        {"\xff\xfe[\0a\0]\0"sv, R"(["a"])"}};
    for (const auto& [relaxed, strict] : cases) {
        EXPECT_EQ(dump(parse_relaxed_json(relaxed)), strict);
        EXPECT_THROW((void)parse_json(relaxed), std::invalid_argument);
    }
    for (const char* bad : {"", "[a", "{a}", "{a:}", "[\"a", "[a@b]", "[a] b", "{a:1,a:2}", "['\\"})
        EXPECT_THROW((void)parse_relaxed_json(bad), std::invalid_argument) << bad;
    EXPECT_EQ(encode("uint8", R"("0x1f")"), "1f");
}

TEST(abi_def, every_section_converts_both_ways) {
    const std::string whole =
        R"({"version":"eosio::abi/1.2","types":[{"new_type_name":"n","type":"name"}],)"
        R"("structs":[{"name":"s","base":"","fields":[{"name":"f","type":"n"}]}],)"
        R"("actions":[{"name":"go","type":"s","ricardian_contract":"terms"}],)"
        R"("tables":[{"name":"t","index_type":"i64","key_names":["k"],"key_types":["n"],"type":"s"}],)"
        R"("ricardian_clauses":[{"id":"a","body":"b"}],"error_messages":[{"error_code":7,"error_msg":"no"}],)"
        R"("abi_extensions":[[1,"ff"]],"variants":[{"name":"v","types":["s"]}],)"
        R"("action_results":[{"name":"go","result_type":"v"}]})";
    const std::vector<std::byte> bytes = abi_def_bytes(whole);
    EXPECT_EQ(dump(abi_def_json(bytes)), whole);
    EXPECT_EQ(Abi::parse({reinterpret_cast<const char*>(bytes.data()), bytes.size()}).action_results.at("go"), "v");
    EXPECT_THROW((void)abi_def_json(Bytes{bytes}.first(20)), std::invalid_argument);
    EXPECT_THROW((void)abi_def_bytes(R"({"actions":[{"name":"Bad"}]})"), std::invalid_argument);
}

TEST(abi_def, what_is_left_out_is_empty) {
    EXPECT_EQ(Abi::from_binary(abi_def_bytes(definitions)).structs.at("more").base, "base");
    std::vector<std::byte> system = chain::system_abi();
    const std::string json = dump(abi_def_json(system));
    EXPECT_THAT(json, testing::EndsWith(R"("variants":[],"action_results":[]})"));
    system.emplace_back();
    EXPECT_EQ(abi_def_bytes(json), system);
}

TEST(abi, endless_input_is_refused) {
    EXPECT_THAT(encode("loop", "1"), HasSubstr("circular"));
    EXPECT_THAT(encode("uint8", std::string(100'000, '[')), HasSubstr("nested more than 100"));
    EXPECT_THAT(decode("uint8[]", "ffff3f"), HasSubstr("ends too early"));
    EXPECT_EQ(decode("uint8", "0102"), "1");
}

constexpr std::string_view out_of_proportion = "too many parts or too long names for its size";

/// The complaint about that many zeros as a list of `e`, or nothing.
std::string decode_list(const Abi& abi, std::size_t count, std::size_t bytes_each = 1) try {
    (void)abi.decode(antelope::concat("e[", count, "]"), std::vector<std::byte>(count * bytes_each));
    return "";
} catch (const std::invalid_argument& error) {
    return error.what();
}

/// The complaint about a list of `e` with that many copies of a value, or nothing.
std::string encode_list(const Abi& abi, std::size_t count, std::string_view json) try {
    std::vector<std::string> skipped;
    (void)abi.encode("e[]", {.kind = Json::Kind::array, .items = std::vector(count, parse_json(json))}, "x", &skipped);
    return "";
} catch (const std::invalid_argument& error) {
    return error.what();
}

Abi with_fields(std::size_t count, const std::string& name, const std::string& type) {
    return {.structs = {{"e", {"", std::vector<Abi::Field>(count, {name, type})}}, {"empty", {}}}};
}

/// `e` leads to a struct of one byte in that many steps.
Abi with_chain(int length, bool of_bases) {
    Abi abi;
    std::string name = "e";
    for (int i = 0; i < length; ++i) {
        const std::string next = antelope::concat("e", i);
        (of_bases ? abi.structs[name].base : abi.aliases[name]) = next;
        name = next;
    }
    abi.structs[name].fields = {{"a", "uint8"}};
    return abi;
}

TEST(abi, a_length_cannot_multiply_values_that_take_no_bytes) {
    const Abi abi = Abi::parse("{}");
    EXPECT_EQ(abi.decode("int8[0][239]", {}).items.size(), 239);
    EXPECT_THROW((void)abi.decode("int8[0][240]", {}), std::invalid_argument);
    EXPECT_THAT(decode_list(with_fields(100, "a", "empty"), 100, 0), HasSubstr(out_of_proportion));
    EXPECT_THAT(decode_list(with_fields(1000, "a", "int8$"), 100, 0), HasSubstr(out_of_proportion));
}

TEST(abi, decoding_repeats_no_long_name_or_chain_for_each_element) {
    const std::string long_name(2000, 'x');
    const Abi costly[] = {
        with_fields(1, long_name, "uint8"),
        with_fields(1, std::string(50, '\1'), "uint8"),
        {.aliases = {{"e", long_name + long_name}, {long_name + long_name, "uint8"}}},
        {.aliases = {{long_name, "empty"}}, .structs = {{"empty", {}}}, .variants = {{"e", {long_name}}}},
        with_chain(100, false),
        with_chain(100, true)};
    for (const Abi& abi : costly) {
        EXPECT_EQ(decode_list(abi, 1), "");
        EXPECT_THAT(decode_list(abi, 1000), HasSubstr(out_of_proportion));
    }
    for (const Abi& abi : {with_fields(1, std::string(50, 'x'), "bool"), with_chain(10, false), with_chain(10, true)})
        EXPECT_EQ(decode_list(abi, 10'000), "");
}

TEST(abi, data_that_would_cost_too_much_is_shown_as_hex) {
    Abi abi = with_fields(1, std::string(10'000, 'x'), "uint8");
    abi.actions["go"] = "e";
    JsonWriter out;
    abi.write(out, &Abi::actions, *antelope::parse_name("go"), std::array{std::byte{9}});
    EXPECT_EQ(out.text, R"("09")");
}

TEST(abi, encoding_repeats_no_long_search_for_each_element) {
    std::vector<std::string> alternatives(5000, "int16");
    alternatives.emplace_back("int8");
    const std::pair<Abi, std::string_view> costly[] = {{with_fields(1000, "a", "int8?"), "{}"},
                                                       {with_fields(1, std::string(10'000, 'x'), "int8?"), "{}"},
                                                       {{.variants = {{"e", alternatives}}}, R"(["int8",1])"}};
    for (const auto& [abi, json] : costly) {
        EXPECT_EQ(encode_list(abi, 1, json), "");
        EXPECT_THAT(encode_list(abi, 1000, json), HasSubstr(out_of_proportion));
    }
    // A long name costs nothing where it is not looked at, and a message has only its start.
    const Abi abi = with_fields(1, std::string(10'000, 'x'), "int8");
    EXPECT_EQ(encode_list(abi, 1000, "[1]"), "");
    EXPECT_THAT(encode_list(abi, 1, "[128]"), StartsWith("x[0]." + std::string(60, 'x') + "...: expected int8"));
}

}  // namespace
}  // namespace oribi::abi
