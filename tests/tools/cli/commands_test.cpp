// Drives the built program.

#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/support/wat.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view sample = R"wat(
    (module (memory 1)
      (func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1)))
      (func (export "scale") (param i64 f32 f64) (result f64)
        (f64.mul (f64.convert_i64_s (local.get 0)) (f64.add (f64.promote_f32 (local.get 1)) (local.get 2))))
      (func (export "nothing"))
      (func (export "peek") (param i32) (result i32) (i32.load8_u (local.get 0))))
)wat";

/// A stream of the program's that matches, and the status that it must exit with.
auto ends(int status, std::string ProgramResult::* stream, const testing::Matcher<std::string>& text) {
    return AllOf(testing::Field("status", &ProgramResult::status, status), testing::Field(stream, text));
}

auto prints(const testing::Matcher<std::string>& text) { return ends(0, &ProgramResult::out, text); }

auto refuses(const std::string& cause) {
    return AllOf(ends(2, &ProgramResult::err, HasSubstr(cause)), ends(2, &ProgramResult::out, ""));
}

class cli : public testing::Test {
protected:
    ProgramResult invoke(const std::string& name, const std::vector<std::string>& arguments = {}) {
        std::vector<std::string> words{"run", "--invoke", name, module};
        words.insert(words.end(), arguments.begin(), arguments.end());
        return run_oribi(words);
    }

    /// Every command that reads a module says the same about a bad one.
    static void expect_refused_everywhere(const std::string& file, const std::string& cause) {
        const auto refusal = AllOf(refuses(file + ": "), refuses(cause));
        EXPECT_THAT(run_oribi({"validate", file}), refusal);
        EXPECT_THAT(run_oribi({"compile", file, "--emit", "ir"}), refusal);
        EXPECT_THAT(run_oribi({"run", "--invoke", "f", file}), refusal);
    }

    TempDir folder;
    std::string module = folder.write("sample.wasm", wat(sample));
};

TEST_F(cli, help_and_version_succeed) {
    EXPECT_THAT(run_oribi({"--help"}), prints(HasSubstr("validate")));
    EXPECT_THAT(run_oribi({"run", "--help"}), prints(HasSubstr("--invoke")));
    EXPECT_THAT(run_oribi({"--version"}), prints(testing::MatchesRegex("oribi [0-9.]+\n")));
}

TEST_F(cli, bad_usage_is_explained) {
    EXPECT_THAT(run_oribi({}), refuses("command is required"));
    EXPECT_THAT(run_oribi({"frobnicate"}), refuses("frobnicate"));
    EXPECT_THAT(run_oribi({"validate"}), refuses("FILE is required (see `oribi validate --help`)"));
    EXPECT_THAT(run_oribi({"validate", module, "--rules", "x"}), refuses("--rules: expected wasm3|wasm2|antelope|"));
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "c"}), refuses("--emit: expected ir|asm, not 'c'"));
}

TEST_F(cli, info_tells_how_gs_is_set) {
    EXPECT_THAT(run_oribi({"info"}), prints(testing::ContainsRegex("\ngs: (fsgsbase|arch_prctl)\n")));
    for (const std::string name : {"ORIBI_DISABLE_FSGSBASE", "SPRING_DISABLE_FSGSBASE"})
        EXPECT_THAT(run_oribi({"info"}, {name + "="}), prints(AllOf(HasSubstr("gs: arch_prctl\n"), HasSubstr(name))));
}

TEST_F(cli, run_prints_results) {
    EXPECT_THAT(invoke("add", {"-5", "0x10"}), prints("11\n"));
    EXPECT_THAT(invoke("scale", {"-4", "0.5", "-0.125"}), prints("-1.5\n"));
    EXPECT_THAT(invoke("nothing"), prints(""));
}

TEST_F(cli, run_reports_a_trap_with_status_1) {
    EXPECT_THAT(invoke("peek", {"65535"}), prints("0\n"));
    EXPECT_THAT(invoke("peek", {"65536"}),
                ends(1, &ProgramResult::err, AllOf(HasSubstr("trap: "), HasSubstr("bounds"))));
}

