/* Prints paths, URIs and network addresses. */
#ifndef HP_JAVA_VALUES_ADDRESSES_H
#define HP_JAVA_VALUES_ADDRESSES_H

#include "java/values/fields.h"

hp_print_fn hp_print_path, hp_print_uri, hp_print_url;
/* A socket address has the form of JDK 14 and later, in which IPv6 is bracketed. */
hp_print_fn hp_print_inet_address, hp_print_socket_address, hp_print_unix_socket_address;

#endif
