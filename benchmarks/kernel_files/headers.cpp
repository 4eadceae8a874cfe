#include "benchmarks/kernel_files/headers.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "benchmarks/common/words.hpp"
#include "benchmarks/folders.hpp"

namespace layoutbench {
namespace {

/// libcu++ has the parts of the standard library that work on a GPU.
void add_standard_headers(file_texts& to) {
  const auto add = [&](const std::string& name, std::string_view from) {
    to[name] = fmt::format(
        "#pragma once\n#include <cuda/std/cstddef>\n#include <cuda/std/{}>\n"
        "namespace std {{ using namespace ::cuda::std; }}\n",
        from);
  };
  for (const char* name : {"array", "bit", "cassert", "climits", "complex", "concepts", "cstddef",
                           "cstdint", "cstdlib", "functional", "iterator", "limits", "numbers",
                           "numeric", "optional", "span", "tuple", "type_traits", "utility"}) {
    add(name, name);
  }
  add("algorithm", "__algorithm_");
  to["cstdio"] = "namespace std { using ::printf; }\n";
  to["cstring"] = "namespace std { using ::memcpy; using ::memset; }\n";
  to["initializer_list"] = "";
  to["cfloat"] = R"(#pragma once
#define FLT_EPSILON 0x1p-23F
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define DBL_EPSILON 0x1p-52
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
)";
  for (const std::string name :
       {"assert", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string"}) {
    to[name + ".h"] = "#include <c" + name + ">\n";
  }
  to["cuda.h"] = "";
}

/// NVRTC has these functions built in. libcu++'s would clash with them after `using namespace std`.
void add_math(file_texts& to) {
  std::string& text = to["cmath"] = R"(#pragma once
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_SQRT2 1.41421356237309504880
#ifndef INFINITY
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#endif
)";
  for (const std::string& name : split_list("abs, acos, acosh, asin, asinh, atan, atan2, atanh, "
                                            "cbrt, ceil, copysign, cos, cosh, erf, "
                                            "erfc, exp, exp2, expm1, fabs, fdim, floor, fma, fmax, "
                                            "fmin, fmod, frexp, hypot, isfinite, "
                                            "isinf, isnan, ldexp, lgamma, llround, log, log10, "
                                            "log1p, log2, lround, modf, nearbyint, "
                                            "nextafter, pow, remainder, rint, round, signbit, sin, "
                                            "sinh, sqrt, tan, tanh, tgamma, trunc")) {
    text += "namespace std { using ::" + name + "; }\n";
  }
}

/// CUB's one header brings in its host calls too.
void add_cub(file_texts& to) {
  std::string& text = to["cub/cub.cuh"];
  for (const char* name :
       {"adjacent_difference", "discontinuity", "exchange", "histogram", "load", "merge_sort",
        "radix_rank", "radix_sort", "reduce", "run_length_decode", "scan", "shuffle", "store"}) {
    text += fmt::format("#include <cub/block/block_{}.cuh>\n", name);
  }
  for (const char* name : {"exchange", "load", "merge_sort", "reduce", "scan", "store"})
    text += fmt::format("#include <cub/warp/warp_{}.cuh>\n", name);
}

}  // namespace

const file_texts& headers_for_nvrtc() {
  static const file_texts all = [] {
    file_texts headers = embedded_files();
    add_standard_headers(headers);
    add_math(headers);
    add_cub(headers);
    return headers;
  }();
  return all;
}

std::string library_folder() {
  namespace fs = std::filesystem;
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const fs::path installed = prefix / LAYOUTBENCH_INSTALLED_HEADERS;
  return fs::exists(installed / "layouts/all.cuh") ? installed.string() : LAYOUTBENCH_SOURCE_FOLDER;
}

}  // namespace layoutbench
