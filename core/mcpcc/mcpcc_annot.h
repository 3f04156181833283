/*
 * Annotations for mcpcc, in C and C++. Use them at file scope, as often as needed:
 *
 *   MCPCC_TOOL_JSON("{\"name\":\"prog\",\"description\":\"Does the thing\"}");
 *   MCPCC_PARAM_JSON("{\"tool\":\"prog\",\"property\":\"level\",\"type\":\"integer\"}");
 *
 * Each puts a string in the ELF section .mcpcc, which the program never reads.
 * SPDX-License-Identifier: MIT
 */
#ifndef MCPCC_ANNOT_H
#define MCPCC_ANNOT_H

/* "used" holds a record against the optimiser, and "retain" against --gc-sections. */
#if defined(__has_attribute)
#if __has_attribute(retain)
#define MCPCC_RETAIN_ __attribute__((retain))
#endif
#if __has_attribute(no_reorder)
#define MCPCC_IN_ORDER_ __attribute__((no_reorder))
#endif
#endif
#ifndef MCPCC_RETAIN_
#define MCPCC_RETAIN_
#endif
#ifndef MCPCC_IN_ORDER_
#define MCPCC_IN_ORDER_
#endif

#define MCPCC_PASTE_(a, b) a##b
#define MCPCC_NAME_(number) MCPCC_PASTE_(mcpcc_record_, number)

#if defined(__ELF__) && defined(__GNUC__)
#define MCPCC_RECORD_(text)                                               \
    MCPCC_RETAIN_ MCPCC_IN_ORDER_ __attribute__((used, section(".mcpcc"))) \
    static const char MCPCC_NAME_(__COUNTER__)[] = text
#else
#define MCPCC_RECORD_(text) struct mcpcc_no_record_
#endif

#define MCPCC_TOOL_JSON(json) MCPCC_RECORD_("MCPCC_TOOL:" json)
#define MCPCC_PARAM_JSON(json) MCPCC_RECORD_("MCPCC_PARAM:" json)

#endif
