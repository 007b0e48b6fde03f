#include "hprof-stat/report/credentials.h"

#include <ctype.h>
#include <strings.h>

/* A value may be truncated or escaped in the page, so only its beginning is searched for. */
#define PATTERN_BYTES 6
/* With more credentials than this, searching would be slow, so every quoted value is masked. */
#define MAX_PATTERNS 1000
#define MAX_PORT_DIGITS 5
#define MAX_LOOKBEHIND 64 /* This keeps the time linear in the length of a text. */

static const char *const name_endings[] = {
    "password",   "passwd",      "passphrase",  "pwd",         ".pass",      "_pass",
    "storepass",  "keypass",     "secret",      "token",       "credential", "credentials",
    "apikey",     "api_key",     "api-key",     "api.key",     "accesskey",  "access_key",
    "access-key", "access.key",  "secretkey",   "secret_key",  "secret-key", "secret.key",
    "privatekey", "private_key", "private-key", "private.key", "accountkey", "authorization",
    "cookie",
};

/* These begin HTTP authorizations, JSON web tokens, PEM keys and the keys of common services. */
static const char *const token_prefixes[] = {
    "Bearer ", "Basic ", "eyJ",   "-----BEGIN", "AKIA",     "ghp_",        "gho_",
    "ghs_",    "glpat-", "xoxb-", "xoxp-",      "sk_live_", "github_pat_",
};

