// A shared library without the entry symbol.

int something_else(void) { return 0; }
