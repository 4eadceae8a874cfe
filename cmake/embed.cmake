# Run at build time: writes the texts of FILES, which are relative to SOURCE, to OUTPUT as C++.
set(entries "")
foreach(path ${FILES})
  file(READ ${SOURCE}/${path} text)
  string(APPEND entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"benchmarks/kernel_files/headers.hpp\"

const layoutbench::file_texts& layoutbench::embedded_files() {
  static const file_texts files{
${entries}  };
  return files;
}
")
