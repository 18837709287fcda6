ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(XML_CFLAGS) $(LAPACKE_CFLAGS)

## Without contraction, a result depends on the source alone and not on the optimiser.
AM_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno $(OPENMP_CFLAGS) \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR_CFLAGS)

lib_LTLIBRARIES = libmaxtwist.la
libmaxtwist_la_LIBADD = $(XML_LIBS) $(LAPACKE_LIBS)
libmaxtwist_la_SOURCES = \
	arch/anywhere.h \
	arch/comm.h \
	arch/device.c arch/device.h \
	arch/driver.h \
	arch/driver_emulated.c \
	arch/exact_sum.c arch/exact_sum.h \
	arch/failure.c arch/failure.h \
	arch/instruction_sets.h \
	arch/kernel.h \
	arch/kernel_thread.h \
	arch/kernel_vector.h \
	arch/lane_types.h \
	arch/lanes.h \
	arch/lanes_avx2.h \
	arch/lanes_avx512.h \
	arch/lanes_cuda.h \
	arch/lanes_emulated.h \
	arch/lanes_generic.h \
	arch/lanes_neon.h \
	arch/lanes_plain.h \
	arch/lanes_qpx.h \
	arch/lanes_sse2.h \
	arch/lanes_thread.h \
	arch/lanes_vector.h \
	arch/lanes_vsx.h \
	arch/launch.c arch/launch.h \
	arch/machine.c arch/machine.h \
	arch/memory.c arch/memory.h \
	arch/record.c arch/record.h \
	arch/shared_file.h \
	arch/timing.c arch/timing.h \
	arch/torus.h \
	arch/transport.c arch/transport.h arch/transport_mpi.h arch/transport_put.h \
	lattice/basis.c lattice/basis.h \
	lattice/blocks.c lattice/blocks.h \
	lattice/blocks_kernels.h \
	lattice/complex_lanes.h \
	lattice/coordinates.h \
	lattice/domains.c lattice/domains.h \
	lattice/factor.h \
	lattice/field.c lattice/field.h \
	lattice/field_data.h \
	lattice/halo.c lattice/halo.h \
	lattice/halo_kernels.h \
	lattice/halo_lanes.h \
	lattice/lattice.c lattice/lattice.h \
	lattice/layout.c lattice/layout.h \
	lattice/linear.c lattice/linear.h \
	lattice/linear_kernels.h \
	lattice/links.c lattice/links.h \
	lattice/links_kernels.h \
	lattice/loops.c lattice/loops.h \
	lattice/loops_kernels.h \
	lattice/parameters.h \
	lattice/process_grid.c lattice/process_grid.h \
	lattice/random.c lattice/random.h \
	lattice/random_kernels.h \
	lattice/ranlux.c lattice/ranlux.h \
	lattice/site_lanes.h \
	lattice/slices.c lattice/slices.h \
	lattice/slices_kernels.h \
	lattice/sources.c lattice/sources.h \
	lattice/spinor_lanes.h \
	lattice/stencil.c lattice/stencil.h \
	lattice/stout.c lattice/stout.h \
	lattice/su3_lanes.h \
	lattice/tile_lanes.h \
	lattice/torus_map.c lattice/torus_map.h \
	operators/clover.c operators/clover.h \
	operators/clover_kernels.h \
	operators/clover_lanes.h \
	operators/coarse.c operators/coarse.h \
	operators/coarse_kernels.h \
	operators/dirac.c operators/dirac.h \
	operators/gamma_lanes.h \
	operators/hopping.c operators/hopping.h \
	operators/hopping_kernels.h \
	operators/linop.h \
	operators/parameters.h \
	solvers/bicgstab.c solvers/bicgstab.h \
	solvers/cg.c solvers/cg.h \
	solvers/chebyshev.c solvers/chebyshev.h \
	solvers/chronology.c solvers/chronology.h \
	solvers/cr.c solvers/cr.h \
	solvers/cycle.c solvers/cycle.h \
	solvers/dense.c solvers/dense.h \
	solvers/eigcg.c solvers/eigcg.h \
	solvers/eigen.c solvers/eigen.h \
	solvers/factored.c solvers/factored.h \
	solvers/filter.c solvers/filter.h \
	solvers/gcr.c solvers/gcr.h \
	solvers/gmres.c solvers/gmres.h \
	solvers/hierarchy.c solvers/hierarchy.h \
	solvers/krylov.h \
	solvers/mode_parameters.h \
	solvers/multigrid.c solvers/multigrid.h \
	solvers/multigrid_plan.c solvers/multigrid_plan.h \
	solvers/multishift.c solvers/multishift.h \
	solvers/overlap.c solvers/overlap.h \
	solvers/parameters.h \
	solvers/pcg.c solvers/pcg.h \
	solvers/series.c solvers/series.h \
	solvers/sign.c solvers/sign.h \
	solvers/solver.c solvers/solver.h \
	solvers/spectrum.c solvers/spectrum.h \
	solvers/sumr.c solvers/sumr.h \
	solvers/zolotarev.c solvers/zolotarev.h \
	monomials/correction.c \
	monomials/determinant.c \
	monomials/gauge.c \
	monomials/monomial.c monomials/monomial.h \
	monomials/parameters.h \
	monomials/polynomial.c \
	monomials/rational.c \
	monomials/reweighting.c monomials/reweighting.h \
	integrators/dynamics.c integrators/dynamics.h \
	integrators/parameters.h \
	integrators/scheme.c integrators/scheme.h \
	integrators/trajectory.c integrators/trajectory.h \
	measurements/correlators.c measurements/correlators.h \
	measurements/flow.c measurements/flow.h \
	measurements/parameters.h \
	io/checkpoint.c io/checkpoint.h \
	io/chroma.c io/chroma.h \
	io/conversion.c io/conversion.h \
	io/eigen_files.c io/eigen_files.h \
	io/files.c io/files.h \
	io/gauge_file.c io/gauge_file.h \
	io/gauge_layout.h \
	io/history.c io/history.h \
	io/ildg.c io/ildg.h \
	io/inspection.c io/inspection.h \
	io/lime.c io/lime.h \
	io/lock.c io/lock.h \
	io/measurement_files.c io/measurement_files.h \
	io/milc.c \
	io/nersc.c \
	io/odd_record.c io/odd_record.h \
	io/openqcd.c \
	io/payload.c io/payload.h \
	io/propagator_file.c io/propagator_file.h \
	io/roots_file.c io/roots_file.h \
	io/scidac.c io/scidac.h \
	io/spinor_file.c io/spinor_file.h \
	io/text.c io/text.h \
	input/amend.c input/amend.h \
	input/approximations.c \
	input/blocks.c input/blocks.h \
	input/changes.c input/changes.h \
	input/describe.h \
	input/document.c input/document.h \
	input/ensemble.c input/ensemble.h \
	input/folder.c input/folder.h \
	input/footprint.c input/footprint.h \
	input/hmc.c input/hmc.h \
	input/invert.c input/invert.h \
	input/keys.c input/keys.h \
	input/limits.h \
	input/masses.c \
	input/measurements.c \
	input/messages.c input/messages.h \
	input/modes.c \
	input/multigrid.c \
	input/operators.c \
	input/position.c input/position.h \
	input/program.c input/program.h \
	input/quark.c \
	input/reader.c input/reader.h \
	input/review.c \
	input/reweighting.c \
	input/run.c input/run.h \
	input/theory.c input/theory.h \
	input/value.c input/value.h

