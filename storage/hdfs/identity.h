/* As whom a run uses HDFS, from the settings that Hadoop's own tools read. */
#pragma once

#include "core/model/run.h"

/* The secret that holds a delegation token, as WebHDFS takes it. */
#define HDFS_TOKEN_SECRET "HADOOP_TOKEN"

/* The HDFS halves of access_settle() and access_gather(). */
bool hdfs_settle(struct storage_settings *storage, struct arena *arena, struct error *err);
void hdfs_gather(struct arena *arena, struct secret_list *secrets);