TEST_F(cli, run_counts_fuel_and_stops_without_it) {
    const auto with_fuel = [&](const char* fuel) {
        return run_oribi({"run", "--fuel", fuel, "--invoke", "add", module, "1", "2"});
    };
    EXPECT_THAT(with_fuel("3"), AllOf(prints("3\n"), ends(0, &ProgramResult::err, HasSubstr("used 3 fuel"))));
    EXPECT_THAT(with_fuel("2"), ends(1, &ProgramResult::err, HasSubstr("trap: out of fuel")));
}

TEST_F(cli, a_trap_has_source_lines_in_every_engine) {
    const std::string file = ORIBI_SOURCE_DIR "/tests/data/source_lines/average.wasm";
    for (const char* engine : {"interpreter", "baseline", "aot"})
        EXPECT_THAT(run_oribi({"run", "--engine", engine, "--invoke", "average", file, "7", "0"}),
                    ends(1, &ProgramResult::err,
                         HasSubstr("    at average.c:3:58 in divide\n    at average.c:5:42 in average\n")));
}

TEST_F(cli, run_checks_the_export_and_its_arguments) {
    EXPECT_THAT(invoke("sub"), refuses("no function 'sub' is exported; it exports add, scale, nothing, peek"));
    EXPECT_THAT(invoke("add", {"1"}), refuses("takes 2 arguments, not 1"));
    EXPECT_THAT(invoke("add", {"1", "2.5"}), refuses("argument 2 of 'add': expected i32, not '2.5'"));
    EXPECT_THAT(invoke("add", {"[1,2]", "3"}), refuses("not '[1,2]'"));
    EXPECT_THAT(invoke("add", {"", "3"}), refuses("argument 1 of 'add'"));
}

TEST_F(cli, run_names_a_missing_import) {
    module = folder.write("needy.wat", R"((module (import "env" "lunch" (func)) (func (export "f"))))");
    EXPECT_THAT(invoke("f"), AllOf(refuses(module), refuses("lunch")));
}

