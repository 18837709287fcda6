/* The model's part of Blue Gene/Q's header of this name. */
#ifndef TEST_BGQ_ADDRESSING_INLINES_H
#define TEST_BGQ_ADDRESSING_INLINES_H

#include <spi/include/kernel/MU.h>

/* A physical address has 36 bits. An atomic one has the next bit set, and an operation in its
 * lowest three. */
#define MUHWI_ATOMIC_ADDRESS_INDICATOR (UINT64_C(1) << 36)
enum { MUHWI_ATOMIC_OPCODE_STORE_ADD = 2 };

uint64_t MUSPI_GetAtomicAddress(uint64_t physical, uint64_t operation);
int32_t MUSPI_SetBaseAddress(MUSPI_BaseAddressTableSubGroup_t *table, uint8_t id, uint64_t address);

#endif