if MPI
libmaxtwist_la_SOURCES += arch/comm_mpi.c arch/comm_mpi.h arch/shared_file_mpi.c \
	arch/transport_mpi.c arch/transport_shm.c
else
libmaxtwist_la_SOURCES += arch/comm_serial.c arch/shared_file_serial.c arch/transport_serial.c
endif

if CLIME
libmaxtwist_la_SOURCES += arch/record_clime.c
endif
if LEMON
libmaxtwist_la_SOURCES += arch/record_lemon.c
endif

include arch/kernels.mk

if SPI
noinst_LTLIBRARIES = arch/libspi.la
arch_libspi_la_SOURCES = arch/transport_spi.c
arch_libspi_la_CFLAGS = $(AM_CFLAGS) $(SPI_CFLAGS)
libmaxtwist_la_LIBADD += arch/libspi.la
libmaxtwist_la_DEPENDENCIES += arch/libspi.la
endif

LDADD = libmaxtwist.la
bin_PROGRAMS = bin/hmc_tm bin/invert bin/offline_measurement bin/benchmark bin/maxtwist
bin_hmc_tm_SOURCES = \
	hmc/action.c \
	hmc/attempt.c hmc/attempt.h \
	hmc/chain.h \
	hmc/intervals.c hmc/intervals.h \
	hmc/main.c \
	hmc/report.c hmc/report.h \
	hmc/reread.c hmc/reread.h \
	hmc/save.c \
	hmc/start.c \
	hmc/stop.c hmc/stop.h \
	hmc/writer.c hmc/writer.h
bin_invert_SOURCES = \
	invert/batch.c invert/batch.h \
	invert/inverter.c invert/inverter.h \
	invert/main.c \
	invert/modes.c invert/modes.h \
	invert/propagator.c invert/propagator.h \
	invert/reweight.c invert/reweight.h \
	invert/source.c invert/source.h
bin_offline_measurement_SOURCES = tools/offline_measurement.c
bin_benchmark_SOURCES = \
	tools/benchmark/communication.c tools/benchmark/communication.h \
	tools/benchmark/main.c \
	tools/benchmark/model.c tools/benchmark/model.h \
	tools/benchmark/scaling.c tools/benchmark/scaling.h \
	tools/benchmark/stopwatch.c tools/benchmark/stopwatch.h \
	tools/benchmark/workload.c tools/benchmark/workload.h
bin_maxtwist_SOURCES = \
	tools/maxtwist/check.c \
	tools/maxtwist/command.h \
	tools/maxtwist/convert.c \
	tools/maxtwist/extents.c tools/maxtwist/extents.h \
	tools/maxtwist/info.c \
	tools/maxtwist/main.c

TESTS =
dist_doc_DATA = \
	README.md NEWS \
	doc/actions.md \
	doc/architecture.md \
	doc/building.md \
	doc/conventions.md \
	doc/exchange.md \
	doc/files.md \
	doc/gpu.md \
	doc/hmc.md \
	doc/input.md \
	doc/invert.md \
	doc/machines.md \
	doc/measurements.md \
	doc/multigrid.md \
	doc/overlap.md \
	doc/performance.md \
	doc/propagators.md \
	doc/safety.md \
	doc/scaling.md \
	doc/solvers.md
include test/tests.mk
include test/programs.mk
