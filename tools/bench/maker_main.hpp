#pragma once

#include "tools/cli/command_line.hpp"

#include <cstdio>

namespace oribi::bench {

/// The `main` of a program that makes a chain. `make` throws `std::invalid_argument` with what it expected.
int maker_main(const char* usage, auto make) try {
    make();
    return cli::exit_success;
} catch (const std::invalid_argument& expected) {
    std::fprintf(stderr, "expected %s\n%s", expected.what(), usage);
    return cli::exit_bad_input;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return cli::exit_failed;
}

}  // namespace oribi::bench