// Prints its arguments and its environment, and makes the file `made`. Its status is the errno of that.
constexpr std::string_view wasi_program = R"wat(
    (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_size (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "environ_get" (func $environ (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "environ_sizes_get" (func $environ_size (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (memory 1) (data (i32.const 0) "\00\10\00\00....\00\20\00\00....made")
    (func (export "exit") (param i32) (call $exit (local.get 0)))
    (func (export "crash") unreachable)
    (func (export "_start")
      (drop (call $args_size (i32.const 32) (i32.const 4)))
      (drop (call $args (i32.const 64) (i32.const 0x1000)))
      (drop (call $environ_size (i32.const 32) (i32.const 12)))
      (drop (call $environ (i32.const 64) (i32.const 0x2000)))
      (drop (call $write (i32.const 1) (i32.const 0) (i32.const 2) (i32.const 32)))
      (call $exit (call $open (i32.const 3) (i32.const 0) (i32.const 16) (i32.const 4) (i32.const 1)
                              (i64.const 64) (i64.const 0) (i32.const 0) (i32.const 32))))
)wat";

TEST_F(cli, run_gives_a_wasi_program_only_what_is_named) {
    using namespace std::string_literals;
    constexpr int bad_descriptor = 8;
    module = folder.write("p.wat", wasi_program);
    EXPECT_THAT(run_oribi({"run", module}), ends(bad_descriptor, &ProgramResult::out, "p.wat\0"s));
    for (const char* engine : {"aot", "interpreter"}) {
        EXPECT_THAT(run_oribi({"run", "--dir", folder.path().string() + "::/w", "--env", "A=0", "--env", "A=1=2",
                               "--env", "B", "--engine", engine, module, "-x", ""},
                              {"B=3"}),
                    prints("p.wat\0-x\0\0A=1=2\0B=3\0"s));
        EXPECT_TRUE(remove(folder / "made"));
    }
    EXPECT_THAT(run_oribi({"run", "--dir", folder / "absent", module}), refuses("absent: No such file"));
    EXPECT_THAT(run_oribi({"run", "--dir", "::/w", module}), refuses("expected HOST or HOST::GUEST"));
}

TEST_F(cli, a_function_takes_the_words_after_the_file) {
    EXPECT_THAT(run_oribi({"run", "--invoke", "add", module, "40", "2"}), prints("42\n"));
    EXPECT_THAT(run_oribi({"run", "--invoke=add", module, "-40", "-2"}), prints("-42\n"));
    EXPECT_THAT(run_oribi({"run", "--invoke", "scale", module, "-1", "-inf", "-.5"}), prints("inf\n"));
    EXPECT_THAT(run_oribi({"run", "--invoke", "add", "--", module, "1", "2"}), prints("3\n"));
    EXPECT_THAT(run_oribi({"run", "--invok", "add", module}), refuses("--invok"));
    EXPECT_THAT(run_oribi({"run", "--invoke"}), refuses("--invoke"));
    EXPECT_THAT(run_oribi({"run", "--"}), refuses("FILE is required"));
}

TEST_F(cli, every_word_after_the_file_is_the_programs) {
    module = folder.write("p.wat", wasi_program);
    const auto seen = [&](std::vector<std::string> words) {
        words.insert(words.begin(), {"run", module});
        std::string text = run_oribi(words).out;
        std::ranges::replace(text, '\0', ' ');
        return text;
    };
    EXPECT_EQ(seen({"-x", "--unknown=1", "[1,2]", "-"}), "p.wat -x --unknown=1 [1,2] - ");
    EXPECT_EQ(seen({"--env", "A=1", "--timeout", "5", "--help"}), "p.wat --env A=1 --timeout 5 --help ");
    EXPECT_EQ(seen({"first", "--", "--help"}), "p.wat first -- --help ");
    EXPECT_EQ(seen({"--", "--", "--help"}), "p.wat -- --help ");
    EXPECT_EQ(seen({"FILE", "", "validate"}), "p.wat FILE  validate ");
    (void)seen({"--dir", folder.path()});
    EXPECT_FALSE(exists(folder / "made"));
}

TEST_F(cli, run_gives_wasi_the_memory_that_is_exported_as_such) {
    module = ORIBI_SOURCE_DIR "/tests/data/wasm3/two_memories.wasm";
    for (const char* engine : {"aot", "baseline", "interpreter"})
        EXPECT_THAT(run_oribi({"run", "--engine", engine, module}), prints("second"));
}

TEST_F(cli, run_recurses_deeply_unless_it_is_told_not_to) {
    module = folder.write("deep.wat", R"wat((func $down (export "down") (param i32) (result i32)
        (if (result i32) (local.get 0)
          (then (i32.add (call $down (i32.sub (local.get 0) (i32.const 1))) (i32.const 1))) (else (i32.const 0)))))wat");
    for (const char* engine : {"aot", "baseline", "interpreter"})
        EXPECT_THAT(run_oribi({"run", "--engine", engine, "--invoke", "down", module, "499999"}), prints("499999\n"));
    const auto too_deep = ends(1, &ProgramResult::err, HasSubstr("call depth exceeded"));
    EXPECT_THAT(invoke("down", {"500000"}), too_deep);
    EXPECT_THAT(run_oribi({"run", "--max-call-depth", "2000000", "--invoke", "down", module, "1999999"}),
                prints("1999999\n"));
    EXPECT_THAT(run_oribi({"run", "--max-call-depth", "10", "--invoke", "down", module, "10"}), too_deep);
    EXPECT_THAT(run_oribi({"run", "--rules", "antelope", "--invoke", "down", module, "251"}), too_deep);
}

TEST_F(cli, run_limits_the_heap_and_names_the_objects_that_it_gets) {
    module = ORIBI_SOURCE_DIR "/tests/data/wasm3/bytes.wasm";
    const auto make = [&](const char* limit, const char* bytes) {
        return run_oribi({"run", "--max-heap-mb", limit, "--invoke", "make", module, bytes});
    };
    EXPECT_THAT(make("1", "1000000"), prints("arrayref\n"));
    EXPECT_THAT(make("1", "1048576"), ends(1, &ProgramResult::err, HasSubstr("the limit is 1048576 bytes")));
    EXPECT_THAT(make("9000", "-1"), ends(1, &ProgramResult::err, HasSubstr("the limit is 4026531840 bytes")));
}

TEST_F(cli, a_dash_reads_the_module_from_standard_input) {
    const auto shell = [&](const std::string& line) { return run_program({"sh", "-c", line, oribi_path(), module}); };
    EXPECT_THAT(shell(R"(cat "$1" | "$0" run --invoke add - 40 2)"), prints("42\n"));
    EXPECT_THAT(shell(R"(echo '(func)' | "$0" validate -)"), prints(HasSubstr("-: valid, with 1 function")));
    EXPECT_THAT(shell(R"("$0" compile - --emit ir < "$1")"), prints(HasSubstr("addrspace(256)")));
    EXPECT_THAT(shell(R"("$0" compile - --emit ir -o "$1" < "$1")"), refuses("overwrite the input"));
    EXPECT_THAT(shell(R"("$0" validate - --rules antelope < /dev/zero)"), refuses("-: the module is larger than"));
    EXPECT_THAT(shell(R"("$0" validate - <&-)"), refuses("-: Bad file descriptor"));
    expect_refused_everywhere("-", "offset");
}

TEST_F(cli, run_takes_a_program_from_before_preview_1) {
    std::string text{wasi_program};
    for (const std::string name = "wasi_snapshot_preview1"; text.find(name) != std::string::npos;)
        text.replace(text.find(name), name.size(), "wasi_unstable");
    EXPECT_THAT(run_oribi({"run", "--dir", folder.path(), folder.write("old.wat", text)}),
                prints(HasSubstr("old.wat")));
    EXPECT_TRUE(exists(folder / "made"));
}

TEST_F(cli, run_exits_as_a_wasi_program_does) {
    EXPECT_THAT(run_oribi({"run", module}), refuses("no function '_start' is exported, so name one with --invoke"));
    module = folder.write("p.wat", wasi_program);
    EXPECT_EQ(invoke("exit", {"42"}).status, 42);
    EXPECT_EQ(invoke("exit", {"-1"}).status, 255);
    EXPECT_EQ(invoke("exit", {"256"}).status, 1);
    EXPECT_THAT(invoke("crash"), ends(134, &ProgramResult::err, HasSubstr("unreachable")));
}

TEST_F(cli, run_initialises_a_reactor_once) {
    module = folder.write("r.wat", R"((global (mut i32) (i32.const 0))
        (func (export "_initialize") (global.set 0 (i32.add (global.get 0) (i32.const 7))))
        (func (export "get") (result i32) (global.get 0)))");
    EXPECT_THAT(invoke("get"), prints("7\n"));
    // With no `_start`, that is all there is to run.
    module = folder.write("r.wat", R"((global (mut i32) (i32.const 0))
        (func (export "_initialize") (result i32) (global.set 0 (i32.add (global.get 0) (i32.const 7))) (global.get 0)))");
    EXPECT_THAT(run_oribi({"run", module}), prints("7\n"));
    EXPECT_THAT(invoke("_initialize"), prints("7\n"));
}

TEST_F(cli, run_stops_at_its_timeout_and_profiles) {
    module = folder.write("spin.wat", R"((func $spinner (export "_start") (loop (br 0))))");
    EXPECT_THAT(run_oribi({"run", "--timeout", "100ms", "--profile", module}),
                ends(134, &ProgramResult::err, AllOf(HasSubstr("deadline"), testing::ContainsRegex("%[^\n]*spinner"))));
    for (const char* time : {"soon", "0", "nan", "1 s", "2d"})
        EXPECT_THAT(run_oribi({"run", "--timeout", time, module}), refuses("expected a time"));
}

TEST_F(cli, only_a_terminal_gets_a_progress_bar) {
    const std::string slow = folder.write("slow", "#!/bin/sh\nsleep 0.7\nexec '" ORIBI_BIN_DIR "/oribi-compile'\n");
    std::filesystem::permissions(slow, std::filesystem::perms::owner_all);
    const std::string command = "'" ORIBI_BIN_DIR "/oribi' compile '" + module + "'";
    EXPECT_THAT(run_program({"script", "-qec", command, "/dev/null"}, {"ORIBI_COMPILE=" + slow}),
                prints(HasSubstr("compiling [")));
    EXPECT_THAT(run_oribi({"compile", module}, {"ORIBI_COMPILE=" + slow}), ends(0, &ProgramResult::err, ""));
}

TEST_F(cli, compiled_output_runs_from_the_cache_and_without_it) {
    const std::string cache = "ORIBI_CACHE_DIR=" + (folder / "cache").string(), output = folder / "out.oribi";
    const std::vector<std::string> run{"run", "--invoke", "add", output, "1", "2"};
    EXPECT_THAT(run_oribi({"compile", module, "-o", output}, {cache}), prints(""));
    EXPECT_THAT(run_oribi(run, {cache}), prints("3\n"));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator{folder / "cache"}, {}), 1);
    EXPECT_THAT(run_oribi(run), prints("3\n"));

    std::string content = read_text(output);
    expect_refused_everywhere(folder.write("cut.oribi", content.substr(0, 24)), "but has 8");
    content[4] = 9;
    expect_refused_everywhere(folder.write("future.oribi", content), "version 9");
}

TEST_F(cli, compile_shows_antelope_builtins_inline) {
    module = folder.write("m.wat", R"((import "env" "__multi3" (func $f (param i32 i64 i64 i64 i64))) (memory 1)
        (func (export "f") (param i64 i64) (call $f (i32.const 16) (local.get 0) (i64.const 0) (local.get 1) (i64.const 0))))");
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "asm", "--rules", "antelope"}), prints(HasSubstr("mul")));
}

