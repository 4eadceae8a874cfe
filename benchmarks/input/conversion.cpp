#include "benchmarks/input/conversion.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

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

/// Whether one of its words is a number. The converter asks about a list such as [1, 2] itself.
bool holds_number(std::string line) {
  if (line.starts_with('[') && line.ends_with(']') && mentions(line, ",")) return false;
  std::ranges::replace_if(
      line, [](char letter) { return mentions(",;|()[]'\"", {&letter, 1}); }, ' ');
  return std::ranges::any_of(words_in(line),
                             [](const std::string& word) { return to_real(word).has_value(); });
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

  std::size_t of_edges = 0;
  std::size_t of_numbers = 0;
  std::size_t of_text = 0;
  std::ranges::replace(head, '\r', '\n');
  for (const std::string& line : lines_of(head)) {
    const std::string content = line.substr(0, line.find_first_of("#%"));
    const names words = words_in(content);
    if (words.empty()) continue;
    if (to_real(words[0]) && words.size() == 1 && of_edges == 0) return std::nullopt;
    if (words.size() > 1 && to_real(words[0]) && to_real(words[1]) && ++of_edges > 1)
      return "edges";
    ++(holds_number(content) ? of_numbers : of_text);
  }
  // Lengths that were printed as an array or a table must not be measured as text.
  return of_text > of_numbers ? std::optional("lines") : std::nullopt;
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
