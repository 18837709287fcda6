/* The model's part of Blue Gene/Q's header of this name: where a process runs. */
#ifndef TEST_BGQ_LOCATION_H
#define TEST_BGQ_LOCATION_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t NetFlags;
    uint8_t Anodes, Bnodes, Cnodes, Dnodes, Enodes; /* of the block */
    uint8_t Acoord, Bcoord, Ccoord, Dcoord, Ecoord; /* in the block */
} Personality_Networks_t;

typedef struct {
    Personality_Networks_t Network_Config;
} Personality_t;

/* The flag of a dimension that wraps. */
#define ND_ENABLE_TORUS(dimension) (UINT64_C(1) << (43 - (dimension)))

/* The job's part of the block. */
typedef struct {
    struct {
        uint8_t a, b, c, d, e;
    } corner, shape;
} BG_JobCoords_t;

int Kernel_GetPersonality(Personality_t *personality, size_t size);
uint32_t Kernel_JobCoords(BG_JobCoords_t *job);

/* The number of this process on its node, and the hardware threads of a process. Thread 0 has the
 * highest bit. */
uint32_t Kernel_MyTcoord(void);
uint64_t Kernel_ThreadMask(uint32_t process);

#endif
