dnl MAXTWIST_MISSING(WHAT, PACKAGE): stop, and say what to install.
AC_DEFUN([MAXTWIST_MISSING],
         [AC_MSG_ERROR([$1 is missing; on Debian or Ubuntu, install the package $2])])

dnl Choose the MPI compiler wrapper as CC, and its launcher for the tests. Call before AC_PROG_CC.
AC_DEFUN([MAXTWIST_FIND_MPI], [
AC_ARG_VAR([MPICC], [MPI C compiler wrapper])
AC_ARG_VAR([MPIEXEC], [MPI launcher, for the tests])
AC_ARG_WITH([mpi],
            [AS_HELP_STRING([--with-mpi=mpich|openmpi], [the MPI to use if several are installed; MPICH by default])
AS_HELP_STRING([--without-mpi], [build serial programs])],
            [], [with_mpi=yes])
AS_CASE([$with_mpi],
        [yes], [mpi_wrappers="mpicc.mpich mpicc"; mpi_package=libmpich-dev],
        [mpich], [mpi_wrappers=mpicc.mpich; mpi_package=libmpich-dev],
        [openmpi], [mpi_wrappers=mpicc.openmpi; mpi_package=libopenmpi-dev],
        [no], [MPIEXEC=],
        [AC_MSG_ERROR([--with-mpi takes mpich or openmpi; name any other MPI with MPICC=WRAPPER])])
AS_IF([test "x$with_mpi" != xno], [
    AS_IF([test -n "$CC" && test -z "$MPICC"],
          [AC_MSG_ERROR([with MPI the compiler is a wrapper; name it with MPICC= in place of CC=])])
    AC_CHECK_PROGS([MPICC], [$mpi_wrappers])
    AS_IF([test -z "$MPICC"], [MAXTWIST_MISSING([MPI], [$mpi_package, or configure --without-mpi])])
    CC=$MPICC
    AC_CHECK_PROGS([MPIEXEC], [`basename "$MPICC" | sed -n 's/^mpicc/mpiexec/p'` mpiexec])
])
AM_CONDITIONAL([MPI], [test "x$with_mpi" != xno])
])

dnl Debian installs the wrappers without the headers.
AC_DEFUN([MAXTWIST_CHECK_MPI], [
AS_IF([test "x$with_mpi" != xno],
      [AC_CHECK_HEADER([mpi.h], [], [MAXTWIST_MISSING([mpi.h], [$mpi_package])])])
])

dnl MAXTWIST_RECORD_LIBRARY(MACRO, NAME, TITLE, FUNCTION, POSSIBLE): --with-NAME[=DIR], for the
dnl optional libNAME and NAME.h. POSSIBLE is "no" if the library needs MPI and there is none.
AC_DEFUN([MAXTWIST_RECORD_LIBRARY], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2@<:@=DIR@:>@], [offer $3 for LIME records; by default if it is installed])],
            [], [with_$2=check])
have_$2=no
AS_IF([test "x$with_$2" != xno && test "x$5" != xno], [
    kept_cppflags=$CPPFLAGS kept_ldflags=$LDFLAGS kept_libs=$LIBS
    AS_CASE([$with_$2], [yes|check], [],
            [CPPFLAGS="$CPPFLAGS -isystem $with_$2/include"
             LDFLAGS="$LDFLAGS -L$with_$2/lib -L$with_$2/lib64 -Wl,-rpath,$with_$2/lib:$with_$2/lib64"])
    LIBS="-l$2 $LIBS"
    AC_MSG_CHECKING([for $3])
    dnl CMake puts LEMON's headers in a folder of their own.
    for header in $2.h $2/$2.h; do
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$header>]], [[void *volatile used = (void *)$4; return !used;]])],
                       [have_$2=yes; break])
    done
    AC_MSG_RESULT([$have_$2])
    AS_IF([test "x$have_$2" = xyes], [AC_DEFINE_UNQUOTED([$1_HEADER], [<$header>])],
          [CPPFLAGS=$kept_cppflags LDFLAGS=$kept_ldflags LIBS=$kept_libs])
])
AS_IF([test "x$have_$2" = xno && test "x$with_$2" != xno && test "x$with_$2" != xcheck],
      [AS_IF([test "x$5" = xno], [AC_MSG_ERROR([$3 needs MPI; leave out --with-$2])],
             [AC_MSG_ERROR([cannot link $3; --with-$2=DIR names the folder that has its include/ and lib/])])])
AM_CONDITIONAL([$1], [test "x$have_$2" = xyes])
])

dnl CPU_SETS: the instruction sets that the sources list for this compiler and its flags.
AC_DEFUN([MAXTWIST_FIND_INSTRUCTION_SETS], [
AC_MSG_CHECKING([for instruction sets])
AC_LANG_CONFTEST([AC_LANG_SOURCE([[#include "arch/instruction_sets.h"
#define NAME(name, ...) name
found: FOR_EACH_CPU(NAME, )]])])
CPU_SETS=`$CC $CPPFLAGS $CFLAGS -I"$srcdir" -E -P conftest.c 2>&AS_MESSAGE_LOG_FD | sed -n 's/^found: //p'`
rm -f conftest.c
AS_IF([test -z "$CPU_SETS"], [AC_MSG_FAILURE([cannot preprocess arch/instruction_sets.h])])
AC_MSG_RESULT([$CPU_SETS])
AC_SUBST([CPU_SETS])
AC_SUBST([CONFIG_STATUS_DEPENDENCIES], ['$(top_srcdir)/arch/instruction_sets.h'])
])
