#include "arch/machine.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "arch/device.h"

#define NAME_OF(name, ...) #name,
#define LISTED_NAME_OF(name, ...) " " #name
#define BYTES_OF(name, bytes, ...) bytes,
#define AVAILABILITY_OF(name, bytes, available, ...) available,

const char *isa_name(instruction_set isa)
{
    static const char *const names[] = {FOR_EACH_ISA(NAME_OF, )};
    return names[isa];
}

static bool isa_available(instruction_set isa)
{
    const bool available[] = {FOR_EACH_ISA(AVAILABILITY_OF, )};
    return available[isa];
}

int isa_vector_bytes(instruction_set isa)
{
    static const int bytes[] = {FOR_EACH_ISA(BYTES_OF, )};
    return bytes[isa];
}

const char *precision_name(precision_type precision)
{
    static const char *const names[PRECISIONS] = {"double", "single", "16-bit"};
    return names[precision];
}

int precision_real_bytes(precision_type precision)
{
    return precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float);
}

double precision_epsilon(precision_type precision)
{
    static const double epsilon[PRECISIONS] = {DBL_EPSILON, FLT_EPSILON, 0x1p-14};
    return epsilon[precision];
}

static const device_driver *driver_of(instruction_set isa)
{
#ifdef HAVE_CUDA
    if (isa == ISA_cuda)
        return &cuda_driver;
#endif
    return isa == ISA_emulated ? &emulated_driver : NULL;
}

static bool wants_direct_mpi(void)
{
    const char *wanted = getenv("MAXTWIST_CUDA_MPI");
    return wanted && *wanted ? strcasecmp(wanted, "yes") == 0 : comm_reaches_gpu();
}

/* All ranks must agree, because the width of a vector fixes the order of sites in a halo. */
bool machine_open(machine *on, instruction_set isa, int threads, comm *ranks, failure *why)
{
    *on = (machine){isa, threads, ranks, NULL, isa_is_device(isa) ? NULL : transport_default()};
    if (isa_is_device(isa))
        on->device =
            device_open(driver_of(isa), comm_place_on_node(ranks, 0), wants_direct_mpi(), why);
    const bool here = isa_is_device(isa)
                          ? on->device || FAIL(why, "no GPU can be used: %s", why->text)
                          : isa_available(isa) || FAIL(why, "the processor lacks it");
    const bool everywhere = comm_agree(ranks, here, why);
    if (!everywhere)
        machine_close(on);
    return everywhere;
}

void machine_close(const machine *on)
{
    device_close(on->device);
}

enum { NONE_NAMED = -1, UNKNOWN_NAMED = ISA_COUNT };

static int isa_named(const char *name)
{
    if (!name || !*name)
        return NONE_NAMED;
    int isa = 0;
    while (isa < UNKNOWN_NAMED && strcasecmp(name, isa_name(isa)) != 0)
        isa++;
    return isa;
}

bool machine_may_be_device(void)
{
    const int named = isa_named(getenv("MAXTWIST_ARCH"));
    return named == NONE_NAMED ? ISA_COUNT - 1 != ISA_emulated : isa_is_device(named);
}

static bool find_named(int *named, const comm *ranks, failure *why)
{
    const char *wanted = getenv("MAXTWIST_ARCH");
    *named = isa_named(wanted);
    const bool known =
        *named != UNKNOWN_NAMED ||
        FAIL(why, "MAXTWIST_ARCH is '%s'; choose one of%s", wanted, FOR_EACH_ISA(LISTED_NAME_OF, ));
    comm_broadcast(ranks, named, sizeof *named);
    return comm_agree(ranks, known, why);
}

static bool open_named(machine *on, device_choice wanted, failure *why)
{
    const char *name = isa_name(on->isa);
    if (wanted == (isa_is_device(on->isa) ? DEVICE_CPU : DEVICE_GPU))
        return FAIL(why, "MAXTWIST_ARCH asks for %s, and the input for Device = %s; drop one", name,
                    wanted == DEVICE_CPU ? "cpu" : "gpu");
    return machine_open(on, on->isa, on->threads, on->ranks, why) ||
           FAIL(why, "MAXTWIST_ARCH asks for %s, but %s; unset it", name, why->text);
}

/* A job laid out for the processors would crawl if all its ranks queued for one GPU. */
static bool open_gpu(machine *on, device_choice wanted, failure *why)
{
    const instruction_set gpu = ISA_COUNT - 1;
    if (gpu == ISA_emulated)
        return wanted == DEVICE_GPU && FAIL(why, "this build has no CUDA");
    if (!machine_open(on, gpu, on->threads, on->ranks, why))
        return false;
    const int place = comm_place_on_node(on->ranks, device_facts_of(on->device)->identity);
    if (wanted == DEVICE_GPU || comm_max(on->ranks, place) == 0)
        return true;
    machine_close(on);
    return FAIL(why,
                "no GPU is used, since there are more ranks than GPUs; start one rank for each");
}

machine machine_of_processors(comm *ranks, int threads)
{
    const int share = comm_processor_share(ranks);
    if (threads == 0) {
        threads = omp_get_max_threads();
        if (!getenv("OMP_NUM_THREADS") && threads > share)
            threads = share > 1 ? share : 1;
    }
    machine on;
    failure lacking;
    for (int isa = ISA_emulated - 1; !machine_open(&on, isa, threads, ranks, &lacking);)
        isa--;
    return on;
}

static bool open_chosen(machine *chosen, comm *ranks, int threads, device_choice wanted,
                        failure *why)
{
    const machine processors = machine_of_processors(ranks, threads);
    int named;
    if (!find_named(&named, ranks, why))
        return false;
    *why = (failure){""};
    *chosen = processors;
    chosen->isa = named < 0 ? processors.isa : (instruction_set)named;
    if (named >= 0)
        return open_named(chosen, wanted, why);
    if (wanted != DEVICE_CPU && open_gpu(chosen, wanted, why))
        return true;
    *chosen = processors;
    return wanted != DEVICE_GPU || FAIL(why, "the input asks for Device = gpu, but %s", why->text);
}

bool machine_choose(machine *chosen, comm *ranks, int threads, device_choice wanted, failure *why)
{
    if (!open_chosen(chosen, ranks, threads, wanted, why))
        return false;
    const bool ok = transport_choose(&chosen->puts, ranks, why);
    if (!ok)
        machine_close(chosen);
    return ok;
}

const char *machine_name(const machine *on)
{
    return on->device ? device_facts_of(on->device)->name : isa_name(on->isa);
}

double machine_memory(const machine *on)
{
    return on->device ? device_facts_of(on->device)->memory : memory_installed();
}

/* The least of any rank, if none takes more than this part of its node. */
static double memory_of_a_rank(const machine *on, double part_of_node)
{
    const double sharers = 1 + comm_place_on_node(on->ranks, 0); /* the last rank counts all */
    const double of_node = fmin(part_of_node, 1 / sharers) * memory_installed();
    const double of_host =
        fmin(fmin(of_node, memory_limit_of_job() / sharers), memory_limit_of_process());
    return -comm_max(on->ranks, -(on->device ? machine_memory(on) : of_host));
}

double machine_memory_of_a_rank(const machine *on)
{
    return memory_of_a_rank(on, 1);
}

bool machine_has_room(const machine *on, double bytes)
{
    const double processors = fmax(1, comm_processor_share(on->ranks));
    return 2 * bytes <= memory_of_a_rank(on, processors / (double)sysconf(_SC_NPROCESSORS_ONLN));
}

void machine_wait(const machine *on)
{
    if (on->device)
        device_wait(on->device);
}
