#include "support/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

namespace oribi {

FolderLock::FolderLock(const std::filesystem::path& folder, Wait wait) : path_{folder / "lock"} {
    std::error_code error;
    create_directories(folder, error);
    if (error) throw std::system_error{error, folder.string()};
    for (int tries = 0; wait == Wait::forever || tries < 100; ++tries) {
        Descriptor file{::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
        const bool ours = file && (::flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
        struct stat status{};
        if (!file || ::fstat(file.get(), &status) != 0)
            throw std::system_error{errno, std::generic_category(), folder.string()};
        // The one before may have removed the file since it was opened.
        if (ours && status.st_nlink != 0) {
            file_ = std::move(file);
            return;
        }
        if (wait == Wait::never) return;
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
    }
}

FolderLock::~FolderLock() {
    if (file_) ::unlink(path_.c_str());
}

void sync_folder(const std::filesystem::path& folder) {
    const Descriptor open{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!open || (::fsync(open.get()) != 0 && errno != EINVAL))
        throw std::system_error{errno, std::generic_category(), folder.string()};
}

}  // namespace oribi
