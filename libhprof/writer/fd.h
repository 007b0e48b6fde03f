/* The sink that writes to a file descriptor. */
#ifndef HP_WRITER_FD_H
#define HP_WRITER_FD_H

#include <hprof/writer.h>

/* The context points at the descriptor. */
hprof_sink_fn hp_fd_sink;

#endif
