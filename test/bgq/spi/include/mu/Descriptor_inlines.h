/* The model's part of Blue Gene/Q's header of this name. */
#ifndef TEST_BGQ_DESCRIPTOR_INLINES_H
#define TEST_BGQ_DESCRIPTOR_INLINES_H

#include <spi/include/kernel/MU.h>

/* Coordinates count from the corner of the block, and not of the job. */
void MUSPI_SetUpDestination(MUHWI_Destination_t *destination, uint32_t a, uint32_t b, uint32_t c,
                            uint32_t d, uint32_t e);

#endif
