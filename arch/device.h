/* arch/device.h: a GPU, real or emulated. Only kernels can touch its memory.
 *
 * Launches return at once, and run in order. Nothing here is collective but the exchange. */
#ifndef ARCH_DEVICE_H
#define ARCH_DEVICE_H

#include "arch/driver.h"
#include "arch/memory.h"

/* What the host has had to do so far. */
typedef struct {
    int64_t launches, waits;
    double bytes_copied;   /* in either direction, sums and halos aside */
    double seconds_waited; /* for kernels and halos */
} device_traffic;

/* The device for the rank at this place on its node. With `direct_mpi`, MPI can read its memory. */
device *device_open(const device_driver *driver, int place, bool direct_mpi, failure *why);
void device_close(device *d); /* NULL is ignored */

const device_facts *device_facts_of(const device *d);
device_traffic device_traffic_of(const device *d);
bool device_has_direct_mpi(const device *d);

/* Its memory. A block may be given back as soon as the last kernel that uses it is launched. */
memory_pool *device_pool(device *d);

/* The host's memory that it copies fastest. */
memory_pool *device_pinned_pool(device *d);

/* They follow the kernels launched so far, and return when they are done. */
void device_upload(device *d, void *to, const void *from, size_t bytes);
void device_download(device *d, void *to, const void *from, size_t bytes);

/* A copy of the host's bytes for the next launch, made without a wait. */
const void *device_lend(device *d, const void *data, size_t bytes);

/* Unless `sums` is NULL, the kernel's terms are added to it in the next device_wait. */
void device_launch(device *d, kernel_function *run, const void *args, size_t bytes,
                   kernel_range range, exact_sum sums[KERNEL_MAX_SUMS]);
void device_wait(device *d);

/* transport_start and transport_wait for a transport_between the device's buffers. Kernels that are
 * launched between the two run during the transfers. The transport's pool is the pinned one. */
void device_start_exchange(device *d);
void device_finish_exchange(device *d, transport *t, const exchange *x);

#endif
