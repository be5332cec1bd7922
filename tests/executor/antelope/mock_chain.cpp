#include "tests/executor/antelope/mock_chain.hpp"

#include "tests/support/wat.hpp"

namespace oribi::antelope::mock {
namespace {

using namespace test;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
}

std::string expand(std::string body) {
    replace_all(body, "(show ", "(call $show ");
    replace_all(body, "(show64 ", "(call $show64 ");
    for (std::size_t at = 0; (at = body.find('%', at)) != std::string::npos;) {
        const std::size_t size = body.find_first_of(" )\n", at) - at;
        const auto name = static_cast<std::int64_t>(parse_name(body.substr(at + 1, size - 1)).value());
        body.replace(at, size, concat("(i64.const ", name, ")"));
    }
    for (std::size_t at = 0; (at = body.find('#', at)) != std::string::npos;) {
        const std::size_t size = body.find_first_of(" )\n", at) - at;
        const bool wide = body[at + size - 1] == 'L';
        body.replace(at, size,
                     concat(wide ? "(i64.const " : "(i32.const ", body.substr(at + 1, size - (wide ? 2 : 1)), ")"));
    }
    return body;
}

std::string imports_of(std::string_view functions) {
    std::string text;
    for (const HostFunctionInfo& info : host_functions()) {
        if (functions.find(concat("$", info.name)) == std::string_view::npos) continue;
        const FunctionType& type = imports().find("env", info.name)->type;
        text += concat(R"((import "env" ")", info.name, R"(" (func $)", info.name);
        for (const ValueType param : type.params) text += concat(" (param ", oribi::to_string(param), ")");
        for (const ValueType result : type.results) text += concat(" (result ", oribi::to_string(result), ")");
        text += "))\n";
    }
    return text;
}

}  // namespace

std::string HostTest::run(std::string body, Bytes data) {
    const std::string functions = R"(
        (data (i32.const 8) " ")
        (func $show64 (param i64) (call $printi (local.get 0)) (call $prints_l (i32.const 8) (i32.const 1)))
        (func $show (param i32) (call $show64 (i64.extend_i32_s (local.get 0))))
        (func (export "apply") (param i64 i64 i64) )" +
                                  expand(std::move(body)) + ")";
    std::string segment;
    for (const std::byte byte : data) segment += '\\' + to_hex({&byte, 1});

    const Engine engine{{.strategy = GetParam(), .self_check = true}};
    const Contract contract{
        engine, wat(concat("(module ", imports_of(functions), R"((memory 1) (data (i32.const 16) ")", segment, "\")",
                           functions, ")"))};
    std::string console;
    Delivery printing = delivery;
    printing.console = &console;
    try {
        Runner runner{engine, chain, database};
        runner.use(&keys);
        runner.deliver(contract, printing);
    } catch (const Error& error) {
        message = error.what();
        return std::string{error.name()};
    }
    if (console.ends_with(' ')) console.pop_back();
    return console;
}

Blob from_hex(std::string_view hex) {
    Blob bytes(hex.size() / 2);
    EXPECT_TRUE(parse_hex(hex, bytes)) << hex;
    return bytes;
}

}  // namespace oribi::antelope::mock
