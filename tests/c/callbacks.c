// A host with every callback, on a server whose first answer is a 502.

#include "host.h"

typedef struct {
    int logs, progress, budgets, gates, gates_done, failures, waits;
} Counts;

#define COUNT(context, member) __atomic_add_fetch(&((Counts *)context)->member, 1, __ATOMIC_SEQ_CST)

static void on_log(void *context, uint32_t level, const char *message) {
    EXPECT(level >= PZ_LOG_LEVEL_DEBUG && level <= PZ_LOG_LEVEL_WARNING && *message);
    COUNT(context, logs);
}

static void on_progress(void *context, const char *progress) {
    EXPECT(strstr(progress, "\"name\":\"fixture/repo/issues\"") != NULL);
    COUNT(context, progress);
}

static void on_budget(void *context, const char *budget) {
    EXPECT(strstr(budget, "\"limit\":5000") != NULL);
    COUNT(context, budgets);
}

static void on_gate(void *context, uint64_t request, const char *label, PzTicket *ticket) {
    (void)request;
    EXPECT(*label);
    COUNT(context, gates);
    pz->resume(ticket, PZ_RESUME_NOW);
}

static void on_gate_done(void *context, uint64_t request, const PzError *failure) {
    (void)request;
    COUNT(context, gates_done);
    if (failure) {
        EXPECT(pz->error_code(failure) == PZ_ERROR_CODE_UNAVAILABLE);
        EXPECT(pz->error_is_transient(failure));
        COUNT(context, failures);
    }
}

static void on_wait(void *context, uint64_t milliseconds, const char *reason, PzTicket *ticket) {
    (void)milliseconds;
    EXPECT(*reason);
    COUNT(context, waits);
    pz->resume(ticket, PZ_RESUME_NOW);
}

static PzHost counting_host(Counts *counts) {
    return (PzHost){sizeof(PzHost), counts,  on_log,       on_progress,
                    on_budget,      on_gate, on_gate_done, on_wait};
}

static void each_callback_reports(void) {
    Counts counts = {0};
    PzHost host = counting_host(&counts);
    PzConnection *connection = configured(&host);
    EXPECT(rows_of(connection, ISSUES) == ISSUE_COUNT);
    pz->connection_close(connection);
    EXPECT(counts.logs > 0 && counts.progress > 0 && counts.budgets > 0);
    EXPECT(counts.gates > 6 && counts.gates_done == counts.gates);
    EXPECT(counts.failures == 1 && counts.waits == 1);
}

// A late callback would write to the freed counts, which the sanitizer reports.
static void ticket_is_resumed_after_close(void) {
    Counts *counts = calloc(1, sizeof *counts);
    PzHost host = counting_host(counts);
    host.gate = post_ticket;
    PzConnection *connection = configured(&host);
    PzReader *reader = opened(connection, ISSUES);
    pthread_t blocked = spawn(read_until_cancelled, reader);
    PzTicket *ticket = receive();

    pz->connection_close(connection);
    EXPECT(counts->gates_done == 1);
    free(counts);
    pz->resume(ticket, PZ_RESUME_NOW);
    join(blocked);
    pz->reader_close(reader);
}

static void ticket_cancels_its_read(void) {
    PzConnection *connection = configured(&(PzHost){.size = sizeof(PzHost), .gate = post_ticket});
    PzReader *reader = opened(connection, ISSUES);
    pthread_t blocked = spawn(read_until_cancelled, reader);
    pz->resume(receive(), PZ_RESUME_CANCEL);
    join(blocked);
    pz->reader_close(reader);
    pz->connection_close(connection);
}

static PzReader *reader_to_cancel;

static void cancel_at_gate(void *context, uint64_t request, const char *label, PzTicket *ticket) {
    (void)context, (void)request, (void)label;
    pz->reader_cancel(reader_to_cancel);
    pz->resume(ticket, PZ_RESUME_NOW);
}

static void callback_cancels_its_read(void) {
    PzHost host = {.size = sizeof(PzHost), .gate = cancel_at_gate};
    PzConnection *connection = configured(&host);
    reader_to_cancel = opened(connection, ISSUES);
    read_until_cancelled(reader_to_cancel);
    pz->connection_close(connection);
    pz->reader_close(reader_to_cancel);
}

int main(int argc, char **argv) {
    start(argc, argv);
    open_mailbox();
    each_callback_reports();
    ticket_is_resumed_after_close();
    ticket_cancels_its_read();
    callback_cancels_its_read();
    return 0;
}
