#include "java/loaders.h"

#include "base/base.h"

#include <string.h>

static const char *const builtin_loaders[] = {
    /* These run a program straight from its source file. */
    "com.sun.tools.javac.launcher.Main$MemoryClassLoader",
    "com.sun.tools.javac.launcher.MemoryClassLoader",
    /* This is the superclass of the application and platform loaders from JDK 9 on. */
    "jdk.internal.loader.BuiltinClassLoader",
    /* JDK 8 and before have these instead. */
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
    /* Android loads an app with this one. */
    "dalvik.system.PathClassLoader",
};

bool hp_is_builtin_loader(const struct hp_class *cls)
{
    for (size_t i = 0; i < HP_COUNT(builtin_loaders); i++)
        if (hp_class_ancestor(cls, builtin_loaders[i]))
            return true;
    return false;
}

bool hp_is_lambda_class(const struct hp_class *cls)
{
    return strstr(cls->public.name, "$$Lambda");
}

bool hp_is_jar_index_class(const struct hp_class *cls)
{
    return !strcmp(cls->public.name, "java.util.zip.ZipFile$Source");
}
