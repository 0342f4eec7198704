// Takes a connection's options and a read spec, and prints the number of rows or the error.
// SIGPIPE would end it, as it does any C program.

#include "host.h"

#include <signal.h>

int main(int argc, char **argv) {
    EXPECT(argc == 3 && signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    start(2, argv);
    PzConnection *connection;
    SUCCEEDS(pz->configure(argv[1], NULL, &connection));
    PzReader *reader = opened(connection, argv[2]);

    long rows = 0;
    struct ArrowArray batch;
    PzError *error;
    while (!(error = pz->next_batch(reader, &batch)) && batch.release) {
        rows += (long)batch.length;
        batch.release(&batch);
    }
    if (error) puts(pz->error_message(error));
    if (!error) printf("%ld rows\n", rows);
    pz->error_free(error);
    pz->reader_close(reader);
    pz->connection_close(connection);

    struct sigaction on_child;
    EXPECT(sigaction(SIGCHLD, NULL, &on_child) == 0 && on_child.sa_handler == SIG_DFL);
    return 0;
}
