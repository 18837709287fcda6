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
