/*
 * A web shop with two faults that a dump shows at a glance: its session cache never hits and never
 * evicts, and each of its counters spends 128 bytes on 8.
 *
 * usage: demo OUT.hprof
 */
#include "shop.h"

#include <err.h>

#define REFERENCE HPROF_TYPE_OBJECT
#define RECENT 64 /* requests remembered for each thread */
#define TYPE(tag, title, ...)                                            \
    static const struct hprof_field_spec tag##_fields[] = {__VA_ARGS__}; \
    static struct type tag##_type = {                                    \
        .name = (title), .size = sizeof(struct tag), HPROF_FIELDS(tag##_fields)}

TYPE(counter, "shop.PaddedCounter", HPROF_FIELD(struct counter, views, HPROF_TYPE_LONG));
TYPE(item, "shop.Item", HPROF_FIELD(struct item, product, HPROF_TYPE_INT),
     HPROF_FIELD(struct item, quantity, HPROF_TYPE_SHORT),
     HPROF_FIELD(struct item, price, HPROF_TYPE_DOUBLE));
TYPE(session, "shop.Session", HPROF_FIELD(struct session, customer, REFERENCE),
     HPROF_FIELD(struct session, cart, REFERENCE));
TYPE(entry, "shop.CacheEntry", HPROF_FIELD(struct entry, next, REFERENCE),
     HPROF_FIELD(struct entry, session, REFERENCE), HPROF_FIELD(struct entry, key, HPROF_TYPE_INT));
TYPE(cache, "shop.SessionCache", HPROF_FIELD(struct cache, buckets, REFERENCE),
     HPROF_FIELD(struct cache, count, HPROF_TYPE_INT));
TYPE(request, "shop.Request", HPROF_FIELD(struct request, path, REFERENCE),
     HPROF_FIELD(struct request, session, REFERENCE),
     HPROF_FIELD(struct request, number, HPROF_TYPE_INT));
TYPE(server, "shop.Server", HPROF_FIELD(struct server, sessions, REFERENCE),
     HPROF_FIELD(struct server, counters, REFERENCE),
     HPROF_FIELD(struct server, recent, REFERENCE));

static struct runtime runtime;
static struct server *server;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t safepoint;

static struct session *new_session(struct thread *thread, unsigned number)
{
    struct session *session = NEW(thread, session);
    session->customer = new_text(thread, "customer-", number % CUSTOMERS);
    session->cart = new_list(thread, ITEMS_IN_CART);
    for (unsigned i = 0; i < ITEMS_IN_CART; i++) {
        struct item *item = session->cart->items[i] = NEW(thread, item);
        item->product = (int32_t)((number * ITEMS_IN_CART + i) % PRODUCTS);
        item->quantity = 1;
        item->price = 0.99 + item->product % 100;
        ((struct counter *)server->counters->items[item->product])->views++;
    }
    return session;
}

static struct session *find_session(struct thread *thread, unsigned number)
{
    int32_t key = (int32_t)number; /* the leak: this should be number % CUSTOMERS */
    void **bucket = &server->sessions->buckets->items[key % BUCKETS];
    pthread_mutex_lock(&cache_lock);
    struct entry *entry = *bucket;
    while (entry && entry->key != key)
        entry = entry->next;
    if (!entry) {
        entry = NEW(thread, entry);
        entry->key = key;
        entry->session = new_session(thread, number);
        entry->next = *bucket;
        *bucket = entry;
        server->sessions->count++;
    }
    pthread_mutex_unlock(&cache_lock);
    return entry->session;
}

/* Waits while the main thread collects or dumps. */
static void pause_at_safepoint(struct thread *thread)
{
    ENTER(thread, NULL);
    pthread_barrier_wait(&safepoint);
    pthread_barrier_wait(&safepoint);
    LEAVE(thread);
}

static void handle_request(struct thread *thread, unsigned number, bool pause)
{
    struct request *request = NEW(thread, request);
    ENTER(thread, request);
    request->number = (int32_t)number;
    request->path = new_text(thread, "/product/", number % PRODUCTS);
    struct weak *weak = server->recent->items[number % (RECENT * THREADS)] = NEW(thread, weak);
    weak->referent = request;
    if (pause)
        pause_at_safepoint(thread);
    request->session = find_session(thread, number);
    LEAVE(thread);
}

static void *serve(void *argument)
{
    struct thread *thread = argument;
    ENTER(thread, NULL);
    for (unsigned i = 0; i < ROUNDS * REQUESTS_IN_ROUND; i++)
        handle_request(thread, i * THREADS + (unsigned)(thread - runtime.threads),
                       (i + 1) % REQUESTS_IN_ROUND == 0);
    LEAVE(thread);
    return NULL;
}

static void open_shop(struct thread *thread)
{
    struct type *types[] = {&counter_type, &item_type,    &session_type, &entry_type,
                            &cache_type,   &request_type, &server_type};
    for (size_t i = 0; i < sizeof types / sizeof(struct type *); i++)
        runtime_register(&runtime, types[i]);
    runtime.global_name = "server";
    runtime.global = server = NEW(thread, server);
    server->sessions = NEW(thread, cache);
    server->sessions->buckets = new_list(thread, BUCKETS);
    server->recent = new_list(thread, RECENT * THREADS);
    server->counters = new_list(thread, PRODUCTS);
    for (unsigned i = 0; i < PRODUCTS; i++)
        server->counters->items[i] = NEW(thread, counter);
}

int main(int count, char **arguments)
{
    if (count != 2)
        errx(2, "usage: demo OUT.hprof");
    runtime_start(&runtime);
    open_shop(&runtime.threads[0]);
    pthread_barrier_init(&safepoint, NULL, THREADS + 1);
    for (unsigned i = 0; i < THREADS; i++)
        if (pthread_create(&runtime.threads[i].handle, NULL, serve, &runtime.threads[i]))
            errx(1, "cannot start a thread");

    bool dumped = false;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        pthread_barrier_wait(&safepoint);
        runtime_collect(&runtime);
        if (round == ROUNDS)
            dumped = runtime_dump(&runtime, arguments[1]);
        pthread_barrier_wait(&safepoint);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(runtime.threads[i].handle, NULL);
    return !dumped;
}
