#include "tests/support/program.hpp"

#include "tests/support/temp_dir.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <ostream>

namespace oribi::test {
namespace {

void check(int error, const std::string& program) {
    if (error != 0) throw std::system_error{error, std::generic_category(), "running " + program};
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const ProgramResult& result) {
    return stream << "status " << result.status << "\nout: " << result.out << "\nerr: " << result.err;
}

ProgramResult run_program(std::vector<std::string> command, std::vector<std::string> settings) {
    const TempDir home;
    const std::string& program = command.at(0);

    std::vector<std::string> words{
        "env", "-u", "XDG_CACHE_HOME", "-u", "ORIBI_CACHE_DIR", "HOME=" + home.path().string()};
    std::ranges::move(settings, std::back_inserter(words));
    words.insert(words.end(), command.begin(), command.end());
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

    posix_spawn_file_actions_t files;
    check(::posix_spawn_file_actions_init(&files), program);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner{
        &files, ::posix_spawn_file_actions_destroy};
    const auto redirect = [&](int descriptor, const std::filesystem::path& file, int mode) {
        check(::posix_spawn_file_actions_addopen(&files, descriptor, file.c_str(), mode, 0600), program);
    };
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, home / "out", O_WRONLY | O_CREAT);
    redirect(STDERR_FILENO, home / "err", O_WRONLY | O_CREAT);

    pid_t pid = 0;
    int status = 0;
    check(::posix_spawnp(&pid, arguments[0], &files, nullptr, arguments.data(), environ), program);
    check(::waitpid(pid, &status, 0) == pid ? 0 : errno, program);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(home / "out"),
            read_text(home / "err")};
}

std::string oribi_path() { return ORIBI_BIN_DIR "/oribi"; }

ProgramResult run_oribi(std::vector<std::string> arguments, std::vector<std::string> settings) {
    arguments.insert(arguments.begin(), oribi_path());
    return run_program(std::move(arguments), std::move(settings));
}

}  // namespace oribi::test