TEST_F(cli, the_rules_decide_how_code_behaves) {
    module = folder.write("grow.wat", R"((memory 1) (func (export "f") (result i32) (memory.grow (i32.const 600))))");
    EXPECT_THAT(run_oribi({"run", "--invoke", "f", module}), prints("1\n"));
    EXPECT_THAT(run_oribi({"run", "--invoke", "f", "--rules", "antelope", module}), prints("-1\n"));
}

TEST_F(cli, text_is_read_as_editors_save_it) {
    module = folder.write("saved", "\xef\xbb\xbf;; A comment\r\n" + std::string{sample});
    EXPECT_THAT(invoke("add", {"2", "3"}), prints("5\n"));
}

TEST_F(cli, validate_applies_the_chosen_rules) {
    EXPECT_THAT(run_oribi({"validate", module}), prints(HasSubstr("valid, with 4 functions, 0 imports and 4 exports")));
    module = folder.write("big.wat", "(module (table 2000 funcref))");
    EXPECT_THAT(run_oribi({"validate", module}), prints(HasSubstr("valid")));
    EXPECT_THAT(run_oribi({"validate", module, "--rules", "antelope"}), refuses("table"));
    EXPECT_THAT(run_oribi({"validate", module, "--rules", "antelope-legacy"}), refuses("table"));
}

