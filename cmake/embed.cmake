# Run at build time: writes the texts of FILES, which are relative to SOURCE, and the configuration
# in GENERATED, to OUTPUT as C++.
set(entries "")
function(embed folder path)
  file(READ ${folder}/${path} text)
  set(entries "${entries}      {\"${path}\", R\"embedded(${text})embedded\"},\n" PARENT_SCOPE)
endfunction()
foreach(path ${FILES})
  embed(${SOURCE} ${path})
endforeach()
embed(${GENERATED} benchmarks/config.hpp)
file(WRITE ${OUTPUT} "#include \"benchmarks/kernel_files/headers.hpp\"

const layoutbench::file_texts& layoutbench::embedded_files() {
  static const file_texts files{
${entries}  };
  return files;
}
")
