#include "compiler/codegen/compiler.hpp"
#include "compiler/wasm/instruction.hpp"
#include "tests/support/guest.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// The instructions of a module's first function, one a line.
std::string assembly(std::string_view text, Rules rules = Rules::antelope) {
    std::istringstream listing{shared_engine().listing(wat(text), Listing::assembly, {}, {.rules = rules})};
    std::string code;
    for (std::string line; std::getline(listing, line) && !line.starts_with(".Lfunc_end");)
        if (line.starts_with('\t') && !line.starts_with("\t.")) code += line + '\n';
    return code;
}

std::size_t count(std::string_view text, std::string_view part) {
    std::size_t found = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++found;
    return found;
}

TEST(codegen, accesses_go_through_gs_with_no_bounds_check) {
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        const std::string code = assembly(R"wat((module (memory 1) (func (export "f") (param i32 i32)
            (i64.store offset=24 (local.get 0) (i64.load offset=16 (local.get 1))))))wat",
                                          rules);
        EXPECT_THAT(code, ContainsRegex(R"(movq.%gs:16\(%r..\), %r)"));
        EXPECT_THAT(code, ContainsRegex(R"(movq.%r.., %gs:24\(%r..\))"));
        EXPECT_EQ(count(code, "%gs:"), 2) << code;
        EXPECT_EQ(count(code, "\tj"), 1) << "only the call depth is tested:\n" << code;
    }
}

TEST(codegen, small_functions_are_inlined_and_their_loads_forwarded) {
    const std::string code = assembly(R"wat((module (memory 1)
      (func (export "f") (param i32 i32) (result i32) (i32.store (local.get 0) (local.get 1)) (call $get (local.get 0)))
      (func $get (param i32) (result i32) (i32.load (local.get 0)))))wat");
    EXPECT_THAT(code, Not(HasSubstr("function.1")));
    EXPECT_EQ(count(code, "%gs:"), 1) << code;
}

TEST(codegen, a_checked_wrapper_of_memcpy_is_inlined_where_the_length_is_known) {
    Imports imports;
    imports.define("env", "memcpy", [](std::uint32_t to, std::uint32_t, std::uint32_t) { return to; }, Builtin::memcpy);
    const auto wasm = wat(R"wat((import "env" "memcpy" (func $memcpy (param i32 i32 i32) (result i32))) (memory 1)
      (func (export "f") (param i32 i32) (call $put (local.get 0) (local.get 1) (i32.const 8)) (call $put (local.get 0) (local.get 1) (i32.const 4)))
      (func $put (param $out i32) (param $from i32) (param $size i32) (local $at i32)
        (if (i32.lt_u (i32.sub (i32.load offset=4 (local.get $out)) (local.tee $at (i32.load (local.get $out)))) (local.get $size))
            (then unreachable))
        (drop (call $memcpy (local.get $at) (local.get $from) (local.get $size)))
        (i32.store (local.get $out) (i32.add (i32.load (local.get $out)) (local.get $size)))))wat");
    EXPECT_THAT(shared_engine().listing(wasm, Listing::assembly, imports, {.rules = Rules::antelope}),
                Not(HasSubstr("function.2")));
}

TEST(codegen, unused_loads_from_one_base_leave_one_probe) {
    const std::string code = assembly(R"wat((module (memory 1) (func (export "f") (param i32)
        (drop (i32.load (local.get 0))) (drop (i64.load offset=40 (local.get 0))) (drop (i32.load offset=8 (local.get 0))))))wat");
    EXPECT_THAT(code, HasSubstr("%gs:47("));
    EXPECT_EQ(count(code, "%gs:"), 1) << code;
}

TEST(codegen, stores_to_one_frame_share_a_card_mark) {
    const std::string code = assembly(R"wat((module (memory 1) (func (export "f") (param i32 i32)
        (i32.store (local.get 0) (local.get 1)) (i32.store offset=200 (local.get 0) (local.get 1))
        (i32.store (i32.add (local.get 0) (i32.const 32)) (local.get 1)))))wat");
    EXPECT_EQ(count(code, "movb\t$1, -"), 1) << code;
}

TEST(codegen, the_same_input_gives_the_same_bytes) {
    const auto binary = wat(R"wat((module (import "env" "f" (func $host (param f64))) (memory 1)
      (table 2 funcref) (elem (i32.const 0) $a $host)
      (func $a (param f64) (f64.store (i32.const 8) (f64.add (local.get 0) (f64.const 1.5))))
      (func (export "f") (param i32) (call_indirect (param f64) (f64.const 2.5) (local.get 0)))))wat");
    const auto compile = [&] {
        return codegen::Compiler{binary, {Semantics::antelope}}.compile(service::FunctionRange{0, 2});
    };
    const service::Image first = compile();
    EXPECT_FALSE(first.code.empty());
    EXPECT_TRUE(first.calls.empty());
    EXPECT_EQ(compile().code, first.code);
}

TEST(codegen, branch_counts_become_weights_and_guesses_but_a_wrong_guess_is_left_out) {
    const auto binary = wat(R"wat((module (table funcref (elem $a $b $other)) (global (mut i32) (i32.const 0))
      (func $a (global.set 0 (i32.const 111))) (func $b (global.set 0 (i32.const 222))) (func $other (param i32))
      (func (export "f") (param i32 i32) (br_if 0 (local.get 1)) (call_indirect (local.get 0)))))wat");
    const wasm::Module module = wasm::decode(binary, Rules::antelope);
    std::map<wasm::Op, std::uint32_t> sites;
    for (wasm::InstructionReader code{module, 3}; !code.done();) {
        const wasm::Op op = code.next().info->op;
        sites[op] = code.site();
    }
    const auto listing = [&](std::uint32_t element) {
        const service::BranchCounts counts{{sites[wasm::Op::br_if], 0, 900},
                                           {sites[wasm::Op::br_if], 1, 70},
                                           {sites[wasm::Op::call_indirect], element, 800}};
        return codegen::Compiler{binary, {Semantics::antelope}, counts}.listing(service::TextKind::ir);
    };
    EXPECT_THAT(listing(1), ContainsRegex(R"("branch_weights", i32 (901, i32 71|71, i32 901))"));
    // LLVM may merge the guess into the table's switch, and scale its weight.
    const auto has_guess = ContainsRegex("i32 (801|1602)");
    EXPECT_THAT(listing(1), has_guess);
    for (const std::uint32_t wrong : {2, 3}) EXPECT_THAT(listing(wrong), Not(has_guess));
}

}  // namespace
}  // namespace oribi::test
