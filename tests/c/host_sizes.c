// Hosts built from an older and from a newer header.

#include "host.h"

static int progress_reports;

static void on_progress(void *context, const char *progress) {
    (void)context, (void)progress;
    __atomic_add_fetch(&progress_reports, 1, __ATOMIC_SEQ_CST);
}

static void on_budget(void *context, const char *budget) {
    (void)context, (void)budget;
    EXPECT(!"a callback beyond the host's size ran");
}

// Gives the plugin exactly `size` bytes, so that the sanitizer sees it copy more, or keep them.
static void read_with_first_bytes(PzHost host, size_t size) {
    host.size = size;
    void *bytes = calloc(1, size);
    memcpy(bytes, &host, size < sizeof host ? size : sizeof host);
    PzConnection *connection = configured(bytes);
    free(bytes);

    progress_reports = 0;
    EXPECT(rows_of(connection, ISSUES) == ISSUE_COUNT);
    pz->connection_close(connection);
    EXPECT(progress_reports > 0);
}

int main(int argc, char **argv) {
    start(argc, argv);
    PzHost host = {.progress = on_progress};
    read_with_first_bytes(host, sizeof(PzHost) + 4 * sizeof(void *));

    host.budget = on_budget;
    read_with_first_bytes(host, offsetof(PzHost, budget));
    host.size = offsetof(PzHost, budget);
    PzConnection *connection = configured(&host);
    EXPECT(rows_of(connection, ISSUES) == ISSUE_COUNT);
    pz->connection_close(connection);
    return 0;
}