TEST_F(cli, validate_refuses_the_tables_that_run_would) {
    EXPECT_THAT(run_oribi({"validate", folder.write("m.wat", "(table 9999999 funcref) (table 1 externref)")}),
                prints(HasSubstr("valid")));
    expect_refused_everywhere(
        folder.write("m.wat", R"((table 9999999 funcref) (table 2 externref) (func (export "f")))"),
        "limit of 10000000");
}

TEST_F(cli, compile_fails_if_it_can_keep_no_native_code) {
    const std::string output = folder / "out.oribi";
    EXPECT_THAT(run_oribi({"compile", module}, {"ORIBI_CACHE_DIR="}), refuses("there is no code cache"));
    EXPECT_THAT(run_oribi({"compile", module, "-o", output}, {"ORIBI_CACHE_DIR=" + module}),
                refuses("could not be kept"));
    EXPECT_FALSE(std::filesystem::exists(output));
    EXPECT_EQ(run_oribi({"compile", module, "-o", output}, {"ORIBI_CACHE_DIR="}).status, 0);
}

TEST_F(cli, compile_shows_accesses_through_gs) {
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "ir"}), prints(HasSubstr("addrspace(256)")));
    const std::string output = folder.write("out.s", "old");
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "asm", "-o", output}), prints(""));
    EXPECT_THAT(read_text(output), HasSubstr("%gs:"));
}

