// A program written against release 0.1.0. Neither it nor the header beside it may change.
// It uses each member of both structs, on a server whose first answer is a 502.

#define _POSIX_C_SOURCE 200809L

// First, so that its include guard keeps today's header out.
#include "pz_plugin.h"

#include "../../host.h"

enum { LOG = 1, PROGRESS = 2, BUDGET = 4, GATE = 8, GATE_DONE = 16, WAIT = 32, ALL = 63 };

static void note(void *seen, int callback, bool is_as_released) {
    if (is_as_released) __atomic_or_fetch((int *)seen, callback, __ATOMIC_SEQ_CST);
}

static void on_log(void *seen, uint32_t level, const char *message) {
    note(seen, LOG, level <= PZ_LOG_LEVEL_WARNING && strstr(message, "502"));
}

static void on_progress(void *seen, const char *progress) {
    note(seen, PROGRESS, strstr(progress, "\"stats\":{"));
}

static void on_budget(void *seen, const char *budget) {
    note(seen, BUDGET, strstr(budget, "\"remaining\":"));
}

static void on_gate(void *seen, uint64_t request, const char *label, PzTicket *ticket) {
    note(seen, GATE, request < 100 && *label);
    pz->resume(ticket, PZ_RESUME_WHEN_DUE);
}

static void on_gate_done(void *seen, uint64_t request, const PzError *failure) {
    note(seen, GATE_DONE, request < 100 && pz->error_code(failure) == PZ_ERROR_CODE_UNAVAILABLE);
}

static void on_wait(void *seen, uint64_t milliseconds, const char *reason, PzTicket *ticket) {
    note(seen, WAIT, milliseconds >= 100 && *reason);
    pz->resume(ticket, PZ_RESUME_NOW);
}

static void reads(const PzConnection *connection) {
    PzReader *reader = opened(connection, ISSUES);
    struct ArrowSchema schema;
    SUCCEEDS(pz->reader_schema(reader, &schema));
    EXPECT(strcmp(schema.children[0]->name, "id") == 0);
    schema.release(&schema);

    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    SUCCEEDS(pz->reader_export(reader, &stream));
    EXPECT(stream.get_next(&stream, &batch) == 0);
    EXPECT(((const int64_t *)batch.children[0]->buffers[1])[batch.children[0]->offset] == 1000);
    EXPECT(batch.length + rows_left(reader) == ISSUE_COUNT);
    batch.release(&batch);
    stream.release(&stream);

    char *json;
    SUCCEEDS(pz->reader_state(reader, &json));
    EXPECT(held(json, "\"caught_up\":true"));
    SUCCEEDS(pz->reader_stats(reader, &json));
    EXPECT(held(json, "\"retries\":1"));
    pz->reader_close(reader);
}

static void asks(const PzConnection *connection) {
    char *json;
    SUCCEEDS(pz->describe(&json));
    EXPECT(held(json, "\"kinds\":["));
    SUCCEEDS(pz->validate("{\"tokn\": \"\"}", &json));
    EXPECT(held(json, "\"errors\":[\""));
    SUCCEEDS(pz->check(connection, &json));
    EXPECT(held(json, "\"ok\":true"));
    SUCCEEDS(pz->read_shape(connection, ISSUES, &json));
    EXPECT(held(json, "\"feed\":false"));
    SUCCEEDS(pz->plan(connection, ISSUES, 4, &json));
    EXPECT(held(json, "\"name\":\"fixture/repo/issues\""));
    struct ArrowSchema schema;
    SUCCEEDS(pz->schema(connection, ISSUES, &schema));
    EXPECT(strcmp(schema.format, "+s") == 0);
    schema.release(&schema);
}

static void fails(const PzConnection *connection) {
    PzReader *missing = opened(connection, "{\"name\": \"fixture/force-404/issues\"}");
    struct ArrowArray batch;
    PzError *error = pz->next_batch(missing, &batch);
    EXPECT(!pz->error_is_transient(error) && pz->error_retry_after_ms(error) == -1);
    EXPECT(*pz->error_hint(error) && !strstr(pz->error_hint(error), "HTTP 404"));
    FAILS(error, PZ_ERROR_CODE_NOT_FOUND, "HTTP 404");
    pz->reader_close(missing);

    PzReader *first = opened(connection, ISSUES), *second = opened(connection, ISSUES);
    pz->reader_cancel(first);
    read_until_cancelled(first);
    pz->connection_cancel(connection);
    read_until_cancelled(second);
    pz->reader_close(first);
    pz->reader_close(second);
}

int main(int argc, char **argv) {
    start(argc, argv);
    int seen = 0;
    PzConnection *connection = configured(&(PzHost){
        .size = sizeof(PzHost),
        .context = &seen,
        .log = on_log,
        .progress = on_progress,
        .budget = on_budget,
        .gate = on_gate,
        .gate_done = on_gate_done,
        .wait = on_wait,
    });
    reads(connection);
    asks(connection);
    fails(connection);
    pz->connection_close(connection);
    EXPECT(seen == ALL);
    return 0;
}
