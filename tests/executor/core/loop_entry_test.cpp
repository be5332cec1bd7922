// Frames that move from baseline code to optimised code at the head of a loop.
#include "tests/support/guest.hpp"
#include "tests/support/tiering.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

/// Runs `f` once for each moment in turn, in a new module that is hot from that moment on, and compares the outcome
/// with the interpreter's. Returns in how many of the runs a frame has moved.
unsigned enter_at_every_moment(std::string_view text, unsigned moments) {
    const Engine& engine = shared_engine();
    Executor executor{engine};
    const auto run = [&](const Module& module) {
        const Outcome outcome = executor.run(module.function("f").value(), {}, {.max_call_depth = 4});
        std::vector<std::uint32_t> backtrace;
        for (const StackFrame& frame : outcome.trap ? outcome.trap->backtrace : std::vector<StackFrame>{})
            backtrace.push_back(frame.function);
        return std::pair{outcome.trap ? trapped(outcome.trap->kind) : Ending{outcome.results, {}}, backtrace};
    };
    const auto wasm = wat(text);
    const auto expected = run(engine.load(wasm, {}, {.rules = Rules::wasm3, .strategy = Strategy::interpreter}));
    unsigned moved = 0;
    for (unsigned moment = 0; moment < moments; ++moment) {
        const Module module = engine.load(wasm, {}, {.rules = Rules::wasm3, .strategy = Strategy::tiered});
        tiers_of(module).replace_heat([asked = 0U, moment]() mutable { return ++asked >= moment; });
        EXPECT_EQ(run(module), expected) << "at moment " << moment;
        moved += tiers_of(module).frames_moved() != 0 ? 1 : 0;
    }
    return moved;
}

TEST(loop_entry, a_frame_keeps_its_locals_and_operands_of_every_type) {
    EXPECT_GE(enter_at_every_moment(R"wat((memory 1) (table 1 funcref) (elem declare func $f)
      (func $f (export "f") (result i64 f32 i32 f64 v128 i32) (local $i i32) (local $j i32) (local $x f64) (local $v v128)
            (local $unset i64) (local $r funcref)
        (local.set $r (ref.func $f))
        (i64.const 0x1234567890)
        (f32.add (f32.const nan:0x200001) (f32.const 1))
        (i32.const 7)
        (loop $outer (param i32) (result i32)
          (local.set $j (i32.const 0))
          (i32.load (i32.const 0))
          (if (result i32) (i32.and (local.get $i) (i32.const 1))
            (then (i32.const 5))
            (else (local.get $i)
              (loop $inner (param i32) (result i32)
                (local.set $x (f64.add (local.get $x) (f64.const 0.5)))
                (local.set $v (i32x4.add (local.get $v) (i32x4.splat (local.get $j))))
                (i32.store (i32.const 0) (i32.add (local.get $j) (i32.wrap_i64 (local.get $unset))))
                (i32.mul (i32.const 3))
                (br_if $inner (i32.lt_u (local.tee $j (i32.add (local.get $j) (i32.const 1))) (i32.const 4))))))
          (i32.add) (i32.add)
          (br_if $outer (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 3))))
        (local.get $x) (local.get $v) (ref.is_null (local.get $r))))wat",
                                    10),
              8);
}

TEST(loop_entry, a_frame_moves_from_an_inner_loop_that_never_comes_round_to_its_outer_one) {
    EXPECT_EQ(enter_at_every_moment(R"wat((func (export "f") (result i32) (local $i i32)
        (loop (loop (if (i32.eq (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 50))
                      (then (return (local.get $i))))
                    (br 0)))
        (unreachable)))wat",
                                    4),
              4);
}

TEST(loop_entry, a_moved_frame_counts_once_towards_the_depth_and_in_the_backtrace) {
    EXPECT_GE(enter_at_every_moment(R"wat(
      (func $deeper (param i32) (if (local.get 0) (then (call $deeper (i32.sub (local.get 0) (i32.const 1))))))
      (func $loop (param i64 i64 i64 i64 i64 i64 i32)
        (loop (call $deeper (i32.shr_u (local.get 6) (i32.const 2))) (local.set 6 (i32.add (local.get 6) (i32.const 1))) (br 0)))
      (func (export "f")
        (call $loop (i64.const 1) (i64.const 2) (i64.const 3) (i64.const 4) (i64.const 5) (i64.const 6) (i32.const 0))))wat",
                                    6),
              3);
}

TEST(loop_entry, a_moved_frame_may_end_in_a_tail_call) {
    EXPECT_GE(enter_at_every_moment(R"wat(
      (func $spin (param $left i32) (param $sum i64) (result i64) (local $i i32)
        (loop (local.set $sum (i64.add (local.get $sum) (i64.extend_i32_u (local.get $left))))
              (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 5))))
        (if (local.get $left) (then (return_call $spin (i32.sub (local.get $left) (i32.const 1)) (local.get $sum))))
        (local.get $sum))
      (func (export "f") (result i64) (i64.add (call $spin (i32.const 20) (i64.const 0)) (i64.const 1))))wat",
                                    6),
              2);
}

TEST(loop_entry, heat_alone_moves_a_loop_in_main) {
    const Engine& engine = shared_engine();
    std::optional<Module> module;
    Imports imports;
    imports.define("host", "has_moved", [&] { return static_cast<std::uint32_t>(tiers_of(*module).frames_moved()); });
    module = engine.load(wat(R"wat((import "host" "has_moved" (func $has_moved (result i32)))
      (func (export "f") (result i32) (local $i i32)
        (loop (loop (br_if 0 (i32.and (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 0xfff))))
              (br_if 0 (i32.eqz (call $has_moved))))
        (i32.and (local.get $i) (i32.const 0xfff))))wat"),
                         imports, {.strategy = Strategy::tiered});
    EXPECT_EQ(Executor{engine}.run(module->function("f").value(), {}).results, std::vector<Value>{0});
}

}  // namespace
}  // namespace oribi::test
