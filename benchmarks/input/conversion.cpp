#include "benchmarks/input/conversion.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "benchmarks/common/words.hpp"
#include "benchmarks/folders.hpp"
#include "benchmarks/input/numbers.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;

std::string name_of(number_kind kind) {
  return kind == number_kind::offsets ? "offsets" : "lengths";
}

/// Whether the name tells the converter the format. A test holds these lists to its own.
bool has_known_suffix(const fs::path& path) {
  static const names compressions{".gz", ".bgz", ".bz2", ".zst", ".lz4", ".xz"};
  static const names formats{".mtx",     ".tar", ".tgz",     ".npy",   ".npz",    ".csv",
                             ".tsv",     ".tab", ".parquet", ".pq",    ".arrow",  ".arrows",
                             ".feather", ".ipc", ".json",    ".jsonl", ".ndjson", ".geojson",
                             ".edges",   ".h5",  ".hdf5",    ".h5ad",  ".root",   ".edgelist",
                             ".fasta",   ".fa",  ".faa",     ".fna",   ".fastq",  ".fq"};
  const std::string suffix = lowercase(path.extension().string());
  // Compressed, even a file of lengths takes the converter, which then asks what it holds.
  return contains(formats, suffix) || contains(compressions, suffix);
}

/// The format that the start of a text file suggests, unless that is one number a line.
std::optional<std::string> format_by_content(const fs::path& path) {
  std::string head(std::size_t{1} << 14, '\0');
  std::ifstream in(path, std::ios::binary);
  in.read(head.data(), static_cast<std::streamsize>(head.size()));
  head.resize(static_cast<std::size_t>(in.gcount()));
  if (head.find('\0') != std::string::npos) return std::nullopt;
  if (lowercase(head).starts_with("%%matrixmarket")) return "mtx";
  if (head.starts_with('>')) return "fasta";

  std::optional<std::string> format;
  std::ranges::replace(head, '\r', '\n');
  std::istringstream lines(head);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line.substr(0, line.find_first_of("#%")));
    std::string first;
    std::string second;
    if (!(fields >> first)) continue;
    const bool several = static_cast<bool>(fields >> second);
    if (to_real(first) && !several) return std::nullopt;
    if (to_real(first) && to_real(second)) return "edges";
    if (first.find_first_not_of("0123456789,.;|") != std::string::npos) format = "lines";
  }
  return format;
}

/// The converter's arguments, if it can read the file.
std::optional<names> reading_arguments(const file_spec& file) {
  if (file.kind == number_kind::sizes) return {};
  std::error_code absent;
  const fs::file_status status = fs::status(file.path, absent);
  // Only a regular file can be read again, and a folder may be a Parquet data set.
  if (file.path == "-" || !(fs::is_regular_file(status) || fs::is_directory(status))) return {};
  names arguments{(file.path.starts_with('-') ? "./" : "") + file.path};
  if (!has_known_suffix(file.path)) {
    const auto format = format_by_content(file.path);
    if (!format) return {};
    arguments.insert(arguments.end(), {"--format", *format});
  }
  if (file.kind != number_kind::unstated) {
    arguments.insert(arguments.end(), {"--as", name_of(file.kind)});
  }
  return arguments;
}

/// The user's command, with standard input in the file's place.
names reading_standard_input(const file_spec& file, names arguments) {
  const std::string spec =
      file.kind == number_kind::unstated ? file.path : name_of(file.kind) + ":" + file.path;
  std::ranges::replace(arguments, spec, "-");
  std::ranges::replace(arguments, "--shape=" + spec, "--shape=-");
  return arguments;
}

std::string command_of(names words) {
  std::ranges::transform(words, words.begin(), shell_quote);
  return join(words, " ");
}

}  // namespace

std::string conversion_hint(const file_spec& file, const options& asked) {
  const auto arguments = reading_arguments(file);
  if (!arguments) return "";
  std::error_code absent;
  const std::string script = LAYOUTBENCH_SOURCE_FOLDER "/scripts/lengths.py";
  const bool has_script = fs::exists(script, absent);
  std::string hint = "\nTo convert it, run";  // scripts/run looks for these words
  hint += has_script ? ":\n  " + shell_quote(script)
                     : " this, after `pip install .` in the source folder:\n  layoutbench-lengths";
  hint += " " + command_of(*arguments) + (contains(asked.workloads, "spmv") ? " --indices" : "");
  if (contains(asked.shapes, "-")) return hint;  // which is taken
  return hint + " | " + command_of(reading_standard_input(file, asked.arguments));
}

}  // namespace layoutbench
