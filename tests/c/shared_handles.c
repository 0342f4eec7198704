// Uses one connection, and then one reader, from several threads at once.

#include "host.h"

#define THREADS 8

static void *read_alone(void *connection) {
    EXPECT(rows_of(connection, ISSUES) == ISSUE_COUNT);
    return NULL;
}

static int64_t shared_rows;

static void *read_a_share(void *reader) {
    __atomic_add_fetch(&shared_rows, rows_left(reader), __ATOMIC_SEQ_CST);
    return NULL;
}

static void on_every_thread(void *(*body)(void *), void *handle) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) threads[i] = spawn(body, handle);
    for (int i = 0; i < THREADS; i++) join(threads[i]);
}

int main(int argc, char **argv) {
    start(argc, argv);
    PzConnection *connection = configured(NULL);
    on_every_thread(read_alone, connection);

    PzReader *reader = opened(connection, ISSUES);
    on_every_thread(read_a_share, reader);
    EXPECT(shared_rows == ISSUE_COUNT);
    pz->reader_close(reader);
    pz->connection_close(connection);
    return 0;
}
