// Breaks each rule that the plugin can check.

#include "host.h"

#define REFUSED(call, text) FAILS(call, PZ_ERROR_CODE_INVALID_ARGUMENT, text)

// No call here succeeds, so none may write to these.
static struct {
    char *json;
    PzConnection *connection;
    PzReader *reader;
    struct ArrowSchema schema;
    struct ArrowArray batch;
    struct ArrowArrayStream stream;
} out, untouched;

static void null_handles(void) {
    REFUSED(pz->check(NULL, &out.json), "'connection' is NULL");
    REFUSED(pz->read_shape(NULL, ISSUES, &out.json), "'connection' is NULL");
    REFUSED(pz->schema(NULL, ISSUES, &out.schema), "'connection' is NULL");
    REFUSED(pz->plan(NULL, ISSUES, 1, &out.json), "'connection' is NULL");
    REFUSED(pz->open(NULL, ISSUES, &out.reader), "'connection' is NULL");
    REFUSED(pz->reader_schema(NULL, &out.schema), "'reader' is NULL");
    REFUSED(pz->next_batch(NULL, &out.batch), "'reader' is NULL");
    REFUSED(pz->reader_state(NULL, &out.json), "'reader' is NULL");
    REFUSED(pz->reader_stats(NULL, &out.json), "'reader' is NULL");
    REFUSED(pz->reader_export(NULL, &out.stream), "'reader' is NULL");

    EXPECT(pz->error_code(NULL) == 0 && !pz->error_is_transient(NULL));
    EXPECT(!*pz->error_message(NULL) && !*pz->error_hint(NULL));
    EXPECT(pz->error_retry_after_ms(NULL) == -1);
    pz->error_free(NULL);
    pz->string_free(NULL);
    pz->resume(NULL, PZ_RESUME_NOW);
    pz->connection_cancel(NULL);
    pz->connection_close(NULL);
    pz->reader_cancel(NULL);
    pz->reader_close(NULL);
}

static void null_outputs(const PzConnection *connection) {
    REFUSED(pz->describe(NULL), "'description' is NULL");
    REFUSED(pz->validate(options, NULL), "'validation' is NULL");
    REFUSED(pz->configure(options, NULL, NULL), "'connection' is NULL");
    REFUSED(pz->check(connection, NULL), "'check' is NULL");
    REFUSED(pz->read_shape(connection, ISSUES, NULL), "'shape' is NULL");
    REFUSED(pz->schema(connection, ISSUES, NULL), "'schema' is NULL");
    REFUSED(pz->plan(connection, ISSUES, 1, NULL), "'partitions' is NULL");
    REFUSED(pz->open(connection, ISSUES, NULL), "'reader' is NULL");

    PzReader *reader = opened(connection, ISSUES);
    REFUSED(pz->reader_schema(reader, NULL), "'schema' is NULL");
    REFUSED(pz->next_batch(reader, NULL), "'batch' is NULL");
    REFUSED(pz->reader_state(reader, NULL), "'state' is NULL");
    REFUSED(pz->reader_stats(reader, NULL), "'stats' is NULL");
    REFUSED(pz->reader_export(reader, NULL), "'stream' is NULL");
    EXPECT(rows_left(reader) == ISSUE_COUNT);  // The refused call cost no batch.
    pz->reader_close(reader);
}

static void bad_document(const PzConnection *connection, const char *text, const char *problem) {
    REFUSED(pz->validate(text, &out.json), problem);
    REFUSED(pz->configure(text, NULL, &out.connection), problem);
    REFUSED(pz->read_shape(connection, text, &out.json), problem);
    REFUSED(pz->schema(connection, text, &out.schema), problem);
    REFUSED(pz->plan(connection, text, 1, &out.json), problem);
    REFUSED(pz->open(connection, text, &out.reader), problem);
}

int main(int argc, char **argv) {
    start(argc, argv);
    EXPECT(pz_plugin_entry(0) == NULL && pz_plugin_entry(PZ_ABI_VERSION + 1) == NULL);
    memset(&out, 0xAB, sizeof out);
    memset(&untouched, 0xAB, sizeof untouched);

    PzConnection *connection = configured(NULL);
    null_handles();
    null_outputs(connection);
    bad_document(connection, NULL, "is NULL");
    bad_document(connection, "{\"name\": \"\xFF\"}", "is not UTF-8");
    bad_document(connection, "{\"name\": ", "JSON");
    bad_document(connection, "", "JSON");
    bad_document(connection, "7", "JSON");
    REFUSED(pz->open(connection, "{\"nmae\": \"fixture/repo/issues\"}", &out.reader), "nmae");
    REFUSED(pz->plan(connection, ISSUES, 0, &out.json), "max_partitions");
    REFUSED(pz->configure(options, &(PzHost){.size = 0}, &out.connection), "sizeof(PzHost)");

    EXPECT(memcmp(&out, &untouched, sizeof out) == 0);
    pz->connection_close(connection);
    return 0;
}
