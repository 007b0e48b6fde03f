#include "java/packages.h"

#include "base/bytes.h"

bool hp_is_of_jdk(const char *name)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < HP_COUNT(packages); i++)
        if (!strncmp(name, packages[i], strlen(packages[i])))
            return true;
    return false;
}
