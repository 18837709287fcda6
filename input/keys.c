#include "input/keys.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

/* Scopes. */
#define IN(type) SCOPE_OF(BLOCK_##type)
#define FROM(first, last) SCOPE_RANGE(BLOCK_##first, BLOCK_##last)
#define GENERAL IN(GENERAL)
#define GENERAL_FOR(programs) .only = (programs), .scope = GENERAL
#define HMC GENERAL_FOR(BY_HMC)
#define INVERT GENERAL_FOR(BY_INVERT)
#define OPERATORS SCOPE_OPERATORS
#define WILSON_TYPES FROM(WILSON, DBCLOVER)
#define TWISTED (IN(TMWILSON) | IN(CLOVER))
#define DETS FROM(DET, CLOVERDETRATIORW)
#define RATS FROM(RAT, CLOVERRATCOR)
#define NDRATS FROM(NDRAT, NDCLOVERRATCOR)
#define NDRATIOS FROM(NDDETRATIO, NDCLOVERDETRATIO)
#define NDPOLYS FROM(NDPOLY, NDCLOVER)
#define POLYS FROM(POLY, POLYDETRATIO)
#define RATIOS (IN(DETRATIO) | IN(CLOVERDETRATIORW) | IN(POLYDETRATIO))
#define HEATBATH_SOLVES (IN(DETRATIO) | IN(CLOVERDETRATIO))
#define DOUBLETS (IN(DBTMWILSON) | IN(DBCLOVER) | NDRATS | NDRATIOS | NDPOLYS)
#define SHIFTED (RATS | NDRATS | NDRATIOS)
#define SOLVING (DETS | SHIFTED | POLYS)
#define SPECTRAL (RATS | NDRATS | NDPOLYS)
#define FACTORS (FROM(RAT, CLOVERRAT) | FROM(NDRAT, NDCLOVERRAT))
#define OFFLOADED (WILSON_TYPES | DETS | SHIFTED)
#define CLOVERS                                                                       \
    (IN(CLOVER) | IN(DBCLOVER) | FROM(CLOVERDET, CLOVERDETRATIORW) | IN(CLOVERRAT) |  \
     IN(CLOVERRATCOR) | IN(NDCLOVERRAT) | IN(NDCLOVERRATCOR) | IN(NDCLOVERDETRATIO) | \
     IN(NDCLOVER))

/* Forms. */
#define FORM(...) .form = {__VA_ARGS__}
#define WORD(list) FORM(VALUE_WORD, .words = (list))
#define BOOLEAN_OR(list) FORM(VALUE_BOOLEAN, .words = (list))
#define BOOLEAN BOOLEAN_OR(NULL)
#define INTEGER(min, max) FORM(VALUE_INTEGER, min, max, NULL)
#define COUNT_OR(list) FORM(VALUE_INTEGER, 0, INT_MAX, list)
#define COUNT COUNT_OR(NULL)
#define NATURAL INTEGER(1, INT_MAX)
#define REAL_FROM(min) FORM(VALUE_REAL, min, DBL_MAX, NULL)
#define REAL REAL_FROM(-DBL_MAX)
#define POSITIVE POSITIVE_OR(NULL)
#define POSITIVE_OR(list) FORM(VALUE_REAL, DBL_MIN, DBL_MAX, list)
#define NAME FORM(VALUE_NAME, .max = MONOMIAL_NAME_SIZE - 1)
#define PATH FORM(VALUE_PATH, .max = INPUT_PATH_SIZE - 1)
#define LIST FORM(VALUE_LIST, .words = NULL)
#define EXTENT(min) INTEGER(min, LATTICE_MAX_EXTENT)

/* Statuses other than INPUT_ACTIVE. */
#define IDLE .status = INPUT_IDLE
#define DEAD .status = INPUT_DEAD
#define UNAVAILABLE .status = INPUT_UNAVAILABLE

/* The rest of a row for a key that nothing here reads. */
#define UNUSED(scope, form) scope, form, NULL, "does nothing in tmLQCD either", DEAD
#define OLD(form) SCOPE_ANYWHERE, form, NULL, "belongs to older versions of tmLQCD", DEAD
#define TUNES(scope, form) scope, form, NULL, "chooses or tunes a solver of tmLQCD", IDLE

/* Lists of words. */
#define WORDS(name, ...) static const input_word name[] = {__VA_ARGS__, {0}}
/* clang-format off */
#define MEANS(text, value) {text, value, INPUT_ACTIVE}
#define PLAIN(text) MEANS(text, 0)
#define AS_CG(text, meant) {text, SOLVER_CG, INPUT_REPLACED}
#define SOLVER_WORDS(KRYLOV, UNITARY, MULTIGRID)                                                   \
    MEANS("cg", SOLVER_CG), MEANS("mixedcg", SOLVER_CG), MEANS("rgmixedcg", SOLVER_CG),           \
    MEANS("bicgstab", SOLVER_BICGSTAB), MEANS("mixedbicgstab", SOLVER_BICGSTAB),                  \
    KRYLOV("bicg", SOLVER_BICG), KRYLOV("cgs", SOLVER_CGS), KRYLOV("gmres", SOLVER_GMRES),        \
    KRYLOV("fgmres", SOLVER_FGMRES), KRYLOV("gmresdr", SOLVER_GMRES_DR),                          \
    KRYLOV("gcr", SOLVER_GCR), KRYLOV("cr", SOLVER_CR), KRYLOV("mcr", SOLVER_CR),                 \
    KRYLOV("mr", SOLVER_MR), KRYLOV("pcg", SOLVER_PCG), KRYLOV("increigcg", SOLVER_EIGCG),        \
    UNITARY("sumr", INPUT_SUMR), MEANS("cgmms", INPUT_MULTI_MASS),                                \
    MULTIGRID("mg", SOLVER_MULTIGRID_FGMRES), MULTIGRID("DDalphaAMG", SOLVER_MULTIGRID_FGMRES),   \
    MULTIGRID("dflfgmres", SOLVER_MULTIGRID_FGMRES), MULTIGRID("dflgcr", SOLVER_MULTIGRID_GCR),   \
    AS_CG("dummyhermtest", 0)
