// An input is an ABI, a type and a value, each ended by a zero byte. The value is tried as JSON and as bytes.

#include "tools/abi/abi.hpp"

#include "tests/fuzz/target.hpp"

#include <algorithm>

namespace oribi::fuzz {
namespace {

using namespace abi;

constexpr std::string_view definitions = R"({"version":"eosio::abi/1.2","types":[{"new_type_name":"n","type":"name"}],
"variants":[{"name":"v","types":["int8","s"]}],"actions":[{"name":"a","type":"s"}],"tables":[{"name":"t","type":"b"}],
"structs":[{"name":"b","fields":[{"name":"x","type":"v[]"}]},
{"name":"s","base":"b","fields":[{"name":"y","type":"n?"},{"name":"z","type":"string$"}]}]})";

constexpr std::pair<std::string_view, std::string_view> values[] = {
    {"s", R"({"x":[["int8",-1],["s",[[],null]]],"y":"alice","z":"\u00e9"})"},
    {"bool[]", "[true]"},
    {"int128", R"("-17014118346046923173168730371588410572")"},
    {"uint64", "18446744073709551615"},
    {"varint32", "-65"},
    {"float32", "0.1"},
    {"float64", R"("-Infinity")"},
    {"float128", R"("0x000102030405060708090a0b0c0d0e0f")"},
    {"time_point", R"("1969-12-31T23:59:59.999")"},
    {"time_point_sec", R"("2020-02-29T00:00:01")"},
    {"block_timestamp_type", R"("2020-02-29T00:00:01.500")"},
    {"bytes", R"("00ff")"},
    {"checksum160", R"("000102030405060708090a0b0c0d0e0f10111213")"},
    {"public_key", R"("EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV")"},
    {"signature", R"("SIG_K1_111111111111111111111111111111111111111111111111111111111111111116uk5ne")"},
    {"symbol", R"("4,SYS")"},
    {"symbol_code", R"("SYS")"},
    {"extended_asset", R"({"quantity":"-1.0000 SYS","contract":"eosio.token"})"},
};

std::vector<Input> seeds() {
    std::vector<Input> inputs;
    for (const auto& [type, value] : values)
        for (const std::string_view abi : {definitions, std::string_view{"{}"}})
            inputs.push_back(input_of(std::string{abi} + '\0' + std::string{type} + '\0' + std::string{value}));
    return inputs;
}

/// Whatever a contract returns, its JSON is valid and harmless to a terminal.
void show(const Abi& abi, std::string_view type, Bytes bytes) try {
    const std::string text = dump(abi.decode(type, bytes));
    check(std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }));
    (void)parse_json(text);
} catch (const std::invalid_argument&) {
    return;
}

void run(Bytes input) try {
    std::string_view rest{reinterpret_cast<const char*>(input.data()), input.size()};
    const auto field = [&] {
        const std::string_view text = rest.substr(0, rest.find('\0'));
        rest.remove_prefix(std::min(rest.size(), text.size() + 1));
        return text;
    };
    const Abi abi = Abi::parse(field());
    const std::string_view type = field();
    show(abi, type, input.last(rest.size()));
    show(abi, type, abi.encode(type, parse_relaxed_json(rest), "value"));
} catch (const std::invalid_argument&) {
    return;
}

}  // namespace

constinit const Target abi_target{"abi", seeds, run};

}  // namespace oribi::fuzz
