#include "input/blocks.h"

const input_block_kind input_block_kinds[] = {
    {"BeginOperator", "EndOperator", SCOPE_OPERATORS, BY_INVERT},
    {"BeginMonomial", "EndMonomial", SCOPE_MONOMIALS, BY_HMC},
    {"BeginMeasurement", "EndMeasurement", SCOPE_MEASUREMENTS, BY_HMC | BY_INVERT | BY_MEASURE},
    {"BeginIntegrator", "EndIntegrator", SCOPE_OF(BLOCK_INTEGRATOR), BY_HMC},
    {"BeginDeflationInit", "EndDeflationInit", SCOPE_OF(BLOCK_DEFLATION), 0},
    {"BeginDDalphaAMG", "EndDDalphaAMG", SCOPE_OF(BLOCK_DDALPHAAMG), 0},
    {"BeginExternalInverter", "EndExternalInverter", SCOPE_RANGE(BLOCK_QUDA, BLOCK_QPHIX),
     BY_HMC | BY_INVERT},
    {"BeginTuneMGParams", "EndTuneMGParams", SCOPE_OF(BLOCK_TUNE_QUDA), 0},
    {0},
};

const char *const input_block_names[BLOCK_TYPES] = {
    [BLOCK_GENERAL] = "",
    [BLOCK_WILSON] = "WILSON",
    [BLOCK_TMWILSON] = "TMWILSON",
    [BLOCK_CLOVER] = "CLOVER",
    [BLOCK_DBTMWILSON] = "DBTMWILSON",
    [BLOCK_DBCLOVER] = "DBCLOVER",
    [BLOCK_OVERLAP] = "OVERLAP",
    [BLOCK_GAUGE] = "GAUGE",
    [BLOCK_DET] = "DET",
    [BLOCK_DETRATIO] = "DETRATIO",
    [BLOCK_CLOVERDET] = "CLOVERDET",
    [BLOCK_CLOVERDETRATIO] = "CLOVERDETRATIO",
    [BLOCK_CLOVERDETRATIORW] = "CLOVERDETRATIORW",
    [BLOCK_RAT] = "RAT",
    [BLOCK_CLOVERRAT] = "CLOVERRAT",
    [BLOCK_RATCOR] = "RATCOR",
    [BLOCK_CLOVERRATCOR] = "CLOVERRATCOR",
    [BLOCK_NDRAT] = "NDRAT",
    [BLOCK_NDCLOVERRAT] = "NDCLOVERRAT",
    [BLOCK_NDRATCOR] = "NDRATCOR",
    [BLOCK_NDCLOVERRATCOR] = "NDCLOVERRATCOR",
    [BLOCK_NDDETRATIO] = "NDDETRATIO",
    [BLOCK_NDCLOVERDETRATIO] = "NDCLOVERDETRATIO",
    [BLOCK_NDPOLY] = "NDPOLY",
    [BLOCK_NDCLOVER] = "NDCLOVER",
    [BLOCK_POLY] = "POLY",
    [BLOCK_POLYDETRATIO] = "POLYDETRATIO",
    [BLOCK_CORRELATORS] = "CORRELATORS",
    [BLOCK_PIONNORM] = "PIONNORM",
    [BLOCK_POLYAKOVLOOP] = "POLYAKOVLOOP",
    [BLOCK_ORIENTEDPLAQUETTES] = "ORIENTEDPLAQUETTES",
    [BLOCK_GRADIENTFLOW] = "GRADIENTFLOW",
    [BLOCK_INTEGRATOR] = "",
    [BLOCK_DEFLATION] = "",
    [BLOCK_DDALPHAAMG] = "",
    [BLOCK_QUDA] = "QUDA",
    [BLOCK_QPHIX] = "QPHIX",
    [BLOCK_TUNE_QUDA] = "QUDA",
};

input_phrase input_scope_names(input_scope scope)
{
    input_phrase names = {0};
    for (int type = 0; type < BLOCK_TYPES; type++)
        if (scope & SCOPE_OF(type))
            input_phrase_list(&names, input_block_names[type]);
    return names;
}

input_phrase input_scope_phrase(input_scope scope)
{
    input_phrase phrase = {0};
    if (scope & SCOPE_OF(BLOCK_GENERAL))
        input_phrase_add(&phrase, "the general section");
    for (const input_block_kind *kind = input_block_kinds; kind->begin; kind++) {
        const input_scope types = scope & kind->types;
        if (types)
            input_phrase_add(&phrase, "%s%s", *phrase.text ? " or " : "", kind->begin);
        if (types && types != kind->types)
            input_phrase_add(&phrase, " %s", input_scope_names(types).text);
    }
    return phrase;
}
