// Functions that may never end, with accesses that would trap if they were reached. An engine must then run into the
// deadline, so this is where an access shows that was moved past a loop. Loops have any number of branches back, from
// `br_if` and `br_table`, and small callees bring more of them when they are inlined.
//
// What decides a branch has few states, so a run that does not end soon never ends.

#include "tests/differential/generator.hpp"
#include "tests/differential/random.hpp"
#include "tools/wat/assemble.hpp"

#include <fmt/format.h>

namespace oribi::differential {
namespace {

/// `$p` may be out of bounds and `$q` is not. `$x` and `$n` decide the branches, with the counters.
constexpr std::string_view signature = "(param $p i32) (param $q i32) (param $x i32) (param $n i32) (result i64)";
constexpr std::string_view locals = "(local $sum i64) (local $i i32) (local $j i32)";

class EndlessWriter {
public:
    EndlessWriter(Random& random, bool antelope) : random_{random}, antelope_{antelope} {}

    /// An export with this number, and its callees.
    std::string function(unsigned number) {
        callees_.clear();
        std::string text;
        for (unsigned count = random_.pick({0, 0, 1, 1, 2}); count > 0; --count) {
            const std::string name = fmt::format("$callee{}_{}", number, count);
            text += fmt::format("(func {} {} {} {} (local.get $sum))\n", name, signature, locals,
                                body(random_.between(2, 4)));
            callees_.push_back(name);
        }
        return text + fmt::format("(func (export \"{}\") {} {} {} (local.get $sum))\n", number, signature, locals,
                                  body(random_.between(4, 12)));
    }

private:
    std::string body(unsigned statements) {
        left_ = statements;
        std::string text = random_.percent(20) ? access() : "";
        while (left_ > 0) text += random_.percent(75) ? nest("loop") : statement();
        return text;
    }

    std::string nest(std::string_view kind) {
        std::string text = fmt::format("({} {}", kind, kind == "if" ? condition() + "(then" : "");
        ++depth_;
        for (unsigned count = random_.between(1, 5); count > 0 && left_ > 0; --count) text += statement();
        if (kind == "loop" && random_.percent(85)) text += fmt::format("(br_if 0 {})", condition());
        --depth_;
        return text + (kind == "if" ? "))" : ")");
    }

    std::string statement() {
        --left_;
        const unsigned choice = random_.below(100);
        if (choice < 15 && depth_ < 5) return nest(random_.pick<std::string_view>({"loop", "loop", "block", "if"}));
        if (choice < 43 && depth_ > 0) {
            const unsigned label = random_.percent(50) ? 0 : random_.below(depth_);
            return fmt::format("(br_if {} {})", label, condition());
        }
        if (choice < 50 && depth_ > 0) return branch_table();
        if (choice < 65 && !callees_.empty()) return call();
        if (choice < 68) return rarity();
        return access();
    }

    /// The block around it is the way on.
    std::string branch_table() {
        std::string labels;
        for (unsigned count = random_.between(2, 5); count > 0; --count)
            labels += fmt::format(" {}", random_.below(depth_ + 1));
        return fmt::format("(block (br_table{} {}))", labels, random_.percent(70) ? counter() : "(local.get $n)");
    }

    std::string call() {
        const std::string callee = random_.pick(callees_);
        const std::string_view n = random_.pick<std::string_view>({"$n", "$n", "$i"});
        return keep(fmt::format("(call {} (local.get $p) (local.get $q) (local.get $x) (local.get {}))", callee, n));
    }

    std::string rarity() {
        switch (random_.below(4)) {
        case 0: return "(drop (call $observe (local.get $sum) (i32.const 0)))";
        case 1: return fmt::format("(if {} (then (unreachable)))", condition());
        case 2: return fmt::format("(if {} (then (call $exit (i32.const 1)) (unreachable)))", condition());
        default: return fmt::format("(drop (memory.grow (i32.const {})))", random_.pick({1, antelope_ ? -1 : 0}));
        }
    }

    std::string counter() {
        const char name = random_.pick({'i', 'j'});
        return fmt::format("(local.tee ${0} (i32.and (i32.add (local.get ${0}) (i32.const {1})) (i32.const 7)))", name,
                           random_.pick({1, 1, 2, 4}));
    }

    std::string condition() {
        switch (random_.below(10)) {
        case 0:
        case 1:
        case 2: return "(local.tee $x (i32.mul (local.get $x) (i32.const 3)))";
        case 3: return "(local.get $x)";
        case 4: return "(i32.load8_u (local.get $q))";
        case 5: return counter();
        case 6: return fmt::format("(i32.eq {} (local.get $n))", counter());
        default: return fmt::format("(i32.ne {} (local.get $n))", counter());
        }
    }

    std::string address() {
        return std::string{random_.pick<std::string_view>(
            {"(local.get $p)", "(local.get $p)", "(i32.add (local.get $p) (i32.const 8))", "(i32.const 70000)",
             "(i32.const 128)", "(i32.add (local.get $q) (i32.const 16))", "(i32.add (local.get $p) (local.get $i))"})};
    }

    static std::string keep(const std::string& value) {
        return fmt::format("(local.set $sum (i64.add (local.get $sum) {}))", value);
    }

    std::string access() {
        const std::string where = address();
        const unsigned offset = random_.pick({0, 0, 0, 4});
        switch (random_.below(12)) {
        case 0: return fmt::format("(i32.store offset={} {} (i32.const 7))", offset, where);
        case 1: return fmt::format("(i64.store offset={} {} (local.get $sum))", offset, where);
        case 2: return fmt::format("(i32.store {0} (i32.add (i32.load {0}) (i32.const 1)))", where);
        case 3:
            return fmt::format("(drop (call $memmove (i32.const 256) {} (i32.const {})))", where,
                               random_.pick({4, 16}));
        default:
            return keep(fmt::format("(i64.load{} offset={} {})", random_.pick({"", "32_u", "8_u"}), offset, where));
        }
    }

    Random& random_;
    bool antelope_;
    std::vector<std::string> callees_;
    unsigned left_ = 0;
    unsigned depth_ = 0;
};

}  // namespace

Case generate_endless(std::uint64_t seed, unsigned functions) {
    Random random{seed};
    const bool antelope = random.percent(85);
    Case test{.options = {.rules = antelope ? Rules::antelope : Rules::wasm2}, .may_hang = true};
    std::string text = R"wat(
        (import "env" "observe" (func $observe (param i64 i32) (result i64)))
        (import "env" "eosio_exit" (func $exit (param i32)))
        (import "env" "memmove" (func $memmove (param i32 i32 i32) (result i32)))
        (memory 1) (data (i32.const 64) "\01"))wat";
    EndlessWriter writer{random, antelope};
    for (unsigned function = 0; function < functions; ++function) {
        text += writer.function(function);
        for (const std::uint32_t pointer : {1024, 65'530, 65'536, 200'000}) {
            for (const std::uint32_t x : {0, 5}) {
                const std::uint32_t q = random.pick({64, 65}), n = random.below(10);
                test.trials.push_back({{pointer, q, x, n}, {.max_pages = 2}, std::to_string(function)});
            }
        }
    }
    test.wasm = text::assemble(text);
    return test;
}

}  // namespace oribi::differential
