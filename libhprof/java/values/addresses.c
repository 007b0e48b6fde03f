#include "java/values/addresses.h"

#include <inttypes.h>

#define IPV6_BYTES 16

bool hp_print_path(struct hp_text *text, const struct hp_instance *value)
{
    struct hp_object bytes;
    if (!hp_instance_array(value, "path", HPROF_TYPE_BYTE, &bytes))
        return hp_print_string_field(text, value, "", "path", "");
    hp_text_string(text, (struct hp_string){bytes.data, bytes.count, HPROF_ENCODING_UTF8});
    return true;
}

/* A URI that was derived from another has only its parts, until it is first printed. */
bool hp_print_uri(struct hp_text *text, const struct hp_instance *value)
{
    if (!hp_instance_is_null(value, "string"))
        return hp_print_string_field(text, value, "", "string", "");
    hp_print_string_field(text, value, "", "scheme", ":");
    if (hp_instance_is_null(value, "path")) {
        if (!hp_print_string_field(text, value, "", "schemeSpecificPart", ""))
            return false;
    } else {
        hp_print_string_field(text, value, "//", "authority", "");
        if (!hp_print_string_field(text, value, "", "path", ""))
            return false;
        hp_print_string_field(text, value, "?", "query", "");
    }
    hp_print_string_field(text, value, "#", "fragment", "");
    return true;
}

static bool has_text(const struct hp_instance *value, const char *name)
{
    char first[2];
    struct hp_text probe = {.out = first, .capacity = sizeof first};
    return hp_print_string_field(&probe, value, "", name, "") && probe.length;
}

bool hp_print_url(struct hp_text *text, const struct hp_instance *value)
{
    if (!hp_print_string_field(text, value, "", "protocol", ":"))
        return false;
    if (has_text(value, "authority"))
        hp_print_string_field(text, value, "//", "authority", "");
    hp_print_string_field(text, value, "", "path", "");
    hp_print_string_field(text, value, "?", "query", "");
    hp_print_string_field(text, value, "#", "ref", "");
    return true;
}

/* Early JDKs have the fields in the address itself, and later ones in a holder. */
static struct hp_instance holder_of(const struct hp_instance *value, const char *name)
{
    struct hp_instance holder;
    return hp_instance_follow(value, name, &holder) ? holder : *value;
}

static void print_scope(struct hp_text *text, const struct hp_instance *holder)
{
    struct hp_instance interface;
    int32_t is_set, scope;
    if (hp_instance_follow(holder, "scope_ifname", &interface))
        hp_print_string_field(text, &interface, "%", "name", "");
    else if (hp_instance_int(holder, "scope_id_set", &is_set) && is_set &&
             hp_instance_int(holder, "scope_id", &scope))
        hp_text_printf(text, "%%%" PRId32, scope);
}

static bool print_address(struct hp_text *text, const struct hp_instance *value, bool has_brackets)
{
    struct hp_instance holder = holder_of(value, "holder"), holder6 = holder_of(value, "holder6");
    hp_print_string_field(text, &holder, "", "hostName", "");
    struct hp_object bytes;
    if (hp_instance_array(&holder6, "ipaddress", HPROF_TYPE_BYTE, &bytes)) {
        if (bytes.count != IPV6_BYTES)
            return false;
        hp_text_printf(text, "/%s", has_brackets ? "[" : "");
        for (size_t i = 0; i < IPV6_BYTES; i += 2)
            hp_text_printf(text, "%s%x", i ? ":" : "", (unsigned)hp_load(bytes.data + i, 2));
        print_scope(text, &holder6);
        hp_text_ascii(text, "]", has_brackets);
        return true;
    }
    int32_t address;
    if (!hp_instance_int(&holder, "address", &address))
        return false;
    unsigned bits = (unsigned)address;
    hp_text_printf(text, "/%u.%u.%u.%u", bits >> 24, bits >> 16 & 255, bits >> 8 & 255, bits & 255);
    return true;
}

bool hp_print_inet_address(struct hp_text *text, const struct hp_instance *value)
{
    return print_address(text, value, false);
}

bool hp_print_socket_address(struct hp_text *text, const struct hp_instance *value)
{
    struct hp_instance holder = holder_of(value, "holder"), address;
    int32_t port;
    if (!hp_instance_int(&holder, "port", &port))
        return false;
    bool has_host = hp_instance_follow(&holder, "addr", &address)
                        ? print_address(text, &address, true)
                        : hp_print_string_field(text, &holder, "", "hostname", "/<unresolved>");
    hp_text_printf(text, ":%" PRId32, port);
    return has_host;
}

bool hp_print_unix_socket_address(struct hp_text *text, const struct hp_instance *value)
{
    return hp_print_field(text, value, "path", hp_print_path);
}
