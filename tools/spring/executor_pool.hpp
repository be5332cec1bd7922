#pragma once

#include <oribi/executor.hpp>

#include <list>
#include <mutex>

namespace oribi::spring {

/// As many executors as have ever run at once. A node's read-only threads come and go, so none belongs to a thread.
class ExecutorPool {
public:
    /// Takes the one that was returned last, whose memory is the likeliest to be in the cache.
    class Lease {
    public:
        explicit Lease(ExecutorPool& pool) : pool_{pool} {
            const std::scoped_lock lock{pool.mutex_};
            if (pool.idle_.empty()) pool.idle_.emplace_back(pool.engine_);
            held_.splice(held_.begin(), pool.idle_, pool.idle_.begin());
        }
        Lease(const Lease&) = delete;
        Lease& operator=(const Lease&) = delete;

        ~Lease() {
            const std::scoped_lock lock{pool_.mutex_};
            pool_.idle_.splice(pool_.idle_.begin(), held_);
        }

        [[nodiscard]] Executor& executor() noexcept { return held_.front(); }

    private:
        ExecutorPool& pool_;
        std::list<Executor> held_;
    };

    explicit ExecutorPool(Engine engine) : engine_{std::move(engine)} {}

private:
    Engine engine_;
    std::mutex mutex_;
    std::list<Executor> idle_;
};

}  // namespace oribi::spring
