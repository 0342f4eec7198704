// Makes each call that returns something, and frees the result.

#include "host.h"

static void expect_issue_schema(struct ArrowSchema *schema) {
    EXPECT(strcmp(schema->format, "+s") == 0 && schema->n_children > 2);
    EXPECT(strcmp(schema->children[0]->name, "id") == 0);
    EXPECT(strcmp(schema->children[0]->format, "l") == 0);
    schema->release(schema);
}

int main(int argc, char **argv) {
    start(argc, argv);
    char *json;
    SUCCEEDS(pz->describe(&json));
    EXPECT(held(json, "\"name\":\"github\""));
    SUCCEEDS(pz->validate(options, &json));
    EXPECT(held(json, "\"errors\":[]"));

    PzConnection *connection = configured(NULL);
    SUCCEEDS(pz->check(connection, &json));
    EXPECT(held(json, "\"ok\":true"));
    SUCCEEDS(pz->read_shape(connection, ISSUES, &json));
    EXPECT(held(json, "\"kind\":\"issues\""));
    struct ArrowSchema schema;
    SUCCEEDS(pz->schema(connection, ISSUES, &schema));
    expect_issue_schema(&schema);

    // The one partition is what stands between the brackets.
    SUCCEEDS(pz->plan(connection, ISSUES, 1, &json));
    char *partition = strndup(json + 1, strlen(json) - 2);
    pz->string_free(json);
    PzReader *reader = opened(connection, partition);
    free(partition);

    SUCCEEDS(pz->reader_schema(reader, &schema));
    expect_issue_schema(&schema);
    EXPECT(rows_left(reader) == ISSUE_COUNT);
    EXPECT(rows_left(reader) == 0);
    SUCCEEDS(pz->reader_state(reader, &json));
    EXPECT(held(json, "\"token\":null"));
    SUCCEEDS(pz->reader_stats(reader, &json));
    EXPECT(held(json, "\"rows\":27"));
    pz->reader_close(reader);
    pz->connection_close(connection);
    return 0;
}
