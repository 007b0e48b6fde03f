#include "java/frames.h"

#include "base/base.h"
#include "model/vm_names.h"

/* Each is the beginning of a class's name. */
static const char *const waiting_classes[] = {
    "java.lang.Object",
    "java.lang.System$",
    "java.lang.Thread",
    "java.lang.VirtualThread",
    "java.util.concurrent.locks.",
    "jdk.internal.misc.",
    "jdk.internal.vm.",
    "sun.misc.Unsafe",
};

enum hp_frame_rank hp_frame_rank(const struct hprof_stack_frame *frame)
{
    if (!frame->method)
        return HP_FRAME_UNNAMED;
    if (!frame->class_name || !hp_is_of_jdk(frame->class_name))
        return HP_FRAME_OF_PROGRAM;
    for (size_t i = 0; i < HP_COUNT(waiting_classes); i++)
        if (!strncmp(frame->class_name, waiting_classes[i], strlen(waiting_classes[i])))
            return HP_FRAME_OF_WAITING;
    return HP_FRAME_OF_JDK;
}
