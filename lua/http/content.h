/* A request's headers, parameters and body, from Lua tables. Equal tables give equal bytes. */
#pragma once

#include "lua/http/call.h"

/* Reads `headers`, and `body`, `json` or `form`, from the table at the absolute index `options`.
 * [-0, +0, v] */
void http_content_read(lua_State *L, struct http_call *call, int options,
                       struct http_request *request);
/* The table on top as name=value&..., in the call's arena. `option` is its name. [-0, +0, v] */
const char *http_content_form(lua_State *L, struct http_call *call, const char *option);
