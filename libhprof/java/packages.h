/* Which packages belong to the JDK. */
#ifndef HP_JAVA_PACKAGES_H
#define HP_JAVA_PACKAGES_H

#include <stdbool.h>

/* Whether a class of this name is the JDK's. */
bool hp_is_of_jdk(const char *name);

#endif
