// A host from a later release, whose table has one more function than today's library offers.

#include "host.h"

typedef struct {
    PzPlugin today;
    int64_t (*count_rows)(const PzConnection *connection, const char *spec);
} LaterPlugin;

static int64_t count_rows(const PzPlugin *table, const PzConnection *connection) {
    bool can_count = table->size > offsetof(LaterPlugin, count_rows);
    return (can_count ? ((const LaterPlugin *)table)->count_rows : rows_of)(connection, ISSUES);
}

static int64_t count_differently(const PzConnection *connection, const char *spec) {
    return -rows_of(connection, spec);
}

int main(int argc, char **argv) {
    start(argc, argv);
    EXPECT(pz_plugin_entry(PZ_ABI_VERSION + 1) == NULL);

    // Exactly the bytes that the library declares, so that the sanitizer sees a look beyond them.
    PzPlugin *shorter = memcpy(malloc(pz->size), pz, pz->size);
    EXPECT(shorter->size == offsetof(LaterPlugin, count_rows));
    pz = shorter;
    PzConnection *connection = configured(NULL);
    EXPECT(count_rows(shorter, connection) == ISSUE_COUNT);

    LaterPlugin longer = {*shorter, count_differently};
    longer.today.size = sizeof longer;
    EXPECT(count_rows(&longer.today, connection) == -ISSUE_COUNT);

    pz->connection_close(connection);
    free(shorter);
    return 0;
}
