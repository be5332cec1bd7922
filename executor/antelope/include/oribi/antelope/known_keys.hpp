#pragma once

#include <oribi/antelope/transaction.hpp>

#include <memory>

namespace oribi::antelope {

class KeyMemo;

/// Public keys that were recovered before a contract asks for them, so that another thread can do that work. A key is
/// found only by the very signature and digest that it came from, so a wrong guess changes no result. One thread uses
/// it at a time.
class ORIBI_API KnownKeys {
public:
    KnownKeys();
    KnownKeys(KnownKeys&& other) noexcept;
    KnownKeys& operator=(KnownKeys&& other) noexcept;
    ~KnownKeys();

    /// Recovers what the action's contract is likely to ask for: the signer of an Ethereum transaction in its data.
    void guess(const Action& action);
    void clear() noexcept;
    [[nodiscard]] std::size_t size() const noexcept;

private:
    friend class Runner;
    std::unique_ptr<KeyMemo> memo_;
};

}  // namespace oribi::antelope
