// Crosses both installed libraries: native code from the installed compiler calls an Antelope host function, whose
// error comes back through the core.

#include <oribi/antelope/antelope.hpp>

#include <cstdio>

int main() {
    using namespace oribi;
    // (module (import "env" "abort" (func)) (func (export "apply") (param i64 i64 i64) (call 0)))
    constexpr std::string_view hex =
        "0061736d01000000010a0260000060037e7e7e00020d0103656e760561626f7274000003020101"
        "070901056170706c7900010a0601040010000b";
    std::vector<std::byte> wasm(hex.size() / 2);
    if (!antelope::parse_hex(hex, wasm)) return 1;
    antelope::admit(wasm, {});

    const Engine engine{{.strategy = Strategy::aot}};
    const antelope::Contract contract{engine, wasm};
    if (const CompileStatus status = contract.module().wait(); status.state != CompileState::optimised) {
        std::printf("no native code: %s\n", status.reason.c_str());
        return 1;
    }
    try {
        constexpr antelope::Name nobody{};
        Executor{engine}.run(contract.apply(), {nobody, nobody, nobody});
    } catch (const antelope::Error& error) {
        return error.name() == "abort_called" ? 0 : 1;
    }
    return 1;
}
