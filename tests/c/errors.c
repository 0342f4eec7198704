// Reads that the server refuses.

#include "host.h"

static void error_repeats(const PzConnection *connection) {
    PzReader *reader = opened(connection, "{\"name\": \"fixture/force-404/issues\"}");
    struct ArrowArray batch;
    for (int call = 0; call < 3; call++) {
        FAILS(pz->next_batch(reader, &batch), PZ_ERROR_CODE_NOT_FOUND, "HTTP 404");
    }
    pz->reader_close(reader);
}

// The server's message is "before", a NUL and "after".
static void nul_does_not_cut_the_message(const PzConnection *connection) {
    PzReader *reader = opened(connection, "{\"name\": \"fixture/nul/issues\"}");
    struct ArrowArrayStream stream;
    SUCCEEDS(pz->reader_export(reader, &stream));
    expect_stream_error(&stream, "before");
    expect_stream_error(&stream, "after");
    stream.release(&stream);
    struct ArrowArray batch;
    FAILS(pz->next_batch(reader, &batch), PZ_ERROR_CODE_REJECTED, "after");
    pz->reader_close(reader);
}

static PzError *first_error(const char *url, const char *spec) {
    snprintf(options, sizeof options, "{\"url\": \"%s\", \"max_wait_seconds\": 0}", url);
    PzConnection *connection = configured(NULL);
    PzReader *reader = opened(connection, spec);
    struct ArrowArray batch;
    PzError *error = pz->next_batch(reader, &batch);
    pz->reader_close(reader);
    pz->connection_close(connection);
    return error;
}

int main(int argc, char **argv) {
    start(argc, argv);
    PzConnection *connection = configured(NULL);
    error_repeats(connection);
    nul_does_not_cut_the_message(connection);
    pz->connection_close(connection);

    PzError *error = first_error(argv[1], "{\"name\": \"fixture/force-401/issues\"}");
    EXPECT(!pz->error_is_transient(error) && pz->error_retry_after_ms(error) == -1);
    EXPECT(strstr(pz->error_hint(error), "token") != NULL);
    FAILS(error, PZ_ERROR_CODE_UNAUTHORIZED, "HTTP 401");

    error = first_error(argv[1], "{\"name\": \"fixture/force-429/issues\"}");
    EXPECT(pz->error_is_transient(error) && pz->error_retry_after_ms(error) == 5000);
    FAILS(error, PZ_ERROR_CODE_RATE_LIMITED, "HTTP 429");
    return 0;
}
