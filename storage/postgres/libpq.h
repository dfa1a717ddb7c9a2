/* The functions of libpq that darn uses. postgres_connect() loads them. */
#pragma once

#include "core/base/dynamic.h"

#include <libpq-fe.h>

// clang-format off
#define LIBPQ_FUNCTIONS(X)                                                                         \
    X(PQconnectdbParams) X(PQconninfoParse) X(PQconninfoFree) X(PQfinish) X(PQstatus)              \
    X(PQtransactionStatus) X(PQerrorMessage) X(PQsocket) X(PQdb) X(PQuser)                         \
    X(PQsetnonblocking) X(PQsetNoticeProcessor) X(PQfreemem)                                       \
    X(PQsendQuery) X(PQsendQueryParams) X(PQsendPrepare) X(PQsendDescribePrepared)                 \
    X(PQflush) X(PQconsumeInput) X(PQisBusy) X(PQgetResult)                                        \
    X(PQgetCancel) X(PQcancel) X(PQfreeCancel)                                                     \
    X(PQputCopyData) X(PQputCopyEnd) X(PQgetCopyData)                                              \
    X(PQresultStatus) X(PQresultErrorField) X(PQcmdStatus) X(PQcmdTuples) X(PQclear)               \
    X(PQntuples) X(PQnfields) X(PQfname) X(PQftype) X(PQparamtype)                                 \
    X(PQgetvalue) X(PQgetlength) X(PQgetisnull)
// clang-format on

DECLARE_LIBRARY(libpq, LIBPQ_FUNCTIONS);
