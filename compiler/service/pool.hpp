#pragma once

#include "compiler/service/job.hpp"

namespace oribi::service {

/// The workers, their queue and the thread that runs both. Any thread may use it, and callbacks too.
class Pool : public std::enable_shared_from_this<Pool> {
public:
    explicit Pool(ServiceOptions options);
    ~Pool();

    [[nodiscard]] const ServiceOptions& options() const noexcept;
    [[nodiscard]] CodeCache& cache() noexcept;

    /// Throws `std::system_error` if the thread cannot start.
    void submit(std::shared_ptr<Job> job);
    /// An interest in that job was withdrawn or has a new priority.
    void reconsider(const CacheKey& key);
    void want_all_after(std::chrono::nanoseconds delay, const CacheKey& key, std::weak_ptr<Interest> interest);
    /// Ends the workers and fails the jobs.
    void stop();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oribi::service
