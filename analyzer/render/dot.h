/* A call graph in Graphviz's language, and as the SVG that Graphviz draws of it. */
#ifndef ANALYZER_RENDER_DOT_H
#define ANALYZER_RENDER_DOT_H

#include "analyzer/engine/reports/graph.h"

#include <stdio.h>

bool render_dot(struct graph graph, FILE *out, struct error *error);

/* Runs `dot`, which must be on the PATH. */
bool render_dot_as_svg(struct graph graph, FILE *out, struct error *error);

#endif