/* clang-format on */

WORDS(devices, MEANS("auto", DEVICE_AUTO), MEANS("cpu", DEVICE_CPU), MEANS("gpu", DEVICE_GPU));
WORDS(bits, MEANS("32", 32), MEANS("64", 64));
WORDS(readin, MEANS("readin", INPUT_NO_NUMBER));
WORDS(automatic, MEANS("auto", INTERVAL_AUTO));
WORDS(detect, MEANS("detect", SLICE_DETECT));
WORDS(nobutsave, MEANS("nobutsave", SOURCES_SAVED));
WORDS(stored_modes, MEANS("readin", MODES_READ));
WORDS(printers, PLAIN("all"), PLAIN("no"));
WORDS(starts, MEANS("cold", START_COLD), MEANS("hot", START_HOT), MEANS("restart", START_FROM_FILE),
      MEANS("continue", START_FROM_FILE));
WORDS(sources, MEANS("Point", SOURCE_POINT), MEANS("TimeSlice", SOURCE_POINT),
      MEANS("Volume", SOURCE_VOLUME), MEANS("PionTimeSlice", SOURCE_PION),
      MEANS("GenPionTimeSlice", SOURCE_GENERALISED_PION));
WORDS(propagators, MEANS("DiracFermion_Sink", RECORDS_SINK),
      MEANS("DiracFermion_Source_Sink_Pairs", RECORDS_PAIRS),
      MEANS("DiracFermion_ScalarSource_TwelveSink", RECORDS_AS_PAIRS),
      MEANS("DiracFermion_ScalarSource_FourSink", RECORDS_AS_PAIRS),
      {"gwc", RECORDS_SINK, INPUT_DEAD}, {"cmi", RECORDS_SINK, INPUT_DEAD});
WORDS(layouts, MEANS("tmlqcd", false), MEANS("chroma", true));
WORDS(wilson_solvers, SOLVER_WORDS(MEANS, AS_CG, MEANS), MEANS("auto", SOLVER_AUTO));
WORDS(overlap_solvers, SOLVER_WORDS(MEANS, MEANS, AS_CG), MEANS("auto", INPUT_SUMR));
WORDS(monomial_solvers, SOLVER_WORDS(AS_CG, AS_CG, MEANS), MEANS("auto", SOLVER_AUTO));
WORDS(shifted_solvers, MEANS("cgmms", SOLVER_CG), MEANS("cgmmsnd", SOLVER_CG),
      MEANS("mixedcgmmsnd", SOLVER_CG), MEANS("rgmixedcg", SOLVER_CG), MEANS("mcr", SOLVER_CG),
      MEANS("DDalphaAMG", SOLVER_MULTIGRID_FGMRES), MEANS("mg", SOLVER_MULTIGRID_FGMRES),
      MEANS("auto", SOLVER_AUTO));
/* The numbers are c1; that of tlsym has tmLQCD's nine digits, and is not -1/12. */
WORDS(gauge_actions, MEANS("Wilson", 0), MEANS("tlsym", -0.083333333), MEANS("Iwasaki", -0.331),
      MEANS("DBW2", -1.4088), MEANS("user", INPUT_NO_NUMBER));
WORDS(schemes, MEANS("LEAPFROG", SCHEME_LEAPFROG), MEANS("2MN", SCHEME_2MN),
      MEANS("2MNPOSITION", SCHEME_2MNPOSITION), MEANS("2MNFG", SCHEME_2MNFG),
      MEANS("OMF4", SCHEME_OMF4));
WORDS(directions, MEANS("0", AXIS_T), MEANS("3", AXIS_Z));
/* The numbers are ThetaT. */
WORDS(boundaries, MEANS("theta", INPUT_NO_NUMBER), MEANS("apbc", 1), MEANS("pbc", 0));
WORDS(libraries, PLAIN("no"), PLAIN("quda"), PLAIN("qphix"));
WORDS(precisions, PLAIN("double"), PLAIN("float"), PLAIN("single"), PLAIN("half"));
WORDS(compressions, PLAIN("8"), PLAIN("12"), PLAIN("18"));
WORDS(preconditioners, PLAIN("none"), PLAIN("polynomial"), PLAIN("cg"));
WORDS(little_solvers, PLAIN("gcr"), PLAIN("mcr"), PLAIN("mr"), PLAIN("fgmres"));

