/* The objects of a web shop. */
#ifndef DEMO_SHOP_H
#define DEMO_SHOP_H

#include "runtime.h"

#define CACHE_LINE 64
#define PRODUCTS 4000
#define CUSTOMERS 50
#define BUCKETS 4096
#define ROUNDS 10
#define REQUESTS_IN_ROUND 500 /* for each thread */
#define ITEMS_IN_CART 3

/* Every thread counts views, so each count has a cache line to itself. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct counter {
    struct object header;
    _Alignas(CACHE_LINE) _Atomic int64_t views;
};

struct item {
    struct object header;
    int32_t product;
    int16_t quantity;
    double price;
};

struct session {
    struct object header;
    struct text *customer;
    struct list *cart;
};

struct entry {
    struct object header;
    struct entry *next;
    struct session *session;
    int32_t key;
};

struct cache {
    struct object header;
    struct list *buckets;
    int32_t count;
};

struct request {
    struct object header;
    struct text *path;
    struct session *session;
    int32_t number;
};

struct server {
    struct object header;
    struct cache *sessions;
    struct list *counters;
    struct list *recent; /* weak references to requests */
};

#endif
