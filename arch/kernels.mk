## The kernel sources, compiled for each of arch/instruction_sets.h in each precision. NAME.c becomes
## NAME.SET.PRECISION.lo, and `make kernels-SET` builds a processor's set.

kernels = lattice/blocks_kernels.c lattice/linear_kernels.c operators/coarse_kernels.c operators/hopping_kernels.c
double_kernels = $(kernels) lattice/halo_kernels.c lattice/links_kernels.c lattice/loops_kernels.c \
	lattice/random_kernels.c lattice/slices_kernels.c operators/clover_kernels.c

generic_flags = -DKERNEL_ISA_GENERIC
sse2_flags = -DKERNEL_ISA_SSE2 -msse2
avx2_flags = -DKERNEL_ISA_AVX2 -mavx2 -mfma
avx512_flags = -DKERNEL_ISA_AVX512 -mavx512f -mavx512dq -mprefer-vector-width=512
neon_flags = -DKERNEL_ISA_NEON
vsx_flags = -DKERNEL_ISA_VSX
qpx_flags = -DKERNEL_ISA_QPX -mcpu=a2q
emulated_flags = -DKERNEL_ISA_EMULATED -ftls-model=initial-exec
cuda_flags = -DKERNEL_ISA_CUDA

## For Blue Gene/Q, clang 11 crashes in its own prefetching, and on loads that update their address.
bgq_flags = -mllvm -enable-ppc-prefetching=false -mllvm -disable-ppc-preinc
AM_CFLAGS += $(if $(filter qpx,$(CPU_SETS)),$(bgq_flags))

double_flags = -DKERNEL_DOUBLE
single_flags = -DKERNEL_SINGLE
half_flags = -DKERNEL_HALF

objects_of = $(double_kernels:.c=.$1.double.lo) $(kernels:.c=.$1.single.lo) $(kernels:.c=.$1.half.lo)
source_of = $(firstword $(subst ., ,$1)).c
variant_flags = $(foreach part,$(wordlist 2,3,$(subst ., ,$@)),$($(part)_flags)) \
	-MD -MP -MT $@ -MF $(@:.lo=.d)

host_sets = $(CPU_SETS) emulated
host_objects = $(foreach set,$(host_sets),$(call objects_of,$(set)))
kernel_objects = $(host_objects) $(cuda_objects)

libmaxtwist_la_LIBADD += $(kernel_objects)
libmaxtwist_la_DEPENDENCIES = $(kernel_objects)
EXTRA_DIST = $(double_kernels) arch/probe_kernels.c
CLEANFILES = $(kernel_objects:.lo=.d)
-include $(kernel_objects:.lo=.d)

.SECONDEXPANSION:
$(host_objects): $$(call source_of,$$@)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(LTCOMPILE) $(variant_flags) -c -o $@ $<

$(addprefix kernels-,$(host_sets)): kernels-%: $$(call objects_of,$$*)

## Each object comes with ptxas's report on its registers, in NAME.cuda.PRECISION.ptxas.
if CUDA
cuda_objects = arch/probe_kernels.cuda.double.lo $(call objects_of,cuda)
libmaxtwist_la_SOURCES += arch/driver_cuda.c
libmaxtwist_la_LIBADD += $(CUDA_LIBS)
AM_CPPFLAGS += $(CUDA_CPPFLAGS)
CLEANFILES += $(cuda_objects:.lo=.ptxas)

$(cuda_objects): $$(call source_of,$$@)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(LIBTOOL) --quiet --tag=CC --mode=compile $(NVCC) -forward-unknown-to-host-compiler \
	-x cu -std=c++17 -O2 -fmad=false -fno-threadsafe-statics $(CUDA_GENCODE) $(NVCC_WERROR) $(NVCCFLAGS) \
	-I$(srcdir) $(CPPFLAGS) -DHAVE_CUDA $(variant_flags) --resource-usage -c -o $@ $< \
	2>$(@:.lo=.ptxas) || { cat $(@:.lo=.ptxas); exit 1; }
endif
