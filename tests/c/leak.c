// Leaks the plugin's memory on purpose, to show that the sanitizer sees it.

#include "host.h"

int main(int argc, char **argv) {
    start(argc, argv);
    // Several, since a stale pointer on the stack may hide one.
    for (int i = 0; i < 10; i++) EXPECT(pz->describe(NULL) != NULL);
    return 0;
}
