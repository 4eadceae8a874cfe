#include "benchmarks/common/safe_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "benchmarks/common/errors.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

class open_file {
 public:
  open_file(const fs::path& path, int flags)
      : descriptor_(::open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666)) {
    check(descriptor_ >= 0);
  }
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() { ::close(descriptor_); }

  void write(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = ::write(descriptor_, text.data(), text.size());
      check(written >= 0 || errno == EINTR);
      if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  void sync() const { check(::fsync(descriptor_) == 0); }

 private:
  int descriptor_;
};

/// A new file beside `target`, which vanishes unless it is put in the target's place.
class draft {
 public:
  explicit draft(const fs::path& target)
      : target_(target),
        path_(target.parent_path() / (".layoutbench-" + std::to_string(::getpid()) + ".tmp")),
        file_(path_, O_CREAT | O_TRUNC | O_NOFOLLOW) {}
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;
  ~draft() { ::unlink(path_.c_str()); }

  void replace_target(std::string_view text) const {
    file_.write(text);
    file_.sync();
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    fs::rename(path_, target_);
  }

 private:
  fs::path target_;
  fs::path path_;
  open_file file_;
};

/// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// A device or a pipe cannot be replaced. Nor can a file that the shell opened for us, which
/// /dev/stdout may be: the rest of our output would be lost.
bool is_stream(const fs::path& path) {
  return fs::is_other(path) || path == "/dev/stdout" || path == "/dev/stderr" ||
         path.parent_path() == "/dev/fd";
}

fs::path partial_name(fs::path path) {
  return path.replace_extension(".partial" + path.extension().string());
}

bool same_file(const fs::path& a, const fs::path& b) {
  struct stat first{};
  struct stat second{};
  if (::stat(a.c_str(), &first) == 0 && ::stat(b.c_str(), &second) == 0) {
    // A terminal, a socket or /dev/null can serve twice.
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
           !S_ISCHR(first.st_mode) && !S_ISSOCK(first.st_mode);
  }
  const auto resolved = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(follow_links(path)));
  };
  return !fs::exists(a) && !fs::exists(b) && resolved(a) == resolved(b);
}

}  // namespace

bool may_overwrite(const std::string& path, const std::string& other) try {
  return same_file(path, other) || (fs::exists(path) && same_file(partial_name(path), other));
} catch (const fs::filesystem_error&) {
  return false;  // whoever opens it says why
}

void require_writable(const std::string& path) {
  try {
    if (fs::is_directory(path)) throw std::system_error(EISDIR, std::generic_category());
    if (fs::exists(path)) check(::access(path.c_str(), W_OK) == 0);
    if (!is_stream(path)) const draft trial(follow_links(path));
  } catch (const std::system_error& error) {
    throw usage_error("cannot write " + path + ": " + error.code().message());
  }
}

std::string save(const std::string& path, std::string_view text, bool complete) {
  fs::path target = path;
  try {
    if (is_stream(target)) {
      open_file(target, O_APPEND).write(text);
    } else {
      if (!complete && fs::exists(target)) target = partial_name(target);
      draft(follow_links(target)).replace_target(text);
    }
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + target.string());
  }
  return target.string();
}

}  // namespace layoutbench
