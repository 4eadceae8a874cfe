#include "benchmarks/kernel_files/kernel_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "benchmarks/kernel_files/compiler_output.hpp"
#include "benchmarks/kernel_files/opaque_layouts.hpp"

namespace layoutbench {
namespace {

namespace fs = std::filesystem;
using diagnostics = std::vector<diagnostic>;

constexpr const char* value = spelled_element;
constexpr const char* make_elements =
    "layoutbench::rtc::make_elements<layoutbench::rtc::value, layoutbench::rtc::element_maker>";
constexpr const char* no_kernel =
    "no `kernel` takes the rows. Its form is `template <class Rows> __global__ void kernel(Rows "
    "rows, float* out)`, where `out` may point to any plain type or be left out. It has no other "
    "parameters: use constants, or __device__ variables that `__global__ void setup()` fills";
constexpr const char* how_to_split =
    "Under soa and tiled, row[i] gives a copy of the element. To change a member, write `element e "
    "= row[i]; e.x = 1; row[i] = e;` or `layouts::field<&element::x>(row[i]) = 1;`.";
constexpr const char* how_to_name_members =
    "is ranked under aos alone, since the members of its struct cannot be found. After the struct, "
    "name them: `template <> inline constexpr auto "
    "layouts::fields_of<element> = layouts::fields<&element::x, &element::y>;`.";

std::string read_source(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw usage_error(path + ": cannot open it: " + std::generic_category().message(errno));
  if (fs::is_directory(path)) throw usage_error(path + ": it is a folder");
  std::string text;
  if (std::getline(in, text, '\0'); !in.eof())
    throw usage_error(path + ": it is not text in UTF-8; if it is in UTF-16, save it again");
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

std::string kernel_name(const view_kind& view) { return "::kernel<" + view.spelled(value) + ">"; }

std::string survey_name(const view_kind& view) {
  return "layoutbench::rtc::survey_warps<" + view.spelled(value) + ", ::threads_per_row>";
}

/// The file name that our lines for a view are given, which shows whose an error in them is.
std::string marker(const view_kind& view) { return "<view " + view.spelled("") + ">"; }

/// Whether the text names the view, as the compiler spells it among a template's arguments.
bool names_view(std::string_view text, const view_kind& view) {
  if (view.layout == borrowed_layout) return mentions(text, "=layouts::csr_view<");
  return mentions(text, "=layouts::" + view.layout + (view.only_matrices ? "_matrices" : "") +
                            "_view<") &&
         (!view.capacity || mentions(text, fmt::format(", {}UL>", *view.capacity)));
}

bool concerns(const diagnostic& error, const view_kind& view) {
  return mentions(error.text, marker(view)) || names_view(error.text, view);
}

bool is_about_our_use(std::string_view line) {
  return mentions(line, "<view ") || mentions(line, "__nv_name_map");
}

bool is_in_our_code(const diagnostic& error) {
  const std::string_view line = error.first_line();
  return is_about_our_use(line) || mentions(line, "benchmarks/kernel_files/") ||
         line.starts_with("ptxas");
}

/// A message as the user should see it: from their own lines, or else without its place.
std::string shown(const diagnostic& error, const std::string& path) {
  std::string_view message = error.message();
  if (is_about_our_use(error.first_line()) || mentions(error.text, "::kernel<View>")) {
    return path + ": " + (mentions(error.text, "setup") ? "setup must be __global__" : no_kernel);
  }
  if (is_in_our_code(error)) {
    for (const std::string_view lead : {"static assertion failed with ", "#error directive: "}) {
      if (message.starts_with(lead)) message = trim(message.substr(lead.size()), "\"");
    }
    return path + ": " + std::string(message);
  }
  std::string text = error.text;
  for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos;)
    text.replace(at, std::strlen(value), "element");
  if (mentions(message, "cannot open source file")) {
    text +=
        "\nName the folders of your own headers with --include. There are no headers for the host, "
        "such as <vector>: put what needs them under #ifndef __CUDACC_RTC__.";
  }
  if (mentions(message, "_view<") && mentions(message, "has no member"))
    text += "\nThere are rows.rows() rows, and rows[r] has size() elements, from rows[r][0].";
  return text;
}

class file_compiler {
 public:
  file_compiler(kernel_file& file, const std::string& type)
      : file_(file), type_(spelled_type(type)), declarations_(declarations_for(type)) {}

