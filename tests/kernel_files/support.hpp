// Runs the program on kernel files, as a user would.
#pragma once

#include <sys/wait.h>

#include <cstdlib>

#include "benchmarks/common/words.hpp"
#include "tests/program/support.hpp"

namespace layoutbench {

inline std::string shipped(const std::string& name) {
  return std::string(SHIPPED_KERNELS) + "/" + name + ".cu";
}

/// A kernel file in which `body` is on line 7, with `row` and its number `r`.
inline std::string kernel_with(const std::string& body, const std::string& result = "float") {
  return "template <class Rows>\n__global__ void kernel(Rows rows" +
         (result.empty() ? "" : ", " + result + "* out") + R"() {
  const size_t n = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (n >= rows.rows()) return;
  const size_t r = layouts::row_for(rows, n);
  auto row = rows[r];
)" + body +
         "\n}\n";
}

class CommandLine : public testing::Test {
 protected:
  /// Runs it in the folder, and keeps both its streams in `output`.
  int shell(const std::string& command) {
    const std::string whole =
        "cd " + shell_quote(folder.path("")) + " && { " + command + "; } >output 2>&1";
    const int status = std::system(whole.c_str());  // NOLINT(bugprone-command-processor)
    output = folder.read("output");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int program(const std::string& arguments) {
    return shell(shell_quote(PROGRAM) + " " + arguments);
  }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
    static_cast<void>(folder.write(name, text));
  }

  /// The command with which a printed program says to build it.
  std::string save_program(const std::string& name, const std::string& code) const {
    write("run_" + name + ".cu", code);
    const std::size_t first = code.find("nvcc");
    return "PATH=" + shell_quote(NVCC_FOLDER) + ":$PATH " +
           code.substr(first, code.find(" && ") - first);
  }

  scratch_folder folder;
  std::string output;
};

}  // namespace layoutbench
