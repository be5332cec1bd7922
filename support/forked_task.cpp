#include "support/forked_task.hpp"

#include "support/blocked_signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <climits>

namespace oribi {
namespace {

/// What an answer starts with. All of it is one write, which a pipe neither splits nor holds up.
constexpr char returned = '+', threw = '-';

std::string answer_of(const std::function<std::string()>& work) try {
    return returned + work();
} catch (const std::exception& error) {
    return threw + std::string{error.what()};
}

/// It must never return or unwind into the copy of its caller.
[[noreturn]] void be_child(pid_t parent, int pipe, const std::function<std::string()>& work) noexcept {
    constexpr int kept = STDERR_FILENO + 1;
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent || ::dup2(pipe, kept) < 0) ::_exit(1);
    // Others wait for the parent to close its locks and pipes.
    ::closefrom(kept + 1);
    const std::string answer = answer_of(work).substr(0, PIPE_BUF);
    ::_exit(::write(kept, answer.data(), answer.size()) < 0 ? 1 : 0);
}

}  // namespace

ForkedTask::ForkedTask(const std::function<std::string()>& work) {
    std::array<int, 2> ends{};
    check_call(::pipe2(ends.data(), O_CLOEXEC));
    answer_ = Descriptor{ends[0]};
    const Descriptor childs_end{ends[1]};
    const pid_t parent = ::getpid();
    const BlockedSignals blocked;
    child_ = check_call(::fork());
    if (child_ == 0) be_child(parent, childs_end.get(), work);
}

ForkedTask::~ForkedTask() { std::ignore = TEMP_FAILURE_RETRY(::waitpid(child_, nullptr, 0)); }

bool ForkedTask::done() const {
    // The pipe closes when the child has given back its memory, which is later than its answer.
    pollfd watched{.fd = answer_.get()};
    return check_call(TEMP_FAILURE_RETRY(::poll(&watched, 1, 0))) != 0;
}

std::optional<std::string> ForkedTask::result() {
    std::string answer(PIPE_BUF, '\0');
    answer.resize(check_call(TEMP_FAILURE_RETRY(::read(answer_.get(), answer.data(), answer.size()))));
    if (answer.empty()) return std::nullopt;
    if (answer.front() == threw) throw std::runtime_error{answer.substr(1)};
    return answer.substr(1);
}

}  // namespace oribi
