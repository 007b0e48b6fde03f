/* What we know about class loaders, and about the classes that they define. */
#ifndef HP_JAVA_LOADERS_H
#define HP_JAVA_LOADERS_H

#include "model/class.h"

/* Whether loaders of this class belong to the platform, and so live as long as the program. */
bool hp_is_builtin_loader(const struct hp_class *cls);

/* Whether the JVM generated the class for a lambda, in which case it also made up the name. */
bool hp_is_lambda_class(const struct hp_class *cls);

/* Whether the statics of this class hold the JDK's index of the jars on the class path. */
bool hp_is_jar_index_class(const struct hp_class *cls);

#endif
