// Stops reads that would block for ever.

#include "host.h"

#define UNANSWERED "{\"name\": \"fixture/silent/issues\"}"
#define RATE_LIMITED "{\"name\": \"fixture/force-403/issues\"}"

enum Stop { READER_CANCEL, CONNECTION_CANCEL, CONNECTION_CLOSE };

// The ticket shows that the other thread is inside `next_batch`. Resuming it leaves the read
// waiting for the server, or for the plugin's timer.
static void stop_blocked_read(PzHost host, const char *spec, enum Stop stop) {
    PzConnection *connection = configured(&host);
    PzReader *reader = opened(connection, spec);
    pthread_t blocked = spawn(read_until_cancelled, reader);
    pz->resume(receive(), PZ_RESUME_WHEN_DUE);

    if (stop == READER_CANCEL) pz->reader_cancel(reader);
    if (stop == CONNECTION_CANCEL) pz->connection_cancel(connection);
    if (stop == CONNECTION_CLOSE) pz->connection_close(connection);
    join(blocked);
    read_until_cancelled(reader);
    pz->reader_close(reader);
    if (stop != CONNECTION_CLOSE) pz->connection_close(connection);
}

static void cancel_spares_other_and_later_reads(void) {
    PzConnection *connection = configured(NULL);
    PzReader *cancelled = opened(connection, ISSUES), *other = opened(connection, ISSUES);
    pz->reader_cancel(cancelled);
    read_until_cancelled(cancelled);
    EXPECT(rows_left(other) == ISSUE_COUNT);
    pz->connection_cancel(connection);
    EXPECT(rows_of(connection, ISSUES) == ISSUE_COUNT);
    pz->reader_close(cancelled);
    pz->reader_close(other);
    pz->connection_close(connection);
}

int main(int argc, char **argv) {
    start(argc, argv);
    open_mailbox();
    cancel_spares_other_and_later_reads();
    PzHost gating = {.size = sizeof(PzHost), .gate = post_ticket};
    PzHost waiting = {.size = sizeof(PzHost), .wait = post_ticket};
    for (enum Stop stop = READER_CANCEL; stop <= CONNECTION_CLOSE; stop++) {
        stop_blocked_read(gating, UNANSWERED, stop);
        stop_blocked_read(waiting, RATE_LIMITED, stop);
    }
    return 0;
}
