dnl --with-spi[=DIR], for the halos of Blue Gene/Q. Call after MAXTWIST_CHECK_MPI.
AC_DEFUN([MAXTWIST_FIND_SPI], [
AC_ARG_WITH([spi],
            [AS_HELP_STRING([--with-spi@<:@=DIR@:>@],
                            [send halos through the SPI of Blue Gene/Q, whose driver is in DIR or in /bgsys/drivers/ppcfloor])],
            [], [with_spi=no])
AS_IF([test "x$with_spi" = xyes], [with_spi=/bgsys/drivers/ppcfloor])
AS_IF([test "x$with_spi" != xno], [
    AS_IF([test "x$with_mpi" = xno], [AC_MSG_ERROR([the SPI needs MPI; leave out --with-spi or --without-mpi])])
    dnl IBM's headers use the asm keyword, and extern inline in its old sense.
    SPI_CFLAGS="-std=gnu11 -fgnu89-inline -isystem $with_spi -isystem $with_spi/spi/include/kernel/cnk"
    LIBS="-L$with_spi/spi/lib -lSPI -lSPI_cnk $LIBS"
    kept_cflags=$CFLAGS
    CFLAGS="$CFLAGS $SPI_CFLAGS"
    AC_MSG_CHECKING([for the SPI])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <spi/include/kernel/MU.h>]],
                                    [[return MUSPI_CreatePt2PtDirectPutDescriptor(0, 0);]])],
                   [AC_MSG_RESULT([$with_spi])],
                   [AC_MSG_RESULT([no])
                    AC_MSG_ERROR([cannot link the SPI in $with_spi; --with-spi=DIR names the folder that has spi/ and hwi/, and MPICC a compiler for the compute nodes])])
    CFLAGS=$kept_cflags
    AC_DEFINE([HAVE_SPI])
])
AC_SUBST([SPI_CFLAGS])
AM_CONDITIONAL([SPI], [test "x$with_spi" != xno])
])