  void run(const std::vector<view_kind>& views) {
    std::vector<kernel_build> split;
    for (const view_kind& view : views)
      (view.fields.empty() ? file_.builds : split).push_back({view});
    compile_builds();
    if (file_.element.is_one_number() || split.empty()) return;
    if (file_.element.bytes > largest_opaque_bytes) return;  // it is about to be refused
    if (!file_.facts.element_splits) {
      file_.only_aos = file_.path + " " + how_to_name_members;
      return;
    }
    const std::vector<kernel_build> plain = file_.builds;
    file_.builds.insert(file_.builds.end(), split.begin(), split.end());
    const compiled_code code = compile(file_.source + instances(), kernels(), file_.settings);
    if (code.ok) return take(code);
    file_.builds = plain;
    const diagnostics errors = errors_in(code.log);
    file_.only_aos =
        fmt::format("{} is ranked under aos alone, since it does not compile otherwise: {}. {}",
                    file_.path, errors.empty() ? code.log : in_one_line(errors[0]), how_to_split);
  }

 private:
  /// NVRTC's threads take turns, and most of its time goes to the headers. So all views share one
  /// program, and those that fail are taken out of it.
  void compile_builds() {
    for (;;) {
      file_.source = fmt::format(
          "{}\n\n#define LAYOUTBENCH_TYPE {}\n#include \"benchmarks/kernel_files/rtc/after.cuh\"\n",
          file_alone(), type_);
      const compiled_code code = compile(file_.source + instances(), kernels(), file_.settings);
      if (code.ok) return take(code);
      const diagnostics errors = errors_in(code.log);
      if (errors.empty()) throw usage_error(file_.path + " does not compile:\n" + code.log);
      if (!borrow_element(errors) && !drop_views(errors)) refuse_whole_file(errors);
    }
  }

  [[nodiscard]] std::string file_alone() const {
    return fmt::format(
        "#include \"benchmarks/kernel_files/rtc/before.cuh\"\n{}{}#line 1 \"{}\"\n{}",
        declarations_, file_.borrows_element ? "using element = " + type_ + ";\n" : "", file_.path,
        text_);
  }

  [[nodiscard]] std::string instances() const {
    std::string source;
    bool described = false;
    for (const kernel_build& build : file_.builds) {
      if (!build.error.empty()) continue;
      const view_kind& view = build.view;
      source += fmt::format(
          "#line 1 \"{}\"\nstatic_assert(layoutbench::rtc::signature_for<{}>::is_right);\n",
          marker(view), view.spelled(value));
      if (std::exchange(described, true)) continue;
      source += fmt::format(R"(
__device__ auto layoutbench_facts = layoutbench::rtc::describe<{0}>();
__device__ auto layoutbench_element = layoutbench::rtc::tagged<{1}>();
__device__ auto layoutbench_result = layoutbench::rtc::tagged<layoutbench::rtc::result_for<{0}>>();
)",
                            view.spelled(value), value);
    }
    return source;
  }

  [[nodiscard]] names kernels() const {
    names all{make_elements, "::setup"};
    for (const kernel_build& build : file_.builds) {
      if (build.error.empty())
        all.insert(all.end(), {kernel_name(build.view), survey_name(build.view)});
    }
    return all;
  }

  bool borrow_element(const diagnostics& errors) {
    return errors[0].message() == "identifier \"element\" is undefined" &&
           !std::exchange(file_.borrows_element, true);
  }

  /// False if the errors are not those of some views.
  bool drop_views(const diagnostics& errors) {
    std::vector<kernel_build>& builds = file_.builds;
    const auto is_blamed = [&](const kernel_build& build) {
      return build.error.empty() && concerns(errors[0], build.view);
    };
    if (std::ranges::none_of(builds, is_blamed)) return false;
    for (kernel_build& build : builds) {
      diagnostics own = errors;
      std::erase_if(own, [&](const diagnostic& each) { return !concerns(each, build.view); });
      if (own.empty()) continue;
      // A function that the kernel calls shows its error once, though all views may share it.
      if (&build == &builds.front() && mentions(own[0].text, "detected during:")) refuse(own);
      build.error = in_one_line(own[0]);
      if (first_views_errors_.empty()) first_views_errors_ = own;
    }
    if (std::ranges::count(builds, "", &kernel_build::error) == 0) refuse(first_views_errors_);
    return true;
  }

