/* The values of expressions. */
#pragma once

#include "debugger/query/language/functions.h"
#include "debugger/query/language/program.h"

bool evaluate_call(struct function_context *context, const struct value *variables,
                   const struct expression *call, struct value *result);

/* Fails, with the cause in `context`, if the binding is to be dropped. */
static inline bool evaluate_expression(struct function_context *context,
                                       const struct value *variables,
                                       const struct expression *expression, struct value *result) {
    if (expression->kind == EXPRESSION_CALL)
        return evaluate_call(context, variables, expression, result);
    *result = expression->kind == EXPRESSION_VARIABLE ? variables[expression->variable]
                                                      : expression->constant;
    return true;
}

/* The same for one that must give true, false or null. */
bool evaluate_condition(struct function_context *context, const struct value *variables,
                        const struct expression *expression, struct value *result);
