// oribi-compile: the only program that links LLVM. An engine starts it and talks to it over a socket.

#include "compiler/codegen/compiler.hpp"
#include "compiler/service/sandbox.hpp"
#include "compiler/service/serve.hpp"

#include <sys/stat.h>

#include <cstdio>

int main(int argc, char** argv) {
    using namespace oribi;
    if (argc == 2 && std::string_view{argv[1]} == "--version") {
        std::printf("oribi-compile %s, LLVM %s\n", ORIBI_VERSION, codegen::llvm_version().c_str());
        return 0;
    }
    if (struct stat input{}; argc > 1 || ::fstat(service::worker_socket, &input) != 0 || !S_ISSOCK(input.st_mode)) {
        std::fputs("oribi-compile is a worker that Oribi starts itself. To compile a file, use `oribi compile`.\n",
                   stderr);
        return 2;
    }
    return service::serve<codegen::Compiler>(service::enter_sandbox);
}
