/* offline_measurement: the measurement blocks of an input, on stored configurations. */
#include "input/ensemble.h"

static bool work(program *p, failure *why)
{
    return ensemble_run(p, NULL, NULL, why);
}

int main(int argc, char **argv)
{
    static const program_definition offline_measurement = {
        PROGRAM_MEASURE, "offline_measurement", "Make measurements on stored configurations.",
        "offline_measurement.input", work};
    return program_main(argc, argv, &offline_measurement);
}
