# Run at each build: writes the commit to OUTPUT, and touches that file only if it has changed.
set(commit "$ENV{LAYOUTBENCH_COMMIT}")
if(NOT commit)
  execute_process(COMMAND git --git-dir=${SOURCE}/.git --work-tree=${SOURCE}
                          describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define LAYOUTBENCH_GIT_COMMIT \"${commit}\"\n")
