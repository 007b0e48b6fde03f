#include "java/class_names.h"

#include "base/base.h"

#include <string.h>

#define DECIMAL "0123456789"
#define HEXADECIMAL DECIMAL "abcdef"
/* A generated number ends at one of these characters, or with the name. */
#define SEPARATORS "+/.[$"

static const char *const container_prefixes[] = {
    "java.util.",
    "java.lang.String",
    "java.lang.AbstractStringBuilder",
    "java.lang.ref.",
    "java.lang.ThreadLocal$",
    "java.io.",
    "java.nio.",
    "java.math.",
    "android.util.",
    "scala.collection.",
    "kotlin.collections.",
    "com.google.common.collect.",
};

/* In a generated name, a marker is followed by a number. Both are replaced together. */
static const struct {
    const char *marker, *digits, *replacement;
} generated_parts[] = {
    {"+0x", HEXADECIMAL, ""},
    {"/0x", HEXADECIMAL, ""},
    {".0x", HEXADECIMAL, ""},
    {"$$Lambda$", DECIMAL, "$$Lambda"},
    {"$Proxy", DECIMAL, "$Proxy"},
    {"jdk.proxy", DECIMAL, "jdk.proxy"},
    {"GeneratedMethodAccessor", DECIMAL, "GeneratedMethodAccessor"},
    {"ConstructorAccessor", DECIMAL, "ConstructorAccessor"},
    {"CGLIB$$", HEXADECIMAL, "CGLIB"},
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool hp_is_library_container(const char *class_name)
{
    for (size_t i = 0; i < HP_COUNT(container_prefixes); i++)
        if (starts_with(class_name, container_prefixes[i]))
            return true;
    return false;
}

/* HotSpot's are in angle brackets, and the others are Android's. */
bool hp_is_synthetic_static(const char *field_name)
{
    return starts_with(field_name, "<") || starts_with(field_name, "$class") ||
           !strcmp(field_name, "$staticOverhead");
}

/* Copies one character, or replaces one generated part. Returns the rest of the name. */
static const char *copy_next(const char *name, char **out)
{
    for (size_t i = 0; i < HP_COUNT(generated_parts); i++) {
        if (*name != *generated_parts[i].marker || !starts_with(name, generated_parts[i].marker))
            continue;
        const char *number = name + strlen(generated_parts[i].marker);
        const char *end = number + strspn(number, generated_parts[i].digits);
        if (end > number && strchr(SEPARATORS, *end)) {
            *out = stpcpy(*out, generated_parts[i].replacement);
            return end;
        }
    }
    *(*out)++ = *name;
    return name + 1;
}

void hp_stable_class_name(const char *class_name, char *out)
{
    while (*class_name)
        class_name = copy_next(class_name, &out);
    *out = '\0';
}
