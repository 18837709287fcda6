/* The model's part of Blue Gene/Q's header of this name, and of those that it includes: memory
 * regions, injection FIFOs, the base address table and descriptors. Members in lower case are the
 * model's own. Results are 0 for success unless a comment says otherwise. */
#ifndef TEST_BGQ_MU_H
#define TEST_BGQ_MU_H

#include <stddef.h>
#include <stdint.h>

enum { BGQ_MU_NUM_INJ_FIFOS_PER_SUBGROUP = 8, BGQ_MU_NUM_DATA_COUNTERS_PER_SUBGROUP = 8 };

/* A barrier for memory, which orders the messaging unit's accesses too. */
void ppc_msync(void);

/* It may begin before the memory that was asked for. */
typedef struct {
    size_t Bytes;
    void *BaseVa, *BasePa;
} Kernel_MemoryRegion_t;

uint32_t Kernel_CreateMemoryRegion(Kernel_MemoryRegion_t *region, void *start, size_t bytes);
uint32_t Kernel_DestroyMemoryRegion(Kernel_MemoryRegion_t *region);

typedef struct {
    uint32_t subgroup;
} MUSPI_BaseAddressTableSubGroup_t;

/* The queries list what is free. */
int32_t Kernel_QueryBaseAddressTable(uint32_t subgroup, uint32_t *count, uint32_t *ids);
int32_t Kernel_AllocateBaseAddressTable(uint32_t subgroup, MUSPI_BaseAddressTableSubGroup_t *table,
                                        uint32_t count, uint32_t *ids, uint32_t for_system);
int32_t Kernel_DeallocateBaseAddressTable(MUSPI_BaseAddressTableSubGroup_t *table, uint32_t count,
                                          uint32_t *ids);

typedef struct model_fifo MUSPI_InjFifo_t;

typedef struct {
    uint32_t subgroup;
} MUSPI_InjFifoSubGroup_t;

typedef struct {
    uint32_t RemoteGet : 1, System : 1, Priority : 1;
} Kernel_InjFifoAttributes_t;

enum { KERNEL_INJ_FIFO_DEACTIVATE, KERNEL_INJ_FIFO_ACTIVATE };

int32_t Kernel_QueryInjFifos(uint32_t subgroup, uint32_t *count, uint32_t *ids);
int32_t Kernel_AllocateInjFifos(uint32_t subgroup, MUSPI_InjFifoSubGroup_t *fifos, uint32_t count,
                                uint32_t *ids, Kernel_InjFifoAttributes_t *attributes);
int32_t Kernel_InjFifoInit(MUSPI_InjFifoSubGroup_t *fifos, uint32_t id,
                           Kernel_MemoryRegion_t *region, uint64_t offset, uint64_t last_byte);
int32_t Kernel_InjFifoActivate(MUSPI_InjFifoSubGroup_t *fifos, uint32_t count, uint32_t *ids,
                               uint32_t activate);
int32_t Kernel_DeallocateInjFifos(MUSPI_InjFifoSubGroup_t *fifos, uint32_t count, uint32_t *ids);
MUSPI_InjFifo_t *MUSPI_IdToInjFifo(int id, MUSPI_InjFifoSubGroup_t *fifos);

/* The number of the descriptor in its FIFO, from 1 on; UINT64_MAX if that is full. */
uint64_t MUSPI_InjFifoInject(MUSPI_InjFifo_t *fifo, void *descriptor);

typedef struct {
    uint8_t at[5];
} MUHWI_Destination_t;

enum {
    MUHWI_DESCRIPTOR_PRE_FETCH_ONLY_NO = 0,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_AM = 1 << 15,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_AP = 1 << 14,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_BM = 1 << 13,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_BP = 1 << 12,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_CM = 1 << 11,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_CP = 1 << 10,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_DM = 1 << 9,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_DP = 1 << 8,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_EM = 1 << 7,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_EP = 1 << 6,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL0 = 1 << 5,
    MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL1 = 1 << 4,
    MUHWI_PACKET_USE_DETERMINISTIC_ROUTING = 0,
    MUHWI_PACKET_VIRTUAL_CHANNEL_DETERMINISTIC = 0x20,
    MUHWI_PACKET_DIRECT_PUT_IS_NOT_PACED = 0
};

typedef struct {
    struct {
        uint32_t Pre_Fetch_Only;
        uint64_t Payload_Address, Message_Length, Torus_FIFO_Map;
        MUHWI_Destination_t Dest;
    } Base;
    struct {
        uint8_t Hints_ABCD, Misc1, Misc2;
        uint16_t Skip;
    } Pt2Pt;
    struct {
        uint16_t Rec_Payload_Base_Address_Id;
        uint64_t Rec_Payload_Offset;
        uint16_t Rec_Counter_Base_Address_Id;
        uint64_t Rec_Counter_Offset;
        uint8_t Pacing;
    } DirectPut;
} MUSPI_Pt2PtDirectPutDescriptorInfo_t;

typedef struct {
    _Alignas(32) uint64_t source;
    uint64_t bytes, payload_offset, counter_offset;
    uint16_t payload_entry, counter_entry, ports;
    MUHWI_Destination_t destination;
    int ticket;
} MUHWI_Descriptor_t;

int MUSPI_CreatePt2PtDirectPutDescriptor(MUHWI_Descriptor_t *descriptor,
                                         MUSPI_Pt2PtDirectPutDescriptorInfo_t *info);

#endif
