## The tests that run the programs, and the samples.

program_tests = \
	test/approximations.sh \
	test/command_line.sh \
	test/devices.sh \
	test/eigenvalues.sh \
	test/exchange.sh \
	test/hmc_tm.sh \
	test/invert.sh \
	test/kills.sh \
	test/measurements.sh \
	test/model.sh \
	test/multigrid.sh \
	test/operators.sh \
	test/reread.sh \
	test/restart.sh \
	test/reweighting.sh \
	test/safety.sh \
	test/samples.sh \
	test/sources.sh \
	test/theory.sh \
	test/transports.sh
TESTS += $(program_tests)

TEST_EXTENSIONS = .sh
SH_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
SH_LOG_COMPILER = env BIN=bin MPIEXEC='$(MPIEXEC)' bash
AM_SH_LOG_DRIVER_FLAGS = --ignore-exit

EXTRA_DIST += quickstart $(program_tests) test/gpu.sh test/programs.sh test/inversions.sh \
	test/chains.sh test/two_machines.sh test/faults.c \
	test/data/README.md \
	test/data/hmc.input \
	test/data/propagator-v1.lime \
	test/data/checkpoint-v1-philox.lime test/data/checkpoint-v1-philox.plaquettes \
	test/data/checkpoint-v1-ranlux.lime test/data/checkpoint-v1-ranlux.plaquettes

## Without the sanitizers, which a preloaded library cannot carry.
check_DATA = test/faults.so
MOSTLYCLEANFILES = test/faults.so
test/faults.so: $(srcdir)/test/faults.c
	$(AM_V_CCLD)$(MKDIR_P) test && \
	    $(CC) -D_GNU_SOURCE $(AM_CFLAGS) -O1 -shared -fPIC -o $@ $(srcdir)/test/faults.c -ldl -lm

.PHONY: check-gpu
check-gpu: all $(check_PROGRAMS)
	MPIEXEC='$(MPIEXEC)' bash $(srcdir)/test/gpu.sh

samplesdir = $(pkgdatadir)/sample-input
dist_samples_DATA = \
	sample-input/benchmark.input \
	sample-input/hmc-clover.input \
	sample-input/hmc-cloverrat.input \
	sample-input/hmc-ndclover.input \
	sample-input/hmc-ndpoly.input \
	sample-input/hmc-ndrat.input \
	sample-input/hmc-nf211.input \
	sample-input/hmc-plaquette.input \
	sample-input/hmc-poly.input \
	sample-input/hmc-quenched.input \
	sample-input/hmc-rat.input \
	sample-input/hmc.input \
	sample-input/invert-doublet.input \
	sample-input/invert-eigenvalues.input \
	sample-input/invert-masses.input \
	sample-input/invert-multigrid.input \
	sample-input/invert-overlap.input \
	sample-input/invert-pion.input \
	sample-input/invert-reweighting.input \
	sample-input/invert-sequential.input \
	sample-input/invert-volume.input \
	sample-input/invert.input \
	sample-input/offline_measurement.input
