/* tools/benchmark/model.h: benchmark --model. */
#ifndef TOOLS_BENCHMARK_MODEL_H
#define TOOLS_BENCHMARK_MODEL_H

/* The whole of a main function, one of whose arguments is --model. */
int model_main(int argc, char **argv);

#endif
