#include "support/pipeline.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace oribi {
namespace {

class Pipeline {
public:
    explicit Pipeline(const Stages& stages) : stages_{stages} {}

    void run_in_turn() {
        Lock lock{mutex_};
        while (can_decode()) {
            decode(lock);
            if (can_execute()) execute(lock);
            if (can_verify()) verify(lock);
        }
    }

    void run_threaded() {
        const std::jthread helper{[this] { assist(); }};
        Lock lock{mutex_};
        while (!execution_over()) {
            // Where hashes and signatures take longer than the actions, this thread shares that work.
            if (can_execute())
                execute(lock);
            else if (can_decode())
                decode(lock);
            else if (can_verify())
                verify(lock);
            else
                changed_.wait(lock);
        }
    }

    void rethrow() const {
        for (const Progress* stage : {&verified_, &executed_, &decoded_})
            if (stage->failure) std::rethrow_exception(stage->failure);
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    struct Progress {
        std::size_t count = 0;
        std::exception_ptr failure;
        bool is_running = false;
    };

    void assist() {
        Lock lock{mutex_};
        while (can_verify() || verified_.is_running || !execution_over()) {
            // The executor must never run dry, and otherwise the oldest batch is the one to free.
            if (can_decode() && (!can_verify() || decoded_.count - executed_.count < 2))
                decode(lock);
            else if (can_verify())
                verify(lock);
            else
                changed_.wait(lock);
        }
    }

    [[nodiscard]] bool halted() const { return executed_.failure || verified_.failure; }
    [[nodiscard]] bool can_decode() const {
        return !halted() && more_ && !decoded_.is_running && decoded_.count - verified_.count < Stages::ring_size;
    }
    [[nodiscard]] bool can_execute() const { return !halted() && executed_.count < decoded_.count; }
    [[nodiscard]] bool can_verify() const {
        return !verified_.failure && !verified_.is_running && verified_.count < executed_.count;
    }
    [[nodiscard]] bool execution_over() const { return halted() || (!more_ && !can_execute()); }

    void decode(Lock& lock) {
        bool more = false;
        step(lock, decoded_, [&](std::size_t place) { more = stages_.decode(place); });
        more_ = more;
        if (!more) --decoded_.count;
    }
    void execute(Lock& lock) { step(lock, executed_, stages_.execute); }
    void verify(Lock& lock) { step(lock, verified_, stages_.verify); }

    void step(Lock& lock, Progress& progress, const auto& stage) {
        const std::size_t place = progress.count % Stages::ring_size;
        std::exception_ptr failure;
        progress.is_running = true;
        lock.unlock();
        try {
            stage(place);
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        progress = {progress.count + 1, failure};
        changed_.notify_all();
    }

    const Stages& stages_;
    std::mutex mutex_;
    std::condition_variable changed_;
    Progress decoded_;
    Progress executed_;
    Progress verified_;
    bool more_ = true;
};

}  // namespace

void run_pipeline(const Stages& stages, bool threaded) {
    Pipeline pipeline{stages};
    threaded ? pipeline.run_threaded() : pipeline.run_in_turn();
    pipeline.rethrow();
}

}  // namespace oribi
