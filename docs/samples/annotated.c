/* A program that parses its arguments by itself, and describes them in annotations. */
#include <stdio.h>
#include <string.h>

#include "mcpcc_annot.h"

MCPCC_TOOL_JSON("{\"name\":\"report\",\"description\":\"Prints a report\",\"timeoutMs\":5000}");
MCPCC_PARAM_JSON("{\"tool\":\"report\",\"property\":\"level\",\"type\":\"integer\",\"required\":true,"
                 "\"description\":\"How much detail to give\"}");
MCPCC_PARAM_JSON("{\"tool\":\"report\",\"property\":\"tags\",\"long\":\"--tag\",\"type\":\"string\",\"repeatable\":true}");

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i += 2) {
        if (i + 1 == argc || (strcmp(argv[i], "--level") != 0 && strcmp(argv[i], "--tag") != 0)) {
            fputs("usage: report --level N [--tag TAG]...\n", stderr);
            return 2;
        }
        printf("%s: %s\n", argv[i] + 2, argv[i + 1]);
    }
    return 0;
}
