/*
 * The Java classes that MAT and VisualVM look for by name. The writer adds those that the caller
 * has not declared, so that a runtime does not need to know about them.
 */
#ifndef HP_WRITER_JAVA_H
#define HP_WRITER_JAVA_H

#include "writer/writer.h"

/* Returns the class that has this name, or HP_JAVA_COUNT if it is not one that the writer adds. */
enum hp_java_class hp_java_class_named(const char *name);
/* Writes the top-level records of the missing classes, as the last of the declarations. */
void hp_declare_java_classes(struct hprof_writer *writer);
/* Writes their CLASS_DUMPs and roots, at the start of the heap. */
void hp_dump_java_classes(struct hprof_writer *writer);

#endif
