/* arch/machine.h: the instruction set, threads and ranks that kernels run on. */
#ifndef ARCH_MACHINE_H
#define ARCH_MACHINE_H

#include "arch/instruction_sets.h"
#include "arch/transport.h"

/* HALF stores 16 bits a number and computes in single precision. */
typedef enum { PRECISION_DOUBLE, PRECISION_SINGLE, PRECISION_HALF, PRECISIONS } precision_type;

/* Unpacking 16 bits saves time only with vectors of integers. */
#define PRECISION_FASTEST (CPU_HAS_INTEGER_VECTORS ? PRECISION_HALF : PRECISION_SINGLE)

#define ISA_ENUMERATOR(name, ...) ISA_##name,
typedef enum { FOR_EACH_ISA(ISA_ENUMERATOR, ) ISA_COUNT } instruction_set;

enum { MAX_LANES = DEVICE_VECTOR_BYTES / sizeof(float) };

typedef struct device device;

typedef struct {
    instruction_set isa;
    int threads;
    comm *ranks;            /* borrowed */
    device *device;         /* NULL if kernels run on the processor */
    const put_method *puts; /* for halos; NULL if they all go by MPI */
} machine;

/* Fails unless every rank has the instruction set. Collective. */
bool machine_open(machine *on, instruction_set isa, int threads, comm *ranks, failure *why);
void machine_close(const machine *on);

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } device_choice;

/* The fastest instruction set that all ranks' processors have; it needs no closing. With threads =
 * 0, follow OMP_NUM_THREADS, or else take this rank's share of its node. Collective. */
machine machine_of_processors(comm *ranks, int threads);

/* Open the instruction set named by MAXTWIST_ARCH, or else those processors or the GPUs: for
 * DEVICE_AUTO the latter if each rank has its own. If they were looked for in vain, `why` says so
 * after a success too, and is otherwise empty. MAXTWIST_TRANSPORT is followed too. Collective. */
bool machine_choose(machine *chosen, comm *ranks, int threads, device_choice wanted, failure *why);

/* Whether that choice could be a device, as far as is known before MPI starts. */
bool machine_may_be_device(void);

/* Of the instruction set, or of the device. */
const char *machine_name(const machine *on);

/* The bytes that fields can take on the device, or on the whole node. */
double machine_memory(const machine *on);

/* Each rank's share of them, within the limits of its job and process. Collective. */
double machine_memory_of_a_rank(const machine *on);

/* Whether every rank has twice so many bytes for its fields: on its device, or given the same share
 * of its node's memory as of the processors. Collective. */
bool machine_has_room(const machine *on, double bytes);

/* Return when all kernels launched so far have run. Only a clock needs this. */
void machine_wait(const machine *on);

static inline bool isa_is_device(instruction_set isa)
{
    return isa >= ISA_emulated;
}

const char *isa_name(instruction_set isa);
int isa_vector_bytes(instruction_set isa);

const char *precision_name(precision_type precision);

/* The size of the numbers that arithmetic is done in. */
int precision_real_bytes(precision_type precision);

/* The rounding error of a stored number, relative to the largest on its site. */
double precision_epsilon(precision_type precision);

#endif