TEST_F(cli, compile_loses_no_file_when_it_fails) {
    const std::string output = folder.write("out.s", "precious");
    EXPECT_THAT(run_oribi({"compile", folder / "absent", "--emit", "asm", "-o", output}), refuses("absent"));
    EXPECT_EQ(read_text(output), "precious");
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "asm", "-o", module}), refuses("overwrite the input"));
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "asm", "-o", folder / "no/out.s"}),
                refuses("no/out.s: No such file"));
}

TEST_F(cli, the_environment_places_the_cache) {
    const auto run_with = [&](const std::string& setting) {
        return run_oribi({"run", "--invoke", "nothing", "--engine", "aot", module}, {setting});
    };
    for (const auto& [variable, below] :
         {std::pair{"ORIBI_CACHE_DIR", ""}, std::pair{"XDG_CACHE_HOME", "oribi"}, std::pair{"HOME", ".cache/oribi"}}) {
        EXPECT_THAT(run_with(variable + ("=" + (folder / variable).string())), ends(0, &ProgramResult::err, ""));
        EXPECT_FALSE(is_empty(folder / variable / below)) << variable;
    }
    EXPECT_THAT(run_with("ORIBI_CACHE_DIR=" + module), ends(0, &ProgramResult::err, HasSubstr("Not a directory")));
    EXPECT_THAT(run_with("ORIBI_CACHE_DIR="), ends(0, &ProgramResult::err, ""));
}

TEST_F(cli, a_missing_compiler_is_named) {
    const std::string absent = folder / "absent";
    EXPECT_THAT(run_oribi({"compile", module, "--emit", "ir"}, {"ORIBI_COMPILE=" + absent}), refuses(absent));
}

TEST_F(cli, the_worker_tells_a_person_what_it_is) {
    EXPECT_THAT(run_program({ORIBI_BIN_DIR "/oribi-compile"}), refuses("use `oribi compile`"));
    EXPECT_THAT(run_program({ORIBI_BIN_DIR "/oribi-compile", "--version"}), prints(HasSubstr("LLVM")));
}

TEST_F(cli, a_bad_module_is_refused_with_its_file_place_and_cause) {
    const auto whole = wat(sample);
    expect_refused_everywhere(folder / "absent.wasm", "No such file or directory");
    expect_refused_everywhere(folder.path(), "Is a directory");
    expect_refused_everywhere(folder.write("empty.wasm", ""), "offset");
    expect_refused_everywhere(folder.write("page.wasm", "<html>Not found</html>"), "offset");
    expect_refused_everywhere(folder.write("cut.wasm", std::span{whole}.first(whole.size() / 2)), "offset");
    expect_refused_everywhere(folder.write("typo.wat", "(module\n  (func (i32.cnst 1)))"), "line 2, column 10");
    expect_refused_everywhere(folder.write("name.wat", "(module (func (call $absent)))"), "$absent");
    expect_refused_everywhere(folder.write("type.wat", "(module (func (result i32) (i64.const 1)))"), "i64");
}

TEST_F(cli, text_that_crashes_the_assembler_is_refused) {
    std::string deep = "(func ";
    for (int depth = 0; depth < 1'000'000; ++depth) deep += "block ";
    expect_refused_everywhere(folder.write("deep.wat", deep), "");
    expect_refused_everywhere(folder.write("quote.wat", R"((module quote "a"))"), "");
}

TEST_F(cli, a_module_cannot_write_terminal_escapes) {
    module = folder.write("sly.wat", R"((module (func (export "\1b[2J") unreachable)))");
    EXPECT_THAT(invoke("f"), refuses(R"(\x1b[2J)"));
    EXPECT_THAT(invoke("\x1b[2J"), ends(1, &ProgramResult::err, Not(HasSubstr("\x1b"))));
    for (const char* kind : {"ir", "asm"})
        EXPECT_THAT(run_oribi({"compile", module, "--emit", kind}), prints(Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace oribi::test
