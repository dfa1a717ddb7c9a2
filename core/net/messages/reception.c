#include "core/net/messages/reception.h"

DEFINE_SCHEMA(runs_reply, FIELD_LIST_OF(runs_reply, runs, run_status));

DEFINE_SCHEMA(run_search, FIELD(run_search, is_named), FIELD(run_search, id));

DEFINE_SCHEMA(run_place, FIELD(run_place, id), FIELD(run_place, token), FIELD(run_place, folder),
              FIELD_STRUCT_OF(run_place, storage, storage_settings));

DEFINE_SCHEMA(removal, FIELD(removal, id), FIELD(removal, force),
              FIELD_LIST_OF(removal, credentials, secret));

DEFINE_SCHEMA(receipt, FIELD(receipt, id), FIELD(receipt, ended_ms));

DEFINE_SCHEMA(upload_name, FIELD(upload_name, is_side_file), FIELD(upload_name, key));

DEFINE_SCHEMA(offer, FIELD_STRUCT_OF(offer, name, upload_name),
              FIELD_STRUCT_OF(offer, file, input_file));

DEFINE_SCHEMA(offers, FIELD_LIST_OF(offers, offers, offer));

DEFINE_SCHEMA(holding, FIELD(holding, upload_path), FIELD(holding, is_uploaded),
              FIELD(holding, is_seen), FIELD(holding, digest));

DEFINE_SCHEMA(holdings, FIELD_LIST_OF(holdings, holdings, holding));

DEFINE_SCHEMA(upload_piece, FIELD_STRUCT_OF(upload_piece, name, upload_name),
              FIELD(upload_piece, bytes), FIELD(upload_piece, is_last),
              FIELD(upload_piece, modified_ns));

DEFINE_SCHEMA(plan_request, FIELD_STRUCT_OF(plan_request, run, run),
              FIELD_STRUCT_OF(plan_request, shape, job_shape),
              FIELD_LIST_OF(plan_request, files, input_file));

DEFINE_SCHEMA(creation, FIELD_STRUCT_OF(creation, run, run),
              FIELD_STRUCT_OF(creation, version, version),
              FIELD_STRUCT_OF(creation, input, run_input), FIELD(creation, beacon));

DEFINE_SCHEMA(piece_request, FIELD(piece_request, path), FIELD(piece_request, offset),
              FIELD(piece_request, count), FIELD(piece_request, has_guess),
              FIELD(piece_request, guess));

DEFINE_SCHEMA(file_piece, FIELD(file_piece, kind), FIELD(file_piece, size),
              FIELD(file_piece, modified_ns), FIELD(file_piece, is_as_guessed),
              FIELD(file_piece, bytes), FIELD_LIST(file_piece, names));
