/* Prints the name and sizeof of each of the demo's types of fixed size. */
#include "examples/demo/shop.h"

#include <stdio.h>

#define SHOW(name, tag) printf("%s %zu\n", name, sizeof(struct tag))

int main(void)
{
    SHOW("runtime.Weak", weak);
    SHOW("runtime.Thread", thread_object);
    SHOW("shop.PaddedCounter", counter);
    SHOW("shop.Item", item);
    SHOW("shop.Session", session);
    SHOW("shop.CacheEntry", entry);
    SHOW("shop.SessionCache", cache);
    SHOW("shop.Request", request);
    SHOW("shop.Server", server);
    return 0;
}
