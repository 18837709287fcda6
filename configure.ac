AC_PREREQ([2.69])
AC_INIT([maxtwist], [0.1.0])
AC_CONFIG_SRCDIR([lattice/lattice.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g1}"
MAXTWIST_FIND_MPI
AC_CHECK_TOOLS([CC], [gcc cc clang])
AS_IF([test -z "$CC"], [MAXTWIST_MISSING([a C compiler], [build-essential])])
AC_PROG_CC
AM_PROG_AR
m4_ifndef([LT_INIT], [m4_fatal([libtool is missing; install the package libtool])])
LT_INIT([disable-shared pic-only])
MAXTWIST_CHECK_MPI

AC_OPENMP
AS_IF([test "x$ac_cv_prog_c_openmp" = xunsupported || test "x$enable_openmp" = xno],
      [MAXTWIST_MISSING([OpenMP], [gcc, or libomp-dev for clang])])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; install the package pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [MAXTWIST_MISSING([pkg-config], [pkg-config])])
PKG_CHECK_MODULES([XML], [libxml-2.0], [], [MAXTWIST_MISSING([libxml2], [libxml2-dev])])
PKG_CHECK_MODULES([LAPACKE], [lapacke], [], [MAXTWIST_MISSING([LAPACKE], [liblapacke-dev])])
AC_SEARCH_LIBS([sqrt], [m])
AC_CHECK_HEADER([libdeflate.h], [], [MAXTWIST_MISSING([libdeflate], [libdeflate-dev])])
AC_SEARCH_LIBS([libdeflate_crc32], [deflate], [], [MAXTWIST_MISSING([libdeflate], [libdeflate-dev])])
AC_CHECK_HEADER([Random123/philox.h], [], [MAXTWIST_MISSING([Random123], [librandom123-dev])])

MAXTWIST_RECORD_LIBRARY([CLIME], [lime], [c-lime], [limeCreateReader], [yes])
MAXTWIST_RECORD_LIBRARY([LEMON], [lemon], [LEMON], [lemonCreateReader], [$with_mpi])

AC_ARG_ENABLE([tests], [AS_HELP_STRING([--disable-tests], [build without cmocka, and so without the unit tests])],
              [], [enable_tests=yes])
AS_IF([test "x$enable_tests" != xno],
      [PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
                         [MAXTWIST_MISSING([cmocka], [libcmocka-dev, or configure --disable-tests])])])
AM_CONDITIONAL([UNIT_TESTS], [test "x$enable_tests" != xno])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "x$enable_werror" = xyes], [AC_SUBST([WERROR_CFLAGS], [-Werror])
                                        AC_SUBST([NVCC_WERROR], [--Werror=all-warnings])])

MAXTWIST_FIND_CUDA
MAXTWIST_FIND_SPI

MAXTWIST_FIND_INSTRUCTION_SETS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
