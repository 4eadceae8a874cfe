// What the tests of the program's input and output share.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "benchmarks/input/options.hpp"

namespace layoutbench {

inline testing::AssertionResult has(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos)
         << "looking for \"" << part << "\" in:\n"
         << text;
}

/// The message of the usage_error that `action` throws, or nothing.
template <class Action>
std::string usage_error_of(const Action& action) {
  try {
    action();
  } catch (const usage_error& error) {
    return error.what();
  }
  return "";
}

/// An empty folder that is removed afterwards.
class scratch_folder {
 public:
  scratch_folder() { std::filesystem::create_directory(root_); }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(root_); }

  [[nodiscard]] std::string path(const std::string& name) const { return root_ / name; }

  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(path(name)) << text;
    return path(name);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream in(path(name));
    return {std::istreambuf_iterator<char>(in), {}};
  }

  [[nodiscard]] auto files() const {
    return std::distance(std::filesystem::directory_iterator(root_), {});
  }

 private:
  std::filesystem::path root_ =
      testing::TempDir() + "layoutbench_test_" + std::to_string(::getpid());
};

}  // namespace layoutbench
