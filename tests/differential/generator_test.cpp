// The comparison is only worth its silence if the modules are varied and a difference would show.
#include "tests/differential/comparison.hpp"

#include "compiler/service/compile_service.hpp"
#include "compiler/service/protocol.hpp"
#include "compiler/wasm/instruction.hpp"
#include "compiler/wasm/module.hpp"
#include "compiler/wasm/op_table.hpp"
#include "tests/support/wat.hpp"

#include <gmock/gmock.h>

#include <future>
#include <numeric>
#include <set>

namespace oribi::differential {
namespace {

using testing::HasSubstr;

TEST(generator, a_seed_means_one_module) {
    EXPECT_EQ(generate(7).wasm, generate(7).wasm);
    EXPECT_NE(generate(7).wasm, generate(8).wasm);
}

TEST(generator, modules_are_valid_and_use_every_instruction) {
    std::set<std::uint32_t> used;
    for (std::uint64_t seed = 0; seed < 1500; ++seed) {
        const Case test = generate(seed, {.effort = 200});
        const wasm::Module module = wasm::decode(test.wasm, test.options.rules);
        for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function)
            for (wasm::InstructionReader code{module, function}; !code.done();) used.insert(code.next().info->opcode);
    }
    for (const wasm::OpInfo& row : wasm::op_table) EXPECT_TRUE(used.contains(row.opcode)) << row.name;
}

// A worker keeps LLVM's code generator from one module to the next.
TEST(compiler, an_image_does_not_depend_on_what_was_compiled_before) {
    const auto images = [](const std::vector<int>& seeds) {
        service::CompileService service{{ORIBI_BIN_DIR "/oribi-compile", 1}};
        std::map<int, std::vector<std::byte>> frames;
        for (const int seed : seeds) {
            const Case test = generate(seed);
            service::Request request{std::make_shared<std::vector<std::byte>>(test.wasm),
                                     {semantics_of(test.options.rules), test.options.optimise}};
            request.pieces =
                service::split(std::vector<std::uint32_t>(validate(test.wasm, test.options.rules).functions));
            std::promise<service::Compiled> done;
            const auto ticket = service.submit(request, [&](const auto& compiled) { done.set_value(compiled); });
            const service::Compiled compiled = done.get_future().get();
            if (!compiled.image) throw std::runtime_error{compiled.reason};
            frames[seed] = frame(service::Reply{*compiled.image});
        }
        return frames;
    };
    std::vector<int> seeds(60);
    std::iota(seeds.begin(), seeds.end(), 0);
    EXPECT_TRUE(images(seeds) == images(std::vector(seeds.rbegin(), seeds.rend())));
}

TEST(comparison, most_runs_reach_their_end_and_some_do_not) {
    Comparison comparison{ORIBI_BIN_DIR "/oribi-compile"};
    std::size_t trials = 0;
    std::size_t failed = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const Case test = generate(seed);
        trials += test.trials.size();
        failed += comparison.compare(test).failed_trials;
    }
    EXPECT_LT(failed, trials / 2);
    EXPECT_GT(failed, trials / 20);
}

TEST(comparison, notices_a_result_a_byte_of_memory_a_lost_trap_a_kind_of_trap_and_a_backtrace) {
    const auto module = [](const std::string& code) {
        return test::wat(R"wat((import "env" "observe" (func $observe (param i64 i32) (result i64))) (memory 1)
                               (func (export "main") (result i64) )wat" +
                         code + ")");
    };
    Comparison comparison{ORIBI_BIN_DIR "/oribi-compile"};
    const auto difference = [&](const std::string& one, const std::string& other, Rules rules = Rules::antelope) {
        const Case test{.wasm = module(one), .options = {.rules = rules}, .trials = {{.limits = {.max_pages = 1}}}};
        return comparison.compare(test, module(other)).difference;
    };
    const std::string observe = "(call $observe (i64.const 0) (i32.const 1))";
    const std::string stray = "(i64.load (i32.const 65529))";
    EXPECT_EQ(difference(observe, observe), "");
    EXPECT_THAT(difference("(i64.const 1)", "(i64.const 2)"), HasSubstr("interpreter: result 2"));
    EXPECT_THAT(difference(observe, "(i32.store8 (i32.const 65535) (i32.const 1))" + observe), HasSubstr("word 1"));
    EXPECT_THAT(difference("(i64.const 0)", stray), HasSubstr("interpreter: wasm_execution_error"));
    EXPECT_THAT(difference("unreachable", stray), HasSubstr("on baseline code"));
    EXPECT_THAT(difference("unreachable) (func", "(call 2) unreachable) (func unreachable"), HasSubstr("in 2@0 1@0"));
    EXPECT_THAT(difference("unreachable", stray, Rules::wasm2), HasSubstr("bounds"));
}

}  // namespace
}  // namespace oribi::differential