struct span {
    const char *start, *end; /* `start` is NULL if nothing was found. */
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* Quotes and brackets after the name do not count, as in a key of a map or of JSON. */
static bool ends_in_credential_name(const char *text, const char *end)
{
    for (int i = 0; i < MAX_LOOKBEHIND && end > text && strchr("\"'\\] ", end[-1]); i++)
        end--;
    for (size_t i = 0; i < COUNT_OF(name_endings); i++) {
        size_t length = strlen(name_endings[i]);
        if ((size_t)(end - text) >= length && !strncasecmp(end - length, name_endings[i], length))
            return true;
    }
    return false;
}

bool names_credential(const char *name)
{
    return ends_in_credential_name(name, name + strlen(name));
}

/* A password may contain any separator, so it is taken to last as long as the quoted string. */
static struct span rest_of_string(const char *start)
{
    const char *end = start;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return (struct span){end > start ? start : NULL, end};
}

/* Returns whether the word that ends at `end` is an option of a command line. */
static bool is_option(const char *text, const char *end)
{
    while (end > text && end[-1] != ' ' && end[-1] != '"')
        end--;
    return *end == '-';
}

/* Finds the value in "password=x", "password: x" and "--password x". `at` is the separator. */
static struct span named_value(const char *text, const char *at)
{
    bool separates = *at == '=' || *at == ':' || (*at == ' ' && is_option(text, at));
    if (!separates || !ends_in_credential_name(text, at))
        return (struct span){0};
    const char *value = at + 1 + strspn(at + 1, " ");
    return rest_of_string(value + (value[0] == '"' && value[1]));
}

/* Finds the password in "://user:x@host", and in Oracle's ":thin:user/x@host". */
static struct span url_password(const char *at)
{
    bool is_oracle = starts_with(at, ":thin:");
    if (!is_oracle && !starts_with(at, "://"))
        return (struct span){0};
    const char *user = at + strlen(is_oracle ? ":thin:" : "://");
    const char *separator = user + strcspn(user, ":/\" [");
    if (*separator != (is_oracle ? '/' : ':') || *user == '@')
        return (struct span){0};
    struct span password = rest_of_string(separator + 1);
    if (!password.start)
        return password;
    const char *host = NULL;
    for (const char *next = password.start; next < password.end; next++)
        host = *next == '@' ? next : host;
    if (host)
        return (struct span){host > password.start ? password.start : NULL, host};
    /* The host may have been truncated away, so only a port number is safe to show. */
    size_t digits = strspn(password.start, "0123456789");
    bool is_port =
        digits && digits <= MAX_PORT_DIGITS && strchr("/?#,; \"", password.start[digits]);
    return is_port ? (struct span){0} : password;
}

static struct span token(const char *text, const char *at)
{
    if (at > text && !strchr("\"' =:", at[-1]))
        return (struct span){0};
    for (size_t i = 0; i < COUNT_OF(token_prefixes); i++)
        if (starts_with(at, token_prefixes[i]))
            return rest_of_string(at);
    return (struct span){0};
}

/* Finds the first credential that the text around it gives away. */
static struct span find_by_form(const char *text)
{
    struct span found = {0};
    for (const char *at = text; *at && !found.start; at++) {
        found = named_value(text, at);
        if (!found.start)
            found = url_password(at);
        if (!found.start)
            found = token(text, at);
    }
    return found;
}

/* Finds the first of the known credentials. Only quoted text is a value. */
static struct span find_known(const struct credentials *credentials, const char *text)
{
    const struct buffer *patterns = &credentials->patterns;
    const char *quoted = strchr(text, '"'), *first = NULL;
    if (!quoted)
        return (struct span){0};
    if (credentials->count > MAX_PATTERNS)
        return rest_of_string(quoted + 1);
    for (size_t at = 0; at < patterns->length; at += strlen(patterns->bytes + at) + 1) {
        const char *found = strstr(quoted, patterns->bytes + at);
        if (found && (!first || found < first))
            first = found;
    }
    return first ? rest_of_string(first + (*first == '"')) : (struct span){0};
}

void mask_credentials(struct buffer *out, const struct credentials *credentials, const char *text)
{
    struct buffer masked = {0};
    for (struct span found; (found = find_known(credentials, text)).start; text = found.end) {
        buffer_add(&masked, text, (size_t)(found.start - text));
        buffer_puts(&masked, MASK);
    }
    buffer_puts(&masked, text);
    text = buffer_text(&masked);
    for (struct span found; (found = find_by_form(text)).start; text = found.end) {
        buffer_add(out, text, (size_t)(found.start - text));
        buffer_puts(out, MASK);
    }
    buffer_puts(out, text);
    buffer_free(&masked);
}

/* A short credential occurs in many words, so it counts only at the beginning of a string. */
static void add_pattern(struct credentials *credentials, struct span secret, bool is_escaped)
{
    struct buffer *patterns = &credentials->patterns;
    size_t length = (size_t)(secret.end - secret.start);
    if (length < PATTERN_BYTES)
        buffer_put(patterns, '"');
    for (size_t i = 0; i < length && i < PATTERN_BYTES; i++) {
        if (!is_escaped && strchr("\"\\", secret.start[i]))
            buffer_put(patterns, '\\');
        buffer_put(patterns, secret.start[i]);
    }
    buffer_put(patterns, '\0');
    credentials->count++;
}

static bool add_property(void *context, const struct hprof_property *property)
{
    struct credentials *credentials = context;
    const char *value = property->value;
    if (!value || !*value)
        return true;
    struct span secret = names_credential(property->name)
                             ? (struct span){value, value + strlen(value)}
                             : find_by_form(value);
    if (secret.start)
        add_pattern(credentials, secret, false);
    return credentials->count <= MAX_PATTERNS;
}

enum hprof_status credentials_collect(struct credentials *credentials, struct hprof_heap *heap)
{
    return hprof_heap_properties(heap, add_property, credentials);
}

void credentials_add_label(struct credentials *credentials, const char *label)
{
    const char *quote = strchr(label, '"');
    struct span secret = quote ? rest_of_string(quote + 1) : (struct span){0};
    if (secret.start && find_known(credentials, label).start != secret.start)
        add_pattern(credentials, secret, true);
}

bool credentials_may_occur(const struct credentials *credentials, size_t since, const char *json)
{
    const struct buffer *patterns = &credentials->patterns;
    for (size_t at = since; at < patterns->length; at += strlen(patterns->bytes + at) + 1) {
        /* JSON may escape other characters, so the search stops before the first of them. */
        const char *pattern = patterns->bytes + at;
        size_t length = *pattern == '"';
        while (isalnum((unsigned char)pattern[length]))
            length++;
        if (credentials->count > MAX_PATTERNS || memmem(json, strlen(json), pattern, length))
            return true;
    }
    return false;
}

void credentials_free(struct credentials *credentials)
{
    buffer_free(&credentials->patterns);
}