const input_key input_keys[] = {
    /* The lattice and the machine. */
    {"T", GENERAL, EXTENT(2), "4", "extent in time"},
    {"L", GENERAL, EXTENT(2), "4", "extent in space"},
    {"LX", GENERAL, EXTENT(0), "0", "extent along x; 0 takes L"},
    {"LY", GENERAL, EXTENT(0), "0", "extent along y; 0 takes L"},
    {"LZ", GENERAL, EXTENT(0), "0", "extent along z; 0 takes L"},
    {"NrXProcs", GENERAL, EXTENT(1), "1", "ranks along x; with no Nr*Procs, the grid is chosen"},
    {"NrYProcs", GENERAL, EXTENT(1), "1", "ranks along y"},
    {"NrZProcs", GENERAL, EXTENT(1), "1", "ranks along z"},
    {"OMPNumThreads", GENERAL, INTEGER(0, LATTICE_MAX_THREADS), "0",
     "threads of each rank; 0 takes its share of the node"},
    {"Device", GENERAL, WORD(devices), "auto", "auto takes a GPU if each rank has its own"},
    {"DebugLevel", GENERAL, COUNT, "1", "how much is printed"},
    {"StdIOProcessor", GENERAL, COUNT_OR(printers), "0", "the rank that prints", IDLE},
    {"Seed", GENERAL, COUNT, "123456", "seed of the random numbers"},
    {"ReproduceRandomNumbers", GENERAL, BOOLEAN, "no", "use tmLQCD's RANLUX stream"},
    {"RanluxdLevel", GENERAL, INTEGER(1, 2), "1", "luxury level of RANLUX"},

    /* Quarks. */
    {"ThetaT", GENERAL, REAL, "0", "boundary phase in time, in units of pi", .alias = "BCAngleT"},
    {"ThetaX", GENERAL, REAL, "0", "boundary phase along x, in units of pi"},
    {"ThetaY", GENERAL, REAL, "0", "boundary phase along y, in units of pi"},
    {"ThetaZ", GENERAL, REAL, "0", "boundary phase along z, in units of pi"},
    {"Kappa", GENERAL, REAL_FROM(0), "0", "hopping parameter of blocks that give none"},
    {"Kappa", OPERATORS | FROM(DET, POLYDETRATIO), POSITIVE, NULL,
     "hopping parameter; by default the general section's"},
    {"2KappaMu", GENERAL | TWISTED | DETS | POLYS, REAL, "0", "twisted mass times 2 kappa"},
    {"Mu", GENERAL | TWISTED | DETS | POLYS, REAL, "0", "twisted mass"},
    {"2KappaMu", UNUSED(RATS, REAL)},
    {"CSW", GENERAL | CLOVERS, REAL, NULL, "clover coefficient; by default the general section's"},
    {"2KappaMuBar", GENERAL | DOUBLETS, REAL, "0", "twisted mass of a doublet times 2 kappa"},
    {"2KappaEpsBar", GENERAL | DOUBLETS, REAL, "0", "mass splitting of a doublet times 2 kappa"},
    {"MuBar", GENERAL | DOUBLETS, REAL, "0", "twisted mass of a doublet"},
    {"EpsBar", GENERAL | DOUBLETS, REAL, "0", "mass splitting of a doublet"},
    {"UseEvenOdd", GENERAL, BOOLEAN, "yes", "even/odd form of the monomials"},
    {"UseEvenOdd", WILSON_TYPES, BOOLEAN, "yes", "solve the even/odd system"},
    {"UseStoutSmearing", GENERAL_FOR(BY_HMC | BY_INVERT | BY_MEASURE), BOOLEAN, "no",
     "smear the links that the quarks see"},
    {"StoutRho", GENERAL, REAL, NULL, "weight of the staples in stout smearing"},
    {"StoutNoIterations", GENERAL, COUNT, NULL, "steps of stout smearing"},

    /* Configurations. */
    {"Measurements", GENERAL, COUNT, "1", "trajectories of this run, or configurations to read"},
    {"NSave", GENERAL, COUNT, "9",
     "trajectories between kept configurations, 0 for none; or the stride of those read"},
    {"InitialStoreCounter", GENERAL, COUNT_OR(readin), "0",
     "number of the first configuration; readin resumes a chain"},
    {"GaugeConfigInputFile", GENERAL, PATH, "conf", "gauge file to read; invert adds .NNNN",
     .alias = "GaugeFieldInFile"},
    {"GaugeConfigReadPrecision", GENERAL, WORD(bits), "64", "the file itself tells", IDLE},
    {"GaugeConfigWritePrecision", GENERAL, WORD(bits), "64", "bits of a number in gauge files"},
    {"GaugeConfigLFN", HMC, PATH, NULL, "what precedes conf.NNNN in its ILDG logical file name"},
    {"DisableIOChecks", GENERAL, BOOLEAN, "no", "skip the checks of gauge files",
     .alias = "DisableGaugeIOChecks"},

    /* The Markov chain. */
    {"StartCondition", HMC, WORD(starts), "cold", "unit links, random links, or the gauge file"},
    {"TotalTrajectories", HMC, COUNT, NULL, "length of the whole chain, over all its jobs"},
    {"MaxWallTime", HMC, FORM(VALUE_DURATION, 0, DBL_MAX, NULL), "0",
     "time that a job may take; 0 for no limit"},
    {"AllowActionChange", HMC, BOOLEAN, "no", "continue a chain with another theory"},
    {"AllowPartialDeterminants", HMC, BOOLEAN, "no", "monomials need not add up to whole flavours"},
    {"ThermalisationSweeps", HMC, COUNT, "0", "trajectories numbered below this are accepted"},
    {"WriteCheckpoints", HMC, BOOLEAN, "yes", "write conf.save after trajectories not kept"},
    {"ReversibilityCheck", HMC, BOOLEAN, "no", "integrate back and log the violation"},
    {"ReversibilityCheckIntervall", HMC, COUNT, "100", "trajectories between those checks",
     .alias = "ReversibilityCheckInterval"},
    {"BarrierMonomialsConverge", HMC, BOOLEAN, "yes", "a failed solve is never used", IDLE},
    {"Bc", HMC, BOOLEAN, "no", "drop the first four columns of output.data", UNAVAILABLE},

    /* Sources and propagators. */
    {"SourceType", INVERT, WORD(sources), "Point", "shape of the source; TimeSlice is Point"},
    {"SourceLocation", INVERT, INTEGER(0, 1LL << 48), "0",
     "site of a point source, ((t LX + x) LY + y) LZ + z"},
    {"SourceTimeSlice", INVERT, COUNT_OR(detect), "0",
     "slice of a pion source; of others, a part of the file names"},
    {"Indices", INVERT, FORM(VALUE_RANGE, 0, POINT_INDICES - 1, NULL), "0-11",
     "values of 3 spin + colour"},
    {"NoSamples", INVERT, COUNT, "1", "samples of a stochastic source"},
    {"ReadSource", INVERT, BOOLEAN_OR(nobutsave), "no", "read sources from files, or save them"},
    {"SourceFilename", INVERT, PATH, "source", "stem of the source files"},
    {"DisableSourceIOChecks", INVERT, BOOLEAN, "no", "read source files that have no checksum"},
    {"PropagatorFilename", INVERT, PATH, "source", "stem of the propagator files"},
    {"SplittedPropagator", INVERT, BOOLEAN, "yes", "one file for each index"},
    {"PropagatorType", INVERT, WORD(propagators), "DiracFermion_Sink",
     "records of a propagator file", .alias = "WritePropagatorFormat"},
    {"PropagatorFormat", INVERT, WORD(layouts), "tmlqcd", "whose layout and conventions it has"},
    {"WritePropagator", OPERATORS, BOOLEAN, "yes", "write the solutions"},
    {"PropagatorPrecision", OPERATORS, WORD(bits), "64", "bits of a number in propagator files"},
    {"AddDownPropagator", TWISTED, BOOLEAN, "no", "also solve with the opposite twisted mass"},
    {"BatchSize", FROM(WILSON, CLOVER), INTEGER(0, POINT_INDICES), "0",
     "indices solved together; 0 takes what is usually fastest"},
    {"ExtraMasses", OPERATORS, LIST, NULL, "more values of 2KappaMu for cgmms, or a file"},

    /* Eigenvalues and reweighting. */
    {"ComputeEVs", INVERT, BOOLEAN_OR(stored_modes), "no",
     "compute the lowest modes, or read them"},
    {"NoEigenvalues", GENERAL, COUNT, "10", "number of lowest modes"},
    {"EigenvaluePrecision", GENERAL, REAL, "1e-5", "tolerance of their residuals"},
    {"ComputeReweightingFactor", INVERT, BOOLEAN, "no", "estimate the monomials stochastically"},
    {"NoReweightingSamples", INVERT, COUNT, "0", "samples for that; required"},

    /* Solves. */
    {"Solver", WILSON_TYPES, WORD(wilson_solvers), "auto", "method of the solves"},
    {"Solver", IN(OVERLAP), WORD(overlap_solvers), "sumr", "method of the solves"},
    {"Solver", DETS | POLYS, WORD(monomial_solvers), "auto", "method of the solves"},
    {"Solver", SHIFTED, WORD(shifted_solvers), "auto", "method of the multi-shift solves"},
    {"MaxSolverIterations", OPERATORS | SOLVING, NATURAL, "5000", "iteration limit of a solve"},
    {"SolverPrecision", OPERATORS, POSITIVE, "1e-15", "bound on the squared residual"},
    {"ForcePrecision", SOLVING, POSITIVE, "1e-7", "bound on the squared residual in the force"},
    {"AcceptancePrecision", SOLVING, POSITIVE, "1e-16",
     "bound on the squared residual in the heatbath and the accept step"},
    {"SingleReductionCG", GENERAL, BOOLEAN, "no", "one global sum in an iteration of CG, not two"},
    {"UseRelativePrecision", GENERAL, BOOLEAN, "no", "bounds are relative to the right-hand side"},
    {"SolverRelativePrecision", OPERATORS, BOOLEAN, NULL,
     "the bound is relative; by default UseRelativePrecision"},
    {"HB_Solver", HEATBATH_SOLVES, WORD(monomial_solvers), NULL,
     "method in the heatbath; by default Solver"},
    {"HB_MaxSolverIterations", HEATBATH_SOLVES, NATURAL, NULL,
     "iteration limit in the heatbath; by default MaxSolverIterations"},
    {"CSGHistory", DETS | POLYS | RATS, INTEGER(0, MONOMIAL_MAX_HISTORY), "0",
     "past solutions in the chronological guess"},
    {"CSGHistory2", DETS | POLYS | RATS, INTEGER(0, MONOMIAL_MAX_HISTORY), "0",
     "the same for the second of two solves", IDLE},
    {"StrictResidualCheck", GENERAL, BOOLEAN, "no", "the true residual is always tested", IDLE},
    {"UseSloppyPrecision", GENERAL | OFFLOADED, BOOLEAN_OR(precisions), "no",
     "the solvers choose their inner precision", IDLE},
    {"MixCGInnerEps", GENERAL, REAL, "5e-5", "inner tolerance of tmLQCD's mixedcg", IDLE},
    {"MixCGMaxIter", GENERAL, COUNT, "5000", "inner iteration limit of tmLQCD's mixedcg", IDLE},
    {"mcgdelta", OPERATORS | SOLVING, REAL, "5e-5", "threshold of tmLQCD's rgmixedcg", IDLE},
    {"GMRESMParameter", GENERAL, COUNT, "0", "restart length of GMRES and GCR; 0 chooses"},
    {"GMRESDRNrEv", GENERAL, COUNT, "0", "vectors kept by gmresdr; 0 chooses"},
    {"EigCGnev", OPERATORS, COUNT, "0", "eigenvectors that increigcg gains in a cycle; 0 chooses"},
    {"EigCGvmax", OPERATORS, COUNT, "0", "its Lanczos vectors; 0 chooses"},
    {"EigCGldh", OPERATORS, COUNT, "0", "its eigenvectors in all; 0 chooses"},
    {"EigCGrestolsq", OPERATORS, REAL, "0", "fall of its squared residual in a cycle; 0 chooses"},
    {"NoBlocksT", GENERAL, COUNT, NULL, "deflation blocks of a rank in time"},
    {"NoBlocksX", GENERAL, COUNT, NULL, "deflation blocks of a rank along x"},
    {"NoBlocksY", GENERAL, COUNT, NULL, "deflation blocks of a rank along y"},
    {"NoBlocksZ", GENERAL, COUNT, NULL, "deflation blocks of a rank along z"},
    {"UsePreconditioning", GENERAL, BOOLEAN, "no", "Fourier preconditioning", IDLE},

    /* The overlap operator. */
    {"m", IN(OVERLAP), REAL, "0", "quark mass"},
    {"s", IN(OVERLAP), REAL, NULL, "the kernel's mass is -(1 + s); by default from Kappa"},
    {"DegreeOfPolynomial", IN(OVERLAP), NATURAL, NULL,
     "Chebyshev terms of the sign function; by default it is Zolotarev's"},
    {"NoKernelEigenvalues", IN(OVERLAP), COUNT, "10", "low modes of the kernel treated exactly"},
    {"KernelEigenvaluePrecision", IN(OVERLAP), POSITIVE, "1e-15",
     "they always converge to rounding", IDLE},
    {"KernelEigenvectorsReadWrite", IN(OVERLAP), BOOLEAN, "no", "keep them on disk"},

    /* Monomials. */
    {"Name", SCOPE_MONOMIALS, NAME, NULL, "label in messages; by default the type"},
    {"Timescale", SCOPE_MONOMIALS, COUNT, "1", "level of the integrator, 0 being the finest"},
    {"Beta", IN(GAUGE), REAL, "6.0", "gauge coupling, 6 / g^2"},
    {"Type", IN(GAUGE), WORD(gauge_actions), "user", "gauge action; all but user set c1"},
    {"UseRectangleStaples", IN(GAUGE), BOOLEAN, "no", "include the rectangles"},
    {"RectangleCoefficient", IN(GAUGE), REAL, "0", "c1, the weight of the rectangles"},
    {"Lambda", IN(GAUGE), REAL, "0", "temporal and spatial plaquettes weigh 1 +- Lambda"},
    {"Kappa2", RATIOS | NDRATIOS, POSITIVE, NULL,
     "Kappa of the denominator; by default that of the numerator"},
    {"2KappaMu2", RATIOS, REAL, "0", "2KappaMu of the denominator"},
    {"Mu2", RATIOS, REAL, "0", "Mu of the denominator"},
    {"Kappa2", UNUSED(IN(DET) | IN(POLY), REAL)},
    {"2KappaMu2", UNUSED(IN(DET) | IN(POLY), REAL)},
    {"2KappaMuBar2", NDRATIOS, REAL, "0", "2KappaMuBar of the denominator"},
    {"2KappaEpsBar2", NDRATIOS, REAL, "0", "2KappaEpsBar of the denominator"},
    {"MuBar2", NDRATIOS, REAL, "0", "MuBar of the denominator"},
    {"EpsBar2", NDRATIOS, REAL, "0", "EpsBar of the denominator"},
    {"rho", FROM(CLOVERDET, CLOVERDETRATIO), REAL, "0", "added to 2KappaMu on the odd sites"},
    {"rho2", IN(CLOVERDETRATIO), REAL, "0", "rho of the denominator"},
    {"rho", IN(CLOVERDETRATIORW), REAL, NULL, "a reweighting factor has no shift", IDLE},
    {"rho2", IN(CLOVERDETRATIORW), REAL, NULL, "a reweighting factor has no shift", IDLE},
    {"StildeMin", SPECTRAL, POSITIVE_OR(automatic), "0.01",
     "lower end of the spectrum of the squared operator"},
    {"StildeMax", SPECTRAL, POSITIVE_OR(automatic), "3",
     "upper end of the spectrum of the squared operator"},
    {"ComputeEVFreq", SPECTRAL, COUNT, "0", "trajectories between logs of those ends"},
    {"DegreeOfRational", SHIFTED, INTEGER(1, MAX_SHIFTS), "12",
     "factors of Zolotarev's approximation"},
    {"Cmin", FACTORS, COUNT, "0", "first factor of this monomial"},
    {"Cmax", FACTORS, COUNT, NULL, "last factor of this monomial; by default the last of all"},
    {"AddTrLog", IN(CLOVERRAT) | IN(NDCLOVERRAT), BOOLEAN, "no",
     "include the determinant of the even sites"},
    {"DegreeOfMDPolynomial", NDPOLYS, INTEGER(1, MAX_POLYNOMIAL_DEGREE), "123",
     "degree of the polynomial in the force"},
    {"PrecisionPtilde", NDPOLYS, REAL, NULL, "the heatbath is always exact", IDLE},
    {"MaxPtildeDegree", NDPOLYS, COUNT, NULL, "the heatbath is always exact", IDLE},
    {"PrecisionHfinal", NDPOLYS, REAL, NULL, "the accept step is always exact", IDLE},
    {"ExactPolynomial", IN(NDPOLY), BOOLEAN, "no", "take tmLQCD's other heatbath"},
    {"ComputeOnlyEVs", NDPOLYS, BOOLEAN, "no", "make invert skip its operators"},
    {"Degree", POLYS, INTEGER(1, MAX_POLYNOMIAL_DEGREE), "123", "degree of the polynomial"},
    {"Lmin", POLYS, POSITIVE_OR(automatic), "0.1", "lower end of its interval"},
    {"Lmax", POLYS, POSITIVE_OR(automatic), "3", "upper end of its interval"},
    {"LocNormConst", POLYS | NDPOLYS, REAL, NULL, "the normalisation is always computed", IDLE},
    {"RootsFile", POLYS | NDPOLYS, PATH, NULL, "roots of the polynomial; by default computed"},

    /* The integrator. */
    {"NumberOfTimescales", IN(INTEGRATOR), INTEGER(1, MAX_TIMESCALES), NULL, "levels; required"},
    {"Tau", IN(INTEGRATOR), POSITIVE, "1", "length of a trajectory"},
    {"TypeN", IN(INTEGRATOR), WORD(schemes), "2MN", "scheme of timescale N", .numbered = true},
    {"IntegrationStepsN", IN(INTEGRATOR), COUNT, "0",
     "steps of timescale N in each interval of the next; required", .numbered = true},
    {"LambdaN", IN(INTEGRATOR), REAL, "0.1938",
     "parameter of the 2MN schemes; for 2MNFG the default is 1/6", .numbered = true},
    {"MonitorForces", IN(INTEGRATOR), BOOLEAN, "no", "print the size of each force"},

    /* Measurements. */
    {"Frequency", SCOPE_MEASUREMENTS, NATURAL, "10", "trajectories between measurements"},
    {"NoSamples", FROM(CORRELATORS, PIONNORM), NATURAL, "1", "sources, each on a random slice"},
    {"AllTimeSlices", FROM(CORRELATORS, PIONNORM), BOOLEAN, "no", "one source on every slice"},
    {"MaxSolverIterations", FROM(CORRELATORS, PIONNORM), NATURAL, "15000", "iteration limit"},
    {"Direction", IN(POLYAKOVLOOP), WORD(directions), "0", "axis of the loop: t or z"},
    {"StepSize", IN(GRADIENTFLOW), POSITIVE, "0.01", "step in flow time"},
    {"MaxFlowTime", IN(GRADIENTFLOW), POSITIVE, "9.99", "flow time to reach"},

    /* Keys without effect. */
    {"CheckpointInterval", UNUSED(GENERAL, COUNT)},
    {"PropagatorComparison", UNUSED(GENERAL, COUNT)},
    {"NbCoresPerNode", UNUSED(GENERAL, COUNT)},
    {"DflFieldIter", UNUSED(GENERAL, COUNT)},
    {"DflPolyIter", UNUSED(GENERAL, COUNT)},
    {"SubtractEVForCG", UNUSED(GENERAL, BOOLEAN)},
    {"GCRPreconditioner", UNUSED(GENERAL, WORD(preconditioners))},
    {"RlxdInputFile", UNUSED(GENERAL, PATH), .alias = "RlxdStateInFile"},
    {"UseCompression", UNUSED(GENERAL, WORD(compressions))},
    {"CGMaxIter", OLD(COUNT)},
    {"BCGstabMaxIter", OLD(COUNT)},
    {"SaveRanluxState", OLD(BOOLEAN)},
    {"EnableLowmem", OLD(BOOLEAN)},

    /* External libraries. */
    {"FermionBC", IN(QUDA), WORD(boundaries), "theta",
     "boundary condition: from Theta*, antiperiodic in time, or periodic"},
    {"UseExternalInverter", TUNES(OFFLOADED, WORD(libraries))},
    {"UseExternalLibrary", TUNES(IN(GAUGE) | DETS | SHIFTED | SCOPE_MEASUREMENTS, WORD(libraries))},
    {"UseCompression", TUNES(OFFLOADED, WORD(compressions))},
    {"RefinementPrecision", TUNES(WILSON_TYPES | SHIFTED, WORD(precisions))},
    {"HB_UseExternalInverter", TUNES(HEATBATH_SOLVES, WORD(libraries))},
    {"HB_UseSloppyPrecision", TUNES(HEATBATH_SOLVES, BOOLEAN_OR(precisions))},
    {"HB_UseCompression", TUNES(HEATBATH_SOLVES, WORD(compressions))},
    {"UseExternalEigSolver", TUNES(SPECTRAL, WORD(libraries))},
    {"EigSolverPolyMin", TUNES(SPECTRAL, REAL)},
    {"EigSolverPolyMax", TUNES(SPECTRAL, REAL)},
    {"EigSolverPolynomialDegree", TUNES(SPECTRAL, COUNT)},
    {"EigSolverKrylovSubspaceSize", TUNES(SPECTRAL, COUNT)},
    {"NCores", TUNES(IN(QPHIX), COUNT)},
    {"By", TUNES(IN(QPHIX), COUNT)},
    {"Bz", TUNES(IN(QPHIX), COUNT)},
    {"Sy", TUNES(IN(QPHIX), COUNT)},
    {"Sz", TUNES(IN(QPHIX), COUNT)},
    {"PadXY", TUNES(IN(QPHIX), COUNT)},
    {"PadXYZ", TUNES(IN(QPHIX), COUNT)},
    {"MinCt", TUNES(IN(QPHIX), COUNT)},

    /* tmLQCD's deflated solvers. */
    {"EigCGnrhs", TUNES(OPERATORS, COUNT)},
    {"EigCGnrhs1", TUNES(OPERATORS, COUNT)},
    {"EigCGRandGuessOpt", TUNES(OPERATORS, COUNT)},
    {"EigCGtolsq1", TUNES(OPERATORS, REAL)},
    {"DeflationSubspaceDimension", IN(DEFLATION), COUNT, NULL, "test vectors"},
    {"NiterMsap", TUNES(IN(DEFLATION), COUNT)},
    {"NcycleMsap", TUNES(IN(DEFLATION), COUNT)},
    {"NiterMsapSubspace", TUNES(IN(DEFLATION), COUNT)},
    {"NcycleMsapSubspace", TUNES(IN(DEFLATION), COUNT)},
    {"NsmoothSubspace", IN(DEFLATION), COUNT, NULL, "rounds of the set-up"},
    {"LittleGMRESMParameter", TUNES(IN(DEFLATION), COUNT)},
    {"LittleSolverMaxIter", TUNES(IN(DEFLATION), COUNT)},
    {"Kappa", TUNES(IN(DEFLATION), REAL)},
    {"2KappaMu", TUNES(IN(DEFLATION), REAL)},
    {"KappaMsap", TUNES(IN(DEFLATION), REAL)},
    {"2KappaMuMsap", TUNES(IN(DEFLATION), REAL)},
    {"KappaSubspace", TUNES(IN(DEFLATION), REAL)},
    {"2KappaMuSubspace", TUNES(IN(DEFLATION), REAL)},
    {"LittleSolverLowPrecision", TUNES(IN(DEFLATION), REAL)},
    {"LittleSolverHighPrecision", TUNES(IN(DEFLATION), REAL)},
    {"LittleEvenOdd", TUNES(IN(DEFLATION), BOOLEAN)},
    {"UseLittleLittleD", TUNES(IN(DEFLATION), BOOLEAN)},
    {"LittleSolver", TUNES(IN(DEFLATION), WORD(little_solvers))},

    /* DDalphaAMG. */
    {"MGNumberOfLevels", IN(DDALPHAAMG) | IN(QUDA), COUNT, NULL, "levels"},
    {"MGSetup2KappaMu", TUNES(IN(DDALPHAAMG) | IN(QUDA), REAL)},
    {"MGNumberOfVectors", IN(DDALPHAAMG), COUNT, NULL, "test vectors"},
    {"MGSetupIter", IN(DDALPHAAMG), COUNT, NULL, "rounds of the set-up"},
    {"MGCoarseSetupIter", TUNES(IN(DDALPHAAMG), COUNT)},
    {"MGUpdateSetupIter", TUNES(IN(DDALPHAAMG), COUNT)},
    {"MGBlockT", IN(DDALPHAAMG), COUNT, NULL, "side of a block"},
    {"MGBlockX", IN(DDALPHAAMG), COUNT, NULL, "side of a block"},
    {"MGBlockY", IN(DDALPHAAMG), COUNT, NULL, "side of a block"},
    {"MGBlockZ", IN(DDALPHAAMG), COUNT, NULL, "side of a block"},
    {"MGOMPNumThreads", TUNES(IN(DDALPHAAMG), COUNT)},
    {"MGNumberOfShifts", IN(DDALPHAAMG), COUNT, NULL, "smallest shifts that go to the multigrid"},
    {"MGCoarseMuFactor", IN(DDALPHAAMG), REAL, NULL, "factor on the coarsest twisted mass"},
    {"MGdtauUpdate", TUNES(IN(DDALPHAAMG), REAL)},
    {"MGrhoUpdate", TUNES(IN(DDALPHAAMG), REAL)},
    {"MGMMSMass", IN(DDALPHAAMG), REAL, NULL, "shifts below this go to the multigrid"},
    {"MGMixedPrecision", TUNES(IN(DDALPHAAMG), BOOLEAN)},

    /* QUDA. A list has an entry for each level of its multigrid. */
    {"Pipeline", TUNES(IN(QUDA), COUNT)},
    {"gcrNkrylov", TUNES(IN(QUDA), COUNT)},
    {"ReliableDelta", TUNES(IN(QUDA), REAL)},
    {"EnableDeviceMemoryPool", TUNES(IN(QUDA), BOOLEAN)},
    {"EnablePinnedMemoryPool", TUNES(IN(QUDA), BOOLEAN)},
    {"TuneMGParams", TUNES(IN(QUDA), BOOLEAN)},
    {"MGSetupSolver", TUNES(IN(QUDA), NAME)},
    {"MGRunVerify", TUNES(IN(QUDA), BOOLEAN)},
    {"MGRunLowModeCheck", TUNES(IN(QUDA), BOOLEAN)},
    {"MGRunObliqueProjectionCheck", TUNES(IN(QUDA), BOOLEAN)},
    {"MGEnableSizeThreeBlocks", TUNES(IN(QUDA), BOOLEAN)},
    {"MGCoarseGuess", TUNES(IN(QUDA), BOOLEAN)},
    {"MGEigPreserveDeflationSubspace", TUNES(IN(QUDA), BOOLEAN)},
    {"MGReuseSetupMuThreshold", TUNES(IN(QUDA), REAL)},
    {"MGRefreshSetupMDUThreshold", TUNES(IN(QUDA), REAL)},
    {"MGResetSetupMDUThreshold", TUNES(IN(QUDA), REAL)},
    {"MGVerbosity", TUNES(IN(QUDA), LIST)},
    {"MGNumberOfVectors", IN(QUDA), LIST, NULL, "test vectors"},
    {"MGBlockSizesX", IN(QUDA), LIST, NULL, "side of a block"},
    {"MGBlockSizesY", IN(QUDA), LIST, NULL, "side of a block"},
    {"MGBlockSizesZ", IN(QUDA), LIST, NULL, "side of a block"},
    {"MGBlockSizesT", IN(QUDA), LIST, NULL, "side of a block"},
    {"MGCoarseMuFactor", IN(QUDA), LIST, NULL, "factor on the coarsest twisted mass"},
    {"MGCoarseSolverType", TUNES(IN(QUDA), LIST)},
    {"MGCoarseSolverTolerance", TUNES(IN(QUDA), LIST)},
    {"MGCoarseMaxSolverIterations", TUNES(IN(QUDA), LIST)},
    {"MGSetupSolverTolerance", TUNES(IN(QUDA), LIST)},
    {"MGSetupMaxSolverIterations", TUNES(IN(QUDA), LIST)},
    {"MGRefreshSetupMaxSolverIterations", TUNES(IN(QUDA), LIST)},
    {"MGSmootherType", TUNES(IN(QUDA), LIST)},
    {"MGSmootherTolerance", TUNES(IN(QUDA), LIST)},
    {"MGSmootherPreIterations", TUNES(IN(QUDA), LIST)},
    {"MGSmootherPostIterations", TUNES(IN(QUDA), LIST)},
    {"MGOverUnderRelaxationFactor", TUNES(IN(QUDA), LIST)},
    {"MGUseEigSolver", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverType", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverSpectrum", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverNumberOfVectors", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverKrylovSubspaceSize", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverRequireConvergence", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverCheckConvergenceInterval", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverMaxRestarts", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverTolerance", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverUseNormOp", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverUseDagger", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverUsePolynomialAcceleration", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverPolynomialDegree", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverPolyMin", TUNES(IN(QUDA), LIST)},
    {"MGEigSolverPolyMax", TUNES(IN(QUDA), LIST)},
    {"MGSetupCABasisType", TUNES(IN(QUDA), LIST)},
    {"MGSetupCABasisSize", TUNES(IN(QUDA), LIST)},
    {"MGSetupCABasisLambdaMin", TUNES(IN(QUDA), LIST)},
    {"MGSetupCABasisLambdaMax", TUNES(IN(QUDA), LIST)},
    {"MGCoarseSolverCABasisType", TUNES(IN(QUDA), LIST)},
    {"MGCoarseSolverCABasisSize", TUNES(IN(QUDA), LIST)},
    {"MGCoarseSolverCABasisLambdaMin", TUNES(IN(QUDA), LIST)},
    {"MGCoarseSolverCABasisLambdaMax", TUNES(IN(QUDA), LIST)},
    {"MGSmootherSolverCABasisType", TUNES(IN(QUDA), LIST)},
    {"MGSmootherSolverCABasisLambdaMin", TUNES(IN(QUDA), LIST)},
    {"MGSmootherSolverCABasisLambdaMax", TUNES(IN(QUDA), LIST)},
    {"MGTuningIterations", TUNES(IN(TUNE_QUDA), COUNT)},
    {"MGTuningTolerance", TUNES(IN(TUNE_QUDA), REAL)},
    {"MGTuningIgnoreThreshold", TUNES(IN(TUNE_QUDA), REAL)},
    {"MGCoarseMuFactorSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGCoarseMuFactorDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGCoarseMaxSolverIterationsSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGCoarseMaxSolverIterationsDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGCoarseSolverToleranceSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGCoarseSolverToleranceDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGSmootherPreIterationsSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGSmootherPreIterationsDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGSmootherPostIterationsSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGSmootherPostIterationsDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGSmootherToleranceSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGSmootherToleranceDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGOverUnderRelaxationFactorSteps", TUNES(IN(TUNE_QUDA), LIST)},
    {"MGOverUnderRelaxationFactorDelta", TUNES(IN(TUNE_QUDA), LIST)},
    {0},
};

bool input_key_matches(const input_key *key, const char *name)
{
    if (!key->numbered)
        return strcasecmp(name, key->name) == 0 ||
               (key->alias && strcasecmp(name, key->alias) == 0);
    const size_t stem = strlen(key->name) - 1;
    return strncasecmp(name, key->name, stem) == 0 && isdigit((unsigned char)name[stem]) &&
           !name[stem + 1];
}

const input_key *input_key_find(const char *name, input_block_type type)
{
    for (const input_key *key = input_keys; key->name; key++)
        if (key->scope & SCOPE_OF(type) && input_key_matches(key, name))
            return key;
    return NULL;
}
