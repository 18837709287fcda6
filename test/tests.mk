## The unit tests. Each program is built from the source of the same name.

EXTRA_DIST += test/launch.sh test/fuzz_files.c test/fuzz_input.c

if UNIT_TESTS
unit_tests = \
	test/check_approximations \
	test/check_device \
	test/check_dirac \
	test/check_domains \
	test/check_eigen \
	test/check_files \
	test/check_formats \
	test/check_gauge \
	test/check_geometry \
	test/check_input \
	test/check_input_keys \
	test/check_integrators \
	test/check_inverter \
	test/check_krylov \
	test/check_linear \
	test/check_measurements \
	test/check_monomials \
	test/check_multigrid \
	test/check_overlap \
	test/check_random \
	test/check_ranks \
	test/check_reweighting \
	test/check_solvers \
	test/check_sums \
	test/check_torus \
	test/check_weights

if MPI
unit_tests += test/check_spi test/check_transport
endif

check_PROGRAMS = $(unit_tests) test/seed_files
TESTS += $(unit_tests)
LOG_COMPILER = $(SHELL) $(srcdir)/test/launch.sh '$(MPIEXEC)'
AM_CPPFLAGS += $(CMOCKA_CFLAGS)

check_LTLIBRARIES = test/libcheck.la
test_libcheck_la_SOURCES = test/check.c test/check.h test/computations.c test/computations.h \
	test/dense.c test/dense.h test/digest.c test/digest.h test/foreign.c test/foreign.h \
	test/galerkin.c test/galerkin.h test/plain.c test/plain.h

test_check_inverter_SOURCES = test/check_inverter.c invert/batch.c invert/inverter.c invert/source.c

test_check_transport_SOURCES = test/check_transport.c test/rings.c test/rings.h

## The transport is compiled once more, against the model's headers in place of IBM's.
test_check_spi_CPPFLAGS = -I$(srcdir)/test/bgq $(AM_CPPFLAGS)
test_check_spi_SOURCES = test/check_spi.c test/rings.c test/rings.h arch/transport_spi.c \
	test/bgq/kernel.c test/bgq/model.h test/bgq/network.c test/bgq/state.h \
	test/bgq/spi/include/kernel/MU.h test/bgq/spi/include/kernel/location.h \
	test/bgq/spi/include/mu/Addressing_inlines.h test/bgq/spi/include/mu/Descriptor_inlines.h

test_libraries = test/libcheck.la libmaxtwist.la $(CMOCKA_LIBS) $(LAPACKE_LIBS)
test_check_approximations_LDADD = $(test_libraries)
test_check_device_LDADD = $(test_libraries)
test_check_dirac_LDADD = $(test_libraries)
test_check_domains_LDADD = $(test_libraries)
test_check_eigen_LDADD = $(test_libraries)
test_check_files_LDADD = $(test_libraries)
test_check_formats_LDADD = $(test_libraries)
test_check_gauge_LDADD = $(test_libraries)
test_check_geometry_LDADD = $(test_libraries)
test_check_input_LDADD = $(test_libraries)
test_check_input_keys_LDADD = $(test_libraries)
test_check_integrators_LDADD = $(test_libraries)
test_check_inverter_LDADD = $(test_libraries)
test_check_krylov_LDADD = $(test_libraries)
test_check_linear_LDADD = $(test_libraries)
test_check_measurements_LDADD = $(test_libraries)
test_check_monomials_LDADD = $(test_libraries)
test_check_multigrid_LDADD = $(test_libraries)
test_check_overlap_LDADD = $(test_libraries)
test_check_random_LDADD = $(test_libraries)
test_check_ranks_LDADD = $(test_libraries)
test_check_reweighting_LDADD = $(test_libraries)
test_check_solvers_LDADD = $(test_libraries)
test_check_spi_LDADD = $(test_libraries)
test_check_sums_LDADD = $(test_libraries)
test_check_torus_LDADD = $(test_libraries)
test_check_transport_LDADD = $(test_libraries)
test_check_weights_LDADD = $(test_libraries)
test_seed_files_LDADD = $(test_libraries)
endif
