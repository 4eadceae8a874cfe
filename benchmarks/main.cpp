#include "benchmarks/run.hpp"

int main(int argc, char** argv) { return layoutbench::run(argc, argv, layoutbench::built_in()); }
