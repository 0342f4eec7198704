// Overflows on purpose, to show that undefined behaviour fails a test.

#include <limits.h>

int main(int argc, char **argv) {
    (void)argv;
    volatile int sum = INT_MAX;
    sum += argc;
    return 0;
}