  [[nodiscard]] std::string in_one_line(const diagnostic& error) const {
    const std::string text = shown(error, file_.path);
    return text.substr(0, text.find('\n'));
  }

  /// A missing brace would show in whatever follows the file, so the file gets a try on its own.
  [[noreturn]] void refuse_whole_file(const diagnostics& errors) const {
    const diagnostics alone = errors_in(compile(file_alone(), {}, file_.settings).log);
    refuse(alone.empty() ? diagnostics{errors[0]} : alone);
  }

  [[noreturn]] void refuse(const diagnostics& errors) const {
    if (is_in_our_code(errors[0])) throw usage_error(shown(errors[0], file_.path));
    constexpr std::size_t most_shown = 5;
    names texts;
    for (const diagnostic& each : errors) {
      if (texts.size() < most_shown && !is_in_our_code(each))
        add_once(texts, shown(each, file_.path));
    }
    throw usage_error(file_.path + " does not compile:\n" + join(texts, "\n"));
  }

  void take(const compiled_code& code) {
    file_facts& facts = file_.facts;
    std::vector<std::byte> bytes = initial_bytes(code.ptx, "layoutbench_facts");
    bytes.resize(sizeof(facts));
    std::memcpy(&facts, bytes.data(), sizeof(facts));
    if (has_dynamic_shared_memory(code.ptx) && facts.shared_bytes_per_thread == 0) {
      throw usage_error(file_.path +
                        ": it has an `extern __shared__` array, so give its size, as in "
                        "constexpr int shared_bytes_per_thread = sizeof(float);");
    }
    file_.element = {facts.element, initial_bytes(code.ptx, "layoutbench_element")};
    if (facts.result.bytes > 0)
      file_.result.emplace(facts.result, initial_bytes(code.ptx, "layoutbench_result"));
    file_.element_name = facts.has_element ? "element" : type_;
    file_.declarations =
        declarations_ + (file_.borrows_element ? "using element = " + type_ + ";\n" : "");
    file_.calls_row_for = mentions(code.ptx, "row_for_is_called");
    file_.cubin = code.cubin;
    file_.variables = variables_in_use(code.ptx);
    if (facts.make_element_arguments > 0)
      file_.make_elements_symbol = code.symbols.at(make_elements);
    if (!mentions(code.symbols.at("::setup"), "layoutbench"))
      file_.setup_symbol = code.symbols.at("::setup");
    for (kernel_build& build : file_.builds) {
      if (!build.error.empty()) continue;
      build.symbol = code.symbols.at(kernel_name(build.view));
      build.survey_symbol = code.symbols.at(survey_name(build.view));
    }
  }

  kernel_file& file_;
  std::string type_;
  std::string declarations_;
  std::string text_ = read_source(file_.path);
  diagnostics first_views_errors_;
};

}  // namespace

std::string view_kind::spelled(const std::string& element) const {
  if (layout == borrowed_layout) return "layouts::csr_view<" + element + ", unsigned>";
  const std::string view =
      fmt::format("layouts::{}_view<{}{}>", layout,
                  fields.empty() ? element : fmt::format("layouts::{}<{}>", fields, element),
                  capacity ? fmt::format(", {}", *capacity) : "");
  return only_matrices ? "layouts::matrix_view<" + view + ">" : view;
}

const kernel_build& kernel_file::build_for(const view_kind& view) const {
  const auto found = std::ranges::find(builds, view, &kernel_build::view);
  if (found == builds.end())
    throw skipped(view.fields.empty() ? "kernel files run on the library's own layouts only"
                                      : "it runs under aos only");
  if (!found->error.empty()) throw skipped("it does not compile: " + found->error);
  return *found;
}

kernel_file compile_kernel_file(const named_file& source, const std::string& type,
                                const std::vector<view_kind>& views, compiler_settings settings) {
  kernel_file file{source, std::move(settings)};
  names& folders = file.settings.include_folders;
  folders.insert(folders.begin(), fs::absolute(file.path).parent_path());
  file_compiler(file, type).run(views);
  return file;
}

}  // namespace layoutbench
