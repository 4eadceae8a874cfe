// The files that the program carries within itself.
#pragma once

#include <map>
#include <string>

namespace layoutbench {

using file_texts = std::map<std::string, std::string>;

/// The library as it was when the program was built, so that a kernel file's views are the
/// program's own; kernel_files/rtc; the starter; and the headers that modules need. By their paths
/// in the repository.
const file_texts& embedded_files();

/// Those, and stand-ins for the headers that NVRTC lacks or cannot read.
const file_texts& headers_for_nvrtc();

/// What a compiler's -I must name to find <layouts/all.cuh>.
std::string library_folder();

}  // namespace layoutbench
